"""A sample that is the same whatever the order of a table's rows and the types of its cells."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from graphcut.io.read.tables.table import as_text

SAMPLE_ROWS = 100_000


def sampled(frame: pl.DataFrame) -> NDArray[np.bool_]:
    """Rows chosen by their content. A pair's repeats and its reverse are chosen with it."""
    if len(frame) <= SAMPLE_ROWS:
        return np.ones(len(frame), bool)
    hashes = np.zeros(len(frame), np.uint64)
    for column in frame[:, :3]:
        hashes += plain_values(column).hash().to_numpy()
    return hashes <= np.partition(hashes, SAMPLE_ROWS)[SAMPLE_ROWS]  # type: ignore[no-any-return]


def plain_values(column: pl.Series) -> pl.Series:
    """Integers, else floats, else text, by the values alone."""
    if column.dtype.is_integer():
        return column.cast(pl.Int64, wrap_numerical=True)
    column = column if column.dtype.is_numeric() else as_text(column)
    # The first few cells reveal most columns of text, which saves casting them all.
    for cells in column.head(), column:
        numbers = cells.cast(pl.Float64, strict=False)
        if numbers.null_count() > cells.null_count():
            return column
    numbers = numbers.fill_nan(None)
    if not (numbers % 1 == 0).all():
        return numbers
    return column.cast(pl.Int64, strict=False).fill_null(numbers.cast(pl.Int64, strict=False))
