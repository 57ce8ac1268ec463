"""`SpectralClustering` against scikit-learn's class, with the same parameters."""

import warnings
from collections.abc import Iterator
from time import perf_counter

from sklearn import cluster
from sklearn.datasets import load_digits, make_blobs, make_circles, make_moons
from sklearn.metrics import adjusted_rand_score

from benchmarks.harness import Settings
from benchmarks.tables import duration, header, row
from graphcut.estimators import SpectralClustering

NEIGHBOURS = {"affinity": "nearest_neighbors"}


def _cases() -> Iterator[tuple]:
    def blobs(n, axes, spread):
        return make_blobs(n, axes, centers=6, cluster_std=spread, random_state=7)

    yield "digits", load_digits(return_X_y=True), {"gamma": 1e-3}
    yield "blobs", blobs(3000, 2, 1), {"gamma": 1}
    yield "moons", make_moons(3000, noise=0.08, random_state=7), {"gamma": 20}
    yield "digits", load_digits(return_X_y=True), NEIGHBOURS
    yield "circles", make_circles(20_000, noise=0.07, factor=0.5, random_state=7), NEIGHBOURS
    yield "blobs", blobs(30_000, 2, 1), NEIGHBOURS
    yield "blobs", blobs(10_000, 16, 4), NEIGHBOURS


def _fit(kind: type, points, truth, repeats: int, **options) -> tuple[float, float]:
    """The best time, and the ARI."""
    model, times = kind(len(set(truth)), random_state=0, **options), []
    for _ in range(repeats):
        start = perf_counter()
        with warnings.catch_warnings(action="ignore"):
            labels = model.fit_predict(points)
        times.append(perf_counter() - start)
    return min(times), adjusted_rand_score(truth, labels)


def spectral_clustering(settings: Settings) -> Iterator[str]:
    titles = "our ARI", "our time", "scikit-learn's ARI", "scikit-learn's time", "speed-up"
    yield from header("points", "rows", "columns", "affinity", *titles)
    for name, (points, truth), options in _cases():
        ours = _fit(SpectralClustering, points, truth, 1 + settings.repeats, **options)
        solvers = "arpack", "lobpcg", *["amg"] * (options is NEIGHBOURS)
        theirs = min(
            _fit(
                cluster.SpectralClustering,
                points,
                truth,
                settings.repeats,
                eigen_solver=solver,
                **options,
            )
            for solver in solvers
        )
        sizes = (f"{size:,}" for size in points.shape)
        figures = (at for time, ari in (ours, theirs) for at in (f"{ari:.3f}", duration(time)))
        affinity = options.get("affinity", "rbf")
        yield row(name, *sizes, affinity, *figures, f"{theirs[0] / ours[0]:.1f}")
