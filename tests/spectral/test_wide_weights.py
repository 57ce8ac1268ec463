"""Weights across tens or hundreds of decades, against an elimination that never subtracts."""

from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from scipy.linalg.lapack import dgejsv
from scipy.sparse.csgraph import connected_components
from scipy.spatial.distance import cdist

import graphcut
from graphcut import GraphcutError


def exact_pairs(weights, mass):
    """Those above the null vector, from the pivoted Cholesky factor (Demmel and Koev 2004)."""
    weights, columns = weights.copy(), []
    for _ in range(len(mass) - 1):
        degrees = weights.sum(axis=1)
        node = np.argmax(degrees / mass)
        star = weights[node] / np.sqrt(degrees[node])
        weights[node] = weights[:, node] = 0
        weights += np.outer(star, star)
        np.fill_diagonal(weights, 0)
        star[node] = -np.sqrt(degrees[node])
        columns.append(star / np.sqrt(mass))
    singular, left, *_ = dgejsv(np.transpose(columns), joba=2, jobv=3, jobr=0)
    return singular[::-1] ** 2, left[:, ::-1]


def gaussian(n, width):
    rng = np.random.default_rng(0)
    points = rng.standard_normal((n, 2)) + 4 * rng.integers(3, size=(n, 1))
    weights = np.exp(-cdist(points, points, "sqeuclidean") / width**2) - np.eye(n)
    weights[weights < 1e-200] = 0
    component = connected_components(weights > 0)[1]
    largest = component == np.bincount(component).argmax()
    return weights[largest][:, largest]


def scattered(graph, decades, seed=0):
    links = np.triu(nx.to_numpy_array(graph))
    links *= 10 ** (decades * (np.random.default_rng(seed).random(links.shape) - 0.5))
    return links + links.T


FAMILIES = {
    "few points": lambda: gaussian(9, 0.4),
    "narrow kernel": lambda: gaussian(150, 0.25),
    "narrower kernel": lambda: gaussian(150, 0.08),
    "path": lambda: scattered(nx.path_graph(150), 12),
    "wilder path": lambda: scattered(nx.path_graph(200), 100),
    "grid": lambda: scattered(nx.grid_2d_graph(12, 13), 40),
    "scale-free": lambda: scattered(nx.barabasi_albert_graph(150, 3, seed=0), 100),
}


@pytest.mark.parametrize("kind", ["unnormalized", "symmetric"])
@pytest.mark.parametrize("family", FAMILIES)
def test_every_value_has_three_digits(family, kind):
    weights = FAMILIES[family]()
    mass = weights.sum(axis=1) if kind == "symmetric" else np.ones(len(weights))
    exact, axes = exact_pairs(weights, mass)
    for k in 2, 9:
        values, vectors = graphcut.spectrum(weights, k, kind)
        assert values[1:] == pytest.approx(exact[: k - 1], rel=1e-3, abs=0)
        assert vectors.T @ vectors == pytest.approx(np.eye(k), abs=1e-9)
        assert np.abs(axes[:, : k - 1].T @ vectors[:, 1:]).diagonal() == pytest.approx(1, abs=1e-4)
    objective = "ncut" if kind == "symmetric" else "ratio_cut"
    assert 0.998 < graphcut.lower_bound(weights, 9, objective) / exact[:8].sum() <= 1


@pytest.mark.parametrize("across", [0.1, 1e-11, 1e-30])
@pytest.mark.parametrize("size", [20, 300])
def test_a_tight_bound_allows_for_rounding(size, across):
    """Two cliques, joined by all pairs: the second eigenvalue is the score of the best cut."""
    halves = np.arange(2 * size) // size
    weights = np.where(halves[:, None] == halves, 0.1, across) * (1 - np.eye(2 * size))
    graph, leaving = graphcut.as_graph(weights), size * Fraction(across)
    for objective, mass in ("ratio_cut", 1), ("ncut", leaving + (size - 1) * Fraction(0.1)):
        bound = graphcut.lower_bound(graph, 2, objective)
        assert 0.998 < Fraction(bound) / (2 * leaving / mass) <= 1
        assert bound <= getattr(graphcut, objective)(graph, halves)


@pytest.mark.parametrize("family", FAMILIES)
def test_the_random_walk_keeps_its_equation(family):
    weights = FAMILIES[family]()
    values, vectors = graphcut.spectrum(weights, 6, "random_walk")
    assert values == pytest.approx(graphcut.spectrum(weights, 6).values, rel=2e-3, abs=0)
    steps = weights / weights.sum(axis=1, keepdims=True)
    assert steps @ vectors == pytest.approx((1 - values) * vectors, abs=1e-3)


@pytest.mark.filterwarnings("error")
def test_the_whole_spectrum_of_small_graphs():
    for seed in range(40):
        weights = scattered(nx.barabasi_albert_graph(8, 3, seed=seed), 100, seed)
        values, vectors = graphcut.spectrum(weights, 8, "random_walk")
        exact = exact_pairs(weights, weights.sum(axis=1))[0]
        assert values[1:] == pytest.approx(exact, rel=1e-3, abs=0)
        assert np.isfinite(vectors).all()


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("method", ["spectral", "fiedler"])
@pytest.mark.parametrize("objective", ["ncut", "ratio_cut"])
@pytest.mark.parametrize("family", FAMILIES)
def test_the_methods_find_a_cheap_cut(family, objective, method):
    weights = FAMILIES[family]()
    found = graphcut.partition(weights, 3, method=method, objective=objective)
    assert getattr(found, objective) < max(1e3 * found.lower_bound, 1e-9)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("family", FAMILIES)
def test_a_tolerance_bounds_the_residuals(family):
    weights = FAMILIES[family]()
    laplacian = np.diag(weights.sum(axis=1)) - weights
    tol = 1e-9 * laplacian.max()
    values, vectors = graphcut.spectrum(weights, 5, "unnormalized", tol=tol)
    assert np.linalg.norm(laplacian @ vectors - vectors * values, axis=0).max() <= tol


def test_an_eigenvalue_past_the_range_of_floats_is_an_error():
    graph = nx.barbell_graph(3, 0)
    graph.edges[2, 3]["weight"] = 1e-320
    with pytest.raises(GraphcutError, match="too small"):
        graphcut.algebraic_connectivity(graph)
