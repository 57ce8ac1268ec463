"""What the estimators share: checking input, building the affinity, and placing new points."""

from functools import partial
from inspect import signature
from typing import Any

import numpy as np
from scipy.sparse import csr_array, issparse
from sklearn.base import BaseEstimator, ClassNamePrefixFeaturesOutMixin, TransformerMixin
from sklearn.metrics.pairwise import kernel_metrics
from sklearn.neighbors import NearestNeighbors
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

import graphcut
from graphcut._runtime.randomness import resolve_seed
from graphcut.errors import GraphcutError, require_choice, require_integer, require_number
from graphcut.estimators.affinities import Matrix, kernel_matrix, neighbour_matrix, neighbour_search
from graphcut.estimators.precomputed import TrainingRows, by_affinity, by_distance
from graphcut.points.size import require_few_pairs

PRECOMPUTED = "precomputed", "precomputed_nearest_neighbors"
NEIGHBOURS = "nearest_neighbors", "precomputed_nearest_neighbors"
AFFINITIES = "auto", "nearest_neighbors", *PRECOMPUTED, *kernel_metrics()
_METRICS = "euclidean", "manhattan", "cosine"
_VOTERS = 10


class PointEstimator(ClassNamePrefixFeaturesOutMixin, TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """A new point takes the mean of what its ten nearest training points have, by closeness.

    Fitting sets `_locate`, which finds those points and their distances.
    """

    affinity: Any = "auto"
    metric: str | None

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        tags.input_tags.pairwise = self.affinity in PRECOMPUTED or self.metric == "precomputed"
        return tags

    def _checked(self, X: Any, *, fitting: bool) -> Matrix:
        X = validate_data(
            self, X, reset=fitting, accept_sparse="csr", dtype=float, ensure_min_samples=1 + fitting
        )
        if fitting and self.affinity in PRECOMPUTED and X.shape[0] != X.shape[1]:
            raise GraphcutError(f"a precomputed matrix is square, not of the shape {X.shape}")
        return csr_array(X) if issparse(X) else X

    def _seed(self) -> int:
        state = self.random_state
        return resolve_seed(check_random_state(None) if state is None else state)

    def _metric(self) -> str | None:
        """The metric beside an `affinity`, which has its own word for a matrix of distances."""
        return self.metric and require_choice("metric", self.metric, _METRICS)

    def _fit_affinity(self, X: Matrix, kernel_params: Any = None, **named: Any) -> Matrix:
        """The symmetric matrix that scikit-learn's estimators build for this `affinity`."""
        if not callable(self.affinity):
            require_choice("affinity", self.affinity, AFFINITIES)
        if named.get("gamma") is not None:
            require_number("gamma", named["gamma"], 0)
        count = min(require_integer("n_neighbors", self.n_neighbors, 1), X.shape[0])
        if str(self.affinity).endswith("nearest_neighbors"):
            require_few_pairs(X.shape[0] * count, "lower n_neighbors")
        if self.affinity not in ("auto", "nearest_neighbors"):
            self._refuse_unused(f"the affinity {self.affinity!r}", "metric")
        if self.affinity == "auto":
            graph = graphcut.from_points(X, neighbors=count, metric=self._metric())
            self._locate: Any = graph.cloud.locate
            return graph.to_scipy()
        if self.affinity in PRECOMPUTED:
            self._training_rows = TrainingRows.of(X)
        if self.affinity == "precomputed_nearest_neighbors":
            search = NearestNeighbors(n_neighbors=count, metric="precomputed").fit(X)
            self._locate = partial(by_distance, search)
            return neighbour_matrix(search.kneighbors(X, return_distance=False))
        if self.affinity == "precomputed":
            self._locate, matrix = by_affinity, (X + X.T) / 2
        else:
            self._locate = neighbour_search(X, self._metric() or "euclidean")
            if self.affinity == "nearest_neighbors":
                return neighbour_matrix(self._locate(X, count).indices)
            settings = (kernel_params or {}) | ({} if callable(self.affinity) else named)
            matrix = kernel_matrix(X, self.affinity, settings | {"filter_params": True})
        if not 0 <= matrix.min() <= matrix.max() < np.inf:
            raise GraphcutError(
                f"the affinity {self.affinity!r} has negative or infinite values, for which a "
                "Laplacian is not defined; use 'rbf' or 'nearest_neighbors'"
            )
        return matrix

    def _blend(self, X: Any) -> csr_array:
        """A row per new point, with the share of each training point in it; none without links."""
        check_is_fitted(self)
        X = self._checked(X, fitting=False)
        indices, distances = self._locate(X, _VOTERS)
        if self.affinity in PRECOMPUTED:
            own = self._training_rows.find(X)
            indices[own >= 0], distances[own >= 0] = own[own >= 0, None], 0
        least = distances.min(axis=1, keepdims=True)
        shares = np.divide(least, distances, np.ones(distances.shape), where=distances > least) ** 2
        shares *= np.isfinite(least) / shares.sum(axis=1, keepdims=True)
        starts = np.arange(len(indices) + 1) * indices.shape[1]
        return csr_array((shares.ravel(), indices.ravel(), starts), (len(indices), self._n_samples))

    def _refuse_unused(self, reason: str, *names: str) -> None:
        """Raise if any of these parameters is not at its default."""
        for name in names:
            if getattr(self, name) != signature(type(self).__init__).parameters[name].default:
                raise GraphcutError(f"{reason} has no use for {name}; leave it at its default")
