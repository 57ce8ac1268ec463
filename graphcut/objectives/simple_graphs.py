"""What the block model gains merely because a graph never repeats an edge.

The model expects two hubs to be joined many times. Where they cannot be, a block of hubs that avoid
each other shortens the description even of a random graph.
"""

import numpy as np

from graphcut._kernels.csr import Floats, Indices
from graphcut.graph import Graph, adjacency
from graphcut.objectives.block_model import block_matrix, node_kinds

# `_spent_on_repeats` takes the pairs as independent. With fixed degrees, an edge that cannot repeat
# must go elsewhere, which costs about as much again.
_FIXED_DEGREES = 2


def saves_only_repeats(graph: Graph, labels: Indices, saving: float) -> bool:
    """Whether the want of repeated edges explains the nats that these blocks save."""
    if adjacency.has_weights(graph.arcs or graph.csr):
        return False
    at_stake = _FIXED_DEGREES * _spent_on_repeats(graph, node_kinds(graph))
    return saving < at_stake and saving < at_stake - _FIXED_DEGREES * _spent_on_repeats(
        graph, labels
    )


def _spent_on_repeats(graph: Graph, labels: Indices) -> float:
    """−ln of the chance that no pair has two edges, if each has a Poisson number of them."""
    edges = block_matrix(graph, labels).toarray()
    if not graph.directed:
        edges += np.diag(edges.diagonal())
    (out_block, out_share, out_count), (in_block, in_share, in_count) = (
        _classes(labels, degrees) for degrees in (graph.out_degrees, graph.in_degrees)
    )
    total = 0.0
    for block, row in enumerate(edges):
        members = out_block == block
        means = np.outer(out_share[members], row[in_block] * in_share)
        total += float(out_count[members] @ (means - np.log1p(means)) @ in_count)
    return total if graph.directed else total / 2


def _classes(labels: Indices, degrees: Floats) -> tuple[Indices, Floats, Floats]:
    """For the nodes of equal block and degree: the block, each one's share of it, their number."""
    keys = labels.astype(np.int64) << 32 | degrees.astype(np.int64)
    _, first, counts = np.unique(keys, return_index=True, return_counts=True)
    blocks = labels[first]
    shares = adjacency.quotients(degrees[first], np.bincount(labels, degrees)[blocks])
    return blocks, shares, counts.astype(float)
