"""A comparison as one table of cells, and that table as text, Markdown, LaTeX and HTML."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

from graphcut._text.summary import readable
from graphcut.evaluation.comparison.rows import MEASURES, Row, best_marks, one_block
from graphcut.io.write.typeset import Bold, Grid, Remark

LEGEND = "* best; cuts are compared only at the same k. (own): the method chose k itself."


class Cell(NamedTuple):
    """`value` is what the column sorts by."""

    text: str
    value: float | None = None
    best: bool = False


class Line(NamedTuple):
    """A row of the table. A `remark` takes the place of the cells that it lacks."""

    cells: list[Cell]
    remark: str = ""
    is_bound: bool = False


class Table(NamedTuple):
    titles: list[str]
    lines: list[Line]
    legend: str

    @classmethod
    def of(cls, rows: Sequence[Row], bounds: Mapping[str, list[float]]) -> "Table":
        """For each k its rows and their lower bounds, then the other results, then the failures."""
        names = [name for name in MEASURES if any(name in row.means for row in rows)]
        marks, lines = best_marks(rows), []
        groups = [row.k if row.given else row.asked_k for row in rows]
        for k in sorted(set(groups), key=lambda k: (k is None, k)):
            members = [row for row, at in zip(rows, groups, strict=True) if at == k and row.results]
            lines += [_line(row, names, marks[row]) for row in members]
            floor = {name: at[k - 1] for name, at in bounds.items() if k and k <= len(at)}
            if members and floor:
                cells = [Cell(readable(floor.get(name, "")), floor.get(name)) for name in names]
                lines.append(
                    Line([Cell("lower bound"), Cell(str(k), k), Cell(""), *cells], "", True)
                )
        failures = dict.fromkeys((row.method, row.failure) for row in rows if row.failure)
        lines += [Line([Cell(method)], failure) for method, failure in failures]
        legend = LEGEND
        if figures := one_block(rows):
            unweighted = ", without the weights" * figures["length_ignores_weights"]
            legend += f"\nlength: the description length in nats{unweighted}. "
            legend += f"One block has {readable(figures['one_block_length'])}."
        if "planted_length" in names:
            legend += f"\nplanted length: {MEASURES['planted_length'].meaning}."
        titles = ["method", "k", "sizes", *(MEASURES[name].title for name in names)]
        return cls(titles, lines, legend)

    def text(self) -> str:
        grid = [[f"{title} " for title in self.titles]]
        grid += [[cell.text + " *"[cell.best] for cell in line.cells] for line in self.lines]
        widths = [max(len(row[at]) for row in grid if at < len(row)) for at in range(len(grid[0]))]
        lines = []
        for row, remark in zip(grid, ["", *(line.remark for line in self.lines)], strict=True):
            figures = map(str.rjust, row[1:], widths[1:])
            lines.append(" ".join([row[0].ljust(widths[0]), *figures, remark]).rstrip())
        return "\n".join([*lines, "", self.legend])

    def grid(self) -> Grid:
        """The cells for Markdown and LaTeX."""
        rows = [
            [Bold(cell.text) if cell.best else cell.text for cell in cells]
            + [Remark(remark)] * bool(remark)
            for cells, remark, _ in self.lines
        ]
        numeric = [at > 0 for at in range(len(self.titles))]
        return Grid(
            self.titles, numeric, rows, self.legend.replace("*", "Bold:").replace("\n", " ")
        )

    def html(self) -> str:
        from graphcut._text.html import render

        meanings = {measure.title: measure.meaning for measure in MEASURES.values()}
        return render("table.html", table=self, meanings=meanings, legend=self.legend.lstrip("* "))


def _line(row: Row, names: list[str], marks: list[str]) -> Line:
    means = row.means
    title = row.method + ("" if row.resolution is None else f", resolution {row.resolution:g}")
    cells = [
        Cell(title),
        Cell(_figure(row, "k", None) + " (own)" * row.own_k, means["k"]),
        Cell(f"{means['smallest']:,.0f}–{means['largest']:,.0f}", means["largest"]),
    ]
    for name in names:
        text = _figure(row, name, MEASURES[name].style) if name in means else ""
        cells.append(Cell(text, means.get(name), name in marks))
    return Line(cells)


def _figure(row: Row, name: str, style: str | None) -> str:
    mean, spread = row.means[name], row.spreads.get(name, 0)
    text = format(mean, f"z{style}") if style else readable(mean)
    margin = format(spread, style) if style else readable(float(f"{spread:.2g}"))
    return f"{text} ±{margin}" if margin.strip("0.%") else text
