"""Rows above and below a table's edges: a header, units, counts, totals."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain, groupby
from operator import ne
from unicodedata import category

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
    if not words or not (pairs := conventions.named_ends(row)):
        return False
    cells, (source, target) = pl.Series(list(chain(*below)), dtype=pl.String), pairs[0]
    if sum(map(ne, source, target)) > 1:
        return source not in cells and target not in cells
    return not cells.str.contains(f"^{_form(source)}$").any()  # above TP53, BRCA1 is a node too


def plausible_headers(table: Table, options: ReadOptions) -> list[Table]:
    """A first row of words that occur nowhere else may be a header, in any language."""
    frame = table.frame
    is_open = table.separator and not table.has_header and options.header is None
    if not is_open or len(frame) < 2 or set(frame.dtypes[:2]) != {pl.String}:
        return [table]
    first = _first_row(frame)
    if len(first) < 2 or any(is_number(c) or c[:1] in "#" or c[99:] for c in first.values()):
        return [table]
    is_copy = pl.all_horizontal(pl.col(name) == cell for name, cell in first.items())
    # A cell recurs in another row, or one like it does: n2 is like n1, and y is like x.
    likes = [re.sub(r"\d+", r"\\d+", pl.escape_regex(c)) if c[1:] else "." for c in first.values()]
    recurs = pl.any_horizontal(pl.col(list(first)).str.contains(f"^({'|'.join(likes)})$"))
    if any(rows.select((recurs & ~is_copy).any()).item() for rows in (frame[:300], frame)):
        return [table]
    # It is a header for sure if two columns hold nothing written like it, as "Ann" is like "Maria".
    least = 2 if re.fullmatch("[a-z_]+", "".join(first.values())) else ENOUGH_ROWS
    forms = {name: f"^{_form(cell)}$" for name, cell in first.items() if cell[1:]}
    unlike = sum(not frame[name][1:].str.contains(form).any() for name, form in forms.items())
    is_sure = len(frame) > least and unlike >= 2
    return [table.with_header()] if is_sure else [table.with_header(), table]


def _form(cell: str) -> str:
    """A pattern for text with the same runs of capitals, small letters, digits and other signs."""
    runs = ((kind, len(list(run))) for kind, run in groupby(map(category, cell)))
    return "".join(
        rf"\p{{{kind}}}{{{min(size, 2) if kind == 'Ll' else 1},}}" for kind, size in runs
    )


def _first_row(frame: pl.DataFrame) -> dict[str, str]:
    return {name: str(cell) for name, cell in frame.row(0, named=True).items() if cell is not None}


def without_margins(table: Table) -> Table:
    """Pass over a row of units or dashes under the header, and a last row of totals."""
    frame = table.frame
    if len(frame) < 2 or pl.String not in frame.dtypes:
        return table
    if table.has_header and _is_units_row(frame):
        table = table.without_row(0, "skipped a row of units or dashes")
    if len(frame) > 2 and is_totals_row(frame.row(-1), frame[:-1, :2]):
        table = table.without_row(-1, f"skipped the row {frame[-1, 0]!r}")
    return table


def _is_units_row(frame: pl.DataFrame) -> bool:
    """Dashes or brackets, or words that name no node, one of which stands above numbers."""
    cells, below = _first_row(frame), frame[1:].select(pl.col(pl.String))
    worded = [name for name in frame.columns[2:] if cells.get(name, "").lower() not in MISSING]
    measures = [below[name] for name in worded if name in below and below[name].count() > 1]
    is_unit = any(all_match(column, f"^{NUMBER}$") for column in measures)
    is_unit &= not any(map(is_number, cells.values()))
    is_unit |= all(re.fullmatch(r":?[-=]+:?|[(\[]\D*[)\]]", cell) for cell in cells.values())
    return is_unit and not any(cell in column for column in below for cell in cells.values())


def is_totals_row(row: Sequence[object], names: Iterable[pl.Series]) -> bool:
    """A word such as "Total", which is none of the `names` above it, and then only numbers."""
    word, others = str(row[0]), [str(cell) for cell in row[1:] if cell is not None]
    if not is_footer(word) or not all(map(is_number, others)):
        return False
    return not any(word.rstrip(":") in column for column in names if column.dtype == pl.String)


def without_size_line(table: Table) -> Table:
    """Check a first line of counts, such as `34 78`, against the rows, and pass over it."""
    frame, above = table.frame, "".join(table.preamble[-1:])
    if table.has_header or table.separator is None or frame.width < 2 or len(frame) < 1:
        return table
    if re.fullmatch(r"\s*\d[\d\s,;]*", above) and all(d.is_integer() for d in frame.dtypes[:2]):
        counts = list(map(int, re.findall(r"\d{1,18}", above)))
        counts_nodes = len(counts) == 1 and counts[0] >= frame[:, :2].to_numpy().max()
        if not (counts_nodes or len(frame) in (counts[0], counts[-1], 2 * counts[-1])):
            raise table.error(f"{above!r} is neither an edge nor the size of the graph; fix it")
    elif len(frame) > 1 and str(frame[0, -1]) == str(len(frame) - 1):
        ends = pl.concat(column.cast(pl.String) for column in frame[1:, :2])
        top = ends.cast(pl.Int64, strict=False).drop_nulls().to_numpy().max(initial=0)
        top = top or ends.n_unique()
        is_size = str(frame[0, 0]) in (str(top), f"{top + 1}") and frame[0, 0] == frame[0, -2]
        if is_size and len(frame) > top + 2:
            return table.without_row(0, "the first row gives the size of the graph")
    return table
