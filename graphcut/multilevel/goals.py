"""What a cut should minimise, and within which bounds."""

from typing import NamedTuple

import numpy as np

from graphcut._kernels.csr import CSR, Floats, Indices
from graphcut.errors import GraphcutError
from graphcut.graph import adjacency
from graphcut.multilevel.coarsen import Level
from graphcut.objectives import is_whole

_WAY_OUT = "raise imbalance or max_size, lower min_size, or change k"


class Goal(NamedTuple):
    """Minimise Σ cut/mass if `ratio`, else the plain cut, with each part's load within bounds."""

    ratio: bool
    lower: Floats
    upper: Floats
    bounded: bool = True

    @classmethod
    def unbounded(cls, k: int) -> "Goal":
        return cls(True, np.zeros(k), np.full(k, np.inf), bounded=False)

    @property
    def k(self) -> int:
        return len(self.upper)

    def overloads(self, load: Floats) -> Floats:
        """How far each part's load lies above its bounds; negative where it lies below."""
        return load - np.minimum(np.maximum(load, self.lower), self.upper)

    def admits(self, level: Level, labels: Indices) -> bool:
        return not self.overloads(adjacency.totals(labels, level.load, self.k)).any()

    def loosened(self, level: Level) -> "Goal":
        """The bounds for this level. Coarse nodes are too heavy to meet the true ones exactly."""
        if not (self.bounded and level.coarse):
            return self
        mean_node = level.load.sum() / level.n_nodes
        # A part that is too light fills up cheaply later, since any of its neighbours can give.
        # But a ratio would use that leeway to choose groups that are too small.
        leeway = 0 if self.ratio else np.minimum(2 * mean_node, self.lower / 5)
        return self._replace(lower=self.lower - leeway, upper=self.upper + mean_node / 4)


class Scored(NamedTuple):
    """Labels with the load by which they break the bounds, and the objective's value."""

    overload: float
    value: float
    labels: Indices

    def rank(self) -> tuple[float, float]:
        """Lower is better, and the bounds come first."""
        return self.overload, self.value

    def within_bounds(self) -> Indices:
        """The labels, or an error if they break the bounds."""
        if self.overload > 0:
            raise GraphcutError(
                "found no way to pack these node weights within the size bounds; the best misses "
                f"them by {self.overload:,g}; {_WAY_OUT}"
            )
        return self.labels


def finest_level(
    graph: CSR, objective: str, load: Floats | None = None, pins: Indices | None = None
) -> Level:
    """The graph with the masses of this objective. Size bounds need a `load`, and so does "cut"."""
    if objective == "cut" and load is not None:
        return Level(graph, load, load, pins)
    mass = adjacency.degrees(graph) if objective == "ncut" else np.ones(graph.n_nodes)
    return Level(graph, mass, mass if load is None else load, pins)


def bounded_goal(level: Level, ratio: bool, lower: Floats, upper: Floats) -> Goal:
    """A goal with these bounds. Bounds that plainly cannot hold are refused."""
    if is_whole(level.load):
        lower, upper = np.ceil(lower), np.floor(upper)
    if cause := _obstacle(level, lower, upper):
        raise GraphcutError(f"the size bounds cannot be met: {cause}; {_WAY_OUT}")
    return Goal(ratio, lower, np.minimum(upper, 2 * level.load.sum()))


def _obstacle(level: Level, lower: Floats, upper: Floats) -> str:
    total, heaviest, k = level.load.sum(), level.load.max(), len(upper)
    if (lower > upper).any():
        return f"min_size is {lower.max():,g}, but a part may hold only {upper.min():,g}"
    if upper.sum() < total * (1 - 1e-12):
        return f"{k} parts hold at most {upper.sum():,g} of the total {total:,g}"
    if lower.sum() > total * (1 + 1e-12):
        return f"{k} parts of min_size {lower.max():,g} need more than the total {total:,g}"
    if heaviest > upper.max():
        return f"a node weighs {heaviest:,g}, but a part may hold only {upper.max():,g}"
    return "" if level.pins is None else _overfull_pins(level, level.pins, upper)


def _overfull_pins(level: Level, pins: Indices, upper: Floats) -> str:
    load = adjacency.totals(pins[level.pinned], level.load[level.pinned], len(upper))
    part = int((load - upper).argmax())
    if load[part] <= upper[part]:
        return ""
    return f"the nodes fixed to part {part} weigh {load[part]:,g}, but it holds {upper[part]:,g}"
