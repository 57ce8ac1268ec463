"""Rewire a graph without changing any degree."""

import numpy as np
from numpy.typing import NDArray

from graphcut._kernels.csr import Flags, Indices, Offsets
from graphcut._kernels.jit import inlined, kernel

Arcs = NDArray[np.int64]


@inlined
def _joined(
    indptr: Offsets, indices: Indices, hubs: Indices, linked: Flags, first: int, second: int
) -> bool:
    if hubs[first] and hubs[second]:
        return bool(first == second or linked[hubs[first], hubs[second]])
    if indptr[first + 1] - indptr[first] > indptr[second + 1] - indptr[second]:
        first, second = second, first
    found = first == second
    for arc in range(indptr[first], indptr[first + 1]):
        found |= indices[arc] == second
    return found


@kernel
def swap_ends(
    indptr: Offsets,
    indices: Indices,
    reverse: Arcs,
    hubs: Indices,
    linked: Flags,
    arcs: Arcs,
    partners: Arcs,
) -> int:
    """Turn u-v and x-y into u-y and x-v, for each of `arcs` and its partner. Counts the swaps.

    `reverse` gives each arc's reverse. A swap that would make a loop or repeat an edge is skipped.
    `hubs` numbers from 1 the nodes whose rows are too long to search, and `linked` is their matrix.
    """
    swaps = 0
    for number, partner in enumerate(partners):
        arc = arcs[number]
        back, partner_back = reverse[arc], reverse[partner]
        u, v, x, y = indices[back], indices[arc], indices[partner_back], indices[partner]
        if _joined(indptr, indices, hubs, linked, u, y):
            continue
        if _joined(indptr, indices, hubs, linked, x, v):
            continue
        indices[arc], indices[partner_back], indices[partner], indices[back] = y, u, v, x
        reverse[arc], reverse[partner_back] = partner_back, arc
        reverse[partner], reverse[back] = back, partner
        u, v, x, y = hubs[u], hubs[v], hubs[x], hubs[y]
        linked[u, v] = linked[v, u] = linked[x, y] = linked[y, x] = False
        linked[u, y] = linked[y, u] = linked[x, v] = linked[v, x] = True
        swaps += 1
    return swaps
