"""A graph's Laplacian, scaled and ordered for fast products."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from graphcut._kernels.csr import CSR, Floats, Indices, Offsets
from graphcut._kernels.products import Matrix, fill_rows
from graphcut._runtime.parallel import even_ranges, parallel_map
from graphcut.graph import adjacency
from graphcut.graph.adjacency import quotients

_SORTING_WINDOW = 1024
_SAMPLE = 8192


class Operator(NamedTuple):
    """M^-½ (L + G) M^-½ / `unit`, for diagonal M and G. Its eigenvalues lie between 0 and 2."""

    matrix: Matrix
    nodes: Indices  # of each row
    root: Floats  # √(unit·M) by row, which for G = 0 is the null vector
    ground: Floats  # G by row
    nullity: int  # 1 for the Laplacian of a connected graph, and 0 once it is grounded
    unit: float
    hops: Indices  # from one node to each other

    @property
    def size(self) -> int:
        return len(self.nodes)

    @property
    def extent(self) -> float:
        """The spread of the hops: near 1 in a small world."""
        return float(self.hops[:: len(self.hops) // _SAMPLE + 1].std())

    @property
    def mean_degree(self) -> float:
        return len(self.matrix.indices) / self.size

    def pair_bound(self, count: int) -> float:
        """Roughly a bound on eigenvalue number `count`, relative to the diagonal.

        An edge that far outweighs all others at its two ends nearly detaches them.
        """
        indptr, indices, entries, diagonal = self.matrix
        picks = np.arange(0, len(entries), len(entries) // _SAMPLE + 1, dtype=np.uint64)
        if (place := 2 * count * len(picks) // max(len(entries), 1)) >= len(picks):
            return 1.0
        ends = np.searchsorted(indptr, picks, "right") - 1, indices[picks]
        own, other = (np.sqrt(diagonal[end]) for end in ends)
        return float(np.partition(1 - quotients(entries[picks], own * other), place)[place])

    def entry_rows(self) -> Indices:
        """The row of each of the matrix's entries."""
        return adjacency.edge_sources(CSR(*self.matrix))


def build_operators(
    graph: CSR, search: adjacency.Search, mass: Floats, tau: Floats | float
) -> Iterator[Operator]:
    """Operators for (L + diag(τ))x = λ·diag(mass)·x. For τ = 0, one per component with edges."""
    n, nullity, ground = graph.n_nodes, int(not np.any(tau)), np.zeros(graph.n_nodes) + tau
    # Loops cancel in L. Leaving them out, rather than subtracting them, loses no digits.
    diagonal = (adjacency.degrees(graph._replace(loops=np.zeros(n))) + ground) / mass
    lengths, rank, scale = np.diff(graph.indptr), np.empty(n, np.uint32), np.empty(n)
    starts = np.flatnonzero(search.hops == 0).tolist() if nullity else [0]
    for start, stop in pairwise([*starts, n]):
        if stop - start == nullity:
            continue
        nodes = _cache_friendly_order(search.order[start:stop], lengths)
        own = diagonal.take(nodes)
        unit = float(own.max())
        root = np.sqrt(mass.take(nodes) * unit)
        rank[nodes], scale[nodes] = np.arange(len(nodes), dtype=np.uint32), 1 / root
        indptr = np.zeros(len(nodes) + 1, np.uint64)
        np.cumsum(lengths.take(nodes), out=indptr[1:])
        matrix = Matrix(indptr, np.empty(indptr[-1], np.uint32), np.empty(indptr[-1]), own / unit)
        parallel_map(partial(fill_rows, graph, nodes, rank, scale, matrix), even_ranges(indptr))
        hops = search.hops[start:stop]
        yield Operator(matrix, nodes, root, ground.take(nodes), nullity, unit, hops)


def _cache_friendly_order(breadth_first: Indices, lengths: Offsets) -> Indices:
    """Neighbours close together, and runs of equally long rows, whose loops the CPU predicts."""
    if len(breadth_first) < _SORTING_WINDOW:
        return breadth_first
    order = breadth_first.copy()
    windows = order[: len(order) // _SORTING_WINDOW * _SORTING_WINDOW].reshape(-1, _SORTING_WINDOW)
    keys = np.minimum(lengths.take(windows), 255).astype(np.uint8)
    windows[:] = np.take_along_axis(windows, keys.argsort(kind="stable"), axis=1)
    return order
