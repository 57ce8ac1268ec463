"""The identities and inequalities of docs/mathematics.md, on random weighted graphs."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

import graphcut
from tests.oracles import all_labelings, graphs, objective_values

seeds = st.integers(0, 10**6)


def random_indicators(graph, seed):
    labels = np.random.default_rng(seed).integers(4, size=len(graph))
    return labels, (labels[:, None] == np.unique(labels)).astype(float)


@given(graphs(), seeds)
def test_the_quadratic_form_sums_squared_differences(graph, seed):
    f = np.random.default_rng(seed).normal(size=len(graph))
    by_pairs = (nx.to_numpy_array(graph) * (f[:, None] - f) ** 2).sum() / 2
    assert f @ graphcut.laplacian(graph) @ f == pytest.approx(by_pairs)


@given(graphs(), seeds)
def test_ratio_cut_is_a_trace(graph, seed):
    labels, y = random_indicators(graph, seed)
    h = y / np.sqrt(y.sum(axis=0))
    trace = np.trace(h.T @ graphcut.laplacian(graph) @ h)
    assert graphcut.ratio_cut(graph, labels) == pytest.approx(trace)


@given(graphs(), seeds)
def test_ncut_is_a_trace(graph, seed):
    labels, y = random_indicators(graph, seed)
    degrees = nx.to_numpy_array(graph).sum(axis=1)
    inverse_volumes = np.linalg.pinv(y.T * degrees @ y)
    t = np.sqrt(degrees)[:, None] * y * np.sqrt(inverse_volumes.diagonal())
    ncut = pytest.approx(graphcut.ncut(graph, labels))
    assert np.trace(y.T @ graphcut.laplacian(graph) @ y @ inverse_volumes) == ncut
    assert np.trace(t.T @ graphcut.laplacian(graph, "symmetric") @ t) == ncut


@given(graphs(), st.sampled_from(["unnormalized", "symmetric", "random_walk"]))
def test_zero_occurs_once_per_component(graph, kind):
    count = nx.number_connected_components(graph)
    values, vectors = graphcut.spectrum(graph, min(count + 2, len(graph)), kind)
    assert np.count_nonzero(values == 0) == count == np.linalg.matrix_rank(vectors[:, :count])
    assert np.abs(graphcut.laplacian(graph, kind) @ vectors[:, :count]).max() < 1e-12


@given(graphs(min_nodes=2, max_nodes=40))
def test_cheegers_inequality(graph):
    graph = graphcut.largest_component(graph)
    assume(graph.n_nodes > 1)
    values, vectors = graphcut.spectrum(graph, 2, "random_walk")
    rank = vectors[:, 1].argsort().argsort()
    best = min(graphcut.conductance(graph, rank < size)[0] for size in range(1, graph.n_nodes))
    assert values[1] / 2 - 1e-12 <= best <= np.sqrt(2 * values[1])


@given(graphs(min_nodes=3, max_nodes=7), st.integers(1, 3), st.sampled_from(["ncut", "ratio_cut"]))
def test_no_partition_beats_the_lower_bound(graph, k, objective):
    best = objective_values(graph, all_labelings(len(graph), k), objective).min()
    assert 0 <= graphcut.lower_bound(graph, k, objective) <= best


@pytest.mark.parametrize(
    ("objective", "kind"), [("ncut", "symmetric"), ("ratio_cut", "unnormalized")]
)
def test_the_bound_allows_for_the_solvers_error(objective, kind):
    graph = nx.barabasi_albert_graph(500, 2, seed=0)
    exact = np.linalg.eigvalsh(graphcut.laplacian(graph, kind).toarray())[:9].sum()
    assert 0.998 * exact < graphcut.lower_bound(graph, 9, objective) <= exact
