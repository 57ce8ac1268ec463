"""The cells and the names of a matrix that comes as a table or as a pandas frame."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from graphcut.errors import GraphcutError
from graphcut.io.read.edge_tables.conventions import named_ends
from graphcut.io.read.edge_tables.named_matrices import Ids, NamedMatrix, named_matrix_edges
from graphcut.io.read.edges import Edges
from graphcut.io.read.nodes import number_texts
from graphcut.io.read.objects.matrices import Matrix, matrix_edges, refuse_weight_name
from graphcut.io.read.options import ReadOptions
from graphcut.io.read.questions import question
from graphcut.io.read.tables import Table
from graphcut.io.read.tables.headers import is_number
from graphcut.io.read.tables.table import MISSING, narrowed

_FRAME = "the data frame"
_PANDAS_INDEX = "__index_level_0__"
# Up to this many columns may be an edge list: two ends and a weight.
_WIDEST_EDGES = 3


def is_adjacency_frame(frame: Any, options: ReadOptions) -> bool:
    """Whether a pandas frame shows by its index or its cells that it is a matrix."""
    if not hasattr(frame, "index") or options.source is not None or options.target is not None:
        return False
    if options.format is not None:
        return options.format == "matrix" and _holds_numbers(frame)
    rows, columns = frame.index, frame.columns
    if frame.empty or not (rows.is_unique and columns.is_unique):
        return False
    if len(rows) == len(columns) and set(map(str, rows)) == set(map(str, columns)):
        return len(rows) > _WIDEST_EDGES or not (_counts(rows) and _counts(columns))
    if not _holds_numbers(frame):
        return False
    if columns.name is not None and rows.name is not None:  # from `crosstab` or `pivot`
        return True
    ends = frame.iloc[:, :2].to_numpy(float, na_value=np.nan)
    are_cells = np.isin(ends, (0, 1)).all() or (np.isnan(ends) | (ends == 0)).mean(0).min() >= 0.5
    may_be_edges = len(columns) <= _WIDEST_EDGES or not are_cells
    if len(columns) < 2 or (may_be_edges and named_ends(list(map(str, columns)))):
        return False
    if rows.dtype.kind != "O":
        return bool(are_cells) and min(frame.shape) > _WIDEST_EDGES
    if not are_cells and len(rows) > 2 * len(columns) and (ends == np.floor(ends)).all():
        readings: dict[str, dict[str, Any]] = {
            "A matrix": {"format": "matrix"},
            "An edge in each row": {"format": "edgelist", "bipartite": False},
        }
        shown = [["", *columns], *frame.head().itertuples()]
        raise question(_FRAME, "does its index name nodes?", readings, shown, is_file=False)
    return True


def matrix_frame_edges(frame: Any, options: ReadOptions) -> Edges:
    refuse_weight_name(options.weight)
    options.refuse(_FRAME, "a matrix", "source", "target", "decimal")
    rows, columns = frame.index, frame.columns
    for name in [*rows[rows.duplicated()], *columns[columns.duplicated()]][:1]:
        raise GraphcutError(f"{_FRAME}: {name!r} heads two rows or columns; give each its own name")
    try:
        cells = frame.to_numpy(np.float64, na_value=0)
    except (TypeError, ValueError) as error:
        raise GraphcutError(f"{_FRAME}: a matrix must hold real numbers ({error})") from None
    if _counts(rows) and _counts(columns):
        return matrix_edges(Matrix(cells, _FRAME), options)
    if _counts(rows) and len(rows) == len(columns) and not options.bipartite:
        rows = columns  # as from a file with a header and no row names
    names: dict[str, Any] = {"rows": rows.tolist(), "columns": columns.tolist()}
    matrix = NamedMatrix(cells, _FRAME, **names, axes=(rows.name, columns.name))
    return named_matrix_edges(matrix, options)


def _holds_numbers(frame: Any) -> bool:
    return all(dtype.kind in "biuf" for dtype in frame.dtypes)


def _counts(labels: Any) -> bool:
    """Whether an axis has only the labels that pandas gives by default."""
    is_plain = labels.name is None and labels.dtype.kind == "i"
    return is_plain and np.array_equal(labels, np.arange(len(labels)))


def has_corner(table: Table) -> bool:
    """A header that starts with a blank cell stands over row names."""
    return table.has_header and table.frame.columns[0] == "column 1"


def laid_out_as_matrix(table: Table, options: ReadOptions) -> Table:
    """The table with its headings on top and its row names in front, should it be a matrix."""
    if table.separator is None:
        return _with_index_first(table)
    is_open = not table.has_header and options.header is None
    return table.with_header() if is_open and _starts_with_headings(table) else table


def _starts_with_headings(table: Table) -> bool:
    """Distinct names above cells, or distinct numbers after a corner that is no number."""
    if min(table.frame.shape) < 3:
        return False
    (corner, *headings), (name, *cells) = table.frame.head(2).rows()
    if len(set(headings) - {None}) < len(headings) or not all(map(_is_cell, cells)):
        return False
    if corner is None and cells[0] is not None:  # a blank corner, and no blank diagonal
        return True
    if not is_number(str(corner)) and set(map(str, headings)) == set(map(str, table.frame[1:, 0])):
        return True
    return not all(map(_is_cell, headings)) or (not _is_cell(corner) and _is_cell(name))


def _is_cell(cell: object) -> bool:
    return cell is None or str(cell).lower() in (*MISSING, "true", "false") or is_number(str(cell))


def _with_index_first(table: Table) -> Table:
    """pandas saves the row names of a matrix as the last column of a Parquet file."""
    *headings, last = table.frame.columns or [""]
    if len(headings) < 2:
        return table
    if not all(dtype.is_numeric() or dtype == pl.Boolean for dtype in table.frame.dtypes[:-1]):
        return table
    names = table.frame[last]
    are_numbered = all(map(str.isdecimal, headings))
    if not (names.dtype == pl.String or are_numbered) or last.isdecimal():
        return table
    if named_ends(headings) and len(headings) <= _WIDEST_EDGES + 1:
        return table
    if not names.is_unique().all() or (len(headings) == 2 and set(names) != set(headings)):
        return table
    corner = "column 1" if last == _PANDAS_INDEX else last
    return replace(table, frame=table.frame.select(names.alias(corner), *table.frame[:, :-1]))


def matrix_table_edges(table: Table, options: ReadOptions) -> Edges:
    table = laid_out_as_matrix(table, options)
    frame, has_names = table.frame, _has_row_names(table)
    headings = frame.columns[has_names:]
    cells = np.empty((len(frame), len(headings)), order="F")
    for at, heading in enumerate(headings):
        values = table.numbers(heading)
        table.refuse(np.isinf(values), heading, "{} is no weight; fix that cell")
        cells[:, at] = np.where(np.isnan(values), 0, values)
    is_file = table.is_file
    if has_names or table.has_header:
        rows, columns = _ids_of(table, has_names, headings)
        corner = frame.columns[0] if has_names and not has_corner(table) else None
        axes = corner if table.has_header else None, None
        matrix = NamedMatrix(cells, table.name, is_file, rows=rows, columns=columns, axes=axes)
        edges = named_matrix_edges(matrix, options)
    else:
        edges = matrix_edges(Matrix(cells, table.name, is_file), options)
    edges.notes[:0] = [*table.notes, f"read as a matrix of {len(cells):,} × {len(headings):,}"]
    return edges


def _has_row_names(table: Table) -> bool:
    frame = table.frame
    first, *headings = frame.columns
    if has_corner(table) or not table.is_numeric(first):
        return True
    names = narrowed(frame[first])
    if not names.dtype.is_integer() or not names.is_unique().all():
        return False
    if not table.has_header:
        return frame.width == frame.height + 1
    return frame.width != frame.height or (all(map(str.isdecimal, headings)) > first.isdecimal())


def _ids_of(table: Table, has_names: bool, headings: list[str]) -> tuple[Ids, Ids]:
    """A side without names has those of the other if the matrix is square, and else its places."""
    height = len(table.frame)
    rows: Ids = list(range(height))
    columns: Ids = list(range(len(headings)))
    if has_names:
        names = table.frame[:, 0]
        wrong = names.is_null() | ~names.is_first_distinct()
        table.refuse(wrong, names.name, "{} cannot name a row; give each row a name of its own")
        rows = _typed(names)
    if table.has_header:
        columns = _typed(pl.Series(headings, dtype=pl.String))
    if height == len(headings):
        return rows if has_names else columns, columns if table.has_header else rows
    return rows, columns


def _typed(texts: pl.Series) -> Ids:
    names, (places,) = number_texts(narrowed(texts))
    return list(names[places].tolist())
