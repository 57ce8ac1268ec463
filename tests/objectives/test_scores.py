import networkx as nx
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

import graphcut
from graphcut import GraphcutError
from graphcut._runtime.parallel import limit_threads

SPLIT = [{0, 1, 2}, {3, 4, 5}]


def triangles(bridge=1.0):
    graph = nx.barbell_graph(3, 0)
    graph[2][3]["weight"] = bridge
    return graph


@st.composite
def split_graphs(draw, weights=(0.25, 1.0, 3.0)):
    """A weighted graph with loops and isolated nodes, and a split of it."""
    n = draw(st.integers(2, 10))
    node = st.integers(0, n - 1)
    graph = nx.empty_graph(n)
    edges = st.lists(st.tuples(node, node, st.sampled_from(weights)), min_size=1, max_size=25)
    graph.add_weighted_edges_from(draw(edges))
    labels = draw(st.lists(st.integers(0, 3), min_size=n, max_size=n))
    return graph, [{v for v in graph if labels[v] == part} for part in sorted(set(labels))]


def test_two_triangles():
    scores = graphcut.cut, graphcut.ratio_cut, graphcut.ncut, graphcut.modularity
    assert [f(triangles(), SPLIT) for f in scores] == pytest.approx([1, 2 / 3, 2 / 7, 5 / 14])


def test_a_loop_counts_twice_in_a_graph_and_in_its_matrix():
    graph = triangles()
    graph.add_edge(0, 0)
    for source in graph, nx.to_scipy_sparse_array(graph), nx.to_numpy_array(graph):
        assert graphcut.modularity(source, SPLIT) == pytest.approx(0.3672, abs=5e-5)


def test_parallel_edges_add_up():
    graph = nx.MultiGraph(triangles())
    graph.add_edges_from([(0, 1)] * 3)
    assert graphcut.modularity(graph, SPLIT) == pytest.approx(0.355)


def test_a_bridge_of_weight_zero_is_no_edge():
    assert graphcut.ncut(triangles(0), SPLIT) == 0
    assert graphcut.ncut(triangles(0), SPLIT, weight=None) == pytest.approx(2 / 7)


def test_conductance_beside_a_very_heavy_part():
    graph = triangles()
    graph[0][1]["weight"] = 1e18
    assert graphcut.conductance(graph, SPLIT) == pytest.approx([1 / 7, 1 / 7])


@pytest.mark.parametrize("n", [1, 4])
def test_nodes_without_edges_score_zero(n):
    p = graphcut.score(nx.empty_graph(n), range(n))
    assert (p.cut, p.ratio_cut, p.ncut, p.modularity, p.imbalance) == (0, 0, 0, 0, 0)


@given(split_graphs(), st.sampled_from([0.0, 1.0, 2.5]))
def test_scores_agree_with_networkx(case, resolution):
    graph, parts = case
    total = 2 * graph.size("weight")
    leaving = np.array([nx.cut_size(graph, part, weight="weight") for part in parts])
    volumes = np.array([nx.volume(graph, part, weight="weight") for part in parts])
    smaller_sides = np.minimum(volumes, total - volumes)
    assert graphcut.cut(graph, parts) == pytest.approx(leaving.sum() / 2)
    assert graphcut.ratio_cut(graph, parts) == pytest.approx(sum(leaving / list(map(len, parts))))
    assert graphcut.ncut(graph, parts) == pytest.approx(sum(leaving / np.maximum(volumes, 1e-9)))
    assert graphcut.volume(graph, parts) == pytest.approx(volumes)
    assert graphcut.conductance(graph, parts) == pytest.approx(
        leaving / np.maximum(smaller_sides, 1e-9)
    )
    assert graphcut.modularity(graph, parts, resolution=resolution) == pytest.approx(
        nx.community.modularity(graph, parts, resolution=resolution)
    )


@given(split_graphs(weights=(-2.0, -0.5, 1.0, 3.0)))
def test_signed_modularity_follows_its_formula(case):
    graph, parts = case
    score = total = 0
    for sign in 1, -1:
        side = nx.empty_graph(graph)
        edges = graph.edges(data="weight")
        side.add_weighted_edges_from((u, v, sign * w) for u, v, w in edges if sign * w > 0)
        if weight := side.size("weight"):
            score += sign * weight * nx.community.modularity(side, parts)
            total += weight
    assert graphcut.modularity(graph, parts) == pytest.approx(score / total)
    assert graphcut.score(graph, parts).modularity == pytest.approx(score / total)


def test_negative_weights_have_no_cuts_or_laplacians():
    graph = triangles(-1)
    for function in graphcut.cut, graphcut.ratio_cut, graphcut.ncut, graphcut.conductance:
        with pytest.raises(GraphcutError, match="negative"):
            function(graph, SPLIT)
    with pytest.raises(GraphcutError, match="negative"):
        graphcut.laplacian(graph)


@pytest.mark.parametrize("resolution", [-1, float("nan"), float("inf"), "1", None])
def test_a_bad_resolution_is_refused(resolution):
    with pytest.raises(GraphcutError, match="resolution"):
        graphcut.modularity(triangles(), SPLIT, resolution=resolution)


def test_the_textbook_laplacian():
    graph = nx.empty_graph(range(1, 7))
    graph.add_edges_from([(1, 2), (1, 5), (2, 3), (2, 5), (3, 4), (4, 5), (4, 6)])
    matrix = graphcut.laplacian(graph).toarray()
    f = np.array([3.0, -1, 4, 1, -5, 9])
    assert matrix.diagonal().tolist() == [2, 3, 2, 3, 3, 1]
    assert not matrix.sum(axis=1).any()
    assert np.linalg.eigvalsh(matrix).min() > -1e-12
    assert f @ matrix @ f == sum((f[u - 1] - f[v - 1]) ** 2 for u, v in graph.edges)


@given(split_graphs())
def test_laplacians_agree_with_dense_formulas(case):
    graph, _ = case
    weights = nx.to_numpy_array(graph)
    weights += np.diag(weights.diagonal())
    degrees = np.diag(weights.sum(axis=1))
    plain, inverse = degrees - weights, np.linalg.pinv(degrees)
    expected = {
        "unnormalized": plain,
        "symmetric": np.sqrt(inverse) @ plain @ np.sqrt(inverse),
        "random_walk": inverse @ plain,
    }
    for kind, matrix in expected.items():
        assert graphcut.laplacian(graph, kind=kind).toarray() == pytest.approx(matrix)


@pytest.mark.parametrize("scale", [1e-310, 1e-12, 1e12])
def test_the_symmetric_laplacian_is_exactly_symmetric_at_any_scale(scale):
    weights = nx.to_numpy_array(nx.karate_club_graph())
    matrix = graphcut.laplacian(weights * scale, "symmetric").toarray()
    assert np.array_equal(matrix, matrix.T)
    assert matrix == pytest.approx(graphcut.laplacian(weights, "symmetric").toarray())


def test_an_unknown_laplacian_lists_the_kinds():
    with pytest.raises(GraphcutError, match="symmetric"):
        graphcut.laplacian(triangles(), kind="normalized")


@pytest.mark.parametrize(
    "parts",
    [
        [set("abc"), set(), set("def")],
        (list("cab"), tuple("def")),
        np.array([list("abc"), list("def")]),
        dict(zip("fedcba", "yyyxxx", strict=True)),
        dict(zip("abcdef", [1, 1, 1, "y", "y", "y"], strict=True)),
        list("xxxyyy"),
        np.array([-1, -1, -1, 10**12, 10**12, 10**12]),
        np.array([2, 2, 2, 5, 5, 5], np.uint64),
        np.array([0.5, 0.5, 0.5, 2, 2, 2]),
        np.arange(6) > 2,
        np.arange(6).reshape(6, 1) // 3,
        dict(zip("fedcba", "yyyxxx", strict=True)).items(),
        pd.Series([0, 0, 0, 1, 1, 1]),
        pd.Series([0, 1, 0, 1, 0, 1], index=list("adbecf")),
        pd.DataFrame({"part": [1, 1, 1, 0, 0, 0], "node": list("fedcba")}),
    ],
)
def test_every_form_of_parts(parts):
    graph = nx.relabel_nodes(triangles(), dict(enumerate("abcdef")))
    assert graphcut.score(graph, parts).labels.tolist() == [0, 0, 0, 1, 1, 1]


def test_parts_from_a_node_attribute():
    club = nx.karate_club_graph()
    for parts in "club", club.nodes(data="club"):
        assert graphcut.cut(club, parts, weight=None) == 11


def test_parts_from_a_generator_and_from_a_graph_in_another_order():
    assert graphcut.cut(triangles(), iter(SPLIT)) == 1
    shuffled = nx.empty_graph([5, 0, 4, 1, 3, 2])
    assert graphcut.cut(triangles(), graphcut.score(shuffled, SPLIT)) == 1


@pytest.mark.parametrize(
    ("parts", "cause"),
    [
        ([{0, 1, 2}, {3, 4}], "miss node 5"),
        ([{0, 1, 2}, {2, 3, 4, 5}], "node 2 twice"),
        ([{0, 1, 2}, {3, 4, 5, "x"}], "node 'x'"),
        (dict.fromkeys(range(7), 0), "node 6"),
        ([0, 0, 0, 1, None, 1], "miss node 4"),
        (np.array([0, np.nan, 0, 1, 1, 1]), "miss node 1"),
        ([0, 0, 0, 1, 1, pd.NA], "miss node 5"),
        ([0, 1], "2 labels for 6 nodes"),
        ({0: {0, 1, 2}, 1: {3, 4, 5}}, "not a collection"),
        ([[[0, 1, 2]], [[3, 4, 5]]], "cannot be a node"),
        ({0, 1, 2}, "one set"),
        ("club", "attribute 'club'"),
        (2, "parts must be"),
    ],
)
def test_bad_parts_name_the_cause(parts, cause):
    with pytest.raises(GraphcutError, match=cause):
        graphcut.ncut(triangles(), parts)


def test_scores_of_a_large_graph_are_the_same_on_any_number_of_threads():
    rng = np.random.default_rng(0)
    upper, labels = np.triu(rng.random((600, 600)), 1), rng.integers(5, size=600)
    graph = graphcut.as_graph(upper + upper.T)
    with limit_threads(1):
        alone = graphcut.cut(graph, labels)
    assert graphcut.cut(graph, labels) == alone
    assert alone == pytest.approx(upper[labels[:, None] != labels].sum())
