"""What the values in a table show, whatever their types, their range and the order of the rows."""

from functools import cached_property

import numpy as np
import polars as pl

from graphcut.io.read.edge_tables.conventions import (
    MOST_COLUMNS,
    Pair,
    is_time,
    plain_words,
    weight_names,
)
from graphcut.io.read.tables import Table
from graphcut.io.read.tables.samples import plain_values, sampled
from graphcut.io.read.tables.table import is_amount

# In fewer rows than this, any pattern may be chance.
ENOUGH_ROWS = 20
# Two text columns that share this fraction of their values name one kind of node.
_SHARED_NAMES = 0.2
# Where this many self-loops are expected by chance, only 1 table in 400 has none.
_CHANCE_LOOPS = 6
_NEAR = 6  # ids this close are often in one group
# Most times and codes are above this, and few weights are.
_LARGE = 1000
# Years, 202401, 20240131, and Unix times in seconds, ms, µs and ns.
_CALENDARS = [(1800, 2100), (190001, 210012), (18000101, 21001231)]
UNIX_TIMES = [(3e8 * unit, 4e9 * unit) for unit in (1, 1e3, 1e6, 1e9)]
_DATE_OR_FRACTION = (
    r"^(\d{1,4}[-/.]\d\d?[-/.]\d{2,4}(\D|$)|\d\d?:\d\d|[-+]?(\p{Sc}|[\d\s]*[.,]\d+\W*$))"
)


class Evidence:
    """Measures of a table's columns. Only those that a rule asks for are taken."""

    def __init__(self, table: Table) -> None:
        self.table = table
        filled = [cells.name for cells in table.frame[:, :MOST_COLUMNS] if cells.count()]
        self.names = filled if filled[1:] else table.frame.columns
        if table.has_header and filled[2:] and plain_words(filled[0]) in ("column 1", "unnamed 0"):
            del self.names[0]  # the index of pandas or R
        if table.reserved is not None:
            self.names = list(filter(table.free_columns.__contains__, self.names))
        self._values: dict[str, pl.Series] = {}
        self._distinct: dict[str, pl.Series] = {}

    @cached_property
    def frame(self) -> pl.DataFrame:
        kept = sampled(self.table.frame)
        return self.table.frame if kept.all() else self.table.frame.filter(kept)

    def values(self, name: str) -> pl.Series:
        if name not in self._values:
            self._values[name] = plain_values(self.frame[name]).alias(name)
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
        cells = self.values(name)
        numbers = is_amount(cells).sum() if cells.dtype == pl.String else cells.count()
        return 2 * numbers >= max(len(cells), 1)

    def may_hold_ids(self, name: str) -> bool:
        """Whether a column is not named for a time or weight, and has no fractions or dates."""
        cells = self.values(name)
        if is_time(name) or weight_names([name]) or 2 * cells.null_count() > len(cells):
            return False
        if cells.dtype != pl.String:
            return cells.dtype == pl.Int64
        return 2 * cells.str.contains(_DATE_OR_FRACTION).sum() <= len(cells)

    def holds_times(self, name: str) -> bool:
        values = self.values(name)
        spans = _CALENDARS + UNIX_TIMES if self.are_whole(name) else UNIX_TIMES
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

    def is_one_set(self, pair: Pair) -> bool:
        """Whether equal ids in the two columns are surely one node.

        Integers overlap by accident, so they must also avoid the loops that chance would give.
        """
        if not self.are_whole(*pair):
            return self.overlap(pair) >= _SHARED_NAMES
        if self.loops(pair).any():
            return False
        rows = pl.DataFrame(map(self.values, pair)).drop_nulls().unique().to_numpy()
        ids, ranks = np.unique(rows.T.ravel(), return_inverse=True)
        sources, targets = ranks.reshape(2, -1)
        leaving, entering = (np.bincount(end, minlength=len(ids)) for end in (sources, targets))
        if_shuffled = (leaving * entering).sum() / max(len(rows), 1)
        # Edges that only run between groups give no loops either. But then close ids, which often
        # share a group, are seldom paired, so their count is a second estimate of the loops.
        gaps = np.bincount(np.abs(sources - targets), minlength=_NEAR + 1)
        like_close_ids = gaps[1 : _NEAR + 1].min() / 2
        return bool(min(if_shuffled, like_close_ids) >= _CHANCE_LOOPS)

    def may_be_codes(self, name: str, ends: Pair) -> bool:
        """Whether whole numbers may as well be codes, times or ranks as weights."""
        values, rows = self.values(name), len(self.frame)
        if not self.are_whole(name) or rows < ENOUGH_ROWS or values.has_nulls():
            return False
        if 0 in values and 0 in values.filter(~self.loops(ends)):
            # As a weight, 0 would delete the edge, so these are likelier codes.
            return True
        if self.count(name) >= ENOUGH_ROWS:
            pairs_recur = 2 * self.count(*ends) < rows
            return bool(pairs_recur or self.is_unique(name) or np.median(values) > _LARGE)
        sources = self.count(ends[0])
        if self.count(name) == 1 or 2 * sources > rows:
            return False
        # A column that is constant for each source describes the source. One that never repeats
        # within a source is a rank.
        return self.count(ends[0], name) in (sources, rows)
