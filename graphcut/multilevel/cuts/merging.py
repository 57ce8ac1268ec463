"""Starts for Ncut and RatioCut, by merging clusters until k remain."""

from dataclasses import replace
from functools import partial

import numpy as np

from graphcut._kernels.merging import merge_parts
from graphcut._runtime.randomness import draw_seed
from graphcut.multilevel.coarsening import lowest
from graphcut.multilevel.context import Context, Hierarchy, Partitioner
from graphcut.multilevel.cuts.refinement import TINY_NODES, refine
from graphcut.multilevel.driver import uncoarsen, v_cycle
from graphcut.multilevel.level import FREE, Level, Parts, best_of, overlay

# The coarsest level has about this many nodes for each part, and at least that many in all.
_NODES_PER_PART, _LEAST_NODES = 14, 60
# The trials blur the gain of each merger by shares from 0 up to this.
_MOST_NOISE = 0.6
# Slabs of a mesh cut less than this share of its weight.
_MESH_CUT = 0.15
# Parts are hardly detached if they cost more than this share of what random ones would.
_HARDLY_DETACHED = 0.2
# Overshooting refines twice k parts and this many more, with little work, since it is a long shot.
_EXTRA_PARTS, _OVERSHOOT_TRIALS = 12, 3
_OVERSHOOT_WORK = {"sweeps": 6, "rounds": 1, "fm_passes": 1}


def coarsest_nodes(k: int) -> int:
    return max(_NODES_PER_PART * k, _LEAST_NODES)


def starts(level: Level, trials: int) -> tuple[Partitioner, ...]:
    """One greedy start and some noisy ones; where any size will do, also single nodes apart."""
    noises = np.linspace(0, _MOST_NOISE, trials).tolist()
    merged = tuple(partial(merge_greedily, noise=noise) for noise in noises)
    return merged if level.bounds.limits_load or level.pins is not None else (*merged, _single_out)


def merge_greedily(level: Level, context: Context, noise: float = 0.0) -> Parts:
    """k parts of a level that has at least k nodes."""
    k = level.bounds.k
    if level.pins is None:
        return _merge(level, k, noise, context)
    # The nodes fixed to one part start as one node, and their part keeps its number.
    groups = level.parts(np.minimum(level.pins, np.arange(k, k + level.n_nodes, dtype=np.uint32)))
    labels = _merge(groups.contract(), k, noise, context).project(groups).labels
    numbers = np.full(k, FREE)
    numbers[labels[level.pinned]] = level.pins[level.pinned]
    numbers[numbers == FREE] = np.setdiff1d(np.arange(k), numbers)
    return Parts(level, numbers.take(labels), k)


def _single_out(level: Level, context: Context) -> Parts:
    """The k − 1 nodes of least cut per mass, each apart. Greedy merging often swallows them."""
    labels, k = np.zeros(level.n_nodes, np.uint32), level.bounds.k
    labels[lowest(level.node_ratios(), k - 1)] = np.arange(1, k)
    return Parts(level, labels, k)


def _merge(level: Level, k: int, noise: float, context: Context) -> Parts:
    n, labels = level.n_nodes, level.singletons().labels
    merge_parts(
        graph=level.graph,
        cut=level.edges.node_cut.copy(),
        mass=level.mass.copy(),
        pinned=level.pinned,
        load=level.load.copy(),
        lower=level.bounds.lower[0],
        upper=level.bounds.upper[0],
        k=k,
        noise=noise,
        seed=draw_seed(context.rng),
        labels=labels,
        ring=labels.copy(),
        checked=np.zeros(n, np.bool_),
        heap=context.workspace.heaps(n)[0],
        links=context.workspace.links(n),
    )
    return level.parts(labels, n)


def may_overshoot(level: Level, slab_cut: float) -> bool:
    """Overshooting needs free sizes, and is no use on a mesh, whose clusters are clean."""
    is_mesh = slab_cut < _MESH_CUT * level.edges.node_cut.sum()
    return not (level.bounds.limits_load or level.pins is not None or is_mesh)


def uncoarsen_or_overshoot(best: Parts, hierarchy: Hierarchy, context: Context) -> Parts:
    """The better of two ways back, where the clusters' rough outlines may have misled the runs.

    They have not if the parts are one giant and small, clearly detached groups: those are exact.
    """
    finest, masses = (hierarchy or [best])[0].level, best.totals(best.level.mass)
    by_chance = (best.count - 1) * finest.edges.node_cut.sum() / masses.sum()
    large = np.count_nonzero(masses > masses.sum() / context.preset.coarsest_nodes)
    if large <= 1 and best.costs().sum() <= _HARDLY_DETACHED * by_chance:
        return uncoarsen(best, hierarchy, context)
    ways = uncoarsen, _overshoot
    return best_of(context.map(lambda way, context: way(best, hierarchy.copy(), context), ways))


def _overshoot(best: Parts, hierarchy: Hierarchy, context: Context) -> Parts:
    """Refine well over k parts down to the finest level, and merge only then."""

    def start(level: Level, context: Context) -> Parts:
        return _merge(level, min(2 * best.count + _EXTRA_PARTS, level.n_nodes), 0.0, context)

    top, context = replace(best.level, constraint=None), context.using(**_OVERSHOOT_WORK)
    many = v_cycle(top, context.using(starts=(start,)), hierarchy)
    pieces = many.level.parts(overlay(many.labels, _single_out(many.level, context).labels))
    context = context.using(
        starts=starts(top, _OVERSHOOT_TRIALS),
        refine=partial(refine, coarse_fm=many.level.n_nodes > TINY_NODES),  # to swap whole pieces
        coarsest_nodes=pieces.count,
    )
    return v_cycle(pieces.contract(), context, [pieces])
