"""What Matrix Market, METIS, DIMACS and Pajek share: rows of numbers, with nodes counted from 1."""

import re
from dataclasses import dataclass, replace
from itertools import groupby, pairwise
from operator import itemgetter
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from graphcut._kernels.csr import Flags, Floats, Indices, Integers
from graphcut._kernels.numerals import NEWLINE, scan_numbers
from graphcut._runtime import limits
from graphcut.errors import GraphcutError
from graphcut.io.read.tables import Source, Table

COUNTS = re.compile(rb"(?:[ \t]*(?:[%#].*)?\n)*+[ \t]*(\d{1,18}(?:[ \t]+\d{1,18})+)[ \t]*\n")
_WORD = re.compile(rb"[^\0- ]+")

# Positions in `NumberRows.values`.
Cells = Integers | slice


@dataclass(frozen=True)
class NumberRows:
    """Some lines of a text. The words of row i are the cells from `firsts[i]` to `stops[i]`."""

    source: Source
    text: bytes
    values: Floats  # of every cell that was scanned; NaN where it is no plain number
    indptr: Integers  # where the cells of every scanned line begin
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
        values = np.array(self.values[cells])
        if (unread := np.isnan(values) | (decimal == ",")).any():
            chosen = np.arange(len(self.values))[cells][unread]
            frame = pl.DataFrame({"cell": self.words(chosen)})
            place = f"{self.source.name}, line", self._line_numbers(chosen)
            table = Table(self.source.name, frame, [place], decimal=decimal)
            values[unread] = table.numbers("cell", "fix that line")
        is_wrong = ~(np.abs(values) < limits.MAX_WEIGHT)
        self._refuse_cells(cells, is_wrong, "is no weight; fix that line")
        return values

    def words(self, cells: Integers) -> list[str]:
        """These cells as they are written."""
        rows = self._rows_of(cells)
        places = zip(self.places[rows].tolist(), (cells - self.indptr[rows]).tolist(), strict=True)
        words = []
        for start, group in groupby(places, itemgetter(0)):
            line = _WORD.findall(self._line_at(start))
            words += [line[index].decode() for _, index in group]
        return words

    def lines(self) -> list[str]:
        return [self._line_at(start).decode().rstrip() for start in self.starts.tolist()]

    def error(self, row: int, problem: str) -> GraphcutError:
        return self.source.error(problem, self.text.count(b"\n", 0, self.starts[row]) + 1)

    def refuse(self, wrong: Flags, problem: str) -> None:
        """Raise for the first row that is `wrong`."""
        if wrong.any():
            row = int(wrong.argmax())
            raise self.error(row, f"{self[row : row + 1].lines()[0][:60]!r} {problem}")

    def _line_at(self, start: int) -> bytes:
        return self.text[start : self.text.index(b"\n", start)]

    def _rows_of(self, cells: Integers) -> Integers:
        return self.indptr.searchsorted(cells, "right") - 1

    def _line_numbers(self, cells: Integers) -> Integers:
        starts = self.places[self._rows_of(cells)].tolist()
        breaks = [self.text.count(b"\n", *span) for span in pairwise([0, *starts])]
        return np.asarray(np.cumsum(breaks) + 1)

    def _refuse_cells(self, cells: Cells, wrong: Flags, problem: str) -> None:
        if wrong.any():
            cell = np.arange(len(self.values))[cells][wrong][:1]
            word, line = self.words(cell)[0], self._line_numbers(cell)[0]
            raise self.source.error(f"{word[:60]!r} {problem}", line)


def number_rows(source: Source, text: bytes, start: int = 0, stop: int | None = None) -> NumberRows:
    """Every line but the comments, between two bytes of the source's `text`."""
    values, indptr, starts = scanned_numbers(memoryview(text)[start:stop], NEWLINE)
    starts += start
    return NumberRows(source, text, values, indptr, starts, indptr[:-1], indptr[1:], starts)


def scanned_numbers(text: bytes | memoryview, row_end: int) -> tuple[Floats, Integers, Integers]:
    """The value of each word, where each row's words begin, and where its bytes begin."""
    for room in len(text) // 4 + 1000, len(text) + 2:  # memory that is never touched is free
        values, indptr, starts = np.empty(room), np.empty(room, np.intp), np.empty(room, np.intp)
        rows = scan_numbers(np.frombuffer(text, np.uint8), row_end, values, indptr, starts)
        if rows >= 0:
            break
    return values[: indptr[rows]], indptr[: rows + 1], starts[:rows]


def first_counts(source: Source, text: bytes, what: str) -> tuple[list[int], int]:
    """The numbers in the first line, and the byte after it."""
    if not (found := COUNTS.match(text)):
        raise source.error(f"its first line should count the {what}; fix it, or pass --format")
    return list(map(int, found[1].split())), found.end()


def require_count(source: Source, found: int, declared: int, what: str) -> None:
    if found != declared:
        raise source.error(
            f"it declares {declared:,} {what}, but has {found:,}; it is cut short or damaged, "
            "or needs another --format",
            source.text().count(b"\n"),
        )


def declared_nodes(source: Source, count: int) -> NDArray[Any]:
    limit = limits.max_declared_nodes(len(source.data))
    limits.require_within(count, limit, "declared nodes for a file of its size", source.name)
    return np.arange(1, count + 1)
