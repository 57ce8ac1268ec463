"""Tell the titles and the header at the top of a table from its data."""

import re
from collections import Counter
from collections.abc import Callable, Sequence

from graphcut.inputs.tables.table import MISSING, NUMBER

MAX_TITLE_ROWS = 20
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
        # Below rows of its own shape, a header must be known for one by its words alone.
        after_data = any(_spans(title, below or rows) for title in above)
        if is_apart and (
            named(row, [row] if after_data else below)
            or labels_numbers(row, below)
            or _heads_matrix(row, below)
        ):
            return at
    return first if promised else None


def count_titles(rows: list[Cells], lines: list[int]) -> int:
    """How many rows of words or counts stand above a table without a header."""
    width, numbered = usual_length(rows[::-1]), holds_numbers(rows[len(rows) // 2 :], 0)
    for at, row in enumerate(rows[:MAX_TITLE_ROWS]):
        is_title = numbered and not is_number(row[0]) and len(_rstripped(row)) != width
        stands_alone = at + 1 < len(rows) and lines[at + 1] > lines[at] + 1
        is_title |= stands_alone and len(_rstripped(row)) == 1 < width and " " in row[0]
        is_size = at == 0 and len(row) != width and len(row) <= 3 and all(map(str.isdigit, row))
        if not (is_title or (is_size and all(len(row) == width for row in rows[1:]))):
            return at
    return 0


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
    return bool(cells) and sum(map(is_number, cells)) >= 0.9 * len(cells)


def _spans(row: Cells, below: list[Cells]) -> bool:
    """Whether a row is as wide as the table below, or one cell short of it above row names."""
    width, length = usual_length(list(map(_rstripped, below[:50]))), len(_rstripped(row))
    length += length == len(row) - 1 > 1  # the last column has no name
    if length == width - 1 > 1:
        length += len(set(firsts := _column(below, 0))) == len(firsts)
    return length >= width and sum(map(bool, row)) >= min(width - (not row[0]), 2)


def _are_apart(above: list[Cells], below: list[Cells]) -> bool:
    """Whether these rows can be titles, and not data that a stray header follows."""
    names = {cell for row in below for cell in row[:3] if cell}
    return not any(row[0] in names or is_number(row[0]) for row in above)


def _heads_matrix(row: Cells, below: list[Cells]) -> bool:
    """Whether a row numbers the columns, as pandas does, or names them as the rows are named."""
    firsts, start = _column(below, 0), int(row[not row[0] :][:1] == ["1"])
    if len(below) > 1 < len(row) and _counts_up(row[not row[0] :], start):
        is_square = len(row) > 4 and (len(below) == len(row) or len(row) > len(below) > 200)
        is_indexed = not row[0] and len(firsts) == len(below)
        if is_square or is_indexed or not (start or any(map(is_number, firsts))):
            return all(len(cells) == len(row) for cells in below)
    if len(row) < 3 or not holds_numbers(below, 1):
        return False
    has_corner = len(row) == len(below[0])
    headings = set(_rstripped(row)[has_corner:])
    same = headings == set(firsts) or (len(firsts) > 20 and headings.issuperset(firsts))
    is_worded = not row[0] and all(headings) and not any(map(is_number, headings))
    return (same or is_worded) and not (has_corner and is_number(row[0]))


def _counts_up(cells: Cells, start: int) -> bool:
    return cells == list(map(str, range(start, start + len(cells))))


def labels_numbers(row: Cells, below: list[Cells]) -> bool:
    """Whether a row of words that occur nowhere below stands over a column of numbers."""
    if not below or len(_rstripped(row)) > max(map(len, below)):
        return False
    if any(map(is_number, row)) or any(cell.lower() in MISSING[1:] for cell in row[2:]):
        return False
    is_apart = set(filter(None, row)).isdisjoint(cell for cells in below for cell in cells)
    return is_apart and any(
        holds_numbers(below, at) for at, cell in enumerate(row) if cell or not at
    )


def _column(rows: Sequence[Cells], index: int) -> Cells:
    return [row[index] for row in rows if len(row) > index and row[index].lower() not in MISSING]


def _rstripped(row: Cells) -> Cells:
    if not row or row[-1]:
        return row
    return row[: max((index + 1 for index, cell in enumerate(row) if cell), default=0)]
