"""Every file that a release wrote opens with the same nodes, edges, weights and labels."""

import tarfile
from pathlib import Path

import networkx as nx
import pytest

from graphcut import as_graph, read_graph, score
from graphcut.io.read import read_labels
from tests.stored.graphs import GRAPHS, RATINGS, in_order, parts_of

with tarfile.open(Path(__file__).parents[1] / "stored" / "0.1.0.tar.xz") as archive:
    FILES = {Path(at.name): archive.extractfile(at).read() for at in archive if at.isfile()}
GROUPS = {frozenset(["Ann", "Bo", "Cy"]), frozenset(["Di", "Ed", "Flo"])}


def files(*patterns):
    found = sorted(path for path in FILES if any(map(path.match, patterns)))
    return pytest.mark.parametrize("path", found, ids=str, indirect=True)


@pytest.fixture
def path(request, save):
    return save(FILES[request.param], request.param.name)


def original(path):
    return in_order(GRAPHS[path.name.split(".")[0]])


def weights_of(network):
    return {frozenset(ends): weight for *ends, weight in network.edges(data="weight", default=1)}


@files("graphs/*", "labels/*.graphml*", "labels/*.gexf*")
def test_graphs(path):
    expected, found = original(path), read_graph(path).to_networkx()
    if {".graph", ".metis", ".mtx"} & set(path.suffixes):
        expected = nx.convert_node_labels_to_integers(expected, 1)
    assert not found.is_directed()
    assert (list(found), weights_of(found)) == (list(expected), weights_of(expected))


@files("graphs/attributes.json*", "*/attributes.graphml*", "*/attributes.gexf*")
def test_attributes(path):
    found = read_graph(path).to_networkx()
    for node, record in original(path).nodes(data=True):
        for name, value in record.items():
            assert repr(found.nodes[node][name]) == repr(value)
    assert found["a"]["b"]["since"] == 1999


@files("graphs/attributes.graph", "graphs/attributes.metis.gz")
def test_node_weights(path):
    graph = read_graph(path)
    assert [graph.attribute(name).tolist() for name in graph.node_weight_names] == [[3, 1, 1, 2]]


@files("labels/*")
def test_labels(path):
    assert read_labels(path, as_graph(original(path))) == parts_of(original(path))


@files("commands/parts.*", "commands/nodes.*", "commands/levels.*")
def test_tables_with_parts(path):
    labels = read_labels(path, as_graph(GRAPHS["text"]))
    assert set(map(frozenset, nx.utils.groups(labels).values())) == GROUPS


@files("commands/converted.*", "commands/coarse.*")
def test_graphs_from_commands(path):
    expected = GRAPHS["text"] if path.stem == "converted" else nx.path_graph(2)
    assert weights_of(read_graph(path).to_networkx()) == weights_of(expected)


@files("labels/was-two-mode.*")
def test_labels_with_raised_ids_reach_the_right_nodes(path, read):
    found = score(read(RATINGS, "ratings.csv"), path).communities()
    assert {("user_id", 1), ("user_id", 3), ("movie_id", 2)} in found
