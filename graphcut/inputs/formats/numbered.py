"""Matrix Market, METIS and DIMACS: a line of counts, then nodes numbered from 1."""

import re
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from graphcut._kernels.csr import Indices
from graphcut._summary import Caveat
from graphcut.inputs import limits
from graphcut.inputs.edges import Edges
from graphcut.inputs.frames import column_weights
from graphcut.inputs.options import ReadOptions
from graphcut.inputs.tables import Source, Table
from graphcut.inputs.tables.delimited import delimited_table
from graphcut.inputs.tables.layout import Layout
from graphcut.inputs.tables.rows import BLANKS, Rows, split_rows

_COUNTS = re.compile(rb"(?:[ \t]*(?:[%#].*)?\n)*+[ \t]*(\d{1,18}(?:[ \t]+\d{1,18})+)[ \t]*\n")


def declared_nodes(source: Source, count: int) -> NDArray[np.int64]:
    limit = min(limits.MAX_NODES, limits.MAX_UNLISTED_NODES + len(source.data))
    limits.require_within(count, limit, "declared nodes for a file of its size", source.name)
    return np.arange(1, count + 1)


def positions(table: Table, column: str, count: int) -> Indices:
    """Node numbers from 1 to `count`, as positions from 0."""
    numbers = table.frame[column].cast(pl.Int64, strict=False)
    wrong = ~numbers.is_between(1, count).fill_null(False)
    table.refuse(wrong, column, f"{{}} is no node number from 1 to {count:,}; fix that line")
    return (numbers - 1).cast(pl.UInt32).to_numpy(writable=True)


def read_matrix_market(source: Source, options: ReadOptions) -> Edges:
    """SciPy's reader refuses Network Repository's banners, and reads `1,5` as 1 without a word."""
    text = source.text()
    banner = re.search(rb"(?i)%\s*MatrixMarket.*", text[:1000])
    kind = banner[0].decode(errors="replace").lower().split() if banner else []
    if {"complex", "hermitian", "skew-symmetric"} & set(kind):
        raise source.error("a complex or skew matrix is no graph; save its absolute values")
    (height, width, *entries), start = _counts(source, text, "rows, columns and entries")
    first = text[start : start + 1000].decode(errors="replace").strip().split("\n")[0].split()
    layout = Layout(BLANKS, [first or ["1", "1"]], start)
    table = delimited_table(source, text, layout, options.decimal)
    columns, symmetric = table.frame.columns, "symmetric" in kind

    # The columns of a matrix that is not square are a second kind of node.
    shift = 0 if height == width else height
    names = declared_nodes(source, width + shift)
    full = height * (height + 1) // 2 if symmetric else height * width
    _require_count(source, len(table.frame), entries[0] if entries else full, "entries")
    if not entries and len(columns) == 1 and not (symmetric and shift):  # column after column
        cells = np.triu_indices(height) if symmetric else np.divmod(np.arange(full), height)
        targets, sources = (end.astype(np.uint32) for end in cells)
    elif entries and len(columns) > 1:
        sources, targets = positions(table, columns[0], height), positions(table, columns[1], width)
    else:
        raise source.error("its entries do not fit its size line; check the file, or pass --format")
    edges = Edges(names, sources, targets + np.uint32(shift), notes=source.notes)
    edges.both_ways = True
    if shift:
        edges.notes.append(
            Caveat(f"two kinds of node: the columns are numbered from {shift + 1:,}")
        )
    if len(columns) == 2:
        return edges
    values = column_weights(table, columns[2 if entries else 0])
    return edges.with_cell_weights(values, options.weight is not None)


def is_metis(text: bytes) -> bool:
    """Whether the first line counts the lines, and the neighbours, that follow it."""
    if not (found := _COUNTS.match(text)):
        return False
    nodes, edges, *code = map(int, found[1].split())
    if not text.rstrip().count(b"\n", found.end()) <= nodes <= text.count(b"\n", found.end()):
        return False
    return bool(any(code) and len(code) < 3) or len(text[found.end() :].split()) == 2 * edges


def read_metis(source: Source, options: ReadOptions) -> Edges:
    text = source.text()
    (count, n_edges, *more), start = _counts(source, text, "nodes and edges")
    code = f"{more[0] if more else 0:03}"
    if not re.fullmatch("[01]{3}", code):
        raise source.error(
            f"{code} is no METIS format code; pass --format if this is another format"
        )
    has_size, has_weight, weighted = map(int, code)
    n_weights = has_weight * max(more[1] if more[1:] else 1, 1)
    leading = has_size + n_weights

    rows = split_rows(source, text[start:], first_line=text.count(b"\n", 0, start) + 1)
    rows = rows.uncommented()
    problem = f"comes after the {count:,} declared nodes; fix it, or pass --format edgelist"
    rows[count:].refuse(rows[count:].lengths() > 0, problem)
    names, rows = declared_nodes(source, count), rows[:count]
    if leading:
        _require_count(source, len(rows), count, "nodes")
        limits.require_within(leading, limits.MAX_COLUMNS, "node weights", source.name)
    lengths = rows.lengths().cast(pl.Int64) - leading
    rows.refuse((lengths < 0) | (lengths % (1 + weighted) != 0), f"does not fit the code {code}")

    after = pl.col("cells").list.slice(leading)
    neighbours = rows.with_cells(after.list.gather_every(2) if weighted else after).flattened()
    sources = neighbours.frame["row"].to_numpy(writable=True)
    edges = Edges(names, sources, positions(neighbours, "cell", count), both_ways=True)
    loops = int(np.count_nonzero(sources == edges.targets))
    if len(sources) not in (2 * n_edges - loops, 2 * n_edges + loops):
        _require_count(source, len(sources), 2 * n_edges, "neighbours")
    if weighted and options.weight is not None:
        weights = rows.with_cells(after.list.gather_every(2, 1)).flattened()
        edges.weights = column_weights(weights, "cell")
        edges.notes.append("weights from after each neighbour")
    labels = ["size"] * has_size + [f"weight{i + 1 if i else ''}" for i in range(n_weights)]
    edges.attributes = _node_values(rows, labels)
    edges.node_weight_names = tuple(labels[has_size:])
    return edges


def read_dimacs(source: Source, options: ReadOptions) -> Edges:
    text = re.sub(rb"(?m)^[ \t]*c.*", b"", source.text())
    rows = split_rows(source, text).filled()
    problem = re.fullmatch(
        r"\s*p\s+(\S+)\s+(\d{1,18})\s+(\d{1,18})\s*", "".join(rows[:1].frame["text"])
    )
    if not problem or problem[1] == "cnf":
        raise source.error(
            "a DIMACS graph starts with a line such as 'p edge 34 78'; pass --format"
        )
    count, declared, rows = int(problem[2]), int(problem[3]), rows[1:]
    names, cells = declared_nodes(source, count), pl.col("cells")
    tag = cells.list.first()
    is_tagged = tag.is_in(["e", "a"])
    links = rows.where(~tag.is_in(["n", "v", "d", "x"]))
    links = links.with_cells(pl.when(is_tagged).then(cells.list.slice(1)).otherwise(cells))
    if 2 * len(links) != declared and len(links) != 2 * declared:  # some count both directions
        _require_count(source, len(links), declared, "edges")
    table = links.columns(["source", "target", "weight"])
    edges = Edges(names, positions(table, "source", count), positions(table, "target", count))
    edges.directed = bool(len(rows.where(tag == "a")))
    if options.weight is not None and (links.lengths() > 2).any():
        links.refuse(links.lengths() > 3, "has several numbers; pass --weight none")
        edges.weights = column_weights(table, "weight")
        edges.notes.append("weights from after each edge")
    if problem[1] in ("edge", "col") and len(weighed := rows.where(tag == "n")):
        table, weights = weighed.columns(["tag", "node", "weight"]), np.ones(count)
        weights[positions(table, "node", count)] = column_weights(table, "weight")
        edges.attributes = {"weight": weights}
    return edges


def _counts(source: Source, text: bytes, what: str) -> tuple[list[int], int]:
    if not (found := _COUNTS.match(text)):
        raise source.error(f"its first line should count the {what}; fix it, or pass --format")
    return list(map(int, found[1].split())), found.end()


def _require_count(source: Source, found: int, declared: int, what: str) -> None:
    if found != declared:
        raise source.error(
            f"its first line calls for {declared:,} {what}, but {found:,} follow; "
            "it is cut short or damaged, or needs another --format"
        )


def _node_values(rows: Rows, labels: list[str]) -> dict[str, NDArray[Any]]:
    return {label: rows.columns(labels).numbers(label) for label in labels}
