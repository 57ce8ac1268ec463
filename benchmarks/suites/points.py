"""`cluster` and `segment` against scikit-learn's spectral clustering."""

import warnings
from collections.abc import Iterator
from functools import partial
from itertools import product

import numpy as np
import polars as pl
from sklearn.cluster import SpectralClustering, spectral_clustering
from sklearn.datasets import make_blobs
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import scale as standardised

import graphcut
from benchmarks import point_sets
from benchmarks.harness import Settings, measurements
from benchmarks.measuring import WARM_UP_GRAPH, Case, Measurement, measure
from benchmarks.tables import header, row, table
from graphcut.api.images import cut_pixels
from graphcut.graph import Graph
from graphcut.points.pixels import pixel_graph

SEEDS = range(100, 103)  # the defaults were chosen on seeds below 100
SOLVERS = ("amg", "lobpcg", "arpack")
SPEED = {
    "few moons": (1000, lambda n: point_sets.moons(np.random.default_rng(100), n)),
    "moons": (100_000, lambda n: point_sets.moons(np.random.default_rng(100), n)),
    "touching blobs": (100_000, lambda n: point_sets.touching_blobs(np.random.default_rng(100), n)),
    "24 dimensions": (
        30_000,
        lambda n: make_blobs(n, 24, centers=8, cluster_std=5, random_state=9),
    ),
}
SCALE = {
    "2 dimensions": (1_000_000, SPEED["touching blobs"][1]),
    **{
        f"128 dimensions, {n // 500:,} clusters": (
            n,
            lambda n: point_sets.wide_mixture(n, n // 500),
        )
        for n in (250_000, 500_000, 1_000_000)
    },
}


def quality(settings: Settings) -> Iterator[str]:
    """Mean ARI with k given. The peer gets the one setting that is best over all rows."""
    warnings.simplefilter("ignore")
    groups = {name: [point_sets.draw(name, seed) for seed in SEEDS] for name in point_sets.FAMILIES}
    groups["iris, wdbc, digits"] = list(map(point_sets.load, point_sets.TABLES))
    groups["shared sets"] = list(map(point_sets.load, point_sets.shared_names()))

    def means(method) -> list[float]:
        return [
            np.mean([_ari(y, method(points, y.max() + 1)) for points, y in sets])
            for sets in groups.values()
        ]

    ours = means(lambda points, k: graphcut.cluster(points, k).labels)
    peers = {
        f"{count} neighbours, {'standardised' if rescale else 'raw'}": means(
            partial(_peer, count=count, rescale=rescale)
        )
        for count, rescale in product((10, 20), (False, True))
    }
    sizes = [len(sets) for sets in groups.values()]
    best = max(peers, key=lambda name: np.dot(peers[name], sizes))
    yield from header("points", "sets", "graphcut", f"scikit-learn: {best}")
    for name, size, *scores in zip(groups, sizes, ours, peers[best], strict=True):
        yield row(name, size, *(f"{score:.3f}" for score in scores))
    yield row(
        "all", sum(sizes), *(f"{np.average(at, weights=sizes):.3f}" for at in (ours, peers[best]))
    )


def counts(settings: Settings) -> Iterator[str]:
    shared = {name: point_sets.load(name) for name in point_sets.shared_names()}
    drawn = {at: point_sets.draw(*at) for at in product(point_sets.FAMILIES, SEEDS)}
    totals, misses = [], []
    for title, sets in ("shared sets", shared), ("generated", drawn):
        found = [
            (name, graphcut.cluster(points).k, y.max() + 1) for name, (points, y) in sets.items()
        ]
        wrong = [(name, k, true) for name, k, true in found if k != true]
        totals.append([title, len(sets), len(sets) - len(wrong)])
        misses += wrong * (sets is shared)
    yield from table("", ["points", "sets", "sets where k is right"], totals)
    yield from table("The misses among the shared sets:", ["set", "k chosen", "classes"], misses)


def speed(settings: Settings) -> Iterator[str]:
    rows = {}
    for name, (n, draw) in SPEED.items():
        peers = {solver: partial(_peer, eigen_solver=solver, **_FAST) for solver in SOLVERS}
        results = {at: _measure(settings, peers[at], draw, n, settings.cap) for at in peers}
        ours = _measure(settings, _cluster, draw, n)
        rows[name, f"{n:,}"] = {"graphcut": ours} | results
    return measurements(["points", "rows"], rows, "ARI", timed_against=SOLVERS)


def scale(settings: Settings) -> Iterator[str]:
    methods = {"k given": _cluster, "k chosen": _cluster_without_k}
    rows = {
        (name, f"{n:,}"): {at: _measure(settings, methods[at], draw, n) for at in methods}
        for name, (n, draw) in SCALE.items()
    }
    return measurements(["points", "rows"], rows, "ARI")


def image(settings: Settings) -> Iterator[str]:
    """Ncut of six segments of a megapixel. The peer is handed our graph, off the clock."""

    def pixels(case: Case):
        return point_sets.photo(50 if case.name == WARM_UP_GRAPH else 1000).astype(np.float32)

    def graph(case: Case) -> Graph:
        return Graph(csr := pixel_graph(pixels(case), None, 1), np.arange(csr.n_nodes))

    def peer(case: Case, solver: str):
        options = {"n_clusters": 6, "assign_labels": "cluster_qr", "random_state": 0}
        return partial(spectral_clustering, graph(case).to_scipy(), eigen_solver=solver, **options)

    run = partial(measure, case=CASE, judge=lambda case, parts: graphcut.ncut(graph(case), parts))
    ours = run(lambda case: partial(cut_pixels, pixels(case), 6), repeats=settings.repeats)
    theirs = run(partial(peer, solver="amg"), repeats=1, cap=settings.cap)
    rows = {("photograph",): {"graphcut": ours, "amg": theirs}}
    return measurements(["image"], rows, "Ncut", timed_against=["amg"])


_FAST = {"assign_labels": "cluster_qr", "n_jobs": -1}
CASE = Case("grid-1k")  # its graph is not used; the name tells the real run from the warm-up


def _cluster(points, k):
    return graphcut.cluster(points, k).labels


def _cluster_without_k(points, _):
    return graphcut.cluster(points).labels


def _peer(points, k, count=10, rescale=False, **options):
    if isinstance(points, pl.DataFrame):
        points = points.to_dummies(pl.selectors.string()).fill_null(strategy="mean").to_numpy()
    options |= {"affinity": "nearest_neighbors", "n_neighbors": count, "random_state": 0}
    return SpectralClustering(k, **options).fit_predict(standardised(points) if rescale else points)


def _ari(truth, labels) -> float:
    return adjusted_rand_score(truth[truth >= 0], labels[truth >= 0])


def _measure(settings: Settings, method, draw, n: int, cap: float | None = None) -> Measurement:
    def prepare(case: Case):
        points, truth = draw(2000 if case.name == WARM_UP_GRAPH else n)
        return partial(method, points, truth.max() + 1)

    return measure(prepare, CASE, lambda _, labels: _ari(draw(n)[1], labels), settings.repeats, cap)
