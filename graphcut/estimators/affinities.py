"""scikit-learn's affinity matrices, as graphs and as eigenmaps. The diagonal never counts."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any

import numpy as np
from scipy.sparse import csr_array, issparse
from sklearn import config_context
from sklearn.metrics.pairwise import pairwise_kernels

from graphcut._kernels.csr import Floats, Indices
from graphcut._runtime.blas import serial_blas
from graphcut._runtime.parallel import parallel_map
from graphcut.errors import GraphcutError
from graphcut.graph import Graph, adjacency
from graphcut.points.neighbours import Neighbours, Space
from graphcut.points.reduction import Reduction, row_lengths
from graphcut.spectral import node_masses, smallest_eigenpairs
from graphcut.spectral.accuracy import Accuracy
from graphcut.spectral.full import full_eigenvectors

Matrix = Any  # a NumPy array or a SciPy CSR array

MAX_FULL_POINTS = 40_000
_STRIP_ENTRIES = 2**19
_NEGLIGIBLE = 1e-10  # as a share of the degrees at both ends
_THIN = 0.1  # with a smaller share of entries that matter, a full matrix is faster as a graph


def kernel_matrix(points: Matrix, kernel: Any, settings: dict[str, Any]) -> Floats:
    """`pairwise_kernels`, in strips that stay in the cache and share the threads."""
    n = points.shape[0]
    if n > MAX_FULL_POINTS:
        raise GraphcutError(
            f"a kernel on all pairs of {n:,} points is past the limit of {MAX_FULL_POINTS:,}; "
            "use affinity='nearest_neighbors'"
        )
    matrix, step = np.empty((n, n)), _STRIP_ENTRIES // n

    def fill(start: int) -> None:
        stop = start + step
        with config_context(assume_finite=True):
            strip = pairwise_kernels(points[start:stop], points[start:], kernel, **settings)
        matrix[start:, start:stop], matrix[start:stop, start:] = strip.T, strip

    with serial_blas:
        parallel_map(fill, range(0, n, step))
    return matrix


def neighbour_search(points: Matrix, metric: str) -> Callable[[Matrix, int], Neighbours]:
    """A function that finds the `points` nearest to each of some rows."""
    if metric != "cosine":
        return Space(points, metric).nearest
    reduction = Reduction(length=1.0, axis_for_empty=not row_lengths(points).all())
    return partial(_nearest_reduced, Space(reduction.apply_to_new(points), metric), reduction)


def _nearest_reduced(space: Space, reduction: Reduction, rows: Matrix, count: int) -> Neighbours:
    return space.nearest(reduction.apply_to_new(rows), count)


def neighbour_matrix(nearest: Any) -> csr_array:
    """1 where two points are among each other's `nearest`, and ½ where only one is."""
    n, count = nearest.shape
    arcs = csr_array((np.full(n * count, 0.5), nearest.ravel(), np.arange(n + 1) * count), (n, n))
    return arcs + arcs.T


def affinity_graph(matrix: Matrix) -> Graph:
    """The graph of a symmetric matrix. That of a full one lacks the negligible entries."""
    if issparse(matrix):
        links = matrix.copy()
        links.data[links.indices == np.arange(links.shape[0]).repeat(np.diff(links.indptr))] = 0
        links.eliminate_zeros()
    else:
        with _without_diagonal(matrix):
            kept = _matters(matrix, matrix.sum(axis=1), slice(None))
        starts = np.append(0, kept.sum(axis=1).cumsum())
        places = np.flatnonzero(kept)
        links = csr_array((matrix.take(places), places % len(kept), starts), kept.shape)
    return Graph(adjacency.from_scipy(links), np.arange(links.shape[0]))


def eigenmap(matrix: Matrix, count: int, rng: np.random.Generator, accuracy: Accuracy) -> Floats:
    """The first `count` solutions of Lf = λDf, the constant one included, with fᵀDf = 1."""
    if count > matrix.shape[0]:
        raise GraphcutError(f"{matrix.shape[0]} points have no {count} eigenvectors; ask for fewer")
    if not issparse(matrix):
        with _without_diagonal(matrix):
            degrees, sample = matrix.sum(axis=1), slice(None, None, len(matrix) // 64 + 1)
            if degrees.all() and _matters(matrix, degrees, sample).mean() > _THIN:
                roots = np.sqrt(degrees)
                if (found := full_eigenvectors(matrix, roots, count, rng, accuracy)) is not None:
                    return np.asarray(found / roots[:, None])
    csr = affinity_graph(matrix).csr
    mass = node_masses(csr, True)
    vectors = smallest_eigenpairs(csr, count, mass, rng, accuracy).vectors
    return np.asarray(vectors / np.sqrt(mass)).T


def affinity_components(matrix: Matrix) -> Indices:
    """The components of the `affinity_graph`, which for a full matrix is too large to build."""
    if issparse(matrix):
        return affinity_graph(matrix).components()[0]
    component, unseen = np.zeros(len(matrix), np.uint32), np.ones(len(matrix), bool)
    with _without_diagonal(matrix):
        degrees, number = matrix.sum(axis=1), 0
        while unseen.any():
            stack = [int(unseen.argmax())]
            component[stack], unseen[stack] = number, False
            while stack and unseen.any():
                row = stack.pop()
                found = np.flatnonzero(_matters(matrix, degrees, slice(row, row + 1))[0] & unseen)
                component[found], unseen[found] = number, False
                stack += found.tolist()
            number += 1
    return component


def neighbour_sums(matrix: Matrix, values: Floats) -> Floats:
    """For each point, the `values` of the others, weighted by their affinity and summed."""
    if issparse(matrix):
        return np.asarray(affinity_graph(matrix).to_scipy() @ values)
    with _without_diagonal(matrix), serial_blas:
        return np.asarray(matrix @ values)


def _matters(matrix: Floats, degrees: Floats, rows: slice) -> Any:
    floors = _NEGLIGIBLE * degrees
    return (matrix[rows] > floors) | (matrix[rows] > floors[rows, None])


@contextmanager
def _without_diagonal(matrix: Floats) -> Iterator[None]:
    """Subtracting the diagonal from sums and products would drown faint links in rounding."""
    diagonal = matrix.diagonal().copy()
    np.fill_diagonal(matrix, 0)
    yield
    np.fill_diagonal(matrix, diagonal)
