"""One trip to the coarsest level and back, in the manner of Louvain or of Leiden."""

from collections.abc import Sequence

import numpy as np

from graphcut._kernels.csr import Indices
from graphcut.multilevel.coarsen import lift
from graphcut.multilevel.community.moving import join, settle, visiting_order
from graphcut.multilevel.community.network import Network, Split

# Passes end when they disturb less than this share of the arcs. On the way up, coarser levels
# will change much anyway.
CALM_UP, CALM_DOWN = 0.02, 0.001
SHARPNESS = 3, 1.5  # of the finest levels; see `gather`
_MIN_ARCS_FOR_MARGINS = 15_000
# With more than this share of the nodes left, too little has joined to be worth a level.
_LITTLE = 0.9


def louvain_cycle(
    network: Network,
    rng: np.random.Generator,
    sharpness: Sequence[float] = (),
    start: Split | None = None,
) -> Split:
    """Settle the nodes, contract each community, repeat, and settle again on the way back."""
    clusters, order = gather(network, sharpness, rng, start)
    if clusters.count == network.n_nodes and not sharpness:
        return clusters
    if sharpness and clusters.count > _LITTLE * network.n_nodes:
        return louvain_cycle(network, rng, sharpness[1:], clusters)
    coarse = louvain_cycle(network.contract(clusters), rng, sharpness[1:])
    if coarse.count == clusters.count and not sharpness:
        return clusters
    return settle_again(network, coarse.projected(clusters), order, rng)


def leiden_cycle(
    network: Network, split: Split, rng: np.random.Generator, settled: bool = True
) -> Split:
    """Improve `split`: contract connected pieces of its communities, so that those can move."""
    order, n = visiting_order(network, rng), network.n_nodes
    if not settled:
        split = settle(network, split, order, CALM_UP, rng)
    if split.count == n:
        return split
    pieces = join(network, order, split.labels)
    if pieces.count > _LITTLE * n:
        pieces = split
    start = Split(lift(split.labels, *pieces), split.count)
    coarse = leiden_cycle(network.contract(pieces), start, rng, settled=False)
    return settle_again(network, coarse.projected(pieces), order, rng)


def gather(
    network: Network,
    sharpness: Sequence[float],
    rng: np.random.Generator,
    start: Split | None = None,
) -> tuple[Split, Indices]:
    """The clusters that become the next level's nodes, and the order in which nodes were visited.

    The finest levels work at `sharpness` times the resolution. That keeps hubs from drawing large
    groups together on the evidence of a few edges, which no later level could undo.
    """
    order, start = visiting_order(network, rng), start or Split.singles(network.n_nodes)
    sharp = network.sharpened(sharpness[0]) if sharpness else network
    return settle(sharp, start, order, CALM_UP, rng), order


def settle_again(network: Network, split: Split, order: Indices, rng: np.random.Generator) -> Split:
    """Settle a split from a coarser level, where most nodes are plainly in the right place."""
    slack = network.margins(split) if network.n_arcs > _MIN_ARCS_FOR_MARGINS else None
    return settle(network, split, order, CALM_DOWN, rng, slack=slack)
