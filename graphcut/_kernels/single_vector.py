"""The steps of Lanczos's method, and of conjugate gradients on one vector's Rayleigh quotient."""

from functools import partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphcut._kernels.csr import Floats
from graphcut._kernels.jit import kernel
from graphcut._kernels.lanes import Singles
from graphcut._kernels.products import ONE, Matrix, add_neighbours

Vector = NDArray[Any]  # of single or double precision

_BISECTIONS = 52  # one for each bit of a double
_FOUR, _TINY = np.uint64(4), np.float32(1e-30)


@kernel
def multiply(matrix: Matrix, vector: Vector, out: Vector, rows: tuple[int, int]) -> None:
    """Write these `rows` of the matrix times `vector` to `out`."""
    for row in range(np.uint64(rows[0]), np.uint64(rows[1])):
        out[row] = -add_neighbours(-matrix.diagonal[row] * vector[row], matrix, vector, row)


@kernel
def multiply_unweighted(
    matrix: Matrix, scales: Singles, scaled: Singles, out: Singles, rows: tuple[int, int]
) -> None:
    """`multiply` for entries scales[i]·scales[j], given the vector times `scales`.

    It reads no entries, which saves a third of the time.
    """
    indices = matrix.indices
    for row in range(np.uint64(rows[0]), np.uint64(rows[1])):
        edge, stop = matrix.indptr[row], matrix.indptr[row + ONE]
        total = np.float32(0)
        while edge + _FOUR <= stop:
            first = scaled[indices[edge]] + scaled[indices[edge + ONE]]
            edge += _FOUR
            total += first + (scaled[indices[edge - ONE - ONE]] + scaled[indices[edge - ONE]])
        for rest in range(edge, stop):
            total += scaled[indices[rest]]
        out[row] = matrix.diagonal[row] * scaled[row] / scales[row] - scales[row] * total


@partial(kernel, fastmath=True)  # lets the sums run in SIMD lanes
def finish_lanczos_step(
    vectors: Singles, null: Singles, last_beta: float, scales: Singles, scaled: Singles
) -> tuple[float, float]:
    """Turn the last of three `vectors`, the matrix times the second, into the next unit vector.

    `last_beta` joins the first two. Returns the next α and β, and writes the vector times `scales`.
    """
    previous, current, following = vectors[0], vectors[1], vectors[2]
    beta = np.float32(last_beta)
    alpha = on_previous = on_current = square = np.float32(0)
    for row in range(len(null)):
        alpha += current[row] * following[row]
        on_previous += previous[row] * null[row]
        on_current += current[row] * null[row]
    # Rounding leaves a trace of the null vector in each term, and it would grow fastest.
    trace = alpha * on_current + beta * on_previous
    for row in range(len(null)):
        following[row] += trace * null[row] - alpha * current[row] - beta * previous[row]
        square += following[row] * following[row]
    length = np.sqrt(square)
    inverse = np.float32(1) / max(length, _TINY)
    for row in range(len(null)):
        following[row] *= inverse
        scaled[row] = scales[row] * following[row]
    return float(alpha), float(length)


@kernel
def combine(
    out: Floats, keep: float, terms: tuple[Floats, ...], factors: tuple[float, ...]
) -> None:
    """Scale `out` by `keep`, and add a multiple of each of three `terms`, in one pass."""
    (first, second, third), (one, two, three) = terms, factors
    for row in range(len(out)):
        out[row] = keep * out[row] + (one * first[row] + two * second[row] + three * third[row])


@kernel
def lowest_of_tridiagonal(diagonal: Floats, couplings: Floats, vector: Floats) -> float:
    """The lowest eigenvalue, which must lie in [−1, 2], and its `vector`, of any length.

    `couplings[i]` joins rows i − 1 and i. Bisection finds the largest shift that keeps the pivots
    positive. Eliminating from the last row upwards leaves a recurrence for the vector.
    """
    size, low, high = len(diagonal), -1.0, 2.0
    pivots = np.full(size + 1, np.inf)
    for bisection in range(_BISECTIONS + 1):
        shift = (low + high) / 2 if bisection < _BISECTIONS else low
        for row in range(size - 1, -1, -1):
            pivots[row] = diagonal[row] - shift - couplings[row + 1] ** 2 / pivots[row + 1]
            if pivots[row] <= 0:
                high = shift
                break
        else:
            low = shift
    vector[0] = 1
    for row in range(1, size):
        vector[row] = -couplings[row] / pivots[row] * vector[row - 1]
    return low


@kernel
def rotate_towards(
    x: Floats,
    residual: Floats,
    direction: Floats,
    product: Floats,
    rotation: tuple[float, float, float],
    values: tuple[float, float],
) -> None:
    """Rotate `x` towards `direction`, whose `product` with the matrix keeps `residual` in step.

    `rotation` is the cosine, the sine and the direction's length. `values` are x's old and new.
    """
    (cosine, sine, length), (old, new) = rotation, values
    forward, back = sine / length, sine * length
    for row in range(len(x)):
        before = x[row]
        after = cosine * before + forward * direction[row]
        image = cosine * (residual[row] + old * before) + forward * product[row]
        x[row], residual[row] = after, image - new * after
        direction[row] = cosine * direction[row] - back * before
