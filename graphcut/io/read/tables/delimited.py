"""Read a text table block by block. Tidy blocks go straight to polars' CSV reader."""

from contextlib import suppress
from itertools import takewhile
from typing import NamedTuple

import numpy as np
import polars as pl

from graphcut._runtime.parallel import parallel_map
from graphcut._text.summary import counted
from graphcut.io.read.tables.layout import COMMENT, Layout
from graphcut.io.read.tables.rows import (
    BLANKS,
    MARKED,
    is_unclosed,
    row_boundary,
    split_rows,
    trimmed,
    unquoted,
)
from graphcut.io.read.tables.sources import Source
from graphcut.io.read.tables.table import NUMBER, Places, Table, column_names, narrowed

BLOCK_BYTES = 2**22
_TEXTS = pl.col(pl.String)


class _Block(NamedTuple):
    frame: pl.DataFrame
    places: Places
    comments: int = 0
    marked: int = 0  # rows that begin like a comment


def delimited_table(source: Source, text: bytes, layout: Layout, decimal: str | None) -> Table:
    names = column_names(layout.header or [""] * layout.width)
    spans, start, line = [], layout.start, text.count(b"\n", 0, layout.start) + 1
    while start < len(text):
        end = row_boundary(text, start, start + max(BLOCK_BYTES, 2**13 * layout.width))
        count = int(np.count_nonzero(np.frombuffer(text, np.uint8, end - start, start) == 10))
        spans.append((slice(start, end), range(line, line + count)))
        start, line = end, line + count

    def read(span: tuple[slice, range]) -> _Block:
        block, lines = text[span[0]], span[1]
        frame = _tidy(block, layout, names)
        if frame is None or len(frame) != len(lines):
            return _untidy(source, block, lines.start, layout, names)
        return _Block(frame, (f"{source.name}, line", lines))

    blocks = parallel_map(read, spans)
    frames = [block.frame for block in blocks] or [pl.DataFrame(schema=dict.fromkeys(names, int))]
    frame = stacked(frames)
    while frame.width > 2 and frame.columns[-1] == f"column {frame.width}":
        if frame[:, -1].null_count() < len(frame):
            break
        frame = frame[:, :-1]  # a separator at the end of each row
    table = Table(source.name, frame, [block.places for block in blocks])
    table.has_header, table.preamble = bool(layout.header), layout.preamble
    table.separator, table.decimal, table.notes = layout.separator, decimal, list(source.notes)
    if skipped := len(layout.preamble) + sum(block.comments for block in blocks):
        table.notes.append(f"skipped {counted(skipped, 'comment or title line')}")
    if marked := sum(block.marked for block in blocks):
        table.notes.append(f"read {counted(marked, 'line')} starting with # or % as data")
    return table


def stacked(frames: list[pl.DataFrame]) -> pl.DataFrame:
    return pl.concat(frames, how="vertical_relaxed", rechunk=False)


def _tidy(block: bytes, layout: Layout, names: list[str]) -> pl.DataFrame | None:
    """The block's cells, unless it has comments, blank or uneven rows, or separators in quotes."""
    if layout.separator == BLANKS:
        block = block.replace(b"\t", b" ")
        if block.endswith(b" \n"):
            block = block.replace(b" \n", b"\n")

    def read(integers: int) -> pl.DataFrame:
        schema = dict.fromkeys(names, pl.String) | dict.fromkeys(names[:integers], pl.Int32)
        return pl.read_csv(
            block, has_header=False, separator=layout.separator, quote_char=None, schema=schema
        )

    frame, first = None, layout.rows[0] if layout.rows else []
    if integers := len(list(takewhile(str.isdigit, first))):
        with suppress(pl.exceptions.PolarsError):
            if _written_length(typed := read(integers)) == len(block):
                frame = typed
    if frame is not None and integers >= len(names):
        return frame
    try:
        frame = (read(0) if frame is None else frame).with_columns(trimmed(_TEXTS))
    except pl.exceptions.PolarsError:
        return None
    needed = pl.all() if layout.separator == BLANKS else pl.col(names[:2])
    doubts = [needed.is_null()]
    if not layout.header:
        doubts.append(pl.nth(-1).is_null())
    if frame.dtypes[0] == pl.String and any(mark in block for mark in (b"#", b"%", b"/")):
        doubts.append(pl.first().str.contains(MARKED))
    if b'"' in block:
        doubts.append(is_unclosed(_TEXTS))
    if frame.select(pl.any_horizontal(doubts).any()).item():
        return None
    return _narrowed(frame.with_columns(unquoted(_TEXTS)) if b'"' in block else frame)


def _written_length(frame: pl.DataFrame) -> int | None:
    """The bytes that these rows take if no integer has a sign, padding or leading zero."""
    length = frame.height * frame.width
    for column in frame:
        if column.dtype == pl.String:
            length += int(column.str.len_bytes().sum())
            continue
        if column.has_nulls():
            return None
        length += len(values := column.to_numpy())
        for power in range(1, len(str(values.max(initial=0)))):
            length += int(np.count_nonzero(values >= 10**power))
    return length


def _untidy(source: Source, block: bytes, line: int, layout: Layout, names: list[str]) -> _Block:
    rows = split_rows(source, block, layout.separator, line).filled()
    cells, width, numeric = pl.col("cells"), len(names), layout.numeric_columns()
    if layout.separator == "\t" and not any(" " in "".join(row) for row in layout.rows):
        # A space typed for a tab is harmless where no cell holds one.
        spaced = pl.col("text").str.extract_all(r"\S+")
        rows = rows.with_cells(pl.when(cells.list.len() == 1).then(spaced).otherwise(cells))
    is_marked = pl.col("text").str.contains(MARKED)
    unlike_data = [cells.list.len() != width, pl.col("text").str.contains(COMMENT)]
    for index in numeric[:1]:
        cell = cells.list.get(index, null_on_oob=True)
        unlike_data.append(~cell.str.contains(f"^{NUMBER}$").fill_null(True))
    failed = rows.frame["text"].str.contains(r"^#(?:N/A|DIV/0!|REF!|VALUE!|NAME\?|NUM!|NULL!)")
    rows.refuse(
        failed & bool(numeric[:1] == [0]), "starts with a spreadsheet's error; fix that cell"
    )
    data = rows.where(~(is_marked & pl.any_horizontal(unlike_data)))

    lengths = data.lengths()
    uneven = data.frame.select(cells.list.slice(width).list.drop_nulls().list.len() > 0).to_series()
    if layout.separator == BLANKS or not layout.header:
        uneven |= lengths < width
    if not layout.may_be_ragged:
        remedy = "fix the row, quote names that hold the separator, or pass --separator or --format"
        if (lengths > 1).all():
            remedy += "; to read only the first two cells, pass --source 1 --target 2 --weight none"
        data.refuse(
            uneven, f"does not have the {counted(width, 'cell')} of the other rows; {remedy}"
        )
    table = data.columns(names)
    marked = len(data.where(is_marked))
    return _Block(_narrowed(table.frame), table.places[0], len(rows) - len(data), marked)


def _narrowed(frame: pl.DataFrame) -> pl.DataFrame:
    return pl.DataFrame([narrowed(column) for column in frame])
