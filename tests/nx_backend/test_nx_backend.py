"""The backend against NetworkX's own functions. These tests need graphcut to be installed."""

import os
import pickle
import subprocess
import sys
from collections import Counter
from fractions import Fraction
from importlib.util import find_spec
from inspect import isgenerator
from random import Random

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import issparse

import graphcut
from graphcut import nx_backend

pytestmark = [
    pytest.mark.skipif("graphcut" not in nx.config.backends, reason="graphcut is not installed"),
    pytest.mark.filterwarnings("error:.*cache"),
]
community = nx.community
needs_leiden = pytest.mark.skipif(not hasattr(community, "leiden_communities"), reason="before 3.5")

NAMES = st.sampled_from([0, 1, 2, 3, 4, "a", "b", (0, 1), 2.5])
WEIGHTS = st.sampled_from(["weight", None, "absent"])


@st.composite
def graphs(draw, weights=(1, 2, 7, 0.5, 0, -1, None)):
    """Small graphs of all four classes, with loops, isolated nodes and missing weights."""
    graph = draw(st.sampled_from([nx.Graph, nx.MultiGraph, nx.DiGraph, nx.MultiDiGraph]))()
    graph.add_nodes_from(draw(st.lists(NAMES, max_size=3)))
    allowed = st.sampled_from(weights[: draw(st.integers(1, len(weights)))])
    for u, v, weight in draw(st.lists(st.tuples(NAMES, NAMES, allowed), max_size=25)):
        graph.add_edge(u, v, **({} if weight is None else {"weight": weight}))
    return graph


def outcome(function, *args, **kwargs):
    try:
        return function(*args, **kwargs)
    except (nx.NetworkXException, ZeroDivisionError, ValueError, TypeError) as error:
        return type(error)


def assert_same(function, *args, **kwargs):
    """The same value of the same type, or the same exception."""
    ours = outcome(function, *args, **kwargs, backend="graphcut")
    theirs = outcome(function, *args, **kwargs, backend="networkx")
    if issparse(theirs):
        assert type(ours) is type(theirs)
        assert ours.dtype == theirs.dtype or "nodelist" in kwargs
        np.testing.assert_allclose(ours.toarray(), theirs.toarray(), atol=1e-12)
    elif isinstance(theirs, float):
        assert type(ours) is float and ours == pytest.approx(theirs, abs=1e-7)
    else:
        assert ours == theirs


@given(graphs(), st.lists(NAMES), st.none() | st.lists(NAMES), WEIGHTS)
def test_cut_scores_are_networkx_s(graph, first, second, weight):
    assert_same(nx.volume, graph, first, weight)
    for function in nx.cut_size, nx.normalized_cut_size, nx.conductance:
        assert_same(function, graph, first, second, weight)


def test_whole_weights_give_whole_sums():
    karate = nx.karate_club_graph()
    assert repr(nx.cut_size(karate, {0, 1}, weight="weight", backend="graphcut")) == "63"
    assert repr(nx.volume(karate, {0, 1}, backend="graphcut")) == "25"


@given(graphs(), st.sets(NAMES), WEIGHTS, st.sampled_from([1, 0.3, -1]))
def test_modularity_is_networkx_s(graph, some, weight, resolution):
    for parts in [some & set(graph), set(graph) - some], [some]:
        assert_same(community.modularity, graph, parts, weight, resolution)


@pytest.mark.filterwarnings("ignore:invalid value")
@given(graphs(), st.lists(NAMES, max_size=6), WEIGHTS)
def test_laplacians_are_networkx_s(graph, nodes, weight):
    for function in nx.laplacian_matrix, nx.normalized_laplacian_matrix:
        assert_same(function, graph, weight=weight)
        for nodelist in nodes, [node for node in dict.fromkeys(nodes) if node in graph]:
            assert_same(function, graph, nodelist=nodelist, weight=weight)


@given(graphs(), WEIGHTS, st.booleans())
def test_algebraic_connectivity_is_networkx_s(graph, weight, normalized):
    assert_same(nx.algebraic_connectivity, graph, weight, normalized, method="tracemin_lu", seed=0)


@pytest.mark.parametrize("normalized", [False, True])
def test_fiedler_vectors_are_networkx_s(normalized):
    graph = nx.les_miserables_graph()
    graph.add_edge("Valjean", "Valjean", weight=50)
    graph["Valjean"]["Javert"]["weight"] *= -1
    ours, theirs = (
        nx.fiedler_vector(graph, normalized=normalized, seed=0, backend=backend)
        for backend in ("graphcut", "networkx")
    )
    np.testing.assert_allclose(ours * np.sign(ours @ theirs), theirs, atol=1e-5)
    halves = nx.spectral_bisection(graph, normalized=normalized, seed=0, backend="graphcut")
    assert halves[0] == {node for node, at in zip(graph, ours, strict=True) if at < 0}


def test_a_tiny_connectivity_keeps_its_digits():
    found = nx.algebraic_connectivity(nx.path_graph(3000), tol=1e-2, backend="graphcut")
    assert found == pytest.approx(2 - 2 * np.cos(np.pi / 3000), rel=1e-3)


@given(graphs())
def test_seedless_label_propagation_is_networkx_s(graph):
    assert_same(lambda **how: list(community.label_propagation_communities(graph, **how)))


def test_seedless_label_propagation_on_a_larger_graph():
    graph = nx.powerlaw_cluster_graph(2000, 2, 0.5, seed=0)
    assert_same(lambda **how: list(community.label_propagation_communities(graph, **how)))


@given(graphs(weights=(1, 2, 0.5, None)), st.integers(0, 9))
def test_each_node_ends_with_a_commonest_label(graph, seed):
    for function in community.asyn_lpa_communities, community.fast_label_propagation_communities:
        found = function(graph, weight="weight", seed=seed, backend="graphcut")
        assert isgenerator(found)
        label = {node: number for number, group in enumerate(found) for node in group}
        for node in graph:
            votes = Counter()
            for _, neighbour, weight in graph.edges(node, data="weight", default=1):
                votes[label[neighbour]] += weight
            if graph.is_directed() and function is community.fast_label_propagation_communities:
                for neighbour, _, weight in graph.in_edges(node, data="weight", default=1):
                    votes[label[neighbour]] += weight
            assert votes[label[node]] == max(votes.values(), default=0)


@given(graphs(weights=(1, 2, 0.5, 0, None)), st.sets(NAMES), st.integers(0, 3))
def test_kernighan_lin_keeps_the_sizes_and_never_worsens(graph, some, max_iter):
    start = some & set(graph), set(graph) - some
    if all(start) and not graph.is_directed():
        found = community.kernighan_lin_bisection(graph, start, max_iter, backend="graphcut")
        theirs = community.kernighan_lin_bisection(graph, start, max_iter)
        assert type(found) is tuple and community.is_partition(graph, found)
        assert list(map(len, found)) == list(map(len, theirs))
        before, after = (nx.cut_size(graph, *halves, weight="weight") for halves in (start, found))
        assert after <= before and (max_iter or found == theirs)


@pytest.mark.parametrize("method", ["louvain", pytest.param("leiden", marks=needs_leiden)])
def test_levels_nest_and_end_in_the_communities(method):
    graph, how = nx.grid_2d_graph(30, 30), {"seed": 3, "resolution": 0.1, "backend": "graphcut"}
    levels = list(getattr(community, f"{method}_partitions")(graph, **how))
    assert len(levels) > 2
    assert levels[-1] == getattr(community, f"{method}_communities")(graph, **how)
    assert all(any(part <= whole for whole in levels[1]) for part in levels[0])


def test_louvain_is_no_worse_than_networkx_s_and_heeds_the_threshold():
    graph = nx.grid_2d_graph(30, 30)
    ours = community.louvain_communities(graph, seed=0, backend="graphcut")
    theirs = community.louvain_communities(graph, seed=0)
    assert community.modularity(graph, ours) > 0.99 * community.modularity(graph, theirs)
    early = community.louvain_communities(graph, threshold=0.9, seed=0, backend="graphcut")
    assert early == next(community.louvain_partitions(graph, seed=0, backend="graphcut")) != ours


@pytest.mark.parametrize("kind", [nx.DiGraph, nx.MultiDiGraph])
def test_louvain_follows_the_arcs(kind):
    graph = (
        nx.scale_free_graph(300, seed=0) if kind is nx.MultiDiGraph else nx.gn_graph(300, seed=0)
    )
    ours = community.louvain_communities(graph, seed=0, backend="graphcut")
    theirs = community.louvain_communities(graph, seed=0)
    assert community.modularity(graph, ours) > 0.995 * community.modularity(graph, theirs)


def test_labels_do_not_chase_round_a_directed_cycle_for_ever():
    cycle = nx.cycle_graph(12, nx.DiGraph)
    for seed in range(20):
        assert list(community.asyn_lpa_communities(cycle, seed=seed, backend="graphcut")) == [
            {*cycle}
        ]


@pytest.mark.parametrize(("resolution", "count"), [(0.9, 1), (1.1, 5)])
def test_cpm_counts_a_directed_graph_s_pairs_both_ways(resolution, count):
    """It is called directly, since NetworkX has no `metric` before 3.7."""
    aim = {"resolution": resolution, "max_level": None, "seed": Random(0), "metric": "cpm"}
    for kind in nx.Graph, nx.DiGraph:
        assert len(nx_backend.leiden_communities(nx.complete_graph(5, kind), None, **aim)) == count


@pytest.mark.parametrize("weight", [Fraction(1, 3), -2, 10**30, "2"])
def test_unusual_weights_get_networkx_s_own_result(weight):
    graph = nx.barbell_graph(4, 0)
    graph[0][1]["weight"] = weight
    assert_same(nx.cut_size, graph, {0}, weight="weight")
    assert_same(community.modularity, graph, [{0, 1, 2, 3}, {4, 5, 6, 7}])


def test_an_edge_of_weight_zero_passes_a_label_on():
    graph = nx.Graph([(0, 1, {"weight": 0})])
    assert list(community.asyn_lpa_communities(graph, "weight", backend="graphcut")) == [{0, 1}]


def test_a_changed_weight_is_seen_and_nothing_stays_on_the_graph():
    graph = nx.path_graph(3)
    for weight in 1, 5:
        graph[0][1]["weight"] = weight
        assert nx.volume(graph, {0}, "weight", backend="graphcut") == weight
    assert b"graphcut" not in pickle.dumps(graph)


def test_priority_takes_only_the_calls_that_gain(monkeypatch):
    served, serve = [], nx_backend._serve
    monkeypatch.setattr(nx_backend, "_serve", lambda *a, **k: served.append(a[0]) or serve(*a, **k))
    large = nx.grid_2d_graph(30, 30)
    with nx.config(backend_priority=["graphcut"]):
        community.louvain_communities(nx.karate_club_graph())
        nx.volume(large, [(0, 0)])
        nx.laplacian_matrix(large, [(0, 0), (0, 1)])
        graphcut.communities(large, method="networkx-label-propagation")
        graphcut.partition(large, 2, method="networkx-kernighan-lin")
        assert not served
        community.louvain_communities(G=large)
        community.louvain_communities(nx.gn_graph(400, seed=0))
        assert served == ["louvain_communities"] * 2


def test_importing_networkx_loads_nothing_heavy():
    script = "import networkx, sys; print({'numpy', 'numba', 'scipy'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "set()\n"


def test_networkx_s_own_tests_pass(tmp_path):
    """Calls that the backend does not serve fall back to NetworkX."""
    names = "louvain", "leiden", "label_propagation", "kernighan_lin", "bipartitions", "quality"
    modules = [f"networkx.algorithms.community.tests.test_{name}" for name in names]
    modules += [
        f"networkx.linalg.tests.test_{at}" for at in ("laplacian", "algebraic_connectivity")
    ]
    present = [*filter(find_spec, modules), "networkx.algorithms.tests.test_cuts"]
    run = subprocess.run(
        [
            sys.executable,
            "-m",
            "pytest",
            "-q",
            "-c",
            os.devnull,
            "--rootdir=.",
            "--pyargs",
            *present,
        ],
        env=os.environ | {"NETWORKX_TEST_BACKEND": "graphcut", "NETWORKX_FALLBACK_TO_NX": "1"},
        cwd=tmp_path,
        capture_output=True,
        text=True,
    )
    assert run.returncode == 0, run.stdout
    assert "xfailed" in run.stdout  # which shows that the backend was in use


@pytest.mark.parametrize(
    "nodes",
    [lambda G: G.nodes(), lambda G: G.subgraph(range(9)).nodes(), lambda G: G.adj, np.array],
)
def test_a_view_of_the_nodes_is_no_weight_function(nodes):
    graph = nx.karate_club_graph()
    chosen = nodes(graph)
    for function in nx.laplacian_matrix, nx.normalized_laplacian_matrix:
        found = function(graph, chosen, backend="graphcut")
        np.testing.assert_allclose(found.toarray(), function(graph, chosen).toarray(), atol=1e-12)
    others = graph.subgraph(range(20, 30)).nodes
    for function in nx.cut_size, nx.conductance, nx.normalized_cut_size:
        found = function(graph, chosen, others, "weight", backend="graphcut")
        assert found == pytest.approx(function(graph, chosen, others, "weight"))
    assert nx.volume(graph, chosen, backend="graphcut") == nx.volume(graph, chosen)
    with pytest.raises(NotImplementedError):
        community.kernighan_lin_bisection(graph, None, 10, lambda *edge: 1, backend="graphcut")


def test_a_node_s_name_is_not_taken_for_a_set_of_its_letters():
    with pytest.raises(TypeError):
        nx.volume(nx.path_graph(["ab", "a", "b"]), "ab", backend="graphcut")
