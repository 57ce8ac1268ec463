"""Rows above and below a table's edges: a header, units, counts, totals."""

import re
from collections.abc import Iterable, Sequence
from os.path import commonprefix

import polars as pl

from graphcut.inputs import conventions
from graphcut.inputs.evidence import ENOUGH_ROWS
from graphcut.inputs.nodes import all_match
from graphcut.inputs.options import ReadOptions
from graphcut.inputs.tables import Table
from graphcut.inputs.tables.headers import is_footer, is_number
from graphcut.inputs.tables.table import MISSING, NUMBER

_PLAIN_ENDS = ("source", "target"), ("from", "to")


def names_edge_columns(options: ReadOptions, row: list[str], below: Sequence[list[str]]) -> bool:
    """Whether a row is a header by its words: those of a convention, or those of the flags."""
    words = {cell.casefold() for cell in row if not is_number(cell)}
    given = {str(options.source).casefold(), str(options.target or "").casefold()}
    if "weight" in map(str.lower, row[2:]) or any(map(words.issuperset, (given, *_PLAIN_ENDS))):
        return True
    if not (pairs := conventions.named_ends(row)):
        return False
    # Among nodes called n3 and n4, or x and y, the like of them is no header.
    stem, cells = commonprefix(pairs[0]), [cell for cells in below for cell in cells]
    if len(stem) < len(pairs[0][0]) - 1:
        return set(cells).isdisjoint(pairs[0])
    like = re.compile(f"{re.escape(stem)}.*" if stem else r"\D")
    return (len(stem) != 1 or stem == "V") and not any(map(like.fullmatch, cells))


def _form(cells: pl.Series) -> pl.Series:
    """`Ann 12` and `Maria 7` have one form, which `ann` and `A` have not."""
    for pattern, mark in (r"\p{Ll}{2,}", "aa"), (r"\p{Ll}", "a"), (r"\p{Lu}", "A"), (r"\d+", "9"):
        cells = cells.str.replace_all(pattern, mark)
    return cells.str.replace_all("AA+", "AA").str.replace_all("Aa+", "Aa")


def plausible_headers(table: Table, options: ReadOptions) -> list[Table]:
    """A first row of words that occur nowhere else may be a header, in any language."""
    frame = table.frame
    is_open = table.separator and not table.has_header and options.header is None
    if not is_open or len(frame) < 2 or set(frame.dtypes[:2]) != {pl.String}:
        return [table]
    first = {name: str(cell) for name, cell in frame.row(0, named=True).items() if cell is not None}
    if len(first) < 2 or any(is_number(cell) or cell[0] == "#" for cell in first.values()):
        return [table]
    is_copy = pl.all_horizontal(pl.col(name) == cell for name, cell in first.items())
    # A cell recurs in another row, or one that differs only in its digits does, as n1 and n2.
    patterns = (re.sub(r"\d+", r"\\d+", pl.escape_regex(cell)) for cell in first.values())
    pattern = "|".join(patterns) + "|." * all(len(cell) == 1 for cell in first.values())
    recurs = pl.any_horizontal(pl.col(list(first)).str.contains(f"^(?:{pattern})$")) & ~is_copy
    if any(rows.select(recurs.any()).item() for rows in (frame[:300], frame)):
        return [table]
    # It is a header for sure if, in each column, nothing else is written like it.
    below = frame[1:]
    least = 2 if all(re.fullmatch("[a-z_]+", cell) for cell in first.values()) else ENOUGH_ROWS
    is_unlike = len(below) >= least and all(
        len(cell) > 1 and _form(pl.Series([cell]))[0] not in _form(below[name].unique())
        for name, cell in list(first.items())[:2]
    )
    is_named = bool({"source", "target"} & set(map(conventions.spoken, first.values())))
    if (is_unlike or is_named) and not below.select(is_copy.any()).item():
        return [table.with_header()]
    return [table.with_header(), table]


def without_margins(table: Table) -> Table:
    """Pass over a row of units or dashes under the header, and a last row of totals."""
    frame = table.frame
    if len(frame) < 2 or frame.dtypes[0] != pl.String and pl.String not in frame.dtypes[2:]:
        return table
    if table.has_header and _is_units_row(frame):
        table = table.without_row(0, "skipped a row of units or dashes")
    if len(frame) > 2 and is_totals_row(frame.row(-1), frame[:-1, :2]):
        table = table.without_row(-1, f"skipped the row {frame[-1, 0]!r}")
    return table


def _is_units_row(frame: pl.DataFrame) -> bool:
    """Dashes or brackets, or words that name no node, one of which stands above numbers."""
    cells = {name: str(cell) for name, cell in frame.row(0, named=True).items() if cell is not None}
    below = [column[1:] for column in frame[:, :12] if column.dtype == pl.String]
    is_drawn = all(re.fullmatch(r":?[-=]{3,}:?|[(\[]\D*[)\]]", cell) for cell in cells.values())
    is_unit = not any(map(is_number, cells.values())) and any(
        cells.get(column.name, "").lower() not in MISSING
        and all_match(column, f"^{NUMBER}$")
        and column.count() > 1
        for column in below
        if column.name not in frame.columns[:2]
    )
    return (is_drawn or is_unit) and not any(
        cell in column for column in below for cell in cells.values()
    )


def is_totals_row(row: Sequence[object], names: Iterable[pl.Series]) -> bool:
    """A word such as "Total", which is none of the `names` above it, and then only numbers."""
    word, others = str(row[0]), [str(cell) for cell in row[1:] if cell is not None]
    if not is_footer(word) or not all(map(is_number, others)):
        return False
    return not any(word.rstrip(":") in column for column in names if column.dtype == pl.String)


def without_size_line(table: Table) -> Table:
    """Check a first line of counts, such as `34 78`, against the rows, and pass over it."""
    frame = table.frame
    if table.has_header or table.separator is None or frame.width < 2 or len(frame) < 1:
        return table
    numbered = all(dtype.is_integer() for dtype in frame.dtypes[:2])
    if numbered and re.fullmatch(r"[\d\s,;]+", above := "".join(table.preamble[-1:])):
        counts = [float(count) for count in re.findall(r"\d+", above)]
        if counts and not _are_sizes(counts, frame):
            raise table.error(f"{above!r} is neither an edge nor the size of the graph; fix it")
    elif len(frame) > 1 and str(frame[0, -1]) == str(len(frame) - 1) and _counts_nodes(frame):
        return table.without_row(0, "the first row gives the size of the graph")
    return table


def _counts_nodes(frame: pl.DataFrame) -> bool:
    """Whether the first cell is the number of nodes below it, and the first row is no edge."""
    ends = pl.concat(column.cast(pl.String) for column in frame[1:, :2])
    largest = ends.cast(pl.Int64, strict=False).max()
    if isinstance(largest, int) and frame[0, 0] in (largest, largest + 1):
        return len(frame) > largest + 2
    is_node = str(frame[0, -1]) in ends
    return str(frame[0, 0]) == str(ends.n_unique()) and not is_node and len(frame) > ENOUGH_ROWS


def _are_sizes(counts: list[float], frame: pl.DataFrame) -> bool:
    if len(counts) == 1:
        return counts[0] == len(frame) or counts[0] >= frame[:, :2].to_numpy().max()
    return counts[-1] in (len(frame), len(frame) / 2) or counts[0] == len(frame)
