"""New points that come as rows of a precomputed matrix."""

from typing import Any, NamedTuple, Self

import numpy as np
from scipy.sparse import csr_array, diags_array
from scipy.spatial import KDTree
from sklearn.neighbors import NearestNeighbors

from graphcut._kernels.csr import Floats, Integers
from graphcut._runtime.randomness import DEFAULT_SEED
from graphcut.errors import GraphcutError
from graphcut.estimators.affinities import Matrix
from graphcut.graph.adjacency import quotients

_PROJECTIONS = 4
_ROUNDING = 1e-9


class TrainingRows(NamedTuple):
    """Knows the training rows again, by the logarithms of a few random sums of their entries.

    Unlike a point, a row of affinities has no distance of 0 that says whose it is.
    """

    tree: KDTree

    @classmethod
    def of(cls, matrix: Matrix) -> Self:
        return cls(KDTree(_fingerprints(matrix)))

    def find(self, rows: Matrix) -> Integers:
        """The training row that each row equals to within rounding, or −1. An empty row is none."""
        distances, found = self.tree.query(_fingerprints(rows), distance_upper_bound=_ROUNDING)
        return np.where(np.isfinite(distances) & (rows.sum(axis=1) > 0), found, -1)


def _fingerprints(rows: Matrix) -> Floats:
    weights = np.random.default_rng(DEFAULT_SEED).random((rows.shape[1], _PROJECTIONS))
    return np.asarray(np.log(np.maximum(rows @ weights, np.finfo(float).tiny)))


def link_shares(affinities: Matrix) -> Matrix:
    """Each row divided by its sum. One without links stays 0."""
    if affinities.min() < 0:
        raise GraphcutError("the new rows hold negative affinities; set those to 0")
    return diags_array(quotients(1.0, affinities.sum(axis=1))) @ affinities


def by_distance(search: NearestNeighbors, distances: Matrix, count: int) -> Any:
    return search.kneighbors(distances, min(count, search.n_neighbors))[::-1]


def by_affinity(affinities: Matrix, count: int) -> tuple[Any, Any]:
    """The strongest links of each row, and distances that weigh them by their strength."""
    links = csr_array(link_shares(affinities))
    lengths = np.diff(links.indptr)
    order = np.lexsort((-links.data, np.arange(len(lengths)).repeat(lengths)))
    present = np.arange(count) < lengths[:, None]
    slots = order[(links.indptr[:-1, None] + np.arange(count))[present]]
    indices, strengths = np.zeros(present.shape, np.intp), np.zeros(present.shape)
    indices[present], strengths[present] = links.indices[slots], links.data[slots]
    with np.errstate(divide="ignore"):
        return indices, strengths**-0.5
