"""Other libraries open the graphs that we write, with their direction and their two modes."""

import csv
import json
from xml.etree import ElementTree

import networkx as nx
import numpy as np
import pytest
import scipy.io
from click.testing import CliRunner

from graphcut import GraphcutError, as_graph, read_graph, write_graph
from graphcut.cli import cli
from graphcut.io.read.building import build_graph
from graphcut.io.read.sides import between_sides
from graphcut.io.write import write_labels

igraph = pytest.importorskip("igraph")

ARCS = {("a", "b"): 2, ("b", "a"): -2, ("c", "b"): 1.5, ("c", "c"): 4, ("d", "c"): 1}


def strict_json(path):
    return json.loads(path.read_text(), parse_constant=pytest.fail)


READERS = {
    "graphml": nx.read_graphml,
    "gexf": nx.read_gexf,
    "json": lambda path: nx.node_link_graph(strict_json(path), edges="edges"),
}


def weights_of(network):
    return {(u, v): weight for u, v, weight in network.edges(data="weight", default=1)}


@pytest.fixture
def arcs():
    return as_graph(nx.DiGraph([(*ends, {"weight": weight}) for ends, weight in ARCS.items()]))


@pytest.fixture
def ratings():
    """Users 1 to 3 and movies 1 and 2, of whom user 3 has no edge."""
    ends = np.array([[0, 0, 1], [0, 1, 1]], np.uint32)
    edges = between_sides(np.array([1, 2, 3]), np.array([1, 2]), *ends, ("user", "movie"))
    edges.weights = np.array([5.0, 3, 4])
    return build_graph(edges)


@pytest.mark.parametrize("kind", READERS)
def test_networkx_reads_the_arcs(arcs, tmp_path, kind):
    write_graph(arcs, path := tmp_path / f"g.{kind}")
    assert (network := READERS[kind](path)).is_directed() and weights_of(network) == ARCS


def test_igraph_reads_the_arcs_and_the_parts(arcs, tmp_path):
    write_labels(arcs, np.array([0, 0, 1, 1]), path := tmp_path / "g.graphml")
    network = igraph.Graph.Read_GraphML(str(path))
    assert network.is_directed() and network.vs["part"] == [0, 0, 1, 1]
    assert {tuple(network.vs[list(e.tuple)]["id"]): e["weight"] for e in network.es} == ARCS


def test_tables_and_matrices_hold_the_arcs(arcs, tmp_path):
    write_graph(arcs, tmp_path / "g.csv")
    header, *rows = csv.reader((tmp_path / "g.csv").read_text().splitlines())
    assert header == ["source", "target", "weight", "Type"]
    assert {(u, v): float(weight) for u, v, weight, kind in rows if kind == "Directed"} == ARCS
    write_graph(arcs, tmp_path / "g.mtx")
    matrix = scipy.io.mmread(tmp_path / "g.mtx").todok()
    assert {("abcd"[u], "abcd"[v]): weight for (u, v), weight in matrix.items()} == ARCS


def test_metis_folds_and_says_so(save, tmp_path):
    source, out = str(save("1 2 3\n2 1 4\n3 2 1\n")), tmp_path / "g.graph"
    done = CliRunner().invoke(cli, ["convert", source, str(out), "--directed"])
    assert "folded" in done.stderr and out.read_text() == "3 2 1\n2 7\n1 7 3 1\n2 1\n"
    with pytest.warns(UserWarning, match="folded"):
        write_graph(nx.DiGraph([(1, 2)]), out)


def test_metis_keeps_every_declared_node_weight(read, tmp_path):
    text = "3 2 11 3\n1 20 0 2 7\n2 30 1 1 7 3 1\n3 4000 0 2 1\n"
    write_graph(read(text, "loads.graph"), tmp_path / "g.graph")
    assert (tmp_path / "g.graph").read_text() == text


@pytest.mark.parametrize("kind", READERS)
def test_two_modes_keep_their_own_ids(ratings, tmp_path, kind):
    write_graph(ratings, path := tmp_path / f"g.{kind}")
    network = READERS[kind](path)
    assert network.nodes["movie:1"].items() >= {"bipartite": 1, "kind": "movie", "node": 1}.items()
    assert weights_of(network) == {
        ("user:1", "movie:1"): 5,
        ("user:1", "movie:2"): 3,
        ("user:2", "movie:2"): 4,
    }


def test_tables_and_matrices_of_two_modes(ratings, tmp_path):
    write_labels(ratings, np.array([0, 1, 2, 0, 1]), path := tmp_path / "g.csv")
    assert (
        path.read_text() == "node,kind,part\n1,user,0\n2,user,1\n3,user,2\n1,movie,0\n2,movie,1\n"
    )
    write_graph(ratings, path)
    assert path.read_text() == ":START_ID(user),:END_ID(movie),weight\n1,1,5\n1,2,3\n2,2,4\n3,1,0\n"
    write_graph(ratings, tmp_path / "g.mtx")
    assert scipy.io.mmread(tmp_path / "g.mtx").toarray().tolist() == [[5, 3], [0, 4], [0, 0]]


@pytest.mark.parametrize("kind", ["csv", "mtx"])
def test_arcs_from_the_second_side_are_never_turned_round(tmp_path, kind):
    network = nx.DiGraph([("ann", "club"), ("club", "bo")])
    nx.set_node_attributes(network, {"ann": 0, "bo": 0, "club": 1}, "bipartite")
    with pytest.raises(GraphcutError, match="graphml"):
        write_graph(as_graph(network, bipartite=True), tmp_path / f"g.{kind}")


@pytest.mark.parametrize("weight", [None, "weight"])
def test_bare_lists_are_the_same_graph_everywhere(tmp_path, weight):
    network = nx.relabel_nodes(nx.les_miserables_graph(), {"Myriel": "=é", "Valjean": "@O'B,"})
    write_graph(graph := as_graph(network, weight=weight), path := tmp_path / "g.edges")
    by_igraph = igraph.Graph.Read_Ncol(str(path), directed=False)
    for found in (
        (nx.read_weighted_edgelist if weight else nx.read_edgelist)(path),
        nx.relabel_nodes(by_igraph.to_networkx(), dict(enumerate(by_igraph.vs["name"]))),
        read_graph(path).to_networkx(),
    ):
        assert nx.utils.edges_equal(found.edges("weight"), graph.to_networkx().edges("weight"))


def test_igraph_reads_a_bare_list_of_numbers(tmp_path):
    write_graph(as_graph(nx.karate_club_graph(), weight=None), path := tmp_path / "g.edges")
    found = igraph.Graph.Read_Edgelist(str(path), directed=False)
    assert found.get_edgelist() == list(nx.karate_club_graph().edges)


def test_a_bare_list_keeps_blanks_between_its_tabs(tmp_path):
    network = nx.Graph([("Ann Lee", "Bo"), ("Bo", "Cy Young"), ("Bo", "Di")])
    with pytest.warns(UserWarning, match="split at tabs"):
        write_graph(network, path := tmp_path / "g.edges")
    assert nx.utils.edges_equal(nx.read_edgelist(path, delimiter="\t").edges, network.edges)
    assert nx.utils.edges_equal(as_graph(path).to_networkx().edges, network.edges)


@pytest.mark.parametrize("name", ["Ann ", "C#", "a\nb", "", '"a'])
def test_a_bare_list_refuses_names_that_would_be_misread(tmp_path, name):
    with pytest.raises(GraphcutError, match="tsv"):
        write_graph(nx.Graph([(name, "b")]), tmp_path / "g.edges")


@pytest.fixture
def unbounded():
    network = nx.Graph([("a", "b", {"cost": np.inf}), ("b", "c", {"cost": np.float32("nan")})])
    nx.set_node_attributes(network, {"a": np.nan, "b": np.inf, "c": -np.inf}, "x")
    nx.set_node_attributes(network, 1.0, "y")
    nx.set_node_attributes(network, {"a": "NaN", "b": np.nan, "c": 2**70}, "word")
    return network


def test_json_has_null_for_what_is_no_number(unbounded, tmp_path):
    write_graph(unbounded, path := tmp_path / "g.json")
    network = READERS["json"](path)
    assert dict(network.nodes("x")) == dict.fromkeys("abc")
    assert dict(network.nodes("word")) == {"a": "NaN", "b": None, "c": 2**70}


@pytest.mark.parametrize(("kind", "infinity"), [("graphml", "Infinity"), ("gexf", "INF")])
def test_xml_spells_them_as_its_specification_does(unbounded, tmp_path, kind, infinity):
    write_graph(unbounded, path := tmp_path / f"g.{kind}")
    texts = {
        text for at in ElementTree.parse(path).iter() for text in (at.text, *at.attrib.values())
    }
    assert {"NaN", infinity, f"-{infinity}"} <= texts and not {"nan", "inf", "-inf"} & texts
    network = READERS[kind](path)
    np.testing.assert_equal(dict(network.nodes("x")), dict(unbounded.nodes("x")))
    assert "word" not in network.nodes["b"]
    np.testing.assert_equal(read_graph(path).attribute("x").tolist(), [np.nan, np.inf, -np.inf])
