"""The clusters that become the nodes of a cut's next level on the blocks."""

from collections.abc import Iterator
from functools import partial

import numpy as np

from graphcut._kernels.csr import Indices
from graphcut._kernels.joining import join_nodes
from graphcut._runtime.progress import announce
from graphcut.distributed.communities import NO_EDGES, settle
from graphcut.distributed.levels import BlockLevel
from graphcut.distributed.sweeping import Turn, sweep_blocks
from graphcut.distributed.tasks import shared
from graphcut.graph import adjacency
from graphcut.graph.adjacency import quotients
from graphcut.multilevel.coarsen import WORTHWHILE, lift, overlay
from graphcut.multilevel.community.network import Network, Split
from graphcut.multilevel.detached import EARLY, LATE, detached_groups, group_limits
from graphcut.multilevel.goals import Goal
from graphcut.multilevel.merging import merging_size
from graphcut.multilevel.trunk import crowding

_CALM = 0.1


def next_clusters(
    level: BlockLevel, goal: Goal, zones: Indices | None, rng: np.random.Generator
) -> tuple[Split, Indices | None]:
    """The nodes of the next level, at best half as many or fewer, and their zones."""
    size, movable = merging_size(goal.k), np.count_nonzero(level.graph.row_lengths)
    for attempt, free in enumerate(_ever_larger_clusters(level, size, rng)):
        if attempt == 0 and not goal.bounded:
            groups = _detached(level, free, goal.k, size, rng)
            zones = groups if zones is None else overlay(zones, groups)[0]
        clusters = free if zones is None else Split(*overlay(free.labels, zones))
        if level.n_nodes - clusters.count >= movable / 2:
            break
    if zones is None or level.n_nodes - clusters.count < (1 - WORTHWHILE) * movable:
        return free, None  # no zone is worth a level that hardly shrinks
    return clusters, lift(zones, *clusters)


def _ever_larger_clusters(
    level: BlockLevel, size: int, rng: np.random.Generator
) -> Iterator[Split]:
    """Small communities. A graph with little structure shrinks only under a milder penalty."""
    clusters, (mass, penalty) = Split.singles(level.n_nodes), crowding(level, size)
    # Below the volume, which is the penalty of modularity, one cluster would swallow the rest.
    while penalty > (volume := level.node_cut.sum()):
        network = Network(NO_EDGES, (mass,), (penalty,))
        clusters = settle(level.graph, network, clusters, _CALM, rng)
        yield clusters
        join = partial(_join_rows, volume / 2 / penalty)
        labels = sweep_blocks(level.graph, *clusters, shared(network), join, rng)
        yield Split.of(labels, clusters.count)
        penalty /= 3


def _join_rows(cap: float, turn: Turn, network: Network) -> None:
    """Join the nodes that no community had room for, as round a hub, with others in their block."""
    n, size = turn.graph.n_nodes, len(turn.labels)
    mass = np.append(network.masses[0][turn.rows], np.full(size - n, np.inf))
    alone = (turn.totals[0].take(turn.labels[:n]) == mass[:n]) & (np.diff(turn.graph.indptr) > 0)
    singles, clusters = np.flatnonzero(alone).astype(np.uint32), turn.labels + np.uint32(n)
    clusters[singles] = singles
    scratch = np.zeros(size), np.empty(size + 1, np.uint32), np.full(size + 1, size, np.uint32)
    one_zone = np.zeros_like(clusters)
    join_nodes(turn.graph, singles, mass, cap, one_zone, clusters, mass.copy(), *scratch)
    turn.labels[:n] = turn.labels.take(clusters[:n])


def _detached(
    level: BlockLevel, clusters: Split, k: int, size: int, rng: np.random.Generator
) -> Indices:
    """Zones for the small groups that make the best ratio cuts, which coarsening would swallow.

    They are sought in memory, among the nodes that are loosely tied, or whose cluster is.
    """
    announce("seeking detached groups")
    leaving = level.graph.tally(clusters.labels)[1]
    ratios = quotients(clusters.totals(leaving), clusters.totals(level.mass)).take(clusters.labels)
    ratios = np.minimum(ratios, quotients(level.node_cut, level.mass))
    # Short rows take little of the budget, and make the smallest groups.
    order = (ratios * level.graph.row_lengths**0.25).argsort(kind="stable")
    loose, places = level.excerpt(level.first_that_fit(order), np.zeros(level.n_nodes, np.uint32))
    limits = group_limits(level, k, size)
    late, early = (detached_groups(loose, *limits, sweeps, rng) for sweeps in (LATE, EARLY))
    groups = Split(*overlay(late, early))
    # A large zone that is not detached is a scatter of nodes, with no neighbours to join.
    mass, cut = map(groups.totals, (loose.mass, adjacency.tally(loose.graph, groups.labels)[1]))
    apart = (cut * level.mass.sum() < mass * level.node_cut.sum() / 4) & (mass < mass.sum() / 2)
    real = apart | (mass <= limits[1])
    return np.where(real.take(groups.labels), groups.labels + 1, 0).take(places.labels)
