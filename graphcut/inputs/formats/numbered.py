"""What Matrix Market, METIS, DIMACS and Pajek share: rows of numbers, with nodes counted from 1."""

import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from graphcut._kernels.csr import Flags, Floats, Indices, Integers
from graphcut._kernels.numerals import NEWLINE, scan_numbers
from graphcut.errors import GraphcutError
from graphcut.inputs import limits
from graphcut.inputs.tables import Source, Table

COUNTS = re.compile(rb"(?:[ \t]*(?:[%#].*)?\n)*+[ \t]*(\d{1,18}(?:[ \t]+\d{1,18})+)[ \t]*\n")
_WORD = re.compile(rb"[^\0- ]+")

Cells = Integers | slice  # of `NumberRows.values`


@dataclass(frozen=True)
class NumberRows:
    """Some lines of a text. The words of row i are the cells from `firsts[i]` to `stops[i]`."""

    source: Source
    text: bytes
    values: Floats  # of every cell in the text; NaN where it is no plain number
    indptr: Integers  # where the cells of every line in the text begin
    places: Integers  # and where its bytes begin
    firsts: Integers
    stops: Integers
    starts: Integers

    def __len__(self) -> int:
        return len(self.firsts)

    def __getitem__(self, rows: slice | Flags) -> "NumberRows":
        firsts, stops, starts = self.firsts[rows], self.stops[rows], self.starts[rows]
        return replace(self, firsts=firsts, stops=stops, starts=starts)

    def lengths(self) -> Integers:
        return self.stops - self.firsts

    def initials(self) -> NDArray[np.uint8]:
        """The first letter of each row."""
        return np.frombuffer(self.text, np.uint8)[self.starts]

    def filled(self) -> "NumberRows":
        is_filled = self.stops > self.firsts
        return self if is_filled.all() else self[is_filled]

    def without_first(self, cells: int | Flags) -> "NumberRows":
        return replace(self, firsts=self.firsts + cells)

    def cells(self) -> tuple[Indices, Integers]:
        """The row of each cell, and the cell."""
        lengths = self.lengths()
        rows = np.arange(len(self), dtype=np.uint32).repeat(lengths)
        return rows, np.arange(len(rows)) + (self.stops - lengths.cumsum()).repeat(lengths)

    def positions(self, cells: Cells, count: int) -> Indices:
        """Node numbers from 1 to `count`, as positions from 0."""
        values = self.values[cells]
        with np.errstate(invalid="ignore"):
            numbers = values.astype(np.uint32)
        wrong = numbers != values
        numbers -= np.uint32(1)
        wrong |= numbers >= count
        self._refuse_cells(cells, wrong, f"is no node number from 1 to {count:,}; fix that line")
        return numbers

    def numbers(self, cells: Cells, decimal: str | None = None) -> Floats:
        """Finite numbers. Any that are not plainly written are read as in a table."""
        values = np.ascontiguousarray(self.values[cells])
        remedy = "fix that line, or pass --weight none"
        if (unread := np.isnan(values) | (decimal == ",")).any():
            words, lines = self.words(np.arange(len(self.values))[cells][unread])
            places = [(f"{self.source.name}, line", lines)]
            table = Table(
                self.source.name, pl.DataFrame({"": words}), list(places), decimal=decimal
            )
            values = values.copy()
            values[unread] = table.numbers("", remedy)
        is_huge = ~(np.abs(values) < limits.MAX_WEIGHT)
        self._refuse_cells(cells, is_huge, f"is no weight; {remedy}")
        return values

    def words(self, cells: Integers) -> tuple[list[str], Integers]:
        """These cells as they are written, and their line numbers."""
        rows = self.indptr.searchsorted(cells, "right") - 1
        starts, words, split_at = self.places[rows], [], -1
        for start, index in zip(starts.tolist(), (cells - self.indptr[rows]).tolist(), strict=True):
            if start != split_at:
                split, split_at = _WORD.findall(self._line_at(start)), start
            words.append(split[index].decode())
        breaks = np.flatnonzero(np.frombuffer(self.text, np.uint8) == NEWLINE)
        return words, breaks.searchsorted(starts) + 1

    def line(self, row: int) -> str:
        return self._line_at(self.starts[row]).decode().strip()

    def error(self, row: int, problem: str) -> GraphcutError:
        return self.source.error(problem, self.text.count(b"\n", 0, self.starts[row]) + 1)

    def refuse(self, wrong: Flags, problem: str) -> None:
        """Raise for the first row that is `wrong`."""
        if wrong.any():
            row = int(wrong.argmax())
            raise self.error(row, f"{self.line(row)[:60]!r} {problem}")

    def require_count(self, found: int, declared: int, what: str) -> None:
        if found != declared:
            raise self.source.error(
                f"it declares {declared:,} {what}, but has {found:,}; it is cut short or damaged, "
                "or needs another --format",
                self.text.count(b"\n", 0, self.starts[-1] if len(self) else -1) + 1,
            )

    def _line_at(self, start: int) -> bytes:
        return self.text[start : self.text.index(b"\n", start)]

    def _refuse_cells(self, cells: Cells, wrong: Flags, problem: str) -> None:
        if wrong.any():
            (word,), (line,) = self.words(np.arange(len(self.values))[cells][wrong][:1])
            raise self.source.error(f"{word[:60]!r} {problem}", line)


def number_rows(source: Source) -> NumberRows:
    """Every line but the comments."""
    text = source.text()
    values, indptr, starts = scanned_numbers(text, NEWLINE)
    return NumberRows(source, text, values, indptr, starts, indptr[:-1], indptr[1:], starts)


def scanned_numbers(text: bytes, row_end: int) -> tuple[Floats, Integers, Integers]:
    """The value of each word, where each row's words begin, and where its bytes begin."""
    for room in len(text) // 4 + 1000, len(text) + 2:  # memory that is never touched is free
        values, indptr, starts = np.empty(room), np.empty(room, np.intp), np.empty(room, np.intp)
        rows = scan_numbers(np.frombuffer(text, np.uint8), row_end, values, indptr, starts)
        if rows >= 0:
            break
    return values[: indptr[rows]], indptr[: rows + 1], starts[:rows]


def after_counts(rows: NumberRows, what: str) -> tuple[list[int], NumberRows]:
    """The numbers in the first line, and the rows after it."""
    if not (found := COUNTS.match(rows.text)):
        raise rows.source.error(f"its first line should count the {what}; fix it, or pass --format")
    return list(map(int, found[1].split())), rows[rows.starts.searchsorted(found.end()) :]


def declared_nodes(source: Source, count: int) -> NDArray[Any]:
    limit = limits.max_declared_nodes(len(source.data))
    limits.require_within(count, limit, "declared nodes for a file of its size", source.name)
    return np.arange(1, count + 1)
