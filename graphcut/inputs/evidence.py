"""What the values in a table show, whatever their types, their range and the order of the rows."""

from functools import cached_property

import numpy as np
import polars as pl
from numpy.typing import NDArray

from graphcut.inputs.conventions import Pair, is_time, spoken, weight_names
from graphcut.inputs.tables import Table
from graphcut.inputs.tables.table import as_text, is_amount

ENOUGH_ROWS = 20  # fewer show no pattern that chance could not
SAMPLE_ROWS = 100_000
# Years, 202401, 20240131, and Unix times in seconds, ms, µs and ns.
_CALENDARS = [(1800, 2100), (190001, 210012), (18000101, 21001231)]
_CALENDARS += [(3 * 10 ** (8 + power), 4 * 10 ** (9 + power)) for power in (0, 3, 6, 9)]
_MEASURE = r"^(\d{1,4}[-/.]\d\d?[-/.]\d{2,4}(\D|$)|\d\d?:\d\d|[-+]?(\p{Sc}|[\d\s]*[.,]\d+\W*$))"


def sampled(frame: pl.DataFrame) -> NDArray[np.bool_]:
    """Rows chosen by their content. A pair's repeats and its reverse are chosen with it."""
    if len(frame) <= SAMPLE_ROWS:
        return np.ones(len(frame), bool)
    hashes = np.zeros(len(frame), np.uint64)
    for column in frame[:, :3]:
        hashes += _plain(column).hash().to_numpy()
    return hashes <= np.partition(hashes, SAMPLE_ROWS)[SAMPLE_ROWS]  # type: ignore[no-any-return]


def _plain(column: pl.Series) -> pl.Series:
    """Integers, else floats, else text, by the values alone."""
    if column.dtype.is_integer():
        return column.cast(pl.Int64, wrap_numerical=True)
    column = column if column.dtype.is_numeric() else as_text(column)
    for cells in column[:9], column:
        numbers = cells.cast(pl.Float64, strict=False)
        if numbers.null_count() > cells.null_count():
            return column
    numbers = numbers.fill_nan(None)
    if not (numbers % 1 == 0).all():
        return numbers
    return column.cast(pl.Int64, strict=False).fill_null(numbers.cast(pl.Int64, strict=False))


class Evidence:
    """Measures of a table's columns. Only those that a rule asks for are taken."""

    def __init__(self, table: Table) -> None:
        self.table = table
        filled = [cells.name for cells in table.frame[:, :60] if cells.count()]
        self.names = filled if filled[1:] else table.frame.columns
        if table.has_header and filled[2:] and spoken(filled[0]) in ("column 1", "unnamed 0"):
            del self.names[0]  # the index of pandas or R
        self._values: dict[str, pl.Series] = {}
        self._distinct: dict[str, pl.Series] = {}
        self._numeric: dict[str, bool] = {}

    @cached_property
    def frame(self) -> pl.DataFrame:
        frame = self.table.frame
        return frame.filter(sampled(frame)) if len(frame) > SAMPLE_ROWS else frame

    def values(self, name: str) -> pl.Series:
        if name not in self._values:
            self._values[name] = _plain(self.frame[name]).alias(name)
        return self._values[name]

    def distinct(self, name: str) -> pl.Series:
        if name not in self._distinct:
            self._distinct[name] = self.values(name).drop_nulls().unique()
        return self._distinct[name]

    def count(self, *names: str) -> int:
        """The number of different values in these columns, taken together."""
        if len(names) == 1:
            return len(self.distinct(names[0]))
        return pl.DataFrame(list(map(self.values, names))).n_unique()

    def are_whole(self, *names: str) -> bool:
        return all(self.values(name).dtype == pl.Int64 for name in names)

    def is_numeric(self, name: str) -> bool:
        """Whether most rows hold a number; then the others are damage."""
        if name not in self._numeric:
            cells = self.values(name)
            numbers = is_amount(cells).sum() if cells.dtype == pl.String else cells.count()
            self._numeric[name] = 2 * numbers >= max(len(cells), 1)
        return self._numeric[name]

    def may_hold_ids(self, name: str) -> bool:
        """Whether a column is not named for a time or weight, and has no fractions or dates."""
        cells = self.values(name)
        if is_time(name) or weight_names([name]) or 2 * cells.null_count() > len(cells):
            return False
        if cells.dtype != pl.String:
            return cells.dtype == pl.Int64
        return 2 * cells.str.contains(_MEASURE).sum() <= len(cells)

    def holds_times(self, name: str) -> bool:
        values = self.values(name)
        spans = _CALENDARS if self.are_whole(name) else _CALENDARS[3:]
        return values.dtype != pl.String and any(values.is_between(*span).all() for span in spans)

    def is_unique(self, name: str) -> bool:
        return self.may_hold_ids(name) and self.count(name) == len(self.frame)

    def loops(self, pair: Pair) -> pl.Series:
        first, second = (self.values(n).cast(int if self.are_whole(*pair) else str) for n in pair)
        return first == second

    def overlap(self, pair: Pair) -> float:
        """The share of values that occur in both columns."""
        both = pl.concat(self.distinct(n).cast(int if self.are_whole(*pair) else str) for n in pair)
        return len(both) / max(both.n_unique(), 1) - 1 if len(both) else 0

    def kinship(self, pair: Pair) -> float:
        """The overlap, which says much of names, and little of numbers that meet in a row."""
        if not (overlap := self.overlap(pair)) or self.loops(pair).sum() > 0.8 * len(self.frame):
            return 0  # or one column only copies the other
        if not any(map(self.is_numeric, pair)):
            return 100 * overlap
        return overlap / 4 if self.loops(pair).any() else overlap

    def is_one_set(self, pair: Pair) -> bool:
        """Whether equal ids in the two columns are surely one node.

        Integers overlap by accident, so they must do what unrelated ids would not: avoid loops, or
        answer each other. Chance is judged by ids 1 to 6 places off, since close ids form groups.
        """
        if not self.are_whole(*pair):
            return self.kinship(pair) >= 20
        rows = pl.DataFrame(map(self.values, pair)).drop_nulls().unique().to_numpy()
        ids, ranks = np.unique(rows.T.ravel(), return_inverse=True)
        sources, targets = ranks.reshape(2, -1)
        leaving, entering = (np.bincount(end, minlength=len(ids)) for end in (sources, targets))
        loops, *near = np.bincount(np.abs(sources - targets), minlength=7)[:7]
        if min((leaving * entering).sum() / max(len(rows), 1), min(near) / 2) >= 6 + 10 * loops:
            return True
        keys, reverse = sources << 32 | targets, (targets << 32 | sources)[sources != targets]
        mutual, *missed = (np.isin(reverse + shift, keys).sum() for shift in range(7))
        return bool(mutual >= 10 + 3 * max(missed))

    def may_label(self, name: str, ends: Pair) -> bool:
        """Whether whole numbers may as well be codes, times or ranks as weights."""
        values, rows = self.values(name), len(self.frame)
        if not self.are_whole(name) or rows < ENOUGH_ROWS or values.has_nulls():
            return False
        count, sources, targets = map(self.count, (name, *ends))
        # Zeros would delete edges. They mean "no tie" in a table that lists most pairs.
        if 3 * rows < sources * targets and 0 in values and 0 in values.filter(~self.loops(ends)):
            return True
        if count >= ENOUGH_ROWS:  # times are large, or differ in each row or each row of a pair
            is_large = not self.table.has_header and np.median(values.to_numpy()) > 1000
            return bool(is_large or count == rows or 2 * self.count(*ends) < rows)
        if self.table.has_header and count == 2 and (values > 0).all():
            return True  # two kinds of tie
        # An attribute of the source has one value in all its rows, and a rank another in each.
        return count > 1 and 2 * sources <= rows and self.count(ends[0], name) in (sources, rows)
