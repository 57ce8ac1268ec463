"""SciPy's routes to the smallest eigenpairs of a Laplacian, and from there to parts."""

from collections.abc import Callable, Iterable
from functools import partial

import numpy as np
from scipy import linalg, sparse
from scipy.sparse.linalg import LinearOperator, eigsh, lobpcg, splu
from sklearn.cluster import KMeans, spectral_clustering

from benchmarks.measuring import Case, Contender

Pairs = tuple[np.ndarray, np.ndarray]
Solver = Callable[..., Pairs]

# Just enough to make a Laplacian regular.
_SHIFT = 1e-12


def lanczos(matrix: sparse.csr_array, k: int, tol: float, normalise: bool = True) -> Pairs:
    """`tol` is about the residual, since the wanted eigenvalues are turned into those near 1."""
    if normalise:
        values, vectors = eigsh(_normalised(matrix)[0], k, which="LA", tol=tol, v0=_start(matrix))
        return 1 - values, vectors
    flipped = matrix + sparse.diags_array(1 - matrix.sum(axis=1))
    # Hubs widen this spectrum, which a longer basis makes up for.
    values, vectors = eigsh(flipped, k, which="LA", ncv=2 * k + 40, tol=tol, v0=_start(matrix))
    return 1 - values, vectors


def shift_invert(matrix: sparse.csr_array, k: int, tol: float, normalise: bool = True) -> Pairs:
    """`tol` is relative to each eigenvalue.

    SuperLU's symmetric mode with small supernodes makes this about twice as fast as `sigma` alone.
    """
    adjacency = _normalised(matrix)[0] if normalise else matrix
    degrees = np.ones(matrix.shape[0]) if normalise else matrix.sum(axis=1)
    shift = _SHIFT * degrees.max()
    shifted = (sparse.diags_array(degrees + shift) - adjacency).T  # CSC, without a copy
    symmetric = {"diag_pivot_thresh": 0, "options": {"SymmetricMode": True}}
    factor = splu(shifted, "MMD_AT_PLUS_A", relax=1, panel_size=4, **symmetric)
    inverse = LinearOperator(shifted.shape, factor.solve, dtype=float)
    values, vectors = eigsh(shifted, k, sigma=0, OPinv=inverse, tol=tol, v0=_start(matrix))
    return values - shift, vectors


def block_solver(matrix: sparse.csr_array, k: int, tol: float, multigrid: bool = False) -> Pairs:
    """LOBPCG. It is given the null vector, as is the multigrid set-up."""
    adjacency, root = _normalised(matrix)
    identity = sparse.eye_array(len(root), format="csr")
    laplacian, cycle = identity - adjacency, None
    if multigrid:
        import pyamg

        levels = pyamg.smoothed_aggregation_solver(laplacian + 1e-9 * identity, B=root[:, None])
        cycle = levels.aspreconditioner()
    start = np.random.default_rng(0).standard_normal((len(root), k))
    start[:, 0] = root
    return lobpcg(laplacian, start, M=cycle, tol=tol, largest=False, maxiter=5000)


def pivoted_qr(vectors: np.ndarray) -> np.ndarray:
    """The rounding of Damle, Minden and Ying 2019, which scikit-learn calls `cluster_qr`."""
    pivots = linalg.qr(vectors.T, mode="r", pivoting=True, check_finite=False)[1]
    rotation = linalg.polar(vectors[pivots[: vectors.shape[1]]].T)[0]
    return abs(vectors @ rotation).argmax(axis=1)


def k_means(vectors: np.ndarray) -> np.ndarray:
    return KMeans(vectors.shape[1], n_init=10, random_state=0).fit_predict(vectors)


def spectral_routes(normalise: bool) -> dict[str, Contender]:
    """Shi and Malik's method, or unnormalised Hagen and Kahng's.

    Pivoted QR on rough eigenvectors is the fast route, and k-means on accurate ones the careful.
    """

    def route(case: Case, solver: Solver, tol: float, rounding: Callable) -> Callable[[], object]:
        matrix = case.graph.to_scipy()

        def call() -> np.ndarray:
            vectors = solver(matrix, case.k, tol, normalise)[1]
            return rounding(
                vectors / np.sqrt(matrix.sum(axis=1))[:, None] if normalise else vectors
            )

        return call

    return {
        "eigsh, QR": partial(route, solver=lanczos, tol=1e-4, rounding=pivoted_qr),
        "shift-invert, QR": partial(route, solver=shift_invert, tol=1e-2, rounding=pivoted_qr),
        "eigsh, k-means": partial(route, solver=lanczos, tol=1e-6, rounding=k_means),
        "shift-invert, k-means": partial(route, solver=shift_invert, tol=1e-6, rounding=k_means),
    }


def _scikit_learn(case: Case, solver: str, rounding: str) -> Callable[[], object]:
    options = {"eigen_solver": solver, "assign_labels": rounding, "random_state": 0}
    return partial(spectral_clustering, case.graph.to_scipy(), n_clusters=case.k, **options)


SCIKIT_LEARN = {
    "scikit-learn ARPACK": partial(_scikit_learn, solver="arpack", rounding="kmeans"),
    "scikit-learn LOBPCG": partial(_scikit_learn, solver="lobpcg", rounding="cluster_qr"),
    "scikit-learn AMG": partial(_scikit_learn, solver="amg", rounding="cluster_qr"),
}


def slower_with_k(peers: Iterable[str]) -> list[str]:
    """All but plain Lanczos, which a larger k can speed up, since it gives a longer basis."""
    return [name for name in peers if not name.startswith("eigsh")]


def _start(matrix: sparse.csr_array) -> np.ndarray:
    return np.random.default_rng(0).standard_normal(matrix.shape[0])


def _normalised(matrix: sparse.csr_array) -> tuple[sparse.csr_array, np.ndarray]:
    root = np.sqrt(matrix.sum(axis=1))
    scaled = matrix.copy()
    scaled.data /= np.repeat(root, np.diff(matrix.indptr)) * root[matrix.indices]
    return scaled, root
