"""Work out from the first lines of a text how its table is laid out."""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cache
from itertools import filterfalse

import polars as pl

from graphcut._runtime import limits
from graphcut.io.read.options import SEPARATOR_NAMES, TableOptions
from graphcut.io.read.tables.headers import (
    Cells,
    HeaderTest,
    count_titles,
    find_header,
    holds_numbers,
    labels_numbers,
    usual_length,
    with_row_names,
)
from graphcut.io.read.tables.rows import BLANKS, MARKED, QUOTED, row_boundary, split_rows
from graphcut.io.read.tables.sources import Source

HEAD_LINES = 300
# A line that is a comment whatever its neighbours look like; `#cats,#dogs` may be a row.
COMMENT = r"^[ \t]*(?:(?:[#%]+|//)(?:[ \t].*)?|[#%][-#%=!*].*|sep=.)$"

_PREAMBLE = re.compile(rf"(?:(?:{COMMENT}|[ \t]*)\n)*+".encode(), re.MULTILINE)
_HEAD = re.compile(rb"(?:.*\n){0,%d}" % HEAD_LINES)
# A row whose ends are separated by spaces, although it also holds a tab or a decimal comma.
_SPACED_NUMBERS = re.compile(r"\s*(\d+ +\d+(\s|$)|[^\s,;|]+ +[^\s,;|]+ +-?\d+,\d+\s*$)")
_NODE_AND_ARROW = re.compile(r"\s*(\d+ ?:|\S+ ->)(\s|$)")  # as in `1: 2, 3` and `a -> b, c`


@dataclass
class Layout:
    separator: str
    rows: list[Cells]  # the first rows of data
    start: int = 0  # the offset of the first line that may hold data
    header: Cells | None = None
    preamble: list[str] = field(default_factory=list)
    may_be_ragged: bool = False  # the user has named every column that matters

    @property
    def width(self) -> int:
        if self.header:
            return len(self.header)
        return max(map(len, self.rows)) if self.may_be_ragged else usual_length(self.rows)

    def numeric_columns(self) -> list[int]:
        columns = range(self.width)
        return [index for index in columns if holds_numbers(self.rows, index)]


def find_layout(source: Source, text: bytes, options: TableOptions, named: HeaderTest) -> Layout:
    start = _end_of(_PREAMBLE, text, 0)
    head = text[start : row_boundary(text, start, _end_of(_HEAD, text, start) - 1)]
    chosen = options.separator or _separator(head.decode().split("\n"))
    separator = SEPARATOR_NAMES.get(chosen, chosen)
    found = split_rows(source, head, separator, text.count(b"\n", 0, start) + 1).filled()
    found = found.where(~pl.col("text").str.contains(COMMENT))
    plain = (found.uncommented() or found).frame
    width = max(plain["cells"].list.len(), default=0)
    limits.require_within(width, limits.MAX_COLUMNS, "cells in a row", source.name)
    rows = [[cell or "" for cell in cells] for cells in plain["cells"].to_list()]
    if not rows:
        raise source.error("there is no data in it")

    header_at = None if options.header is False else find_header(rows, named, options.header)
    top = count_titles(rows) if header_at is None else header_at
    if options.names_columns and header_at is None and top and all(map(str.isdigit, rows[0])):
        # Rows may then differ in length, so numbers are an edge unless they count the rest.
        counts_rows = rows[0][-1] == str(text.count(b"\n", start) - 1)
        top = top if counts_rows or len(rows[0]) == 1 else 0
    above, offset = _lines_before(text, plain["line"][top])
    layout = Layout(separator, rows[top:], offset, preamble=list(filter(str.strip, above)))
    layout.may_be_ragged = options.names_columns
    if header_at is not None:
        layout.header = with_row_names(layout.rows.pop(0), layout.rows)
        layout.start += len(plain["text"][top].encode()) + 1
    elif options.header is not False and (header := _marked_header(layout, named)):
        layout.header, layout.preamble = header, layout.preamble[:-1]
    elif not top:  # rows such as `#cats,#dogs` are judged like any later ones
        layout.start = start
        layout.preamble = list(filter(str.strip, text[:start].decode().split("\n")))
    return layout


def _end_of(pattern: re.Pattern[bytes], text: bytes, start: int) -> int:
    return found.end() if (found := pattern.match(text, start)) else start


def _lines_before(text: bytes, line: int) -> tuple[list[str], int]:
    """The lines before this one, and its offset."""
    end = _end_of(re.compile(rb"(?:.*\n){%d}+" % (line - 1)), text, 0)
    return text[:end].decode().split("\n"), end


def _separator(lines: list[str]) -> str:
    """The mark that divides most lines, and most evenly."""
    lines = list(filterfalse(re.compile(COMMENT).match, filter(str.strip, lines)))
    lines = list(filterfalse(re.compile(MARKED).match, lines)) or lines
    bare = re.sub(rf"(?<![^\s,;|]){QUOTED}|\{{'.*", "x", "\n".join(lines)).split("\n")
    spaced = list(filter(_SPACED_NUMBERS.match, bare))
    if 2 * len(spaced) > len(bare) or all(map(_NODE_AND_ARROW.match, bare)):
        return BLANKS

    @cache
    def evenness(mark: str) -> int:
        counts = [len(line.split() if mark == BLANKS else line.split(mark)) for line in bare]
        divided = Counter(count for count in counts if count > 1)
        return max(divided.values()) if 2 * divided.total() >= len(bare) else 0

    mark = max("\t;,|", key=evenness)
    # Names may hold spaces. So blanks are the separator only where the mark is rare, or is a tab
    # that merely pads.
    is_rare = 2 * sum(mark in line for line in bare) <= len(bare)
    is_padding = mark == "\t" and not any(" " in line or line[:1] == "\t" for line in bare)
    if not evenness(mark) or (evenness(BLANKS) > evenness(mark) and (is_rare or is_padding)):
        return BLANKS
    is_in_ids = mark == "|" and len(bare[0].split()) < bare[0].count("|")  # as in sp|P04637|P53
    return BLANKS if is_in_ids and evenness(BLANKS) == len(bare) > 1 else mark


def _marked_header(layout: Layout, named: HeaderTest) -> Cells | None:
    """SNAP, STRING and NumPy put a comment mark before the header."""
    line = "".join(layout.preamble[-1:])
    bare = line.lstrip("#%/ \t")
    for split in (bare.split(layout.separator), bare.split(), line.split(layout.separator)):
        cells = [cell.strip(' "') for cell in split]
        # Any sentence divides into words, but only a header has a tab for each column.
        is_tabbed = len(cells) == line.count("\t") + 1 > 2 and labels_numbers(cells, layout.rows)
        if len(cells) == layout.width and (is_tabbed or named(cells, layout.rows)):
            return cells
    return None
