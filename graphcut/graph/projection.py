"""The product of a two-mode graph's matrix with its transpose, block by block."""

from collections.abc import Iterator
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array, tril, vstack

from graphcut._kernels.csr import CSR, unit_weights
from graphcut._runtime.blas import serial_blas
from graphcut.graph import adjacency

_BLOCK_ENTRIES = 2**22
_SAMPLED_ROWS = 64
# From this share of filled cells on, BLAS is faster, and a full copy takes little more memory.
_DENSE = 0.15
# A sample must overshoot the limit by this factor to be trusted; closer cases are counted.
_MARGIN = 1.5


def projected(ties: csr_array, most_edges: int) -> CSR | None:
    """The graph of the rows, joined by their shared columns; `None` past `most_edges`."""
    count, columns = ties.shape[0], csr_array(ties.T)
    sizes = np.diff(columns.indptr).astype(np.int64)
    largest = int(sizes.max(initial=0))
    if largest * (largest - 1) // 2 > most_edges:
        return None
    # No row of the product has more entries than this.
    bounds = np.minimum(_pattern(ties) @ sizes, count)
    if (
        bounds.sum() > 2 * most_edges
        and _estimated_edges(ties, columns, bounds) > _MARGIN * most_edges
    ):
        return None
    blocks, n_edges = [csr_array((0, count))], 0
    for block in _lower_blocks(ties, columns, bounds):
        blocks.append(block)
        if (n_edges := n_edges + block.nnz) > most_edges:
            return None
    # Mirroring one half makes the weights exactly symmetric, and transposing sorts the rows.
    upper = csr_array(vstack(blocks).T)
    del blocks
    graph = adjacency.from_scipy(upper + upper.T)
    return graph if (upper.data != 1).any() else graph._replace(weights=unit_weights(2 * n_edges))


def _pattern(matrix: csr_array) -> csr_array:
    return csr_array((np.ones(matrix.nnz, bool), matrix.indices, matrix.indptr), matrix.shape)


def _estimated_edges(ties: csr_array, columns: csr_array, bounds: NDArray[np.int64]) -> float:
    """From the share of their bounds that some rows fill. Long rows are likelier to be chosen."""
    ends = bounds.cumsum()
    rows = ends.searchsorted((np.arange(_SAMPLED_ROWS) + 0.5) * ends[-1] / _SAMPLED_ROWS)
    filled = [(ties[[row]] @ columns).nnz - 1 for row in rows]
    return float(np.mean(filled / bounds[rows]) * ends[-1] / 2)


def _lower_blocks(
    ties: csr_array, columns: csr_array, bounds: NDArray[np.int64]
) -> Iterator[csr_array]:
    """The product's entries below the diagonal, a few rows at a time."""
    count, width = ties.shape
    full = ties.toarray() if ties.nnz > _DENSE * count * width else None
    ends = (bounds if full is None else np.full(count, count)).cumsum()
    starts = np.flatnonzero(np.diff(ends // _BLOCK_ENTRIES, prepend=-1))
    for start, stop in pairwise([*starts.tolist(), count]):
        if full is None:
            block = ties[start:stop] @ columns
        else:
            with serial_blas:
                block = csr_array(full[start:stop] @ full[:stop].T)
            block.resize(stop - start, count)
        yield tril(block, start - 1, format="csr")
