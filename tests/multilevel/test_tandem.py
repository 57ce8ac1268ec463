"""The path of vast graphs, taken by small ones."""

import networkx as nx
import numpy as np
import pytest

import graphcut
from graphcut.multilevel.community import network
from graphcut.multilevel.community.moving import settle
from graphcut.multilevel.community.network import Network, Split


@pytest.fixture
def vast(monkeypatch):
    return lambda: monkeypatch.setattr(network, "VAST_ARCS", 300)


def signed(graph):
    rng = np.random.default_rng(0)
    nx.set_edge_attributes(graph, {e: rng.choice([-1, 1, 2]) for e in graph.edges}, "weight")
    return graph


GRAPHS = {
    "hubs": nx.powerlaw_cluster_graph(1500, 4, 0.5, seed=1),
    "grid": nx.grid_2d_graph(40, 40),
    "star": nx.star_graph(900),
    "signed": signed(nx.random_geometric_graph(800, 0.06, seed=1)),
}


@pytest.mark.parametrize("options", [{}, {"method": "louvain"}, {"effort": "fast"}, {"k": 6}])
@pytest.mark.parametrize("name", GRAPHS)
def test_the_result_is_as_good_and_does_not_depend_on_threads(vast, name, options):
    graph = graphcut.as_graph(GRAPHS[name])
    usual = graphcut.communities(graph, **options)
    vast()
    alone, shared = (graphcut.communities(graph, threads=n, **options) for n in (1, 2))
    assert np.array_equal(alone.labels, shared.labels)
    assert alone.modularity > usual.modularity - 0.02


@pytest.mark.parametrize("objective", ["modularity", "cpm"])
def test_margins_never_exceed_what_a_move_costs(objective):
    graph = nx.les_miserables_graph()
    graph.add_edge("Valjean", "Valjean", weight=9)
    net, rng = Network.of(graphcut.as_graph(graph), objective), np.random.default_rng(0)
    split = settle(net, Split.singles(77), np.arange(77, dtype=np.uint32), 0.3, rng)
    margins, cost = net.margins(split), net.cost(split)
    assert (margins > 0).sum() > 20
    for node, part in np.ndindex(77, split.count + 1):
        if part != split.labels[node]:
            labels = split.labels.copy()
            labels[node] = part
            assert net.cost(Split(labels, split.count + 1)) - cost >= margins[node] - 1e-9


@pytest.mark.parametrize("name", ["hubs", "grid", "signed"])
@pytest.mark.parametrize(
    "options", [{}, {"objective": "cpm"}, {"k": 5}, {"method": "label-propagation"}], ids=str
)
def test_no_search_depends_on_the_unit_of_the_weights(vast, name, options):
    matrix = nx.to_scipy_sparse_array(GRAPHS[name], dtype=float)
    for prepare in lambda: None, vast:
        prepare()
        first, *others = (graphcut.communities(matrix * unit, **options) for unit in (1, 1e3, 1e-7))
        assert all(np.array_equal(first.labels, other.labels) for other in others)
