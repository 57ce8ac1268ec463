"""A priority queue of nodes whose keys can change."""

from typing import NamedTuple

import numpy as np

from graphcut._kernels.csr import Floats, Indices
from graphcut._kernels.jit import record


@record
class Heap(NamedTuple):
    """Lowest key first; among equal keys the latest tends to win, which keeps searches local.

    Slots count from 1. `nodes[0]` holds the size, and an absent node has slot 0.
    """

    nodes: Indices
    keys: Floats
    slot: Indices

    def size(self) -> np.uint32:
        return np.uint32(self.nodes[0])

    def lowest(self) -> float:
        return float(self.keys[1]) if self.nodes[0] else np.inf

    def put(self, node: int, key: float) -> None:
        """Insert `node`, or change its key."""
        hole = np.uint64(self.slot[node])
        if not hole:
            self.nodes[0] += np.uint32(1)
            hole = np.uint64(self.nodes[0])
        self.sift(hole, node, key)

    def pop(self) -> int:
        first, last = self.nodes[1], self.nodes[0]
        self.nodes[0] -= np.uint32(1)
        self.sift(np.uint64(1), self.nodes[last], self.keys[last])
        self.slot[first] = 0
        return first  # type: ignore[no-any-return]

    def clear(self) -> None:
        for slot in range(np.uint64(1), self.nodes[0] + np.uint64(1)):
            self.slot[self.nodes[slot]] = 0
        self.nodes[0] = 0

    def sift(self, hole: np.uint64, node: int, key: float) -> None:
        """Slide the hole up or down to where `key` belongs, and fill it."""
        one, size = np.uint64(1), np.uint64(self.nodes[0])
        rising = hole > one and key <= self.keys[hole >> one]
        while True:
            if rising:
                step = hole >> one
                if not step or key > self.keys[step]:
                    break
            else:
                step = hole << one
                if step > size:
                    break
                step += np.uint64(self.keys[min(step + one, size)] < self.keys[step])
                if key <= self.keys[step]:
                    break
            self.nodes[hole], self.keys[hole] = self.nodes[step], self.keys[step]
            self.slot[self.nodes[hole]] = hole
            hole = step
        self.nodes[hole], self.keys[hole], self.slot[node] = node, key, hole


def empty_heap(n_nodes: int) -> Heap:
    nodes, slot = np.zeros((2, n_nodes + 1), np.uint32)
    return Heap(nodes, np.empty(n_nodes + 1), slot)
