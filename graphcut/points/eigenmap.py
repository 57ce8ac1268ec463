"""Eigenmaps of points. Density peaks, NMFSC and BSPC start from the clearest of several graphs."""

from typing import NamedTuple

import numpy as np

from graphcut._kernels.csr import CSR, Floats, Indices
from graphcut._runtime.parallel import parallel_map
from graphcut._runtime.progress import announce
from graphcut.graph import adjacency
from graphcut.multilevel.coarsening import shrink
from graphcut.multilevel.driver import flatten
from graphcut.objectives import part_sums
from graphcut.points.cloud import PointGraph
from graphcut.points.similarity import Similarity, similarity_graph
from graphcut.points.weights import FLOOR
from graphcut.spectral import ROUGH, node_masses, smallest_eigenpairs
from graphcut.spectral.rounding import round_embedding, unit_rows

MAX_K = 40
# Few neighbours follow thin curves and many see through noise. Weighing by density parts
# clusters that touch, and not doing so keeps sparse clusters whole.
GRAPHS = ((4, "shared"), (7, "density"), (15, "density"), (30, "shared"))
MAX_POINTS_FOR_ALL_GRAPHS = 10_000

_COARSE_NODES, _NODES_PER_VECTOR = 3000, 50
_SMOOTHING_STEPS = 3
_SPECK = 0.05  # of the mean size of a cluster


class View(NamedTuple):
    """One graph of the points, with the smallest eigenpairs of its random walk.

    Those of a large graph come from `coarse_graph`, in which point i is the node `coarse[i]`.
    """

    graph: CSR
    mass: Floats
    values: Floats
    vectors: Floats
    coarse_graph: CSR
    coarse: Indices | None

    @classmethod
    def of(cls, graph: CSR, count: int, rng: np.random.Generator) -> "View":
        mass = node_masses(graph, True)
        size = max(_COARSE_NODES, _NODES_PER_VECTOR * count)
        hierarchy, level = shrink(graph, mass, size, rng, enough=2 * size)
        coarse = flatten(hierarchy).labels if hierarchy else None
        pairs = smallest_eigenpairs(level.graph, count, level.mass, rng, ROUGH)
        vectors = (pairs.vectors / np.sqrt(level.mass)).T
        return cls(graph, mass, np.maximum(pairs.values, 0), vectors, level.graph, coarse)

    def eigenmap(self, k: int) -> Floats:
        """Each point's entries in the first k eigenvectors."""
        if self.coarse is None:
            return self.vectors[:, :k]
        points, matrix = self.vectors[:, :k].take(self.coarse, 0), adjacency.to_scipy(self.graph)
        for _ in range(_SMOOTHING_STEPS):
            points = matrix @ points / self.mass[:, None]
        return points


def spectral_views(
    graph: PointGraph, k: int | None, rng: np.random.Generator
) -> tuple[list[View], int]:
    """The spectra of the graphs worth trying, and k: the given one, or the one that they show."""
    n = graph.n_nodes
    if k is None and graph.cloud.has_few_kinds:
        k = n
    count = min((k or min(MAX_K, max(2, n // 10, min(n // 5, 5)))) + 1, n)
    choices: list[Similarity | None] = [None]
    if graph.is_default and graph.csr is graph.core and n <= MAX_POINTS_FOR_ALL_GRAPHS:
        most = max(n // 2 - 1, 1)
        graph.cloud.neighbours(max(GRAPHS)[0])
        choices = [Similarity(kernel=name, neighbors=min(at, most)) for at, name in GRAPHS]

    def view(task: tuple[Similarity | None, np.random.Generator]) -> View:
        how, stream = task
        return View.of(similarity_graph(graph.cloud, how)[0] if how else graph.csr, count, stream)

    views = parallel_map(view, zip(choices, rng.spawn(len(choices)), strict=True))
    return views, k or _count_clusters(views, rng)


def _count_clusters(views: list[View], rng: np.random.Generator) -> int:
    """The k at which a further split would cost most, beside the worst of the k clusters.

    The next eigenvalue bounds that cost. Among many clusters such steps arise more easily.
    """
    counts = np.arange(2, len(views[0].values))
    announce("choosing k")

    def step(view: View, k: int) -> float:
        sums = part_sums(view.coarse_graph, round_embedding(view.vectors[:, :k], k, "qr", rng))
        return float(
            view.values[k]
            / (adjacency.quotients(sums.leaving, sums.volumes).max() + 0.5 / len(view.mass))
        )

    steps = np.array([sum(step(view, k) for view in views) for k in counts.tolist()])
    return int(counts[np.argmax(steps / counts**0.6)]) if len(counts) else 1


def clearest_split(views: list[View], k: int, rng: np.random.Generator) -> tuple[Indices, Floats]:
    """The best of the views' spectral partitions, and the embedding that gave it.

    Each view is rounded as by Ng, Jordan and Weiss (2002), and as by Shi and Malik (2000).
    """
    n = len(views[0].mass)
    if k in (1, n):
        return np.arange(n, dtype=np.uint32) % np.uint32(k), views[0].eigenmap(k)
    announce("clustering")

    def split(task: tuple[View, Floats, np.random.Generator]) -> tuple[tuple[bool, float], Indices]:
        view, points, stream = task
        labels = round_embedding(points, k, "kmeans", stream)
        return _clarity(view, labels, k), labels

    maps = [(view, view.eigenmap(k)) for view in views]
    tasks = [(view, points, rng.spawn(1)[0]) for view, at in maps for points in (unit_rows(at), at)]
    found = parallel_map(split, tasks)
    best = max(range(len(found)), key=lambda at: found[at][0])
    return found[best][1], maps[best // 2][1]


def _clarity(view: View, labels: Indices, k: int) -> tuple[bool, float]:
    """Whether no cluster is a speck, and how far the cut lies below the next eigenvalue.

    Even sizes speak for a split, as do more neighbours, among which fewer gaps arise by chance.
    """
    sums = part_sums(view.graph, labels)
    shares = sums.sizes / len(labels)
    evenness = np.exp(-shares @ np.log(shares))
    support = np.sqrt(len(view.graph.indices))
    return shares.min() * k >= _SPECK, view.values[k] / (FLOOR + sums.ncut / k) * evenness * support
