"""Small, nearly detached groups. They make the best ratio cuts of social graphs.

Coarsening would swallow them, so they are found first and kept apart.
"""

from dataclasses import replace
from functools import partial

import numpy as np
from numpy.typing import NDArray

from graphcut._kernels.csr import Indices, Offsets
from graphcut._kernels.detached import SIGNALS, flood, inherit, mark_valleys, smooth
from graphcut._runtime.parallel import even_ranges, parallel_map, runs
from graphcut.multilevel.coarsening import lowest
from graphcut.multilevel.context import Context, Hierarchy, Partitioner
from graphcut.multilevel.driver import coarsen
from graphcut.multilevel.level import Level, Parts, overlay
from graphcut.multilevel.sweeper import PARALLEL_ARCS
from graphcut.objectives.ratio import NO_MASS

# Large groups show after many sweeps of smoothing, and weak ones after a few.
_SWEEPS = 12, 3
# Twice k groups are sought, and this many more.
_EXTRA_GROUPS = 4
# Coarsening hides a group that weighs less than this many of the coarsest nodes.
_HIDDEN_NODES = 4
# A heavier group counts only if its cut per mass is below this share of the graph's mean.
CLEARLY_DETACHED = 0.25
# The crude cut has this many slabs. A group that beats it must span that many nodes to be seen.
_SLABS, _NODES_PER_GROUP = 8, 5
_RANGES, _WAVES = 128, 4  # a range sees the new signals of earlier waves
_MEDIAN_SAMPLE = 200  # nodes, which is enough to centre the signals


def slab_cut(level: Level, order: Indices) -> float:
    """The weight that leaves the parts of a crude cut: equal slabs of a breadth-first `order`."""
    slabs = np.empty_like(order)
    for slab in range(_SLABS):
        start, stop = (-(-at * level.n_nodes // _SLABS) for at in (slab, slab + 1))
        slabs[order[start:stop]] = slab
    return float(level.edges.leaving(slabs).sum())


def set_groups_apart(level: Level, hierarchy: Hierarchy, context: Context, slabs: float) -> Level:
    """A level, perhaps a coarser one, whose constraint keeps each detached group apart."""
    preset, k = context.preset, level.bounds.k
    if preset.is_shared(level) and slabs:
        # A group must have some mass to beat the slabs, so on a mesh a coarse level shows it.
        ratio = slabs * max(k / _SLABS, 1) / level.mass.sum()
        heavy = level.graph.weights.min() / ratio / _NODES_PER_GROUP
        level = coarsen(
            level, hierarchy, context, lambda at: preset.is_shared(at) and at.mass.mean() < heavy
        )
    tasks = group_finders(level, preset.coarsest_nodes)
    if preset.is_shared(level):  # the next clusters are drawn meanwhile, and then cut to fit
        tasks.insert(0, preset.cluster)
    *drawn, late, early = context.map(lambda task, context: task(level, context), tasks)
    groups = overlay(overlay(late.labels, early.labels), level.constraint)
    if not drawn or drawn[0].count == level.n_nodes:
        return replace(level, constraint=groups)
    hierarchy.append(replace(level, constraint=groups).parts(overlay(drawn[0].labels, groups)))
    return hierarchy[-1].contract()


def hidden_mass(level: Level, coarsest_nodes: int) -> float:
    return _HIDDEN_NODES * float(level.mass.sum()) / coarsest_nodes


def group_finders(level: Level, coarsest_nodes: int) -> list[Partitioner]:
    wanted, light = 2 * level.bounds.k + _EXTRA_GROUPS, hidden_mass(level, coarsest_nodes)
    return [partial(_groups, wanted=wanted, light=light, sweeps=sweeps) for sweeps in _SWEEPS]


def _groups(level: Level, context: Context, wanted: int, light: float, sweeps: int) -> Parts:
    """Up to `wanted` groups of low cut/mass, and the rest."""
    n, total = level.n_nodes, level.mass.sum()
    order = _slowest_first(level, sweeps, context.rng)
    order = order[: level.mass.take(order).cumsum().searchsorted(total / 2)]
    roots, above = np.full((2, n), n, np.uint32)
    mass, cut = level.mass.copy(), level.edges.node_cut.copy()
    flood(level.graph, order, roots, above, mass, cut)  # the nodes left out are groups of one
    ratios = cut / np.maximum(mass * (1 - mass / (total or 1)), NO_MASS)
    # A large set that is hardly detached is a chance one, and would only cut across real groups.
    is_attached = ratios * total > CLEARLY_DETACHED * level.edges.node_cut.sum()
    ratios[(mass > light) & is_attached] = np.inf
    mark_valleys(order, above, mass, ratios, best=np.arange(n, dtype=np.uint32))
    chosen = lowest(ratios, wanted)
    chosen = chosen[ratios[chosen] < np.inf]
    labels = np.zeros(n + 1, np.uint32)
    labels[chosen] = np.arange(1, len(chosen) + 1)
    inherit(order, above, labels)
    # In a dense graph the best parts of a RatioCut are single nodes, which no signal reveals.
    alone = level.node_ratios()
    singles = lowest(alone, wanted // 2)
    singles = singles[alone[singles] < alone.max()]
    labels[singles] = len(chosen) + 1 + np.arange(len(singles))
    return level.parts(labels[:n])


def _slowest_first(level: Level, sweeps: int, rng: np.random.Generator) -> Indices:
    """The nodes by how much of a random signal is left after averaging it over neighbours.

    It fades last in a group with few ways out, which so stands out like an island in a flood.
    """
    n = level.n_nodes
    signals = _smoothed(level, rng.random((n, SIGNALS), np.float32) - np.float32(0.5), sweeps)
    sample = np.sort(signals[:: 1 + n // _MEDIAN_SAMPLE], axis=0)
    signals -= sample[len(sample) // 2]
    heights = np.einsum("ij,ij->i", signals, signals).view(np.uint32)
    # Sorting heights and node numbers as one key is several times faster than an argsort.
    keys: Offsets = heights.astype(np.uint64) << np.uint64(32) | np.arange(n, dtype=np.uint64)
    keys.sort()
    return keys[::-1].astype(np.uint32)


def _smoothed(level: Level, signals: NDArray[np.float32], sweeps: int) -> NDArray[np.float32]:
    """On a large level, ranges of nodes are smoothed side by side, in waves."""
    n, smooth_range = level.n_nodes, partial(smooth, level.graph, level.edges.node_cut)
    if level.n_arcs <= PARALLEL_ARCS:
        for _ in range(sweeps):
            smooth_range(signals, 0, n, 0)
        return signals
    both, ranges = np.vstack([signals, signals]), even_ranges(level.graph.indptr, _RANGES)
    for wave in runs(len(ranges), -(-len(ranges) // _WAVES)) * sweeps:
        parallel_map(lambda rows: smooth_range(both, *rows, n), ranges[wave])
        start, stop = ranges[wave][0][0], ranges[wave][-1][1]
        both[start:stop] = both[n + start : n + stop]
    return both[:n]
