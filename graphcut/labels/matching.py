"""Pair the rows of a sparse table with its columns, for the greatest sum."""

from inspect import unwrap
from typing import TYPE_CHECKING

import numpy as np

from graphcut._kernels.assignment import match_rows
from graphcut._kernels.csr import Integers

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# Weights are rounded to this many steps, so that the search adds and compares them exactly.
_STEPS = 2**20
# Up to this many cells the kernel runs as plain Python, which spares a first run its compilation.
_FEW_CELLS = 2000


def best_match(table: "csr_array") -> tuple[Integers, Integers]:
    """The rows and columns of a one-to-one match with the greatest sum. No matched cell is 0.

    SciPy's sparse solver would take time for every row at each step, which is quadratic.
    """
    from scipy.sparse import csr_array

    cells = table.tocoo()
    gains = cells.data
    if gains.dtype.kind == "f":
        gains = np.ceil(gains * (_STEPS / gains.max()))
    # Searches stay short if they start from the side with fewer lines, and lines with a high gain
    # or with few choices go first.
    sides = slice(None, None, 1 if table.shape[0] <= table.shape[1] else -1)
    (rows, columns), (height, width) = (cells.row, cells.col)[sides], table.shape[sides]
    gains, highest = gains.astype(np.int64), np.zeros(height, np.int64)
    np.maximum.at(highest, rows, gains)
    row_order = np.lexsort((np.bincount(rows, minlength=height), -highest))
    column_order = np.bincount(columns, minlength=width).argsort(kind="stable")
    places = row_order.argsort()[rows], column_order.argsort()[columns]
    ordered = csr_array((gains, places), (height, width))

    solve = match_rows if len(gains) > _FEW_CELLS else unwrap(match_rows)
    indptr, indices = ordered.indptr.astype(np.int64), ordered.indices.astype(np.int64)
    partner = solve(indptr, indices, ordered.data, width)
    rows, columns = (row_order[partner >= 0], column_order[partner[partner >= 0]])[sides]
    return np.sort(rows), columns[rows.argsort()]
