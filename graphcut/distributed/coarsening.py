"""The clusters that become the nodes of a cut's next level on the blocks."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from graphcut._kernels.csr import Flags, Floats, Indices
from graphcut._runtime.progress import announce
from graphcut.distributed.refining import excerpt, first_that_fit
from graphcut.distributed.rows import Block, narrowed
from graphcut.distributed.sweeping import blocks_of, move_nodes
from graphcut.distributed.tasks import fetch
from graphcut.graph.adjacency import quotients
from graphcut.multilevel.coarsening import WORTHWHILE, Joiner, with_size_penalty
from graphcut.multilevel.context import Context, Workspace
from graphcut.multilevel.cuts.detached import CLEARLY_DETACHED, group_finders, hidden_mass
from graphcut.multilevel.cuts.merging import coarsest_nodes
from graphcut.multilevel.level import Level, Parts, overlay

_TOLERANCE = 0.1  # clusters need not be exact
_RELAXATION = 3  # the factor by which clusters may grow if too few nodes join
# In the choice of loosely tied nodes, short rows count for this power of their length: they take
# little of the budget, and make the smallest groups.
_SHORT_ROWS = 0.25


def cluster(level: Level, context: Context) -> Parts:
    """At best half as many clusters as nodes, or fewer."""
    n, size, constraint = level.n_nodes, coarsest_nodes(level.bounds.k), level.constraint
    movable = np.count_nonzero(level.edges.row_lengths)
    for attempt, free in enumerate(_ever_larger_clusters(level, size, context)):
        if attempt == 0 and not level.bounds.limits_load:
            constraint = overlay(_detached(free.on(level), size, context), constraint)
        clusters = replace(level, constraint=constraint).parts(overlay(free.labels, constraint))
        if n - clusters.count >= movable / 2:
            break
    if n - clusters.count < (1 - WORTHWHILE) * movable:  # no constraint is worth that
        clusters = free.on(replace(level, constraint=None))
    return clusters if clusters.count >= level.bounds.k else level.singletons()


def _ever_larger_clusters(level: Level, size: int, context: Context) -> Iterator[Parts]:
    """Small communities. A graph with little structure shrinks only under a milder penalty."""
    level, cap = with_size_penalty(level, size)
    clusters = level.singletons()
    while cap < 1 / 2:  # of all mass; at modularity's penalty one cluster would swallow the rest
        clusters = move_nodes(clusters.on(level), context, _TOLERANCE)
        yield clusters
        is_alone = (clusters.sizes() == 1).take(clusters.labels)
        labels = narrowed(clusters.labels)
        tasks = blocks_of(level).map(_join_rows, labels, is_alone, level.mass, cap)
        yield level.parts(np.concatenate(fetch(tasks)), clusters.count)
        level, cap = level.scaled(1 / _RELAXATION), cap * _RELAXATION


def _join_rows(block: Block, labels: Indices, is_alone: Flags, mass: Floats, cap: float) -> Indices:
    """Join the nodes that no community had room for, as round a hub, with others in their block."""
    graph, labels = block.facing(labels, int(labels.max()) + 1)
    n, size = graph.n_nodes, len(labels)
    singles = np.flatnonzero(is_alone[block.rows] & (np.diff(graph.indptr) > 0)).astype(np.uint32)
    clusters, mass = labels + np.uint32(n), np.append(mass[block.rows], np.full(size - n, np.inf))
    clusters[singles] = singles
    Joiner.of(graph, mass, cap, clusters, None)(singles, Workspace().links(size))
    return labels.take(clusters[:n])


def _detached(clusters: Parts, size: int, context: Context) -> Indices:
    """Labels for the small groups that make the best ratio cuts, which coarsening would swallow.

    They are sought in memory, among the nodes that are loosely tied, or whose cluster is.
    """
    announce("seeking detached groups")
    level = clusters.level
    ratios = quotients(clusters.cut, clusters.totals(level.mass)).take(clusters.labels)
    ratios = np.minimum(ratios, level.node_ratios()) * level.edges.row_lengths**_SHORT_ROWS
    chosen = first_that_fit(level, ratios.argsort(kind="stable"))
    loose, places = excerpt(level, chosen, np.zeros(level.n_nodes, np.uint32))
    late, early = (find(loose, context) for find in group_finders(level, size))
    groups = loose.parts(overlay(late.labels, early.labels))
    # A large group that is not detached is a scatter of nodes, with no neighbours to join.
    mass, mean_ratio = groups.totals(loose.mass), level.edges.node_cut.sum() / level.mass.sum()
    is_apart = (groups.cut < CLEARLY_DETACHED * mean_ratio * mass) & (mass < mass.sum() / 2)
    is_real = is_apart | (mass <= hidden_mass(level, size))
    return np.where(is_real.take(groups.labels), groups.labels + 1, 0).take(places.labels)
