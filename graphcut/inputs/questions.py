"""Where input has several plausible readings, stop and show how to choose one."""

import shlex
from collections.abc import Mapping, Sequence
from typing import Any

from graphcut.errors import GraphcutError

Keywords = Mapping[str, Any]

_SHOWN_ROWS, _SHOWN_COLUMNS, _SHOWN_LETTERS = 6, 8, 20


class Question(GraphcutError):
    """Input that can be read in several ways. Each of `readings` is keywords that settle it."""

    def __init__(self, message: str, readings: Sequence[Keywords] = ()) -> None:
        super().__init__(message)
        self.readings = [dict(reading) for reading in readings]


def question(
    where: str,
    doubt: str,
    readings: Mapping[str, Keywords],
    rows: Sequence[Sequence[object]] = (),
    *,
    is_file: bool = True,
    in_python: str = "",
) -> Question:
    """The first `rows` as a table, then each reading in words, above a line to copy.

    That line has flags for a file, and keywords for an object in Python.
    """
    lines = [f"{where}: {doubt}", "", *_table(rows), *[""] * bool(rows)]
    for meaning, keywords in readings.items():
        lines += [f"{meaning}:", f"  {as_flags(keywords) if is_file else as_keywords(keywords)}"]
    if in_python:
        lines += ["", f"In Python, {in_python}."]
    elif is_file:
        example = as_keywords(next(iter(readings.values())))
        lines += ["", f"In Python, read_graph takes these as keywords, such as {example}."]
    else:
        lines += ["", "as_graph takes these keywords."]
    return Question("\n".join(lines), list(readings.values()))


def as_flags(keywords: Keywords) -> str:
    words = []
    for name, value in keywords.items():
        if isinstance(value, bool):
            words.append(f"--{'' if value else 'no-'}{name}")
        else:
            words += [f"--{name}", "none" if value is None else str(value)]
    return shlex.join(words)


def as_keywords(keywords: Keywords) -> str:
    return ", ".join(f"{name}={value!r}" for name, value in keywords.items())


def _table(rows: Sequence[Sequence[object]]) -> list[str]:
    grid = [
        [*map(_shortened, row[:_SHOWN_COLUMNS]), *["…"] * (len(row) > _SHOWN_COLUMNS)]
        for row in rows[:_SHOWN_ROWS]
    ]
    widths = [
        max(len(row[at]) for row in grid if at < len(row))
        for at in range(max(map(len, grid), default=0))
    ]
    return [f"  | {' | '.join(map(str.ljust, row, widths))} |" for row in grid]


def _shortened(cell: object) -> str:
    text = "" if cell is None else " ".join(str(cell).split())
    return text if len(text) <= _SHOWN_LETTERS else f"{text[: _SHOWN_LETTERS - 1]}…"
