"""The members of each part that have the most weight to the rest of it."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from graphcut.graph import Graph, adjacency


def hubs(graph: Graph, labels: NDArray[np.int64], count: int) -> list[NDArray[np.intp]]:
    """For each part, the positions of its `count` best linked members, the best first."""
    positions = ranked_hubs(graph, labels, count)
    ends = np.bincount(labels[positions]).cumsum().tolist()
    return [positions[start:stop] for start, stop in pairwise([0, *ends])]


def ranked_hubs(graph: Graph, labels: NDArray[np.int64], count: int) -> NDArray[np.intp]:
    """The `hubs` of all parts in one array, part after part."""
    sizes = np.bincount(labels)
    degrees, leaving = adjacency.tally(graph.ties.gather(), labels.astype(np.uint32))
    inner_degrees = degrees - leaving - 2 * graph.loops
    ranking = np.lexsort((-inner_degrees, labels.astype(np.min_scalar_type(len(sizes)))))
    rank_in_part = np.arange(len(ranking)) - (sizes.cumsum() - sizes).repeat(sizes)
    return ranking.compress(rank_in_part < count)
