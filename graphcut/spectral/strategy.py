"""Which method solves an operator, and with which preconditioner. Every such choice is here."""

from functools import partial

import numpy as np

from graphcut._kernels.csr import Indices
from graphcut.spectral import costs
from graphcut.spectral.accuracy import ROUNDING_FLOOR, Accuracy, Eigenpairs, rounding_errors
from graphcut.spectral.chebyshev import ChebyshevPreconditioner
from graphcut.spectral.cholesky import CholeskyPreconditioner
from graphcut.spectral.dense import solve_dense
from graphcut.spectral.exact_factor import factorize_exactly
from graphcut.spectral.graded import solve_graded
from graphcut.spectral.lanczos import solve_inverted
from graphcut.spectral.lobpcg import Lobpcg, block_width
from graphcut.spectral.operator import Operator
from graphcut.spectral.single_vector import SingleVector

# LAPACK is faster up to this many nodes, or this many for each vector of a block.
_DENSE_NODES, _DENSE_NODES_PER_VECTOR = 128, 5
# Above this mean (the largest entry is 1), the diagonal is too even to help as a preconditioner.
_EVEN_DIAGONAL = 0.5
# A factor does not speed up an eigenvalue above this share of the diagonal.
_SMALL_VALUE = 0.01
# The steps that a single vector gets: before a factor is considered, in place of one, and with one.
_FIRST_STEPS, _FURTHER_STEPS, _FACTORED_STEPS = 300, 1000, 150


def solve(
    operator: Operator, count: int, accuracy: Accuracy, rng: np.random.Generator
) -> tuple[Eigenpairs, Indices]:
    """The `count` smallest eigenpairs of an operator but its null vector, and each entry's node.

    The graded solver is slow, so it runs only where rounding is known or found to spoil the others.
    """
    width = block_width(count + operator.nullity)
    # Only a Laplacian's eigenvalues can be so small that products with it lose their digits.
    may_be_graded = operator.nullity and accuracy.relative
    has_tiny_rows = operator.matrix.diagonal.min() < ROUNDING_FLOOR

    if operator.size <= max(_DENSE_NODES, _DENSE_NODES_PER_VECTOR * width):
        pairs = solve_dense(operator, count, accuracy)
    elif may_be_graded and has_tiny_rows:
        return solve_graded(operator, count, accuracy, rng), operator.nodes
    elif count == operator.nullity == 1 and not (accuracy.guarded or has_tiny_rows):
        pairs = _solve_single(operator, accuracy, rng)
    else:
        cutoff = costs.estimate_cutoff(operator, width, accuracy)
        budget = costs.exact_budget(operator, width, cutoff, accuracy)
        if exact := factorize_exactly(operator, budget):
            operator = exact[0]
            pairs = _solve_inverted(operator, CholeskyPreconditioner(*exact), count, accuracy, rng)
        else:
            pairs = _solve_block(operator, count, cutoff, accuracy, rng)

    rounding = rounding_errors(operator, pairs.vectors)
    if may_be_graded and accuracy.is_lost(pairs.values, np.maximum(pairs.errors, rounding)):
        return solve_graded(operator, count, accuracy, rng), operator.nodes
    return pairs._replace(errors=pairs.errors + rounding), operator.nodes


def _solve_inverted(
    operator: Operator,
    inverse: CholeskyPreconditioner,
    count: int,
    accuracy: Accuracy,
    rng: np.random.Generator,
) -> Eigenpairs:
    """Lanczos's method on the inverse, and LOBPCG where that cannot tell."""
    if pairs := solve_inverted(operator, inverse, count, accuracy, rng):
        return pairs
    block = Lobpcg(operator, count, accuracy)
    block.run_with_factor(inverse, rng)
    return block.result()


def _solve_single(operator: Operator, accuracy: Accuracy, rng: np.random.Generator) -> Eigenpairs:
    """Products alone where they are predicted to suffice, then a factor, then a block."""
    vector, diagonal = SingleVector(operator, accuracy, rng), operator.matrix.diagonal
    factor_pays = costs.factor_pays_for_one_vector(operator)
    if not factor_pays:
        steps_taken = vector.run_lanczos(_FIRST_STEPS) if diagonal.mean() > _EVEN_DIAGONAL else 0
        vector.run_jacobi_cg(_FIRST_STEPS - steps_taken)
        factor_pays = vector.value <= _SMALL_VALUE * (vector.x**2 @ diagonal)
    if not factor_pays:
        vector.run_jacobi_cg(_FURTHER_STEPS)
    elif not vector.is_finished():
        vector.run_factored_cg(
            CholeskyPreconditioner.approximate(operator, rng, samples=1), _FACTORED_STEPS
        )
    pairs = vector.result()
    if vector.is_accurate or accuracy.is_lost(pairs.values):
        return pairs
    cutoff = costs.estimate_cutoff(operator, block_width(2), accuracy)
    return _solve_block(operator, 1, cutoff, accuracy, rng)


def _solve_block(
    operator: Operator, count: int, cutoff: float, accuracy: Accuracy, rng: np.random.Generator
) -> Eigenpairs:
    """LOBPCG, with a polynomial for as long as that is predicted to be cheaper than a factor."""
    block = Lobpcg(operator, count, accuracy)
    if not costs.factor_pays_from_the_start(operator, block.width, cutoff, accuracy):
        polynomial = ChebyshevPreconditioner(operator.matrix, cutoff)
        block.run_with_polynomial(polynomial, rng, partial(costs.factor_pays_now, operator))
    if not block.is_finished:
        block.run_with_factor(CholeskyPreconditioner.approximate(operator, rng), rng)
    return block.result()
