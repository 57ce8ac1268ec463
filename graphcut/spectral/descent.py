"""One eigenpair alone, by conjugate gradients on the Rayleigh quotient (Bradbury, Fletcher 1966).

One vector fits in caches that a block overflows, and has no copies of its eigenvalue to miss.
"""

from collections.abc import Callable
from functools import partial
from math import atan2, cos, sin, sqrt

import numpy as np

from graphcut._kernels.csr import Floats
from graphcut._kernels.descent import aim, lowest_of_tridiagonal, multiply, remove, turn
from graphcut._runtime.parallel import even_ranges, parallel_map
from graphcut.spectral.accuracy import EPSILON, ROUNDING_FLOOR, Accuracy, Eigenpairs, walk_ratios
from graphcut.spectral.cholesky import CholeskyCorrector, factoring_cost
from graphcut.spectral.operator import Operator

# A lone vector can linger near the next eigenvector. Aiming this far below the goal moves it on.
_MARGIN = 30
_LEAST_GOAL = 4 * ROUNDING_FLOOR
_PLAIN_STEPS, _PATIENT_STEPS, _FACTORED_STEPS = 300, 1000, 150
_SLOW_VALUE = 0.01  # relative to the diagonal; a factor does not speed up larger eigenvalues
# The basis may fill so many entries, or else a few times the memory of the matrix.
_BASIS_ENTRIES, _STEPS_PER_DEGREE = 100_000_000, 12
_SINGLE_FLOOR = 1e-7
_STEPS_PER_CHECK = 5


def descend(operator: Operator, accuracy: Accuracy, rng: np.random.Generator) -> Eigenpairs | None:
    """The lowest pair above the null vector. `None` if it takes a block."""
    diagonal = operator.matrix.diagonal
    if diagonal.min() < _LEAST_GOAL:
        return None
    descent, jacobi = _Descent(operator, accuracy, rng), partial(np.multiply, 1 / diagonal)
    plain_steps = max(50 + 25 * operator.extent, 10 / sqrt(max(operator.pair_bound(1), EPSILON)))
    if plain_steps < factoring_cost(operator):
        steps = _PLAIN_STEPS
        if diagonal.mean() > 0.5:  # dividing by so even a diagonal gains nothing
            room = max(
                _BASIS_ENTRIES // operator.size, int(_STEPS_PER_DEGREE * operator.mean_degree)
            )
            steps -= descent.leap(min(steps, room))
        descent.run(jacobi, max(steps, 20))
        if descent.value > _SLOW_VALUE * (descent.x**2 @ diagonal):
            descent.run(jacobi, _PATIENT_STEPS)
            return descent.result()
    if not descent.is_over():
        descent.run(CholeskyCorrector(operator, 1, rng).solve, _FACTORED_STEPS, is_inverse=True)
    return descent.result()


class _Descent:
    """A unit vector `x`, normal to the null vector, with its Rayleigh quotient and residual."""

    def __init__(self, operator: Operator, accuracy: Accuracy, rng: np.random.Generator) -> None:
        self._operator, self._accuracy = operator, accuracy
        # Threads meet after every product, which pays only with far more work than usual.
        self._ranges = even_ranges(operator.matrix.indptr // np.uint64(6))
        self._null = operator.root / np.linalg.norm(operator.root)
        self.x, self._residual = rng.standard_normal(operator.size), np.empty(operator.size)
        self._is_accurate = False
        self._measure()

    def result(self) -> Eigenpairs | None:
        values, residuals, errors = np.array([[self.value], [self._norm], [self._error]])
        is_final = self._is_accurate or self._accuracy.is_below_rounding(values)
        return Eigenpairs(values, self.x[None], residuals, errors) if is_final else None

    def is_over(self) -> bool:
        """Whether the vector is accurate, or its goal too close to rounding to be reached."""
        allowed = self._allowed(self.value)
        if allowed < ROUNDING_FLOOR or self._is_accurate:
            return True
        if sqrt(self._residual @ self._residual) <= max(allowed / _MARGIN, _LEAST_GOAL):
            self._measure()
            self._is_accurate = self._norm <= allowed
        return self._is_accurate

    def run(
        self, precondition: Callable[[Floats, Floats], object], steps: int, is_inverse: bool = False
    ) -> None:
        """Take up to so many steps, along Polak and Ribière's directions."""
        x, residual, null = self.x, self._residual, self._null
        step, direction, product = np.zeros((3, len(x)))
        slope_before = np.inf
        for _ in range(steps):
            if self.is_over():
                return
            overlap = float(residual @ step)
            precondition(residual, step)
            slope = float(residual @ step)
            if is_inverse and self._is_close(step, slope):
                return
            keep = max(slope - overlap, 0) / slope_before
            aim(direction, step, x, null, (keep, float(step @ x), float(step @ null)))
            self._multiply(direction, product)
            self._minimise_along(direction, product)
            slope_before = slope

    def leap(self, steps: int) -> int:
        """Move to Lanczos's best vector (1950), in about half the steps. Returns their number.

        It runs in single precision, whose noise a few ordinary steps remove.
        """
        matrix, null = self._operator.matrix.in_single_precision(), self._null.astype(np.float32)
        basis = np.zeros((steps + 2, len(null)), np.float32)
        basis[1], (diagonal, couplings, shares) = self.x, np.zeros((3, steps + 1))
        coupling = trace = np.float32(0)
        for size in range(1, steps + 1):
            previous, current, product = basis[size - 1 : size + 2]
            parallel_map(partial(multiply, matrix, current, product), self._ranges)
            diagonal[size - 1] = own = current @ product
            # Rounding leaves a trace of the null vector in each term, and it would grow fastest.
            trace_before, trace = trace, current @ null
            along_null = -own * trace - coupling * trace_before
            remove(product, (current, previous, null), (own, coupling, along_null))
            couplings[size] = coupling = np.sqrt(product @ product)
            if size == steps or size % _STEPS_PER_CHECK == 0 or coupling < 10 * _SINGLE_FLOOR:
                value = lowest_of_tridiagonal(diagonal[:size], couplings, shares)
                shares /= np.linalg.norm(shares)
                goal = max(self._allowed(value) / _MARGIN, _SINGLE_FLOOR)
                if coupling * abs(shares[size - 1]) < goal or coupling < 10 * _SINGLE_FLOOR:
                    break
            product /= coupling
        self.x[:] = shares[:size].astype(np.float32) @ basis[1 : size + 1]
        self._measure()
        return size

    def _is_close(self, correction: Floats, energy: float) -> bool:
        """Whether a factor's `correction` shows that the vector is accurate, if rough."""
        accuracy, values = self._accuracy, np.array([self.value])
        error = float(accuracy.energy_errors(values, np.array([energy]))[0])
        allowed = accuracy.relative * self.value
        if error < allowed / _MARGIN and self.value * self._walk_ratio(correction) < allowed:
            self._measure()
            self._error, self._is_accurate = error, True
        return self._is_accurate

    def _allowed(self, value: float) -> float:
        return max(self._accuracy.relative * value, self._accuracy.absolute)

    def _minimise_along(self, direction: Floats, product: Floats) -> None:
        length, old = sqrt(direction @ direction), self.value
        coupling = float(direction @ self._residual) / length
        rise = float(direction @ product) / length**2 - old
        angle = atan2(-2 * coupling, rise) / 2
        cosine, sine = cos(angle), sin(angle)
        self.value += sine * (2 * cosine * coupling + sine * rise)
        turn(self.x, self._residual, direction, product, (cosine, sine, length), (old, self.value))

    def _measure(self) -> None:
        """Compute everything afresh, without the rounding error that the steps have gathered."""
        x, residual = self.x, self._residual
        x -= (x @ self._null) * self._null
        x /= np.linalg.norm(x)
        self._multiply(x, residual)
        self.value = float(x @ residual)
        residual -= self.value * x
        self._error = self._norm = max(float(np.linalg.norm(residual)), self._walk_ratio(residual))

    def _walk_ratio(self, error: Floats) -> float:
        if not self._accuracy.walk:
            return 0.0
        return float(walk_ratios(self._operator, error[None, :, None], self.x[None, :, None])[0])

    def _multiply(self, vector: Floats, out: Floats) -> None:
        parallel_map(partial(multiply, self._operator.matrix, vector, out), self._ranges)
