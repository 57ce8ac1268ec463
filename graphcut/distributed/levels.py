"""A level of a cut's hierarchy on the workers, and the parts of it that the client can hold."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from graphcut._kernels.csr import Flags, Floats, Indices
from graphcut.distributed.blocks import Blocks, budget
from graphcut.multilevel.coarsen import FREE, Level, lift
from graphcut.multilevel.community.network import Split


@dataclass(frozen=True, eq=False)
class BlockLevel(Level):
    """A level whose edges lie in blocks."""

    graph: Blocks  # type: ignore[assignment]

    @property
    def n_arcs(self) -> int:
        return self.graph.n_arcs

    @cached_property
    def node_cut(self) -> Floats:
        return self.graph.tally(np.zeros(self.n_nodes, np.uint32))[0]

    def contract(self, clusters: Indices, count: int) -> "BlockLevel":
        mass, load = self.merged_weights(clusters, count)
        return BlockLevel(self.graph.contract(clusters, count), mass, load, coarse=True)

    def gather(self) -> Level:
        return Level(self.graph.gather(), self.mass, self.load)

    def first_that_fit(self, order: NDArray[np.intp]) -> Flags:
        """Flag nodes in this order, for as long as their rows fit the budget."""
        flags = np.zeros(self.n_nodes, np.bool_)
        flags[order[: self.graph.row_lengths[order].cumsum().searchsorted(budget())]] = True
        return flags

    def excerpt(self, chosen: Flags, labels: Indices) -> tuple[Level, Split]:
        """In memory, the `chosen` nodes and one node per label for the others, fixed to it.

        Also returns where each node of this level lies in it.
        """
        own = np.cumsum(chosen, dtype=np.uint32) + labels.max()
        places = Split.of(np.where(chosen, own, labels), int(own[-1]) + 1)
        pins = lift(np.where(chosen, FREE, labels), *places)
        excerpt = Level(self.graph.gather_contracted(*places), *self.merged_weights(*places), pins)
        vars(excerpt)["stiffness"] = self.stiffness  # its own mean load counts the huge fixed nodes
        return excerpt, places
