"""igraph graphs, pairs, arrays of edges and AnnData objects."""

from collections import Counter
from types import SimpleNamespace

import igraph
import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest
import scipy.sparse
from hypothesis import given
from hypothesis import strategies as st

from graphcut import GraphcutError, as_graph, cluster, communities, from_points, partition
from graphcut.io.read.questions import Question
from tests.reading import edges_of

TRIPLES = [(0, 1, 2.5), (1, 2, 1), (2, 0, 4), (2, 7, 1)]
WEIGHTED = {(0, 1): 2.5, (0, 2): 4, (1, 2): 1, (2, 7): 1}
PLAIN = dict.fromkeys(WEIGHTED, 1)


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph])
def test_an_igraph_graph_is_its_networkx_twin(kind):
    network = kind(nx.les_miserables_graph())
    network.add_edge("Valjean", "Myriel", weight=2, scene="first")
    network.add_node("Nobody", age=7)
    found, expected = as_graph(igraph.Graph.from_networkx(network)), as_graph(network)
    assert (found.nodes, edges_of(found)) == (expected.nodes, edges_of(expected))
    assert (found.directed, found.attribute("age")[-1]) == (network.is_directed(), 7)
    if kind is nx.Graph:
        assert found.to_networkx()["Valjean"]["Myriel"] == {"weight": 2, "scene": "first"}


def test_igraphs_names_and_types():
    graph = igraph.Graph.Bipartite([0, 0, 1], [(0, 2), (1, 2)])
    assert as_graph(graph).attribute("bipartite").tolist() == [0, 0, 1]
    assert not as_graph(graph, bipartite=False).bipartite
    graph.vs["name"], graph.es["calls"] = ["a", "b", "a"], [3, None]
    assert edges_of(as_graph(graph, weight="calls")) == {
        ((0, "a"), (1, "a")): 3,
        ((0, "b"), (1, "a")): 1,
    }
    graph.add_edge(0, 1)
    assert (as_graph(graph).bipartite, as_graph(graph).nodes) == (False, [0, 1, 2])
    with pytest.raises(GraphcutError, match="'calls'"):
        as_graph(graph, weight="cost")


class Tensor:
    """Shows its values by the array protocol alone."""

    def __init__(self, values):
        self.values, self.shape = values, values.shape

    def __array__(self, dtype=None, copy=None):
        return self.values


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        (TRIPLES, WEIGHTED),
        ([list(row) for row in TRIPLES], WEIGHTED),
        (np.array(TRIPLES), WEIGHTED),
        (np.array(TRIPLES, object), WEIGHTED),
        (Counter(WEIGHTED), WEIGHTED),
        ([(0, 1, 2.5), (1, 2), (2, 0, {"weight": 4}), (2, 7, None)], WEIGHTED),
        (set(PLAIN), PLAIN),
        (pd.MultiIndex.from_tuples(PLAIN), PLAIN),
        (np.array(list(PLAIN), np.uint64), PLAIN),
        (np.array(list(PLAIN)).T, PLAIN),
        (Tensor(np.array([*PLAIN, *((v, u) for u, v in PLAIN)]).T), PLAIN),
        (np.array([["a", "b"], ["b", "c"]]), {("a", "b"): 1, ("b", "c"): 1}),
        ([((0, 0), 2**70), ((0, 0), "x")], {((0, 0), 2**70): 1, ((0, 0), "x"): 1}),
        ([(0, 1), (1, 2)], {(0, 1): 1, (1, 2): 1}),
        ([[0, 1, 0], [1, 0, 1], [0, 1, 0]], {(0, 1): 1, (1, 2): 1}),
        ([], {}),
    ],
)
def test_lists_and_arrays_of_edges(source, expected):
    assert edges_of(as_graph(source)) == expected


def test_an_edge_index_keeps_the_nodes_between_its_ids():
    index = np.array(list(PLAIN)).T
    assert (as_graph(index).nodes, as_graph(index.T).nodes) == (list(range(8)), [0, 1, 2, 7])
    assert partition((pair for pair in nx.barbell_graph(4, 0).edges), 2).cut == 1


@given(
    st.lists(st.tuples(st.integers(0, 5), st.integers(0, 5), st.integers(1, 3)), min_size=1),
    st.sampled_from([{}, {"directed": True}, {"bipartite": True}, {"weight": None}]),
)
def test_triples_an_array_and_a_frame_agree(rows, options):
    expected = as_graph(pl.DataFrame(rows, ["source", "target", "weight"], orient="row"), **options)
    for source in rows, iter(rows), np.array(rows):
        graph = as_graph(source, format="edgelist", **options)
        assert all(map(np.array_equal, graph.csr, expected.csr))
        assert graph.bipartite or graph.nodes == expected.nodes


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
def test_networkx_edge_views(kind):
    network = kind()
    network.add_weighted_edges_from([*TRIPLES, (0, 1, 3)])
    views = {None: [network.edges, network.edges()], "weight": [network.edges(data="weight")]}
    views["weight"] += [
        network.edges(data=True, **{"keys": True} if "Multi" in kind.__name__ else {})
    ]
    for weight, view in [(name, view) for name in views for view in views[name]]:
        assert edges_of(as_graph(view)) == edges_of(as_graph(network, weight=weight))
        assert as_graph(view).directed == network.is_directed()


@pytest.mark.parametrize(
    ("cells", "formats"),
    [
        ([[0, 1], [1, 2]], ["matrix", "edgelist"]),
        ([[0, 1, 5], [1, 2, 3], [2, 0, 1]], ["matrix", "edgelist"]),
        ([[0, 1, 2], [1, 2, 3]], ["edgelist", "edge_index"]),
        ([[0, 0, 2], [1, 1, 0], [3, 0, 0], [0, 1, 1]], ["edgelist", "matrix"]),
    ],
)
def test_a_shape_with_several_readings_asks(cells, formats):
    with pytest.raises(Question) as asked:
        as_graph(np.array(cells))
    assert asked.value.readings == [{"format": name} for name in formats]
    graphs = [edges_of(as_graph(np.array(cells), **reading)) for reading in asked.value.readings]
    assert graphs[0] != graphs[1]


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        (["ab", "bc"], {}, "item 0 is a str"),
        ([(0, 1), (1, 2, 3, 4)], {}, "item 1 has length 4"),
        ([("a", "likes", "b")], {}, "third value"),
        ([(0, None)], {}, "None or NaN"),
        ([([0], 1)], {}, "hashable"),
        ({0: [1, 2]}, {}, "dict of neighbours"),
        (TRIPLES, {"weight": "cost"}, "'cost'"),
        (TRIPLES, {"source": 1}, "source"),
        (np.eye(4), {"format": "edgelist"}, "two ids"),
        (np.eye(4), {"format": "gml"}, "edge_index"),
        (np.zeros((2, 2, 2)), {}, "shape"),
    ],
)
def test_errors_name_the_cause(source, options, message):
    with pytest.raises(GraphcutError, match=message):
        as_graph(source, **options)


@pytest.fixture
def cells():
    """What graphcut uses of an AnnData object."""
    rng, kinds = np.random.default_rng(0), np.repeat(["B", "T"], 20)
    components = rng.normal(size=(40, 2)) * [1, 1e-3] + np.outer(kinds == "T", [30, 0])
    obs = pd.DataFrame({"kind": pd.Categorical(kinds), "age": [np.nan, *range(39)]})
    links = scipy.sparse.csr_matrix(nx.to_numpy_array(nx.barbell_graph(20, 0)), dtype=np.float32)
    obsp = {"connectivities": links, "other": links[::-1, ::-1] * 2}
    obs = obs.rename(index="cell{}".format)
    return SimpleNamespace(obs=obs, obsm={"X_pca": components}, obsp=obsp, X=rng.random((40, 5)))


def test_anndata_as_a_graph(cells):
    graph = as_graph(cells)
    assert (graph.nodes, graph.attribute("age")[:2].tolist()) == (list(cells.obs.index), [None, 0])
    assert communities(cells, seed=0).against("kind").figures()["ari"] == 1
    assert as_graph(cells, network="other").degrees.sum() == 2 * graph.degrees.sum()
    del cells.obsp["connectivities"]
    with pytest.raises(GraphcutError, match=r"'other'.*network="):
        as_graph(cells)


def test_anndata_as_points(cells):
    found = cluster(cells, 2, truth="kind", seed=0)
    assert (found.figures()["ari"], found.graph.nodes) == (1, list(cells.obs.index))
    unscaled = from_points(cells.obsm.pop("X_pca"), scale="none")
    assert all(map(np.array_equal, found.graph.csr, unscaled.csr))
    assert all(map(np.array_equal, from_points(cells).csr, from_points(cells.X).csr))
    with pytest.raises(GraphcutError, match="'kind', 'age'"):
        cluster(cells, 2, truth="type")
