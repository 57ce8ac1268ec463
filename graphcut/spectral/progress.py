"""When the block iteration has converged, has reached the rounding error, or has stalled."""

import numpy as np

from graphcut._kernels.csr import Floats
from graphcut.errors import GraphcutError
from graphcut.spectral.accuracy import FAINT, ROUNDING_FLOOR, Accuracy, Eigenpairs, walk_ratios
from graphcut.spectral.operator import Operator
from graphcut.spectral.subspace import Subspace

_NEAR_FLOOR = 100 * ROUNDING_FLOOR
_PATIENCE, _PATIENCE_NEAR_FLOOR = 200, 10


class Progress:
    """The errors of a block, against what the `wanted` vectors are allowed."""

    def __init__(
        self, operator: Operator, space: Subspace, wanted: slice, accuracy: Accuracy
    ) -> None:
        self._operator, self._space = operator, space
        self._wanted, self._accuracy = wanted, accuracy
        self._best = np.inf
        self.idle = 0  # rounds since the worst error last halved

    def measure(self) -> None:
        """Compute the residuals afresh, which leaves them in the space to be corrected."""
        self.norms = np.maximum(self._space.compute_residuals(), self._walk_ratios())
        self._errors, self._values = self.norms, self._space.values[self._wanted]
        self.allowed = self._accuracy.allowed(self._values)

    def heed_factor(self, energies: Floats) -> None:
        """Tighten the errors, now that a factor has turned the residuals into corrections."""
        if self._accuracy.relative:
            values = self._space.values
            errors = self._accuracy.energy_errors(values, energies)
            self._errors = np.minimum(self.norms, np.maximum(errors, values * self._walk_ratios()))

    @property
    def excess(self) -> Floats:
        """How many times too large each error is. That of an unwanted vector is 0."""
        excess = np.zeros(len(self._errors))
        excess[self._wanted] = self._errors[self._wanted] / self.allowed
        return excess

    def unmet(self) -> Floats:
        """The residuals of the vectors that are not yet accurate."""
        return self.norms[self.excess > 1]

    def is_lost(self) -> bool:
        """Whether the values have fallen too low for this iteration to find their digits."""
        return bool(self._operator.nullity) and self._accuracy.is_below_rounding(self._values)

    def is_finished(self) -> bool:
        """Whether more rounds are needless or useless. A stall far from the goal is an error."""
        unmet, worst, unit = self.unmet(), self.excess.max(), self._operator.unit
        self._best, self.idle = (
            (worst, 0) if worst < self._best / 2 else (self._best, self.idle + 1)
        )
        if not len(unmet) or self._values.max() * unit < self._accuracy.low_enough:
            return True
        near_floor = _NEAR_FLOOR / FAINT if self._accuracy.walk else _NEAR_FLOOR
        if unmet.max() < near_floor and self.idle >= _PATIENCE_NEAR_FLOOR:
            return True
        if self.idle >= _PATIENCE:
            raise GraphcutError(
                f"the eigenvectors stalled at a residual of {unmet.max() * unit:.1e}; "
                "ask for fewer or more of them, or for a larger tol"
            )
        return False

    def result(self) -> Eigenpairs:
        """The wanted pairs. The space is used up."""
        fields = self._space.values, self._space.as_rows(), self.norms, self._errors
        return Eigenpairs(*(field[self._wanted] for field in fields))

    def _walk_ratios(self) -> Floats | float:
        space = self._space
        if not self._accuracy.walk:
            return 0.0
        return walk_ratios(self._operator, space.corrections, space.vectors)
