"""An exact Cholesky factor, for graphs with small separators: trees, roads and planar meshes."""

from functools import partial

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from graphcut._kernels.csr import Indices
from graphcut._kernels.elimination import NONE, Factor
from graphcut._kernels.exact_factor import fill_pattern, fill_shares
from graphcut._kernels.lanes import DOUBLE_LANES as LANES
from graphcut._kernels.lanes import aligned_zeros
from graphcut._kernels.minimum_degree import (
    TWIN_SLOTS,
    Quotient,
    Rounds,
    order_by_degree,
    postorder,
)
from graphcut._kernels.products import Matrix
from graphcut._runtime.parallel import even_ranges
from graphcut.spectral.accuracy import ROUNDING_FLOOR
from graphcut.spectral.operator import Operator

_LISTS_PER_ENTRY = 4  # room for the cliques, which only a graph with large separators fills
_STEPS = 16  # the factor returns to Python this often, so that Ctrl-C is heard


def factorize_exactly(operator: Operator, budget: float) -> tuple[Operator, Factor] | None:
    """A Laplacian in an order of elimination, and its factor, in which the last node is grounded.

    There is none if the squares of its columns' lengths would sum to more than the `budget`, or
    if a pivot shows an eigenvalue that is lost in rounding.
    """
    if budget <= 0 or not (found := minimum_degree_order(operator.matrix, budget)):
        return None
    order, counts = found
    operator, size = operator.reordered(order), operator.size
    indptr = np.zeros(size + 1, np.uint64)
    np.cumsum(counts, out=indptr[1:])
    # The last lines that are read run past the end.
    indices, shares = np.empty(indptr[-1], np.uint32), np.zeros(int(indptr[-1]) + LANES)
    factor = Factor(np.arange(size, dtype=np.uint32), np.empty(size), indptr, indices, shares)
    fill_pattern(operator.matrix, factor, indptr.copy(), np.empty(size, np.uint32))
    lines = aligned_zeros((int(counts.max()) // LANES + 2, LANES), np.float64)
    scratch = sliding_window_view(shares, LANES), indptr.copy(), np.zeros(size), lines
    fill = partial(fill_shares, operator.matrix, operator.root_mass, factor, *scratch)
    for rows in even_ranges(indptr, _STEPS):
        fill(rows)
    factor.pivots[-1] = np.inf
    is_sound = (factor.pivots > ROUNDING_FLOOR * operator.root_mass**2).all()
    return (operator, factor) if is_sound else None


def minimum_degree_order(matrix: Matrix, budget: float) -> tuple[Indices, Indices] | None:
    """The rows of a connected graph in an order of elimination, and the length of each column."""
    size, entries = len(matrix.diagonal), len(matrix.indices)
    lists = np.empty(_LISTS_PER_ENTRY * entries, np.uint32)
    lists[:entries] = matrix.indices
    graph = Quotient(
        lists,
        begin=matrix.indptr[:-1].copy(),
        end=matrix.indptr[1:].copy(),
        weight=np.ones(size, np.uint32),
        reach=np.diff(matrix.indptr).astype(np.uint32) + np.uint32(1),
        parent=np.full(size, NONE, np.uint32),
        twin=np.arange(size, dtype=np.uint32),
        seen=np.zeros(size, np.uint64),
    )
    touched, by_round, order, counts, ends = np.zeros((5, size), np.uint32)
    table = np.zeros(2 * TWIN_SLOTS, np.uint64)
    rounds = Rounds(graph.twin.copy(), touched, np.zeros(size, np.bool_), table)
    if not order_by_degree(graph, rounds, float(budget), by_round, counts):
        return None
    postorder(by_round, graph.parent, ends, order)
    return order, counts.take(order)
