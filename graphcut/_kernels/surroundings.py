"""The nodes that a local search has met, in scratch whose size does not depend on the graph's."""

from typing import NamedTuple

import numpy as np

from graphcut._kernels.csr import CSR, Flags, Floats, Indices
from graphcut._kernels.jit import inlined, record

HUB_DEGREE = 2048  # a node with more neighbours is a hub
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


@record
class Overview(NamedTuple):
    """What a local search must know of the whole graph, whose loops it ignores."""

    node_volume: Floats
    row_reach: Indices  # how many of a row's arcs it reads: all, except at a hub
    whole_volume: float


@record
class Surroundings(NamedTuple):
    """A hash table that numbers nodes from 1 as they are met, and what is known of each number.

    `met_node[0]` holds their count. Number 0 stands for any node that has not been met.
    """

    buckets: Indices
    met_node: Indices
    is_member: Flags
    tie_weight: Floats  # to the members
    tie_count: Indices

    def bucket_of(self, node: int) -> np.uint64:
        mask = np.uint64(len(self.buckets) - 1)
        bucket = (np.uint64(node) * _GOLDEN >> np.uint64(32)) & mask
        while self.buckets[bucket] and self.met_node[self.buckets[bucket]] != node:
            bucket = (bucket + np.uint64(1)) & mask
        return bucket

    def number_met(self, node: int) -> int:
        return self.buckets[self.bucket_of(node)]  # type: ignore[no-any-return]

    def meet_node(self, node: int) -> int:
        """The node's number, which is new if need be. The caller sees to it that there is room."""
        bucket = self.bucket_of(node)
        if not self.buckets[bucket]:
            self.met_node[0] += np.uint32(1)
            number = self.buckets[bucket] = self.met_node[0]
            self.met_node[number], self.is_member[number] = node, False
            self.tie_weight[number], self.tie_count[number] = 0, 0
        return self.buckets[bucket]  # type: ignore[no-any-return]

    def has_room_for(self, count: int) -> bool:
        return bool(self.met_node[0] + count < len(self.met_node))

    def forget_nodes(self) -> None:
        for bucket in range(len(self.buckets)):
            self.buckets[bucket] = 0
        self.met_node[0], self.is_member[0], self.tie_weight[0] = 0, False, 0


def empty_surroundings(room: int) -> Surroundings:
    """For fewer than `room` nodes, a power of two."""
    nodes, counts = np.zeros((2, room), np.uint32)
    buckets = np.zeros(4 * room, np.uint32)
    return Surroundings(buckets, nodes, np.zeros(room, np.bool_), np.zeros(room), counts)


@inlined
def row_length(graph: CSR, node: int) -> int:
    return np.int64(graph.indptr[node + 1] - graph.indptr[node])  # type: ignore[return-value]


@inlined
def arcs_read(graph: CSR, overview: Overview, node: int, at_least: int) -> range:
    """The part of a node's row that a search reads."""
    count = row_length(graph, node)
    if count > HUB_DEGREE:
        count = min(count, max(overview.row_reach[node], at_least))
    return range(graph.indptr[node], graph.indptr[node] + np.uint64(count))
