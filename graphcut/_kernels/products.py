"""A sparse symmetric matrix times a block of vectors, in an order that suits the cache."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphcut._kernels.csr import CSR, Floats, Indices, Offsets
from graphcut._kernels.jit import inlined, kernel
from graphcut._kernels.lanes import DOUBLE_LANES, Singles, load, store
from graphcut._kernels.prefetch import prefetch, prefetch_ahead

ONE = np.uint64(1)
_CACHED_LINES = 131_072  # prefetching only slows the products of smaller panels


class Matrix(NamedTuple):
    """diag(`diagonal`) minus the positive `entries`, which stand in compressed sparse rows."""

    indptr: Offsets
    indices: Indices
    entries: NDArray[Any]
    diagonal: NDArray[Any]

    def in_single_precision(self) -> "Matrix":
        entries, diagonal = self.entries.astype(np.float32), self.diagonal.astype(np.float32)
        return self._replace(entries=entries, diagonal=diagonal)


@kernel
def fill_rows(
    graph: CSR, order: Indices, rank: Indices, scale: Floats, matrix: Matrix, rows: tuple[int, int]
) -> None:
    """Write these `rows` of diag(scale)·W·diag(scale), with node `order[i]` as row i."""
    for row in range(rows[0], rows[1]):
        node, slot = order[row], matrix.indptr[row]
        for edge in range(graph.indptr[node], graph.indptr[node + 1]):
            neighbour = graph.indices[edge]
            matrix.indices[slot] = rank[neighbour]
            matrix.entries[slot] = scale[node] * graph.weights[edge] * scale[neighbour]
            slot += ONE


@inlined
def add_neighbours(total: Any, matrix: Matrix, panel: NDArray[Any], row: Any) -> Any:
    """`total` plus the entries of a row times the neighbours' lines of `panel`."""
    entries, indices = matrix.entries, matrix.indices
    edge, stop = matrix.indptr[row], matrix.indptr[row + ONE]
    is_large = panel.ndim == 2 and len(panel) > _CACHED_LINES
    # Edges go in pairs, which halves the chain of additions that wait for each other.
    while edge + ONE < stop:
        if is_large:
            prefetch_ahead(indices, edge, panel, panel.shape[-1])
            prefetch_ahead(indices, edge + ONE, panel, panel.shape[-1])
        first = entries[edge] * load(panel, indices[edge])
        total = total + (first + entries[edge + ONE] * load(panel, indices[edge + ONE]))
        edge += ONE + ONE
    if edge < stop:
        total = total + entries[edge] * load(panel, indices[edge])
    return total


@kernel
def residual_rows(
    matrix: Matrix, panel: Floats, values: Floats, out: Floats, sums: Floats, rows: tuple[int, int]
) -> None:
    """Write Ax − θx to `out`, and add its squares to `sums[0]`. The θ are `values[0]`."""
    shifts, squares = load(values, 0), load(sums, 0)
    for row in range(np.uint64(rows[0]), np.uint64(rows[1])):
        own = load(panel, row)
        # The next panel lies right behind. Its product would fetch it at random, which is slower.
        prefetch(panel, (row + np.uint64(len(panel))) * np.uint64(DOUBLE_LANES))
        residual = matrix.diagonal[row] * own - add_neighbours(shifts * own, matrix, panel, row)
        store(out, row, residual)
        squares = squares + residual * residual
    store(sums, 0, squares)


@kernel
def chebyshev_step(
    matrix: Matrix,
    target: Singles,
    current: Singles,
    previous: Singles,
    coefficients: Singles,
    rows: tuple[int, int],
) -> None:
    """One Jacobi step towards (A − shift)x = target, with momentum, written over `previous`."""
    shift, length, momentum = load(coefficients, 0), load(coefficients, 1), load(coefficients, 2)
    least_divisor = coefficients[3, 0]
    for row in range(np.uint64(rows[0]), np.uint64(rows[1])):
        own, diagonal = load(current, row), matrix.diagonal[row]
        total = add_neighbours(load(target, row) + shift * own, matrix, current, row)
        jacobi = np.float32(1) / max(diagonal, least_divisor) * (total - diagonal * own)
        store(previous, row, own + length * jacobi + momentum * (own - load(previous, row)))


@kernel
def to_single(panels: Floats, factors: Floats, singles: Singles, rows: tuple[int, int]) -> None:
    """Put one or two double panels, each vector times its factor, into one single panel."""
    for row in range(np.uint64(rows[0]), np.uint64(rows[1])):
        for index in range(len(panels)):
            for lane in range(DOUBLE_LANES):
                slot = np.uint64(index * DOUBLE_LANES + lane)
                singles[row, slot] = panels[index, row, lane] * factors[slot]


@kernel
def to_double(singles: Singles, panels: Floats, rows: tuple[int, int]) -> None:
    """Fill one or two double panels from one single panel."""
    for row in range(np.uint64(rows[0]), np.uint64(rows[1])):
        for index in range(len(panels)):
            for lane in range(DOUBLE_LANES):
                panels[index, row, lane] = singles[row, np.uint64(index * DOUBLE_LANES + lane)]
