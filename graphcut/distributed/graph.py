"""A `Graph` whose edges stay on the cluster."""

from copy import copy
from typing import Any, NamedTuple

import numpy as np

from graphcut._kernels.csr import CSR, Floats, Indices
from graphcut.distributed.blocks import Blocks
from graphcut.errors import GraphcutError
from graphcut.graph import Graph


class Direction(NamedTuple):
    """What modularity and `info` need of the arcs, which are not kept."""

    ties: Blocks
    degrees: dict[int, Floats]  # rows of out- and in-degrees, by sign; 0 stands for all weights
    n_arcs: int
    is_weighted: bool


class ShardedGraph(Graph):
    """The names and loops are in the client's memory, and all other edges in `blocks`."""

    on_dask = True
    blocks: Blocks
    _loops: Floats
    _extremes: Floats  # some of the weights, with the least and the greatest unless all are 1
    _direction: Direction | None

    def __init__(
        self,
        blocks: Blocks,
        loops: Floats,
        extremes: Floats,
        direction: Direction | None,
        **fields: Any,
    ) -> None:
        state = {"blocks": blocks, "_loops": loops, "_extremes": extremes, "_direction": direction}
        vars(self).update(fields | state)

    @property
    def directed(self) -> bool:
        return self._direction is not None

    @property
    def n_directed_edges(self) -> int:
        return self._direction.n_arcs if self._direction else self.n_edges

    @property
    def signs(self) -> tuple[int, ...]:
        is_signed = -1 in self._direction.degrees if self._direction else self.is_signed
        return (1, -1) if is_signed else (0,)

    @property
    def ties(self) -> Blocks:
        return self._direction.ties if self._direction else self.blocks

    def _arc_degrees(self, sign: int = 0) -> tuple[Floats, Floats]:
        assert self._direction is not None
        out, into = self._direction.degrees[sign].copy()
        return out, into

    def folded(self) -> "ShardedGraph":
        folded = copy(self)
        vars(folded)["_direction"] = None
        return folded

    @property
    def csr(self) -> CSR:
        """Here all that cannot work on Dask is refused. The engine and the scores never ask."""
        raise GraphcutError(
            "this needs every edge in one process, but the graph lies on a Dask cluster; there "
            "only communities, partition and the scores work, on the graph as it was read. Read it "
            "without Dask, or give weight and bipartite where you read it"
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
        return bool(
            (self._extremes != 1).any() or (self._direction and self._direction.is_weighted)
        )

    @property
    def is_signed(self) -> bool:
        return bool((self._extremes < 0).any())

    def tally(self, labels: Indices, sign: int = 0) -> tuple[Floats, Floats]:
        degrees, leaving = self.blocks.tally(labels, sign)
        degrees += 2 * (np.maximum(sign * self.loops, 0) if sign else self.loops)
        return degrees, leaving
