"""The path of graphs of millions of edges, taken by small ones."""

import networkx as nx
import numpy as np
import pytest

import graphcut
from graphcut.multilevel import coarsening, local_moving
from graphcut.multilevel.community import leiden
from graphcut.multilevel.cuts import search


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


@pytest.mark.parametrize("objective", ["ncut", "cut"])
def test_a_renumbered_mesh_is_cut_as_well(monkeypatch, objective):
    shuffled = np.random.default_rng(0).permutation(3600)
    matrix = nx.to_scipy_sparse_array(nx.grid_2d_graph(120, 30))[shuffled][:, shuffled]
    monkeypatch.setattr(search, "_NODES_IN_CACHE", 0)
    assert graphcut.partition(matrix, 2, objective=objective).cut == 30


def test_a_dense_graph_keeps_its_groups_when_local_moving_coarsens_it(monkeypatch):
    graph = nx.planted_partition_graph(4, 400, 0.1, 0.005, seed=0)
    monkeypatch.setattr(coarsening, "_DENSE_ARCS", 0)
    assert graphcut.partition(graph, 4, truth="block").agreement.accuracy == 1
