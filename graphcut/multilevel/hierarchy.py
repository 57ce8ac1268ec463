"""The way back from a coarse level to the finest, refining on each."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from graphcut._kernels.csr import Indices
from graphcut.multilevel.balancing import balance
from graphcut.multilevel.coarsen import Level, Step, lift
from graphcut.multilevel.goals import Goal, Scored
from graphcut.multilevel.refinement import Refiner

# On a mesh, parts of this many nodes have too long a boundary to be brittle.
_LARGE_PART = 50


class Effort(NamedTuple):
    """How much work each phase gets."""

    sweeps: int  # in one round of annealing
    rounds: int  # of annealing on each level
    passes: int  # of Kernighan-Lin on the finest level, at most
    trials: int  # starts on the coarsest level
    runs: int  # independent hierarchies
    generations: int  # of recombining their results
    arcs: int  # a larger graph shrinks to this size once, before the runs part ways
    eager: bool = False  # a brittle partition meets its bounds on every level, not only the finest


EFFORTS = {
    "fast": Effort(sweeps=6, rounds=1, passes=1, trials=3, runs=1, generations=0, arcs=10**6),
    "default": Effort(sweeps=14, rounds=1, passes=4, trials=4, runs=2, generations=1, arcs=50_000),
    "strong": Effort(sweeps=40, rounds=3, passes=8, trials=12, runs=12, generations=6, arcs=10**6),
}


class Hierarchy:
    """A level and the coarser ones above it, finest first."""

    def __init__(
        self, level: Level, steps: Iterable[Step], effort: Effort, rng: np.random.Generator
    ) -> None:
        self.levels, self.effort, self.rng = [level], effort, rng
        self.clusters: list[Indices] = []
        for coarse, clusters in steps:
            self.levels.append(coarse)
            self.clusters.append(clusters)

    def lift(self, labels: Indices) -> Indices:
        """Labels of the finest level that no cluster mixes, on the coarsest."""
        for clusters, level in zip(self.clusters, self.levels[1:], strict=True):
            labels = lift(labels, clusters, level.n_nodes)
        return labels

    def anneal(self, refiner: Refiner) -> Refiner:
        # A short boundary is cheap to sweep, and a smooth one needs many sweeps to straighten.
        share = (len(refiner.boundary) + 1) / refiner.level.n_nodes
        for _ in range(self.effort.rounds):
            refiner.anneal(round(self.effort.sweeps * min((0.6 / share) ** 0.5, 6)))
        # A lone run has no eager rival, so it turns eager where even large parts barely touch.
        is_lone = self.effort.runs == 1 and refiner.level.n_nodes > _LARGE_PART * refiner.goal.k
        if (self.effort.eager or is_lone) and refiner.level.coarse and refiner.is_brittle:
            balance(refiner)
            refiner.climb(2)
        return refiner

    def descend(self, goal: Goal, starts: list[Indices], depth: int = -1) -> Scored:
        """Refine starts from the given level down, dropping the worse ones on the way.

        The coarse levels are used up, which frees their memory for the finer ones.
        """
        level = self.levels[depth]
        loose = goal.loosened(level)
        refiners = [self.anneal(Refiner(level, loose, labels, self.rng)) for labels in starts]
        for finer in reversed(range(depth % len(self.levels))):
            level, clusters = self.levels[finer], self.clusters[finer]
            del self.levels[finer + 1 :], self.clusters[finer:]
            loose = goal.loosened(level)
            refiners = [coarse.project(level, loose, clusters) for coarse in _best_third(refiners)]
            refiners = [self.anneal(refiner) for refiner in refiners]
        return min(map(self._finish, refiners), key=Scored.rank)

    def _finish(self, refiner: Refiner) -> Scored:
        level = refiner.level
        if not level.coarse:
            if refiner.goal.bounded:
                balance(refiner)
            # Where much of a graph is boundary, annealing leaves nothing for Kernighan-Lin.
            if len(refiner.boundary) < level.n_nodes // 5 + 100 * refiner.goal.bounded:
                # Where parts only touch, a pass is cheap, and moves load by one part at most.
                touching = len(refiner.boundary) < 3 * refiner.goal.k and refiner.goal.ratio
                refiner.climb(self.effort.passes * (4 if touching else 1))
        return refiner.scored()


def _best_third(refiners: list[Refiner]) -> list[Refiner]:
    if len(refiners) == 1:
        return refiners
    return sorted(refiners, key=lambda refiner: refiner.costs().sum())[: max(1, len(refiners) // 3)]
