"""The default of `communities`, and the method that it grew from."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from graphcut.errors import require_choice, require_number
from graphcut.graph import Graph
from graphcut.methods import Solution
from graphcut.multilevel.community.continuity import earlier_parts
from graphcut.multilevel.community.counting import exactly
from graphcut.multilevel.community.leiden import LEIDEN, LOUVAIN, find_communities
from graphcut.multilevel.community.problem import community_level
from graphcut.multilevel.community.sizing import meet_bounds, size_bounds, with_sizes
from graphcut.multilevel.context import Context, Preset


def _optimise(
    presets: dict[str, Preset],
    graph: Graph,
    k: int | None,
    *,
    rng: np.random.Generator,
    objective: str,
    resolution: float | None = None,
    min_size: int | None = None,
    max_size: int | None = None,
    initial: NDArray[np.int64] | None = None,
    effort: str = "default",
) -> Solution:
    level = community_level(graph, objective)
    context = Context.of(level, presets[require_choice("effort", effort, presets)], rng)
    if resolution is not None:
        resolution = require_number("resolution", resolution, 0)
    bounds = size_bounds(graph.n_nodes, k, min_size, max_size)
    (largest,) = bounds.upper
    if largest < graph.n_nodes:  # local moving keeps to max_size; merging meets min_size and k
        level = with_sizes(level, bounds._replace(lower=np.zeros(1), keeps_count=False))
    start = None if initial is None else earlier_parts(level, initial, largest)
    if k is not None:
        return Solution(*exactly(level, k, bounds, context, start, resolution))
    level = level if resolution is None else level.scaled(resolution)
    communities = find_communities(level, context, start)
    if (min_size or max_size) and not bounds.admit(communities.sizes()):
        communities = meet_bounds(communities.on(with_sizes(level, bounds)), None, context)
    return Solution(communities.labels)


leiden = partial(_optimise, LEIDEN)
louvain = partial(_optimise, LOUVAIN)
