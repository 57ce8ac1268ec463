import json
import pickle

import networkx as nx
import numpy as np
import pytest

import graphcut
from graphcut import GraphcutError, Partition


def split_path(labels, **options):
    graph = graphcut.as_graph(nx.path_graph(len(labels)))
    return Partition.from_labels(graph, np.array(labels, np.uint32), method="test", **options)


def test_parts_are_numbered_by_falling_size_then_first_node():
    p = split_path([7, 2, 4, 4, 4, 0, 0])
    assert p.labels.tolist() == [2, 3, 0, 0, 0, 1, 1]
    assert (p.k, p.sizes.tolist()) == (4, [3, 2, 1, 1])


def test_the_callers_order_can_be_kept():
    assert split_path([0, 1, 1, 3], keep_order=True).labels.tolist() == [0, 1, 1, 2]


def test_labels_cannot_drift_from_their_scores():
    with pytest.raises(ValueError, match="read-only"):
        split_path([0, 1]).labels[0] = 1


def test_any_hashable_nodes_come_back():
    nodes = [(0, 1), "a", 7, frozenset({2})]
    graph = nx.path_graph(nodes)
    p = graphcut.score(graph, [0, 0, 1, 1])
    assert p.communities() == [{(0, 1), "a"}, {7, frozenset({2})}]
    assert p.to_dict() == dict(zip(nodes, [0, 0, 1, 1], strict=True))
    assert p.to_frame()["node"].to_list() == nodes
    assert (p.boundary_nodes, p.cut_edges) == (["a", 7], [("a", 7)])
    assert nx.community.modularity(graph, p) == pytest.approx(p.modularity)


@pytest.mark.parametrize(
    "nodes", [[5, 3, 9], ["b", "a", "c"], [1, 2, 10**40], [(0, 1), (1, 1), (2, 1)]]
)
def test_a_frame_is_parts_again(nodes):
    graph = nx.path_graph(nodes)
    frame = graphcut.score(graph, [1, 0, 0]).to_frame()
    assert frame["node"].to_list() == nodes
    assert graphcut.score(graph, frame).labels.tolist() == [1, 0, 0]


def test_labels_are_set_on_the_right_graph_only():
    p, graph, other = split_path([0, 0, 1]), nx.path_graph(3), nx.path_graph(2)
    p.set_node_attributes(graph, "side")
    assert dict(graph.nodes(data="side")) == {0: 0, 1: 0, 2: 1}
    with pytest.raises(GraphcutError, match="node 2"):
        p.set_node_attributes(other)
    assert not other.nodes[0]


@pytest.mark.parametrize(
    ("labels", "options", "imbalance"),
    [
        ([0, 0, 0, 1, 1], {}, 0),
        ([0, 0, 0, 1], {}, 0.5),
        ([0, 0, 0, 1], {"node_weights": np.array([1.0, 1, 1, 3])}, 0),
        ([0, 0, 0, 1], {"node_weights": np.array([0.1, 0.1, 0.1, 0.7])}, 0.4),
        ([0, 1, 1, 1], {"shares": np.array([0.25, 0.75])}, 0),
        ([0] * 4 + [1] * 26, {"shares": np.array([0.1, 0.9])}, 1 / 3),
    ],
)
def test_imbalance(labels, options, imbalance):
    assert split_path(labels, **options).imbalance == pytest.approx(imbalance)


def test_a_signed_graph_has_only_a_modularity():
    graph = nx.Graph([(0, 1, {"weight": 1}), (1, 2, {"weight": -1})])
    p = graphcut.score(graph, [0, 0, 1])
    assert (p.cut, p.ratio_cut, p.ncut, p.conductances) == (None,) * 4
    assert p.modularity == 0.25
    assert "Ncut" not in p.summary()
    assert json.loads(json.dumps(p.figures()))["cut"] is None


def test_trimming_is_pointed_out_for_cut_objectives_only():
    trimmed, even = [0] * 60 + [1] * 6, [0] * 36 + [1] * 30
    summary = split_path(trimmed, objective="ncut").summary()
    assert all(word in summary for word in ("60 of 66", "communities", "min_size"))
    assert not split_path(even, objective="ncut").notes
    assert not split_path(trimmed, objective="modularity").notes


def test_the_result_says_that_a_graph_was_directed():
    graph = nx.DiGraph([(0, 1), (1, 2)])
    assert "follows the arcs' direction" in graphcut.score(graph, [0, 0, 1]).summary()
    assert "made undirected" in repr(graphcut.partition(graph, 2))
    assert "made undirected" not in graphcut.communities(graph).summary()


def test_the_repr_stays_short_and_the_result_pickles():
    p = split_path(range(1000), objective="ncut")
    assert len(repr(p)) < 110
    assert repr(pickle.loads(pickle.dumps(p))) == repr(p)
