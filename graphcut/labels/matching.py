"""Pair the rows of a sparse table with its columns, for the greatest sum."""

from typing import TYPE_CHECKING

import numpy as np

from graphcut._kernels.csr import Integers

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# Weights are rounded to this many steps: SciPy's solver may not end on near-equal floats.
_STEPS = 2**20


def best_match(table: "csr_array") -> tuple[Integers, Integers]:
    """The rows and columns of a one-to-one match with the greatest sum. No matched cell is 0."""
    cells, (height, width) = table.tocoo(), table.shape
    rows, columns, gains = cells.row.astype(np.intp), cells.col.astype(np.intp), cells.data
    if gains.dtype.kind == "f":
        gains = np.ceil(gains * (_STEPS / gains.max())).astype(np.int64)
    # A cell that outweighs its two best rivals together is in every best match.
    sure = gains > _best_rival(rows, gains, height) + _best_rival(columns, gains, width)
    partner, taken = np.full(height, -1), np.zeros(width, np.bool_)
    partner[rows[sure]], taken[columns[sure]] = columns[sure], True
    if (is_open := (partner[rows] < 0) & ~taken[columns]).any():
        open_rows, rows = np.unique(rows[is_open], return_inverse=True)
        open_columns, columns = np.unique(columns[is_open], return_inverse=True)
        rows, columns = _solve(rows, columns, gains[is_open])
        partner[open_rows[rows]] = open_columns[columns]
    matched = np.flatnonzero(partner >= 0)
    return matched, partner[matched]


def _best_rival(lines: Integers, gains: Integers, count: int) -> Integers:
    """For each cell, the greatest other gain in its line."""
    first, second = np.zeros((2, count), np.int64)
    np.maximum.at(first, lines, gains)
    leads = gains == first[lines]
    leads &= np.bincount(lines[leads], minlength=count)[lines] == 1
    np.maximum.at(second, lines[~leads], gains[~leads])
    return np.where(leads, second[lines], first[lines])


def _solve(rows: Integers, columns: Integers, gains: Integers) -> tuple[Integers, Integers]:
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import min_weight_full_bipartite_matching

    # The solver matches everything, and takes quadratic time unless the table is square. So each
    # row and column gets a stand-in to fall back on, and the two stand-ins of a cell can pair up.
    height, width = rows.max() + 1, columns.max() + 1
    lines = np.arange(height + width)
    cells = (
        np.concatenate([rows, lines, height + columns], dtype=np.int32),
        np.concatenate([columns, np.roll(lines, -width), width + rows], dtype=np.int32),
    )
    square = csr_array((1 + np.append(gains, np.zeros(len(lines) + len(rows))), cells))
    partners = min_weight_full_bipartite_matching(square, maximize=True)[1][:height]
    return np.flatnonzero(partners < width), partners[partners < width]
