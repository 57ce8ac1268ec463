"""Square matrices, dense or sparse, as graphs or edges."""

from typing import Any

import numpy as np

from graphcut._kernels.assembly import is_mirrored
from graphcut._kernels.csr import CSR, unit_weights
from graphcut.errors import GraphcutError
from graphcut.graph import Graph
from graphcut.inputs import limits
from graphcut.inputs.edges import Edges


def refuse_weight_name(weight: object) -> None:
    if weight not in ("weight", None):
        raise GraphcutError(
            f"a matrix has no weights called {weight!r}, since its entries are the weights; "
            "leave weight out, or pass weight=None to ignore them"
        )


def ready_graph(matrix: Any, *, weighted: bool) -> Graph | None:
    """A copy of a sparse matrix whose rows need no sorting, merging or mirroring, as is usual."""
    n_nodes = matrix.shape[0]
    is_square = matrix.shape == (n_nodes, n_nodes) and n_nodes <= limits.MAX_NODES
    if matrix.format != "csr" or matrix.dtype.kind not in "biuf" or not is_square:
        return None
    values = matrix.data[: matrix.nnz]
    lowest, highest = float(values.min(initial=1)), float(values.max(initial=1))
    if not 0 < lowest <= highest < limits.MAX_WEIGHT:
        return None
    has_weights = weighted and lowest < highest
    weights = values.astype(np.float64) if has_weights else unit_weights(len(values))
    indptr, indices = matrix.indptr.astype(np.uint64), matrix.indices[: matrix.nnz]
    csr = CSR(indptr, indices.astype(np.uint32), weights, np.zeros(n_nodes))
    return Graph(csr, np.arange(n_nodes)) if is_mirrored(csr, indptr[:-1].copy()) else None


def matrix_edges(matrix: Any, *, weighted: bool) -> Edges:
    """Each nonzero entry as an arc between the nodes 0..n−1."""
    if len(matrix.shape) != 2 or matrix.shape[0] != matrix.shape[1]:
        raise GraphcutError(
            f"an adjacency matrix is square, but this one has the shape {matrix.shape}; "
            "pass edges as a data frame, and rows of features to cluster()"
        )
    limits.require_within(matrix.shape[0], limits.MAX_NODES, "nodes", "the matrix")
    if matrix.dtype.kind not in "biuf":
        raise GraphcutError(f"an adjacency matrix holds real numbers, not {matrix.dtype}")
    if isinstance(matrix, np.ndarray):
        dense = np.asarray(np.ma.filled(matrix, 0))
        rows, columns = dense.nonzero()
        values = dense[rows, columns]
    else:
        sparse = matrix.astype(bool if matrix.dtype == bool else np.float64, copy=True).tocsr()
        sparse.sum_duplicates()
        rows = np.arange(matrix.shape[0], dtype=np.uint32).repeat(np.diff(sparse.indptr))
        columns, values = sparse.indices, sparse.data
    sources, targets = (np.ascontiguousarray(end, np.uint32) for end in (rows, columns))
    edges = Edges(np.arange(matrix.shape[0]), sources, targets, both_ways=True)
    return edges.with_cell_weights(values.astype(np.float64, copy=False), weighted)
