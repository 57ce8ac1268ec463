"""Starts for Ncut and RatioCut, by merging clusters until k remain."""

import numpy as np

from graphcut._kernels.csr import Indices
from graphcut._kernels.heap import empty_heap
from graphcut._kernels.merging import merge_parts
from graphcut._kernels.rules import Ratio
from graphcut._runtime.randomness import draw_seed
from graphcut.graph import adjacency
from graphcut.multilevel.coarsen import FREE, Level, lowest, overlay
from graphcut.multilevel.goals import Goal, Scored
from graphcut.multilevel.hierarchy import Hierarchy


def merging_size(k: int) -> int:
    """About how many nodes the coarsest level has, where k parts are merged from them."""
    return max(14 * k, 60)


def merge_and_refine(hierarchy: Hierarchy, goal: Goal) -> Scored:
    """Try one greedy start and some others on the coarsest level, and refine the best."""
    top, noises = hierarchy.levels[-1], np.linspace(0, 0.6, hierarchy.effort.trials).tolist()
    starts = [merged(top, goal, noise, hierarchy.rng) for noise in noises]
    if not goal.bounded and top.pins is None:
        starts.append(_trimmed(top, goal.k))
    return hierarchy.descend(goal, starts)


def overshoot_and_merge(hierarchy: Hierarchy, goal: Goal) -> Scored:
    """Refine well over k parts down to the finest level, and merge only then.

    Where many clusters are nearly as good, their rough coarse outlines would pick the wrong ones.
    """
    level, top, rng = hierarchy.levels[0], hierarchy.levels[-1], hierarchy.rng
    more = Goal.unbounded(min(2 * goal.k + 12, top.n_nodes))
    parts = hierarchy.descend(more, [merged(top, more, 0.0, rng)]).labels
    pieces, count = overlay(parts, _trimmed(level, goal.k))
    few = Hierarchy(level.contract(pieces, count), [], hierarchy.effort, rng)
    start = merge_and_refine(few, goal).labels.take(pieces)
    return hierarchy.descend(goal, [start], depth=0)


def merged(level: Level, goal: Goal, noise: float, rng: np.random.Generator) -> Indices:
    """Labels for a level of at least k nodes. `noise` blurs each gain by up to that share."""
    if level.pins is None:
        return _merge(level, goal, noise, rng)
    # The nodes fixed to one part start as one node, and their part keeps its number.
    own = np.arange(goal.k, goal.k + level.n_nodes, dtype=np.uint32)
    groups, count = adjacency.renumbered(np.minimum(level.pins, own), goal.k + level.n_nodes)
    labels = _merge(level.contract(groups, count), goal, noise, rng).take(groups)
    numbers = np.full(goal.k, FREE)
    numbers[labels[level.pinned]] = level.pins[level.pinned]
    numbers[numbers == FREE] = np.setdiff1d(np.arange(goal.k), numbers)
    return numbers.take(labels)


def _trimmed(level: Level, k: int) -> Indices:
    """The k − 1 nodes of least cut per mass, each apart. Greedy merging often swallows them."""
    labels = np.zeros(level.n_nodes, np.uint32)
    labels[lowest(level.ratios(), k - 1)] = np.arange(1, k)
    return labels


def _merge(level: Level, goal: Goal, noise: float, rng: np.random.Generator) -> Indices:
    n, labels = level.n_nodes, np.arange(level.n_nodes, dtype=np.uint32)
    rule = Ratio(level.mass, level.node_cut, level.mass.copy(), level.node_cut.copy())
    bounds = level.pinned.copy(), level.load.copy(), goal.lower[0], goal.upper[0], goal.k
    links = np.zeros(n), np.empty(n + 1, np.uint32)
    scratch = labels.copy(), np.zeros(n, np.bool_), empty_heap(n), *links
    merge_parts(level.graph, rule, *bounds, noise, draw_seed(rng), labels, *scratch)
    return adjacency.renumbered(labels, n)[0]
