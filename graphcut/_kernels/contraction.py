"""Merge each cluster of nodes into one node."""

import numpy as np

from graphcut._kernels.csr import CSR, Floats, Indices, Offsets, gather_links
from graphcut._kernels.jit import lean_kernel
from graphcut._kernels.prefetch import LOOKAHEAD, prefetch_row


@lean_kernel
def group_members(
    graph: CSR, clusters: Indices, first_member: Offsets, members: Indices, first_edge: Offsets
) -> None:
    """Sort the nodes by cluster, and count the members and edges that precede each cluster.

    Both offset arrays come zeroed, with one entry more than there are clusters.
    """
    for node in range(len(clusters)):
        first_member[clusters[node]] += np.uint64(1)
        first_edge[clusters[node] + 1] += graph.indptr[node + 1] - graph.indptr[node]
    for cluster in range(1, len(first_member)):
        first_member[cluster] += first_member[cluster - 1]
        first_edge[cluster] += first_edge[cluster - 1]
    for node in range(len(clusters) - 1, -1, -1):
        first_member[clusters[node]] -= np.uint64(1)
        members[first_member[clusters[node]]] = node


@lean_kernel
def contract_rows(
    graph: CSR,
    clusters: Indices,
    first_member: Offsets,
    members: Indices,
    start: int,
    stop: int,
    link: Floats,
    row_ends: Offsets,
    indices: Indices,
    weights: Floats,
    loops: Floats,
) -> int:
    """Write the coarse rows `start` to `stop` from the front of `indices` and `weights`.

    `link` is zeroed scratch, one entry per cluster. Returns the number of entries written.
    """
    written, last = 0, np.uint64(len(members) - 1)
    for cluster in range(start, stop):
        row_start = count = written
        inside = 0.0
        for position in range(first_member[cluster], first_member[cluster + 1]):
            member = members[position]
            prefetch_row(graph, members[min(position + LOOKAHEAD, last)])
            inside += graph.loops[member]
            count = gather_links(graph, member, clusters, link, indices, count)
        loops[cluster] = inside + link[cluster] / 2
        link[cluster] = 0
        for slot in range(np.uint64(row_start), np.uint64(count)):
            neighbour = indices[slot]
            indices[np.uint64(written)] = neighbour
            weights[np.uint64(written)] = link[neighbour]
            written += link[neighbour] != 0
            link[neighbour] = 0
        row_ends[cluster] = written
    return written


@lean_kernel
def permute_rows(
    graph: CSR,
    order: Indices,
    rank: Indices,
    indptr: Offsets,
    start: int,
    stop: int,
    indices: Indices,
    weights: Floats,
) -> None:
    """Write some rows of the graph whose nodes stand in `order`. Empty `weights` are left out."""
    for row in range(np.uint64(start), np.uint64(stop)):
        prefetch_row(graph, order[min(row + LOOKAHEAD, np.uint64(stop - 1))])
        first = graph.indptr[order[row]]
        for slot in range(indptr[row], indptr[row + np.uint64(1)]):
            edge = first + slot - indptr[row]
            indices[slot] = rank[graph.indices[edge]]
            if len(weights):
                weights[slot] = graph.weights[edge]
