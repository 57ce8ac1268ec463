"""Tables as the lines of Markdown that a suite yields, and back."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

# Before a table that is too long for the main page.
_DETAIL = "<!-- detail -->"


class Table(NamedTuple):
    """The first row holds the headings."""

    caption: str
    rows: list[list[str]]
    is_detail: bool = False


def table(
    caption: str, titles: Sequence[str], rows: Iterable[Sequence[object]], is_detail: bool = False
) -> Iterator[str]:
    """A whole table, set apart by empty lines."""
    yield from [_DETAIL] * is_detail
    yield from [caption, ""] * bool(caption)
    yield from header(*titles)
    yield from (row(*cells) for cells in rows)
    yield ""


def header(*titles: str) -> Iterator[str]:
    """The first two lines of a Markdown table."""
    yield row(*titles)
    yield "|---" * len(titles) + "|"


def row(*cells: object) -> str:
    """One line of a Markdown table."""
    return f"| {' | '.join(str(cell).replace('|', '/') for cell in cells)} |"


def parse(lines: Iterable[str]) -> list[Table]:
    """Text becomes the caption of the next table. Text after the last one has no rows."""
    tables: list[Table] = []
    text, is_inside = [], False
    for line in "\n".join(lines).splitlines():
        if line.startswith("|"):
            if not is_inside:
                caption = " ".join(filter(None, text)).replace(_DETAIL, "").strip()
                tables.append(Table(caption, [], _DETAIL in text))
                text = []
            if not line.startswith(("|--", "|:-")):
                tables[-1].rows.append([cell.strip() for cell in line.split("|")[1:-1]])
        else:
            text.append(line)
        is_inside = line.startswith("|")
    return tables + [Table(" ".join(filter(None, text)), [])] * any(text)


def duration(seconds: float) -> str:
    """Three digits, in seconds or milliseconds."""
    return f"{seconds:.3g} s" if seconds >= 0.9995 else f"{seconds * 1e3:.3g} ms"


def ratio(value: float | None) -> str:
    """At least three digits, or an empty cell."""
    if value is None:
        return ""
    return f"{value:.3f}" if value < 2 else f"{value:.2f}" if value < 10 else f"{value:.1f}"
