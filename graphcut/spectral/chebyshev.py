"""A Chebyshev polynomial in the matrix as preconditioner: for social graphs and small meshes."""

from collections.abc import Callable, Sequence
from functools import partial
from math import ceil

import numpy as np

from graphcut._kernels.csr import Floats
from graphcut._kernels.lanes import DOUBLE_LANES, SINGLE_LANES, Singles, aligned_empty, random_panel
from graphcut._kernels.products import Matrix, chebyshev_step, to_double, to_single
from graphcut._runtime.parallel import Item, even_ranges, parallel_map, thread_count
from graphcut.graph.adjacency import quotients
from graphcut.spectral.accuracy import EPSILON
from graphcut.spectral.panels import row_tasks
from graphcut.spectral.subspace import Subspace

# The logs of the largest gain of one filter. Beyond it the lowest vectors would drown the others.
_START_GAIN, _MAX_GAIN = 10, 16
_CUTOFF_SLACK = 4  # a block of a quarter of all eigenvectors is damped only from 1 upwards
_MAX_DEGREE = 300  # so that the estimate of the cutoff is renewed in good time
_MARGIN = 3  # aim this far below the goal, since one more round costs many degrees
_LEAST_DIVISOR = 1e-20  # its inverse still fits in single precision
_NOISE_TRACE = np.float32(1e-5)  # keeps the vectors independent where the filter leaves too little
_WORK_DISCOUNT = np.uint64(3)  # threads meet after every step, so each needs more work than usual
_ENTRIES_PER_ROW = np.uint64(4)  # a row's own lines cost a step as much as this many entries


def log_gain_per_degree(depth: float) -> float:
    """How fast a Chebyshev polynomial grows at `depth` below a damped interval that ends at 2."""
    return float(2 * np.arctanh(np.sqrt(depth / 2)))  # arccosh would round a tiny depth to 0


class ChebyshevPreconditioner:
    """Turns each residual r = Ax − θx into roughly (A − θ)⁻¹r.

    Subtracting that from x applies a Chebyshev filter to x, which damps the eigenvalues above the
    cutoff, where the block ends. Only the small correction is computed in single precision, two
    panels at a time, so the vectors still converge to double precision.
    """

    def __init__(self, matrix: Matrix, estimated_cutoff: float) -> None:
        self._matrix, self._estimated_cutoff = matrix.in_single_precision(), estimated_cutoff
        rows = np.arange(len(matrix.indptr), dtype=np.uint64)
        self._work = (matrix.indptr + _ENTRIES_PER_ROW * rows) // _WORK_DISCOUNT

    def fill_with_smooth_noise(self, panels: Floats, rng: np.random.Generator) -> None:
        """Fill `panels` with random vectors, damped from the estimated cutoff upwards."""
        # A filter that cuts too low wipes out the last vectors, so a wide block errs upwards.
        cutoff, width = self._estimated_cutoff, len(panels) * DOUBLE_LANES
        cutoff += (1 - cutoff) * min(_CUTOFF_SLACK * width / panels.shape[1], 1)
        degree = min(ceil(_START_GAIN / log_gain_per_degree(cutoff)), _MAX_DEGREE)
        table = _recurrence(np.zeros(SINGLE_LANES), np.full(SINGLE_LANES, cutoff), 0, degree)

        def fill(task: tuple[int, np.random.Generator]) -> None:
            first, stream = task
            target, current, previous = self._scratch()
            noise = random_panel(current.shape, stream)
            self._by_rows(lambda rows: np.copyto(current[slice(*rows)], noise[slice(*rows)]))
            smooth = self._iterate(target, current, previous, table)

            def finish(rows: tuple[int, int]) -> None:
                smooth[slice(*rows)] += _NOISE_TRACE * noise[::-1][slice(*rows)]
                to_double(smooth, panels[first : first + 2], rows)

            self._by_rows(finish)

        firsts = range(0, len(panels), 2)
        _share(fill, list(zip(firsts, rng.spawn(len(firsts)), strict=True)))

    def apply(
        self, space: Subspace, locked: int, cutoff: float, norms: Floats, excess: Floats
    ) -> None:
        """Replace the residuals past the `locked` panels, which are `excess` times too long."""
        values, largest = space.values, max(space.values[-1], EPSILON)
        # How far each value lies below the damped interval sets the rate at which it converges.
        depths = cutoff * np.maximum(1 - values / largest, EPSILON)
        rates = np.arccosh(1 + 2 * depths / (2 - cutoff))
        needed = (np.log(_MARGIN * excess[excess > 1]) / rates[excess > 1]).max()
        steepest = log_gain_per_degree(values[-1] / max(largest, self._matrix.diagonal.min()))
        degree = max(2, ceil(min(needed, _MAX_GAIN / max(steepest, EPSILON), _MAX_DEGREE)))
        floors = np.maximum(depths, 1 / degree**2)  # this degree resolves nothing finer

        def solve(first: int) -> None:
            pair = space.corrections[first : first + 2]
            columns = slice(first * DOUBLE_LANES, (first + 2) * DOUBLE_LANES)
            target, current, previous = self._scratch()
            self._by_rows(partial(to_single, pair, quotients(1.0, norms[columns]), target))
            table = _recurrence(values[columns], floors[columns], values[-1], degree)
            self._by_rows(partial(to_double, self._iterate(target, current, previous, table), pair))

        _share(solve, range(locked, space.panels, 2))

    def _scratch(self) -> Singles:
        scratch = aligned_empty((3, len(self._matrix.diagonal), SINGLE_LANES), np.float32)
        self._by_rows(lambda rows: scratch[:, slice(*rows)].fill(0))
        return scratch

    def _by_rows(self, function: Callable[[tuple[int, int]], object]) -> None:
        parallel_map(function, row_tasks(len(self._matrix.diagonal), 4))

    def _iterate(
        self, target: Singles, current: Singles, previous: Singles, table: Singles
    ) -> Singles:
        ranges = even_ranges(self._work)
        for coefficients in table:
            arguments = self._matrix, target, current, previous, coefficients
            parallel_map(partial(chebyshev_step, *arguments), ranges)
            current, previous = previous, current
        return current


def _share(function: Callable[[Item], None], panels: Sequence[Item]) -> None:
    """Give each thread whole panels, which need no meetings, and share the rows of the rest."""
    whole = len(panels) - len(panels) % thread_count()
    parallel_map(function, panels[:whole])
    parallel_map(function, panels[whole:])


def _recurrence(shifts: Floats, floors: Floats, least_divisor: float, degree: int) -> Singles:
    """The shift, step length and momentum of each step and lane, to damp from `floors` upwards.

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
