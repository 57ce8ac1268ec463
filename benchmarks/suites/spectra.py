"""The eigensolver and what is built on it, against SciPy, scikit-learn and NetworkX."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import cache, partial

import networkx as nx
import numpy as np
import pyamg
from scipy import sparse
from scipy.sparse.linalg import eigsh, lobpcg

import graphcut
from benchmarks import graphs
from benchmarks.harness import Quality, Settings, growth_table, header, row, side_by_side
from benchmarks.measuring import Case
from benchmarks.suites import cuts
from graphcut.spectral import THREE_DIGITS

GRAPHS = (
    *("4elt", "delaunay_n15", "wing", "power-grid", "road-luxembourg"),
    *("lastfm-asia", "astro-ph", "email-enron", "github-musae", "fb100-cornell"),
)
KS = (2, 8, 32)
AWKWARD = (
    *("star-100k", "hubs-100k", "path-100k", "tree-100k", "grid-100k"),
    *("bipartite-100k", "dense-1m", "decades-100k", "components-1m"),
)

Pairs = tuple[np.ndarray, np.ndarray]
Solver = Callable[[sparse.csr_array, int, float], Pairs]


def normalised(matrix: sparse.csr_array) -> tuple[sparse.csr_array, np.ndarray]:
    root = np.sqrt(matrix.sum(axis=1))
    scaled = matrix.copy()
    scaled.data /= np.repeat(root, np.diff(matrix.indptr)) * root[matrix.indices]
    return scaled, root


def by_graphcut(matrix: sparse.csr_array, k: int, tol: float) -> Pairs:
    return graphcut.spectrum(matrix, k, tol=tol)


def by_eigsh(matrix: sparse.csr_array, k: int, tol: float) -> Pairs:
    values, vectors = eigsh(normalised(matrix)[0], k, which="LA", tol=tol, rng=0)
    return 1 - values, vectors


def by_shift_invert(matrix: sparse.csr_array, k: int, tol: float) -> Pairs:
    """Its own `tol` is relative to each eigenvalue, so three digits are asked for directly."""
    laplacian = sparse.eye_array(matrix.shape[0]) - normalised(matrix)[0]
    return eigsh(laplacian.tocsc(), k, sigma=-1e-12, tol=THREE_DIGITS.relative, rng=0)


def by_lobpcg(matrix: sparse.csr_array, k: int, tol: float, multigrid: bool = False) -> Pairs:
    """It is given the null vector, as is the multigrid set-up."""
    adjacency, root = normalised(matrix)
    identity = sparse.eye_array(len(root), format="csr")
    laplacian, cycle = identity - adjacency, None
    if multigrid:
        levels = pyamg.smoothed_aggregation_solver(laplacian + 1e-9 * identity, B=root[:, None])
        cycle = levels.aspreconditioner()
    start = np.random.default_rng(0).standard_normal((len(root), k))
    start[:, 0] = root
    return lobpcg(laplacian, start, M=cycle, tol=tol, largest=False, maxiter=5000)


@cache
def implied_residual(name: str) -> float:
    """What the default accuracy asks of the vector of the smallest positive eigenvalue."""
    return THREE_DIGITS.relative * graphcut.algebraic_connectivity(graphs.load(name), "symmetric")


def eigenpairs(settings: Settings, tolerance: Callable[[str], float]) -> Iterator[str]:
    def contender(solver: Solver) -> Callable[[Case], Callable[[], Pairs]]:
        return lambda case: partial(solver, case.graph.to_scipy(), case.k, tolerance(case.name))

    def residual(case: Case, pairs: Pairs) -> float:
        values, vectors = pairs
        products = graphcut.laplacian(case.graph, "symmetric") @ vectors
        worst = np.linalg.norm(products - vectors * values, axis=0).max()
        if worst > 2 * tolerance(case.name):
            raise ValueError(f"residual {worst:.0e}")
        return worst

    peers = {"eigsh": by_eigsh, "LOBPCG": by_lobpcg, "PyAMG": partial(by_lobpcg, multigrid=True)}
    return side_by_side(
        settings,
        settings.cases(GRAPHS, KS),
        {"graphcut": contender(by_graphcut)},
        {name: contender(solver) for name, solver in peers.items()},
        Quality("residual", residual),
    )


def loose(settings: Settings) -> Iterator[str]:
    return eigenpairs(settings, lambda name: 1e-4)


def three_digits(settings: Settings) -> Iterator[str]:
    return eigenpairs(settings, implied_residual)


def awkward(settings: Settings) -> Iterator[str]:
    """Three digits of each eigenvalue. A peer that misses one, or a copy of one, has failed."""

    def values(case: Case) -> np.ndarray:
        return graphcut.spectrum(case.graph, case.k).values

    def peer(case: Case, solver: Solver) -> Callable[[], Pairs]:
        residual = THREE_DIGITS.relative * min(filter(None, values(case)), default=1e-3)
        return partial(solver, case.graph.to_scipy(), case.k, residual)

    def largest(case: Case, pairs: Pairs) -> float:
        if not np.allclose(np.sort(pairs[0]), values(case), rtol=2e-3, atol=1e-12):
            raise ValueError("wrong values")
        return pairs[0].max()

    cases = settings.cases(AWKWARD, (2, 8))
    solvers = {"eigsh": by_eigsh, "shift-invert": by_shift_invert}
    solvers["PyAMG"] = partial(by_lobpcg, multigrid=True)
    return side_by_side(
        settings if settings.graphs else replace(settings, cap=min(settings.cap, 2)),
        [replace(case, whole=case.name.startswith("components")) for case in cases],
        {"graphcut": lambda case: partial(graphcut.spectrum, case.graph.to_scipy(), case.k)},
        {name: partial(peer, solver=solver) for name, solver in solvers.items()},
        Quality("eigenvalue", largest),
    )


def spectral(settings: Settings) -> Iterator[str]:
    return side_by_side(
        settings,
        settings.cases(GRAPHS, KS),
        {"graphcut": partial(cuts.ours, method="spectral")},
        cuts.SCIKIT_LEARN,
        cuts.k_way("Ncut", graphcut.ncut),
    )


def fiedler(settings: Settings) -> Iterator[str]:
    def networkx(case: Case, method: str) -> Callable[[], np.ndarray]:
        return partial(nx.fiedler_vector, case.graph.to_networkx(), method=method, seed=0)

    def rayleigh(case: Case, vector: np.ndarray) -> float:
        centred = vector - vector.mean()
        return centred @ (graphcut.laplacian(case.graph) @ centred) / (centred @ centred)

    methods = "tracemin_pcg", "tracemin_lu", "lanczos", "lobpcg"
    return side_by_side(
        settings,
        settings.cases(GRAPHS),
        {"graphcut": lambda case: partial(graphcut.fiedler_vector, case.graph.to_networkx())},
        {method: partial(networkx, method=method) for method in methods},
        Quality("Rayleigh quotient", rayleigh),
    )


def growth(settings: Settings) -> Iterator[str]:
    return growth_table(settings, lambda case: partial(graphcut.spectrum, case.graph, case.k), [16])


def planted(k: int, size: int, degree: float, signal: float, seed: int) -> nx.Graph:
    """Blocks whose signal-to-noise ratio is `signal`. They can be detected from 1 upwards."""
    contrast = (signal / degree) ** 0.5
    between = degree * (1 - contrast) / (k * size)
    inside = between + degree * contrast / size
    return nx.random_partition_graph([size] * k, inside, between, seed=seed)


def counts(settings: Settings) -> Iterator[str]:
    yield "The share of exact answers, for k = 2 to 20. Signal 0 is a random graph: k = 1.\n"
    signals = 0, 2, 3, 5
    yield from header("nodes per block", "mean degree", *(f"signal {s}" for s in signals))
    for size, degree in (50, 16), (100, 10), (300, 6):
        hits = [
            [
                graphcut.estimate_k(planted(k, size, degree, signal, k)).k == (k if signal else 1)
                for k in range(2, 21)
            ]
            for signal in signals
        ]
        yield row(size, degree, *(f"{np.mean(column):.0%}" for column in hits))
