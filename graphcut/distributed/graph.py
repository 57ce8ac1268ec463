"""A `Graph` whose edges stay on the cluster."""

from copy import copy
from typing import Any

import numpy as np

from graphcut._kernels.csr import CSR, Floats, Indices
from graphcut.distributed.blocks import Blocks
from graphcut.errors import GraphcutError
from graphcut.graph import Graph


class ShardedGraph(Graph):
    """The names and loops are in the client's memory, and all other edges in `blocks`."""

    on_dask = True
    blocks: Blocks
    _loops: Floats
    _extremes: Floats  # some of the weights, with the least and the greatest unless all are 1
    _flows: Floats | None  # if directed: rows of out-degrees, in-degrees and counts of arcs

    def __init__(
        self, blocks: Blocks, loops: Floats, extremes: Floats, flows: Floats | None, **fields: Any
    ) -> None:
        state = {"blocks": blocks, "_loops": loops, "_extremes": extremes, "_flows": flows}
        vars(self).update(fields | state)

    @property
    def directed(self) -> bool:
        return self._flows is not None

    @property
    def out_degrees(self) -> Floats:
        return self.degrees if self._flows is None else self._flows[0].copy()

    @property
    def in_degrees(self) -> Floats:
        return self.degrees if self._flows is None else self._flows[1].copy()

    @property
    def n_directed_edges(self) -> int:
        return self.n_edges if self._flows is None else int(self._flows[2].sum())

    def folded(self) -> "ShardedGraph":
        folded = copy(self)
        vars(folded)["_flows"] = None
        return folded

    @property
    def csr(self) -> CSR:
        """Here all that cannot work on Dask is refused. The engine and the scores never ask."""
        raise GraphcutError(
            "this needs every edge in one process, but the graph lies on a Dask cluster; there "
            "only communities, partition and the scores work. Read the graph without Dask"
        )

    @property
    def loops(self) -> Floats:
        return self._loops

    @property
    def store(self) -> Blocks:
        return self.blocks

    @property
    def degrees(self) -> Floats:
        return self.tally(np.zeros(self.n_nodes, np.uint32))[0]

    @property
    def is_weighted(self) -> bool:
        return bool((self._extremes != 1).any())

    @property
    def is_signed(self) -> bool:
        return bool((self._extremes < 0).any())

    def tally(self, labels: Indices, sign: int = 0) -> tuple[Floats, Floats]:
        degrees, leaving = self.blocks.tally(labels, sign)
        degrees += 2 * (np.maximum(sign * self.loops, 0) if sign else self.loops)
        return degrees, leaving
