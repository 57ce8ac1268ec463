"""The three Laplacians of a graph, as SciPy arrays."""

from typing import TYPE_CHECKING

import numpy as np

from graphcut._kernels.csr import CSR
from graphcut._kernels.exports import SYMMETRIC, UNNORMALIZED, fill_laplacian
from graphcut.errors import require_choice
from graphcut.graph import adjacency
from graphcut.graph.adjacency import quotients

if TYPE_CHECKING:
    from scipy.sparse import csr_array

KINDS = ("unnormalized", "symmetric", "random_walk")


def laplacian_matrix(graph: CSR, kind: str) -> "csr_array":
    """L = D − W, D^-½ L D^-½ or D⁻¹L. A self-loop cancels in L, but counts in D."""
    from scipy.sparse import csr_array

    code, n = KINDS.index(require_choice("kind", kind, KINDS)), graph.n_nodes
    scale = np.empty(n) if code == UNNORMALIZED else adjacency.degrees(graph)
    if code == SYMMETRIC:
        scale = quotients(1.0, np.sqrt(scale))
    most = len(graph.indices) + n
    index_type = np.int32 if most < 2**31 else np.int64
    data, indices, indptr = np.empty(most), np.empty(most, index_type), np.zeros(n + 1, index_type)
    end = fill_laplacian(graph, code, scale, indptr, indices, data)
    matrix = csr_array((data[:end], indices[:end], indptr), shape=(n, n))
    matrix.sort_indices()
    return matrix
