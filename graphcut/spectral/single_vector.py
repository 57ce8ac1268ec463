"""The second eigenpair alone. One vector fits in caches that a block overflows."""

from collections.abc import Callable
from functools import partial
from math import atan2, cos, sin, sqrt

import numpy as np

from graphcut._kernels.csr import Floats
from graphcut._kernels.single_vector import (
    combine,
    finish_lanczos_step,
    lowest_of_tridiagonal,
    multiply,
    multiply_unweighted,
    rotate_towards,
)
from graphcut._runtime.parallel import even_ranges, parallel_map
from graphcut.spectral.accuracy import ROUNDING_FLOOR, Accuracy, Eigenpairs, walk_ratios
from graphcut.spectral.cholesky import CholeskyPreconditioner
from graphcut.spectral.operator import Operator

# A single vector can linger near the third eigenvector. Aiming this far below the goal moves it on.
_MARGIN = 30
# The smallest residuals that are worth aiming for, in double and in single precision.
_DOUBLE_FLOOR, _SINGLE_FLOOR = 4 * ROUNDING_FLOOR, 1e-7
_BREAKDOWN = 1e-6  # a Lanczos vector this short is rounding noise
# The Lanczos basis may hold this many entries, or this many for each entry of the matrix.
_BASIS_ENTRIES, _BASIS_PER_ENTRY = 100_000_000, 12
_STEPS_PER_CHECK = 5
_LEAST_CG_STEPS = 20  # enough to remove the noise that single precision leaves
_WORK_DISCOUNT = np.uint64(6)  # a product with one vector is this much less work than usual


class SingleVector:
    """A unit vector `x`, orthogonal to the null vector, and its Rayleigh quotient `value`."""

    def __init__(self, operator: Operator, accuracy: Accuracy, rng: np.random.Generator) -> None:
        self._operator, self._accuracy = operator, accuracy
        self._ranges = even_ranges(operator.matrix.indptr // _WORK_DISCOUNT)
        self._null = operator.root_mass / np.linalg.norm(operator.root_mass)
        self.x, self._residual = rng.standard_normal(operator.size), np.empty(operator.size)
        self.is_accurate = False
        self._recompute()

    def result(self) -> Eigenpairs:
        values, residuals, errors = np.array([[self.value], [self._norm], [self._error]])
        return Eigenpairs(values, self.x[None], residuals, errors)

    def is_finished(self) -> bool:
        """Whether the vector is accurate, or its goal too close to rounding to be reached."""
        allowed = self._allowed(self.value)
        if allowed < ROUNDING_FLOOR or self.is_accurate:
            return True
        if sqrt(self._residual @ self._residual) <= max(allowed / _MARGIN, _DOUBLE_FLOOR):
            self._recompute()
            self.is_accurate = self._norm <= allowed
        return self.is_accurate

    def run_lanczos(self, steps: int) -> int:
        """Lanczos's method (1950), in single precision. Returns the number of steps taken.

        It needs about half the steps of conjugate gradients, but allows no preconditioner.
        """
        operator, null = self._operator, self._null.astype(np.float32)
        matrix, entries = operator.matrix, len(operator.matrix.entries)
        if operator.is_unweighted:
            pattern = matrix._replace(entries=np.empty(0)).in_single_precision()
            scales = (1 / operator.root_mass).astype(np.float32)
            product = partial(multiply_unweighted, pattern, scales)
        else:
            scales, product = np.ones_like(null), partial(multiply, matrix.in_single_precision())
        steps = min(steps, max(_BASIS_ENTRIES, _BASIS_PER_ENTRY * entries) // len(null))
        basis = np.empty((steps + 2, len(null)), np.float32)
        basis[0], basis[1], (alphas, betas, ritz) = 0, self.x, np.zeros((3, steps + 1))
        scaled, beta = scales * basis[1], 0.0
        for size in range(1, steps + 1):
            parallel_map(partial(product, scaled, basis[size + 1]), self._ranges)
            alpha, beta = finish_lanczos_step(
                basis[size - 1 : size + 2], null, beta, scales, scaled
            )
            alphas[size - 1], betas[size] = alpha, beta
            if size == steps or size % _STEPS_PER_CHECK == 0 or beta < _BREAKDOWN:
                value = lowest_of_tridiagonal(alphas[:size], betas, ritz)
                ritz /= sqrt(ritz @ ritz)
                goal = max(self._allowed(value) / _MARGIN, _SINGLE_FLOOR)
                if beta * abs(ritz[size - 1]) < goal or beta < _BREAKDOWN:
                    break
        self.x[:] = ritz[:size].astype(np.float32) @ basis[1 : size + 1]
        self._recompute()
        return size

    def run_jacobi_cg(self, steps: int) -> None:
        """Conjugate gradients, preconditioned by the diagonal."""
        jacobi = partial(np.multiply, 1 / self._operator.matrix.diagonal)
        self._run_cg(jacobi, max(steps, _LEAST_CG_STEPS), is_factor=False)

    def run_factored_cg(self, factor: CholeskyPreconditioner, steps: int) -> None:
        """Conjugate gradients, preconditioned by a factor."""
        self._run_cg(factor.solve, steps, is_factor=True)

    def _run_cg(
        self, precondition: Callable[[Floats, Floats], object], steps: int, is_factor: bool
    ) -> None:
        """Minimise the Rayleigh quotient (Bradbury and Fletcher 1966), by Polak-Ribière steps."""
        x, residual, null = self.x, self._residual, self._null
        correction, direction, product = np.zeros((3, len(x)))
        previous_energy = np.inf
        for _ in range(steps):
            if self.is_finished():
                return
            overlap = float(residual @ correction)
            precondition(residual, correction)
            energy = float(residual @ correction)
            if is_factor and self._is_accurate_in_energy(correction, energy):
                return
            beta, previous_energy = max(energy - overlap, 0) / previous_energy, energy
            along_x, along_null = float(correction @ x), float(correction @ null)
            combine(direction, beta, (correction, x, null), (1.0, -along_x, -along_null))
            self._multiply(direction, product)
            self._line_search(direction, product)

    def _is_accurate_in_energy(self, correction: Floats, energy: float) -> bool:
        """Whether a factor's error bound is met, which happens before the residual is small."""
        error = self._accuracy.energy_errors(np.array([self.value]), np.array([energy]))[0]
        allowed = self._accuracy.relative * self.value
        if error < allowed / _MARGIN and self.value * self._walk_ratio(correction) < allowed:
            self._recompute()
            self._error, self.is_accurate = float(error), True
        return self.is_accurate

    def _line_search(self, direction: Floats, product: Floats) -> None:
        """Move to the lowest vector in the plane of `x` and `direction`: a 2 × 2 eigenproblem."""
        length, old = sqrt(direction @ direction), self.value
        coupling = float(direction @ self._residual) / length
        rise = float(direction @ product) / length**2 - old
        angle = atan2(-2 * coupling, rise) / 2
        cosine, sine = cos(angle), sin(angle)
        self.value += sine * (2 * cosine * coupling + sine * rise)
        rotation, values = (cosine, sine, length), (old, self.value)
        rotate_towards(self.x, self._residual, direction, product, rotation, values)

    def _recompute(self) -> None:
        """The value and the residual afresh, without the rounding error of the updates."""
        x, residual = self.x, self._residual
        x -= (x @ self._null) * self._null
        x /= np.linalg.norm(x)
        self._multiply(x, residual)
        self.value = float(x @ residual)
        residual -= self.value * x
        self._error = self._norm = max(float(np.linalg.norm(residual)), self._walk_ratio(residual))

    def _allowed(self, value: float) -> float:
        return max(self._accuracy.relative * value, self._accuracy.absolute)

    def _walk_ratio(self, error: Floats) -> float:
        if not self._accuracy.walk:
            return 0.0
        return float(walk_ratios(self._operator, error[None, :, None], self.x[None, :, None])[0])

    def _multiply(self, vector: Floats, out: Floats) -> None:
        parallel_map(partial(multiply, self._operator.matrix, vector, out), self._ranges)
