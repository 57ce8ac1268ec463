"""Improve finished partitions by coarsening again, with the cuts of another at hand."""

import numpy as np

from graphcut._kernels.csr import Indices
from graphcut._runtime.parallel import parallel_map
from graphcut._runtime.progress import announce
from graphcut.multilevel.coarsen import Level, coarsen, overlay
from graphcut.multilevel.goals import Goal, Scored
from graphcut.multilevel.hierarchy import Effort, Hierarchy
from graphcut.multilevel.merging import merged


def evolve(
    level: Level,
    goal: Goal,
    population: list[Scored],
    effort: Effort,
    rng: np.random.Generator,
    regroup: bool,
) -> Scored:
    """The best partition after some generations. It is never worse than the best at the start.

    With `regroup`, a child may also be merged afresh from its parents' pieces, and so renumbered.
    """

    def breed(task: tuple[Scored, Scored, np.random.Generator]) -> Scored:
        parent, mate, rng = task
        # No cluster crosses a cut of either parent, so the cuts of both stay within reach.
        pieces = overlay(parent.labels, mate.labels)[0]
        hierarchy = Hierarchy(level, coarsen(level, 3 * goal.k, rng, pieces), effort, rng)
        starts: list[Indices] = [hierarchy.lift(parent.labels.copy())]
        if regroup:
            starts.append(merged(hierarchy.levels[-1], goal, 0.0, rng))
        return min(parent, hierarchy.descend(goal, starts), key=Scored.rank)

    for generation in range(effort.generations):
        announce(f"recombining, generation {generation + 1} of {effort.generations}")
        ranked = sorted(population, key=Scored.rank)
        parents = ranked[: max(2, len(ranked) * 5 // 6 // 2 * 2)]
        mates = ranked[1:] + ranked[:1]
        population = parallel_map(breed, zip(parents, mates, rng.spawn(len(parents)), strict=False))
    return min(population, key=Scored.rank)
