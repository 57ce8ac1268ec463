"""The active set: which nodes a sweep visits.

A node's `margin` is about the least that moving it would cost. It is kept up as neighbours move,
so that most visits end without reading an edge. `work` counts what is left for the next pass.
"""

from typing import NamedTuple

import numpy as np

from graphcut._kernels.csr import Flags, Floats, Indices
from graphcut._kernels.jit import record


@record
class ActiveList(NamedTuple):
    """Only the nodes that may want to move, which suits a thin boundary between a few parts."""

    nodes: Indices
    next_nodes: Indices
    listed: Flags
    margin: Floats

    def extra_target(self, node: int, source: int) -> int:
        return source

    def keep(self, node: int, wanted: bool, work: int) -> int:
        self.next_nodes[np.uint64(work)] = node
        self.listed[node] = wanted
        return work + wanted

    def add(self, node: int, wanted: bool, work: int) -> int:
        fresh = wanted & (not self.listed[node])
        self.next_nodes[np.uint64(work)] = node
        self.listed[node] |= fresh
        return work + fresh

    def keep_all(self, count: int) -> int:
        """The `work` after a `keep` of all nodes in the pass that has just started."""
        return count

    def start_pass(self, work: int) -> int:
        for position in range(np.uint64(work)):
            self.nodes[position] = self.next_nodes[position]
        return work


@record
class ActiveOrder(NamedTuple):
    """The same nodes in every pass, which keeps memory access in order when most of them move.

    The passes end once one has activated no more than `tolerance` neighbours. Each node may enter
    its part in `extra_targets`, such as an empty community, without having a neighbour there.
    """

    nodes: Indices
    extra_targets: Indices
    tolerance: int
    margin: Floats

    def extra_target(self, node: int, source: int) -> int:
        return self.extra_targets[node]  # type: ignore[no-any-return]

    def keep(self, node: int, wanted: bool, work: int) -> int:
        return work + wanted

    def add(self, node: int, wanted: bool, work: int) -> int:
        return work + wanted

    def keep_all(self, count: int) -> int:
        return 0

    def start_pass(self, work: int) -> int:
        return len(self.nodes) if work > self.tolerance else 0


ActiveSet = ActiveList | ActiveOrder
