"""Ncut and RatioCut against spectral clustering and METIS, and their growth with size."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np
import pymetis
from scipy import sparse
from scipy.sparse.linalg import eigsh
from sklearn.cluster import KMeans, spectral_clustering

import graphcut
from benchmarks.graphs import MESHES, ROADS, SOCIAL
from benchmarks.harness import Quality, Settings, growth_table, side_by_side
from benchmarks.measuring import Case

GRAPHS = MESHES + ROADS + SOCIAL
KS = (2, 8, 32)

Call = Callable[[], np.ndarray]


def ours(case: Case, **options: object) -> Call:
    """The pure minimum, as the peers seek. It starts from their SciPy matrix, on our clock."""
    matrix = case.graph.to_scipy()
    return lambda: graphcut.partition(matrix, case.k, min_size=1, **options).labels


def scikit_learn(case: Case, solver: str, rounding: str) -> Call:
    options = {"eigen_solver": solver, "assign_labels": rounding, "random_state": 0}
    return partial(spectral_clustering, case.graph.to_scipy(), n_clusters=case.k, **options)


def normalised_eigsh(case: Case) -> Call:
    """Shi and Malik's method, by Lanczos on the normalised adjacency and k-means."""
    matrix = case.graph.to_scipy()

    def call() -> np.ndarray:
        scale = sparse.diags_array(matrix.sum(axis=1) ** -0.5)
        vectors = eigsh(scale @ matrix @ scale, case.k, which="LA", tol=1e-6, rng=0)[1]
        return _k_means(scale @ vectors)

    return call


def unnormalised_eigsh(case: Case, shift_invert: bool) -> Call:
    """Hagen and Kahng's method. Shift-invert suits meshes, and plain Lanczos social graphs."""
    laplacian = sparse.csgraph.laplacian(case.graph.to_scipy()).tocsc()
    target = {"sigma": -1e-6} if shift_invert else {"which": "SA", "ncv": 2 * case.k + 40}
    return lambda: _k_means(eigsh(laplacian, case.k, tol=1e-6, rng=0, **target)[1])


def metis(case: Case, by_degree: bool) -> Call:
    csr = case.graph.csr
    arrays = pymetis.CSRAdjacency(csr.indptr.astype(np.int64), csr.indices.astype(np.int64))
    weights = case.graph.degrees.astype(np.int64) if by_degree else None
    return lambda: np.asarray(pymetis.part_graph(case.k, arrays, vweights=weights).vertex_part)


SCIKIT_LEARN = {
    "sklearn ARPACK": partial(scikit_learn, solver="arpack", rounding="kmeans"),
    "sklearn LOBPCG": partial(scikit_learn, solver="lobpcg", rounding="cluster_qr"),
    "sklearn AMG": partial(scikit_learn, solver="amg", rounding="cluster_qr"),
}


def k_way(name: str, score: Callable[..., float]) -> Quality:
    """A cut score that refuses an answer with fewer parts than were asked for."""

    def judge(case: Case, labels: np.ndarray) -> float:
        if (found := len(np.unique(labels))) != case.k:
            raise ValueError(f"{found} parts")
        return score(case.graph, labels)

    return Quality(name, judge)


def ncut(settings: Settings) -> Iterator[str]:
    yield "The speed-up is over scikit-learn's fastest solver in each row.\n"
    others = {"eigsh, k-means": normalised_eigsh, "METIS": partial(metis, by_degree=True)}
    yield from side_by_side(
        settings,
        settings.cases(GRAPHS, KS),
        {"graphcut": ours},
        SCIKIT_LEARN | others,
        k_way("Ncut", graphcut.ncut),
        timed_against=SCIKIT_LEARN,
    )


def ratio_cut(settings: Settings) -> Iterator[str]:
    yield "The speed-up is over the faster form of unnormalised spectral clustering.\n"
    spectral = {
        "eigsh, k-means": partial(unnormalised_eigsh, shift_invert=False),
        "shift-invert, k-means": partial(unnormalised_eigsh, shift_invert=True),
    }
    yield from side_by_side(
        settings,
        settings.cases(GRAPHS, KS),
        {"graphcut": partial(ours, objective="ratio_cut")},
        spectral | {"METIS": partial(metis, by_degree=False)},
        k_way("RatioCut", graphcut.ratio_cut),
        timed_against=spectral,
    )


def growth(settings: Settings) -> Iterator[str]:
    return growth_table(
        settings, lambda case: partial(graphcut.partition, case.graph, case.k, min_size=1), [8]
    )


def _k_means(vectors: np.ndarray) -> np.ndarray:
    return KMeans(vectors.shape[1], n_init=10, random_state=0).fit_predict(vectors)
