"""What the kernels ask of an objective. Each file in `graphcut/objectives` gives one answer."""

from typing import Any, NamedTuple, Protocol

import numpy as np
from numpy.typing import NDArray

from graphcut._kernels.jit import default_method

# The arrays in which an objective keeps its running sums for the parts.
Sums = tuple[NDArray[Any], ...]


class Move(NamedTuple):
    """A node that would leave `source` for `target`, and the weight of its edges into each."""

    node: int
    source: int
    target: int
    to_source: float
    to_target: float


class GainRule(Protocol):
    def gain(self, sums: Sums, move: Move) -> float:
        """What the move would gain, times any positive factor that makes that an edge weight."""

    def update(self, sums: Sums, move: Move) -> float:
        """Bring the sums up to date with the move. Returns by how much it lowers the cost."""


@default_method
def headroom(self: GainRule, sums: Sums, node: int, source: int) -> float:
    """No move of this node gains more than `to_target` − `to_source` + this.

    A rule whose gains are slow to compute has a method of this name, and so is spared most of them.
    """
    return np.inf


@default_method
def departure(self: GainRule, sums: Sums, node: int, source: int, to_source: float) -> float:
    """The share of a gain that is the same for all targets. Local moving computes it only once."""
    return 0.0


@default_method
def arrival(self: GainRule, sums: Sums, move: Move, departure: float) -> float:
    """The `gain`, given its `departure`. A rule has both of these methods, or neither."""
    return self.gain(sums, move)
