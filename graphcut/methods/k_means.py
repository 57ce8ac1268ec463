"""The baseline for points."""

import numpy as np

from graphcut.errors import GraphcutError
from graphcut.methods import Solution
from graphcut.points.cloud import PointGraph
from graphcut.spectral.rounding import round_embedding


def k_means(graph: PointGraph, k: int, *, rng: np.random.Generator) -> Solution:
    """Lloyd's algorithm from k-means++ starts, on the treated columns. Every row counts."""
    cloud = graph.cloud
    if cloud.space.metric == "precomputed" or not isinstance(cloud.space.rows, np.ndarray):
        raise GraphcutError("k-means needs dense coordinates; choose another method")
    rows = cloud.space.rows[np.sort(cloud.point_of)].astype(float)
    labels = round_embedding(rows - rows.mean(axis=0), k, "kmeans", rng)
    return Solution(labels[np.cumsum(cloud.copies) - 1])
