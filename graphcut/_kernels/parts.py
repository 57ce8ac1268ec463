"""A partition as the kernels change it, with the bounds that it must keep."""

from typing import NamedTuple

from graphcut._kernels.csr import Flags, Floats, Indices
from graphcut._kernels.jit import record


@record
class BoundedParts(NamedTuple):
    """A part's load, the sum of its nodes' loads, belongs between `lower` and `upper`."""

    labels: Indices
    pinned: Flags
    node_load: Floats
    load: Floats
    lower: Floats
    upper: Floats
    members: Floats
    min_members: int

    def may_leave(self, node: int) -> bool:
        return bool(self.members[self.labels[node]] > self.min_members and not self.pinned[node])

    def overload(self, part: int, added: float) -> float:
        """How far above its bounds `part` would lie with `added` load; negative if below them."""
        load = self.load[part] + added
        return float(max(load - self.upper[part], 0.0) + min(load - self.lower[part], 0.0))

    def overload_rise(self, part: int, node: int, sign: int) -> float:
        """The rise in the squared overload of `part` if `node` enters (+1) or leaves it (−1)."""
        now, then = self.overload(part, 0.0), self.overload(part, sign * self.node_load[node])
        return (then - now) * (then + now)

    def assign(self, node: int, target: int) -> None:
        source = self.labels[node]
        self.labels[node] = target
        self.load[source] -= self.node_load[node]
        self.load[target] += self.node_load[node]
        self.members[source] -= 1
        self.members[target] += 1


@record
class OpenParts(NamedTuple):
    """Parts without bounds, which may also vanish. Kernels compile their checks away."""

    labels: Indices

    def may_leave(self, node: int) -> bool:
        return True

    def overload_rise(self, part: int, node: int, sign: int) -> float:
        return 0.0

    def assign(self, node: int, target: int) -> None:
        self.labels[node] = target


AnyParts = BoundedParts | OpenParts
