"""From what a caller asks of the parts' sizes to the goals that a cut aims at."""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

import numpy as np

from graphcut import adjacency
from graphcut._kernels.csr import Floats, Indices
from graphcut._summary import Caveat
from graphcut.coarsen import Level
from graphcut.errors import GraphcutError
from graphcut.goals import Goal, Scored, bounded_goal
from graphcut.objectives import is_whole, target_weights

DEFAULT_IMBALANCE = 0.03
# By default no part is under a tenth of the mean.
_FLOORS_PER_MEAN = 10
_ROUNDING = 1e-14  # 1.15 × 100 is 115, whatever its last bit says


class Sizes(NamedTuple):
    """The size controls of one call, each `None` where the caller left it out."""

    k: int
    objective: str
    imbalance: float | None = None
    shares: Floats | None = None
    min_size: float | None = None
    max_size: float | None = None

    @property
    def is_balanced(self) -> bool:
        """Whether each part must lie near its share of the load."""
        asked = self.imbalance is not None or self.shares is not None
        return asked or (self.objective == "cut" and self.max_size is None)

    @property
    def is_pure(self) -> bool:
        """Whether the only bound is that no part be empty, if each node weighs 1."""
        no_floor = self.min_size is not None and self.min_size <= 1
        return no_floor and self.max_size is None and not self.is_balanced

    @property
    def wants_floor(self) -> bool:
        """Whether it is a ratio cut whose smallest part is left to graphcut."""
        return self.objective != "cut" and self.min_size is None and not self.is_balanced

    def goals(self, level: Level) -> list[Goal]:
        """The bounds to aim at, then looser ones for where heavy or fixed nodes rule those out."""
        load, ratio = level.load, self.objective != "cut"
        shares = np.ones(self.k) if self.shares is None else self.shares
        targets = load.sum() * shares / shares.sum()
        lower = _rounded_down(load, targets / _FLOORS_PER_MEAN)
        upper = loose_upper = np.full(self.k, np.inf)
        if self.is_balanced:
            leeway = DEFAULT_IMBALANCE if self.imbalance is None else self.imbalance
            least = np.minimum(targets * (1 - leeway), _rounded_down(load, targets))
            lower = np.maximum(lower, least * (1 - _ROUNDING))
            upper = np.maximum(targets * (1 + leeway), target_weights(load, shares))
            upper, loose_upper = upper * (1 + _ROUNDING), one_sided_bounds(load, shares, leeway)
        if self.max_size is not None:
            upper, loose_upper = (np.minimum(at, self.max_size) for at in (upper, loose_upper))
        if self.min_size is not None:
            return [bounded_goal(level, ratio, np.full(self.k, self.min_size), loose_upper)]
        goals = [bounded_goal(level, ratio, np.zeros(self.k), loose_upper)]
        for bounds in (np.maximum(lower - load.max(), 0), loose_upper), (lower, upper):
            with suppress(GraphcutError):
                goals.insert(0, bounded_goal(level, ratio, *bounds))
        return goals

    def widened(self, goal: Goal, loads: Floats) -> Goal:
        """Bounds that nobody asked for must not make a start with these `loads` worse."""
        if self.imbalance is not None or self.shares is not None:
            return goal
        lower, upper = goal.lower, goal.upper
        if self.min_size is None:
            lower = np.minimum(lower, loads * (1 - 1e-12))
        if self.max_size is None:
            upper = np.maximum(upper, loads * (1 + 1e-12))
        return goal._replace(lower=lower, upper=upper)


def size_floor(n_nodes: int, k: int) -> int:
    """The fewest nodes that a part has by default."""
    return n_nodes // (_FLOORS_PER_MEAN * k)


def one_sided_bounds(load: Floats, shares: Floats, imbalance: float) -> Floats:
    """The literature's bound on each part: (1 + imbalance) × its share of the total, rounded up."""
    targets = target_weights(load, shares)
    # Rounding up would void the bound for weights that sum to 1, say. One node's room is enough.
    rounded = np.minimum(np.ceil(targets) * (1 + imbalance), targets + load.max())
    bounds: Floats = np.maximum(targets * (1 + imbalance), rounded)
    return bounds * (1 + _ROUNDING)


def meet_first(
    level: Level, goals: list[Goal], solve: Callable[[Goal], Scored]
) -> tuple[Indices, tuple[str, ...]]:
    """Labels within the first of `goals` that can be met, and a note if that is not the first."""
    best = solve(goals[0])
    if not best.overload:
        return best.labels, ()
    for goal in goals[1:]:
        if goal.admits(level, best.labels) or not (best := solve(goal)).overload:
            loads = adjacency.totals(best.labels, level.load, goal.k)
            note = (
                f"the parts weigh {loads.min():,g} to {loads.max():,g}, since no more even way "
                "was found to place such heavy or fixed nodes"
            )
            return best.labels, (Caveat(note),)
    return best.within_bounds(), ()


def _rounded_down(load: Floats, sizes: Floats) -> Floats:
    return np.floor(sizes * (1 + _ROUNDING)) if is_whole(load) else sizes
