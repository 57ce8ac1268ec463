"""Rows of an adjacency matrix: blocks at rest on a worker, and the pieces of a contraction."""

from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphcut._kernels.csr import CSR, Indices, Offsets, unit_weights
from graphcut.graph import adjacency

NO_WEIGHTS = np.empty(0, np.float32)
_STEP = 1 << 16


class Block(NamedTuple):
    """Consecutive rows of a graph without loops. Neighbours bear their numbers in the whole."""

    start: int
    indptr: Offsets
    indices: Indices
    weights: NDArray[Any]

    @classmethod
    def of(cls, start: int, indptr: Offsets, indices: Indices, weights: NDArray[Any]) -> "Block":
        """A block with its weights in as few bytes as will do."""
        return cls(start, indptr, indices, compact(weights) if (weights != 1).any() else NO_WEIGHTS)

    @property
    def rows(self) -> slice:
        return slice(self.start, self.start + len(self.indptr) - 1)

    def alone(self) -> CSR:
        """Only these rows, numbered from 0."""
        weighted = len(self.weights) > 0
        weights = np.asarray(self.weights, float) if weighted else unit_weights(len(self.indices))
        return CSR(self.indptr, self.indices, weights, np.zeros(len(self.indptr) - 1))

    def facing(self, labels: NDArray[Any], count: int) -> tuple[CSR, Indices]:
        """These rows from 0 on, then a stand-in for all other nodes of each label; and its labels.

        Kernels then reach into arrays as long as the block and the `count` of labels, which stay
        in the cache, and not into arrays as long as the whole graph.
        """
        graph = self.alone()
        indices = looked_up(labels, self.indices)
        indices += np.uint32(graph.n_nodes)
        own = self.indices - np.uint32(self.start)  # earlier rows wrap round
        np.copyto(indices, own, where=own < graph.n_nodes)
        local = np.append(labels[self.rows], np.arange(count, dtype=np.uint32))
        return graph._replace(indices=indices), local

    def among(self, n_nodes: int) -> CSR:
        """These rows at their places in the whole graph, for kernels that visit no others.

        Zeros that nobody reads take no memory.
        """
        indptr = np.zeros(n_nodes + 1, np.uint64)
        indptr[self.start : self.rows.stop + 1] = self.indptr
        return self.alone()._replace(indptr=indptr, loops=np.zeros(n_nodes))


class Piece(NamedTuple):
    """Some of the arcs of a contracted graph: a row for each of `nodes`."""

    nodes: Indices
    lengths: Indices
    indices: Indices
    weights: NDArray[Any]

    @classmethod
    def of(cls, block: Block, clusters: NDArray[Any], count: int) -> "Piece":
        """The block's share of the graph of `count` clusters."""
        graph = block.alone()._replace(indices=looked_up(clusters, block.indices))
        return cls._added_up(graph, clusters[block.rows], count)

    @classmethod
    def merged(cls, pieces: list["Piece"], count: int) -> "Piece":
        """The sum of the pieces."""
        nodes, lengths, indices, weights = map(np.concatenate, zip(*pieces, strict=True))
        rows = CSR(offsets(lengths), indices, np.asarray(weights, float), np.zeros(len(nodes)))
        return cls._added_up(rows, nodes, count)

    @classmethod
    def _added_up(cls, rows: CSR, nodes: NDArray[Any], count: int) -> "Piece":
        """One row for each distinct node, in order, with one arc to each neighbour."""
        clusters = np.append(np.arange(count, dtype=np.uint32), nodes)
        indptr, indices, weights, _ = adjacency.contract(rows, clusters, count, first_row=count)
        lengths = np.diff(indptr).astype(np.uint32)
        filled = np.flatnonzero(lengths).astype(np.uint32)
        return cls(filled, lengths[filled], indices, compact(weights))

    def by_row(self, bounds: list[int]) -> list["Piece"]:
        """A parcel for each block, where block i has the rows from `bounds[i]` on."""
        rows = self.nodes.searchsorted(bounds)
        spans = zip(pairwise(rows), pairwise(offsets(self.lengths)[rows]), strict=True)
        return [
            Piece(self.nodes[a:b], self.lengths[a:b], self.indices[c:d], self.weights[c:d])
            for (a, b), (c, d) in spans
        ]

    def block(self, start: int, stop: int) -> Block:
        lengths = np.zeros(stop - start, np.uint32)
        lengths[self.nodes - start] = self.lengths
        return Block.of(start, offsets(lengths), self.indices, self.weights)


def offsets(lengths: Indices) -> Offsets:
    """Where rows of these lengths start, and where the last ends."""
    return np.append(np.uint64(0), lengths).cumsum()


def looked_up(table: NDArray[Any], places: Indices) -> Indices:
    """`table[places]`, in steps that spare a copy of `places` in 64 bits.

    On its own, this loop waits for main memory far less than a kernel with other work between.
    """
    found, wide = np.empty(len(places), table.dtype), np.empty(_STEP, np.intp)
    for at in range(0, len(places), _STEP):
        step = wide[: len(places) - at]
        step[:] = places[at : at + _STEP]
        table.take(step, out=found[at : at + _STEP], mode="clip")
    return found.astype(np.uint32, copy=False)


def narrowed(labels: NDArray[Any]) -> NDArray[Any]:
    """The labels in as few bytes as will do, for travel."""
    return labels.astype(np.min_scalar_type(labels.max()), copy=False)


def compact(weights: NDArray[Any]) -> NDArray[Any]:
    """The weights in half the bytes, if that changes none of them."""
    with np.errstate(over="ignore"):
        short = weights.astype(np.float32, copy=False)
    return short if np.array_equal(short, weights) else weights
