"""Rows above and below a table's edges: a header, units, counts, totals."""

import re
from collections.abc import Iterable, Sequence
from itertools import chain, groupby
from operator import ne
from unicodedata import category

import polars as pl

from graphcut.io.read.edge_tables import conventions
from graphcut.io.read.edge_tables.evidence import ENOUGH_ROWS
from graphcut.io.read.nodes import all_match
from graphcut.io.read.options import ReadOptions
from graphcut.io.read.tables import Table
from graphcut.io.read.tables.headers import is_footer, is_mark, is_number
from graphcut.io.read.tables.layout import HEAD_LINES
from graphcut.io.read.tables.table import MISSING, NUMBER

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
    # A name of the same form as those below it, like BRCA1 above TP53, is a node.
    return not cells.str.contains(_form(source)).any()


def plausible_headers(table: Table, options: ReadOptions) -> list[Table]:
    """A first row of words that occur nowhere else may be a header, in any language."""
    frame = table.frame
    is_open = table.separator and not table.has_header and options.header is None
    if not is_open or len(frame) < 2 or set(frame.dtypes[:2]) != {pl.String}:
        return [table]
    first = _first_row(frame)
    if len(first) < 2 or any(is_number(cell) or cell[0] == "#" for cell in first.values()):
        return [table]
    if _recurs(first, frame[:HEAD_LINES]) or _recurs(first, frame):
        return [table]
    forms = {name: _form(cell) for name, cell in first.items() if len(cell) > 1}
    unlike = [name for name, form in forms.items() if not frame[name][1:].str.contains(form).any()]
    # In a short table, a first row of names may differ in form from the rest by chance. All in
    # lower case, it is still a header.
    is_telling = len(frame) > ENOUGH_ROWS or re.fullmatch("[a-z_]+", "".join(first.values()))
    return [table.with_header()] if is_telling and unlike[1:] else [table.with_header(), table]


def _recurs(row: dict[str, str], frame: pl.DataFrame) -> bool:
    """Whether another row holds one of these cells, or its like: n2 is like n1, and y like x."""
    likes = [re.sub(r"\d+", r"\\d+", pl.escape_regex(c)) if c[1:] else "." for c in row.values()]
    has_like = pl.any_horizontal(pl.col(list(row)).str.contains(f"^({'|'.join(likes)})$"))
    is_copy = pl.all_horizontal(pl.col(name) == cell for name, cell in row.items())
    return bool(frame.select((has_like & ~is_copy).any()).item())


def _form(cell: str) -> str:
    """A pattern for text with the same runs of capitals, small letters, digits and other signs."""
    runs = ((kind, len(list(run))) for kind, run in groupby(map(category, cell)))
    # One small letter may be a mark, as in "u1"; two are a word.
    parts = (rf"\p{{{kind}}}" * (2 if kind == "Ll" and size > 1 else 1) for kind, size in runs)
    return f"^{'+'.join(parts)}+$"


def _first_row(frame: pl.DataFrame) -> dict[str, str]:
    return {
        name: str(cell) for name, cell in frame.row(0, named=True).items() if cell not in (None, "")
    }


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
    heads_numbers = any(all_match(column, f"^{NUMBER}$") for column in measures)
    are_words = heads_numbers and not any(map(is_number, cells.values()))
    are_marks = all(map(is_mark, cells.values()))
    recurs = (cell in column for column in below for cell in cells.values())
    return (are_words or are_marks) and not any(recurs)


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
            remedy = "fix it" + ", or pass --source 1 --target 2 --weight none" * (len(counts) > 1)
            raise table.error(f"{above!r} is neither an edge nor the size of the graph; {remedy}")
    elif _starts_with_size(frame):
        return table.without_row(0, "the first row gives the size of the graph")
    return table


def _starts_with_size(frame: pl.DataFrame) -> bool:
    """Whether the first row counts the nodes, once or twice, and then the rows below it."""
    *nodes, rows = map(str, frame.row(0))
    if rows != str(len(frame) - 1) or len(set(nodes)) > 1:
        return False
    ends = pl.concat(column.cast(pl.String) for column in frame[1:, :2])
    last = ends.cast(pl.Int64, strict=False).drop_nulls().to_numpy().max(initial=0)
    last = last or ends.n_unique()
    return nodes[0] in (str(last), str(last + 1)) and int(rows) > last + 1
