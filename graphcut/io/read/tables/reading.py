"""One table from text, Excel or Parquet files, or from a data frame."""

import re
import zipfile
from dataclasses import replace
from functools import reduce
from io import BytesIO
from pathlib import Path
from typing import Any, TypeVar

import polars as pl

from graphcut._runtime import limits
from graphcut.io.read.options import TableOptions
from graphcut.io.read.tables.delimited import delimited_table, stacked
from graphcut.io.read.tables.headers import HeaderTest
from graphcut.io.read.tables.layout import Layout, find_layout
from graphcut.io.read.tables.sources import Source, reading
from graphcut.io.read.tables.table import Table, column_names, listed

_WORKBOOK = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_SIDE_SHEET = re.compile("(?i)read ?me|notes|about|info|^nodes$|^vertices$")
_FILLED_CELL = r' r="[A-Z]{1,3}[0-9]{1,10}"[^>]*>\s*<(?:\w+:)?(?:v|is|f)\b'

Options = TypeVar("Options", bound=TableOptions)


def is_parquet(source: Source) -> bool:
    return source.data.startswith(b"PAR1\x15") or source.suffix == ".parquet"


def is_text(source: Source) -> bool:
    return not is_parquet(source) and not source.data.startswith(_WORKBOOK)


def sheet_names(source: Source) -> list[str]:
    """The sheets of a workbook. Any other file has none."""
    if not source.data.startswith(_WORKBOOK):
        return []
    import fastexcel

    with reading(source.name, fastexcel.FastExcelError):
        return list(fastexcel.read_excel(source.data).sheet_names)


def as_text(source: Source, options: Options) -> tuple[Source, Options]:
    """A workbook's sheet as CSV, with the options that read it; any other file as it is."""
    if not source.data.startswith(_WORKBOOK):
        options.refuse(source.name, "a file that is no workbook", "sheet")
        return source, options
    options.refuse(source.name, "a workbook", "separator")
    return _sheet_as_text(source, options.sheet), replace(options, separator=",", sheet=None)


def read_table(sources: list[Source], options: TableOptions, named: HeaderTest) -> Table:
    """The rows of all `sources`. `named` knows the headers of this kind of table by their words."""
    return concatenated(read_tables(sources, options, named))


def read_tables(sources: list[Source], options: TableOptions, named: HeaderTest) -> list[Table]:
    rows = sum(parquet_rows(source.data, source.name) for source in sources if is_parquet(source))
    limits.require_memory(rows * limits.BYTES_PER_ROW, sources[0].name)
    return [_one_table(source, options, named) for source in sources]


def laid_out(
    source: Source, options: TableOptions, named: HeaderTest
) -> tuple[Source, bytes, Layout]:
    """A text or a sheet, its content, and how its table lies in that."""
    source, options = as_text(source, options)
    text = source.text()
    return source, text, find_layout(source, text, options, named)


def conformed(shard: Table, first: Table) -> Table:
    """A shard with the column names of the first, in their order."""
    frame, names = shard.frame, first.frame.columns
    if shard.has_header and sorted(frame.columns) == sorted(names):
        return replace(shard, frame=frame.select(names))
    if not shard.has_header and frame.width == len(names):
        return replace(shard, frame=frame.rename(dict(zip(frame.columns, names, strict=True))))
    raise shard.error(f"its columns differ from those of {first.name}; name one file")


def concatenated(shards: list[Table]) -> Table:
    """One table of all their rows."""
    table, *others = shards
    frames = [table.frame, *(conformed(shard, table).frame for shard in others)]
    places = [run for shard in shards for run in shard.places]
    try:
        return replace(table, frame=stacked(frames), places=places)
    except pl.exceptions.PolarsError as error:
        raise table.error(f"the shards differ in their types ({error}); name one file") from None


def frame_table(frame: Any, name: str = "the data frame") -> Table:
    """A pandas or polars frame. Columns of mixed or compound values keep their objects."""
    if not isinstance(frame, pl.DataFrame):
        header = [str(label) if isinstance(label, str) else "" for label in frame.columns]
        columns = (_from_pandas(column) for _, column in frame.items())
        frame = pl.DataFrame(dict(zip(column_names(header), columns, strict=True)))
    frame = frame.rename(dict(zip(frame.columns, column_names(frame.columns), strict=True)))
    frame = frame.with_columns(pl.selectors.by_dtype(pl.Categorical, pl.Enum).cast(pl.String))
    has_header = not all(re.fullmatch(r"column[ _]\d+", label) for label in frame.columns)
    return Table(
        name, frame, [(f"{name}, row", range(1, len(frame) + 1))], has_header, is_file=False
    )


def _from_pandas(column: Any) -> pl.Series:
    if column.dtype.type is str and getattr(column.dtype, "storage", None) == "pyarrow":
        return pl.Series(pl.from_pandas(column))
    if column.dtype.kind == "M" and not hasattr(column.dtype, "pyarrow_dtype"):
        return _from_pandas_dates(column)
    values = column.to_numpy()
    if values.dtype.kind == "m":
        return pl.Series(values.astype("timedelta64[us]"))
    if values.dtype.kind in "biuf":
        return pl.Series(values)
    items = column.astype(object).where(column.notna(), None).tolist()
    kinds = set(map(type, items)) - {type(None)}
    plain = kinds in ({str}, {float}) or (kinds <= {int, float} and None not in items)
    return pl.Series(items, dtype=None if plain else pl.Object, strict=False)


def _from_pandas_dates(column: Any) -> pl.Series:
    """polars knows zones only by their names, so under any other the clock's time is kept."""
    zone = getattr(column.dtype, "tz", None)
    if name := getattr(zone, "key", None) or getattr(zone, "zone", None):
        return pl.Series(column.to_numpy("datetime64[us]")).dt.convert_time_zone(name)
    return pl.Series((column.dt.tz_localize(None) if zone else column).to_numpy("datetime64[us]"))


def _one_table(source: Source, options: TableOptions, named: HeaderTest) -> Table:
    if is_parquet(source):
        refuse_for_parquet(source.name, options)
        return replace(_parquet(source), decimal=options.decimal)
    return delimited_table(*laid_out(source, options, named), options.decimal)


def refuse_for_parquet(name: str, options: TableOptions) -> None:
    options.refuse(name, "a Parquet file", "separator", "header", "sheet")


def parquet_rows(file: bytes | Path, name: str) -> int:
    """The number of rows that a Parquet file declares."""
    with reading(name, pl.exceptions.PolarsError, pl.exceptions.PanicException):
        return int(pl.scan_parquet(file, glob=False).select(pl.len()).collect().item())


def _parquet(source: Source) -> Table:
    with reading(source.name, pl.exceptions.PolarsError, pl.exceptions.PanicException):
        rows = parquet_rows(source.data, source.name)
        limits.require_within(rows, limits.max_unpacked(len(source.data)) // 8, "rows", source.name)
        table = frame_table(pl.read_parquet(source.data), source.name)
    return replace(table, notes=list(source.notes), is_file=True)


def _sheet_as_text(source: Source, choice: str | None) -> Source:
    """A sheet as CSV, row for line, so that its titles and header are found in the same way."""
    import fastexcel

    with reading(source.name, fastexcel.FastExcelError):
        _require_small_sheets(source)
        book = fastexcel.read_excel(source.data)
        names = [choice] if choice in book.sheet_names else book.sheet_names
        sheets = {
            name: book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
            for name in names
        }
        filled = [name for name, sheet in sheets.items() if sheet.width > 1] or names[:1]
        data = [name for name in filled if not _SIDE_SHEET.search(name)]
        fitting = (
            [name for name in data if re.search(r"(?i)edge|link|\bties", name)] or data or filled
        )
        if len(fitting) != 1 or choice not in (None, *fitting):
            raise source.error(f"choose a sheet with --sheet: {listed(filled)}")
        frame = sheets[fitting[0]].to_polars()
    frame = frame.select(pl.all().str.strip_chars()).select(
        column.name for column in frame if column.null_count() < len(column)
    )
    text = frame.write_csv(include_header=False).encode()
    return Source(source.name, text, notes=[*source.notes, f"read the sheet {fitting[0]!r}"])


def _require_small_sheets(source: Source) -> None:
    """A sheet is loaded as a full rectangle, so one far cell could exhaust the memory."""
    if not source.data.startswith(b"PK"):
        return
    with zipfile.ZipFile(BytesIO(source.data)) as book:
        for name in filter(re.compile(r"xl/worksheets/[^/]*$").match, book.namelist()):
            xml = pl.Series([book.read(name).decode()])
            cells = xml.str.extract_all(_FILLED_CELL).explode()
            rows = cells.str.extract(r"(\d+)").cast(pl.Float64).max()
            letters = cells.str.extract("([A-Z]+)").str.pad_start(3, "@").max()
            if isinstance(rows, float) and isinstance(letters, str):
                width = reduce(lambda number, letter: 26 * number + ord(letter) - 64, letters, 0)
                limit = limits.MAX_SHEET_CELLS
                limits.require_within(int(rows) * width, limit, "cells in a sheet", source.name)
