"""Whether the parts of a cut are real groups, or only there to meet a bound."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphcut._kernels.csr import Flags, Floats, Indices
from graphcut.graph import Graph, adjacency, traversal
from graphcut.graph.adjacency import quotients
from graphcut.multilevel.level import Level

# Halving a random graph of mean degree d gives an Ncut of 1 − 2P/√d, with Parisi's constant P
# (Dembo, Montanari and Sen 2017). Two parts that do no better are slices of one group. The formula
# fails for very sparse graphs and asks too much of very dense ones, hence the range.
_PARISI, _CHANCE_RANGE = 0.7632, (0.4, 0.8)
# A stranger has this share of its weight outside its part. A part is padded if strangers hold
# most of what leaves it. On social graphs they hold up to half, and on padded cliques nearly all.
_STRANGER, _PADDED = 0.9, 0.8


class Flaws(NamedTuple):
    """How many parts are mere slices of another, and how many are padded up to the floor."""

    slices: int
    padded: int


def find_flaws(graph: Graph, level: Level, labels: Indices, large: Flags) -> Flaws:
    """The flaws of the parts, judged by the nodes of the `large` components."""
    k = int(labels.max()) + 1

    def by_part(values: NDArray[Any]) -> Floats:
        return adjacency.totals(labels, np.where(large, values, 0.0), k)

    degrees, leaving = graph.tally(labels)
    volumes, cuts = by_part(degrees), by_part(leaving)
    from_strangers = by_part(leaving * (leaving > _STRANGER * degrees))
    padded = int(np.count_nonzero(from_strangers > _PADDED * cuts))
    if (2 * cuts < _CHANCE_RANGE[0] * volumes).all():  # saves a pass over the edges
        return Flaws(0, padded)

    # For each two parts that meet, as a graph by themselves: their Ncut and their mean degree.
    pairs = level.edges.contract(labels, k).gather()
    ends = np.array([adjacency.edge_sources(pairs), pairs.indices])
    pair_volumes = np.maximum(volumes - cuts, 0)[ends] + pairs.weights
    ncuts = (pairs.weights / pair_volumes).sum(axis=0)
    arcs = pair_volumes * quotients(by_part(graph.row_lengths), volumes)[ends]
    mean_degrees = arcs.sum(axis=0) / by_part(large)[ends].sum(axis=0)
    by_chance = np.clip(1 - 2 * _PARISI / np.sqrt(mean_degrees), *_CHANCE_RANGE)
    groups = traversal.components(adjacency.edge_subgraph(pairs, ncuts >= by_chance))[1]
    return Flaws(k - groups, padded)
