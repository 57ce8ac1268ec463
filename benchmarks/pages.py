"""Make the pages of figures from the stored results: `python -m benchmarks.pages`."""

import re
from collections.abc import Mapping
from functools import partial
from pathlib import Path

import jinja2

from benchmarks.storing import Result, stored
from benchmarks.tables import Table, table

ROOT = Path(__file__).parents[1]
_README_SECTION = re.compile(r"(?<=^## Beside other libraries\n\n).*?(?=^## )", re.M | re.S)


def render(results: Mapping[str, Result]) -> dict[Path, str]:
    """The text that each generated file should have."""
    templates = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).parent / "templates"),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
    )
    templates.globals |= {"results": results, "figure": partial(figure, results)}
    templates.filters |= {"markdown": _markdown}

    def page(name: str) -> str:
        text = templates.get_template(f"{name}.md.jinja").render()
        return re.sub(r"\n{3,}", "\n\n", text).strip() + "\n"

    readme = (ROOT / "README.md").read_text(encoding="utf-8")
    return {
        ROOT / "README.md": _README_SECTION.sub(lambda _: page("readme") + "\n", readme),
        ROOT / "docs/performance.md": page("performance"),
        ROOT / "docs/measurements.md": page("measurements"),
    }


def write() -> None:
    for path, text in render(stored()).items():
        path.write_text(text, encoding="utf-8")


def figure(results: Mapping[str, Result], suite: str, start: list[str], column: str) -> str:
    """A suite's cell in the first row that starts with these cells, or "" if there is none."""
    for found in results[suite].tables if suite in results else ():
        for row in found.rows[1:]:
            if row[: len(start)] == start and column in found.rows[0]:
                return row[found.rows[0].index(column)]
    return ""


def _markdown(found: Table) -> str:
    if not found.rows:
        return found.caption + "\n"
    return "\n".join(table(found.caption, found.rows[0], found.rows[1:]))


if __name__ == "__main__":
    write()
