"""NetworkX's Kernighan-Lin bisection, as a reference."""

import networkx as nx
import numpy as np

from graphcut.graph import Graph, adjacency
from graphcut.methods import Solution


def networkx_kernighan_lin(graph: Graph, k: int, *, rng: np.random.Generator) -> Solution:
    """NetworkX only bisects, so more parts come from bisecting again, each from a random start."""
    matrix = adjacency.to_scipy(graph.csr)
    labels = (rng.permutation(graph.n_nodes) % k).astype(np.uint32)
    spans = [(0, k)]
    for first, stop in spans:
        if stop - first > 1:
            middle = (first + stop) // 2
            nodes = np.flatnonzero((labels >= first) & (labels < stop))
            own = labels[nodes]
            start = set(np.flatnonzero(own < middle).tolist())
            halves = nx.community.kernighan_lin_bisection(
                nx.from_scipy_sparse_array(matrix[nodes][:, nodes]),
                partition=(start, set(range(len(nodes))) - start),
                backend="networkx",
            )
            low, high = sorted(halves, key=lambda half: len(half) != len(start))
            labels[nodes[sorted(low)]] = own[own < middle]
            labels[nodes[sorted(high)]] = own[own >= middle]
            spans += [(first, middle), (middle, stop)]
    return Solution(labels)
