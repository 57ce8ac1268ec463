"""The order of elimination and the exact factor, against LAPACK's Cholesky factor."""

import networkx as nx
import numpy as np
import pytest
import scipy.sparse as sp
from scipy.sparse.linalg import splu

import graphcut
from graphcut.graph import traversal
from graphcut.spectral.exact_factor import factorize_exactly
from graphcut.spectral.operator import build_operators


def operator_of(graph):
    csr = graphcut.as_graph(graph).csr
    return next(build_operators(csr, traversal.breadth_first(csr), np.ones(csr.n_nodes), 0.0))


def random_graph(seed):
    """A tree with further edges, of any density. Some have each node doubled, which makes twins."""
    rng = np.random.default_rng(seed)
    size = int(rng.integers(2, 70))
    graph = nx.compose(
        nx.random_labeled_tree(size, seed=seed),
        nx.gnp_random_graph(size, rng.random() ** 5, seed=seed),
    )
    if seed % 3 == 0:
        graph = nx.strong_product(graph, nx.path_graph(2))
    nx.set_edge_attributes(graph, {edge: rng.uniform(1, 9) for edge in graph.edges}, "weight")
    return graph


@pytest.mark.parametrize("seed", range(60))
def test_the_factor_has_the_entries_of_a_dense_one_and_no_others(seed):
    graph = random_graph(seed)
    operator, factor = factorize_exactly(operator_of(graph), np.inf)
    laplacian = nx.laplacian_matrix(graph).toarray()[np.ix_(operator.nodes, operator.nodes)]
    laplacian[-1, -1] += 1
    dense = np.linalg.cholesky(laplacian)
    shares = -np.tril(dense / dense.diagonal(), -1)
    columns = factor.shares[: len(factor.indices)], factor.indices, factor.indptr
    assert sp.csc_array(columns, shares.shape).toarray() == pytest.approx(shares, abs=1e-12)
    assert len(factor.indices) == np.count_nonzero(shares)
    assert factor.pivots[:-1] == pytest.approx(dense.diagonal()[:-1] ** 2)


def test_a_mesh_fills_about_as_little_as_under_superlus_minimum_degree():
    graph = nx.triangular_lattice_graph(50, 100)
    matrix = sp.csc_array(nx.laplacian_matrix(graph) + sp.eye_array(len(graph)))
    reference = splu(matrix, "MMD_AT_PLUS_A", diag_pivot_thresh=0).L.nnz
    assert len(factorize_exactly(operator_of(graph), np.inf)[1].indices) < 1.2 * reference


def test_there_is_no_factor_beyond_the_budget():
    operator = operator_of(nx.grid_2d_graph(30, 30))
    work = float((np.diff(factorize_exactly(operator, np.inf)[1].indptr) ** 2).sum())
    assert factorize_exactly(operator, work / 2) is None
    assert factorize_exactly(operator, 2 * work) is not None
