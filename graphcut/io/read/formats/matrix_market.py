"""Matrix Market. SciPy's reader refuses Network Repository's banners, and reads `1,5` as 1."""

import re
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphcut._kernels.csr import Flags
from graphcut._runtime.parallel import parallel_map
from graphcut._text.summary import Caveat
from graphcut.io.read.edges import Edges
from graphcut.io.read.formats.mixed import with_arcs
from graphcut.io.read.formats.numbered import (
    NumberRows,
    declared_nodes,
    first_counts,
    number_rows,
    require_count,
)
from graphcut.io.read.objects.matrices import Matrix, matrix_edges
from graphcut.io.read.options import ReadOptions
from graphcut.io.read.sides import UNNAMED, between_sides
from graphcut.io.read.tables import Source

_BLOCK_BYTES = 2**20  # so that a block's numbers stay in the cache
_FIRST_ROW = re.compile(rb"(?:\s|[%#].*)*+(.*)")
_LAPLACIAN = (
    "every entry off the diagonal is negative, as in a Laplacian; weight=None (--weight none) "
    "reads the mesh behind it"
)


@dataclass
class _Body:
    """The entries of a file, which begin at the byte `start`."""

    source: Source
    text: bytes
    start: int
    shape: tuple[int, int]
    is_symmetric: bool

    def columns(
        self, count: int, width: int, read: Callable[[NumberRows], list[NDArray[Any]]]
    ) -> list[NDArray[Any]]:
        """What `read` makes of `count` rows of `width` numbers."""

        def read_block(span: tuple[int, int]) -> list[NDArray[Any]]:
            rows = number_rows(self.source, self.text, *span).filled()
            rows.refuse(rows.lengths() != width, "does not fit the size line or the other entries")
            return read(rows)

        marks = range(self.start + _BLOCK_BYTES, len(self.text), _BLOCK_BYTES)
        ends = [*(self.text.index(b"\n", mark) + 1 for mark in marks), len(self.text)]
        blocks = parallel_map(read_block, zip([self.start, *ends], ends, strict=False))
        columns = [np.concatenate(parts) for parts in zip(*blocks, strict=True)]
        require_count(self.source, len(columns[0]), count, "entries")
        return columns


def read_matrix_market(source: Source, options: ReadOptions) -> Edges:
    text = source.text()
    (height, width, *entries), start = first_counts(source, text, "rows, columns and entries")
    comments = text[:start].decode().lower()
    banner = set(" ".join(re.findall(r"%\s*matrixmarket.*", comments)).split())
    # The SuiteSparse collection says what a matrix stands for.
    kind = set(" ".join(re.findall(r"(?m)^%\s*kind:(.*)", comments)).split())
    if {"complex", "hermitian", "skew-symmetric"} & banner:
        raise source.error("a complex or skew matrix is no graph; save its absolute values")
    body = _Body(source, text, start, (height, width), "symmetric" in banner)
    if height != width and (body.is_symmetric or options.bipartite is False):
        remedy = "fix its first line" if body.is_symmetric else "leave out --no-bipartite"
        raise source.error(f"its {height:,} rows and {width:,} columns are two kinds; {remedy}")
    if options.bipartite is None and ("bipartite" in kind or (entries and height != width)):
        options = replace(options, bipartite=True)
    names = declared_nodes(source, height + width if height != width else height)

    edges = _sparse(body, names, entries[0], options) if entries else _dense(body, options)
    edges.directed = "directed" in kind and not body.is_symmetric
    edges.notes[:0] = source.notes
    if edges.weights is not None and edges.kinds is None and edges.weights.min() < 0:
        is_positive = edges.weights > 0
        if is_positive.any() and np.array_equal(is_positive, edges.sources == edges.targets):
            edges.notes.append(Caveat(_LAPLACIAN))
    return edges


def _sparse(body: _Body, names: NDArray[Any], count: int, options: ReadOptions) -> Edges:
    height, width = body.shape
    step = max(len(next(_FIRST_ROW.finditer(body.text, body.start))[1].split()), 2)

    def read(rows: NumberRows) -> list[NDArray[Any]]:
        ends = [rows.positions(slice(at, None, step), body.shape[at]) for at in (0, 1)]
        return ends if step == 2 else [*ends, rows.numbers(slice(2, None, step), options.decimal)]

    sources, targets, *values = body.columns(count, step, read)
    edges = Edges(names, sources, targets, both_ways=True)
    if values:
        edges = edges.with_cell_weights(values[0], options.weight is not None)
    if body.is_symmetric and (options.bipartite or options.directed):
        edges = with_arcs(edges, _lack_mirror(edges))
    if not options.bipartite:
        return edges
    split = between_sides(names[:height], names[:width], edges.sources, edges.targets, UNNAMED)
    return replace(split, weights=edges.weights)


def _lack_mirror(edges: Edges) -> Flags:
    """A symmetric file should hold one triangle, but some hold both."""
    rows, columns = edges.sources.astype(np.int64), edges.targets.astype(np.int64)
    return np.isin(columns << 32 | rows, rows << 32 | columns, invert=True)


def _dense(body: _Body, options: ReadOptions) -> Edges:
    """The entries stand column after column."""
    height, width = body.shape
    count = height * (height + 1) // 2 if body.is_symmetric else height * width
    (values,) = body.columns(count, 1, lambda rows: [rows.numbers(slice(None), options.decimal)])
    if body.is_symmetric:
        cells, upper = np.empty(body.shape), np.triu_indices(height)
        cells[upper] = cells.T[upper] = values
    else:
        cells = values.reshape(width, height).T
    return matrix_edges(Matrix(cells, body.source.name, is_file=True), options, first_id=1)
