"""The default of `cluster`."""

import numpy as np

from graphcut.methods import Solution
from graphcut.points.cloud import PointGraph
from graphcut.points.recipe import clearest_split, survey
from graphcut.results.details import Details


def self_tuning(graph: PointGraph, k: int | None, *, rng: np.random.Generator) -> Solution:
    """Spectral clustering with local scales (after Zelnik-Manor and Perona 2004)."""
    views, k = survey(graph, k, rng)
    labels, embedding = clearest_split(views, k, rng)
    return Solution(labels, details=Details(embedding=embedding))
