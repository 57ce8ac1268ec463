"""`cluster` on embeddings, text and images, and its neighbour search against libraries'."""

import random
import subprocess
import sys
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import numpy as np
from scipy.sparse import issparse, triu
from sklearn.cluster import KMeans, SpectralClustering
from sklearn.metrics import adjusted_rand_score
from sklearn.neighbors import NearestNeighbors, kneighbors_graph

import graphcut
from benchmarks import point_sets
from benchmarks.harness import Settings, against, measurements
from benchmarks.measuring import WARM_UP_GRAPH, Case, Measurement, measure
from benchmarks.suites.points import CASE, SOLVERS
from benchmarks.tables import duration, table

NEIGHBOURS = 30


def without_k(settings: Settings) -> Iterator[str]:
    methods = {"graphcut": lambda points, _: graphcut.cluster(points).labels, "Leiden": _leiden}
    return _table(settings, methods, timed_against=["Leiden"])


def with_k(settings: Settings) -> Iterator[str]:
    methods = {
        "graphcut": lambda points, k: graphcut.cluster(points, k).labels,
        "k-means": lambda points, k: KMeans(k, n_init=10, random_state=0).fit_predict(points),
        **{f"spectral, {solver}": partial(_spectral, solver=solver) for solver in SOLVERS},
    }
    return _table(settings, methods, timed_against=list(methods)[2:])


def _table(settings: Settings, methods: dict, timed_against: list[str]) -> Iterator[str]:
    """ARI and time from the raw rows. A peer that was stopped anywhere has no mean."""
    rows, tuned_on, kinds = {}, point_sets.wide_names(), {"tuned on": [], "held out": []}
    for name in settings.names(tuned_on, is_absent=lambda _: False):
        points, truth = point_sets.load_wide(name)
        results = {title: _measure(settings, method, name) for title, method in methods.items()}
        rows[Path(name).stem, *(f"{size:,}" for size in points.shape), len(set(truth))] = results
        kinds["tuned on" if name in tuned_on else "held out"].append(results)
    means = []
    for kind, sets in kinds.items():
        if sets:
            scores = [[results[title].quality for results in sets] for title in methods]
            ratios = [against(at["graphcut"], [*map(at.get, timed_against)]) for at in sets]
            cells = ("" if None in at else f"{np.mean(at):.3f}" for at in scores)
            means.append([kind, *cells, f"{geometric_mean(at.speed_up for at in ratios):.1f}"])
    yield from table("Means:", ["sets", *(f"ARI, {at}" for at in methods), "speed-up"], means)
    titles = "points", "rows", "columns", "classes"
    yield from measurements(titles, rows, "ARI", is_detail=True, timed_against=timed_against)


def _measure(settings: Settings, method, name: str) -> Measurement:
    def prepare(case: Case):
        points, truth = point_sets.load_wide(name)
        if case.name == WARM_UP_GRAPH:
            return partial(method, points[:: len(truth) // 700 + 1], 5)
        return partial(method, points, len(set(truth)))

    def judge(_: Case, labels) -> float:
        return adjusted_rand_score(point_sets.load_wide(name)[1], labels)

    return measure(prepare, CASE, judge, settings.repeats, settings.cap)


def _neighbour_graph(points):
    metric = "cosine" if issparse(points) else "euclidean"
    arcs = kneighbors_graph(points, 15, metric=metric, n_jobs=-1 if issparse(points) else None)
    return (arcs + arcs.T) / 2


def _leiden(points, _):
    import igraph

    edges = triu(_neighbour_graph(points)).tocoo()
    random.seed(0)
    graph = igraph.Graph(points.shape[0], zip(edges.row.tolist(), edges.col.tolist(), strict=True))
    return graph.community_leiden("modularity").membership


def _spectral(points, k, solver):
    options = {"affinity": "precomputed", "eigen_solver": solver, "random_state": 0}
    return SpectralClustering(k, **options).fit_predict(_neighbour_graph(points))


def neighbours(settings: Settings) -> Iterator[str]:
    """Each index finds 30 neighbours of every row, among the 64 coordinates that `cluster` uses."""
    own = "mnist-5k", "stackoverflow-tfidf", "fashion-60k", "mixture"
    names, recalls, times = settings.names(own, is_absent=lambda _: False), [], []
    sets = [_coordinates(name) for name in names]
    samples = [points[:: len(points) // 1000] for points in sets]
    exact = [
        NearestNeighbors(n_neighbors=NEIGHBOURS + 1).fit(points).kneighbors(sample)[1]
        for points, sample in zip(sets, samples, strict=True)
    ]
    for title, search in INDEXES.items():
        is_repeatable = np.array_equal(search(sets[1]), search(sets[1]))
        recalls.append([title])
        times.append([title])
        for points, truth in zip(sets, exact, strict=True):
            began = time.perf_counter()
            found = search(points)[:: len(points) // 1000]
            seconds = time.perf_counter() - began
            recall = (found[:, :, None] == truth[:, None]).any(axis=1).mean()
            recalls[-1].append(f"{recall:.3f}")
            times[-1].append(duration(seconds))
        recalls[-1].append("yes" if is_repeatable else "no")
        times[-1].append(duration(_start_up(title)))
    yield from table("Recall:", ["index", *names, "repeatable"], recalls)
    yield from table("Time:", ["index", *names, "start-up"], times)


def _coordinates(name: str):
    points = (
        point_sets.wide_mixture(250_000, 500) if name == "mixture" else point_sets.load_wide(name)
    )
    rows = graphcut.from_points(points[0], neighbors=1).cloud.space.rows
    return np.ascontiguousarray(rows, np.float32)


def _start_up(title: str) -> float:
    """The first search of a process, on 2,000 rows. NumPy, SciPy and Numba are loaded already."""
    program = f"""
import time, numba, numpy
from benchmarks.suites.wide import INDEXES
numba.njit(lambda: 0)()
points, began = numpy.random.default_rng(0).random((2000, 64), numpy.float32), time.perf_counter()
INDEXES[{title!r}](points)
print(time.perf_counter() - began)"""
    return float(subprocess.check_output([sys.executable, "-c", program]))


def _cells(points):
    from graphcut.points.neighbours import Space

    return Space(points).nearest(points, NEIGHBOURS + 1).indices


def _faiss(points, kind: str, settings: str):
    import faiss

    index = faiss.index_factory(points.shape[1], kind.format(lists=int(len(points) ** 0.5)))
    faiss.ParameterSpace().set_index_parameters(index, settings)
    index.train(points)
    index.add(points)
    return index.search(points, NEIGHBOURS + 1)[1]


def _hnswlib(points):
    import hnswlib

    index = hnswlib.Index("l2", points.shape[1])
    index.init_index(len(points), M=12, ef_construction=40)
    index.add_items(points)
    index.set_ef(40)
    return index.knn_query(points, NEIGHBOURS + 1)[0]


def _usearch(points):
    from usearch.index import Index

    index = Index(
        ndim=points.shape[1], metric="l2sq", connectivity=12, expansion_add=40, expansion_search=40
    )
    index.add(np.arange(len(points)), points)
    return index.search(points, NEIGHBOURS + 1).keys


def _pynndescent(points):
    from pynndescent import NNDescent

    return NNDescent(points, n_neighbors=NEIGHBOURS + 1, random_state=0).neighbor_graph[0]


INDEXES = {
    "graphcut": _cells,
    "faiss IVF, 4 lists": partial(_faiss, kind="IVF{lists},Flat", settings="nprobe=4"),
    "faiss IVF, 12 lists": partial(_faiss, kind="IVF{lists},Flat", settings="nprobe=12"),
    "faiss HNSW": partial(_faiss, kind="HNSW12", settings="efSearch=40"),
    "hnswlib": _hnswlib,
    "usearch": _usearch,
    "pynndescent": _pynndescent,
}
