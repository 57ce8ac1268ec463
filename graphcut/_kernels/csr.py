"""The adjacency arrays that every kernel reads, and the one scan of a node's neighbourhood."""

from typing import Any, NamedTuple

import numpy as np
from numba import types
from numpy.typing import NDArray

from graphcut._kernels.jit import fix_field_types, inlined, record

# Unsigned indices spare every array access a check for negative positions.
Indices = NDArray[np.uint32]
Offsets = NDArray[np.uint64]
Integers = NDArray[np.intp]
Floats = NDArray[np.float64]
Flags = NDArray[np.bool_]


class CSR(NamedTuple):
    """An undirected graph in compressed sparse rows.

    Each edge stands once in the row of each endpoint, and never with weight 0. Self-loops stand
    apart, in `loops`, so no kernel has to skip them.
    """

    indptr: Offsets
    indices: Indices
    weights: Floats
    loops: Floats

    @property
    def n_nodes(self) -> int:
        return len(self.loops)

    def __reduce__(self) -> tuple[Any, ...]:
        """NumPy would write out every unit weight, and the copy would count as weighted."""
        weights = None if self.weights.strides == (0,) else self.weights
        return _unpickled, (self.indptr, self.indices, weights, self.loops)


def _unpickled(indptr: Offsets, indices: Indices, weights: Floats | None, loops: Floats) -> CSR:
    return CSR(indptr, indices, unit_weights(len(indices)) if weights is None else weights, loops)


_ONES = np.broadcast_to(np.float64(1), 2**48)


def unit_weights(count: int) -> Floats:
    """The weights of an unweighted graph: `count` ones that share eight bytes."""
    return _ONES[:count]


# Frozen or not, weighted or not, a graph has one type, so each kernel compiles once.
fix_field_types(
    CSR,
    [
        types.Array(types.uint64, 1, "C", readonly=True),
        types.Array(types.uint32, 1, "C", readonly=True),
        types.Array(types.float64, 1, "A", readonly=True),
        types.Array(types.float64, 1, "C", readonly=True),
    ],
)


@record
class Links(NamedTuple):
    """Scratch for one node: its weight to each part, otherwise 0, and the parts that it meets."""

    weight: Floats
    parts: Indices


@inlined
def gather_links(
    graph: CSR, node: int, labels: Indices, link: Floats, linked: Indices, count: int
) -> int:
    """Add the weight from `node` to each neighbouring label into `link`.

    Labels met for the first time are appended to `linked[:count]`, which needs one spare slot,
    and the new count is returned. The caller zeroes those entries of `link` when it is done.
    With signed weights a sum can pass through zero, and then its label is listed again.
    """
    for edge in range(graph.indptr[node], graph.indptr[node + 1]):
        label = labels[graph.indices[edge]]
        so_far = link[label]
        linked[np.uint64(count)] = label
        count += so_far == 0  # no branch: it would be mispredicted half the time
        link[label] = so_far + graph.weights[edge]
    return count


@inlined
def gather_arcs(graph: CSR, node: int, labels: Indices, link: Floats, linked: Indices) -> int:
    """As `gather_links` from the front of `linked`, but it lists a label once for each arc.

    No step then waits for the one before, which is faster unless most arcs share their label.
    """
    start = graph.indptr[node]
    count = graph.indptr[node + 1] - start
    for slot in range(count):
        label = linked[slot] = labels[graph.indices[start + slot]]
        link[label] += graph.weights[start + slot]
    return int(np.int64(count))
