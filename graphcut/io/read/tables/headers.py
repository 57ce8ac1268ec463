"""Tell the titles and the header at the top of a table from its data."""

import re
from collections import Counter
from collections.abc import Callable, Sequence
from itertools import chain, takewhile

from graphcut.io.read.tables.table import MISSING, NUMBER

MAX_TITLE_ROWS = 20
# Up to this many columns of numbers may be an edge list: two ends, a weight and a time.
NARROW = 4
# A column is numeric if this share of its cells are numbers.
_NUMERIC_SHARE = 0.9
# More rows than this may be only the first lines of a longer table.
_MANY_ROWS = 200
# A line of sizes has up to this many numbers: rows, columns and entries.
_MOST_COUNTS = 3
_NUMBER = re.compile(NUMBER)

Cells = list[str]
# Whether a row names the columns, judged by its words and by the rows below it.
HeaderTest = Callable[[Cells, Sequence[Cells]], bool]


def find_header(rows: list[Cells], named: HeaderTest, promised: bool | None) -> int | None:
    """The index of the row that names the columns; the rows before it are titles."""
    first = None
    for at, row in enumerate(rows[:MAX_TITLE_ROWS]):
        above, below = rows[:at], rows[at + 1 :]
        if any(is_number(title[0]) for title in above) and (first is not None or not promised):
            break  # the data has begun
        is_apart = _are_apart(above, below)
        if not (is_apart or promised) or not _spans(row, below or rows):
            continue
        first = at if first is None else first
        # If rows above look like data, only its words can show that this row is a header.
        after_data = any(_spans(title, below or rows) for title in above)
        if is_apart and named(row, [row] if after_data else below):
            return at
        if is_apart and (labels_numbers(row, below) or _numbers_columns(row, below)):
            return at
    return first if promised else None


def count_titles(rows: list[Cells]) -> int:
    """How many rows of words or counts stand above a table without a header."""
    width = usual_length(rows[::-1])
    narrow = list(takewhile(lambda row: len(_rstripped(row)) != width, rows[:MAX_TITLE_ROWS]))
    if all(map(str.isdigit, chain(*narrow))):
        are_counts = sum(map(len, narrow)) <= _MOST_COUNTS
        return len(narrow) * (are_counts and all(len(row) == width for row in rows[len(narrow) :]))
    if not holds_numbers(rows[len(rows) // 2 :], 0):
        return 0
    return len(list(takewhile(lambda row: not is_number(row[0]), narrow)))


def with_row_names(header: Cells, rows: list[Cells]) -> Cells:
    """R writes no heading above its row names."""
    longer = {len(row) - len(header) for row in rows} == {1} and any(row[-1] for row in rows)
    return ["", *header] if longer else header


def is_number(cell: str) -> bool:
    return cell.isdecimal() or bool(_NUMBER.fullmatch(cell))


def is_footer(cell: str) -> bool:
    """Whether a row that starts so sums up the rows above it, as in a spreadsheet."""
    return bool(re.fullmatch(r"(?i)((grand )?totals?|sum|average|mean):?|```", cell.strip()))


def usual_length(rows: Sequence[Cells]) -> int:
    return Counter(map(len, rows)).most_common(1)[0][0] if rows else 0


def holds_numbers(rows: Sequence[Cells], index: int) -> bool:
    cells = _column(rows, index)
    return bool(cells) and sum(map(is_number, cells)) >= _NUMERIC_SHARE * len(cells)


def _spans(row: Cells, below: list[Cells]) -> bool:
    """Whether a row is as wide as the table below. Only one column at its edge may lack a name."""
    width, length = usual_length(list(map(_rstripped, below))), len(_rstripped(row))
    if sum(map(bool, row)) < min(width if row[0] else width - 1, 2):
        return False
    if length == width - 1:
        firsts = _column(below, 0)
        return len(row) == width or len(set(firsts)) == len(firsts)
    return length >= width


def _are_apart(above: list[Cells], below: list[Cells]) -> bool:
    """Whether these rows can be titles, and not data that a stray header follows."""
    names = {cell for row in below for cell in row[:3] if cell}
    return not any(row[0] in names or is_number(row[0]) for row in above)


def _numbers_columns(row: Cells, below: list[Cells]) -> bool:
    """Whether a row counts the columns, as pandas does, and cannot be an edge such as `0 1`."""
    headings = row if row[0] else row[1:]
    start = 1 if headings[0] == "1" else 0
    if headings != [str(start + at) for at in range(len(headings))]:
        return False
    if len(below) < 2 or any(len(cells) != len(row) for cells in below):
        return False
    firsts = _column(below, 0)
    is_indexed = not row[0] and len(firsts) == len(below)
    is_above_names = start == 0 and not any(map(is_number, firsts))
    is_square = len(below) == len(row) > NARROW or len(row) > len(below) > _MANY_ROWS
    return is_indexed or is_above_names or is_square


def labels_numbers(row: Cells, below: list[Cells]) -> bool:
    """Whether a row of words that occur nowhere below stands over a column of numbers."""
    if not below or len(_rstripped(row)) > max(map(len, below)):
        return False
    if any(map(is_number, row)) or any(cell.lower() in MISSING[1:] for cell in row[2:]):
        return False
    # R writes no heading above its row names, which in a matrix are also the headings.
    is_apart = set(filter(None, row)).isdisjoint(chain(*(cells[-len(row) :] for cells in below)))
    headed = (at for at, cell in enumerate(row) if cell or at == 0)
    return is_apart and any(holds_numbers(below, at) for at in headed)


def _column(rows: Sequence[Cells], index: int) -> Cells:
    return [row[index] for row in rows if len(row) > index and row[index].lower() not in MISSING]


def _rstripped(row: Cells) -> Cells:
    if not row or row[-1]:
        return row
    return row[: max((index + 1 for index, cell in enumerate(row) if cell), default=0)]


def is_mark(cell: str) -> bool:
    """Dashes, or a unit in brackets, as stand under a header."""
    return bool(re.fullmatch(r":?[-=]+:?|[(\[]\D*[)\]]", cell))
