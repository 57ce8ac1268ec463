"""Several runs side by side, and Leiden's method on the groups that they all keep together."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from graphcut._runtime.parallel import MIN_ARCS_FOR_THREADS, parallel_map
from graphcut._runtime.progress import announce
from graphcut.graph import adjacency
from graphcut.multilevel.coarsen import lift, overlay
from graphcut.multilevel.community.cycles import (
    SHARPNESS,
    gather,
    leiden_cycle,
    louvain_cycle,
    settle_again,
)
from graphcut.multilevel.community.moving import settle
from graphcut.multilevel.community.network import Network, Split

EFFORTS = "fast", "default", "strong"
_TINY_ARCS = 2_000
# If single nodes still gain this share of the total weight, pieces have more to gain.
_DOUBT = 0.005
# Runs take turns with these, since graphs differ in which suits them.
_SHARPNESSES = SHARPNESS, (1.3,)


class Plan(NamedTuple):
    """Each round makes some runs: a Louvain cycle, then Leiden `cycles`. Leiden combines them.

    With `trunk` vast levels are settled only once, and the runs part ways above them.
    """

    runs: int
    cycles: int
    rounds: int = 1
    leiden: bool = True
    trunk: bool = False

    @classmethod
    def of(cls, effort: str, network: Network) -> "Plan":
        """On tiny graphs chance matters most, and on large ones a second run needs no more time."""
        tiny = network.n_arcs < _TINY_ARCS
        if effort == "fast":
            return cls(1, 0, trunk=network.is_vast)
        if effort == "strong":
            return cls(4, 2, rounds=24 if tiny else 5)
        if tiny:
            return cls(3, 0)
        if network.n_arcs < MIN_ARCS_FOR_THREADS:
            return cls(1, 1)
        return cls(2, 0, trunk=network.is_vast)


def search(
    network: Network,
    plan: Plan,
    rng: np.random.Generator,
    start: Split | None = None,
    *,
    rival: Split | None = None,
) -> Split:
    """The best communities that the plan finds, from `start` if given. Each is connected.

    A `rival` is where one more run begins.
    """
    announce("finding communities")
    if start is not None:
        if not plan.leiden:
            return _reconnect(network, louvain_cycle(network, rng, start=start), rng)
        return _improve(network, start, 2 * plan.rounds, rng)
    best = [] if rival is None else [louvain_cycle(network, rng, start=rival)]
    for done in range(plan.rounds):
        if plan.rounds > 1:
            announce(f"finding communities, round {done + 1} of {plan.rounds}")
        splits = best + _runs(network, plan, done * plan.runs, rng)
        if len(splits) == 1 or not plan.leiden:
            best = [_reconnect(network, network.best(splits), rng)]
        else:
            best = [_improve(network, _combine(network, splits, rng), plan.cycles, rng)]
    return best[0]


def _runs(network: Network, plan: Plan, first: int, rng: np.random.Generator) -> list[Split]:
    if plan.trunk:
        return [_trunk_run(replace(network, tandem=True), plan, rng)]

    def run(task: tuple[int, np.random.Generator]) -> Split:
        number, rng = task
        split = louvain_cycle(network, rng, _SHARPNESSES[number % len(_SHARPNESSES)])
        for _ in range(plan.cycles):
            split = leiden_cycle(network, split, rng)
        return split

    if network.n_arcs < MIN_ARCS_FOR_THREADS:
        return [run((first + number, rng)) for number in range(plan.runs)]
    return parallel_map(run, enumerate(rng.spawn(plan.runs), first))


def _trunk_run(network: Network, plan: Plan, rng: np.random.Generator, depth: int = 0) -> Split:
    """A Louvain cycle that leaves its lesser levels to the plan's runs."""
    if not network.is_vast:
        return search(network, plan._replace(trunk=False), rng)
    sharpness = SHARPNESS[depth:]
    clusters, order = gather(network, sharpness, rng)
    if clusters.count == network.n_nodes and not sharpness:
        return clusters
    rough = _trunk_run(network.contract(clusters), plan, rng, depth + 1).projected(clusters)
    split = settle_again(network, rough, order, rng)
    if depth or plan.runs == 1 or not plan.leiden:
        return split
    gain = network.cost(rough) - network.cost(split)
    in_doubt = gain > _DOUBT * network.total_weight
    return leiden_cycle(network, split, rng) if in_doubt else split


def _combine(network: Network, splits: list[Split], rng: np.random.Generator) -> Split:
    """Contract what no split divides, and improve the best of them on that small graph.

    These are the core groups of Ovelgönne and Geyer-Schulz (2013).
    """
    shared = splits[0].labels
    for split in splits[1:]:
        shared = overlay(shared, split.labels)[0]
    cores = Split(*adjacency.components(network.graph, shared))
    coarse = network.contract(cores)
    start = coarse.best([Split(lift(split.labels, *cores), split.count) for split in splits])
    return _improve(coarse, start, 1, rng).projected(cores)


def _improve(network: Network, split: Split, cycles: int, rng: np.random.Generator) -> Split:
    for number in range(cycles):
        split = leiden_cycle(network, split, rng, settled=number > 0)
    return _reconnect(network, split, rng) if cycles else split


def _reconnect(network: Network, split: Split, rng: np.random.Generator) -> Split:
    """Connected communities. A node that its neighbours have left behind may follow them."""
    pieces = network.connected(split)
    if pieces.count == split.count:
        return pieces
    strays = np.flatnonzero(pieces.sizes().take(pieces.labels) == 1).astype(np.uint32)
    return network.connected(settle(network, pieces, strays, 0.0, rng)) if len(strays) else pieces
