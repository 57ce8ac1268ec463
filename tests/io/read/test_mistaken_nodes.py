"""Input that could be matched with the wrong nodes gets the right ones, or a question."""

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest

import graphcut
from graphcut import GraphcutError, as_graph, read_graph
from graphcut.io.read import read_labels
from graphcut.io.read.questions import Question
from graphcut.io.write import write_labels
from tests.reading import edges_of

RATINGS = pl.DataFrame({"user_id": [1, 2, 2, 3, 3], "movie_id": [1, 1, 2, 3, 4]})
ENDS = {"source": "user_id", "target": "movie_id", "bipartite": True}
COUNTS = np.random.default_rng(0).poisson(6, (40, 4))


@pytest.fixture
def labelled():
    """The nodes 1 to 8, of which 5 has no edge, under the file's ids 0 to 7."""
    network = nx.empty_graph(range(1, 9))
    nx.add_path(network, [1, 2, 3, 4, 6, 7, 8])
    return "\n".join(nx.generate_gml(network))


def teams(graph):
    pairs = zip(graph.nodes, graph.attribute("team").tolist(), strict=True)
    return {node: team for node, team in pairs if team}


def test_names_come_before_the_ids_in_the_file(read, save, labelled):
    graph, truth = read(labelled, "f.gml"), save("node,team\n1,a\n2,a\n3,a\n5,z\n7,b\n", "t.csv")
    expected = {1: "a", 2: "a", 3: "a", 5: "z", 7: "b"}
    assert read_labels(truth, graphcut.largest_component(graph)) == expected
    for heading in "node", "id":
        nodes = pl.DataFrame({heading: range(5), "team": [*"zaaab"]})
        assert teams(as_graph(graph, nodes=nodes)) == dict(enumerate("zaaab"))


def test_the_ids_in_the_file_serve_with_a_note(read, labelled):
    nodes = pl.DataFrame({"Id": range(8), "team": [*"abcdefgh"]})
    graph = read(labelled, "f.gml", nodes=nodes)
    assert teams(graph) == dict(enumerate("abcdefgh", 1))
    assert "the ids in the graph's file" in repr(graph)
    named = '*Vertices 3\n1 "c"\n2 "b"\n3 "a"\n*Edges\n1 2\n2 3\n'
    graph = read(named, "g.net", nodes=pl.DataFrame({"who": [1, 3], "team": [*"xy"]}))
    assert teams(graph) == {"c": "x", "a": "y"}


def test_names_or_ids_in_doubt(read, labelled):
    graph = read(labelled, "f.gml")
    every_id = pl.DataFrame({"id": range(8), "part": [*"aaaabbbb"]})
    for some, truth in (graphcut.largest_component(graph), every_id), (graph, every_id[:2]):
        with pytest.raises(GraphcutError, match="names, of which it has"):
            graphcut.communities(some, truth=truth)


@pytest.mark.parametrize(("ending", "prefix"), [("gexf", None), ("graphml", "n")])
@pytest.mark.parametrize("labels", [[4, 3, 2, 1], [*"dcba"]])
def test_our_files_keep_their_ids_beside_labels(tmp_path, ending, prefix, labels):
    ids = [f"{prefix}{at}" if prefix else at for at in range(1, 5)]
    graph = as_graph(nx.path_graph(ids), nodes=pl.DataFrame({"Id": ids, "label": labels}))
    write_labels(graph, np.array([0, 1, 1, 1]), path := tmp_path / f"p.{ending}")
    assert read_graph(path).nodes == ids
    assert list(map(str, read_graph(path).attribute("label"))) == list(map(str, labels))
    assert read_labels(path, as_graph(nx.path_graph(ids))) == dict(
        zip(ids, [0, 1, 1, 1], strict=True)
    )


@pytest.mark.parametrize(
    "cells",
    [
        COUNTS[:, :3],
        COUNTS[:, :2],
        COUNTS[:, :2].T,
        COUNTS[:6, :3] + 1000,
        pd.DataFrame(COUNTS[:, :3]),
        pl.DataFrame(COUNTS[:, :3]),
    ],
)
def test_counts_between_two_kinds_are_not_taken_for_edges(cells):
    with pytest.raises(Question) as asked:
        as_graph(cells, bipartite=True)
    listed, matrix = (as_graph(cells, bipartite=True, **at) for at in asked.value.readings)
    assert listed.bipartite
    assert (matrix.n_nodes, matrix.degrees.sum()) == (sum(cells.shape), 2 * np.asarray(cells).sum())


def test_plain_edges_between_two_kinds_need_no_question():
    pairs = np.argwhere(np.random.default_rng(0).random((20, 30)) < 0.2)
    for source in pairs, pairs.T, pd.DataFrame(pairs), np.c_[pairs, np.arange(len(pairs)) + 0.5]:
        assert as_graph(source, bipartite=True).n_edges == len(pairs)
    assert as_graph(np.arange(4000).reshape(-1, 2), bipartite=True).n_edges == 2000


@pytest.mark.parametrize(
    "rows", [[[0, 1, 5], [1, 0, 2], [2, 3, 0]], [[1, 2, 3], [2, 3, 4], [3, 4, 5]]]
)
def test_three_triples_ask_as_a_list_but_not_as_an_array(rows):
    with pytest.raises(Question) as asked:
        as_graph(rows)
    matrix, listed = (edges_of(as_graph(rows, **reading)) for reading in asked.value.readings)
    assert matrix == edges_of(as_graph(np.array(rows)))
    assert listed == edges_of(as_graph(list(map(tuple, rows))))


def test_two_rows_of_ids_add_no_nodes_in_silence():
    rows = [[1001, 1002, 1003, 1004], [1002, 1003, 1004, 1001]]
    assert as_graph(rows).nodes == as_graph(np.array(rows)).nodes == rows[0]
    assert "adds 1,001 nodes" in repr(as_graph(rows, format="edge_index"))
    assert "adds 1 node" in repr(as_graph(np.array(rows) - 1000))


def test_an_unrated_movie_is_no_user():
    ratings = pl.DataFrame({"user_id": [1, 2, 3, 3], "movie_id": [11, 12, 13, 14]})
    movies = pl.DataFrame({"id": [2, 11, 12, 13, 14], "team": [*"abcde"]})
    with pytest.raises(GraphcutError, match="2 is the id of one of kind 'user_id'"):
        as_graph(ratings, nodes=movies, **ENDS)
    graph = as_graph(ratings, nodes=movies.with_columns(kind=pl.lit("movie_id")), **ENDS)
    assert teams(graph) == {("movie_id", at): team for at, team in movies.rows()}
    both = movies.with_columns(type=pl.Series([*"pffff"]))
    assert teams(as_graph(ratings, nodes=both, **ENDS)) == dict(movies.rows())


def test_a_bare_list_cannot_hold_arcs_both_ways_between_two_kinds(tmp_path):
    network = nx.DiGraph([("a", 1), (2, "a"), ("b", 2)])
    nx.set_node_attributes(network, {"a": 0, "b": 0, 1: 1, 2: 1}, "bipartite")
    with pytest.raises(GraphcutError, match=r"write \.graphml"):
        graphcut.write_graph(as_graph(network, bipartite=True), tmp_path / "b.edges")


def test_a_view_of_edges_has_the_sides_of_its_graph():
    network = nx.Graph(["ax", "bx", "by"])
    with pytest.raises(GraphcutError, match="the attribute 'bipartite'"):
        as_graph(network.edges, bipartite=True)
    nx.set_node_attributes(network, {"a": 0, "b": 0, "x": 1, "y": 1}, "bipartite")
    for view in network.edges, network.edges(data=True):
        graph = as_graph(view, bipartite=True)
        assert (graph.nodes, graph.attribute("bipartite").tolist()) == ([*"abxy"], [0, 0, 1, 1])


@pytest.mark.parametrize("ending", ["md", "tex"])
@pytest.mark.parametrize("name", ["a|b", "a&b", "_a_"])
def test_typeset_tables_are_not_misread(tmp_path, ending, name):
    graph, path = as_graph([(name, "c"), ("c", "d")]), tmp_path / f"g.{ending}"
    graphcut.write_graph(graph, path)
    with pytest.raises(GraphcutError, match=r"write it as \.csv"):
        read_graph(path)
    write_labels(graph, np.array([0, 0, 1]), path)
    with pytest.raises(GraphcutError, match=r"write it as \.csv"):
        read_labels(path, graph)


def test_plain_markdown_reads_back(tmp_path):
    graphcut.write_graph(graph := as_graph(nx.karate_club_graph()), path := tmp_path / "g.md")
    assert edges_of(read_graph(path)) == edges_of(graph)


def test_the_kinds_come_back_from_networkx():
    found = graphcut.communities(graph := as_graph(RATINGS, **ENDS))
    again = as_graph(graph.to_networkx(), bipartite=True)
    assert again.kinds == graph.kinds
    assert graphcut.score(again, found.to_frame()).to_dict() == found.to_dict()


def test_the_index_of_a_series_may_name_a_kind():
    graph = as_graph(RATINGS, **ENDS)
    truth = pd.Series([*"bba"], index=pd.Index([3, 2, 1], name="user_id"))
    found = graphcut.score(graph, [0, 1, 1, 1, 1, 0, 0], truth=truth).agreement
    assert (found.ari, found.labeled) == (1, 3)


def test_a_truth_with_other_nodes_says_so():
    truth = {1: "a", 2: "a", 3: "b", 4: "b"}
    found = graphcut.communities(nx.path_graph([1, 2, 3, 4]), truth=truth | {5: "a", 6: "b"})
    assert "truth names 2 nodes (5" in repr(found)
    assert "truth names" not in repr(found.against(truth))
