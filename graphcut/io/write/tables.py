"""Writers of tables."""

import io
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from itertools import product
from typing import Any, BinaryIO

import polars as pl
from numpy.typing import NDArray

from graphcut._runtime.forks import uses_polars
from graphcut._runtime.parallel import parallel_map
from graphcut._text.spreadsheet import guarded
from graphcut.graph.naming import as_frame
from graphcut.io.write import typeset, workbooks
from graphcut.io.write.documents import json_text, node_texts

_CELLS_PER_WRITE = 2**21
# These formats give each cell a type of its own.
_BY_CELL = "xlsx", *typeset.WRITERS


def write_columns(
    columns: Mapping[str, NDArray[Any] | pl.Series],
    stream: BinaryIO,
    kind: str,
    *,
    raw_names: bool = False,
) -> None:
    series = {name: _series(values) for name, values in columns.items()}
    mixed = [name for name, column in series.items() if column.dtype == pl.Object]
    if mixed and kind == "json":
        rows = zip(*(column.to_list() for column in series.values()), strict=True)
        stream.write(json_text([dict(zip(columns, row, strict=True)) for row in rows]).encode())
        return
    if "node" in mixed:
        node_texts(series["node"].to_list(), series["kind"].to_list() if "kind" in series else None)
    for name, column in series.items():
        if not _holds(kind, column.dtype):
            dtype = pl.Object if kind in _BY_CELL else pl.String
            cells = [_flat(cell, as_text=dtype == pl.String) for cell in column.to_list()]
            series[name] = pl.Series(cells, dtype=dtype)
    write_frame(pl.DataFrame(series), stream, kind, raw_names)


def write_frame(
    frame: pl.DataFrame,
    stream: BinaryIO,
    kind: str,
    raw_names: bool,
    texts: Sequence[pl.Series] | None = None,
    line_end: str = "\n",
) -> None:
    """`texts` has all the text of `frame`, where the caller knows a shorter list of it."""
    texts = frame.get_columns() if texts is None else texts
    # polars never gets the stream: it disguises a failed write, and some versions overlook it.
    if kind == "parquet":
        frame.write_parquet(packed := io.BytesIO())
        stream.write(packed.getbuffer())
    elif kind == "json":
        stream.write(frame.write_json().encode())
    elif kind == "xlsx":
        workbooks.require_room(*frame.shape)
        stream.write(workbooks.workbook(frame.to_dict(as_series=False)))
    elif kind in typeset.WRITERS:
        stream.write(
            typeset.WRITERS[kind](typeset.Grid.of(frame.to_dict(as_series=False))).encode()
        )
    else:
        # Most names need no care at all, and two quick searches show it.
        is_plain = not _any_match(texts, r"^[\s#%/'=+@-]", r"\s$")
        # A reader would trim these cells, or take them for comments.
        needs_quotes = not is_plain and _any_match(texts, r"^[\s#%/]", r"\s$")
        frame = pl.DataFrame(list(frame if raw_names or is_plain else map(guarded, frame)))
        if not raw_names:  # a node table brings its own headings
            frame.columns = guarded(pl.Series(frame.columns)).to_list()
        rows = 1 + _CELLS_PER_WRITE // frame.width
        for first in range(0, max(len(frame), 1), rows):
            frame.slice(first, rows).write_csv(
                text := io.BytesIO(),
                separator="," if kind == "csv" else "\t",
                include_header=kind not in ("part", "edges") and first == 0,
                line_terminator=line_end,
                quote_style="non_numeric" if needs_quotes else "necessary",
            )
            stream.write(text.getbuffer())


@uses_polars
def csv_text(frame: pl.DataFrame) -> str:
    write_frame(frame, stream := io.BytesIO(), "csv", raw_names=False)
    return stream.getvalue().decode()


def _holds(kind: str, dtype: pl.DataType) -> bool:
    """Whether a column of this type can be written as it is. Only plain text gets guards."""
    if kind in ("parquet", "json"):
        return dtype != pl.Object
    return dtype.is_numeric() or dtype in (pl.String, pl.Boolean)


def _flat(cell: object, as_text: bool) -> object:
    if isinstance(cell, list):
        return "; ".join(map(str, cell))
    return str(cell) if as_text and cell is not None else cell


def id_series(names: NDArray[Any]) -> pl.Series:
    """The names as one typed column, or else as text."""
    column = _series(names)
    return pl.Series(node_texts(names.tolist())) if column.dtype == pl.Object else column


def _any_match(columns: Iterable[pl.Series], *patterns: str) -> bool:
    searches = product((cells for cells in columns if cells.dtype == pl.String), patterns)
    return any(parallel_map(lambda search: search[0].str.contains(search[1]).any(), searches))


def _series(values: NDArray[Any] | pl.Series) -> pl.Series:
    """The values as one column, which holds objects if their types are mixed."""
    if isinstance(values, pl.Series) or values.dtype != object:
        return pl.Series(values)
    with suppress(TypeError, OverflowError):  # polars finds out faster whether all are alike
        if len(values) and isinstance(values[0], str):
            return pl.Series(values, dtype=pl.String)
        if len(values) and type(values[0]) is int:
            return pl.Series(values.tolist(), dtype=pl.Int64)
    return as_frame({"cells": values}).to_series()
