"""The path of graphs of millions of edges, taken by small ones."""

import networkx as nx
import numpy as np
import pytest

import graphcut
from graphcut.multilevel import local_moving
from graphcut.multilevel.community import leiden


@pytest.fixture
def make_large(monkeypatch):
    def patch():
        monkeypatch.setattr(local_moving, "LARGE_ARCS", 300)
        for presets in leiden.LEIDEN, leiden.LOUVAIN:
            for effort in "fast", "default":
                monkeypatch.setitem(presets, effort, presets[effort]._replace(shared_arcs=300))

    return patch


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
def test_the_result_is_as_good_and_does_not_depend_on_threads(make_large, name, options):
    graph = graphcut.as_graph(GRAPHS[name])
    usual = graphcut.communities(graph, **options)
    make_large()
    alone, shared = (graphcut.communities(graph, threads=n, **options) for n in (1, 2))
    assert np.array_equal(alone.labels, shared.labels)
    assert alone.modularity > usual.modularity - 0.02


@pytest.mark.parametrize("name", ["hubs", "grid", "signed"])
@pytest.mark.parametrize(
    "options", [{}, {"objective": "cpm"}, {"k": 5}, {"method": "label-propagation"}], ids=str
)
def test_no_search_depends_on_the_unit_of_the_weights(make_large, name, options):
    matrix = nx.to_scipy_sparse_array(GRAPHS[name], dtype=float)
    for prepare in lambda: None, make_large:
        prepare()
        first, *others = (graphcut.communities(matrix * unit, **options) for unit in (1, 1e3, 1e-7))
        assert all(np.array_equal(first.labels, other.labels) for other in others)
