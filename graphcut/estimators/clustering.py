"""Spectral clustering, Leiden and density peaks as scikit-learn clusterers."""

from contextlib import nullcontext
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array
from sklearn.base import ClusterMixin

import graphcut
from graphcut._kernels.csr import Floats
from graphcut._runtime.parallel import limit_threads
from graphcut._runtime.progress import listening, notebook_progress
from graphcut._runtime.randomness import DEFAULT_SEED, Seed
from graphcut.errors import GraphcutError, require_choice, require_integer
from graphcut.estimators.affinities import Matrix, affinity_graph, eigenmap
from graphcut.estimators.base import NEIGHBOURS, PRECOMPUTED, PointEstimator
from graphcut.methods.registry import Method, named_method
from graphcut.points.similarity import DEFAULT_NEIGHBORS
from graphcut.results.partition import Partition
from graphcut.spectral import ROUGH, choose_accuracy
from graphcut.spectral.rounding import round_embedding

_ROUNDINGS = {"kmeans": "kmeans", "discretize": "discretize", "cluster_qr": "qr"}
_OF_EIGENMAPS = "n_components", "assign_labels", "eigen_tol", "eigen_solver", "n_init"
_OF_KERNELS = "gamma", "degree", "coef0", "kernel_params"


class PointClusterer(ClusterMixin, PointEstimator):  # type: ignore[misc]
    """Fitting sets `labels_` and `n_clusters_`."""

    def predict(self, X: Any) -> NDArray[np.int64]:
        """The cluster of each new point: the one that weighs most among its nearest.

        A row of affinities without any link gets −1.
        """
        shares = self._memberships(X)
        strongest = np.asarray(shares.argmax(axis=1), np.int64).ravel()  # a column, in SciPy 1.13
        return np.where(shares.sum(axis=1) > 0, strongest, -1)

    def transform(self, X: Any) -> Floats:
        """For each new point, the share of each cluster among its nearest. Each row sums to 1.

        A row of affinities without any link gets equal shares.
        """
        shares = self._memberships(X).toarray()
        return np.where(shares.any(axis=1, keepdims=True), shares, 1 / self.n_clusters_)

    def _memberships(self, X: Any) -> csr_array:
        blend, n = self._blend(X), len(self.labels_)
        return blend @ csr_array((np.ones(n), self.labels_, np.arange(n + 1)))

    def _asked_k(self, X: Matrix) -> int | None:
        if self.n_clusters in (None, "auto"):
            return None
        if (k := require_integer("n_clusters", self.n_clusters, 1)) > X.shape[0]:
            raise GraphcutError(f"n_samples={X.shape[0]} is below n_clusters={k}; lower n_clusters")
        return k

    def _cluster(
        self, X: Matrix, shaping: dict[str, Any], k: int | None, **options: Any
    ) -> Partition:
        """`shaping` has the keywords of `from_points`, and `options` those of `cluster`."""
        graph = graphcut.from_points(X, **shaping)
        self._locate = graph.cloud.locate
        return graphcut.cluster(graph, k, seed=self._seed(), **options)

    def _keep(self, labels: NDArray[Any]) -> Self:
        self.labels_ = labels.astype(np.int64)
        self.n_clusters_ = self._n_features_out = int(labels.max()) + 1
        self._n_samples = len(labels)
        return self


class SpectralClustering(PointClusterer):
    """scikit-learn's `SpectralClustering`, with its parameters and defaults, and two more.

    It rounds the first solutions of Lf = λDf, or minimises Ncut = Σ W(A, Ā) / vol(A) itself. A
    parameter that the `method` or the affinity "auto" has no use for is an error. Fitting sets
    `labels_`, `n_clusters_` and `affinity_matrix_`.

    Args:
        n_clusters: The number of clusters. `None` or "auto" chooses it.
        eigen_solver: Every choice gets graphcut's.
        n_components: The number of eigenvectors; by default `n_clusters`.
        random_state: The seed.
        n_init: The most starts that k-means makes.
        gamma: The coefficient of "rbf" and scikit-learn's other kernels.
        affinity: Any of scikit-learn's, or "auto": the graph of `from_points`, which needs no
            `gamma` or scaled columns.
        n_neighbors: The neighbours of each point, where the affinity is a graph of those.
        eigen_tol: The bound on the eigenvectors' residuals.
        assign_labels: "kmeans", "discretize" or "cluster_qr".
        degree: The degree of the polynomial kernel.
        coef0: The constant term of the polynomial and sigmoid kernels.
        kernel_params: The keywords of a kernel that is a function.
        n_jobs: A cap on all threads. `None` uses every core.
        verbose: Whether to print the steps.
        method: Any method of `partition` or `communities`, which splits the affinity graph, or of
            `cluster`, such as "self-tuning", which builds its own. "auto" is "spectral", but
            "multilevel" on nearest neighbours, unless `n_components`, `assign_labels` or
            `eigen_tol` asks for eigenvectors.
        metric: "euclidean", "manhattan" or "cosine", by which neighbours are found.

    Examples:
        >>> from graphcut.estimators import SpectralClustering
        >>> points = [[0, 0], [0, 1], [1, 0], [4, 4], [4, 5], [5, 4]]
        >>> model = SpectralClustering(2, random_state=0).fit(points)
        >>> model.predict([[0.4, 0.4], [5, 5]]).tolist() == model.labels_[[0, 5]].tolist()
        True

    References:
        - Shi and Malik (2000). Normalized cuts and image segmentation.
    """

    def __init__(
        self,
        n_clusters: int | str | None = 8,
        *,
        eigen_solver: str | None = None,
        n_components: int | None = None,
        random_state: Seed = None,
        n_init: int = 10,
        gamma: float = 1.0,
        affinity: Any = "rbf",
        n_neighbors: int = 10,
        eigen_tol: float | str = "auto",
        assign_labels: str = "kmeans",
        degree: float = 3,
        coef0: float = 1,
        kernel_params: dict[str, Any] | None = None,
        n_jobs: int | None = None,
        verbose: bool = False,
        method: str = "auto",
        metric: str | None = None,
    ) -> None:
        self.n_clusters = n_clusters
        self.eigen_solver = eigen_solver
        self.n_components = n_components
        self.random_state = random_state
        self.n_init = n_init
        self.gamma = gamma
        self.affinity = affinity
        self.n_neighbors = n_neighbors
        self.eigen_tol = eigen_tol
        self.assign_labels = assign_labels
        self.degree = degree
        self.coef0 = coef0
        self.kernel_params = kernel_params
        self.n_jobs = n_jobs
        self.verbose = verbose
        self.method = method
        self.metric = metric

    @notebook_progress()
    def fit(self, X: Any, y: Any = None) -> Self:
        """Cluster the rows of `X`, or the nodes of a precomputed matrix."""
        X = self._checked(X, fitting=True)
        method = named_method(self._usual_method() if self.method == "auto" else self.method)
        if self.eigen_solver is not None:
            require_choice("eigen_solver", self.eigen_solver, ("arpack", "lobpcg", "amg"))
        threads = self.n_jobs if (self.n_jobs or 0) > 0 else None
        with limit_threads(threads), listening(print) if self.verbose else nullcontext():
            return self._keep(self._labels(X, method))

    def _labels(self, X: Matrix, method: Method) -> NDArray[Any]:
        if self.method not in ("auto", "spectral"):
            self._refuse_unused(f"method {method.name!r}", *_OF_EIGENMAPS)
        if method.needs_points or self.affinity == "auto":
            self._refuse_unused("the graph of from_points", *_OF_KERNELS)
        if method.needs_points:
            if self.affinity in PRECOMPUTED:
                raise GraphcutError(
                    f"method {method.name!r} needs points, not a precomputed matrix"
                )
            if self.affinity != "auto":
                self._refuse_unused(f"method {method.name!r}", "affinity")
            neighbors = None if self.n_neighbors == DEFAULT_NEIGHBORS else self.n_neighbors
            shaping = {"neighbors": neighbors, "metric": self._metric()}
            found = self._cluster(X, shaping, self._asked_k(X), method=method.name)
            self.affinity_matrix_ = found.graph.to_scipy()
            return found.labels
        k, seed = self._asked_k(X), self._seed()
        named = {"gamma": self.gamma, "degree": self.degree, "coef0": self.coef0}
        matrix = self.affinity_matrix_ = self._fit_affinity(X, self.kernel_params, **named)
        verb = "communities" if "communities" in method.verbs else "partition"
        if k is None and verb == "partition":
            k = self._choose_k(X, seed)
        if k is not None and method.name == "spectral":
            return self._rounded_eigenmap(k, np.random.default_rng(seed))
        pure = {"min_size": 1} if method.name == "multilevel" else {}  # small clusters count
        split = getattr(graphcut, verb)(
            affinity_graph(matrix), k, method=method.name, seed=seed, **pure
        )
        return np.asarray(split.labels)

    def _usual_method(self) -> str:
        """On a graph of neighbours, minimising Ncut itself is faster and finds truer clusters."""
        tuned = (self.n_components, self.assign_labels, self.eigen_tol) != (None, "kmeans", "auto")
        return "multilevel" if self.affinity in NEIGHBOURS and not tuned else "spectral"

    def _choose_k(self, X: Matrix, seed: int) -> int:
        if self.affinity not in PRECOMPUTED:
            return graphcut.cluster(X, metric=self._metric(), seed=seed).k
        # Without points there is only the eigengap. A root evens out the growth of the gaps.
        graph = affinity_graph(self.affinity_matrix_)
        count = len(graphcut.estimate_k(graph, "eigengap", seed=seed).eigenvalues)
        gaps = np.diff(graphcut.spectrum(graph, count, tol=1e-8, seed=seed).values.clip(0) ** 0.25)
        return 2 + int(gaps[1:].argmax()) if count > 2 else 1

    def _rounded_eigenmap(self, k: int, rng: np.random.Generator) -> NDArray[Any]:
        rounding = _ROUNDINGS[require_choice("assign_labels", self.assign_labels, _ROUNDINGS)]
        count = require_integer("n_components", self.n_components or k, 1)
        tol: Any = None if self.eigen_tol == "auto" else self.eigen_tol or np.finfo(float).eps
        points = eigenmap(self.affinity_matrix_, count, rng, choose_accuracy(tol, ROUGH))
        k = k if rounding == "kmeans" else count  # the others make a cluster of each component
        return round_embedding(points, k, rounding, rng, require_integer("n_init", self.n_init, 1))


class Leiden(PointClusterer):
    """The communities of a neighbour graph, at a resolution that a grid search can tune.

    It maximises Σ W(A, A) / vol(V) − resolution · (vol(A) / vol(V))² on the graph of `from_points`
    with the kernel "rank". Fitting sets `labels_`, `n_clusters_` and `affinity_matrix_`.

    Args:
        resolution: Higher gives more and smaller clusters.
        n_neighbors: The neighbours of each point. The nearer ones weigh more.
        metric: As in `from_points`.
        scale: As in `from_points`.
        random_state: The seed.

    Examples:
        >>> from graphcut.estimators import Leiden
        >>> from sklearn.datasets import load_digits
        >>> points = load_digits().data
        >>> Leiden(0.1).fit(points).n_clusters_ < 10 < Leiden(3).fit(points).n_clusters_
        True

    References:
        - Traag, Waltman and van Eck (2019). From Louvain to Leiden: guaranteeing well-connected
          communities.
    """

    def __init__(
        self,
        resolution: float = 1.0,
        *,
        n_neighbors: int = 30,
        metric: str | None = None,
        scale: str | None = None,
        random_state: Seed = DEFAULT_SEED,
    ) -> None:
        self.resolution = resolution
        self.n_neighbors = n_neighbors
        self.metric = metric
        self.scale = scale
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """Cluster the rows of `X`."""
        X = self._checked(X, fitting=True)
        shaping = {"neighbors": self.n_neighbors, "metric": self.metric, "scale": self.scale}
        shaping["kernel"] = "rank"
        found = self._cluster(X, shaping, None, method="leiden", resolution=self.resolution)
        self.affinity_matrix_ = found.graph.to_scipy()
        return self._keep(found.labels)


class DensityPeaks(PointClusterer):
    """Clusters around points that are dense and far from denser ones.

    It is `cluster(X, n_clusters, method="density-peaks")`. A centre has a high density ρ, and a
    high distance δ to the nearest denser point. Fitting sets `labels_`, `n_clusters_`, `rho_`,
    `delta_`, `outliers_`, `embedding_` and `cluster_centers_indices_`.

    Args:
        n_clusters: The number of clusters. By default it finds that itself.
        n_neighbors: As `neighbors` in `from_points`.
        metric: As in `from_points`.
        scale: As in `from_points`.
        random_state: The seed.

    Examples:
        >>> from graphcut.estimators import DensityPeaks
        >>> from sklearn.datasets import make_blobs
        >>> points, _ = make_blobs(300, centers=[[0, 0], [9, 0], [0, 9]], random_state=0)
        >>> DensityPeaks().fit(points).n_clusters_
        3

    References:
        - Rodriguez and Laio (2014). Clustering by fast search and find of density peaks.
    """

    def __init__(
        self,
        n_clusters: int | str | None = None,
        *,
        n_neighbors: int | None = None,
        metric: str | None = None,
        scale: str | None = None,
        random_state: Seed = DEFAULT_SEED,
    ) -> None:
        self.n_clusters = n_clusters
        self.n_neighbors = n_neighbors
        self.metric = metric
        self.scale = scale
        self.random_state = random_state

    def fit(self, X: Any, y: Any = None) -> Self:
        """Cluster the rows of `X`."""
        shaping = {"neighbors": self.n_neighbors, "metric": self.metric, "scale": self.scale}
        X = self._checked(X, fitting=True)
        found = self._cluster(X, shaping, self._asked_k(X), method="density-peaks")
        details = found.details
        self.rho_, self.delta_, self.outliers_ = details.rho, details.delta, details.outliers
        self.embedding_, self.cluster_centers_indices_ = details.embedding, details.centers
        return self._keep(found.labels)
