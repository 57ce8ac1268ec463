"""Cut a pixel graph. No segment may be small, so the search can start from superpixels."""

import numpy as np

from graphcut._kernels.csr import CSR, Indices
from graphcut._runtime.progress import announce
from graphcut.multilevel.coarsen import coarsen
from graphcut.multilevel.goals import Goal, bounded_goal, finest_level
from graphcut.multilevel.hierarchy import EFFORTS, Hierarchy
from graphcut.multilevel.search import search

_SMALLEST_SHARE = 0.02  # of the mean size of a segment
_SUPERPIXELS, _SUPERPIXELS_PER_SEGMENT = 20_000, 1000


def cut_segments(graph: CSR, k: int, rng: np.random.Generator) -> Indices:
    """k segments of low Ncut, none of them a speck."""
    smallest = int(_SMALLEST_SHARE * graph.n_nodes / k)
    level = finest_level(graph, "ncut", np.ones(graph.n_nodes) if smallest else None)
    goal, effort = Goal.unbounded(k), EFFORTS["default"]
    if smallest:
        goal = bounded_goal(level, True, np.full(k, float(smallest)), np.full(k, np.inf))
    enough = max(_SUPERPIXELS, _SUPERPIXELS_PER_SEGMENT * k)
    announce("finding superpixels")
    hierarchy = Hierarchy(level, coarsen(level, enough, rng), effort, rng)
    top = hierarchy.levels[-1]
    searched = search(top, goal, effort._replace(runs=4), rng).labels
    return hierarchy.descend(goal, [searched]).within_bounds()
