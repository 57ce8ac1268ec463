"""Louvain (Blondel et al. 2008) and Leiden (Traag, Waltman and van Eck 2019) as presets.

A run is one V-cycle of Louvain's, with local moving on the way back too. Leiden's V-cycle then
improves on the runs, on the small graph of the groups that they all keep together. The presets
are at the end of this file.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial, reduce

import numpy as np

from graphcut._kernels.csr import Floats, Indices
from graphcut.graph import adjacency
from graphcut.graph.storage import InMemory
from graphcut.multilevel.context import Context, Hierarchy, Partitioner, Preset
from graphcut.multilevel.driver import search, uncoarsen, v_cycle
from graphcut.multilevel.level import Level, Parts, best_of, overlay
from graphcut.multilevel.local_moving import merge_singletons, move_nodes, visiting_order
from graphcut.multilevel.sweeper import PARALLEL_ARCS

# Local moving ends when a pass activates less than this share of the arcs. While coarsening it
# can end early, since coarser levels will change much anyway.
COARSENING_TOLERANCE, REFINING_TOLERANCE = 0.02, 0.001
# The finest levels are clustered at these multiples of the resolution. That keeps hubs from drawing
# large groups together on the evidence of a few edges, which no later level could undo. Graphs
# differ in how much of that suits them.
CAUTIOUS, BOLD = (3, 1.5), (1.3,)
# Above this many arcs the runs share the finest levels. Below, whole runs find better communities.
_LARGE_ARCS = 4_000_000
# Clusters that leave more than this share of the nodes are not worth a level.
_BARELY_SHRUNK = 0.9
# A recombination takes this many new runs. More would leave no groups that all keep together.
_PARENTS = 4
# If local moving on the finest level gains this share of the total weight, so may a Leiden cycle.
_ROUGH = 0.005
# The copies of a tiny graph have about this many arcs and nodes in all.
_COPIED_ARCS, _MOST_COPIES = 8_000, 40


def find_communities(level: Level, context: Context, start: Parts | None = None) -> Parts:
    """The best communities that the preset finds, from `start` if given. Each is connected."""
    if context.preset.is_shared(level):  # then so are all levels that can keep many threads busy
        context = context.using(shared_arcs=min(context.preset.shared_arcs, PARALLEL_ARCS))
    if start is None:
        return search(level, context)
    if context.preset.cycles == 0:  # only Louvain's presets have no Leiden cycles
        return reconnect(louvain_cycle(start.on(level), context), context)
    return _improve(start.on(level), context, context.preset.cycles)


def _local_moving(start: Parts, context: Context) -> Parts:
    order = visiting_order(start.level.graph, context.rng, context.preset.shuffled)
    return move_nodes(start, context, COARSENING_TOLERANCE, order)


def louvain_clusters(
    level: Level,
    context: Context,
    scales: tuple[float, ...] = CAUTIOUS,
    move: Callable[[Parts, Context], Parts] = _local_moving,
) -> Parts:
    """Louvain's next level: the communities that local moving finds from singletons.

    Level d has `scales[d]` times the resolution, or the next scale if too few nodes join at that.
    """
    clusters = level.singletons()
    for scale in scales[level.depth :]:
        clusters = move(clusters.on(level.scaled(scale)), context).on(level)
        if clusters.count <= _BARELY_SHRUNK * level.n_nodes:
            return clusters
    return move(clusters, context)


def _leiden_clusters(level: Level, context: Context) -> Parts:
    """Leiden's next level: local moving from the communities so far, then their refinement."""
    assert level.incumbent is not None
    order = visiting_order(level.graph, context.rng, context.preset.shuffled)
    communities = move_nodes(level.parts(level.incumbent), context, COARSENING_TOLERANCE, order)
    return _subcommunities(communities, context, order)


def _subcommunities(communities: Parts, context: Context, order: Indices) -> Parts:
    """Leiden's refinement: connected pieces, which start the next level in their communities."""
    level = replace(communities.level, incumbent=communities.labels)
    if communities.count < level.n_nodes:
        pieces = merge_singletons(level, context, order, within=communities.labels)
        if pieces.count == communities.count:  # the same partition, which needs no second look
            pieces.is_local_optimum = communities.is_local_optimum
        if pieces.count <= _BARELY_SHRUNK * level.n_nodes:
            return pieces
    return communities.on(level)


def _one_community_each(level: Level, context: Context) -> Parts:
    """Coarsening ends when no node gains by joining another, so each is a community."""
    return Parts(level, level.singletons().labels, level.n_nodes, is_local_optimum=True)


def _refine(communities: Parts, context: Context) -> Parts:
    if communities.is_local_optimum:
        return communities
    return move_nodes(communities, context, REFINING_TOLERANCE)


def louvain_cycle(start: Parts, context: Context) -> Parts:
    """Louvain's V-cycle from these communities, in place of singletons."""
    clusters = _local_moving(start, context)
    context = context.using(cluster=partial(louvain_clusters, scales=()))
    return v_cycle(clusters.contract(), context, [clusters])


def leiden_cycles(communities: Parts, context: Context, count: int = 1) -> Parts:
    """Improve communities in which no single node gains by a move."""
    level, context = communities.level, context.using(cluster=_leiden_clusters)
    for _ in range(count):
        order = visiting_order(level.graph, context.rng, context.preset.shuffled)
        pieces = _subcommunities(communities, context, order)
        communities = v_cycle(pieces.contract(), context, [pieces]).on(level)
    return communities


def _louvain_run(level: Level, context: Context, scales: tuple[float, ...], cycles: int) -> Parts:
    communities = v_cycle(level, context.using(cluster=partial(louvain_clusters, scales=scales)))
    return leiden_cycles(communities, context, cycles)


def _costs_by_copy(found: Parts, copy_of: Indices) -> Floats:
    return adjacency.totals(copy_of, found.costs(), int(copy_of.max()) + 1)


def best_of_many_runs(
    level: Level, context: Context, judge: Callable[[Parts, Indices], Floats] = _costs_by_copy
) -> Parts:
    """A tiny graph's time goes to Python, so a run on many copies of it costs little more than one.

    No edge joins the copies, and so each is searched by itself. Given the copy of each part that
    was found, `judge` gives each copy's cost.
    """
    n, count = level.n_nodes, min(_COPIED_ARCS // (level.n_arcs + level.n_nodes) + 1, _MOST_COPIES)
    nodes, edges = (
        np.tile(np.arange(n), count),
        InMemory(adjacency.side_by_side([level.graph] * count)),
    )
    objective, load = level.objective.select(nodes), level.load[nodes]
    copies = Level(edges, objective, load, level.bounds, is_signed=level.is_signed)
    found = _louvain_run(copies, context, scales=(), cycles=0)
    labels = found.labels.reshape(count, n)
    copy_of = found.restrict(np.arange(count, dtype=np.uint32).repeat(n))
    return level.parts(labels[judge(found, copy_of).argmin()].copy())


def _portfolio(cycles: int) -> tuple[Partitioner, ...]:
    """A cautious and a bold run, each followed by this many Leiden cycles."""
    return tuple(partial(_louvain_run, scales=at, cycles=cycles) for at in (CAUTIOUS, BOLD))


def _recombine(population: list[Parts], context: Context, cycles: int = 0) -> list[Parts]:
    """One child of all runs, made a few at a time. A lone run gets a Leiden cycle instead."""
    if len(population) == 1:
        return [reconnect(leiden_cycles(population[0], context), context)]
    best: list[Parts] = []
    for first in range(0, len(population), _PARENTS):
        child = _child(best + population[first : first + _PARENTS], context)
        best = [_improve(child, context, cycles) if cycles else child]
    return best


def _child(parents: list[Parts], context: Context) -> Parts:
    """The best parent, improved on the core groups of all (Ovelgönne and Geyer-Schulz 2013)."""
    level = parents[0].level
    cores = Parts(level, *level.edges.components(reduce(overlay, (at.labels for at in parents))))
    if all(parent.count == cores.count for parent in parents):  # they agree
        return cores
    coarse = cores.contract()
    start = best_of([Parts(coarse, cores.restrict(at.labels), at.count) for at in parents])
    return _improve(start, context, cycles=1).project(cores)


def _improve(start: Parts, context: Context, cycles: int) -> Parts:
    """Leiden's method as published, from these communities."""
    return reconnect(leiden_cycles(_local_moving(start, context), context, cycles), context)


def _way_back(communities: Parts, hierarchy: Hierarchy, context: Context) -> Parts:
    """Refine the levels that all runs share. Only recombined communities are connected already."""
    if not context.preset.recombine:
        return reconnect(uncoarsen(communities, hierarchy, context), context)
    if not hierarchy:
        return communities
    finest = hierarchy.pop(0)
    rough = uncoarsen(communities, hierarchy, context).project(finest)
    communities = _refine(rough, context)
    gain = rough.costs().sum() - communities.costs().sum()
    if gain > _ROUGH * np.abs(finest.level.edges.node_cut).sum() / 2:
        communities = leiden_cycles(communities, context)
    return reconnect(communities, context)


def reconnect(communities: Parts, context: Context) -> Parts:
    """Connected communities. A node that its neighbours have left behind may follow them."""
    pieces = communities.connected()
    if pieces.count == communities.count:
        return pieces
    strays = np.flatnonzero(pieces.sizes().take(pieces.labels) == 1).astype(np.uint32)
    return move_nodes(pieces, context, 0.0, strays).connected() if len(strays) else pieces


_DEFAULT = Preset(
    # Shared levels get no second try, and caution costs graphs of hubs without groups dearly.
    cluster=partial(louvain_clusters, scales=BOLD),
    starts=(_one_community_each,),
    refine=_refine,
    portfolio=(*_portfolio(cycles=0), best_of_many_runs),
    recombine=_recombine,
    way_back=_way_back,
    # A Leiden cycle gains more than a second run, but that run is free where it has its own
    # thread. On tiny graphs chance matters most, and runs are cheap.
    runs=(1, 3),
    threaded_runs=2,
    budget=6_000,
    cycles=2,
    shared_arcs=_LARGE_ARCS,
)
# The budget takes graphs of a few hundred edges to their optimum.
_STRONG = _DEFAULT._replace(runs=(20, 96), budget=120_000, shared_arcs=np.inf)
LEIDEN = {
    "fast": _DEFAULT._replace(runs=(1, 1), recombine=None),
    "default": _DEFAULT,
    "strong": _STRONG._replace(
        portfolio=_portfolio(cycles=2),
        recombine=partial(_recombine, cycles=2),
        cycles=10,
    ),
}
LOUVAIN = {
    effort: preset._replace(portfolio=_portfolio(cycles=0), recombine=None, cycles=0)
    for effort, preset in LEIDEN.items()
}
