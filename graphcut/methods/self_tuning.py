"""The default of `cluster`."""

from functools import partial

import numpy as np

from graphcut._kernels.csr import CSR, Floats
from graphcut.methods import Solution
from graphcut.points.cloud import PointGraph
from graphcut.points.eigenmap import View
from graphcut.points.selection import choose_clusters, split_clusters
from graphcut.results.details import Details


def self_tuning(graph: PointGraph, k: int | None, *, rng: np.random.Generator) -> Solution:
    """The candidate with the most evidence, from a graph of densities and from one of ranks."""
    labels, candidates = (split_clusters(graph, k, rng), None) if k else choose_clusters(graph, rng)
    embedding = partial(_eigenmap, graph.csr, int(labels.max()) + 1, int(rng.integers(2**63)))
    return Solution(labels, details=Details(candidates=candidates, _embedding=embedding))


def _eigenmap(graph: CSR, k: int, seed: int) -> Floats:
    return View.of(graph, k, np.random.default_rng(seed)).eigenmap(k)
