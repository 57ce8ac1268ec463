"""The sums over edges from which every score follows."""

import numpy as np

from graphcut._kernels.csr import CSR, Flags, Floats, Indices, Integers, gather_links
from graphcut._kernels.jit import inlined, lean_kernel


@inlined
def _tally_row(graph: CSR, labels: Indices, node: np.uint64) -> tuple[float, float]:
    own, degree, outside = labels[node], 2 * graph.loops[node], 0.0
    for edge in range(graph.indptr[node], graph.indptr[node + np.uint64(1)]):
        degree += graph.weights[edge]
        outside += graph.weights[edge] * (labels[graph.indices[edge]] != own)
    return degree, outside


@lean_kernel
def tally_rows(
    graph: CSR, labels: Indices, start: int, stop: int, degrees: Floats, leaving: Floats
) -> None:
    """For each node from `start` to `stop`: its degree, and the weight that leaves its part."""
    for node in range(np.uint64(start), np.uint64(stop)):
        degrees[node], leaving[node] = _tally_row(graph, labels, np.uint64(node))


@lean_kernel
def tally_parts(
    graph: CSR,
    labels: Indices,
    start: int,
    stop: int,
    sizes: Integers,
    volumes: Floats,
    leaving: Floats,
) -> None:
    """Add each node from `start` to `stop`, its degree and what leaves it, to those of its part."""
    for node in range(np.uint64(start), np.uint64(stop)):
        part = labels[node]
        degree, outside = _tally_row(graph, labels, np.uint64(node))
        sizes[part] += 1
        volumes[part] += degree
        leaving[part] += outside


@lean_kernel
def add_by_label(labels: Indices, values: Floats, totals: Floats) -> None:
    """Add each value to the total of its label."""
    for node in range(len(labels)):
        totals[labels[node]] += values[node]


@lean_kernel
def mark_crossings(graph: CSR, labels: Indices, arcs: Flags, nodes: Flags) -> None:
    """Flag the arcs that lead to another part, and the nodes that have one."""
    for node in range(len(labels)):
        found = False
        for edge in range(graph.indptr[node], graph.indptr[node + 1]):
            arcs[edge] = labels[graph.indices[edge]] != labels[node]
            found |= arcs[edge]
        nodes[node] = found


@lean_kernel
def spread_over_parts(
    graph: CSR, labels: Indices, link: Floats, linked: Indices, inside: Floats, spread: Floats
) -> None:
    """Each node's share of weight in its own part, and 1 less the squares of all its shares."""
    for node in range(len(labels)):
        own, total = labels[node], 0.0
        link[own], linked[0] = 2 * graph.loops[node], own
        count = gather_links(graph, node, labels, link, linked, 1 if link[own] else 0)
        for slot in range(count):
            total += link[linked[slot]]
        inside[node], spread[node] = (link[own] / total, 1.0) if count else (0.0, 0.0)
        for slot in range(count):
            spread[node] -= (link[linked[slot]] / total) ** 2
            link[linked[slot]] = 0
