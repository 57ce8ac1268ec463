"""What the first local query on a graph computes, so that later ones need no pass over it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphcut._kernels.csr import CSR, Floats, Indices
from graphcut._kernels.surroundings import HUB_DEGREE, Overview
from graphcut.graph import Graph, adjacency


class Index(NamedTuple):
    graph: CSR  # folded, and with each hub's most telling neighbours first
    rows: CSR  # the same with the weights that the search sees
    overview: Overview
    degrees: Floats
    volume: float
    components: Indices
    component_sizes: NDArray[np.intp]

    @classmethod
    def of(cls, graph: Graph) -> "Index":
        graph.require_unsigned("a local community", in_arcs=True)
        degrees, components = graph.degrees, graph.components()[0]
        csr, reach = _with_hubs_ranked(graph.csr, degrees)
        rows = _damped(csr)
        overview = Overview(adjacency.degrees(rows), reach, float(len(csr.indices)))
        total = float(degrees.sum())
        return cls(csr, rows, overview, degrees, total, components, np.bincount(components))


def _damped(graph: CSR) -> CSR:
    """Without loops, and with the weights' square roots, scaled to a mean of 1.

    Otherwise a few heavy edges, as counts of contacts have, make a group by themselves.
    """
    weights = graph.weights
    if len(weights) and not adjacency.is_unweighted(graph):
        weights = np.sqrt(weights)
        weights /= weights.mean()
    return graph._replace(weights=weights, loops=np.zeros(graph.n_nodes))


def _with_hubs_ranked(graph: CSR, degrees: Floats) -> tuple[CSR, Indices]:
    """A hub's row lists the other hubs, then the nodes that depend on it most, then the rest.

    A search skips the rest. So each edge is still read from one end at least.
    """
    reach = np.diff(graph.indptr).astype(np.uint32)
    is_hub = reach > HUB_DEGREE
    if not is_hub.any():
        return graph, reach
    is_weighted = not adjacency.is_unweighted(graph)
    indices, weights = graph.indices.copy(), graph.weights.copy() if is_weighted else graph.weights
    for hub in np.flatnonzero(is_hub):
        row = slice(*graph.indptr[hub : hub + 2])
        neighbours = graph.indices[row]
        shares = (graph.weights[row] / degrees[neighbours]).astype(np.float32)
        order = np.lexsort((-shares, ~is_hub[neighbours]))
        reach[hub] = min(reach[hub], HUB_DEGREE + np.count_nonzero(is_hub[neighbours]))
        indices[row] = neighbours[order]
        if is_weighted:
            weights[row] = graph.weights[row][order]
    return graph._replace(indices=indices, weights=weights), reach
