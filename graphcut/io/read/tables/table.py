"""Cells in columns, which remember the line that they came from."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from graphcut._kernels.csr import Floats
from graphcut.errors import GraphcutError
from graphcut.io.read.options import AUTOMATIC, ReadOptions
from graphcut.io.read.questions import question

NUMBER = r"[-+−]?(?:\d+(?:[.,]\d*)?|[.,]\d+|\d{1,3}(?:[.,]\d{3})+(?:[.,]\d+)?)(?:[eE][-+]?\d+)?"
MISSING = ["", "na", "n/a", "#n/a", "nan", "null", "none", ".", "-"]
SAMPLE_ROWS = 2000
_GROUPED = r"[-+−]?\d{1,3}(?:[ '’\u00a0\u202f]\d{3})+(?:[.,]\d+)?"
_AMOUNT = rf"^(?:{NUMBER}|{_GROUPED})$"
_MONEY = r"^([-+−]?)\p{Sc}\s?|\s?[\p{Sc}%]$"

# A run of rows: what to call their place ("edges.csv, line"), and the number of each.
Places = tuple[str, Sequence[int] | NDArray[Any]]


@dataclass
class Table:
    """A column of a text file holds integers if all are plainly written, else text as typed."""

    name: str
    frame: pl.DataFrame
    places: list[Places]
    has_header: bool = True
    decimal: str | None = None  # the user's word on the decimal mark
    separator: str | None = None
    preamble: list[str] = field(default_factory=list)  # the lines above the table
    notes: list[str] = field(default_factory=list)
    is_file: bool = True
    reserved: int | None = None  # the place of the times or layers, which are no ends or weights

    @property
    def free_columns(self) -> list[str]:
        return [name for at, name in enumerate(self.frame.columns) if at != self.reserved]

    def error(self, problem: str, row: int | None = None) -> GraphcutError:
        if row is None:
            return GraphcutError(f"{self.name}: {problem}")
        for label, numbers in self.places:
            if row < len(numbers):
                return GraphcutError(f"{label} {numbers[row]}: {problem}")
            row -= len(numbers)
        raise IndexError(row)

    def refuse(self, wrong: pl.Series | NDArray[np.bool_], column: str, problem: str) -> None:
        """Raise for the first row that is `wrong`; its cell stands in for {} in `problem`."""
        if wrong.any():
            row = int(pl.Series(wrong).arg_true()[0])
            cell = self.frame[column][row]
            shown = "an empty cell" if cell is None else repr(str(cell)[:60])
            raise self.error(problem.replace("{}", shown, 1), row)

    def without_row(self, row: int, note: str) -> "Table":
        """Without the first row (0) or the last (-1), whose words kept numbers from being so."""
        kept, places = slice(-1) if row else slice(1, None), list(self.places)
        places[row] = places[row][0], places[row][1][kept]
        frame = pl.DataFrame(map(narrowed, self.frame[kept]))
        return replace(self, frame=frame, places=places, notes=[*self.notes, note])

    def with_header(self) -> "Table":
        """With the first row as the names of the columns."""
        header = ["" if cell is None else str(cell) for cell in self.frame.row(0)]
        table = self.without_row(0, f"took {listed(list(filter(None, header)))} for a header")
        table.frame.columns, table.has_header = column_names(header), True
        return table

    def column(self, choice: str | int, flag: str) -> str:
        """The column that a user means: by its name in any letter case, or counted from 1."""
        names, wanted = self.frame.columns, str(choice)
        matches = [name for name in names if name == wanted]
        matches += [name for name in names if name.casefold() == wanted.strip().casefold()]
        matches += [name for number, name in enumerate(names, 1) if str(number) == wanted]
        if not matches:
            raise self.error(f"{flag} {choice!r} names no column; choose from {listed(names)}")
        return matches[0]

    def given(self, options: ReadOptions, flag: str) -> str | None:
        """The column that the user has named with this flag, if any."""
        choice = getattr(options, flag)
        is_open = choice is None or (flag, choice) == ("weight", AUTOMATIC)
        return None if is_open else self.column(choice, f"--{flag}")

    def choice(self, column: str) -> str | int:
        """What to pass for this column: its name if that will do, else its number."""
        number = self.frame.get_column_index(column) + 1
        is_awkward = _is_unnamed(column) or column.lower() == "none"
        return number if is_awkward and str(number) not in self.frame else column

    @staticmethod
    def shown(column: str) -> str:
        return column if _is_unnamed(column) else repr(column)

    def first_rows(self) -> list[Sequence[object]]:
        return [self.frame.columns] * self.has_header + [*self.frame[:6].rows()]

    def is_numeric(self, column: str) -> bool:
        """Whether most filled cells hold numbers; then the others are damage, not names."""
        cells = sample(self.frame[column])
        if cells.dtype != pl.String:
            return cells.dtype.is_numeric() and cells.null_count() < len(cells)
        filled = cells.filter(~is_missing(cells))
        return bool(2 * filled.str.contains(_AMOUNT).sum() >= max(len(filled), 1))

    def numbers(self, column: str, remedy: str = "fix that cell") -> Floats:
        """The column as floats, with NaN for missing cells. Any other text is an error."""
        cells = self.frame[column]
        if cells.dtype.is_numeric() or cells.dtype == pl.Boolean:
            return cells.cast(pl.Float64).to_numpy()
        cells = as_text(cells)
        values = cells.cast(pl.Float64, strict=False)
        plain = values.null_count() == cells.null_count()
        if plain and self.decimal != "," and self.separator != ";":
            return values.to_numpy()
        # Beside these signs, a comma can only mark thousands.
        marks = self.decimal or ("." if cells.str.contains("^-?[$£¥]").any() else ".,")
        readings = [_localised(cells.str.replace(_MONEY, "$1"), mark) for mark in marks]
        values, *others = sorted(readings, key=pl.Series.null_count)
        self.refuse(values.is_null() & ~is_missing(cells), column, f"{{}} is no number; {remedy}")
        if others and others[0].null_count() == values.null_count():
            self._ask_decimal(cells, (values != others[0]).arg_true())
        return values.to_numpy()

    def _ask_decimal(self, cells: pl.Series, doubtful_rows: pl.Series) -> None:
        for row in doubtful_rows[:1]:
            where = str(self.error("", row)).removesuffix(": ")
            doubt = f"{cells[row]!r} may hold a decimal or a thousands mark; pass --decimal"
            marks = {f"With decimal {mark!r}": {"decimal": mark} for mark in ".,"}
            raise question(where, doubt, marks, self.first_rows(), is_file=self.is_file)


def sample(cells: pl.Series) -> pl.Series:
    return cells.gather_every(len(cells) // SAMPLE_ROWS + 1)


def as_text(cells: pl.Series) -> pl.Series:
    if cells.dtype.is_nested() or cells.dtype in (pl.Object, pl.Binary, pl.Duration):
        texts = [None if cell is None else str(cell) for cell in cells.to_list()]
        return pl.Series(cells.name, texts, pl.String)
    return cells.cast(pl.String)


def is_amount(texts: pl.Series) -> pl.Series:
    """Whether each cell is a number as people write one, such as `2 896,43` or `$5`."""
    return texts.str.replace(_MONEY, "$1").str.contains(_AMOUNT)


def is_missing(cells: pl.Series) -> pl.Series:
    return cells.cast(pl.String).str.to_lowercase().is_in(MISSING).fill_null(True)


def narrowed(cells: pl.Series) -> pl.Series:
    """Text as integers, if that loses nothing: `007` and `+7` stay text."""
    if cells.dtype != pl.String:
        return cells
    for probe in (cells.head(10), cells):
        integers = probe.cast(pl.Int64, strict=False)
        if not integers.cast(pl.String).equals(probe):
            return cells
    small = integers.cast(pl.Int32, strict=False)
    return small if small.null_count() == integers.null_count() else integers


def column_names(header: list[str]) -> list[str]:
    """Distinct names: a blank or repeated one gives way to its place."""
    names: dict[str, None] = {}
    for number, cell in enumerate(header, 1):
        name = cell or f"column {number}"
        while name in names or re.fullmatch(r"\*|\^.*\$", name):  # polars expands such names
            name += f" ({number})"
        names[name] = None
    return list(names)


def _is_unnamed(column: str) -> bool:
    return bool(re.fullmatch(r"column \d+", column))


def listed(names: Sequence[str]) -> str:
    return ", ".join(map(repr, names[:12])) + (", …" if names[12:] else "")


def _localised(cells: pl.Series, decimal: str) -> pl.Series:
    """The numbers under one decimal mark, with thousands grouped by any other; else null."""
    group = f"[{'.' if decimal == ',' else ','} '’\u00a0\u202f]"
    whole = rf"[1-9]\d{{0,2}}(?:{group}\d{{3}})+|\d*"
    text = pl.first().str.strip_chars().str.replace("(?i)^true$", "1")
    text = text.str.replace("(?i)^false$", "0").str.replace("−", "-")
    fits = text.str.contains(rf"^[-+]?(?:{whole})(?:[{decimal}]\d*)?(?:[eE][-+]?\d+)?$")
    digits = text.str.replace_all(group, "").str.replace(",", ".").cast(pl.Float64, strict=False)
    return cells.to_frame().select(pl.when(fits).then(digits)).to_series()
