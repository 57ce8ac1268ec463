"""From an embedding, with one row per node, to exactly k non-empty parts."""

from collections.abc import Callable
from copy import deepcopy
from functools import partial
from typing import Any, Protocol

import numpy as np
from numpy.typing import ArrayLike

from graphcut._kernels.csr import Floats, Indices
from graphcut._kernels.kmeans import Assignment, assign_points
from graphcut._runtime.blas import serial_blas
from graphcut._runtime.parallel import parallel_map
from graphcut.errors import GraphcutError, require_choice
from graphcut.graph.adjacency import quotients, totals

_MAX_ROUNDS = 100
_TOLERANCE = 1e-3  # the share of points that may still move when a rounding stops
_MAX_STARTS = 10
_ENTRIES_FOR_STARTS = 100_000  # the starts of k-means share this many entries of the embedding
_PIVOT_CANDIDATES = 100  # rows for each part, among which k-means' first start seeks its pivots
# Pivoted QR updates only this share of the rows at each step. A sample finds their threshold.
_POOL_SHARE, _POOL_SAMPLE = 1 / 16, 1000


class Clusterer(Protocol):
    """A scikit-learn clusterer, or anything like one."""

    def fit_predict(self, points: Floats, /) -> ArrayLike: ...


Rounding = str | Callable[[Floats, int], ArrayLike] | Clusterer


def round_embedding(
    points: Floats, k: int, rounding: Rounding, rng: np.random.Generator, starts: int = _MAX_STARTS
) -> Indices:
    """Labels from a rounding's name, a function `f(points, k)` or a clusterer.

    k-means makes at most that many `starts`.
    """
    points = np.ascontiguousarray(points)
    if not isinstance(rounding, str):
        return _call_custom(points, k, rounding, rng)
    method = partial(kmeans, starts=starts) if rounding == "kmeans" else ROUNDINGS[rounding]
    with serial_blas:
        return fill_empty_parts(points, method(points, k, rng), k)


def check_rounding(rounding: object, k: int, dimensions: int) -> None:
    """Refuse a wrong rounding before the eigenvectors are computed."""
    if isinstance(rounding, type):
        raise GraphcutError(f"rounding takes an instance: pass {rounding.__name__}()")
    if not callable(rounding) and not hasattr(rounding, "fit_predict"):
        require_choice("rounding", rounding, ROUNDINGS)
        if rounding != "kmeans" and dimensions != k:
            raise GraphcutError(f"rounding {rounding!r} needs dimensions={k}; or use 'kmeans'")


def unit_rows(points: Floats) -> Floats:
    """Each row scaled to length 1. Rows of zeros stay."""
    return points * quotients(1.0, np.sqrt(_squares(points)))[:, None]


def kmeans(points: Floats, k: int, rng: np.random.Generator, starts: int = _MAX_STARTS) -> Indices:
    """The best of several runs of Lloyd's algorithm, from QR's parts and from k-means++."""
    n_starts = int(np.clip(_ENTRIES_FOR_STARTS // points.size, 1, starts))

    def run(start: tuple[int, np.random.Generator]) -> tuple[Indices, float]:
        number, stream = start
        if number or points.shape[1] != k:
            return _lloyd(points, _kmeans_plus_plus(points, k, stream), k)
        # Long rows make good pivots, so a sample that favours them serves as well as all rows.
        cumulative = np.cumsum(_squares(points))
        sample = np.searchsorted(cumulative, np.linspace(0, cumulative[-1], _PIVOT_CANDIDATES * k))
        return _lloyd(points, _align(points, points[np.unique(sample)]), k)

    return max(parallel_map(run, enumerate(rng.spawn(n_starts))), key=lambda found: found[1])[0]


def pivoted_qr(points: Floats, k: int, rng: np.random.Generator) -> Indices:
    """Align the axes with k pivot rows, and take each row's largest (Damle, Minden, Ying 2019)."""
    return _align(points, points)


def discretize(points: Floats, k: int, rng: np.random.Generator) -> Indices:
    """Alternate between the nearest indicators and the nearest rotation (Yu and Shi 2003)."""
    labels, directions = pivoted_qr(points, k, rng), unit_rows(points)
    for _ in range(_MAX_ROUNDS):
        rotation = _nearest_rotation(_part_sums(directions, labels, k))
        before, labels = labels, _largest_axes(directions @ rotation)
        if np.mean(before != labels) <= _TOLERANCE:
            break
    return labels


ROUNDINGS: dict[str, Callable[..., Indices]] = {
    "kmeans": kmeans,
    "qr": pivoted_qr,
    "discretize": discretize,
}


def _align(points: Floats, candidates: Floats) -> Indices:
    """Each point's largest axis, once the axes point at the QR pivots among the `candidates`."""
    rotated = points @ _nearest_rotation(_pivots(candidates))
    return _largest_axes(np.abs(rotated, out=rotated))


def _pivots(rows: Floats) -> Floats:
    """One row per column, each the farthest from the span of those before it.

    Distances only fall. So only a pool of the farthest rows is updated, until its best falls below
    the threshold that the other rows were under.
    """
    k = rows.shape[1]
    remaining, axes, pivots, done = _squares(rows), np.zeros((k, k)), np.empty((k, k)), 0
    while (first := done) < k:
        sample = np.sort(remaining[:: len(rows) // _POOL_SAMPLE + 1])
        threshold = sample[-1 - int(len(sample) * _POOL_SHARE)]
        pool, left = rows[remaining >= threshold], remaining[remaining >= threshold]
        while done < k and left.max() >= threshold:
            pivots[done] = pivot = pool[np.argmax(left)]
            axis = pivot - axes[:done].T @ (axes[:done] @ pivot)
            axes[done] = axis / (np.linalg.norm(axis) or 1)
            left -= (pool @ axes[done]) ** 2
            done += 1
        remaining -= _squares(rows @ axes[first:done].T)
    return pivots


def _lloyd(points: Floats, labels: Indices, k: int) -> tuple[Indices, float]:
    """The labels at convergence, and the sum of squares that their centres explain."""
    sums, sizes = _part_sums(points, labels, k), np.bincount(labels, minlength=k).astype(np.float64)
    state, centres = Assignment(labels, np.zeros(len(points))), np.zeros_like(sums)
    for _ in range(_MAX_ROUNDS):
        before, centres = centres, sums * quotients(1.0, sizes)[:, None]
        moves = np.sqrt(_squares(centres - before))
        moved = assign_points(points, centres.T.copy(), moves + moves.max(), state, sums, sizes)
        if moved <= _TOLERANCE * len(points):
            break
    return labels, float(quotients(_squares(sums), sizes).sum())


def _kmeans_plus_plus(points: Floats, k: int, rng: np.random.Generator) -> Indices:
    """Each point's nearest seed, by greedy k-means++ (Arthur and Vassilvitskii 2007)."""
    squares, labels = _squares(points), np.zeros(len(points), np.uint32)
    nearest = _squares(points - points[rng.integers(len(points))])
    for part in range(1, k):
        cumulative = np.cumsum(nearest)
        trials = np.searchsorted(cumulative, cumulative[-1] * rng.random(2 + int(np.log(k))))
        distances = squares + squares[trials, None] - 2 * points[trials] @ points.T
        distances = np.clip(distances, 0, nearest)
        best = distances[np.argmin(distances.sum(axis=1))]
        labels[best < nearest], nearest = part, best
    return labels


def fill_empty_parts(points: Floats, labels: Indices, k: int) -> Indices:
    """Give each empty part one of the points that fit their own part worst."""
    sizes = np.bincount(labels, minlength=k)
    if sizes.all():
        return labels
    centres = _part_sums(points, labels, k) * quotients(1.0, sizes)[:, None]
    empty = np.flatnonzero(sizes == 0).tolist()
    for point in np.argsort(-_squares(points - centres[labels]), kind="stable"):
        if sizes[labels[point]] > 1:
            sizes[labels[point]] -= 1
            labels[point] = empty.pop()
            if not empty:
                break
    return labels


def _call_custom(points: Floats, k: int, rounding: Any, rng: np.random.Generator) -> Indices:
    if hasattr(rounding, "fit_predict"):
        clusterer = deepcopy(rounding)
        if getattr(clusterer, "n_clusters", None) is not None:
            clusterer.n_clusters = k
        if getattr(clusterer, "random_state", 0) is None:
            clusterer.random_state = int(rng.integers(2**31))
        given = np.asarray(clusterer.fit_predict(points))
    else:
        given = np.asarray(rounding(points, k))
    if given.shape != (len(points),):
        raise GraphcutError(
            f"the rounding must return one label for each of the {len(points):,} rows, "
            f"not an array of shape {given.shape}"
        )
    names, labels = np.unique(given, return_inverse=True)
    if len(names) != k:
        raise GraphcutError(f"the rounding made {len(names)} parts, not k={k}; change it or k")
    return labels.astype(np.uint32)


def _squares(points: Floats) -> Floats:
    squares: Floats = np.einsum("ij,ij->i", points, points)
    return squares


def _largest_axes(points: Floats) -> Indices:
    return np.asarray(points.argmax(axis=1), np.uint32)


def _part_sums(points: Floats, labels: Indices, k: int) -> Floats:
    cells = np.arange(k * points.shape[1], dtype=np.uint32).reshape(k, -1)
    return totals(cells.take(labels, axis=0).ravel(), points.ravel(), cells.size).reshape(k, -1)


def _nearest_rotation(rows: Floats) -> Floats:
    """The orthogonal matrix that turns `rows` closest to the axes."""
    left, _, right = np.linalg.svd(rows.T)
    rotation: Floats = left @ right
    return rotation
