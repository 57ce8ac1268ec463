"""Exactly k communities."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np

from graphcut._kernels.csr import CSR, Flags, Indices
from graphcut.graph import adjacency
from graphcut.multilevel.community.likelihood import likeliest
from graphcut.multilevel.community.network import Bounds, Network, Split
from graphcut.multilevel.community.search import Plan, search
from graphcut.multilevel.community.sizing import conform, rebalance, reconnect
from graphcut.multilevel.small_components import Components

_MAX_PROBES = 24
_PRECISION = 1.16
_EVEN_SHARE = 0.25
_LEAST_COMPONENT = 10


def exactly(
    network: Network,
    k: int,
    bounds: Bounds,
    plan: Plan,
    rng: np.random.Generator,
    start: Split | None,
    resolution: float | None,
) -> tuple[Split, tuple[str, ...]]:
    """k communities that divide the large components, with the tiny ones spread over them."""
    if k == 1:
        return Split(np.zeros(network.n_nodes, np.uint32), 1), ()

    def divide(main: Flags) -> Indices:
        if main.all():
            return _divide(network, k, bounds, plan, rng, start, resolution).labels
        lower = min(bounds.lower, int(np.count_nonzero(main)) // k)
        within = Bounds(bounds.sizes[main], lower, bounds.upper)
        begin = start and Split.of(start.labels[main], start.count)
        large = network.restricted(main)
        return _divide(large, k, within, plan, rng, begin, resolution).labels

    labels, notes = spreading_dust(network.graph, k, divide)
    if not notes:
        return Split(labels, k), ()
    held = replace(network, bounds=bounds._replace(held=True))
    return rebalance(held, Split(labels, k), bounds, rng), notes


def spreading_dust(
    graph: CSR, k: int, divide: Callable[[Flags], Indices]
) -> tuple[Indices, tuple[str, ...]]:
    """Let `divide` label the nodes of the large components, and spread the tiny ones over those."""
    labels = adjacency.components(graph)[0]
    least = max(np.bincount(labels).max() / (2 * k), _LEAST_COMPONENT)
    components = Components.of(labels, k, least)
    parts, large = np.zeros(graph.n_nodes, np.uint32), components.large_nodes
    parts[large] = divide(large)
    return components.spread(parts, k, np.ones(len(parts)), evenly=True), components.notes(
        "communities"
    )


def _divide(
    network: Network,
    k: int,
    bounds: Bounds,
    plan: Plan,
    rng: np.random.Generator,
    start: Split | None,
    resolution: float | None,
) -> Split:
    if resolution is None:
        aimed, split = _coarsest(network, k, bounds, plan, rng)
    else:
        aimed = network.sharpened(resolution)
        if (split := search(aimed, plan, rng)).count < k:
            split = _coarsest(network, k, bounds, plan, rng)[1]
    if start is not None and np.count_nonzero(start.sizes() > 1) >= k:
        split = start
    if resolution is not None or network.signed:
        return conform(aimed, split, bounds, k, rng)
    # The last group only just pays here, so regrouping might trade it for some dangling scrap.
    split = conform(aimed, split, bounds, k, rng, regroup=False)
    likely = reconnect(replace(aimed, bounds=bounds), bounds, likeliest(aimed.graph, split), k)
    return likely if bounds.admit(likely.sizes()) else split


def _regularised(network: Network) -> Network:
    """Let each node weigh a little by itself, so that a group of quiet nodes is not overlooked."""
    mass, *others = network.masses
    return replace(network, masses=(mass + _EVEN_SHARE * (mass.mean() - mass), *others))


def _coarsest(
    network: Network, k: int, bounds: Bounds, plan: Plan, rng: np.random.Generator
) -> tuple[Network, Split]:
    """The network at the lowest resolution at which k sizeable communities emerge, and those.

    A higher one would cut large groups in two where it should set small ones apart.
    """
    fair = network.n_nodes / k
    # The more groups there are, the more their sizes may differ.
    least_share = 1 / k / min(max(k, 10), 32)
    least_size = max(least_share * network.n_nodes, min(3, fair / 2), bounds.lower / 2)
    mass, network = network.masses[0], _regularised(network)
    least_mass = least_share * mass.sum()
    low, high, resolution = 0.0, np.inf, 0.7
    best = network, Split.singles(network.n_nodes)
    for _ in range(_MAX_PROBES):
        sharp = network.sharpened(resolution)
        # Groups that only just pay are easily missed, so those found higher up compete again.
        split = search(sharp, plan, rng, rival=best[1] if high < np.inf else None)
        sizes = split.sizes()
        sizeable = (split.totals(mass) >= least_mass) & (sizes >= least_size)
        if sizeable.sum() >= k or sizes.max() <= fair:
            high, best = resolution, (sharp, split)
        else:
            low = resolution
        if high < _PRECISION * low or high * network.n_nodes < 1:
            break
        resolution = (low * high) ** 0.5 if low and high < np.inf else low * 3 or high / 3
    return best
