"""Corrections from a Chebyshev polynomial in the matrix: for social graphs and small meshes."""

from functools import partial
from math import ceil, prod

import numpy as np
from numpy.typing import NDArray

from graphcut._kernels.csr import Floats
from graphcut._kernels.lanes import DOUBLE_LANES, SINGLE_LANES, Singles, aligned_zeros
from graphcut._kernels.products import Matrix, chebyshev_step, narrow, widen
from graphcut._runtime.parallel import even_ranges, parallel_map
from graphcut.graph.adjacency import quotients
from graphcut.spectral.accuracy import EPSILON
from graphcut.spectral.subspace import Subspace

# The logs of the largest gain of one filter. Beyond it the lowest vectors would drown the others.
_START_GAIN, _MAX_GAIN = 10, 16
_MAX_DEGREE = 300
_MARGIN = 3  # aim this far below the goal, since one more round costs many degrees
_LEAST_DIVISOR = 1e-20


def growth(depth: float) -> float:
    """The log of the gain per degree, at `depth` below a damped interval that ends at 2."""
    return float(2 * np.arctanh(np.sqrt(depth / 2)))  # arccosh would round a tiny depth to 0


def random_bytes(shape: tuple[int, ...], rng: np.random.Generator) -> NDArray[np.int8]:
    """Noise for panels, many times cheaper than random floats."""
    return np.asarray(rng.bit_generator.random_raw(prod(shape) // 8)).view(np.int8).reshape(shape)


class ChebyshevCorrector:
    """Turns each residual r = Ax − θx into roughly (A − θ)⁻¹r.

    Subtracting that from x applies a Chebyshev filter to x. But as only the small correction is
    computed in single precision, the vectors still converge to double precision.
    """

    def __init__(self, matrix: Matrix) -> None:
        self._matrix = matrix.in_single_precision()

    def start(self, panels: Floats, cutoff: float, rng: np.random.Generator) -> None:
        """Fill `panels` with random vectors, damped from `cutoff` upwards."""
        degree = min(ceil(_START_GAIN / growth(cutoff)), _MAX_DEGREE)
        table = _recurrence(np.zeros(SINGLE_LANES), np.full(SINGLE_LANES, cutoff), 0, degree)

        def fill(task: tuple[int, np.random.Generator]) -> None:
            first, stream = task
            target, current, previous = self._scratch()
            current[:] = noise = random_bytes(current.shape, stream)
            smooth = self._iterate(target, current, previous, table)
            # A trace of noise keeps the vectors independent where the filter leaves too little.
            smooth += np.float32(1e-5) * noise[::-1]
            widen(smooth, panels[first : first + 2])

        firsts = range(0, len(panels), 2)
        parallel_map(fill, zip(firsts, rng.spawn(len(firsts)), strict=True))

    def correct(self, space: Subspace, locked: int, norms: Floats, excess: Floats) -> None:
        """Replace the residuals past the `locked` panels. They are `excess` times too long."""
        cutoff, values = space.cutoff(), space.values
        # How far each vector lies below the damped interval sets the pace at which it converges.
        depths = cutoff * np.maximum(1 - values / max(values[-1], EPSILON), EPSILON)
        paces = np.arccosh(1 + 2 * depths / (2 - cutoff))
        needed = (np.log(_MARGIN * excess[excess > 1]) / paces[excess > 1]).max()
        steepest = growth(values[-1] / max(values[-1], self._matrix.diagonal.min(), EPSILON))
        degree = max(2, ceil(min(needed, _MAX_GAIN / max(steepest, EPSILON), _MAX_DEGREE)))
        floors = np.maximum(depths, 1 / degree**2)

        def solve(first: int) -> None:
            pair = space.corrections[first : first + 2]
            columns = slice(first * DOUBLE_LANES, (first + 2) * DOUBLE_LANES)
            target, current, previous = self._scratch()
            narrow(pair, quotients(1.0, norms[columns]), target)
            table = _recurrence(values[columns], floors[columns], values[-1], degree)
            widen(self._iterate(target, current, previous, table), pair)

        parallel_map(solve, range(locked, space.panels, 2))

    def _scratch(self) -> Singles:
        return aligned_zeros((3, len(self._matrix.diagonal), SINGLE_LANES), np.float32)

    def _iterate(
        self, target: Singles, current: Singles, previous: Singles, table: Singles
    ) -> Singles:
        # Threads meet after every step, which pays only with more work than usual.
        ranges = even_ranges(self._matrix.indptr // np.uint64(3))
        for coefficients in table:
            arguments = self._matrix, target, current, previous, coefficients
            parallel_map(partial(chebyshev_step, *arguments), ranges)
            current, previous = previous, current
        return current


def _recurrence(shifts: Floats, floors: Floats, least_divisor: float, degree: int) -> Singles:
    """The shift, pace and momentum of each step and lane, to damp from `floors` upwards.

    A fourth row bounds the Jacobi step's divisors, so that very light nodes cannot blow up.
    """
    ceilings = np.maximum(2 - shifts, 2 * floors)
    centres = (ceilings + floors) / 2
    angles = np.arccosh(centres / (ceilings - centres))
    # 2·T(1)·T(j) / T(j + 1) for T(j) = cosh(j·angle), in a form that cannot overflow.
    weights = 2 / (1 + np.tanh(angles) * np.tanh(np.arange(degree)[:, None] * angles))
    weights[0] = 1
    table = np.zeros((degree, 4, SINGLE_LANES), np.float32)
    lanes = table[:, :, : len(shifts)]
    lanes[:, 0], lanes[:, 1], lanes[:, 2] = shifts, weights / centres, weights - 1
    table[:, 3] = max(least_divisor, _LEAST_DIVISOR)
    return table
