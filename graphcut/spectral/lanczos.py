"""Several eigenpairs by block Lanczos on the inverse, which needs an exact factor.

Each step adds one panel to an orthonormal basis and leaves the others alone. LOBPCG would rotate
three whole blocks in every round, and on a graph with a sparse factor that is most of its time.
"""

from math import ceil, log

import numpy as np

from graphcut._kernels.csr import Floats
from graphcut._kernels.lanes import DOUBLE_LANES as LANES
from graphcut._kernels.lanes import aligned_empty, random_panel
from graphcut.spectral import panels
from graphcut.spectral.accuracy import EPSILON, THREE_DIGITS, Accuracy, Eigenpairs, walk_ratios
from graphcut.spectral.cholesky import CholeskyPreconditioner
from graphcut.spectral.operator import Operator

# The basis may hold this many panels for each one that is wanted, and this many more.
_PANELS_PER_WANTED, _SPARE_PANELS = 4, 16
_BEST_GAIN = 50  # a step seldom shrinks the error more than this many times
_SAFE_SHARE = 1e-4  # of its squared length a vector must keep, to be orthogonal after one pass
_MAX_PASSES = 5
_CLUSTER = 10 * THREE_DIGITS.relative  # values this close may be copies of one another


def solve_inverted(
    operator: Operator,
    inverse: CholeskyPreconditioner,
    count: int,
    accuracy: Accuracy,
    rng: np.random.Generator,
) -> Eigenpairs | None:
    """The `count` smallest pairs above the null vector, or none where this method cannot tell.

    That is where rounding or a full basis stops it, or a value has as many copies as a panel holds.
    """
    basis = _Basis(operator, inverse, _PANELS_PER_WANTED * ceil(count / LANES) + _SPARE_PANELS, rng)
    due, margin = 2 * count + LANES, 1.0  # the size at which to check next
    while basis.extend():
        if basis.size < (count if basis.is_invariant else due):
            continue
        values, errors, coefficients = basis.ritz(count)
        # Looser goals would save little, and could miss a value.
        goals = np.minimum(accuracy.allowed(values), THREE_DIGITS.relative * values)
        excess = margin * (errors / goals).max()
        if excess > 1:
            due = basis.size + LANES * ceil(log(excess, _BEST_GAIN))
            continue
        if _may_lack_copies(values):
            return None
        pairs = basis.pairs(values, coefficients, accuracy)
        excess = (pairs.errors / accuracy.allowed(pairs.values)).max()
        if excess <= 1:
            return pairs
        if margin > 1:
            return None
        margin = 3 * excess / (errors / goals).max().clip(EPSILON)  # a walk's errors are larger
    return None


def _may_lack_copies(values: Floats) -> bool:
    """Whether a panel's worth of values are alike, and a further copy would displace the last."""
    first, last = values[: 1 - LANES], values[LANES - 1 :]
    is_cluster = last <= (1 + _CLUSTER) * first
    return bool((is_cluster & (values[-1] > (1 + THREE_DIGITS.relative) * first)).any())


class _Basis:
    """A panel with the null vector, then `size` vectors V and a newest panel W.

    A⁻¹V = [V W]·`_projected`, which is block tridiagonal.
    """

    def __init__(
        self,
        operator: Operator,
        inverse: CholeskyPreconditioner,
        most: int,
        rng: np.random.Generator,
    ) -> None:
        self._operator, self._inverse, self.size, self.is_invariant = operator, inverse, 0, False
        self._coupling = np.zeros((LANES, LANES))  # of the last two panels
        # Pages that stay untouched cost nothing.
        self._panels = aligned_empty((most + 2, operator.size, LANES), np.float64)
        self._projected = np.zeros(((most + 1) * LANES, most * LANES))
        self._panels[0] = 0
        self._panels[0, :, 0] = operator.root_mass / np.linalg.norm(operator.root_mass)
        self._panels[1] = random_panel((operator.size, LANES), rng)
        inverse.solve(self._panels[1], self._panels[1])  # raw noise would only lengthen the basis
        self._orthonormalise(self._panels[:2])

    def extend(self) -> bool:
        """Take one step, if there is room and a new direction."""
        newest = self.size // LANES + 2
        if newest == len(self._panels):
            return False
        near, new = self._panels[newest - 2 : newest + 1], self._panels[newest : newest + 1]
        self._inverse.solve(near[1], new[0])
        # Without rounding, the last two panels would be all that the new one overlaps.
        own = panels.overlaps(near[1:2], new)
        panels.combine(near, np.concatenate([-self._coupling.T, -own, np.eye(LANES)]), new)
        coupling = self._orthonormalise(self._panels[: newest + 1])
        if coupling is None:
            return False
        start, self.size, self._coupling = self.size, self.size + LANES, coupling
        columns = np.concatenate([own, coupling])
        self._projected[start : self.size + LANES, start : self.size] = columns
        self.is_invariant = abs(coupling).max() < THREE_DIGITS.relative**2 * abs(columns).max()
        return True

    def ritz(self, count: int) -> tuple[Floats, Floats, Floats]:
        """The lowest Ritz values, the residuals of their vectors, and those vectors' coefficients.

        The vectors have had A⁻¹ applied once more, which is free. It makes each residual that of
        the inverse times λ².
        """
        size = self.size
        inverses, axes = np.linalg.eigh(self._projected[:size, :size])
        inverses = np.maximum(inverses[: -count - 1 : -1], EPSILON)
        axes = axes[:, : -count - 1 : -1]
        outside = self._projected[size : size + LANES, :size] @ axes / inverses
        return (
            1 / inverses,
            np.linalg.norm(outside, axis=0) / inverses,
            np.concatenate([axes, outside]),
        )

    def pairs(self, values: Floats, coefficients: Floats, accuracy: Accuracy) -> Eigenpairs:
        """Orthonormal Ritz vectors, with their true residuals."""
        # A is diag(values) on these vectors, and their overlaps are of second order in the errors.
        scales = np.linalg.inv(np.linalg.cholesky(coefficients.T @ coefficients)).T
        values, coefficients = values @ scales**2, coefficients @ scales
        count, width = len(values), ceil(len(values) / LANES)
        vectors, room = aligned_empty((2, width, *self._panels.shape[1:]), np.float64)
        panels.combine(self._panels[1 : self.size // LANES + 2], coefficients, vectors)
        padded = np.append(values, np.zeros(-count % LANES))
        norms = panels.residuals(self._operator.matrix, vectors, padded, room)
        if accuracy.walk:
            norms = np.maximum(norms, walk_ratios(self._operator, room, vectors))
        rows = panels.as_rows(vectors, room)
        return Eigenpairs(values, rows[:count], norms[:count], norms[:count])

    def _orthonormalise(self, used: Floats) -> Floats | None:
        """Make the last panel orthonormal to all. Returns the old one's coefficients in the new."""
        new = used[-1:]
        coupling: Floats = np.eye(LANES)
        for _ in range(_MAX_PASSES):
            sums = panels.overlaps(used, new)
            overlaps, gram = sums[:-LANES], sums[-LANES:]
            lengths = np.sqrt(gram.diagonal())
            if not lengths.all():
                return None
            squares, axes = np.linalg.eigh(
                (gram - overlaps.T @ overlaps) / lengths / lengths[:, None]
            )
            # Where nothing but rounding noise is left, that noise is the new direction.
            roots = np.sqrt(np.maximum(squares, EPSILON))
            rotation = axes / roots / lengths[:, None]
            panels.combine(used, np.concatenate([-overlaps @ rotation, rotation]), new)
            coupling = (axes * roots).T * lengths @ coupling
            if squares[0] > _SAFE_SHARE:
                return np.asarray(coupling)
        return None
