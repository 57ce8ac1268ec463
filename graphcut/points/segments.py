"""Cut a pixel graph. No segment may be small, so the search can start from superpixels."""

import numpy as np

from graphcut._kernels.csr import CSR, Indices
from graphcut._runtime.progress import announce
from graphcut.graph.storage import InMemory
from graphcut.multilevel.bounds import Bounds
from graphcut.multilevel.context import Context, Hierarchy
from graphcut.multilevel.cuts.search import PRESETS, find_cut
from graphcut.multilevel.cuts.sizes import checked_bounds, cut_level, within_bounds
from graphcut.multilevel.driver import coarsen, uncoarsen

_SMALLEST_SHARE = 0.02  # of the mean size of a segment
_SUPERPIXELS, _SUPERPIXELS_PER_SEGMENT = 20_000, 1000


def cut_segments(graph: CSR, k: int, rng: np.random.Generator) -> Indices:
    """k segments of low Ncut, none of them a speck."""
    smallest = int(_SMALLEST_SHARE * graph.n_nodes / k)
    load = np.ones(graph.n_nodes) if smallest else None
    level = cut_level(InMemory(graph), graph.loops, "ncut", load)
    level.bounds, preset = Bounds.any_load(k), PRESETS["default"]
    if smallest:
        level.bounds = checked_bounds(level, np.full(k, float(smallest)), np.full(k, np.inf))
    enough = max(_SUPERPIXELS, _SUPERPIXELS_PER_SEGMENT * k)
    announce("finding superpixels")
    context = Context(preset._replace(coarsest_nodes=enough, shared_arcs=np.inf), rng)
    hierarchy: Hierarchy = []
    best = find_cut(coarsen(level, hierarchy, context), preset._replace(runs=(4, 4)), rng)
    return within_bounds(uncoarsen(preset.refine(best, context), hierarchy, context))
