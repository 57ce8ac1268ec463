"""A graph that we write reads back the same, whatever its direction, modes, weights and names."""

import warnings

import numpy as np
import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st

from graphcut import read_graph, write_graph
from graphcut.graph import SIDE
from graphcut.io.read import read_labels
from graphcut.io.read.building import build_graph
from graphcut.io.read.edges import Edges, object_array
from graphcut.io.read.sides import between_sides
from graphcut.io.write import write_labels

IDS = st.lists(st.integers(0, 7), unique=True, min_size=1) | st.lists(
    st.sampled_from(["ann", "bo", "cy", "di", "é", "=x", "a:b", "O'B"]), unique=True, min_size=1
)


@st.composite
def graphs(draw, directed, bipartite):
    first = object_array(sorted(draw(IDS)))
    second = object_array(sorted(draw(IDS))) if bipartite else first
    pair = st.tuples(*(st.integers(0, len(ids) - 1) for ids in (first, second)))
    rows = draw(st.lists(pair, min_size=1, max_size=12, unique_by=tuple if directed else frozenset))
    ends = np.array(rows, np.uint32).T.copy()
    kinds = draw(st.sampled_from([("user", "movie"), (0, 1)]))
    edges = between_sides(first, second, *ends, kinds) if bipartite else Edges(first, *ends)
    edges.directed = directed
    if draw(st.booleans()):
        weights = st.sampled_from([1.0, 2.0, 2020.0, 0.25, -3.0])
        edges.weights = np.array([draw(weights) for _ in rows])
    graph = build_graph(edges)
    has_edges = np.isin(np.arange(graph.n_nodes), [edges.sources, edges.targets])
    return graph if draw(st.booleans()) else graph.subgraph(has_edges)


def contents(graph, numbered=False):
    """Its direction, its kinds, its nodes with their sides, and its edges with their weights."""
    sides = graph.attributes[SIDE].tolist() if graph.bipartite else [0] * graph.n_nodes
    ids = [name[1] if isinstance(name, tuple) else name for name in graph.nodes]
    nodes = list(zip(sides, range(graph.n_nodes) if numbered else ids, strict=True))
    pair = tuple if graph.directed else frozenset
    edges = {pair([nodes[u], nodes[v]]): w for u, v, w in zip(*graph.edge_arrays(), strict=True)}
    return graph.directed, graph.bipartite if numbered else graph.kinds, set(nodes), edges


pytestmark = [
    pytest.mark.parametrize("directed", [False, True], ids=["undirected", "directed"]),
    pytest.mark.parametrize("bipartite", [False, True], ids=["one-mode", "two-mode"]),
]


@pytest.mark.parametrize(
    "kind", ["csv", "tsv", "parquet", "xlsx", "json", "graphml", "gexf", "mtx"]
)
@settings(max_examples=15)
@given(data=st.data())
def test_with_no_flag(save, kind, directed, bipartite, data):
    graph = data.draw(graphs(directed, bipartite))
    write_graph(graph, path := save("", f"out.{kind}"))
    assert contents(read_graph(path), kind == "mtx") == contents(graph, kind == "mtx")


@settings(max_examples=25)
@given(data=st.data())
def test_bare_lists_with_the_flags_that_the_warnings_name(save, directed, bipartite, data):
    graph = data.draw(graphs(directed, bipartite))
    assume(graph.is_weighted or graph.row_lengths.max() > 1)  # or a header cannot be ruled out
    with warnings.catch_warnings(record=True, action="always") as said:
        write_graph(graph, path := save("", "out.edges"))
    flags = [flag for flag in ("directed", "bipartite") if f"{flag}=True" in str([*map(str, said)])]
    back = read_graph(path, **dict.fromkeys(flags, True))
    assert contents(back, bipartite) == contents(graph, bipartite)


@pytest.mark.parametrize("kind", ["csv", "xlsx", "parquet", "json", "graphml", "gexf"])
@settings(max_examples=8)
@given(data=st.data())
def test_labels(save, kind, directed, bipartite, data):
    graph = data.draw(graphs(directed, bipartite))
    labels = np.arange(graph.n_nodes) % 3
    write_labels(graph, labels, path := save("", f"out.{kind}"))
    assert read_labels(path, graph) == dict(zip(graph.nodes, labels, strict=True))
