"""Where input has several plausible readings, stop and show how to choose one."""

import shlex
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import partial
from typing import Any

from graphcut.errors import GraphcutError

Keywords = Mapping[str, Any]

_SHOWN_ROWS, _SHOWN_COLUMNS, _SHOWN_LETTERS = 6, 8, 20

# The title under which a question offers to read a table as an adjacency list.
AS_NEIGHBOURS = "A node and its neighbours in each row"


class Question(GraphcutError):
    """Input that can be read in several ways. Each of `readings` is keywords that settle it."""

    def __init__(self, message: str, readings: Sequence[Keywords] = ()) -> None:
        super().__init__(message)
        self.readings = [dict(reading) for reading in readings]
        self.meanings: list[str] = []
        self.networks: list[str] = []  # where it asks for one of them: all that the file holds
        self.with_readings: Callable[[Mapping[str, Keywords]], Question]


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
    asked = Question("\n".join(lines), list(readings.values()))
    asked.meanings = list(readings)
    asked.with_readings = partial(
        question, where, doubt, rows=rows, is_file=is_file, in_python=in_python
    )
    return asked


@contextmanager
def tried_with(read: Callable[[Keywords], object]) -> Iterator[None]:
    """Let a question offer only lines that `read` has read the input with."""
    try:
        yield
    except Question as asked:
        outcomes = dict(_outcomes(asked, read, {}))
        working = {words: line for words, line in outcomes.items() if isinstance(line, dict)}
        if working:
            raise asked.with_readings(working) from None
        raise next(e for e in outcomes.values() if isinstance(e, GraphcutError)) from None


def _outcomes(
    asked: Question, read: Callable[[Keywords], object], given: Keywords
) -> Iterator[tuple[str, Keywords | GraphcutError]]:
    """Each line, or the error that it ends in. One that asks again is combined with each answer."""
    for words, reading in zip(asked.meanings, asked.readings, strict=True):
        line = {**given, **reading}
        try:
            read(line)
        except Question as again:
            if len(line) == len(given):
                yield words, GraphcutError(str(again).partition("\n")[0])
                continue
            for more, outcome in _outcomes(again, read, line):
                yield f"{words}; {more[0].lower()}{more[1:]}", outcome
        except GraphcutError as error:
            yield words, error
        else:
            yield words, line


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
