"""The block iteration, and its choice between the two sources of corrections."""

from math import ceil, log, sqrt

import numpy as np

from graphcut._kernels.lanes import DOUBLE_LANES as LANES
from graphcut.spectral.accuracy import EPSILON, Accuracy, Eigenpairs
from graphcut.spectral.chebyshev import ChebyshevCorrector, growth
from graphcut.spectral.cholesky import CholeskyCorrector, factoring_cost
from graphcut.spectral.operator import Operator
from graphcut.spectral.progress import Progress
from graphcut.spectral.subspace import Subspace

# Bounds on the rounding error in the returned vectors, and on that of one round.
_MAX_DRIFT, _MAX_ERROR = 1e-11, 1e-6
_HEAD_START = 50  # the reduction of the residuals that either corrector spends on getting going
_SMALL_WORLD_CUTOFF = 0.1
_SAMPLES = 2


def block_width(count: int) -> int:
    """Spare vectors widen the gap that sets the pace, and catch the copies of an eigenvalue."""
    return ceil((count + max(3, count / 4)) / LANES) * LANES


def iterate(
    operator: Operator, count: int, accuracy: Accuracy, rng: np.random.Generator
) -> Eigenpairs | None:
    """Improve a block until `count` vectors are accurate, or as accurate as rounding lets them be.

    The null vector is left out. `None` if the values turn out to lie below the rounding error.
    """
    wanted = slice(operator.nullity, operator.nullity + count)
    space = Subspace(operator, block_width(wanted.stop) // LANES)
    corrector = _start(space, operator, accuracy, rng)
    progress = Progress(operator, space, wanted, accuracy)
    while True:
        progress.measure()
        if progress.is_lost():
            return None
        if isinstance(corrector, CholeskyCorrector):
            progress.heed_factor(corrector.correct(space.corrections))
        if progress.is_finished():
            if space.drift <= _MAX_DRIFT:
                return progress.result()
            space.reset()
            continue
        excess = progress.excess
        locked, worst = int(np.argmax(excess > 1)) // LANES, excess.max()
        if isinstance(corrector, ChebyshevCorrector):
            if _factoring_pays(operator, space.width, space.cutoff(), worst, _HEAD_START * worst):
                corrector = CholeskyCorrector(operator, _SAMPLES, rng)
                continue
            corrector.correct(space, locked, progress.norms, excess)
        space.improve(
            locked,
            # A filter that works has so long a stride that the previous step adds only cost.
            keep_steps=progress.idle > 0 or isinstance(corrector, CholeskyCorrector),
            old_error=min(_MAX_DRIFT, progress.allowed.min() / 10),
            new_error=min(_MAX_ERROR, progress.unmet().min() / 100),
        )


def _start(
    space: Subspace, operator: Operator, accuracy: Accuracy, rng: np.random.Generator
) -> ChebyshevCorrector | CholeskyCorrector:
    """Fill the block with smooth random vectors, and choose the first source of corrections."""
    cutoff = max(_guess_cutoff(operator, space.width), min(accuracy.absolute, 0.1), EPSILON)
    allowed = accuracy.allowed(np.array([cutoff / space.width, cutoff]))[0]
    # Smoothing noise is the polynomial's first task; a factor starts from far coarser residuals.
    reductions = _HEAD_START * cutoff / allowed, 0.1 / max(allowed, accuracy.relative**2 / 10)
    corrector: ChebyshevCorrector | CholeskyCorrector
    if _factoring_pays(operator, space.width, cutoff, *reductions):
        corrector = CholeskyCorrector(operator, _SAMPLES, rng)
        corrector.start(space.vectors, rng)
    else:
        corrector = ChebyshevCorrector(operator.matrix)
        # A filter that cuts below the block's end wipes out its last vectors, so err upwards.
        cutoff += (1 - cutoff) * min(4 * space.width / operator.size, 1)
        corrector.start(space.vectors, cutoff, rng)
    if operator.nullity:
        space.vectors[0, :, 0] = operator.root / operator.root.max()
    space.reset()
    return corrector


def _guess_cutoff(operator: Operator, width: int) -> float:
    """Roughly the eigenvalue at which a block of this width ends.

    A mesh's eigenvalues fall with the square of its extent. In a small world they soon reach the
    bulk, which starts where that of a random graph does. A graph with few cycles is cheap to cut.
    """
    bulk_edge = max(_SMALL_WORLD_CUTOFF, 1 - 2 / sqrt(max(operator.mean_degree, 1)))
    cycles = max(operator.mean_degree / 2 - 1, 0) + width / operator.size  # per node
    plain = min(bulk_edge, width / (8 * operator.extent**2 + 1), cycles, operator.pair_bound(width))
    lift = operator.ground.sum() / (operator.root @ operator.root)  # of the whole lower spectrum
    return float(min(lift + (1 - lift) * max(plain, lift / 4), 1))


def _factoring_pays(
    operator: Operator, width: int, cutoff: float, by_polynomial: float, by_factor: float
) -> bool:
    """Whether elimination is the cheaper way on, given by how much each must shrink the residuals.

    The costs are measured ones, in products with the matrix.
    """
    setup = factoring_cost(operator)
    rounds = max(0.6 * log(by_factor) - 1, 1)
    return 1.6 * log(by_polynomial) / growth(cutoff / 2) > setup + rounds * (25 + width)
