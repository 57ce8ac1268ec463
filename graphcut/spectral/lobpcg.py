"""Several eigenpairs at once, by LOBPCG (Knyazev 2001): the iteration, and when it stops."""

from collections.abc import Callable
from math import ceil

import numpy as np

from graphcut._kernels.csr import Floats
from graphcut._kernels.lanes import DOUBLE_LANES as LANES
from graphcut.errors import GraphcutError
from graphcut.spectral.accuracy import ROUNDING_FLOOR, TINY_ROOT, Accuracy, Eigenpairs, walk_ratios
from graphcut.spectral.chebyshev import ChebyshevPreconditioner
from graphcut.spectral.cholesky import CholeskyPreconditioner
from graphcut.spectral.operator import Operator
from graphcut.spectral.subspace import Subspace

# The rounding error that may gather in the returned vectors, and that one round may add.
_MAX_DRIFT, _MAX_ROUND_ERROR = 1e-11, 1e-6
# Rounds without progress after which the iteration has stalled, or has met the rounding error.
_PATIENCE, _PATIENCE_NEAR_FLOOR = 200, 10
_NEAR_FLOOR = 100 * ROUNDING_FLOOR


def block_width(count: int) -> int:
    """Guard vectors widen the gap that sets the rate, and catch the copies of an eigenvalue."""
    return ceil((count + max(3, count / 4)) / LANES) * LANES


class Lobpcg:
    """A block of vectors, improved until `count` of them are as accurate as is asked or possible.

    The block's first vector is the operator's null vector, if it has one. That is not counted.
    """

    def __init__(self, operator: Operator, count: int, accuracy: Accuracy) -> None:
        self._operator, self._accuracy = operator, accuracy
        self._wanted = slice(operator.nullity, operator.nullity + count)
        self.width = block_width(self._wanted.stop)
        self._space = Subspace(operator, self.width // LANES)
        self._best_excess, self._idle_rounds = np.inf, 0
        self._is_started = self.is_finished = False

    def run_with_polynomial(
        self,
        polynomial: ChebyshevPreconditioner,
        rng: np.random.Generator,
        should_stop: Callable[[int, float, float], bool],
    ) -> None:
        """Iterate until finished, or until `should_stop(width, cutoff, worst excess)`."""
        self._start(polynomial, rng)
        while not self._check():
            cutoff = self._space.cutoff()
            if should_stop(self.width, cutoff, self._excess.max()):
                return
            polynomial.apply(self._space, self._locked, cutoff, self._norms, self._excess)
            # While a polynomial makes progress, the previous directions would only add cost.
            self._improve(keep_directions=self._idle_rounds > 0)

    def run_with_factor(self, factor: CholeskyPreconditioner, rng: np.random.Generator) -> None:
        """Iterate until finished."""
        if not self._is_started:
            self._start(factor, rng)
        while not self._check(factor):
            self._improve(keep_directions=True)

    def result(self) -> Eigenpairs:
        fields = self._space.values, self._space.as_rows(), self._norms, self._errors
        return Eigenpairs(*(field[self._wanted] for field in fields))

    def _start(
        self, smoother: ChebyshevPreconditioner | CholeskyPreconditioner, rng: np.random.Generator
    ) -> None:
        smoother.fill_with_smooth_noise(self._space.vectors, rng)
        if self._operator.nullity:
            self._space.vectors[0, :, 0] = self._operator.root_mass / self._operator.root_mass.max()
        self._space.orthonormalise()
        self._is_started = True

    def _improve(self, keep_directions: bool) -> None:
        self._space.rayleigh_ritz(
            self._locked,
            keep_directions,
            # Rounding must stay well below the goal, and below the residuals that are corrected.
            max_drift=min(_MAX_DRIFT, self._allowed.min() / 10),
            max_error=min(_MAX_ROUND_ERROR, self._norms[self._excess > 1].min() / 100),
        )

    def _check(self, factor: CholeskyPreconditioner | None = None) -> bool:
        """Compute the residuals, and return whether the iteration is finished.

        A `factor` is applied to them at once, since that gives a tighter bound on the errors.
        """
        space, accuracy = self._space, self._accuracy
        self._errors = self._norms = np.maximum(space.compute_residuals(), self._walk_ratios())
        if self._operator.nullity and accuracy.is_lost(space.values[self._wanted]):
            self.is_finished = True  # no further round could find the digits
            return True
        if factor:
            energies = factor.apply(space.corrections)
            if accuracy.relative:
                errors = accuracy.energy_errors(space.values, energies)
                errors = np.maximum(errors, space.values * self._walk_ratios())
                self._errors = np.minimum(self._norms, errors)
        self._allowed = accuracy.allowed(space.values[self._wanted])
        self._excess = np.zeros(self.width)  # how many times too large each error is
        self._excess[self._wanted] = self._errors[self._wanted] / self._allowed
        self._locked = int(np.argmax(self._excess > 1)) // LANES  # leading panels that are accurate
        self.is_finished = self._has_converged()
        if self.is_finished and space.drift > _MAX_DRIFT:
            space.orthonormalise()
            return self._check(factor)
        return self.is_finished

    def _has_converged(self) -> bool:
        """To the goal, or to the rounding error. A stall anywhere else is an error."""
        worst, scale = self._excess.max(), self._operator.scale
        largest_value = self._space.values[self._wanted].max() * scale
        if worst <= 1 or largest_value < self._accuracy.low_enough:
            return True
        self._idle_rounds += 1
        if worst < self._best_excess / 2:
            self._best_excess, self._idle_rounds = worst, 0
        residual = self._norms[self._excess > 1].max()
        near_floor = _NEAR_FLOOR / TINY_ROOT if self._accuracy.walk else _NEAR_FLOOR
        if residual < near_floor:
            return self._idle_rounds >= _PATIENCE_NEAR_FLOOR
        if self._idle_rounds >= _PATIENCE:
            raise GraphcutError(
                f"the eigenvectors stalled at a residual of {residual * scale:.1e}; "
                "ask for fewer or more of them, or for a larger tol"
            )
        return False

    def _walk_ratios(self) -> Floats | float:
        if not self._accuracy.walk:
            return 0.0
        return walk_ratios(self._operator, self._space.corrections, self._space.vectors)
