"""Improve a cut of a level that lies in blocks.

A wide boundary anneals on the blocks. On the finest level, or if the boundary is thin, the band of
nodes most in doubt comes to the client, where the rest of each part is one fixed node and the
bounds are met exactly.
"""

import numpy as np

from graphcut._kernels.csr import Flags, Floats, Indices, Integers
from graphcut._runtime.progress import announce
from graphcut.distributed.blocks import budget
from graphcut.distributed.sweeping import blocks_of, sweep
from graphcut.graph.adjacency import quotients
from graphcut.graph.storage import InMemory
from graphcut.multilevel.coarsening import capped_clusters
from graphcut.multilevel.context import Context
from graphcut.multilevel.cuts import refinement
from graphcut.multilevel.cuts.search import improve
from graphcut.multilevel.level import FREE, Level, Parts
from graphcut.multilevel.refiner import ANNEALING

# A sweep of the cluster is dear, so annealing gets half as many as in memory, and ends cooler.
_ANNEALING = ANNEALING._replace(last_temperature=0, greedy_sweeps=2)
_BAND_HOPS = 4  # how far the band reaches from the boundary
# Once a sweep moves less than this share of the arcs, the rest is left to the band.
_TOLERANCE = 0.005


def refine(parts: Parts, context: Context) -> Parts:
    level, leaving = parts.level, _leaving(parts)
    if is_wide := level.edges.row_lengths.sum(where=leaving > 0) > budget():
        schedule = _ANNEALING.schedule(parts, context.preset.sweeps // 2)
        annealed = sweep(parts, schedule, context, _TOLERANCE)
        candidates = (parts, leaving), (annealed, _leaving(annealed))
        parts, leaving = min(candidates, key=lambda candidate: candidate[0].costs().sum())
        if level.depth > 0:
            return parts
    announce(f"refining the boundary of {level.n_nodes:,} nodes")
    band, places = excerpt(level, _band(parts, leaving), parts.labels)
    best = refinement.refine(Parts(band, places.restrict(parts.labels), parts.count), context)
    if not is_wide:  # single moves cannot straighten a long, thin boundary
        in_memory = context.preset._replace(cluster=capped_clusters, refine=refinement.refine)
        best = improve(best, in_memory, context.rng)
    return best.project(places)


def first_that_fit(level: Level, order: Integers) -> Flags:
    """Flag nodes in this order, for as long as their rows fit the budget."""
    flags = np.zeros(level.n_nodes, np.bool_)
    flags[order[: level.edges.row_lengths[order].cumsum().searchsorted(budget())]] = True
    return flags


def excerpt(level: Level, chosen: Flags, labels: Indices) -> tuple[Level, Parts]:
    """In memory, the `chosen` nodes and one node per label for the others, fixed to it.

    Also returns where each node of the level lies in it.
    """
    own_labels = np.cumsum(chosen, dtype=np.uint32) + labels.max()
    places = level.parts(np.where(chosen, own_labels, labels))
    edges = InMemory(blocks_of(level).gather_contracted(places.labels, places.count))
    objective = level.objective.contract(places, edges)
    pins = places.restrict(np.where(chosen, FREE, labels))
    return Level(edges, objective, places.loads(), level.loose_bounds, pins), places


def _leaving(parts: Parts) -> Floats:
    """The weight from each node to other parts. The same pass gives the parts their cut."""
    leaving = parts.level.edges.leaving(parts.labels)
    parts.known_cut = parts.totals(leaving)
    return leaving


def _band(parts: Parts, leaving: Floats) -> Flags:
    """The nodes nearest to another part that fit the budget, and more of any overfull part."""
    level, doubt = parts.level, quotients(leaving, parts.level.edges.node_cut)
    doubt[doubt == 0] = -np.inf
    for hop in range(1, _BAND_HOPS + 1):
        reached = np.isfinite(doubt)
        if level.edges.row_lengths[reached].sum() >= budget():
            break
        doubt[~reached & (level.edges.leaving(reached.astype(np.uint32)) > 0)] = -hop
    order = np.argsort(-doubt.astype(np.float32), kind="stable")
    band = first_that_fit(level, order) & np.isfinite(doubt)
    excess = parts.totals(level.load * ~band) - level.loose_bounds.upper
    for part in np.flatnonzero(excess > 0):
        rest = order[((parts.labels == part) & ~band)[order]]
        band[rest[: level.load[rest].cumsum().searchsorted(excess[part]) + 1]] = True
    return band
