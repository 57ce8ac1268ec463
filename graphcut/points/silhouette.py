"""How much nearer points lie to their own cluster than to the next (Rousseeuw 1987)."""

from functools import partial
from typing import Any, cast

import numpy as np
from scipy.sparse import csc_array, hstack

from graphcut._kernels.csr import Floats, Indices
from graphcut._runtime.randomness import DEFAULT_SEED
from graphcut.graph import Graph
from graphcut.graph.adjacency import quotients, renumbered
from graphcut.labels.agreement import Integers
from graphcut.points.cloud import PointGraph
from graphcut.points.neighbours import Space
from graphcut.points.reduction import row_lengths

MAX_EXACT = 2000
# The quick form compares this many points with clusters that it knows by that many.
_PROBES, _MEMBERS = 1000, 100_000


def mean_silhouette(graph: Graph, labels: Integers) -> float | None:
    """The mean of (b − a) / max(a, b), over a sample if there are many rows.

    a is a row's mean distance within its cluster, and b that to the nearest other cluster.
    """
    rows = np.random.default_rng(DEFAULT_SEED).permutation(len(labels))[:MAX_EXACT]
    own = np.unique(labels[rows], return_inverse=True)[1]
    if len(sizes := np.bincount(own)) < 2:
        return None
    cloud = cast(PointGraph, graph).cloud
    space = cloud.space.take(cloud.point_of[rows])
    means = _averaging(own, sizes) @ space.distances(space.rows)
    return _mean_silhouette(means, own, sizes, root=False)


class QuickSilhouette:
    """The silhouette on root mean square distances, which the clusters' centres give."""

    def __init__(self, space: Space) -> None:
        self.members = np.arange(0, len(space), len(space) // _MEMBERS + 1)
        self.probes = slice(None, None, len(self.members) // _PROBES + 1)
        # The squared distances from the members to the probes are `left`, or `left @ right`.
        rows, self.right = space.take(self.members).rows, None
        if space.metric == "precomputed":
            self.left = rows[:, self.probes] ** 2
            return
        side_by_side: Any = partial(hstack, format="csr")
        if isinstance(rows, np.ndarray):
            rows, side_by_side = rows - np.median(rows[:32], axis=0).astype(float), np.hstack
        squares = row_lengths(rows)[:, None] ** 2
        ones = np.ones_like(squares)
        self.left = side_by_side([rows, squares, ones])
        self.right = side_by_side(
            [-2 * rows[self.probes], ones[self.probes], squares[self.probes]]
        ).T

    def of(self, labels: Indices) -> float:
        own, count = renumbered(labels.take(self.members), int(labels.max()) + 1)
        if count < 2:
            return 0.0
        squares = _averaging(own, sizes := np.bincount(own)) @ self.left
        squares = squares if self.right is None else squares @ self.right
        squares = squares if isinstance(squares, np.ndarray) else squares.toarray()
        return _mean_silhouette(squares, own[self.probes], sizes, root=True)


def _averaging(own: Any, sizes: Any) -> Any:
    """The matrix that takes the mean over the members of each cluster."""
    return csc_array((1 / sizes[own], own, np.arange(len(own) + 1)), (len(sizes), len(own)))


def _mean_silhouette(means: Floats, own: Any, sizes: Any, *, root: bool) -> float:
    """`means` has a row per cluster and a column per point, whose distance to itself counted."""
    everyone = np.arange(len(own))
    within = means[own, everyone] * quotients(sizes, sizes - 1)[own]
    means[own, everyone] = np.inf
    within, between = np.maximum([within, means.min(axis=0)], 0) ** (0.5 if root else 1)
    return float(quotients(between - within, np.maximum(within, between) * (sizes[own] > 1)).mean())
