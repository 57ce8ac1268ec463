"""The whole multilevel search: shrink the graph once, make several runs, recombine, refine."""

from copy import copy
from itertools import chain
from operator import call

import numpy as np

from graphcut._kernels.csr import Indices
from graphcut._runtime.parallel import MIN_ARCS_FOR_THREADS, limit_threads, parallel_map
from graphcut._runtime.progress import announce
from graphcut.graph import adjacency
from graphcut.multilevel.balancing import pack
from graphcut.multilevel.coarsen import Level, coarsen
from graphcut.multilevel.evolution import evolve
from graphcut.multilevel.goals import Goal, Scored
from graphcut.multilevel.hierarchy import EFFORTS, Effort, Hierarchy
from graphcut.multilevel.merging import merge_and_refine, merging_size, overshoot_and_merge
from graphcut.multilevel.refinement import Refiner
from graphcut.multilevel.splitting import BLOCK_NODES, split_and_refine
from graphcut.multilevel.trunk import Trunk


def search(level: Level, goal: Goal, effort: Effort, rng: np.random.Generator) -> Scored:
    """The best partition that this effort finds."""
    components, count, order, _ = adjacency.breadth_first(level.graph)
    if count >= goal.k:
        packed = Refiner(level, goal, pack(level, goal, components), rng).scored()
        if packed.rank() == (0, 0):
            return packed
    # Under bounds, small components must be free to share a cluster.
    zones = components if 1 < count < goal.k and not goal.bounded else None
    with limit_threads(1 if level.n_arcs < MIN_ARCS_FOR_THREADS else None):
        best = _search(level, goal, effort, rng, zones, order)
    if best.overload:
        # Heavy or fixed nodes can leave so few ways to meet the bounds that those must come first.
        best = min(best, improve(level, goal, pack(level, goal), effort, rng), key=Scored.rank)
    return best


def improve(
    level: Level, goal: Goal, labels: Indices, effort: Effort, rng: np.random.Generator
) -> Scored:
    """A partition that is no worse than `labels`."""
    given = Refiner(level, goal, labels, rng).scored()
    effort = effort._replace(generations=2 * effort.generations + 1)
    return evolve(level, goal, [given] * min(effort.runs, 2), effort, rng, regroup=False)


def _search(
    level: Level,
    goal: Goal,
    effort: Effort,
    rng: np.random.Generator,
    zones: Indices | None,
    order: Indices,
) -> Scored:
    merging = _suits_merging(level, goal)
    size = merging_size(goal.k) if merging else 2 * BLOCK_NODES
    if merging and level.n_nodes <= size:  # with nothing to coarsen, trials do what runs would
        effort = effort._replace(trials=effort.trials * effort.runs, runs=1, generations=0)
    announce("coarsening")
    trunk = Trunk(level, order, goal.k, size, effort.arcs, zones)
    # A group that is as large as the coarsest clusters survives coarsening without help.
    if merging and level.n_nodes > size and goal.lower.min() * size < level.load.sum():
        trunk.set_groups_apart(rng)
    trunk.grow(rng)
    announce("cutting")
    best = _cut_top(trunk, goal, effort, rng, merging)

    announce("refining")
    streams = rng.spawn(2)
    tasks = [lambda: trunk.descend(goal, best, effort, streams[0])]
    may_differ = effort.runs > 1 and goal.bounded and trunk.steps
    if may_differ and Refiner(trunk.top, goal, best.labels, rng).is_brittle:
        twin = copy(trunk)
        tasks.append(lambda: twin.descend(goal, best, effort._replace(eager=True), streams[1]))
    if effort.runs > 1 and _has_rough_outlines(trunk, goal, best):
        steps = chain(trunk.steps, coarsen(trunk.top, size, streams[1]))
        light = EFFORTS["fast"]
        tasks.append(lambda: overshoot_and_merge(Hierarchy(level, steps, light, streams[1]), goal))
    return min(parallel_map(call, tasks), key=Scored.rank)


def _has_rough_outlines(trunk: Trunk, goal: Goal, cut: Scored) -> bool:
    """Whether coarse clusters may have misled the choice of parts.

    On a mesh they are pure, and parts below their size are detached groups, which are exact. But
    if those are hardly detached, larger parts with clean outlines may beat them.
    """
    if goal.bounded or trunk.base.pins is not None or trunk.is_mesh_like:
        return False
    masses = adjacency.totals(cut.labels, trunk.top.mass, goal.k)
    by_chance = (goal.k - 1) * trunk.base.node_cut.sum() / masses.sum()
    large = np.count_nonzero(masses > masses.sum() / trunk.size)
    return bool(large > 1 or cut.value > by_chance / 5)


def _cut_top(
    trunk: Trunk, goal: Goal, effort: Effort, rng: np.random.Generator, merging: bool
) -> Scored:
    """The best of several runs from the top of the trunk, and of their offspring."""
    top = trunk.top
    if top.n_arcs > 16 * effort.arcs:  # with very many parts, one run costs as much as all should
        effort = effort._replace(runs=max(1, effort.runs // 4), generations=effort.generations // 4)

    def run(task: tuple[int, np.random.Generator]) -> Scored:
        number, rng = task
        # Every other run is free to merge the detached groups, which on a mesh are no help.
        zones = None if number % 2 else trunk.zones
        work = effort._replace(eager=number % 2 == 1)
        hierarchy = Hierarchy(top, coarsen(top, trunk.size, rng, zones), work, rng)
        return merge_and_refine(hierarchy, goal) if merging else split_and_refine(hierarchy, goal)

    population = parallel_map(run, enumerate(rng.spawn(effort.runs)))
    return evolve(top, goal, population, effort, rng, regroup=merging)


def _suits_merging(level: Level, goal: Goal) -> bool:
    """Merging finds parts of any sizes; where they must be much alike, halving does better."""
    mean = level.load.sum() / goal.k
    alike = goal.upper.min() < 1.5 * mean or goal.lower.max() > mean / 2
    return goal.ratio and not alike and goal.upper.min() == goal.upper.max()
