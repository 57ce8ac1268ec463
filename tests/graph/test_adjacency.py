import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import graphcut
from graphcut._runtime import parallel
from graphcut.graph import adjacency, traversal


@st.composite
def labelled_graphs(draw):
    """A graph with loops and isolated nodes, weighted or not, and a label from 0 to 3 per node."""
    n = draw(st.integers(1, 12))
    node = st.integers(0, n - 1)
    weights = st.sampled_from(draw(st.sampled_from([(1,), (0.5, 2, 3), (-1, 1, 2)])))
    network = nx.empty_graph(n)
    network.add_weighted_edges_from(draw(st.lists(st.tuples(node, node, weights), max_size=30)))
    labels = draw(st.lists(st.integers(0, 3), min_size=n, max_size=n))
    return graphcut.as_graph(network).csr, np.array(labels, np.uint32)


def dense(csr):
    """W, whose diagonal holds each loop twice."""
    return adjacency.to_scipy(csr).toarray() + 2 * np.diag(csr.loops)


@pytest.fixture(autouse=True, scope="module", params=["one range", "a range per thread"])
def _split_work(request):
    with pytest.MonkeyPatch.context() as patch:
        if request.param == "a range per thread":
            patch.setattr(parallel, "MIN_WORK_PER_THREAD", 1)
            patch.setattr(parallel, "thread_count", lambda: 3)
        yield


@given(labelled_graphs())
def test_degrees_and_leaving_weight_are_row_sums(case):
    csr, labels = case
    degrees, leaving = adjacency.tally(csr, labels)
    assert degrees.tolist() == adjacency.degrees(csr).tolist() == dense(csr).sum(axis=1).tolist()
    assert leaving.tolist() == (dense(csr) * (labels[:, None] != labels)).sum(axis=1).tolist()


@given(labelled_graphs())
def test_contraction_is_the_product_with_the_indicators(case):
    csr, labels = case
    indicators = np.eye(4)[labels]
    coarse = adjacency.contract(csr, labels, 4)
    assert np.array_equal(dense(coarse), indicators.T @ dense(csr) @ indicators)
    assert len(coarse.indices) == np.count_nonzero(adjacency.to_scipy(coarse).toarray())


@given(labelled_graphs(), st.booleans())
def test_components_agree_with_networkx(case, within_parts):
    csr, labels = case
    matrix = dense(csr) * (labels[:, None] == labels) if within_parts else dense(csr)
    component, count = traversal.components(csr, labels if within_parts else None)
    found = [set(np.flatnonzero(component == number)) for number in range(count)]
    assert found == list(nx.connected_components(nx.from_numpy_array(matrix)))


@given(labelled_graphs())
def test_a_subgraph_is_a_submatrix(case):
    csr, labels = case
    keep = labels > 0
    assert np.array_equal(dense(adjacency.induced_subgraph(csr, keep)), dense(csr)[keep][:, keep])


@given(labelled_graphs(), st.randoms())
def test_a_permuted_graph_has_the_permuted_matrix(case, random):
    csr, _ = case
    order = np.array(random.sample(range(csr.n_nodes), csr.n_nodes), np.uint32)
    found = adjacency.permuted(csr, order, order.argsort().astype(np.uint32))
    assert dense(found).tolist() == dense(csr)[order][:, order].tolist()
    assert adjacency.is_unweighted(found) == adjacency.is_unweighted(csr)
