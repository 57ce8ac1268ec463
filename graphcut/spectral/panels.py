"""Dense algebra on a stack of panels, shared among threads by rows."""

from itertools import pairwise, product

import numpy as np

from graphcut._kernels.csr import Floats
from graphcut._kernels.lanes import DOUBLE_LANES as LANES
from graphcut._kernels.lanes import aligned_empty
from graphcut._kernels.panels import STRIP, add_overlaps, combine_panels
from graphcut._kernels.products import Matrix, residual_rows
from graphcut._runtime.parallel import even_ranges, limit_threads, parallel_map

_TASK_LINES = 100_000  # with fewer lines to read, a thread costs more than it saves
_MAX_TASKS = 128  # each keeps its own sums in memory


def row_tasks(size: int, lines_per_row: int) -> list[tuple[int, int]]:
    """Ranges of rows. They depend on the problem alone, so no sum depends on the thread count."""
    count = min(size * lines_per_row // _TASK_LINES, _MAX_TASKS, size)
    if count <= 1:
        return [(0, size)]
    count = 1 << count.bit_length() - 1  # a power of two, which most machines share evenly
    return list(pairwise(size * task // count for task in range(count + 1)))


def overlaps(left: Floats, right: Floats) -> Floats:
    """The inner products of the vectors in `left`, by row, with those in `right`."""

    tasks = row_tasks(left.shape[1], len(left) * len(right))
    sums = np.zeros((len(tasks), len(left) * len(right) * LANES, LANES))
    parallel_map(lambda task: add_overlaps(left, right, sums[task], tasks[task]), range(len(tasks)))
    blocks: Floats = sums.sum(axis=0).reshape(len(left), len(right), LANES, LANES)
    return blocks.swapaxes(1, 2).reshape(len(left) * LANES, -1)


def combine(panels: Floats, coefficients: Floats, out: Floats) -> None:
    """Write `panels` times `coefficients` to the panels `out`, which may be among them."""
    padded = np.zeros((len(panels) * LANES, len(out) * LANES))
    padded[: len(coefficients), : coefficients.shape[1]] = coefficients
    blocks = padded.reshape(len(panels), LANES, len(out), LANES).swapaxes(1, 2).reshape(-1, LANES)

    def write(rows: tuple[int, int]) -> None:
        strips = aligned_empty((len(out), STRIP, LANES), np.float64)
        combine_panels(panels, blocks, out, strips, rows)

    parallel_map(write, row_tasks(panels.shape[1], len(panels) * len(out)))


def residuals(matrix: Matrix, vectors: Floats, values: Floats, out: Floats) -> Floats:
    """Write each Ax − θx to `out`, and return their norms."""
    values, ranges = values.reshape(-1, LANES), even_ranges(matrix.indptr, _MAX_TASKS)
    sums = np.zeros((len(vectors), len(ranges), LANES))

    def multiply(task: tuple[int, int]) -> None:
        at, part = task
        residual_rows(matrix, vectors[at], values[at:], out[at], sums[at, part:], ranges[part])

    # Panel after panel, since a product reads all over its panel and the cache holds few of them.
    with limit_threads(1 if len(matrix.indices) * len(vectors) < 2 * _TASK_LINES else None):
        parallel_map(multiply, product(range(len(vectors)), range(len(ranges))))
    norms: Floats = np.sqrt(sums.sum(axis=1)).ravel()
    return norms


def as_rows(vectors: Floats, room: Floats) -> Floats:
    """The vectors, one in each row. They overwrite the panels `room`."""
    out = room.reshape(len(vectors), LANES, -1)

    def transpose(rows: tuple[int, int]) -> None:  # piece by piece, it stays in the cache
        out[:, :, slice(*rows)] = vectors[:, slice(*rows)].transpose(0, 2, 1)

    parallel_map(transpose, row_tasks(vectors.shape[1], 4 * len(vectors)))
    return out.reshape(len(vectors) * LANES, -1)
