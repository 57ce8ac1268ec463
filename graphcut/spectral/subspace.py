"""The search space of LOBPCG (Knyazev 2001) and its Rayleigh-Ritz step."""

from math import ceil

import numpy as np

from graphcut._kernels.csr import Floats
from graphcut._kernels.lanes import DOUBLE_LANES as LANES
from graphcut._kernels.lanes import aligned_empty
from graphcut._runtime.parallel import runs
from graphcut.spectral.accuracy import EPSILON
from graphcut.spectral.operator import Operator
from graphcut.spectral.panels import as_rows, combine, overlaps, residuals

_DEPENDENT = 1e-10  # a unit correction with less new squared length than this is dropped


class Subspace:
    """One array of panels: the corrections, the Ritz vectors, and the previous directions.

    The first panels stop getting corrections once they have converged, so those in use always
    lie side by side.
    """

    def __init__(self, operator: Operator, panels: int) -> None:
        size, self._matrix, self._nullity = operator.size, operator.matrix, operator.nullity
        self.panels, self.width = panels, panels * LANES
        memory = aligned_empty((4 * panels, size, LANES), np.float64)
        self._products, self._basis = memory[:panels], memory[panels:]
        self.corrections, self.vectors = self._basis[:panels], self._basis[panels : 2 * panels]
        self.values = np.zeros(self.width)
        self._projected = np.zeros((self.width, self.width))  # on the vectors and directions
        self.drift = np.inf  # the rounding error in that, and in their orthogonality

    def as_rows(self) -> Floats:
        """The Ritz vectors, one in each row. They overwrite the corrections."""
        return as_rows(self.vectors, self.corrections)

    def cutoff(self) -> float:
        """The last Ritz value, relative to the matrix's diagonal where its vector lives."""
        diagonal = self.vectors[-1, :, -1] ** 2 @ self._matrix.diagonal
        return float(np.clip(self.values[-1] / diagonal, EPSILON, 1))

    def compute_residuals(self) -> Floats:
        """Put each Ax − θx in the place of its correction, and return their norms."""
        norms = residuals(self._matrix, self.vectors, self.values, self.corrections)
        self.corrections[0, :, : self._nullity] = 0
        return norms

    def rayleigh_ritz(
        self, locked: int, keep_directions: bool, max_drift: float, max_error: float
    ) -> None:
        """Move to the best vectors in the span of all but the `locked` panels of corrections.

        Extra passes keep the inherited `drift` and this step's rounding error within the bounds.
        """
        active = self.width - locked * LANES
        used = self._basis[locked : self.panels + ceil(len(self._projected) / LANES)]
        was_stale = self.drift > max_drift
        gram, projected = self._project(used, active, afresh=was_stale)
        old, new, squares = _separate(gram, active)
        if squares.min(initial=1) < EPSILON / max_error:
            # The corrections lie almost in the old span, and products of them have lost digits.
            combine(used, new, self.corrections[locked:])
            gram, projected = self._project(used, active, afresh=was_stale)
            old, new, squares = _separate(gram, active)
        independent = squares > _DEPENDENT
        orthonormal = np.hstack([old, new[:, independent] / np.sqrt(squares[independent])])
        small = orthonormal.T @ projected @ orthonormal
        if self._nullity:  # the first vector is exact: keep eigenvalues near 0 from mixing with it
            small[0], small[:, 0], small[0, 0] = 0, 0, -1
        values, ritz = np.linalg.eigh(small)
        kept, outside = ritz[:, : self.width], ritz[:, self.width :]
        if keep_directions:  # the part of the old vectors that lies outside the new ones
            directions = outside @ np.linalg.qr(outside[locked * LANES : self.width].T).Q
            kept = np.hstack([kept, directions])
        rotation = orthonormal @ kept
        combine(used, rotation, self._basis[self.panels :][: ceil(kept.shape[1] / LANES)])
        self.values = np.maximum(values[: self.width], 0)
        self._projected = rotation.T @ projected @ rotation
        self.drift += EPSILON * float((gram.diagonal() @ rotation**2).max())

    def orthonormalise(self) -> None:
        """Make the vectors orthonormal Ritz vectors, trusting no earlier products."""
        self._projected = np.zeros((self.width, self.width))
        self.rayleigh_ritz(self.panels, keep_directions=False, max_drift=-1, max_error=1)

    def _project(self, used: Floats, active: int, afresh: bool) -> tuple[Floats, Floats]:
        """VᵀV and VᵀAV. Unless `afresh`, only the corrections' rows are computed."""
        size = active + len(self._projected)
        renewed = used if afresh else used[: active // LANES]
        gram, projected = np.eye(size), np.zeros((size, size))
        projected[active:, active:] = self._projected
        for run in runs(len(renewed), self.panels):
            own, first = renewed[run], run.start * LANES
            products = self._products[: len(own)]
            residuals(self._matrix, own, np.zeros(len(own) * LANES), products)
            for matrix, right in (gram, own), (projected, products):
                columns = overlaps(used, right)[:size, : size - first]
                places = slice(first, first + columns.shape[1])
                matrix[:, places], matrix[places] = columns, columns.T
        if afresh:
            self.drift = 0.0
        return gram, projected


def _separate(gram: Floats, active: int) -> tuple[Floats, Floats, Floats]:
    """Split a basis into what its old columns span and what the first `active` ones add.

    Returns coefficients of orthonormal old and of orthogonal new directions, and the squared
    lengths of the new ones.
    """
    old = np.zeros((len(gram), len(gram) - active))
    # Rounding above the diagonal would mix the other vectors into the first, the null vector.
    old[active:] = np.tril(np.linalg.inv(np.linalg.cholesky(gram[active:, active:]))).T
    lengths = np.sqrt(gram.diagonal()[:active])
    new = np.eye(len(gram), active)[:, lengths > 0] / lengths[lengths > 0]
    new -= old @ (old.T @ gram @ new)
    squares, directions = np.linalg.eigh(new.T @ gram @ new)
    return old, new @ directions, squares
