"""Matrix Market. SciPy's reader refuses Network Repository's banners, and reads `1,5` as 1."""

import re
from dataclasses import replace

import numpy as np

from graphcut.inputs.edges import Edges
from graphcut.inputs.formats.mixed import with_arcs
from graphcut.inputs.formats.numbered import NumberRows, after_counts, declared_nodes, number_rows
from graphcut.inputs.options import ReadOptions
from graphcut.inputs.sides import UNNAMED, between_sides
from graphcut.inputs.tables import Source


def read_matrix_market(source: Source, options: ReadOptions) -> Edges:
    rows = number_rows(source)
    (height, width, *entries), body = after_counts(rows, "rows, columns and entries")
    comments = rows.text[: body.starts[0] if len(body) else None].decode().lower()
    banner = set("".join(re.findall(r"%\s*matrixmarket.*", comments)).split())
    # The SuiteSparse collection says what a matrix stands for.
    kind = set("".join(re.findall(r"(?m)^%\s*kind:(.*)", comments)).split())
    if {"complex", "hermitian", "skew-symmetric"} & banner:
        raise source.error("a complex or skew matrix is no graph; save its absolute values")
    is_symmetric = "symmetric" in banner
    if height != width and (is_symmetric or options.bipartite is False):
        raise source.error(
            f"its {height:,} rows and {width:,} columns can only be two kinds of node; it cannot "
            + ("be symmetric, so fix its first line" if is_symmetric else "take --no-bipartite")
        )
    declared = height != width or "bipartite" in kind
    is_two_mode = declared if options.bipartite is None else options.bipartite
    names = declared_nodes(source, height + width if is_two_mode else height)

    if entries:
        edges = _sparse(body.filled(), names, (height, width), entries[0], options)
    else:
        edges = _dense(body.filled(), names, (height, width), is_symmetric, options)
    if is_symmetric and (is_two_mode or options.directed):
        edges = with_arcs(edges, _lack_mirror(edges))
    if is_two_mode:
        split = between_sides(names[:height], names[:width], edges.sources, edges.targets, UNNAMED)
        edges = replace(split, weights=edges.weights)
    else:
        edges.both_ways, edges.directed = True, "directed" in kind and not is_symmetric
    edges.notes[:0] = source.notes
    return edges


def _sparse(
    rows: NumberRows, names: np.ndarray, shape: tuple[int, int], count: int, options: ReadOptions
) -> Edges:
    lengths = rows.lengths()
    step = max(int(lengths[0]), 2) if len(rows) else 2
    rows.refuse(lengths != step, f"does not have the {step} numbers of an entry; fix that line")
    rows.require_count(len(rows), count, "entries")
    first = len(rows.values) - step * count
    sources, targets = (rows.positions(slice(first + at, None, step), shape[at]) for at in (0, 1))
    edges = Edges(names, sources, targets)
    if step == 2:
        return edges
    values = rows.numbers(slice(first + 2, None, step), options.decimal)
    return edges.with_cell_weights(values, options.weight is not None)


def _dense(
    rows: NumberRows,
    names: np.ndarray,
    shape: tuple[int, int],
    is_symmetric: bool,
    options: ReadOptions,
) -> Edges:
    """The entries stand column after column."""
    height, width = shape
    rows.refuse(rows.lengths() > 1, "does not fit the size line; fix that, or pass --format")
    count = height * (height + 1) // 2 if is_symmetric else height * width
    rows.require_count(len(rows), count, "entries")
    cells = np.triu_indices(height) if is_symmetric else np.divmod(np.arange(count), height)
    targets, sources = (end.astype(np.uint32) for end in cells)
    values = rows.numbers(rows.firsts, options.decimal)
    return Edges(names, sources, targets).with_cell_weights(values, options.weight is not None)


def _lack_mirror(edges: Edges) -> np.ndarray:
    """A symmetric file should hold one triangle, but some hold both."""
    rows, columns = edges.sources.astype(np.int64), edges.targets.astype(np.int64)
    return np.isin(columns << 32 | rows, rows << 32 | columns, invert=True)
