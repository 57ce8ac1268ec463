"""Infomap (Rosvall and Bergstrom 2008): the two-level map equation, on Leiden's engine."""

import numpy as np
from numpy.typing import NDArray

from graphcut._kernels.csr import Indices
from graphcut._text.summary import Caveat
from graphcut.graph import Graph, adjacency
from graphcut.graph.layers import LayeredGraph
from graphcut.methods import Solution
from graphcut.multilevel.community.modules import find_modules, preset_for
from graphcut.multilevel.community.problem import community_level
from graphcut.multilevel.community.sizing import bounded_start, size_bounds, within_bounds
from graphcut.multilevel.context import Context
from graphcut.objectives.map_equation import require_markov_time
from graphcut.objectives.planted_partition import PlantedPartition

_MARGIN = 5  # nats; a tiny graph has too few edges to pay for any groups
_MAY_BE_CHANCE = Caveat(
    "the groups may be chance: naming their members takes more information than they save in "
    "describing the edges, as in a random graph; `significance` tests them"
)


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
    time = require_markov_time(resolution)
    bounds = size_bounds(graph.n_nodes, None, min_size, max_size)
    level = community_level(graph, "codelength").scaled(1 / time)
    context = Context.of(level, preset_for(level, effort), rng)
    level, start = bounded_start(level, bounds, initial)
    labels = within_bounds(find_modules(level, context, start), level, bounds, context).labels
    doubts = (_MAY_BE_CHANCE,) * _may_be_chance(graph, labels)
    return Solution(labels, _walk_notes(graph) + doubts)


def _may_be_chance(graph: Graph, labels: Indices) -> bool:
    """Whether these groups, which divide a component, describe the graph worse than one does."""
    # Weights can only add to the saving, and ranking them takes a sort, so they come second.
    return (
        PlantedPartition(graph, adjacency.without_weights(graph.csr)).fit(labels).length > _MARGIN
        and bool(graph.tally(labels)[1].any())
        and not (graph.is_weighted and PlantedPartition(graph).fit(labels).length <= _MARGIN)
    )


def _walk_notes(graph: Graph) -> tuple[str, ...]:
    notes = {
        "the walker crosses each edge both ways, and both kinds of node are coded": graph.bipartite,
        "the walker moves on the sum of the layers": isinstance(graph, LayeredGraph),
    }
    return tuple(note for note, applies in notes.items() if applies)
