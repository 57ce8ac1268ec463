"""Laplacian eigenmaps as a scikit-learn transformer."""

from typing import Any, Self

import numpy as np
from sklearn.metrics.pairwise import KERNEL_PARAMS
from sklearn.utils.extmath import svd_flip
from sklearn.utils.validation import check_is_fitted

from graphcut._kernels.csr import Flags, Floats, Indices
from graphcut._runtime.progress import notebook_progress
from graphcut._runtime.randomness import DEFAULT_SEED, Seed
from graphcut.errors import GraphcutError, require_integer
from graphcut.estimators.affinities import Matrix, affinity_components, eigenmap, neighbour_sums
from graphcut.estimators.base import NEIGHBOURS, PointEstimator
from graphcut.estimators.precomputed import link_shares
from graphcut.graph.adjacency import quotients
from graphcut.spectral import THREE_DIGITS
from graphcut.spectral.embedding import embed_components

_LEAST_KEPT = 1e-3  # nearer 0, the solver's three digits of λ leave none of 1 − λ


class LaplacianEigenmaps(PointEstimator):
    """Coordinates that keep neighbours close: the first solutions of Lf = λDf after the constant.

    Fitting sets `embedding_` and `affinity_matrix_`; `transform` places new points among their
    neighbours. Components are treated as in `embed`.

    Args:
        n_components: The number of coordinates.
        affinity: As in `SpectralClustering`.
        gamma: The coefficient of a kernel; by default scikit-learn's.
        n_neighbors: The neighbours of each point.
        metric: "euclidean", "manhattan" or "cosine", by which those are found.
        random_state: The seed.

    Examples:
        >>> import numpy as np
        >>> from graphcut.estimators import LaplacianEigenmaps
        >>> line = np.arange(50.0)[:, None]
        >>> ends = LaplacianEigenmaps(1).fit(line).transform([[0.5], [48.5]])
        >>> bool(ends[0, 0] * ends[1, 0] < 0)
        True

    References:
        - Belkin and Niyogi (2003). Laplacian eigenmaps for dimensionality reduction and data
          representation.
    """

    def __init__(
        self,
        n_components: int = 2,
        *,
        affinity: Any = "nearest_neighbors",
        gamma: float | None = None,
        n_neighbors: int = 10,
        metric: str | None = None,
        random_state: Seed = DEFAULT_SEED,
    ) -> None:
        self.n_components = n_components
        self.affinity = affinity
        self.gamma = gamma
        self.n_neighbors = n_neighbors
        self.metric = metric
        self.random_state = random_state

    @notebook_progress()
    def fit(self, X: Any, y: Any = None) -> Self:
        """Embed the rows of `X`."""
        X, rng = self._checked(X, fitting=True), np.random.default_rng(self._seed())
        if (dimensions := require_integer("n_components", self.n_components, 1)) >= X.shape[0]:
            raise GraphcutError(f"{X.shape[0]} points span fewer dimensions; lower n_components")
        matrix = self.affinity_matrix_ = self._fit_affinity(X, gamma=self.gamma)
        if "gamma" not in KERNEL_PARAMS.get(self.affinity, ()):
            self._refuse_unused(f"the affinity {self.affinity!r}", "gamma")
        if self.affinity not in ("auto", *NEIGHBOURS):
            self._refuse_unused(f"the affinity {self.affinity!r}", "n_neighbors")

        def own_eigenmap(keep: Flags, count: int) -> Floats:
            part = matrix if keep.all() else matrix[np.ix_(keep, keep)]
            return eigenmap(part, count + 1, rng, THREE_DIGITS)[:, 1:]

        component = affinity_components(matrix)
        vectors = embed_components(component, dimensions, own_eigenmap)
        self.embedding_: Floats = svd_flip(vectors, None)[0]
        if self.affinity == "precomputed":
            self._stretched = _stretched(matrix, component, self.embedding_)
        self._n_samples, self._n_features_out = self.embedding_.shape
        return self

    def fit_transform(self, X: Any, y: Any = None) -> Floats:
        """Embed the rows of `X`, and return their coordinates."""
        return self.fit(X).embedding_.copy()

    def transform(self, X: Any) -> Floats:
        """The coordinates of new points. A row of affinities without any link lies at 0."""
        if self.affinity != "precomputed":
            return np.asarray(self._blend(X) @ self.embedding_)
        check_is_fitted(self)
        rows = self._checked(X, fitting=False)
        own = self._training_rows.find(rows)
        extended = link_shares(rows) @ self._stretched
        return np.where(own[:, None] >= 0, self.embedding_[own], extended)


def _stretched(matrix: Matrix, component: Indices, points: Floats) -> Floats:
    """Coordinates whose mean over a point's neighbours is that point's own (Nyström's formula).

    The mean of an eigenvector over the neighbours is 1 − λ times the own entry.
    """
    degrees = neighbour_sums(matrix, np.ones((len(points), 1)))

    def ratios(above: Floats, below: Floats) -> Floats:
        """Of the sums over each point's component, column by column."""
        sums = np.zeros((2, component.max() + 1, above.shape[1]))
        np.add.at(sums[0], component, above)
        np.add.at(sums[1], component, below)
        return quotients(*sums.reshape(2, -1)).reshape(sums.shape[1:])[component]

    centres = ratios(degrees * points, degrees)
    offsets = points - centres
    kept = ratios(offsets * neighbour_sums(matrix, offsets), degrees * offsets**2)
    return centres + offsets / np.where(np.abs(kept) > _LEAST_KEPT, kept, 1)
