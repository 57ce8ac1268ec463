"""The path of graphs of millions of edges, taken by small ones."""

import multiprocessing
from concurrent.futures import ThreadPoolExecutor
from functools import partial

import networkx as nx
import numpy as np
import pytest

import graphcut
from graphcut._runtime import parallel
from graphcut.graph import adjacency
from graphcut.multilevel import coarsening, local_moving
from graphcut.multilevel.community import leiden
from graphcut.multilevel.cuts import search

pytestmark = pytest.mark.usefixtures("many_cores")


@pytest.fixture
def make_large(monkeypatch):
    def patch():
        monkeypatch.setattr(local_moving, "PARALLEL_ARCS", 300)
        monkeypatch.setattr(adjacency, "_SHARED_SEARCH_ARCS", 300)
        monkeypatch.setattr(adjacency, "_SEARCH_ROOM", 50)
        monkeypatch.setattr(coarsening, "_RANGE_ARCS", 500)
        monkeypatch.setattr(coarsening, "_RANGE_WIDTH", 4)
        monkeypatch.setattr(parallel, "MIN_WORK_PER_THREAD", 200)
        for module in parallel, adjacency:
            monkeypatch.setattr(module, "BLOCK_NODES", 500)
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
    "grid": nx.grid_2d_graph(80, 20),
    "star": nx.star_graph(900),
    "signed": signed(nx.random_geometric_graph(800, 0.06, seed=1)),
}


@pytest.mark.parametrize(
    "options",
    [{}, {"method": "louvain"}, {"effort": "fast"}, {"k": 6}, {"max_size": 90}],
    ids=str,
)
@pytest.mark.parametrize("name", GRAPHS)
def test_communities_are_as_good_and_do_not_depend_on_threads(make_large, name, options):
    find = partial(graphcut.communities, graphcut.as_graph(GRAPHS[name]), **options)
    usual = np.mean([find(seed=seed).modularity for seed in range(5)])
    make_large()
    alone = [find(seed=seed, threads=1) for seed in range(5)]
    assert np.mean([found.modularity for found in alone]) > usual - 0.02
    assert alone[0].sizes.max() <= options.get("max_size", np.inf)
    for threads in 2, 3, 7:
        assert np.array_equal(alone[0].labels, find(threads=threads).labels)


@pytest.mark.parametrize("objective", ["ncut", "ratio_cut", "cut"])
@pytest.mark.parametrize("name", ["hubs", "grid", "star"])
def test_cuts_are_as_good_and_do_not_depend_on_threads(make_large, name, objective):
    cut = partial(graphcut.partition, graphcut.as_graph(GRAPHS[name]), 5, objective=objective)
    usual = np.mean([getattr(cut(seed=seed), objective) for seed in range(5)])
    make_large()
    alone = [cut(seed=seed, threads=1) for seed in range(5)]
    assert np.mean([getattr(found, objective) for found in alone]) < 1.1 * usual
    for threads in 2, 3, 7:
        assert np.array_equal(alone[0].labels, cut(threads=threads).labels)


def labels_of(seed):
    return graphcut.communities(GRAPHS["hubs"], seed=seed).labels.tolist()


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_teams_work_under_concurrent_callers_and_after_a_fork(make_large):
    make_large()
    expected = list(map(labels_of, range(12)))
    with ThreadPoolExecutor(12) as callers:
        assert list(callers.map(labels_of, range(12))) == expected
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(labels_of, (3,)).get(60) == expected[3]


@pytest.mark.parametrize("n_parts", [1, 3, 40])
@pytest.mark.parametrize("name", [*GRAPHS, "path"])
def test_a_team_searches_as_one_thread_does(make_large, name, n_parts):
    graph = graphcut.as_graph(GRAPHS.get(name) or nx.path_graph(2000)).csr
    parts = np.random.default_rng(0).integers(n_parts, size=graph.n_nodes, dtype=np.uint32)
    alone = adjacency.breadth_first(graph, parts)
    make_large()
    shared = adjacency.breadth_first(graph, parts)
    for field in alone._fields if n_parts == 1 else ("component", "n_components"):
        assert np.array_equal(getattr(alone, field), getattr(shared, field))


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
