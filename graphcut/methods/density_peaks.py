"""Density peaks in the Laplacian eigenmap."""

import numpy as np

from graphcut._kernels.csr import Indices
from graphcut._runtime.limits import require_within
from graphcut.methods import Solution
from graphcut.points.cloud import PointGraph
from graphcut.points.eigenmap import clearest_split, spectral_views
from graphcut.points.peaks import Landscape
from graphcut.results.details import Details
from graphcut.spectral.rounding import unit_rows

MAX_POINTS = 200_000


def density_peaks(
    graph: PointGraph, k: int | None, *, rng: np.random.Generator, centers: Indices | None = None
) -> Solution:
    """A centre is denser than its neighbours and far from any denser point.

    Every other point joins its nearest denser one (Rodriguez and Laio 2014). Distances are those
    of the eigenmap, where clusters of any shape are compact.
    """
    require_within(graph.n_nodes, MAX_POINTS, "points for density-peaks", "the input")
    views, axes = spectral_views(graph, k, rng)
    land = Landscape(embedding := unit_rows(clearest_split(views, axes, rng)[1]))
    if centers is not None:
        leaders = land.follow(centers)
    else:
        leaders = land.natural_groups() if k is None else land.groups(k)
    peaks, groups = np.unique(leaders, return_inverse=True)
    labels = groups.astype(np.uint32)
    outliers = land.outliers(labels)
    details = Details(
        _embedding=embedding, rho=land.rho, delta=land.delta, centers=peaks, outliers=outliers
    )
    return Solution(labels, details=details)
