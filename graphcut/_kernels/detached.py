"""Find the small groups that hang on a graph by few edges."""

import numpy as np
from numpy.typing import NDArray

from graphcut._kernels.connectivity import find_root
from graphcut._kernels.csr import CSR, Floats, Indices
from graphcut._kernels.jit import lean_kernel
from graphcut._kernels.prefetch import prefetch_ahead

SIGNALS = 4


@lean_kernel
def smooth(
    graph: CSR, degrees: Floats, signals: NDArray[np.float32], start: int, stop: int, shift: int
) -> None:
    """Replace the four signals of each node in a range by the mean of its neighbours'.

    The new ones lie `shift` rows further on, where threads that work on other ranges do not look.
    """
    first, offset = np.uint64(start), np.uint64(shift)
    for node in range(first, np.uint64(stop)):
        a = b = c = d = np.float32(0)
        scale = 1 / degrees[node] if degrees[node] else 0.0
        for edge in range(graph.indptr[node], graph.indptr[node + 1]):
            prefetch_ahead(graph.indices, edge, signals, SIGNALS)
            neighbour = np.uint64(graph.indices[edge])
            # A neighbour before the range wraps round to a huge distance.
            neighbour += offset * np.uint64(neighbour - first < node - first)
            share = np.float32(graph.weights[edge] * scale)
            a += share * signals[neighbour, 0]
            b += share * signals[neighbour, 1]
            c += share * signals[neighbour, 2]
            d += share * signals[neighbour, 3]
        row = node + offset
        signals[row, 0], signals[row, 1], signals[row, 2], signals[row, 3] = a, b, c, d


@lean_kernel
def flood(
    graph: CSR, order: Indices, roots: Indices, above: Indices, mass: Floats, cut: Floats
) -> None:
    """Add the nodes in `order`, and note the connected group that each one completes.

    `mass` and `cut` come as each node's own, and leave as those of its group. `above` gets the
    node that next enlarges that group. `roots` and `above` come filled with the number of nodes.
    """
    absent = len(mass)
    for node in order:
        roots[node] = node
        for edge in range(graph.indptr[node], graph.indptr[node + 1]):
            neighbour = graph.indices[edge]
            if roots[neighbour] != absent:
                cut[node] -= 2 * graph.weights[edge]
                root = find_root(roots, neighbour)
                if root != node:
                    roots[root] = above[root] = node
                    mass[node] += mass[root]
                    cut[node] += cut[root]


@lean_kernel
def mark_valleys(
    order: Indices, above: Indices, mass: Floats, ratios: Floats, best: Indices
) -> None:
    """Of nested groups within a factor of two in mass, leave only the best ratio finite.

    `best` comes as each node's own number.
    """
    for node in order:
        parent, mine = above[node], best[node]
        if parent < len(mass) and mass[parent] < 2 * mass[mine]:
            theirs = best[parent]
            if ratios[mine] < ratios[theirs]:
                best[parent], mine = mine, theirs
            ratios[mine] = np.inf


@lean_kernel
def inherit(order: Indices, above: Indices, labels: Indices) -> None:
    """Give each node without a label that of the smallest labelled group around it."""
    for position in range(len(order) - 1, -1, -1):
        node = order[position]
        if not labels[node]:
            labels[node] = labels[above[node]]
