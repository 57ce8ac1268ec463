"""The exact Cholesky factor of a connected graph's Laplacian, in the order of its rows.

Row j of the factor has its entries on the paths of the elimination tree that lead from j's earlier
neighbours up to j. A column's first entry names its parent in that tree. A pivot is the sum of its
column, so only positive numbers are added, and weights of any range keep their digits.
"""

import numpy as np

from graphcut._kernels.csr import Floats, Indices, Offsets
from graphcut._kernels.elimination import Factor
from graphcut._kernels.jit import lean_kernel
from graphcut._kernels.lanes import DOUBLE_LANES, load, store
from graphcut._kernels.products import ONE, Matrix

_LANES = np.uint64(DOUBLE_LANES)


@lean_kernel
def fill_pattern(matrix: Matrix, factor: Factor, cursors: Offsets, visitor: Indices) -> None:
    """Write the factor's `indices`, rising in each column. `cursors` start at its `indptr`."""
    for row in range(np.uint64(len(visitor))):
        visitor[row] = row
        for edge in range(matrix.indptr[row], matrix.indptr[row + ONE]):
            column = matrix.indices[edge]
            while column < row and visitor[column] != row:
                visitor[column], factor.indices[cursors[column]] = row, row
                cursors[column] += ONE
                column = factor.indices[factor.indptr[column]]


@lean_kernel
def fill_shares(
    matrix: Matrix,
    root: Floats,
    factor: Factor,
    windows: Floats,
    cursors: Offsets,
    weights: Floats,
    lines: Floats,
    rows: tuple[int, int],
) -> None:
    """Compute these columns of the factor of diag(root)·matrix·diag(root), from the earlier ones.

    Row i of `windows` is the line of shares from slot i on. `weights`, by node, and `lines` are
    zeros between columns. Columns with the same tail are summed in `lines`, and scattered once.
    """
    _, pivots, indptr, indices, shares = factor
    for row in range(np.uint64(rows[0]), np.uint64(rows[1])):
        for edge in range(matrix.indptr[row], matrix.indptr[row + ONE]):
            column = matrix.indices[edge]
            if column > row:
                weights[column] += root[row] * matrix.entries[edge] * root[column]
                continue
            while cursors[column] < indptr[column + ONE] and indices[cursors[column]] == row:
                tail = cursors[column] + ONE
                length, weight = indptr[column + ONE] - tail, shares[tail - ONE] * pivots[column]
                cursors[column], column = tail, indices[indptr[column]]
                count = (length + _LANES - ONE) // _LANES
                for line in range(count):
                    passed = weight * load(windows, tail + line * _LANES)
                    store(lines, line, load(lines, line) + passed)
                # A parent's tail holds its child's, so the two are equal if their lengths are.
                after = cursors[column]
                if (
                    column == row
                    or indptr[column + ONE] - after != length + ONE
                    or (indices[after] != row)
                ):
                    for place in range(length):
                        weights[indices[tail + place]] += lines[place // _LANES, place % _LANES]
                    for line in range(count):
                        store(lines, line, load(lines, np.uint64(len(lines) - 1)))
        pivot = 0.0
        for slot in range(indptr[row], indptr[row + ONE]):
            pivot += weights[indices[slot]]
        pivots[row] = pivot
        for slot in range(indptr[row], indptr[row + ONE]):
            shares[slot], weights[indices[slot]] = weights[indices[slot]] / pivot, 0
