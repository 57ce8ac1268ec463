"""A table as an Excel workbook, in which text stays text."""

import io
from collections.abc import Iterable, Mapping
from datetime import datetime
from math import isfinite
from tempfile import TemporaryDirectory
from typing import Any

from graphcut.errors import GraphcutError

MAX_ROWS, MAX_COLUMNS, MAX_CHARACTERS = 2**20 - 1, 2**14, 2**15 - 1  # one row is the header
_DIGITS = 15  # Excel rounds a number that has more
_WIDEST = 40


def require_room(n_rows: int, n_columns: int = 1, cells: Iterable[object] = ()) -> None:
    """Refuse a table that Excel would cut short."""
    long = (text for text in map(str, cells) if 2 * len(text) > MAX_CHARACTERS)
    length = max((len(text.encode("utf-16-le")) // 2 for text in long), default=0)
    for count, limit, what in (
        (n_rows, MAX_ROWS, "rows"),
        (n_columns, MAX_COLUMNS, "columns"),
        (length, MAX_CHARACTERS, "characters in a cell"),
    ):
        if count > limit:
            raise GraphcutError(
                f"the table has {count:,} {what}, and Excel holds {limit:,}; write .csv or .parquet"
            )


def workbook(columns: Mapping[str, list[Any]]) -> bytes:
    """Each cell is written by its type, since polars' `write_excel` makes links of some text."""
    from xlsxwriter import Workbook

    texts = (cell for cells in (columns, *columns.values()) for cell in cells if type(cell) is str)
    require_room(max(map(len, columns.values()), default=0), len(columns), texts)
    with TemporaryDirectory() as scratch:
        options = {"constant_memory": True, "tmpdir": scratch, "use_zip64": True}
        book = Workbook(packed := io.BytesIO(), options)
        # A fixed date, so that the same table always gives the same bytes.
        book.set_properties({"created": datetime(2000, 1, 1)})
        sheet, whole = book.add_worksheet(), book.add_format({"num_format": "0"})
        text = book.add_format({"quote_prefix": True})  # it stays text when the cell is edited
        title = book.add_format({"quote_prefix": True, "bold": True})
        sheet.freeze_panes(1, 0)
        for at, (name, cells) in enumerate(columns.items()):
            width = max(len(str(cell)) for cell in (name, *cells[:100], *cells[-100:]))
            sheet.set_column(at, at, min(width, _WIDEST) + 2)
            sheet.write_string(0, at, name, title)
        for row, values in enumerate(zip(*columns.values(), strict=True), 1):
            for at, cell in enumerate(values):
                if isinstance(cell, bool):
                    sheet.write_boolean(row, at, cell)
                elif isinstance(cell, int) and abs(cell) < 10**_DIGITS:
                    sheet.write_number(row, at, cell, whole)
                elif isinstance(cell, float) and isfinite(cell):
                    sheet.write_number(row, at, cell)
                elif cell is not None and cell == cell:
                    sheet.write_string(row, at, str(cell), text)
        book.close()
    return packed.getvalue()
