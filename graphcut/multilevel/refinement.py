"""Improve a partition of one level by moving single nodes."""

from functools import cache
from typing import NamedTuple

import numpy as np

from graphcut._kernels.csr import CSR, Flags, Floats, Indices, Integers
from graphcut._kernels.exchange import exchange, favourite_parts
from graphcut._kernels.frontiers import Frontier
from graphcut._kernels.heap import empty_heap
from graphcut._kernels.moves import adopt_gains, survey
from graphcut._kernels.parts import Parts
from graphcut._kernels.rules import Quadratic, Ratio, Rule
from graphcut._kernels.sweep import sweep
from graphcut._runtime.parallel import ARCS_PER_CALL
from graphcut._runtime.randomness import draw_seed
from graphcut.graph import adjacency
from graphcut.multilevel.coarsen import Level
from graphcut.multilevel.goals import Goal, Scored, finest_level

# The temperature at which annealing starts.
HOT = 0.24
# Kernighan-Lin passes end when one gains less than this share of the objective.
_LEAST_GAIN = 1e-3


class _Schedule(NamedTuple):
    """For each sweep, the temperature and how far the bounds have hardened, from 0 to 1."""

    temperatures: Floats
    hardness: Floats


@cache
def _cooling(sweeps: int, hot: float, cold: float, softest: float) -> _Schedule:
    frozen = 4
    return _Schedule(
        np.append(np.linspace(hot, cold, sweeps, endpoint=False), np.zeros(frozen)),
        np.append(np.linspace(softest, 1, sweeps, endpoint=False), np.ones(frozen)),
    )


def stiffening(level: Level, goal: Goal, hardness: Floats) -> Floats:
    """What squared overload costs at each `hardness` of the bounds, from 0 to 1."""
    if not goal.bounded:
        return np.zeros(len(hardness))
    # Bounds are soft at first, so that load can flow through parts that are full.
    soft, hard = 1 / (1 + 0.15 * level.n_nodes / goal.k), 1.5
    stiffnesses: Floats = level.stiffness * soft * (hard / soft) ** hardness
    return stiffnesses


class Refiner:
    """A partition of one level with its running sums. It changes `labels` in place.

    `near`, if given, flags at least the boundary nodes, which saves reading the other edges.
    """

    def __init__(
        self,
        level: Level,
        goal: Goal,
        labels: Indices,
        rng: np.random.Generator,
        near: Flags | None = None,
    ) -> None:
        self.level, self.goal, self.labels, self.rng = level, goal, labels, rng
        n, k = level.n_nodes, goal.k
        members = adjacency.totals(labels, np.ones(n), k)
        load = adjacency.totals(labels, level.load, k)
        mass = load.copy() if level.mass is level.load else adjacency.totals(labels, level.mass, k)
        self.parts = Parts(
            labels, level.pinned, level.load, load, goal.lower, goal.upper, members, 1
        )
        self.cut = np.zeros(k)
        self.rule: Rule = (
            Ratio(level.mass, level.node_cut, mass, self.cut)
            if goal.ratio
            else Quadratic(level.mass, mass, 0.0)
        )
        nodes, coming, self._boundary = np.empty((3, n + 1), np.uint32)
        scratch = np.empty(n), np.zeros(k), np.empty(k + 1, np.uint32)
        self.frontier = Frontier(nodes, coming, np.empty(n, np.bool_), *scratch)
        self.near = np.ones(n, np.bool_) if near is None else near
        self._known = labels.copy()
        self._survey()

    def _survey(self) -> None:
        self.cut.fill(0)
        state = self.labels, self._known, self.near, self.cut, self._boundary
        self.boundary = self._boundary[: survey(self.level.graph, *state)]

    def project(self, level: Level, goal: Goal, clusters: Indices) -> "Refiner":
        """The same partition on the finer level, whose nodes lie in these `clusters`."""
        where = clusters.astype(np.intp)
        return Refiner(level, goal, self.labels.take(where), self.rng, self.near.take(where))

    @property
    def is_brittle(self) -> bool:
        """Whether bounded parts hang together by a few edges, as in a tree.

        Load that is still misplaced on a finer level may then cost an edge for every twig.
        """
        return self.goal.bounded and len(self.boundary) < 12 * self.goal.k

    def overloads(self) -> Floats:
        return self.goal.overloads(self.parts.load)

    def costs(self) -> Floats:
        """Each part's share of the objective, raised by a guess at what mending overload costs."""
        values = self._values(self.rule.mass)
        if self.goal.bounded:
            values += np.abs(self.overloads()) * (3 * values.sum() / self.parts.load.sum())
        return values

    def _values(self, mass: Floats) -> Floats:
        return self.cut / (np.maximum(mass, 1e-300) if self.goal.ratio else 2)

    def scored(self) -> Scored:
        """The exact score on the finest level, and an estimate of it on a coarse one."""
        if self.level.coarse:
            return Scored(0.0, float(self.costs().sum()), self.labels)
        # The running sums lose digits when weights lie many orders apart.
        mass = adjacency.totals(self.labels, self.level.mass, self.goal.k)
        overload = np.abs(self.overloads()).sum() if self.goal.bounded else 0
        overload += np.count_nonzero(self.parts.members == 0)  # as fixed nodes can leave them
        return Scored(float(overload), float(self._values(mass).sum()), self.labels)

    def anneal(self, sweeps: int) -> None:
        """Sweep the boundary while it cools, then undo each patch that came out worse."""
        if len(self.boundary):
            self._sweep(_cooling(sweeps, HOT, 0.05, softest=0.0))
            before, scratch = self._known.copy(), self.frontier[:2]
            adopt_gains(self.level.graph, self.parts, self.rule, before, *scratch)
            self._survey()
            if self.goal.bounded:  # undone patches have made room, or taken it
                self._sweep(_cooling(3, 0.03, 0.03, softest=0.5))
                self._survey()

    def _sweep(self, schedule: _Schedule) -> None:
        level, frontier, count = self.level, self.frontier, len(self.boundary)
        stiffnesses = stiffening(level, self.goal, schedule.hardness)
        frontier.nodes[:count], frontier.listed[:] = self.boundary, self.near
        frontier.slack.fill(0)
        state = level.graph, self.parts, self.rule, frontier
        stride = 1 + ARCS_PER_CALL // level.n_arcs
        for start in range(0, len(stiffnesses), stride):
            now = slice(start, start + stride)
            sweeps = schedule.temperatures[now], stiffnesses[now]
            count = sweep(*state, count, level.heat, *sweeps, draw_seed(self.rng))

    def favourites(self, nodes: Indices) -> Indices:
        """For each of some boundary nodes, the other part that it would rather be in."""
        favourites = np.empty_like(nodes)
        favourite_parts(self.level.graph, self.parts, self.rule, self.frontier, nodes, favourites)
        return favourites

    def climb(self, passes: int) -> None:
        """Kernighan-Lin passes between each two parts that meet, for as long as they pay.

        A pass may stay uphill for longer on a long boundary, to straighten a step in a flat cut.
        """
        for _ in range(passes):
            nodes = self.rng.permutation(self.boundary)
            own, other = self.labels.take(nodes), self.favourites(nodes)
            keys = np.minimum(own, other).astype(np.intp) * self.goal.k + np.maximum(own, other)
            pairs, pair_of_node = np.unique(keys, return_inverse=True)
            patience = 8 + min(len(nodes) // (len(pairs) or 1), 300)
            change = self._exchange(*np.divmod(pairs, self.goal.k), nodes, pair_of_node, patience)
            if -change <= _LEAST_GAIN * self.costs().sum():
                return

    def even_out(self, givers: Integers, takers: Integers, patience: int, swap: bool) -> None:
        """Move load from each of some distinct parts to its partner, by any of its nodes.

        With `swap` any node may come back in return, and the pairs must be disjoint.
        """
        pair_of_part = np.full(self.goal.k, len(givers))
        pair_of_part[takers if swap else givers] = pair_of_part[givers] = np.arange(len(givers))
        pairs = pair_of_part.take(self.labels)
        nodes = self.rng.permutation((pairs < len(givers)).nonzero()[0])
        self._exchange(givers, takers, nodes.astype(np.uint32), pairs[nodes], patience)

    def _exchange(
        self, firsts: Integers, seconds: Integers, nodes: Indices, pairs: Integers, patience: int
    ) -> float:
        n, offsets = self.level.n_nodes, np.zeros(len(firsts) + 1, np.uint64)
        offsets[1:] = np.bincount(pairs, minlength=len(firsts)).cumsum()
        nodes = nodes[pairs.astype(np.min_scalar_type(len(firsts))).argsort(kind="stable")]
        work = firsts.astype(np.uint32), seconds.astype(np.uint32), offsets, nodes, patience
        scratch = (empty_heap(n), empty_heap(n)), np.zeros(n, np.bool_), self.frontier.nodes
        change = exchange(self.level.graph, self.parts, self.rule, *work, *scratch)
        self._survey()
        return change


def polish(
    graph: CSR, labels: Indices, k: int, objective: str, rng: np.random.Generator
) -> Indices:
    """Better labels for "ncut" or "ratio_cut", found near the boundary. They are never worse."""
    refiner = Refiner(finest_level(graph, objective), Goal.unbounded(k), labels.copy(), rng)
    given = refiner.scored()._replace(labels=labels)
    refiner.anneal(80)
    return min(given, refiner.scored(), key=Scored.rank).labels
