"""What the block model gains merely because edges are not independent, as it takes them to be.

It expects two hubs to be joined many times. Where they cannot be, a block of hubs that avoid each
other shortens the description even of a random graph. So do blocks that only explain why an edge
comes with a copy or an opposite, or why so many are loops.
"""

from collections.abc import Iterator

import numpy as np

from graphcut._kernels.csr import CSR, Floats, Indices
from graphcut.graph import Graph, adjacency
from graphcut.objectives.block_model import block_matrix, node_kinds

# `_spent_on_repeats` takes the pairs as independent. With fixed degrees, an edge that cannot repeat
# must go elsewhere, which costs about as much again.
_FIXED_DEGREES = 2


def is_simple(graph: Graph) -> bool:
    """Whether it has no loop, and no pair is joined twice, in either direction."""
    return not (graph.is_weighted or graph.loops.any() or graph.n_directed_edges > graph.n_edges)


def simple_graphs(graph: Graph) -> Iterator[Graph]:
    """The evidence with each piece once: the pairs that are joined, and then the one-way arcs."""

    def bare(edges: CSR) -> CSR:
        return adjacency.without_weights(edges._replace(loops=np.zeros(graph.n_nodes)))

    yield Graph(bare(graph.csr), graph.names, attributes=graph.attributes, kinds=graph.kinds)
    if graph.arcs and not graph.bipartite:
        matrix = adjacency.to_scipy(bare(graph.arcs))
        arcs = bare(adjacency.from_scipy((matrix > matrix.T).astype(float)))
        yield Graph(bare(adjacency.symmetrised(arcs)), graph.names, arcs=arcs)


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
