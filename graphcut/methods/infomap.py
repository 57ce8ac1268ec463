"""Infomap (Rosvall and Bergstrom 2008): the two-level map equation, on Leiden's engine."""

import numpy as np
from numpy.typing import NDArray

from graphcut.graph import Graph
from graphcut.graph.layers import LayeredGraph
from graphcut.methods import Solution
from graphcut.multilevel.community.continuity import earlier_parts
from graphcut.multilevel.community.modules import find_modules, preset_for
from graphcut.multilevel.community.problem import community_level
from graphcut.multilevel.community.sizing import meet_bounds, size_bounds, with_sizes
from graphcut.multilevel.context import Context
from graphcut.objectives.map_equation import require_markov_time


def infomap(
    graph: Graph,
    *,
    rng: np.random.Generator,
    resolution: float = 1.0,
    min_size: int | None = None,
    max_size: int | None = None,
    initial: NDArray[np.int64] | None = None,
    effort: str = "default",
) -> Solution:
    """`resolution` is the Markov time, so here higher gives larger groups."""
    time, bounds = (
        require_markov_time(resolution),
        size_bounds(graph.n_nodes, None, min_size, max_size),
    )
    level = community_level(graph, "codelength").scaled(1 / time)
    context, (largest,) = Context.of(level, preset_for(level, effort), rng), bounds.upper
    if largest < graph.n_nodes:
        level = with_sizes(level, bounds._replace(lower=np.zeros(1), keeps_count=False))
    start = None if initial is None else earlier_parts(level, initial, largest)
    modules = find_modules(level, context, start)
    if (min_size or max_size) and not bounds.admit(modules.sizes()):
        modules = meet_bounds(modules.on(with_sizes(level, bounds)), None, context)
    return Solution(modules.labels, _walk_notes(graph))


def _walk_notes(graph: Graph) -> tuple[str, ...]:
    notes = {
        "the walker crosses each edge both ways, and both kinds of node are coded": graph.bipartite,
        "the walker moves on the sum of the layers": isinstance(graph, LayeredGraph),
    }
    return tuple(note for note, applies in notes.items() if applies)
