"""The search space of LOBPCG (Knyazev 2001) and its Rayleigh-Ritz step."""

from collections.abc import Callable
from itertools import pairwise
from math import ceil
from typing import Any

import numpy as np

from graphcut._kernels.csr import Floats
from graphcut._kernels.lanes import DOUBLE_LANES as LANES
from graphcut._kernels.lanes import aligned_zeros
from graphcut._kernels.products import gather_rows, residual_rows
from graphcut._runtime.parallel import parallel_map
from graphcut.spectral.accuracy import EPSILON
from graphcut.spectral.operator import Operator

_CHUNK_ENTRIES = 16_384  # of the Ritz vectors, so that a chunk of the basis stays in a core's cache
_CHUNKS_PER_TASK = 8  # with fewer, a thread costs more than it saves
_MAX_TASKS = 32  # each keeps its own sums in memory
_DEPENDENT = 1e-10  # a unit correction with less new squared length than this is dropped


class Subspace:
    """One array of panels: the corrections, the Ritz vectors, and the previous directions.

    The first panels stop getting corrections once they have converged, so those in use always
    lie side by side. Products with the matrix are used chunk by chunk and never stored.
    """

    def __init__(self, operator: Operator, panels: int) -> None:
        size, self._matrix, self._nullity = operator.size, operator.matrix, operator.nullity
        self.panels, self.width = panels, panels * LANES
        self._basis = aligned_zeros((3 * panels, size, LANES), np.float64)
        self.corrections, self.vectors = self._basis[:panels], self._basis[panels : 2 * panels]
        self.values = np.zeros(self.width)
        self._projected = np.zeros((self.width, self.width))  # on the vectors and directions
        self.drift = np.inf  # the rounding error in that, and in their orthogonality
        # Chunks and tasks depend on the problem alone, so no sum depends on the thread count.
        rows = max(_CHUNK_ENTRIES // self.width, 4 * self.width)
        chunks = list(pairwise([*range(0, size, rows), size]))
        per_task = max(_CHUNKS_PER_TASK, len(chunks) // _MAX_TASKS)
        self._tasks = [chunks[i : i + per_task] for i in range(0, len(chunks), per_task)]

    def as_rows(self) -> Floats:
        """The Ritz vectors, one in each row. They overwrite the corrections."""
        rows = self.corrections.reshape(self.panels, LANES, -1)
        for task in self._tasks:  # piece by piece, the transposition stays in the cache
            nodes = slice(task[0][0], task[-1][1])
            rows[:, :, nodes] = self.vectors[:, nodes].transpose(0, 2, 1)
        return np.reshape(rows, (self.width, -1))

    def cutoff(self) -> float:
        """The last Ritz value, relative to the matrix's diagonal where its vector lives."""
        diagonal = self.vectors[-1, :, -1] ** 2 @ self._matrix.diagonal
        return float(np.clip(self.values[-1] / diagonal, EPSILON, 1))

    def compute_residuals(self) -> Floats:
        """Put each Ax − θx in the place of its correction, and return their norms."""
        vectors, residuals, values = self.vectors, self.corrections, self.values.reshape(-1, LANES)

        def squares(task: list[tuple[int, int]]) -> Floats:
            sums = np.zeros(values.shape)
            residual_rows(self._matrix, vectors, values, task[0][0], task[-1][1], residuals, sums)
            return sums

        norms: Floats = np.sqrt(np.ravel(sum(parallel_map(squares, self._tasks))))
        residuals[0, :, : self._nullity] = 0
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
        if keep_directions:  # the part of the old vectors that lies outside the new ones
            directions = outside @ np.linalg.qr(outside[locked * LANES : self.width].T).Q
            kept = np.hstack([kept, directions])
        rotation = orthonormal @ kept
        self._combine(used, rotation, self._basis[self.panels :][: ceil(kept.shape[1] / LANES)])
        self.values = np.maximum(values[: self.width], 0)
        self._projected = rotation.T @ projected @ rotation
        self.drift += EPSILON * float((gram.diagonal() @ rotation**2).max())

    def orthonormalise(self) -> None:
        """Make the vectors orthonormal Ritz vectors, trusting no earlier products."""
        self._projected = np.zeros((self.width, self.width))
        self.rayleigh_ritz(self.panels, keep_directions=False, max_drift=-1, max_error=1)

    def _combine(self, panels: Floats, coefficients: Floats, out: Floats) -> None:
        """Write `panels` times `coefficients` to the panels `out`, which may be among them."""
        padded = np.zeros((len(panels) * LANES, len(out) * LANES))
        padded[: len(coefficients), : coefficients.shape[1]] = coefficients

        def write(chunk: Floats, rows: tuple[int, int]) -> int:
            out[:, slice(*rows)] = (chunk @ padded).reshape(len(chunk), -1, LANES).swapaxes(0, 1)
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

        def sum_task(task: list[tuple[int, int]]) -> Any:
            total, lines = 0, np.empty(((task[0][1] - task[0][0]) * step, LANES))
            for start, stop in task:
                gather_rows(self._matrix, panels, products, start, stop, lines)
                total += term(lines.reshape(-1, step * LANES)[: stop - start], (start, stop))
            return total

        return sum(parallel_map(sum_task, self._tasks))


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
