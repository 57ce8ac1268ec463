"""A graph in the forms that leave graphcut: a list of edges, a Laplacian, and METIS's text."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphcut._kernels.csr import CSR, Floats, Indices, Integers
from graphcut._kernels.jit import inlined, kernel

UNNORMALIZED, SYMMETRIC, RANDOM_WALK = range(3)
_ZERO, _SPACE, _NEWLINE = b"0 \n"


@kernel
def list_edges(
    graph: CSR, directed: bool, sources: Indices, targets: Indices, weights: Floats
) -> None:
    """Each arc, or each edge from its smaller end, and then the loops."""
    row = 0
    for node in range(len(graph.loops)):
        for edge in range(graph.indptr[node], graph.indptr[node + 1]):
            if directed or node < graph.indices[edge]:
                sources[row], targets[row] = node, graph.indices[edge]
                weights[row] = graph.weights[edge]
                row += 1
    for node in range(len(graph.loops)):
        if graph.loops[node]:
            sources[row], targets[row], weights[row] = node, node, graph.loops[node]
            row += 1


@inlined
def _scaled(value: float, kind: int, row: float, column: float) -> float:
    if kind == SYMMETRIC:
        # Small factor first: nothing overflows, and an entry and its mirror round alike.
        return value * min(row, column) * max(row, column)
    return value / row if kind == RANDOM_WALK else value


@kernel
def fill_laplacian(
    graph: CSR, kind: int, scale: Floats, indptr: NDArray[Any], indices: NDArray[Any], data: Floats
) -> int:
    """Write the rows, each with its diagonal entry in place, and return the number of entries.

    `scale` is D^-½ for the symmetric kind, and D for the random walk.
    """
    end = np.uint64(0)
    for node in range(np.uint32(len(graph.loops))):
        start, stop = graph.indptr[node], graph.indptr[node + 1]
        degree, diagonal, past = 0.0, end, np.uint64(0)
        for edge in range(start, stop):
            other = graph.indices[edge]
            past |= np.uint64(other > node)
            diagonal += np.uint64(1) - past
            indices[end + past] = other
            column = scale[other] if kind == SYMMETRIC else 0.0
            data[end + past] = _scaled(-graph.weights[edge], kind, scale[node], column)
            degree += graph.weights[edge]
            end += np.uint64(1)
        if start < stop:
            indices[diagonal] = node
            data[diagonal] = _scaled(degree, kind, scale[node], scale[node])
            end += np.uint64(1)
        indptr[node + 1] = end
    return int(end)


@inlined
def _spell(number: np.uint64, text: NDArray[np.uint8], start: np.uint64) -> np.uint64:
    """Write a number and a space from `start`, and return the place after them."""
    one, ten = np.uint64(1), np.uint64(10)
    end, power = start + one, ten
    while power <= number:
        end, power = end + one, power * ten
    place = end
    while place > start:
        place -= one
        text[place], number = _ZERO + np.uint8(number % ten), number // ten
    text[end] = _SPACE
    return end + one


@kernel
def spell_rows(
    graph: CSR, weights: Integers, loads: NDArray[np.int64], text: NDArray[np.uint8]
) -> int:
    """A line per node: its loads, then each neighbour from 1 and its weight. Returns the length.

    `loads` has a row per node weight. Empty `weights` are left out.
    """
    end = np.uint64(0)
    for node in range(len(graph.loops)):
        start = end
        for row in range(len(loads)):
            end = _spell(np.uint64(loads[row, node]), text, end)
        for edge in range(graph.indptr[node], graph.indptr[node + 1]):
            end = _spell(np.uint64(graph.indices[edge] + 1), text, end)
            if len(weights):
                end = _spell(np.uint64(weights[edge]), text, end)
        end += np.uint64(end == start)
        text[end - np.uint64(1)] = _NEWLINE
    return int(end)
