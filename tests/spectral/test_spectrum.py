"""The eigensolver, against dense solvers and closed forms."""

import networkx as nx
import numpy as np
import pytest
import scipy.sparse as sp
from scipy.linalg import hessenberg
from threadpoolctl import threadpool_limits

import graphcut
from graphcut import GraphcutError
from graphcut._kernels.single_vector import lowest_of_tridiagonal
from graphcut.spectral import costs, solver, strategy
from graphcut.spectral.cholesky import CholeskyPreconditioner

KINDS = ["unnormalized", "symmetric", "random_walk"]


def weighted(graph, decades, seed=0):
    rng = np.random.default_rng(seed)
    for *_, data in graph.edges(data=True):
        data["weight"] = 10 ** (decades * (rng.random() - 0.5))
    return graph


def with_loops(graph):
    graph.add_weighted_edges_from((node, node, 1 + node % 40) for node in list(graph)[::3])
    return graph


FAMILIES = {
    "path": lambda: nx.path_graph(400),
    "cycle": lambda: nx.cycle_graph(301),
    "grid": lambda: nx.grid_2d_graph(18, 18),
    "torus": lambda: nx.grid_graph([7, 7, 7], periodic=True),
    "hypercube": lambda: nx.hypercube_graph(8),
    "clique": lambda: nx.complete_graph(200),
    "star": lambda: nx.star_graph(300),
    "bipartite": lambda: nx.complete_bipartite_graph(30, 200),
    "tree": lambda: nx.balanced_tree(3, 5),
    "windmill": lambda: nx.windmill_graph(60, 5),
    "lollipop": lambda: nx.lollipop_graph(80, 200),
    "cliques": lambda: nx.ring_of_cliques(30, 8),
    "scale-free": lambda: nx.barabasi_albert_graph(400, 2, seed=1),
    "regular": lambda: nx.random_regular_graph(6, 300, seed=1),
    "loops": lambda: with_loops(nx.barabasi_albert_graph(300, 3, seed=2)),
    "wild grid": lambda: weighted(nx.grid_2d_graph(16, 20), 6),
    "wild scale-free": lambda: weighted(nx.barabasi_albert_graph(300, 3, seed=3), 6),
    "twins": lambda: nx.disjoint_union_all([nx.cycle_graph(150)] * 2 + [nx.empty_graph(2)]),
    "fragments": lambda: nx.disjoint_union_all([nx.path_graph(1 + n % 4) for n in range(90)]),
    "tiny": lambda: nx.karate_club_graph(),
}


@pytest.fixture(scope="module", params=FAMILIES)
def family(request):
    return graphcut.as_graph(FAMILIES[request.param]())


def assert_agrees_with_dense(graph, k, kind, tol):
    values, vectors = graphcut.spectrum(graph, k, kind, tol=tol)
    similar = graphcut.laplacian(graph, kind.replace("random_walk", "symmetric")).toarray()
    with threadpool_limits(1):
        exact, axes = np.linalg.eigh(similar)
    rounding = 1e-14 * exact[-1]
    assert values == pytest.approx(exact[:k], rel=0 if tol else 1e-3, abs=(tol or 0) + rounding)
    residuals = np.linalg.norm(graphcut.laplacian(graph, kind) @ vectors - vectors * values, axis=0)
    assert (residuals <= (tol or np.inf)).all()
    # Nothing but a trace of each vector lies along the eigenvectors of other values.
    root = np.sqrt(solver.node_masses(graphcut.as_graph(graph).csr, kind == "random_walk"))
    shares = (axes.T @ (root[:, None] * vectors)) ** 2
    apart = np.abs(exact[:, None] - values) / (exact[:, None] + values + 1e6 * rounding)
    assert ((shares * apart**2).sum(axis=0) <= 1e-6 * shares.sum(axis=0)).all()
    assert np.linalg.norm(vectors, axis=0) == pytest.approx(1)
    if kind != "random_walk":
        assert vectors.T @ vectors == pytest.approx(np.eye(k), abs=1e-10)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("k", "tol"), [(2, None), (11, None), (7, 1e-10)])
def test_agrees_with_a_dense_solver(family, kind, k, tol):
    assert_agrees_with_dense(family, k, kind, tol)


@pytest.mark.parametrize("kind", KINDS[:2])
def test_an_approximate_factor_serves_every_family(family, kind, monkeypatch):
    monkeypatch.setattr(costs, "exact_budget", lambda *_: 0)
    monkeypatch.setattr(costs, "factor_pays_from_the_start", lambda *_: True)
    assert_agrees_with_dense(family, 10, kind, 1e-9)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize(("k", "tol"), [(4, None), (25, None), (10, 1e-9)])
def test_an_exact_factor_serves_every_family(family, kind, k, tol, monkeypatch):
    monkeypatch.setattr(costs, "exact_budget", lambda *_: np.inf)
    assert_agrees_with_dense(family, k, kind, tol)


@pytest.mark.parametrize("legs", [7, 9, 10, 21])
@pytest.mark.parametrize("spread", [0, 1e-4, 1e-3, 1e-2])
def test_no_copy_is_missed_where_a_value_has_more_than_a_panel_holds(legs, spread):
    """A spider's lowest value comes once for each leg but one."""
    graph = nx.Graph()
    for leg in range(legs):
        nodes = ["body", *((leg, joint) for joint in range(30))]
        nx.add_path(graph, nodes, weight=1 + spread * leg / legs)
    assert_agrees_with_dense(graph, 24, "unnormalized", None)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("name", ["path", "grid", "wild grid"])
def test_lanczos_needs_no_help_on_a_planar_graph(name, kind, monkeypatch):
    monkeypatch.delattr(strategy, "Lobpcg")
    assert_agrees_with_dense(FAMILIES[name](), 12, kind, None)


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("pays", [True, False])
def test_one_vector_serves_every_family_with_or_without_a_factor(family, kind, pays, monkeypatch):
    monkeypatch.setattr(costs, "factor_pays_for_one_vector", lambda _: pays)
    assert_agrees_with_dense(family, 2, kind, 1e-10)


@pytest.mark.parametrize("side", [14, 40])
@pytest.mark.parametrize("stretch", [1.003, 1.02])
def test_one_vector_tells_close_eigenvalues_apart(side, stretch, monkeypatch):
    monkeypatch.delattr(strategy, "Lobpcg")
    path = sp.diags_array([np.ones(side - 1)] * 2, offsets=[-1, 1])
    graph = graphcut.as_graph(sp.kronsum(path, stretch * path))
    found = [graphcut.algebraic_connectivity(graph, seed=seed) for seed in range(20)]
    assert found == pytest.approx([4 * np.sin(np.pi / (2 * side)) ** 2] * 20, rel=1e-3)


def test_a_block_takes_over_from_a_vector_that_runs_out_of_steps(monkeypatch):
    monkeypatch.setattr(strategy, "_FACTORED_STEPS", 1)
    assert_agrees_with_dense(nx.grid_2d_graph(10, 60), 2, "symmetric", 1e-10)


@pytest.mark.parametrize("size", [1, 2, 40])
def test_the_lowest_pair_of_a_lanczos_matrix(size):
    rng = np.random.default_rng(size)
    spectrum = np.diag(np.append(0.01, rng.uniform(0.1, 2, 99)))
    axes = np.linalg.qr(rng.standard_normal((100, 100))).Q
    matrix = hessenberg(axes @ spectrum @ axes.T)
    couplings, vector = np.append(0, matrix.diagonal(1)), np.empty(size)
    value = lowest_of_tridiagonal(matrix.diagonal()[:size].copy(), couplings, vector)
    values, vectors = np.linalg.eigh(matrix[:size, :size])
    assert value == pytest.approx(values[0])
    assert abs(vector @ vectors[:, 0]) == pytest.approx(np.linalg.norm(vector))


def test_the_whole_spectrum():
    assert_agrees_with_dense(nx.grid_2d_graph(12, 12), 144, "symmetric", None)


@pytest.mark.parametrize("n", [20_000, 400_000])
def test_three_digits_of_a_long_paths_tiny_eigenvalues(n):
    path = sp.diags_array([np.ones(n - 1)] * 2, offsets=[-1, 1])
    values, vectors = graphcut.spectrum(path, 3, "unnormalized")
    assert values == pytest.approx(4 * np.sin(np.pi * np.arange(3) / (2 * n)) ** 2, rel=1e-3, abs=0)
    wave = np.cos(np.pi * (np.arange(n) + 0.5) / n) * np.sqrt(2 / n)
    assert np.linalg.norm(vectors[:, 1] - wave) < 1e-3


@pytest.mark.parametrize("size", [3, 100])
@pytest.mark.parametrize("bridge", [1e-8, 1e-13, 1e-20])
def test_three_digits_across_a_feeble_bridge(size, bridge):
    graph = nx.barbell_graph(size, 0)
    graph.edges[size - 1, size]["weight"] = bridge
    exact = 2 * bridge / size
    assert graphcut.algebraic_connectivity(graph) == pytest.approx(exact, rel=1e-3, abs=0)
    sides = np.repeat([1, -1], size) / np.sqrt(2 * size)
    assert graphcut.fiedler_vector(graph) == pytest.approx(sides, rel=1e-3)


def test_a_bridge_of_1e12_acts_as_one_node():
    graph = nx.barbell_graph(3, 0)
    graph.edges[2, 3]["weight"] = 1e12
    assert graphcut.algebraic_connectivity(graph) == pytest.approx(1, rel=1e-3)
    assert graphcut.fiedler_vector(graph) == pytest.approx([0.5, 0.5, 0, 0, -0.5, -0.5], abs=1e-3)


@pytest.mark.parametrize("heavy", [1e6, 1e9, 1e12, 1e15, 1e30, 1e140])
def test_a_heavy_edge_acts_as_one_node(heavy):
    graph = nx.path_graph(301)
    graph.edges[0, 1]["weight"] = heavy
    merged = nx.laplacian_matrix(nx.path_graph(300)).toarray().astype(float)
    scale = np.append(0.5**0.5, np.ones(299))
    exact = np.linalg.eigvalsh(scale[:, None] * merged * scale)[1]
    assert graphcut.algebraic_connectivity(graph) == pytest.approx(exact, rel=1e-3)
    assert graphcut.lower_bound(graph, 2, "ratio_cut") <= exact + 1e-14  # `exact` is rounded too


@pytest.mark.parametrize("kind", KINDS)
@pytest.mark.parametrize("scale", [1e-100, 1e-12, 1e12, 1e100])
def test_the_unit_of_weight_does_not_matter(kind, scale):
    matrix = nx.to_scipy_sparse_array(nx.grid_2d_graph(13, 20))
    plain, scaled = (graphcut.spectrum(matrix * unit, 4, kind) for unit in (1, scale))
    unit = scale if kind == "unnormalized" else 1
    assert scaled.values / unit == pytest.approx(plain.values, rel=1e-3)
    assert scaled.vectors == pytest.approx(plain.vectors, abs=1e-3)


def test_signs_do_not_depend_on_the_seed():
    graph = graphcut.as_graph(nx.path_graph(500))
    first, second = (graphcut.spectrum(graph, 6, seed=seed).vectors for seed in (1, 2))
    assert first == pytest.approx(second, abs=1e-3)


@pytest.mark.parametrize("shape", [(3, 12_000), (30, 30, 40)])
@pytest.mark.parametrize("k", [2, 6])
def test_any_number_of_threads_gives_the_same_bits(shape, k):
    lattice = sp.csr_array((1, 1))
    for side in shape:
        lattice = sp.kronsum(lattice, sp.diags_array([np.ones(side - 1)] * 2, offsets=[-1, 1]))
    one, many = (graphcut.spectrum(lattice, k, threads=threads) for threads in (1, 4))
    assert np.array_equal(one.vectors, many.vectors)


def test_a_disconnected_graph_has_a_fiedler_vector():
    graph = nx.disjoint_union_all([nx.path_graph(2), nx.path_graph(5), nx.empty_graph(1)])
    vector = graphcut.fiedler_vector(graph)
    assert graphcut.algebraic_connectivity(graph) == 0
    assert vector.sum() == pytest.approx(0)
    assert np.sign(vector).tolist() == [1, 1, -1, -1, -1, -1, -1, 1]


def test_embed_solves_the_generalised_problem():
    graph = nx.les_miserables_graph()
    points = graphcut.embed(graph, 3)
    assert np.array_equal(points, graphcut.spectrum(graph, 4, "random_walk").vectors[:, 1:])
    assert graphcut.as_graph(graph).degrees @ points == pytest.approx(0, abs=1e-9)


@pytest.mark.parametrize("kind", ["random_walk", "symmetric", "unnormalized"])
def test_small_components_use_up_no_columns_of_an_embedding(kind):
    ring = nx.ring_of_cliques(4, 10)
    graph = nx.disjoint_union_all([nx.empty_graph(3), ring, nx.path_graph(3)])
    points = graphcut.embed(graph, kind=kind)
    assert points[3:43] == pytest.approx(graphcut.embed(ring, kind=kind))
    assert not np.delete(points, range(3, 43), axis=0).any()
    assert not graphcut.embed(nx.empty_graph(5), kind=kind).any()


@pytest.mark.parametrize("dimensions", [2, 3, 12])
def test_an_embedding_shows_large_components_apart_and_the_groups_in_each(dimensions):
    graph = nx.disjoint_union_all([nx.ring_of_cliques(3, size) for size in (4, 9, 9, 6, 7)])
    points = graphcut.embed(graph, dimensions)
    distances = np.linalg.norm(points[:, None] - points, axis=2)
    component = graphcut.as_graph(graph).components()[0]
    together = component[:, None] == component
    assert distances[together].max() < distances[~together].min()
    own = points[component == 0, :2]
    within, between = (np.linalg.norm(own[2] - own[other]) for other in (3, 6))
    assert 10 * within < between


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda g: graphcut.spectrum(g, 0), "at least 1"),
        (lambda g: graphcut.spectrum(g, 6), "k=6 needs"),
        (lambda g: graphcut.spectrum(g, 2, "normal"), "choose from"),
        (lambda g: graphcut.spectrum(g, 2, tol=0), "above 0"),
        (lambda g: graphcut.spectrum(g, 2, tol=1e-30), "finer than rounding"),
        (lambda g: graphcut.spectrum(-nx.to_numpy_array(g), 2), "negative"),
        (lambda g: graphcut.spectrum(sp.csr_array((10**5, 10**5)), 10**4), "limit"),
        (lambda g: graphcut.embed(g, 5), "6 or more nodes"),
        (lambda g: graphcut.fiedler_vector(nx.empty_graph(1)), "2 or more nodes"),
        (lambda g: graphcut.lower_bound(g, 2, "cut"), "choose from"),
    ],
)
def test_errors_name_the_cause(call, message):
    with pytest.raises(GraphcutError, match=message):
        call(nx.path_graph(5))


def test_an_eigenvector_that_lives_on_one_node_is_not_missed():
    graph = nx.barabasi_albert_graph(3000, 2, seed=0)
    graph.add_edge(0, "faint", weight=1e-7)
    assert graphcut.algebraic_connectivity(graph) == pytest.approx(1e-7, rel=1e-3)


@pytest.mark.parametrize("n", [40, 600])
@pytest.mark.parametrize("faint", [1e-14, 1e-40, 1e-119, 1e-300])
@pytest.mark.parametrize("dimensions", [1, 3])
def test_outliers_are_embedded_beside_their_neighbours(n, faint, dimensions):
    graph = nx.barabasi_albert_graph(n, 3, seed=1)
    plain = graphcut.spectrum(graph, dimensions + 1, "random_walk").values
    graph.add_weighted_edges_from([(0, "far", faint**0.5), ("far", "farther", faint)])
    values, vectors = graphcut.spectrum(graph, dimensions + 1, "random_walk")
    assert values == pytest.approx(plain, rel=1e-3)
    assert vectors[-2] * (1 - values) == pytest.approx(vectors[0], abs=1e-3)
    assert vectors[-1] * (1 - values) == pytest.approx(vectors[-2], abs=1e-3)


@pytest.mark.parametrize("kind", KINDS)
def test_the_largest_entry_of_each_vector_is_positive(kind):
    vectors = graphcut.spectrum(weighted(nx.barabasi_albert_graph(60, 2, seed=0), 2), 30, kind)[1]
    assert (vectors.max(axis=0) >= 0.99 * np.abs(vectors).max(axis=0)).all()


def test_a_stall_is_an_error(monkeypatch):
    monkeypatch.setattr(CholeskyPreconditioner, "apply", lambda _, panels: np.ones(8))
    monkeypatch.setattr(costs, "exact_budget", lambda *_: 0)
    monkeypatch.setattr(costs, "factor_pays_from_the_start", lambda *_: True)
    with pytest.raises(GraphcutError, match="stalled"):
        graphcut.spectrum(nx.path_graph(5000), 3)


@pytest.mark.parametrize(("nodes", "k"), [(5, 5), (20, 8)])
def test_k_defaults_to_eight_or_all_there_are(nodes, k):
    expected = 2 - 2 * np.cos(np.pi * np.arange(k) / nodes)
    values = graphcut.spectrum(nx.path_graph(nodes), kind="unnormalized").values
    assert values == pytest.approx(expected, rel=1e-3, abs=1e-9)
