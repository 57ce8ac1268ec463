"""Connected components."""

import numpy as np

from graphcut._kernels.csr import CSR, Indices
from graphcut._kernels.jit import inlined, lean_kernel
from graphcut._kernels.prefetch import LOOKAHEAD, prefetch_row

REACHED = np.uint32(2**32 - 1)


@inlined
def find_root(parent: Indices, node: np.uint32) -> np.uint32:
    """The root of `node` in a union-find forest, halving the path on the way."""
    while parent[node] != node:
        parent[node] = parent[parent[node]]
        node = parent[node]
    return node


@lean_kernel
def label_components(
    graph: CSR,
    parts: Indices,
    unreached: Indices,
    component: Indices,
    queue: Indices,
    hops: Indices,
) -> int:
    """Number the connected pieces of each part into `component`. That uses up `parts`.

    Nodes whose part is `REACHED` already are passed over. `unreached` has a zero for each part.
    `queue` and `hops`, which gets the depth of each entry of `queue`, need a spare slot.
    """
    for part in parts:
        if part != REACHED:
            unreached[part] += 1
    count, tail, one = 0, np.uint64(0), np.uint64(1)
    for first in range(np.uint64(len(parts))):
        part = parts[first]
        if part == REACHED:
            continue
        start, whole = tail, tail + unreached[part]
        queue[tail], hops[tail], parts[first] = first, 0, REACHED
        head, tail = tail, tail + one
        # Once all of a part is reached its remaining edges can tell nothing new.
        while head < tail < whole:
            prefetch_row(graph, queue[min(head + LOOKAHEAD, tail - one)])
            node, depth = queue[head], hops[head] + 1
            head += one
            for edge in range(graph.indptr[node], graph.indptr[node + 1]):
                neighbour = graph.indices[edge]
                fresh = parts[neighbour] == part
                queue[tail], hops[tail] = neighbour, depth
                parts[neighbour] |= REACHED * np.uint32(fresh)
                tail += np.uint64(fresh)
        for position in range(start, tail):
            component[queue[position]] = count
        unreached[part] = whole - tail
        count += 1
    return count


@lean_kernel
def unite_rows(graph: CSR, parts: Indices, start: int, stop: int, roots: Indices) -> None:
    """Add some rows' arcs within parts to a union-find forest, and point each node at its root.

    A root is the first node of its tree. An edge counts only from its larger end.
    """
    for node in range(np.uint32(start), np.uint32(stop)):
        for edge in range(graph.indptr[node], graph.indptr[node + 1]):
            neighbour = graph.indices[edge]
            if neighbour < node and parts[neighbour] == parts[node]:
                one, other = find_root(roots, np.uint32(node)), find_root(roots, neighbour)
                roots[max(one, other)] = min(one, other)
    for node in range(np.uint64(len(parts))):
        roots[node] = roots[roots[node]]
