"""The default way to cluster points: take candidates from two graphs, and judge them alike.

The density graph follows shapes and the valleys between them. The rank graph sees through the
noise of many dimensions, in which distances say little.
"""

from collections.abc import Callable, Iterator, Sequence
from functools import partial
from typing import TypeVar

import numpy as np

from graphcut._kernels.csr import CSR, Indices
from graphcut._runtime.parallel import parallel_map
from graphcut._runtime.progress import announce
from graphcut.labels.candidates import RUNNERS_UP, Candidate
from graphcut.multilevel.community.ladder import Ladder, exact_communities, modularity_level
from graphcut.points.cloud import Cloud, PointGraph
from graphcut.points.eigenmap import View
from graphcut.points.evidence import Clustering, Judge
from graphcut.points.normalized_cuts import least_ncut
from graphcut.points.similarity import bridged, neighbourhood_graph
from graphcut.spectral.rounding import round_embedding, unit_rows

_DENSITY_NEIGHBORS, _MOST_NEIGHBORS = 15, 30
_FEW_POINTS = 60  # fewer get fewer neighbours, in proportion
# Candidates hardly ever win on the rank graph in up to this many dimensions, nor without k on the
# density graph where neighbourhoods overlap less than this. So those searches are spared.
_FEW_DIMENSIONS, _LITTLE_OVERLAP = 3, 0.36
# Resolutions up to one for this many points, and to 2√n, are cheap and give clusters of about 20.
# Higher ones are tried only while the evidence stays near its best.
_POINTS_PER_RESOLUTION = 80
_STEP = 1.6
# Once some evidence is clear, a climb ends on this many falls in a row below that share of it.
_CLEAR_EVIDENCE, _PATIENCE, _FALLEN = 1.0, 2, 0.9
_LEAST_MEAN_SIZE = 3  # smaller clusters have too few links to be judged
_SMALL_SHARE = 1 / 4  # of the mean size of a cluster
_QUICK_POINTS = 1000  # among fewer, chance matters most and more searches are quick
_MANY_POINTS = 10_000  # among more, the graph that is built already and one run each will do
_NEAR_K = 0.05  # a k within this share of a better one is no news


Found = TypeVar("Found")
Search = Callable[[CSR, np.random.Generator], Iterator[Found]]


def choose_clusters(
    graph: PointGraph, rng: np.random.Generator
) -> tuple[Indices, tuple[Candidate, ...]]:
    """The clusters with the most evidence, at any resolution, and their k with its runners-up."""
    cloud, n = graph.cloud, graph.n_nodes
    if cloud.has_few_kinds or n == 1:
        return np.arange(n, dtype=np.uint32), (Candidate(n, np.nan),)
    announce("choosing k")
    judge = Judge.of(cloud, _neighbours(cloud, "density"), k_is_given=False)
    kernels = ["density"] if _has_few_dimensions(cloud) else ["rank"]
    if kernels == ["rank"] and judge.near.overlaps.mean() > _LITTLE_OVERLAP:
        kernels.append("density")
    search = partial(_at_any_resolution, judge)
    found = _run_searches(graph, [(kernel, search) for kernel in kernels], rng)
    found = found or [judge.weigh(np.zeros(n, np.uint32))]
    single = judge.single_cluster(rival=min(found, key=_by_evidence))
    best, *others = sorted([single, *found], key=_by_evidence)
    candidates = [Candidate(best.k, best.evidence)]
    for evidence, k, _ in others:
        if all(abs(k - listed.k) > _NEAR_K * listed.k for listed in candidates):
            candidates.append(Candidate(k, evidence))
    return best.labels, tuple(candidates[: 1 + RUNNERS_UP])


def split_clusters(graph: PointGraph, k: int, rng: np.random.Generator) -> Indices:
    """The k clusters with the most evidence."""
    cloud, n = graph.cloud, graph.n_nodes
    if k in (1, n):
        return np.arange(n, dtype=np.uint32) % np.uint32(k)
    announce("clustering")
    is_large = n > _MANY_POINTS
    by_ncut = partial(_by_ncut, cloud, k)
    by_modularity = partial(_by_modularity, k, "fast" if is_large else "default")
    searches: list[tuple[str | None, Search[Indices]]] = [
        (None if is_large else "density", by_ncut)
    ]
    if not _has_few_dimensions(cloud):
        searches.append(("rank", by_modularity))
        if n < _QUICK_POINTS:
            searches += [("density", by_modularity), ("shared", partial(_by_eigenvectors, k))]
    elif not is_large:  # without regard to density, sparse clusters stay whole
        searches.append(("shared", by_ncut))
    found = _run_searches(graph, searches, rng)
    if len(found) == 1:
        return found[0]
    judge = Judge.of(cloud, _neighbours(cloud, "density"), k_is_given=True)
    # Luck adds more to the evidence of an even split than to that of a small, distant cluster.
    weighed = map(judge.weigh, found)
    return max(weighed, key=lambda at: at.evidence - judge.single_cluster(at).evidence).labels


def neighbours_needed(cloud: Cloud) -> int:
    """How many neighbours the graphs take, so that one search finds them all."""
    return _DENSITY_NEIGHBORS if _has_few_dimensions(cloud) else _MOST_NEIGHBORS


def _run_searches(
    graph: PointGraph,
    searches: Sequence[tuple[str | None, Search[Found]]],
    rng: np.random.Generator,
) -> list[Found]:
    """What each search finds on the graph of its kernel.

    `None` stands for `graph` itself, which also serves all searches if the user shaped it.
    """
    cloud = graph.cloud

    def run(number: int) -> list[Found]:
        kernel, search = searches[number]
        if kernel and graph.is_default:
            csr = neighbourhood_graph(cloud, _neighbours(cloud, kernel), kernel)
        else:
            csr = bridged(graph.csr, cloud)
        return list(search(csr, streams[number]))

    streams = rng.spawn(len(searches))
    return [found for some in parallel_map(run, range(len(searches))) for found in some]


def _at_any_resolution(judge: Judge, graph: CSR, rng: np.random.Generator) -> Iterator[Clustering]:
    """From modularity's usual resolution both ways, until the evidence has clearly fallen."""
    n, best = graph.n_nodes, 0.0
    ladder = Ladder(
        modularity_level(graph), max(min(n / _POINTS_PER_RESOLUTION, 2 * n**0.5), 2), rng
    )
    for rungs in ladder.downwards(1, _STEP), ladder.upwards(1, _STEP):
        earlier, falls = -np.inf, 0
        for resolution, communities in rungs:
            if communities.count > max(n / _LEAST_MEAN_SIZE, 2):
                continue
            yield (found := judge.weigh(communities.labels))
            best = max(best, found.evidence)
            is_low = found.evidence < _FALLEN * best
            has_fallen = is_low and found.evidence < earlier and best > _CLEAR_EVIDENCE
            earlier, falls = found.evidence, (falls + 1) * has_fallen
            if falls == _PATIENCE or (is_low and resolution * _STEP > ladder.highest):
                break


def _by_ncut(cloud: Cloud, k: int, graph: CSR, rng: np.random.Generator) -> Iterator[Indices]:
    """The least Ncut. A small cluster in it may be mere outliers, so it needs a rival without any.

    In more than a few dimensions, the rank graph gives that one.
    """
    yield (labels := least_ncut(bridged(graph, cloud, most=k), k, 0, rng))
    smallest = int(_SMALL_SHARE * graph.n_nodes / k)
    if np.bincount(labels).min() < smallest and _has_few_dimensions(cloud):
        yield least_ncut(bridged(graph, cloud), k, smallest, rng)


def _by_modularity(k: int, effort: str, graph: CSR, rng: np.random.Generator) -> Iterator[Indices]:
    yield exact_communities(graph, k, effort, rng)


def _by_eigenvectors(k: int, graph: CSR, rng: np.random.Generator) -> Iterator[Indices]:
    """As by Ng, Jordan and Weiss (2002)."""
    points = unit_rows(View.of(graph, k, rng).eigenmap(k))
    yield round_embedding(points, k, "kmeans", rng, starts=2)


def _neighbours(cloud: Cloud, kernel: str) -> int:
    count = _DENSITY_NEIGHBORS if kernel == "density" else neighbours_needed(cloud)
    return max(int(count * min(len(cloud) / _FEW_POINTS, 1)), 2)


def _has_few_dimensions(cloud: Cloud) -> bool:
    return bool(cloud.space.rows.shape[1] <= _FEW_DIMENSIONS)


def _by_evidence(clustering: Clustering) -> float:
    return -clustering.evidence
