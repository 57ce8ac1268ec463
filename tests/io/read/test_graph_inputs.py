"""`as_graph` for objects in memory, and the rules for direction, repeats, loops and zeros."""

import pickle
import subprocess
import sys
from collections import Counter

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st

from graphcut import GraphcutError, as_graph, largest_component, partition, write_graph
from tests.reading import edges_of

ROWS = st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4), st.integers(-2, 3)), min_size=1)


def merged(rows):
    """The rule for weighted rows, written the obvious way."""
    arcs, edges = Counter(), Counter()
    for u, v, weight in rows:
        arcs[u, v] += weight
        edges[min(u, v), max(u, v)] += weight
    mirrored = all(arcs[v, u] == weight for (u, v), weight in arcs.items())
    mirrored &= any(w for (u, v), w in edges.items() if u != v)
    loops_twice = all(rows.count(row) % 2 == 0 for row in rows if row[0] == row[1])
    halved = {(u, v) for u, v in edges if mirrored and (u != v or loops_twice)}
    return {pair: w / 2 if pair in halved else w for pair, w in edges.items() if w}


def counted(rows):
    """The rule for rows without weights."""
    once_each_way = [
        (u, v) for u, v in rows if u < v and rows.count((u, v)) == rows.count((v, u)) == 1
    ]
    return merged([(u, v, 1) for u, v in rows]) | dict.fromkeys(once_each_way, 1)


@given(ROWS, st.booleans())
def test_a_directed_graph_keeps_its_arcs(rows, weighted):
    network = nx.MultiDiGraph()
    network.add_nodes_from(sorted({node for row in rows for node in row[:2]}))
    network.add_weighted_edges_from(rows)
    weight = "weight" if weighted else None
    matrix = nx.to_numpy_array(network, weight=weight)
    frame = pl.DataFrame(rows, ["source", "target", "weight"], orient="row")
    for source, options in (network, {}), (frame, {"directed": True}):
        graph = as_graph(source, weight=weight, **options)
        assert graph.directed
        assert np.array_equal(graph.to_scipy().toarray(), matrix)
        assert np.array_equal(nx.to_numpy_array(graph.to_networkx()), matrix)
        assert graph.out_degrees.tolist() == matrix.sum(axis=1).tolist()
        assert graph.in_degrees.tolist() == matrix.sum(axis=0).tolist()
        assert not as_graph(graph, loops="drop").to_scipy().diagonal().any()
    folded = as_graph(network, weight=weight, directed=False)
    assert edges_of(as_graph(as_graph(network, weight=weight), directed=False)) == edges_of(folded)
    graph = as_graph(matrix, directed=True, format="matrix", loops="keep")
    assert np.array_equal(graph.to_scipy().toarray(), matrix)


def test_one_slip_in_a_symmetric_matrix_affects_only_its_pair():
    matrix = np.array([[0, 2, 0], [2, 0, 3], [0, 3.1, 0]])
    assert edges_of(as_graph(matrix)) == pytest.approx({(0, 1): 2, (1, 2): 3.05})


def test_networkx_graphs_have_two_modes_only_on_request():
    network = nx.davis_southern_women_graph()
    assert not as_graph(network).bipartite
    graph = as_graph(network, bipartite=True)
    assert (graph.nodes, graph.attribute("bipartite").sum()) == (list(network), 14)
    network.add_edge("E1", "E2")
    with pytest.raises(GraphcutError, match="'E1' and 'E2' does not join two kinds"):
        as_graph(network, bipartite=True)


@given(ROWS, st.booleans(), st.booleans())
def test_rows_merge_by_the_rule(rows, mirror, loops_too):
    rows = rows + [(v, u, weight) for u, v, weight in rows if mirror and (u != v or loops_too)]
    frame = pl.DataFrame(rows, ["source", "target", "weight"], orient="row")
    pairs = Counter((min(u, v), max(u, v)) for u, v, _ in rows)
    assert edges_of(as_graph(frame)) == merged(rows)
    assert edges_of(as_graph(frame, weight=None)) == counted([row[:2] for row in rows])
    assert edges_of(as_graph(frame, weight=None, repeats="merge")) == dict.fromkeys(pairs, 1)
    assert edges_of(as_graph(frame, weight=None, repeats="sum")) == pairs


@given(ROWS, st.sampled_from([nx.Graph, nx.MultiGraph]))
def test_a_graph_and_its_matrix_agree_with_networkx(rows, kind):
    network = kind()
    network.add_weighted_edges_from(rows)
    matrix = nx.to_numpy_array(network)
    for source in (
        network,
        network.subgraph(network).copy(),
        matrix,
        scipy.sparse.coo_array(matrix),
    ):
        layout = {"format": "matrix"} if source is matrix else {}
        graph = as_graph(source, loops="keep", **layout)
        assert np.array_equal(graph.to_scipy().toarray(), matrix)
        assert np.array_equal(nx.to_numpy_array(graph.to_networkx()), matrix)


@given(st.permutations([0.1, 0.2, 0.3, 0.7, 1e-9]))
def test_the_order_of_rows_changes_no_bit(weights):
    graph = as_graph(pl.DataFrame({"from": 0, "to": 1, "weight": weights}))
    assert graph.csr.weights[0] == 1e-9 + 0.1 + 0.2 + 0.3 + 0.7


def test_direction_is_folded_for_cuts_and_the_result_says_so():
    network = nx.DiGraph([(0, 1), (1, 0), (1, 2)])
    for source in (network, nx.to_numpy_array(network)):
        assert edges_of(as_graph(source, directed=False)) == {(0, 1): 1, (1, 2): 1}
        assert "made undirected" in repr(partition(source, 2))
    assert edges_of(as_graph(nx.MultiDiGraph(network)).folded()) == {(0, 1): 2, (1, 2): 1}


def test_any_hashable_nodes_come_back_as_the_same_objects():
    nodes = [(1, 2), "1", 1, frozenset("a"), (3, 4)]
    graph = as_graph(nx.path_graph(nodes))
    assert all(ours is theirs for ours, theirs in zip(graph.nodes, nodes, strict=True))
    assert graph.positions[1] == 2
    frame = pd.DataFrame({"source": nodes[:-1], "target": nodes[1:]})
    assert nx.utils.graphs_equal(as_graph(frame).to_networkx(), nx.path_graph(nodes))


def test_views_and_attributes_and_pickling():
    view = nx.karate_club_graph().subgraph(range(3, 20))
    back = pickle.loads(pickle.dumps(as_graph(view))).to_networkx()
    assert (back.nodes, back.adj) == (view.nodes, view.adj)


@pytest.mark.parametrize("kind", [scipy.sparse.csr_array, scipy.sparse.csc_matrix])
@pytest.mark.parametrize("index", [np.int32, np.int64])
def test_an_untidy_sparse_matrix_is_left_unchanged(kind, index):
    values, indices = np.array([1.0, 1, 2, 0]), np.array([2, 1, 2, 0], index)
    matrix = kind((values, indices, np.array([0, 3, 4, 4], index)), shape=(3, 3))
    assert edges_of(as_graph(matrix)) == {(0, 1): 1, (0, 2): 3}
    assert (matrix.data.tolist(), matrix.indices.tolist()) == ([1, 1, 2, 0], [2, 1, 2, 0])


@pytest.mark.parametrize(
    "frame",
    [
        pd.DataFrame([[1, 2, 2.5]]),
        pd.DataFrame({"Weight": [2.5], "to": [2.0], "from": pd.array([1], "Int64")}),
        pd.DataFrame({"a": pd.Categorical([1]), "b": [2], "when": pd.Timestamp(0), "w": [2.5]}),
        pl.DataFrame({"src": np.uint8([1]), "dst": np.uint64([2]), "value": ["2.5"]}),
    ],
)
def test_frames(frame):
    assert edges_of(as_graph(frame)) == {(1, 2): 2.5}


def test_an_adjacency_frame_is_no_edge_list():
    network = nx.les_miserables_graph()
    graph = as_graph(nx.to_pandas_adjacency(network))
    assert (graph.nodes, edges_of(graph)) == (list(network), edges_of(as_graph(network)))


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (nx.Graph([("a", "b", {"weight": np.nan})]), {}, "'a' and 'b'"),
        (nx.Graph([(0, 1), (1, 2, {"weight": "heavy"})]), {}, "1 and 2.*heavy"),
        (nx.Graph([(0, 1, {"cost": 1})]), {"weight": "price"}, "cost"),
        (np.array([[0, np.inf], [1, 0]]), {}, "finite"),
        (np.ones((3, 2)), {"bipartite": False}, "square"),
        (np.ones((2, 2), complex), {}, "real"),
        (pd.DataFrame({"source": ["a", None], "target": ["b", "c"]}), {}, "row 2"),
        (42, {}, "int"),
        (nx.Graph(), {"repeats": "max"}, "sum"),
    ],
)
def test_errors_name_the_cause(source, options, message):
    with pytest.raises(GraphcutError, match=message):
        as_graph(source, **options)


def test_largest_component_keeps_names_weights_and_attributes():
    network = nx.Graph([("x", "y"), ("a", "b", {"weight": 2}), ("b", "c", {"kind": "kin"})])
    network.nodes["c"]["age"] = 7
    part = largest_component(network)
    assert edges_of(part) == {("a", "b"): 2, ("b", "c"): 1}
    assert part.attribute("age").tolist() == [None, None, 7]
    assert part.to_networkx()["b"]["c"]["kind"] == "kin"
    assert largest_component(nx.Graph()).n_nodes == 0


def test_an_edge_list_on_standard_input_loads_neither_scipy_sparse_nor_networkx():
    code = "import graphcut, sys; print(graphcut.read_graph('-'), *sys.modules)"
    done = subprocess.run([sys.executable, "-c", code], input=b"1 2\n", capture_output=True)
    assert done.stdout.startswith(b"Graph(2 nodes, 1 edge")
    assert not {b"networkx", b"scipy.sparse", b"pandas"} & set(done.stdout.split())


@given(
    st.lists(st.sampled_from([0.0, 0.0, 1.0, 2.5]), min_size=16, max_size=16),
    st.sampled_from([np.asarray, lambda m: m + m.T, lambda m: np.triu(m, 1) + np.triu(m, 1).T]),
    st.sampled_from(["weight", None]),
)
def test_a_sparse_matrix_gives_the_graph_of_the_dense_one(cells, shape, weight):
    dense = shape(np.reshape(cells, (4, 4)))
    matrix = scipy.sparse.csr_array(dense)
    found, expected = (as_graph(m, weight=weight, loops="keep") for m in (matrix, dense))
    matrix.data[:], matrix.indices[:] = 7, 0
    assert (found.nodes, found.notes) == (expected.nodes, expected.notes)
    assert all(map(np.array_equal, found.csr, expected.csr))


def test_rows_are_sorted_whatever_order_the_edges_came_in():
    rng, network = np.random.default_rng(0), nx.empty_graph(30)
    network.add_weighted_edges_from(
        (u, v, rng.random()) for u, v in rng.integers(30, size=(200, 2)).tolist() if u != v
    )
    direct, merged = as_graph(network), as_graph(nx.to_numpy_array(network))
    assert all(map(np.array_equal, direct.csr, merged.csr))


def test_a_view_that_shows_edges_from_one_end_is_still_symmetric():
    view = nx.subgraph_view(nx.path_graph(4), filter_edge=lambda u, v: (u, v) in [(0, 1), (3, 2)])
    matrix = as_graph(view).to_scipy()
    assert (matrix != matrix.T).nnz == 0


@given(ROWS, st.booleans(), st.sampled_from(["csv", "parquet", "graphml", "json"]))
def test_the_folded_graph_follows_the_arcs_wherever_they_go(tmp_path_factory, rows, lone, kind):
    graph = as_graph([row[:2] for row in rows] + [(9, 9)] * lone, directed=True, loops="drop")
    write_graph(graph, path := tmp_path_factory.mktemp("arcs") / f"g.{kind}")
    for again in as_graph(path), as_graph(graph.to_networkx()), as_graph(graph, loops="drop"):
        assert edges_of(again.folded()) == edges_of(graph.folded())
