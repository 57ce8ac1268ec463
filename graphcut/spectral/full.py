"""Eigenvectors of a full affinity matrix, whose dense products far outrun those of a graph."""

import numpy as np
from scipy.linalg import eigh

from graphcut._kernels.csr import Floats
from graphcut._runtime.blas import serial_blas
from graphcut._runtime.parallel import parallel_map
from graphcut.spectral.accuracy import ROUNDING_FLOOR, Accuracy

_MAX_STEPS = 24  # beyond them, the matrix is faster as a graph
_GUARD_VECTORS = 8
_ROWS_PER_TASK = 256
_LEAST_RESIDUAL = 100 * ROUNDING_FLOOR  # a row has thousands of terms to round


def full_eigenvectors(
    matrix: Floats, roots: Floats, count: int, rng: np.random.Generator, accuracy: Accuracy
) -> Floats | None:
    """The first `count` eigenvectors of L_sym as columns, where `roots` are √degree.

    The spectrum of a smooth kernel falls fast, so block Lanczos finds them in a few steps, with
    every copy of a repeated eigenvalue. `None` says that the matrix is better treated as a graph.
    """
    n, width, null = len(matrix), count + _GUARD_VECTORS, roots[:, None] / np.linalg.norm(roots)
    if count == 1:
        return null
    with serial_blas:
        if n <= width * (_MAX_STEPS + 1):  # the Krylov space would be the whole space
            # This moves the null vector's eigenvalue from 1 to −2, below all others.
            scaled = matrix / roots / roots[:, None] - 3 * null * null.T
            rising = eigh(scaled, subset_by_index=[n - count + 1, n - 1])[1]
            return np.hstack([null, rising[:, ::-1]])
        basis, images = np.empty((2, 1 + width * _MAX_STEPS, n))
        basis[0], projected = null.T, np.zeros((len(basis),) * 2)
        block = rng.standard_normal((width, n)) * roots
        for end in range(1 + width, len(basis) + 1, width):
            new, used = slice(end - width, end), slice(1, end)
            basis[new] = _orthonormal(block, basis[: new.start])
            images[new] = _product(basis[new] / roots, matrix) / roots
            projected[new, used] = images[new] @ basis[used].T
            values, ritz = (at[..., ::-1] for at in np.linalg.eigh(projected[used, used]))
            vectors = ritz[:, :width].T @ basis[used]
            block = ritz[:, :width].T @ images[used] - values[:width, None] * vectors  # residuals
            norms = np.linalg.norm(block[: count - 1], axis=1)
            if (norms <= _allowed(values[:count], accuracy)).all():
                return np.hstack([null, vectors[: count - 1].T])
    return None


def _allowed(values: Floats, accuracy: Accuracy) -> Floats:
    """Eigenvalues of D^-½ W D^-½ crowd near 1 for a narrow kernel, and near 0 for a wide one."""
    scales = np.minimum(1 - values[:-1], np.abs(values[:-1]))
    if accuracy.span:  # the error of a span is its residual over the gap that follows it
        scales[:] = max(values[-2] - values[-1], scales[-1] / 10) / 3
    return np.maximum(accuracy.relative * scales, max(accuracy.absolute, _LEAST_RESIDUAL))


def _orthonormal(block: Floats, basis: Floats) -> Floats:
    """Twice, since the first round may magnify what rounding has left of the `basis`."""
    for _ in range(2):
        block = np.linalg.qr((block - (block @ basis.T) @ basis).T).Q.T
    return block


def _product(rows: Floats, matrix: Floats) -> Floats:
    strips = np.array_split(matrix, len(matrix) // _ROWS_PER_TASK + 1)
    return np.vstack(parallel_map(lambda strip: strip @ rows.T, strips)).T
