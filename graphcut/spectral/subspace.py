"""The search space of LOBPCG (Knyazev 2001) and its Rayleigh-Ritz step."""

from collections.abc import Callable
from itertools import pairwise
from math import ceil
from typing import Any

import numpy as np

from graphcut._kernels.csr import Floats
from graphcut._kernels.lanes import DOUBLE_LANES as LANES
from graphcut._kernels.lanes import aligned_zeros
from graphcut._kernels.products import gather_rows, residual_rows, scatter_rows
from graphcut._runtime.parallel import parallel_map
from graphcut.spectral.accuracy import EPSILON
from graphcut.spectral.operator import Operator

_CHUNK_ENTRIES = 16_384  # of the Ritz vectors, so that a chunk of the basis stays in a core's cache
_CHUNKS_PER_SHARE = 8
_MAX_SHARES = 32
_DEPENDENT = 1e-10  # a unit correction with less new squared length than this is dropped


class Subspace:
    """One array of panels: the corrections, the Ritz vectors, and the previous steps.

    The first panels stop getting corrections once they have converged, so those in use always
    lie side by side. Products with the matrix are used chunk by chunk and never stored.
    """

    def __init__(self, operator: Operator, panels: int) -> None:
        size, self._matrix, self._nullity = operator.size, operator.matrix, operator.nullity
        self.panels, self.width = panels, panels * LANES
        self._basis = aligned_zeros((3 * panels, size, LANES), np.float64)
        self.corrections, self.vectors = self._basis[:panels], self._basis[panels : 2 * panels]
        self.values = np.zeros(self.width)
        # The matrix projected on the vectors and steps, and the rounding error it has gathered.
        self._projected = np.zeros((self.width, self.width))
        self.drift = np.inf
        # Chunks and shares depend on the problem alone, so no sum depends on the thread count.
        rows = max(_CHUNK_ENTRIES // self.width, 4 * self.width)
        chunks = list(pairwise([*range(0, size, rows), size]))
        per_share = max(_CHUNKS_PER_SHARE, len(chunks) // _MAX_SHARES)
        self._shares = [chunks[i : i + per_share] for i in range(0, len(chunks), per_share)]

    def as_rows(self) -> Floats:
        """The Ritz vectors, one in each row. They take the corrections' memory."""
        rows = self.corrections.reshape(self.panels, LANES, -1)
        for share in self._shares:
            nodes = slice(share[0][0], share[-1][1])
            rows[:, :, nodes] = self.vectors[:, nodes].transpose(0, 2, 1)
        return np.reshape(rows, (self.width, -1))

    def cutoff(self) -> float:
        """The last Ritz value, relative to the matrix's diagonal where its vector lives."""
        diagonal = self.vectors[-1, :, -1] ** 2 @ self._matrix.diagonal
        return float(np.clip(self.values[-1] / diagonal, EPSILON, 1))

    def compute_residuals(self) -> Floats:
        """Put each Ax − θx in the place of its correction, and return their norms."""
        vectors, residuals, values = self.vectors, self.corrections, self.values.reshape(-1, LANES)

        def squares(share: list[tuple[int, int]]) -> Floats:
            sums = np.zeros(values.shape)
            residual_rows(self._matrix, vectors, values, share[0][0], share[-1][1], residuals, sums)
            return sums

        norms: Floats = np.sqrt(np.ravel(sum(parallel_map(squares, self._shares))))
        residuals[0, :, : self._nullity] = 0
        return norms

    def improve(self, locked: int, keep_steps: bool, old_error: float, new_error: float) -> None:
        """Move to the best vectors in the span of all but the `locked` panels of corrections.

        Extra passes keep the inherited rounding error and this step's own within the two bounds.
        """
        active = self.width - locked * LANES
        used = self._basis[locked : self.panels + ceil(len(self._projected) / LANES)]
        was_stale = self.drift > old_error
        gram, projected = self._project(used, active, afresh=was_stale)
        old, new, squares = _separate(gram, active)
        if squares.min(initial=1) < EPSILON / new_error:
            # The corrections lie almost in the old span, and products of them have lost digits.
            self._combine(used, new, self.corrections[locked:])
            gram, projected = self._project(used, active, afresh=was_stale)
            old, new, squares = _separate(gram, active)
        independent = squares > _DEPENDENT
        orthonormal = np.hstack([old, new[:, independent] / np.sqrt(squares[independent])])
        small = orthonormal.T @ projected @ orthonormal
        if self._nullity:  # the first vector is exact: keep eigenvalues near 0 from mixing with it
            small[0], small[:, 0], small[0, 0] = 0, 0, -1
        values, ritz = np.linalg.eigh(small)
        kept, outside = ritz[:, : self.width], ritz[:, self.width :]
        if keep_steps:  # the part of the old vectors that lies outside the new ones
            steps = outside @ np.linalg.qr(outside[locked * LANES : self.width].T).Q
            kept = np.hstack([kept, steps])
        rotation = orthonormal @ kept
        self._combine(used, rotation, self._basis[self.panels :][: ceil(kept.shape[1] / LANES)])
        self.values = np.maximum(values[: self.width], 0)
        self._projected = rotation.T @ projected @ rotation
        self.drift += EPSILON * float((gram.diagonal() @ rotation**2).max())

    def reset(self) -> None:
        """Make the vectors orthonormal Ritz vectors, trusting no earlier products."""
        self._projected = np.zeros((self.width, self.width))
        self.improve(self.panels, keep_steps=False, old_error=-1, new_error=1)

    def _combine(self, panels: Floats, coefficients: Floats, out: Floats) -> None:
        """Write `panels` times `coefficients` to the panels `out`, which may be among them."""
        padded = np.zeros((len(panels) * LANES, len(out) * LANES))
        padded[: len(coefficients), : coefficients.shape[1]] = coefficients

        def write(chunk: Floats, rows: tuple[int, int]) -> int:
            scatter_rows((chunk @ padded).reshape(-1, LANES), *rows, out)
            return 0

        self._sum_over_chunks(panels, 0, write)

    def _project(self, used: Floats, active: int, afresh: bool) -> tuple[Floats, Floats]:
        """VᵀV and VᵀAV. Unless `afresh`, only the corrections' rows are computed."""
        size = active + len(self._projected)
        count = len(used) * LANES if afresh else active
        computed = self._sum_over_chunks(
            used, count // LANES, lambda chunk, _: chunk[:, : 2 * count].T @ chunk[:, count:]
        )
        gram, projected = np.eye(size), np.zeros((size, size))
        projected[active:, active:] = self._projected
        for matrix, rows in (projected, computed[:count]), (gram, computed[count:]):
            matrix[:count] = rows[:size, :size]
            matrix[:, :count] = rows[:size, :size].T
        if afresh:
            self.drift = 0.0
        return gram, projected

    def _sum_over_chunks(
        self, panels: Floats, products: int, term: Callable[[Floats, tuple[int, int]], Any]
    ) -> Any:
        """Sum `term` over chunks of rows of [A·panels[:products], panels]."""
        step = products + len(panels)

        def sum_share(share: list[tuple[int, int]]) -> Any:
            total, lines = 0, np.empty(((share[0][1] - share[0][0]) * step, LANES))
            for start, stop in share:
                gather_rows(self._matrix, panels, products, start, stop, lines)
                total += term(lines.reshape(-1, step * LANES)[: stop - start], (start, stop))
            return total

        return sum(parallel_map(sum_share, self._shares))


def _separate(gram: Floats, active: int) -> tuple[Floats, Floats, Floats]:
    """Split a basis into what its old columns span and what the first `active` ones add.

    Returns coefficients of orthonormal old and of orthogonal new directions, and the squared
    lengths of the new ones.
    """
    old = np.zeros((len(gram), len(gram) - active))
    old[active:] = np.linalg.inv(np.linalg.cholesky(gram[active:, active:])).T
    lengths = np.sqrt(gram.diagonal()[:active])
    new = np.eye(len(gram), active)[:, lengths > 0] / lengths[lengths > 0]
    new -= old @ (old.T @ gram @ new)
    squares, directions = np.linalg.eigh(new.T @ gram @ new)
    return old, new @ directions, squares
