"""UCINET's DL language: a header of keywords and labels, then matrices or lists of ties."""

import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from graphcut._kernels.csr import Floats, Indices
from graphcut._runtime import limits
from graphcut._text.summary import counted
from graphcut.io.read.edges import Edges, object_array
from graphcut.io.read.formats.choice import chosen_network
from graphcut.io.read.formats.numbered import declared_nodes
from graphcut.io.read.formats.records import named_by_labels, number_ids
from graphcut.io.read.objects.matrices import Matrix, one_mode_edges, two_mode_edges
from graphcut.io.read.options import ReadOptions
from graphcut.io.read.sides import UNNAMED, between_sides
from graphcut.io.read.tables import Source, Table
from graphcut.io.read.tables.rows import Rows

_WORD = r""""[^"\n]*"|'[^'\n]*'|[^\s,]+"""
_SIDE = r"(?:\b(row|col|matrix|level)(?:umn)?[ \t]+)?\blabels?"
_EMBEDDED = re.compile(rf"(?i){_SIDE}[ \t]*[=:]?[ \t]*embedded\b[ \t]*:?")
_LABELS = re.compile(rf"(?i){_SIDE}[ \t]*:")
_SETTING = re.compile(r"(?im)^[ \t]*(?:format\b|diagonal\b|n[rcm]?[ \t]*=)")
_SIZE = re.compile(r"(?i)\bn(?:(r|c|m)[a-z]*)?[\s=]+(\d{1,18})\b")
_LAYOUTS = {
    "full": "full|fm",
    "lower": "lower|lh",
    "upper": "upper|uh",
    "edges": "edgelist|el",
    "nodes": "nodelist|nl",
}
_IS_END = pl.col("text").str.contains(r"^\s*[!|]\s*$")
_MISSING = 1e37  # UCINET writes 1E38 for a value that is not known


@dataclass
class _Header:
    source: Source
    layout: str
    height: int  # 0 if the header leaves it out
    width: int
    n_matrices: int
    has_two_modes: bool
    has_diagonal: bool
    labels: dict[str, list[str]]  # of "row", "col" and "matrix"
    embedded: set[str]


def read_dl(source: Source, options: ReadOptions) -> Edges:
    text = source.text().decode()
    if not (mark := re.search(r"(?im)\bdata[ \t]*:|^[ \t]*data[ \t]*$", text)):
        raise source.error("a DL file has 'data:' before its ties; add it, or pass --format")
    header = _header(source, text[: mark.start()])
    rows = _rows(source, text[mark.end() :], text.count("\n", 0, mark.end()) + 1)
    read = _listed_edges if header.layout in ("edges", "nodes") else _matrix_edges
    edges = read(header, rows, options)
    edges.notes[:0] = source.notes
    return edges


def _header(source: Source, text: str) -> _Header:
    embedded = {side for found in _EMBEDDED.findall(text) for side in _sides(found)}
    settings, *blocks = _LABELS.split(_EMBEDDED.sub(" ", text))
    listed: dict[str, str] = {}
    for found, block in zip(blocks[::2], blocks[1::2], strict=True):
        end = later.start() if (later := _SETTING.search(block)) else len(block)
        listed |= dict.fromkeys(_sides(found), block[:end])
        settings += f" {block[end:]}"
    sizes = {axis.lower(): int(size) for axis, size in _SIZE.findall(settings)}
    height = sizes.get("r", sizes.get("", 0))
    counts = {"row": height, "col": sizes.get("c", height), "matrix": sizes.get("m", 1)}
    for count in counts.values():
        declared_nodes(source, count)
    limits.require_within(counts["matrix"], limits.MAX_COLUMNS, "matrices", source.name)
    name = found[1] if (found := re.search(r"(?i)format[\s=]+(\w+)", settings)) else "fullmatrix"
    for layout, spellings in _LAYOUTS.items():
        if known := re.fullmatch(rf"(?:{spellings})(?:matrix|half)?([12]?)", name.lower()):
            return _Header(
                source,
                layout,
                *(counts["row"], counts["col"], counts["matrix"]),
                has_two_modes=known[1] == "2" or ("c" in sizes and known[1] != "1"),
                has_diagonal=not re.search(r"(?i)diag\w*[\s=]+(absent|no)", settings),
                labels={at: _labels(source, listed[at], counts[at], at) for at in listed},
                embedded=embedded,
            )
    raise source.error(
        f"graphcut does not read the DL format {name!r}; export it as fullmatrix or edgelist1"
    )


def _sides(word: str | None) -> list[str]:
    return [word.lower().replace("level", "matrix")] if word else ["row", "col"]


def _labels(source: Source, block: str, count: int, side: str) -> list[str]:
    """Blanks part the labels, unless only commas or lines give as many as are declared."""
    for word in _WORD, r'"[^"\n]*"|[^\s,][^,\n]*', r"\S.*":
        labels = [_unquoted(label.strip()) for label in re.findall(word, block)]
        if len(labels) == count or not (labels and count):
            return labels
    raise source.error(
        f"it declares {count:,} {side} labels, but has {len(re.findall(_WORD, block)):,}; fix the "
        "list, and put quotes around any label with a space"
    )


def _unquoted(word: str) -> str:
    return word[1:-1] if word[1:] and word[0] == word[-1] and word[0] in "\"'" else word


def _rows(source: Source, text: str, first_line: int) -> Rows:
    lines = pl.Series("text", [text]).str.split("\n").explode().to_frame()
    words = pl.col("text").str.extract_all(_WORD)
    if '"' in text or "'" in text:
        words = words.list.eval(pl.element().str.replace(r"""^(?:"(.*)"|'(.*)')$""", "${1}${2}"))
    rows = Rows(source, lines.with_row_index("line", first_line)).with_cells(words)
    return rows.where(pl.col("cells").list.len() > 0)


def _chosen(header: _Header, options: ReadOptions) -> list[int]:
    titles = header.labels.get("matrix") or [""] * header.n_matrices
    choice = chosen_network(header.source, options, titles)
    return list(range(len(titles))) if choice is None else [choice]


def _values(table: Table, column: str) -> Floats:
    values = table.numbers(column)
    return np.where(np.abs(values) < _MISSING, values, 0)


def _matrix_edges(header: _Header, rows: Rows, options: ReadOptions) -> Edges:
    """The cells run on regardless of lines. Embedded labels head each matrix and each row."""
    source, height, width = header.source, header.height, header.width
    if not height or not width or (header.layout != "full" and height != width):
        raise source.error("its header should give the size, as in 'dl n=5'; fix it")
    words = rows.where(~_IS_END).flattened()
    has_row_labels, has_column_labels = ("row" in header.embedded), ("col" in header.embedded)
    n_cells = height * width if header.layout == "full" else height * (height + 1) // 2
    n_cells -= min(height, width) * (not header.has_diagonal)
    leading = ("matrix" in header.embedded) + width * has_column_labels
    size = leading + height * has_row_labels + n_cells
    if len(words.frame) != size * header.n_matrices:
        raise source.error(
            f"its header calls for {size * header.n_matrices:,} values, but {len(words.frame):,} "
            "follow; it is cut short or damaged",
            rows.frame["line"][-1] if len(rows) else None,
        )
    mask = np.ones((height, width), bool)
    mask = {"full": mask, "lower": np.tril(mask), "upper": np.triu(mask)}[header.layout]
    np.fill_diagonal(mask, header.has_diagonal)
    lengths, texts = mask.sum(axis=1) + has_row_labels, words.frame["cell"]
    row_starts = leading + lengths.cumsum() - lengths
    is_cell = np.arange(size) >= leading
    if has_row_labels:
        is_cell[row_starts] = False
        header.labels["row"] = texts.gather(row_starts).to_list()
    if has_column_labels:
        header.labels["col"] = texts[leading - width : leading].to_list()
    if "matrix" in header.embedded:
        header.labels["matrix"] = texts.gather_every(size).to_list()

    is_label = pl.Series(np.tile(~is_cell, header.n_matrices))
    values = _values(replace(words, frame=texts.set(is_label, None).to_frame()), "cell")
    cells = np.zeros(mask.shape)
    cells[mask] = values.reshape(-1, size)[_chosen(header, options)].sum(axis=0)[is_cell]
    if header.layout != "full":
        cells = np.where(mask, cells, cells.T)
    return _cell_edges(header, cells, options)


def _cell_edges(header: _Header, cells: Floats, options: ReadOptions) -> Edges:
    rows, columns = (header.labels.get(side, []) for side in ("row", "col"))
    are_same = bool(rows) and sorted(rows) == sorted(columns) and len(set(rows)) == len(rows)
    has_two_modes = header.has_two_modes and not are_same
    if header.height != header.width or _is_two_mode(has_two_modes, options):
        first, second = _names(rows, header.height), _names(columns, header.width)
        return two_mode_edges(Matrix(cells), first, second, UNNAMED, options)
    if are_same:
        cells = cells[:, np.argsort(columns)[np.argsort(np.argsort(rows))]]
    edges = one_mode_edges(Matrix(cells), np.arange(1, header.height + 1), options)
    return _labelled(edges, rows or columns)


def _is_two_mode(is_declared: bool, options: ReadOptions) -> bool:
    return is_declared if options.bipartite is None else options.bipartite


def _names(labels: list[str], count: int) -> NDArray[Any]:
    """The labels if they tell the nodes apart, else the numbers from 1."""
    if not labels or len(set(labels)) < len(labels):
        return np.arange(1, count + 1)
    names, places = number_ids(labels)
    return names[places]


def _labelled(edges: Edges, labels: list[str]) -> Edges:
    if not labels:
        return edges
    return named_by_labels(replace(edges, attributes={"label": object_array(labels)}), "label")


def _listed_edges(header: _Header, rows: Rows, options: ReadOptions) -> Edges:
    """A line has a tie and its value, or a node and all its ties. "!" ends a matrix."""
    count = len(rows[:-1].where(_IS_END)) + 1
    if count != header.n_matrices:
        raise header.source.error(
            f"it declares nm={header.n_matrices}, but has {counted(count, 'list')}; end each with !"
        )
    chosen, weights = _chosen(header, options), None
    every, rows = rows.where(~_IS_END), rows.where(~_IS_END & _IS_END.cum_sum().is_in(chosen))
    heads, tails = _ends(header, rows)
    if header.layout == "edges":
        rows.refuse(rows.lengths() > 3, "is more than two nodes and a value; fix that line")
        tied = rows.where(pl.col("cells").list.len() > 1)
        weights = _values(tied.columns(["from", "to", "value"]), "value")
        weights[(tied.lengths() == 2).to_numpy()] = 1
    # Every matrix of a file has the same nodes.
    all_heads, all_tails = (heads, tails) if len(every) == len(rows) else _ends(header, every)
    if _is_two_mode(header.has_two_modes, options):
        first, row_labels, (sources,) = _nodes(header, "row", [all_heads], [heads])
        second, column_labels, (targets,) = _nodes(header, "col", [all_tails], [tails])
        sides = _names(row_labels, first), _names(column_labels, second)
        edges = between_sides(*sides, sources[tails.frame["row"].to_numpy()], targets, UNNAMED)
    else:
        count, labels, (sources, targets) = _nodes(
            header, "row", [all_heads, all_tails], [heads, tails]
        )
        sources = sources[tails.frame["row"].to_numpy()]
        edges = _labelled(Edges(np.arange(1, count + 1), sources, targets), labels)
    edges.both_ways = True
    return (
        edges if weights is None else edges.with_cell_weights(weights, options.weight is not None)
    )


def _ends(header: _Header, rows: Rows) -> tuple[Table, Table]:
    """The first `cell` of each line, and the cells that it is tied to, with their `row`."""
    others = pl.col("cells").list.slice(1, 1 if header.layout == "edges" else None)
    return rows.columns(["cell"]), rows.with_cells(others).flattened()


def _nodes(
    header: _Header, side: str, named: list[Table], wanted: list[Table]
) -> tuple[int, list[str], list[Indices]]:
    """The number of nodes on a side, any labels, and the positions of the `wanted` cells."""
    count, labels = header.height if side == "row" else header.width, header.labels.get(side, [])
    cells = pl.concat(table.frame["cell"] for table in named)
    numbers = cells.cast(pl.Int64, strict=False)
    are_labels = side in header.embedded or (labels and numbers.null_count() > numbers.count())
    if not are_labels:
        count = count or len(labels) or int(numbers.drop_nulls().to_numpy().max(initial=0))
        declared_nodes(header.source, count)
        found = [table.frame["cell"].cast(pl.Int64, strict=False) - 1 for table in wanted]
        problem = f"is no node number from 1 to {count:,}; fix it, or add 'labels embedded'"
    else:
        labels = list(dict.fromkeys([*labels, *cells.unique(maintain_order=True)]))
        places = range(len(labels))
        found = [
            at.frame["cell"].replace_strict(labels, places, return_dtype=pl.Int64) for at in wanted
        ]
        count = min(count, len(labels)) or len(labels)
        problem = f"is one label more than the {count:,} declared; fix it, or the header"
    for table, positions in zip(wanted, found, strict=True):
        table.refuse(
            ~positions.is_between(0, count - 1).fill_null(False), "cell", f"{{}} {problem}"
        )
    return count, labels[:count], [at.cast(pl.UInt32).to_numpy(writable=True) for at in found]
