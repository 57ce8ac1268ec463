"""Whether a Cholesky factor will repay the cost of building it.

Costs count products with the matrix, and the coefficients in them are fitted to timings. A block's
cutoff is its last eigenvalue: a polynomial damps those above it, and is slow if it is low.
"""

from math import log, sqrt

import numpy as np

from graphcut.graph.adjacency import quotients
from graphcut.spectral.accuracy import EPSILON, Accuracy
from graphcut.spectral.chebyshev import log_gain_per_degree
from graphcut.spectral.operator import Operator

_SAMPLE = 8192  # nodes or edges, from which a statistic of the graph is estimated
_LEAST_BULK_EDGE = 0.1  # where the bulk of a sparse network's eigenvalues starts, at the lowest
_START_REDUCTION = 50  # by how much the residuals shrink before a method reaches its steady rate
_LANCZOS_COST = 50  # the least that ordering and the steps with an exact factor cost


def factor_pays_for_one_vector(operator: Operator) -> bool:
    """Without a factor, the steps grow with the graph's diameter and as 1 / √λ."""
    by_diameter = 50 + 25 * _hop_spread(operator)
    by_value = 10 / sqrt(max(_heavy_edge_bound(operator, 1), EPSILON))
    return max(by_diameter, by_value) >= _factoring_cost(operator)


def factor_pays_from_the_start(
    operator: Operator, width: int, cutoff: float, accuracy: Accuracy
) -> bool:
    """For a block of random vectors, whose last eigenvalue is near `cutoff`."""
    by_polynomial, by_factor = _costs_from_the_start(operator, width, cutoff, accuracy)
    return by_polynomial > by_factor


def exact_budget(operator: Operator, width: int, cutoff: float, accuracy: Accuracy) -> float:
    """The work, in squared lengths of columns, up to which an exact factor beats LOBPCG.

    It is 0 where the separators look too large for it to be worth the search for an order.
    """
    saved = min(_costs_from_the_start(operator, width, cutoff, accuracy)) - _LANCZOS_COST
    budget = saved * width * (len(operator.matrix.indices) + 4 * operator.size) / 3
    if budget <= 0 or not operator.nullity:
        return 0.0
    # A level of the breadth-first search separates. Without cycles, one node of it would do.
    separator = np.bincount(operator.hops).max() * min(_cycles_per_node(operator), 1)
    return budget if separator**3 / 10 < budget else 0.0


def factor_pays_now(operator: Operator, width: int, cutoff: float, excess: float) -> bool:
    """For a block under way, whose residuals are `excess` times too long."""
    by_factor = _START_REDUCTION * excess
    return _polynomial_cost(cutoff, excess) > _factor_cost(operator, width, by_factor)


def estimate_cutoff(operator: Operator, width: int, accuracy: Accuracy) -> float:
    """Roughly eigenvalue number `width`: the least of four estimates, each for a kind of graph."""
    expander = max(1 - 2 / sqrt(max(operator.mean_degree, 1)), _LEAST_BULK_EDGE)  # Alon-Boppana
    mesh = width / (8 * _hop_spread(operator) ** 2 + 1)
    near_tree = _cycles_per_node(operator) + width / operator.size
    ungrounded = min(expander, mesh, near_tree, _heavy_edge_bound(operator, width))
    # Grounding shifts the whole lower spectrum up, and spreads it by a share of that shift.
    shift = operator.ground.sum() / (operator.root_mass @ operator.root_mass)
    cutoff = min(shift + (1 - shift) * max(ungrounded, shift / 4), 1)
    # Eigenvalues below an absolute tolerance need not be told apart.
    return float(max(cutoff, min(accuracy.absolute, _LEAST_BULK_EDGE), EPSILON))


def _costs_from_the_start(
    operator: Operator, width: int, cutoff: float, accuracy: Accuracy
) -> tuple[float, float]:
    """Of LOBPCG with a polynomial, and with an approximate factor."""
    allowed = accuracy.allowed(np.array([cutoff / width, cutoff]))[0]
    # A polynomial's first residuals are near the cutoff, and a factor's near 0.1. A factor may
    # stop sooner, since its error bound is of second order.
    by_polynomial = _START_REDUCTION * cutoff / allowed
    by_factor = 0.1 / max(allowed, accuracy.relative**2 / 10)
    return _polynomial_cost(cutoff, by_polynomial), _factor_cost(operator, width, by_factor)


def _polynomial_cost(cutoff: float, reduction: float) -> float:
    """Of shrinking the residuals that much, for wanted values halfway up to the cutoff."""
    return 1.6 * log(reduction) / log_gain_per_degree(cutoff / 2)


def _factor_cost(operator: Operator, width: int, reduction: float) -> float:
    """The same with a factor, whose rounds do not depend on the cutoff."""
    rounds, per_round = max(0.6 * log(reduction) - 1, 1), 25 + width
    return _factoring_cost(operator) + rounds * per_round


def _factoring_cost(operator: Operator) -> float:
    """It grows with the fill, and is nearly nothing for a tree."""
    return min(60 * operator.mean_degree - 100, 250)


def _cycles_per_node(operator: Operator) -> float:
    return max(operator.mean_degree / 2 - 1, 0)


def _hop_spread(operator: Operator) -> float:
    """The standard deviation of the distances from one node. It is near 1 in a small world."""
    return float(operator.hops[:: operator.size // _SAMPLE + 1].std())


def _heavy_edge_bound(operator: Operator, count: int) -> float:
    """Roughly an upper bound on eigenvalue number `count`, relative to the diagonal.

    An edge that far outweighs all others at its two ends makes them a cluster of low conductance.
    """
    indptr, indices, entries, diagonal = operator.matrix
    sample = np.arange(0, len(entries), len(entries) // _SAMPLE + 1, dtype=np.uint64)
    rank = 2 * count * len(sample) // max(len(entries), 1)
    if rank >= len(sample):
        return 1.0
    rows, columns = np.searchsorted(indptr, sample, "right") - 1, indices[sample]
    shares = quotients(entries[sample], np.sqrt(diagonal[rows]) * np.sqrt(diagonal[columns]))
    return float(np.partition(1 - shares, rank)[rank])
