"""What the methods with soft memberships share: their start, their stop and their labels."""

import numpy as np

from graphcut._kernels.csr import Floats, Indices
from graphcut.graph import Graph, traversal
from graphcut.points.cloud import PointGraph
from graphcut.points.eigenmap import View, clearest_split, spectral_views
from graphcut.spectral.rounding import round_embedding

_WINDOW = 10


def starting_memberships(graph: Graph, k: int, rng: np.random.Generator) -> Floats:
    """A spectral partition, as a row of 0s and a 1 per node."""
    if (labels := traversal.evident_parts(graph.csr, k)) is None:
        if isinstance(graph, PointGraph):
            views = spectral_views(graph, k, rng)[0]
        else:
            views = [View.of(graph.csr, k + 1, rng)]
        labels = clearest_split(views, k, rng)[0]
    return np.asarray(labels[:, None] == np.arange(k), float)


def has_settled(history: list[float], gain: float) -> bool:
    """Whether the last steps together lowered the objective by at most `gain`."""
    return len(history) > 2 * _WINDOW and history[-_WINDOW - 1] - history[-1] <= gain


def label_memberships(graph: Graph, rows: Floats, rng: np.random.Generator) -> Indices:
    """k-means, which does better than each row's largest entry where sizes are unequal."""
    evident = traversal.evident_parts(graph.csr, k := rows.shape[1])
    return round_embedding(rows, k, "kmeans", rng) if evident is None else evident
