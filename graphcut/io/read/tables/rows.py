"""Text split into rows of any length. The slow but general way to read a table."""

import re
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from graphcut.io.read.tables.sources import Source
from graphcut.io.read.tables.table import Table

BLANKS = " "  # as a separator, any run of spaces and tabs
QUOTED = r'"(?:[^"]|"")*"'
MARKED = r"^\s*(?:[#%]|// )"

_TEXT, _CELLS = pl.col("text"), pl.col("cells")


@dataclass
class Rows:
    """`frame` has each row's `line` number, its `text` and its list of `cells`."""

    source: Source
    frame: pl.DataFrame

    def __len__(self) -> int:
        return len(self.frame)

    def __getitem__(self, rows: slice) -> "Rows":
        return replace(self, frame=self.frame[rows])

    def where(self, condition: pl.Expr) -> "Rows":
        return replace(self, frame=self.frame.filter(condition))

    def with_cells(self, cells: pl.Expr) -> "Rows":
        return replace(self, frame=self.frame.with_columns(cells=cells))

    def filled(self) -> "Rows":
        if not self.frame["cells"].list.first().has_nulls():
            return self
        return self.where(_CELLS.list.eval(pl.element().is_not_null()).list.any())

    def uncommented(self) -> "Rows":
        return self.where(~_TEXT.str.contains(MARKED))

    def lengths(self) -> pl.Series:
        return self.frame["cells"].list.len()

    def refuse(self, wrong: pl.Series, problem: str) -> None:
        """Raise for the first row that is `wrong`."""
        if wrong.any():
            line, text, _ = self.frame.filter(wrong).row(0)
            raise self.source.error(f"{text.strip()[:60]!r} {problem}", line)

    def columns(self, names: list[str]) -> Table:
        """The first cells of each row, null where a row is shorter."""
        cells = {name: _CELLS.list.get(i, null_on_oob=True) for i, name in enumerate(names)}
        return self._table(self.frame.select(**cells).cast(pl.String), self.frame["line"])

    def flattened(self) -> Table:
        """Every `cell` in one column, beside the index of its `row` and its `position` there."""
        lengths = self.lengths().to_numpy().astype(np.intp)
        row = np.arange(len(self), dtype=np.uint32).repeat(lengths)
        position = np.arange(len(row)) - (lengths.cumsum() - lengths)[row]
        cells = self.frame["cells"].filter(lengths > 0).explode()
        frame = pl.DataFrame({"cell": cells, "row": row, "position": position})
        return self._table(frame, self.frame["line"].gather(row))

    def _table(self, frame: pl.DataFrame, lines: pl.Series) -> Table:
        return Table(self.source.name, frame, [(f"{self.source.name}, line", lines.to_numpy())])


def split_rows(source: Source, text: bytes, separator: str = BLANKS, first_line: int = 1) -> Rows:
    """Split whole lines into trimmed, unquoted cells. An empty cell is null."""
    whole, mark = pl.Series("text", [text.decode()]), re.escape(separator)
    record = None
    if separator != BLANKS and b'"' in text:
        cell = rf"(?: *{QUOTED} *|[^{mark}\n]*)"
        record = rf"[ \t]*[#%].*\n|{cell}(?:{mark}{cell})*\n"  # a quoted cell may span lines
        cells = (_TEXT + separator).str.extract_all(cell + mark)
        cells = cells.list.eval(trimmed(pl.element().str.strip_suffix(separator)))
    elif separator != BLANKS:
        cells = _TEXT.str.split(separator).list.eval(trimmed(pl.element()))
    elif b'"' in text or b"{" in text:  # NetworkX ends a row with a dict of attributes
        cells = _TEXT.str.extract_all(rf"{QUOTED}(?:[ \t]|$)|\{{['}}].*|[^ \t]+")
        cells = cells.list.eval(trimmed(pl.element()))
    else:
        spaced = _TEXT.str.replace_all("\t", " ", literal=True) if b"\t" in text else _TEXT
        if b"  " in text or b"\t" in text:
            spaced = spaced.str.replace_all("  +", " ")
        cells = spaced.str.strip_chars(" ").str.split(" ")
        cells = cells.list.head(pl.when(_TEXT.str.contains("[^ \t]")).then(2**31).otherwise(0))
    if record:
        spanned = _TEXT.str.count_matches("\n", literal=True)
        frame = whole.str.extract_all(record).explode().drop_nulls().to_frame()
        frame = frame.select(line=spanned.cum_sum() - spanned + first_line, text=_TEXT.str.head(-1))
    else:
        frame = whole.str.split("\n").explode()[:-1].to_frame().with_row_index("line", first_line)
    rows = Rows(source, frame).with_cells(cells)
    if b'"' not in text:
        return rows
    unclosed = _CELLS.list.eval(is_unclosed(pl.element())).list.any() & ~_TEXT.str.contains(MARKED)
    rows.refuse(rows.frame.select(unclosed).to_series(), "opens a quote that it never closes")
    return rows.with_cells(_CELLS.list.eval(unquoted(pl.element())))


def row_boundary(text: bytes, start: int, near: int) -> int:
    """The end of the first line from `near` on that leaves no quote open since `start`."""
    first = end = text.find(b"\n", max(start, near)) + 1 or len(text)
    if text.find(b'"', start, end) < 0:
        return end
    for _ in range(1000):
        if text.count(b'"', start, end) % 2 == 0:
            return end
        following = text.find(b"\n", end) + 1 or len(text)
        start, end = text.rfind(b'"', start, end), following
    return first  # a stray quote, such as an inch mark


def trimmed(cell: pl.Expr) -> pl.Expr:
    stripped = cell.str.strip_chars()
    return pl.when(stripped != "").then(stripped)


def is_unclosed(cell: pl.Expr) -> pl.Expr:
    return cell.str.starts_with('"') & (cell.str.count_matches('"', literal=True) % 2 == 1)


def unquoted(cell: pl.Expr) -> pl.Expr:
    inner = (
        cell.str.strip_prefix('"').str.strip_suffix('"').str.replace_all('""', '"', literal=True)
    )
    is_quoted = cell.str.starts_with('"') & cell.str.ends_with('"')
    return pl.when(cell != '""').then(pl.when(is_quoted).then(inner).otherwise(cell))
