"""The baseline for points."""

import numpy as np

from graphcut.errors import GraphcutError
from graphcut.methods import Solution
from graphcut.points.cloud import PointGraph
from graphcut.spectral.rounding import fill_empty_parts, round_embedding

_MAX_DENSE_CELLS = 200_000_000


def k_means(graph: PointGraph, k: int, *, rng: np.random.Generator) -> Solution:
    """Lloyd's algorithm from k-means++ starts, on the treated columns. Every row counts."""
    cloud, points = graph.cloud, graph.cloud.space.rows
    if cloud.space.metric == "precomputed":
        raise GraphcutError("k-means needs coordinates; choose another method")
    if not isinstance(points, np.ndarray):
        points = points[:, np.union1d(points.indices, [0])]
        if len(cloud.point_of) * points.shape[1] > _MAX_DENSE_CELLS:
            raise GraphcutError(
                f"k-means is past its limit of {_MAX_DENSE_CELLS:,} rows × columns; "
                "give reduce, such as reduce=64"
            )
        points = points.toarray()
    points = points - points.mean(axis=0, dtype=float)
    labels = round_embedding(points[np.sort(cloud.point_of)], k, "kmeans", rng)
    # Equal rows may have filled an empty cluster, which they leave again here.
    return Solution(fill_empty_parts(points, labels[np.cumsum(cloud.copies) - 1], k))
