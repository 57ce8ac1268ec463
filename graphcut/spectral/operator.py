"""A graph's Laplacian, scaled and ordered for fast products."""

from collections.abc import Iterator
from functools import partial
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from graphcut._kernels.csr import CSR, Floats, Indices, Offsets
from graphcut._kernels.products import Matrix, fill_rows
from graphcut._runtime.parallel import even_ranges, parallel_map
from graphcut.graph import adjacency, traversal

_SORTING_WINDOW = 1024  # rows, few enough that sorting them keeps neighbours close


class Operator(NamedTuple):
    """M^-½ (L + G) M^-½ / `scale`, for diagonal M and G. Its eigenvalues lie between 0 and 2."""

    matrix: Matrix
    nodes: Indices  # of each row
    root_mass: Floats  # √(scale·M) by row, which for G = 0 is the null vector
    ground: Floats  # G by row: the weight of an edge from each node to the ground
    nullity: int  # 1 for the Laplacian of a connected graph, and 0 once it is grounded
    scale: float  # the largest diagonal entry before the division
    hops: Indices  # the distances from one node, in breadth-first order
    is_unweighted: bool  # then each entry is 1 over the `root_mass` of its row and of its column

    @property
    def size(self) -> int:
        return len(self.nodes)

    @property
    def mean_degree(self) -> float:
        return len(self.matrix.indices) / self.size

    def entry_rows(self) -> Indices:
        """The row of each of the matrix's entries."""
        return adjacency.edge_sources(CSR(*self.matrix))

    def reordered(self, rows: Indices) -> "Operator":
        """The same operator with its row `rows[i]` as row i."""
        graph, rank = CSR(*self.matrix), np.empty(self.size, np.uint32)
        places = rows.astype(np.intp)  # or each `take` would convert them
        lengths, diagonal = np.diff(graph.indptr), self.matrix.diagonal.take(places)
        return self._replace(
            matrix=_matrix(graph, rows, lengths, rank, np.ones(self.size), diagonal),
            **{name: getattr(self, name).take(places) for name in ("nodes", "root_mass", "ground")},
        )


def build_operators(
    graph: CSR, search: traversal.Search, mass: Floats, tau: Floats | float
) -> Iterator[Operator]:
    """Operators for (L + diag(τ))x = λ·diag(mass)·x. For τ = 0, one per component with edges."""
    n, nullity, ground = graph.n_nodes, int(not np.any(tau)), np.zeros(graph.n_nodes) + tau
    # Loops cancel in L. Leaving them out, rather than subtracting them, loses no digits.
    diagonal = (adjacency.degrees(graph._replace(loops=np.zeros(n))) + ground) / mass
    lengths, rank, factors = np.diff(graph.indptr), np.empty(n, np.uint32), np.empty(n)
    unweighted = adjacency.is_unweighted(graph)
    starts = np.flatnonzero(search.hops == 0).tolist() if nullity else [0]
    for start, stop in pairwise([*starts, n]):
        if stop - start == nullity:
            continue
        nodes = _cache_friendly_order(search.order[start:stop], lengths)
        own = diagonal.take(nodes)
        scale = float(own.max())
        root = np.sqrt(mass.take(nodes) * scale)
        factors[nodes] = 1 / root
        matrix = _matrix(graph, nodes, lengths, rank, factors, own / scale)
        hops = search.hops[start:stop]
        yield Operator(matrix, nodes, root, ground.take(nodes), nullity, scale, hops, unweighted)


def _matrix(
    graph: CSR, nodes: Indices, lengths: Offsets, rank: Indices, factors: Floats, diagonal: Floats
) -> Matrix:
    """The rows of `nodes`, each weight times the `factors` of its ends. `rank` is scratch."""
    rank[nodes] = np.arange(len(nodes), dtype=np.uint32)
    indptr = np.zeros(len(nodes) + 1, np.uint64)
    np.cumsum(lengths.take(nodes), out=indptr[1:])
    matrix = Matrix(indptr, np.empty(indptr[-1], np.uint32), np.empty(indptr[-1]), diagonal)
    parallel_map(partial(fill_rows, graph, nodes, rank, factors, matrix), even_ranges(indptr))
    return matrix


def _cache_friendly_order(breadth_first: Indices, lengths: Offsets) -> Indices:
    """Neighbours close together, and runs of equally long rows, whose loops the CPU predicts."""
    if len(breadth_first) < _SORTING_WINDOW:
        return breadth_first
    order = breadth_first.copy()
    windows = order[: len(order) // _SORTING_WINDOW * _SORTING_WINDOW].reshape(-1, _SORTING_WINDOW)
    keys = np.minimum(lengths.take(windows), 255).astype(np.uint8)  # bytes get a radix sort
    windows[:] = np.take_along_axis(windows, keys.argsort(kind="stable"), axis=1)
    return order
