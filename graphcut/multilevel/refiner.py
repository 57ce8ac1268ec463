"""Move nodes on the boundary between a fixed number of parts: annealing, and FM passes."""

from functools import cache
from typing import NamedTuple

import numpy as np

from graphcut._kernels.active import ActiveList
from graphcut._kernels.csr import Floats, Indices, Integers
from graphcut._kernels.fm import best_targets, fm_passes
from graphcut._kernels.moves import adopt_better_patches, find_boundary
from graphcut.multilevel.context import Context
from graphcut.multilevel.level import Parts
from graphcut.multilevel.sweeper import Schedule, Sweeper

# The balance penalty starts soft, so that load can flow through parts that are full, and softer
# with each node of a part. It ends where one node too many costs more than a typical loss.
_SOFTNESS_PER_NODE, _HARD_PENALTY = 0.15, 1.5
# FM passes end when one gains less than this share of the objective.
_LEAST_GAIN = 1e-3
# A pass makes this many moves without a gain, and one more for each node on its boundary up to a
# limit. That lets it straighten a step in a flat cut.
_PATIENCE, _MAX_EXTRA_PATIENCE = 8, 300


class Cooling(NamedTuple):
    """The temperature falls while the bounds harden from `hardness` to 1. Greedy sweeps follow."""

    first_temperature: float
    last_temperature: float
    hardness: float
    greedy_sweeps: int

    def schedule(self, parts: Parts, sweeps: int) -> Schedule:
        level, (temperatures, hardness) = parts.level, _steps(self, sweeps)
        if not level.bounds.limits_load:
            return Schedule(temperatures, np.zeros(len(hardness)), level.loss_scale)
        soft = 1 / (1 + _SOFTNESS_PER_NODE * level.n_nodes / parts.count)
        penalties = level.penalty_scale * soft * (_HARD_PENALTY / soft) ** hardness
        return Schedule(temperatures, penalties, level.loss_scale)


# Warm enough to move a boundary across a few edges, and too cool to melt a part.
ANNEALING = Cooling(first_temperature=0.24, last_temperature=0.05, hardness=0, greedy_sweeps=4)
# Undone patches make room or take it. A few cool sweeps repair the balance.
_REPAIR, _REPAIR_SWEEPS = Cooling(0.03, 0.03, hardness=0.5, greedy_sweeps=4), 3


@cache
def _steps(cooling: Cooling, sweeps: int) -> tuple[Floats, Floats]:
    first, last, hardness, greedy = cooling
    return (
        np.append(np.linspace(first, last, sweeps, endpoint=False), np.zeros(greedy)),
        np.append(np.linspace(hardness, 1, sweeps, endpoint=False), np.ones(greedy)),
    )


class Refiner:
    """Changes `parts` in place, and keeps their sums and their boundary up to date."""

    def __init__(self, parts: Parts, context: Context) -> None:
        level, n = parts.level, parts.level.n_nodes
        self.parts, self.context, self.bounds = parts, context, level.loose_bounds
        self.graph, self.rule = level.graph, level.objective
        self.bounded = parts.bounded_by(self.bounds)
        self.links = context.workspace.links(n, parts.count)
        nodes, next_nodes, self._boundary = np.empty((3, n + 1), np.uint32)
        self.active = ActiveList(nodes, next_nodes, np.empty(n, np.bool_), margin=np.empty(n))
        self._near = np.ones(n, np.bool_) if parts.near_boundary is None else parts.near_boundary
        parts.near_boundary, parts.known_cut = self._near, np.zeros(parts.count)
        parts.known_loads = self.bounded.load if self.bounds.limits_load else None
        self._earlier = parts.labels.copy()  # as they were when the boundary was last found
        self._find_boundary()
        self.sums = self.rule.part_sums(parts)

    def _find_boundary(self) -> None:
        labels, cut = self.parts.labels, self.parts.cut
        cut.fill(0)
        count = find_boundary(self.graph, labels, self._earlier, self._near, cut, self._boundary)
        self.boundary = self._boundary[:count]

    def overloads(self) -> Floats:
        return self.bounds.overloads(self.bounded.load)

    def anneal(self, sweeps: int) -> None:
        """Sweep the boundary while it cools, then undo each patch that came out worse."""
        if not len(self.boundary):
            return
        self._sweep(ANNEALING.schedule(self.parts, sweeps))
        adopt_better_patches(
            graph=self.graph,
            parts=self.bounded,
            rule=self.rule,
            sums=self.sums,
            other=self._earlier.copy(),
            patch=self.active.nodes,
            former=self.active.next_nodes,
        )
        self._find_boundary()
        if self.bounds.limits_load:
            self._sweep(_REPAIR.schedule(self.parts, _REPAIR_SWEEPS))
            self._find_boundary()

    def _sweep(self, schedule: Schedule) -> None:
        active, work = self.active, len(self.boundary)
        active.next_nodes[:work], active.listed[:], active.margin[:] = self.boundary, self._near, 0
        sweeper = Sweeper(self.graph, self.bounded, self.rule, self.sums, self.links, active)
        sweeper.run(schedule, work, self.context.rng)

    def best_targets(self, nodes: Indices) -> Indices:
        """For each of some boundary nodes, the other part in which it would gain most."""
        targets = nodes.copy()
        best_targets(self.graph, self.bounded, self.rule, self.sums, self.links, targets)
        return targets

    def fm(self, passes: int) -> None:
        """FM passes between each two parts that meet, for as long as they pay."""
        k = self.parts.count
        for _ in range(passes):
            nodes = self.context.rng.permutation(self.boundary)
            own, other = self.parts.labels.take(nodes), self.best_targets(nodes)
            keys = np.minimum(own, other).astype(np.intp) * k + np.maximum(own, other)
            keys, pair_of_node = np.unique(keys, return_inverse=True)
            patience = _PATIENCE + min(len(nodes) // (len(keys) or 1), _MAX_EXTRA_PATIENCE)
            gain = self._fm_pass(*np.divmod(keys, k), nodes, pair_of_node, patience)
            if gain <= _LEAST_GAIN * self.rule.costs(self.sums, self.parts.cut).sum():
                return

    def even_out(self, givers: Integers, takers: Integers, patience: int, swap: bool) -> None:
        """Move load from each of some distinct parts to its partner, by any of its nodes.

        With `swap` any node may come back in return, and the pairs must be disjoint.
        """
        pair_of_part = np.full(self.parts.count, len(givers))
        pair_of_part[takers if swap else givers] = pair_of_part[givers] = np.arange(len(givers))
        pairs = pair_of_part.take(self.parts.labels)
        nodes = self.context.rng.permutation((pairs < len(givers)).nonzero()[0])
        self._fm_pass(givers, takers, nodes.astype(np.uint32), pairs[nodes], patience)

    def _fm_pass(
        self, firsts: Integers, seconds: Integers, nodes: Indices, pairs: Integers, patience: int
    ) -> float:
        n, offsets = self.parts.level.n_nodes, np.zeros(len(firsts) + 1, np.uint64)
        offsets[1:] = np.bincount(pairs, minlength=len(firsts)).cumsum()
        gain = fm_passes(
            graph=self.graph,
            parts=self.bounded,
            rule=self.rule,
            sums=self.sums,
            pairs=np.array([firsts, seconds], np.uint32),
            offsets=offsets,
            candidates=nodes[pairs.astype(np.min_scalar_type(len(firsts))).argsort(kind="stable")],
            patience=patience,
            heaps=self.context.workspace.heaps(n),
            locked=np.zeros(n, np.bool_),
            moved=self.active.nodes,
        )
        self._find_boundary()
        return gain
