"""A `Graph` whose edges stay on the cluster."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphcut._kernels.csr import CSR, Floats, Indices
from graphcut.distributed.blocks import Blocks
from graphcut.errors import GraphcutError
from graphcut.graph import Graph


class Weighting(NamedTuple):
    """Whether any edge or loop has a weight other than 1, and whether any has a negative one."""

    weighted: bool
    signed: bool


class ShardedGraph(Graph):
    """The names and loops are in the client's memory, and all other edges in `blocks`."""

    on_dask = True
    blocks: Blocks
    _loops: Floats
    _weighting: Weighting

    def __init__(self, blocks: Blocks, loops: Floats, weighting: Weighting, **fields: Any) -> None:
        vars(self).update(fields, attributes={}, blocks=blocks, _loops=loops, _weighting=weighting)
        self.__post_init__()
        loops.setflags(write=False)

    @property
    def csr(self) -> CSR:
        raise GraphcutError(
            "this needs every edge in one process, but the graph lies on a Dask cluster; there "
            "only communities, partition and the scores work. Read the graph without Dask"
        )

    @property
    def loops(self) -> Floats:
        return self._loops

    @property
    def row_lengths(self) -> NDArray[np.int64]:
        return self.blocks.row_lengths.copy()

    @property
    def n_arcs(self) -> int:
        return self.blocks.n_arcs

    @property
    def degrees(self) -> Floats:
        return self.tally(np.zeros(self.n_nodes, np.uint32))[0]

    @property
    def is_weighted(self) -> bool:
        return self._weighting.weighted

    @property
    def is_signed(self) -> bool:
        return self._weighting.signed

    def tally(self, labels: Indices, sign: int = 0) -> tuple[Floats, Floats]:
        degrees, leaving = self.blocks.tally(labels, sign)
        degrees += 2 * (np.maximum(sign * self.loops, 0) if sign else self.loops)
        return degrees, leaving

    def components(self) -> tuple[Indices, int]:
        return self.blocks.components(np.zeros(self.n_nodes, np.uint32))
