"""Multilevel cuts: coarsen on the blocks, cut in memory, and refine on the way back."""

import numpy as np

from graphcut._kernels.csr import Indices
from graphcut._runtime.progress import announce
from graphcut.distributed.blocks import budget
from graphcut.distributed.coarsening import next_clusters
from graphcut.distributed.levels import BlockLevel
from graphcut.distributed.refining import refine
from graphcut.errors import GraphcutError
from graphcut.multilevel.goals import Goal, Scored
from graphcut.multilevel.hierarchy import Effort
from graphcut.multilevel.search import search


def find_cut(
    level: BlockLevel,
    goal: Goal,
    effort: Effort,
    rng: np.random.Generator,
    zones: Indices | None = None,
) -> Scored:
    """The best partition that this effort finds. No cluster mixes `zones`."""
    if level.graph.fits:
        return search(level.gather(), goal.loosened(level), effort, rng)
    clusters, zones = next_clusters(level, goal, zones, rng)
    if not goal.k <= clusters.count < level.n_nodes:
        raise GraphcutError(
            f"cannot shrink the graph to {budget() // 2:,} edges and still make {goal.k:,} parts "
            "of it; lower k, or raise the Dask setting graphcut.edge-budget"
        )
    announce(f"contracting to {clusters.count:,} nodes")
    coarse = find_cut(level.contract(*clusters), goal, effort, rng, zones)
    return refine(level, goal.loosened(level), coarse.labels.take(clusters.labels), effort, rng)
