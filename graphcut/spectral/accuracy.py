"""How exact eigenpairs must be, and how exact they are."""

from typing import NamedTuple

import numpy as np

from graphcut._kernels.csr import Floats
from graphcut.errors import GraphcutError, require_number
from graphcut.graph.adjacency import quotients
from graphcut.spectral.operator import Operator

EPSILON = float(np.finfo(np.float64).eps)
# For an operator of norm 1 to 2, no residual reliably falls below this or means anything there.
ROUNDING_FLOOR = 8 * EPSILON
TINY_ROOT = 1e-6  # dividing by a √mass below this share of the median leaves too few digits
_FACTOR_SLACK = 4  # how many times an approximate factor may understate rᵀA⁻¹r


class Accuracy(NamedTuple):
    """A unit vector x has converged once ‖Ax − λx‖ ≤ max(`relative`·λ, `absolute`).

    With `walk`, that must also hold for the random walk's vector M^-½·x and its matrix.
    With `span`, only the space that the vectors span counts, so λ is the largest that is wanted.
    With `guarded`, even one vector gets guard vectors, so that no lower one is missed.
    Values that all lie below `low_enough` need no accuracy: the true ones are lower still.
    """

    relative: float
    absolute: float = 0.0
    walk: bool = False
    span: bool = False
    guarded: bool = False
    low_enough: float = 0.0

    def bounds(self, values: Floats) -> Floats:
        """The error that each of the wanted values may have."""
        scales = np.full_like(values, values.max()) if self.span else values
        return np.maximum(self.relative * scales, self.absolute)

    def allowed(self, values: Floats) -> Floats:
        """The `bounds`, but none below the rounding error of a residual."""
        return np.maximum(self.bounds(values), ROUNDING_FLOOR)

    def is_lost(self, values: Floats, errors: Floats | float = 0.0) -> bool:
        """Whether rounding, or these `errors`, take digits that are asked of these values."""
        noise = np.maximum(errors, ROUNDING_FLOOR)
        return bool(self.relative and (self.bounds(values) < noise).any())

    def energy_errors(self, values: Floats, energies: Floats) -> Floats:
        """Bounds on the errors, from a factor's estimate of each rᵀA⁻¹r.

        √(λ·rᵀA⁻¹r) bounds the errors of value and vector as ‖r‖ does, but discounts the harmless
        parts of r along large eigenvalues. For a span, the values' error is rᵀA⁻¹r itself.
        """
        energies = _FACTOR_SLACK * np.abs(energies)
        return energies if self.span else np.sqrt(np.abs(values)) * np.sqrt(energies)


# An eigenvalue lies within the residual of each Ritz value, whatever the gaps are.
THREE_DIGITS = Accuracy(5e-4)
ROUGH = Accuracy(3e-2, 1e-12, span=True)  # for vectors that are about to be rounded to labels


def choose_accuracy(tol: float | None, default: Accuracy) -> Accuracy:
    """The user's bound on the residuals, if there is one."""
    if tol is None:
        return default
    if require_number("tol", tol, 0) == 0:
        raise GraphcutError("tol must be above 0; leave it out for the default accuracy")
    return Accuracy(0, tol)


class Eigenpairs(NamedTuple):
    """Rising eigenvalues, one orthonormal row of `vectors` each, and the evidence for them."""

    values: Floats
    vectors: Floats
    residuals: Floats
    errors: Floats  # bounds on the distance from each value to the true one


def rounding_errors(operator: Operator, vectors: Floats) -> Floats:
    """How far rounding may have moved each row's eigenvalue, unseen by its residual.

    A diagonal entry is a sum, which may be off by half an `EPSILON` for each of its terms.
    """
    slack = np.diff(operator.matrix.indptr) * operator.matrix.diagonal * (EPSILON / 2)
    shifts: Floats = np.einsum("ij,ij,j->i", vectors, vectors, slack)
    return shifts + ROUNDING_FLOOR


def least_safe_root(root: Floats) -> float:
    """The smallest √mass that it is safe to divide by, or 0 if all are."""
    return TINY_ROOT * float(np.median(root)) if root.min() < TINY_ROOT * root.max() else 0.0


def walk_ratios(operator: Operator, errors: Floats, vectors: Floats) -> Floats:
    """‖M^-½·e‖ / ‖M^-½·x‖ for each column of a stack of panels, with tiny masses raised."""
    root = np.maximum(operator.root_mass, least_safe_root(operator.root_mass))
    weights = (root.min() / root) ** 2
    above, below = (np.einsum("pij,pij,i->pj", x, x, weights) for x in (errors, vectors))
    return np.sqrt(quotients(above.ravel(), below.ravel()))
