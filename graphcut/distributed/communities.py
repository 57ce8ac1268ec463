"""Louvain's levels on the blocks, until the graph is small enough for the search in memory."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

import numpy as np

from graphcut._kernels.csr import CSR, unit_weights
from graphcut._kernels.parts import OpenParts
from graphcut._kernels.sweep import sweep
from graphcut._runtime.progress import announce
from graphcut.distributed.blocks import Blocks
from graphcut.distributed.sweeping import Turn, share_moved, sweep_blocks
from graphcut.distributed.tasks import keep, shared
from graphcut.multilevel.community.cycles import SHARPNESS
from graphcut.multilevel.community.network import Network, Split

# Here a `Network` carries only the objective, and its edges lie in blocks.
NO_EDGES = CSR(np.zeros(1, np.uint64), np.empty(0, np.uint32), unit_weights(0), np.empty(0))
# Sweeps end once the nodes that moved hold less than this share of the arcs.
CALM_UP, CALM_DOWN = 0.05, 0.002
_MAX_SWEEPS = 12


def find_communities(
    blocks: Blocks,
    network: Network,
    finish: Callable[[Network], Split],
    rng: np.random.Generator,
    sharpness: Sequence[float] = SHARPNESS,
) -> Split:
    """As `louvain_cycle`, with `finish` for the first level that fits in memory."""
    if blocks.fits:
        return finish(replace(network, graph=blocks.gather()))
    sharp = network.sharpened(sharpness[0]) if sharpness else network
    clusters = settle(blocks, sharp, Split.singles(blocks.n_nodes), CALM_UP, rng)
    if clusters.count == blocks.n_nodes and not sharpness:
        return clusters
    announce(f"contracting to {clusters.count:,} nodes")
    merged = replace(network, masses=tuple(map(clusters.totals, network.masses)))
    coarse = find_communities(blocks.contract(*clusters), merged, finish, rng, sharpness[1:])
    return settle(blocks, network, coarse.projected(clusters), CALM_DOWN, rng)


def settle(
    blocks: Blocks, network: Network, start: Split, calm: float, rng: np.random.Generator
) -> Split:
    """Move nodes to their best communities, until those that move hold `calm` of the arcs."""
    split, (objective,) = start, keep([shared(network)])
    for number in range(_MAX_SWEEPS):
        announce(f"moving {blocks.n_nodes:,} nodes, sweep {number + 1}")
        # Among enemies, a node may be best off in a community of its own.
        capacity = split.count + network.signed * blocks.n_nodes
        move = partial(_settle_rows, first_refuge=split.count)
        labels = sweep_blocks(blocks, split.labels, capacity, objective, move, rng)
        moved, split = share_moved(blocks, split.labels, labels), Split.of(labels, capacity)
        if moved <= calm:
            break
    return split


def _settle_rows(turn: Turn, network: Network, first_refuge: int) -> None:
    own = replace(network, masses=tuple(mass[turn.rows] for mass in network.masses))
    fresh = np.arange(turn.rows.start, turn.rows.stop, dtype=np.uint32) + np.uint32(first_refuge)
    visits, one_cold_pass = turn.roster(fresh if network.signed else turn.labels), np.zeros(1)
    state = turn.graph, OpenParts(turn.labels), own.rule_with(turn.totals), visits
    sweep(*state, len(visits.nodes), own.masses[0], one_cold_pass, one_cold_pass, 0)
