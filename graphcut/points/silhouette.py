"""How much nearer points lie to their own cluster than to the next (Rousseeuw 1987)."""

from typing import cast

import numpy as np
from scipy.sparse import csr_array

from graphcut._runtime.randomness import DEFAULT_SEED
from graphcut.graph import Graph
from graphcut.graph.adjacency import quotients
from graphcut.labels.agreement import Integers
from graphcut.points.cloud import PointGraph

MAX_EXACT = 2000


def mean_silhouette(graph: Graph, labels: Integers) -> float | None:
    """The mean of (b − a) / max(a, b), over a sample if there are many rows.

    a is a row's mean distance within its cluster, and b that to the nearest other cluster.
    """
    rows = np.random.default_rng(DEFAULT_SEED).permutation(len(labels))[:MAX_EXACT]
    own, everyone = np.unique(labels[rows], return_inverse=True)[1], np.arange(len(rows))
    if len(sizes := np.bincount(own)) < 2:
        return None
    cloud = cast(PointGraph, graph).cloud
    space = cloud.space.take(cloud.point_of[rows])
    sums = csr_array((np.ones(len(rows)), (own, everyone))) @ space.distances(space.rows)
    within = quotients(sums[own, everyone], sizes[own] - 1)
    sums[own, everyone] = np.inf
    between = (sums / sizes[:, None]).min(axis=0)
    return float(quotients(between - within, np.maximum(within, between) * (sizes[own] > 1)).mean())
