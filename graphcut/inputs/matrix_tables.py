"""Matrices in tables and data frames, whose rows and columns may have names."""

import re
from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl

from graphcut.inputs.edges import Edges, object_array
from graphcut.inputs.matrices import matrix_edges, refuse_weight_name
from graphcut.inputs.nodes import number_texts
from graphcut.inputs.options import ReadOptions
from graphcut.inputs.sides import UNNAMED, between_sides
from graphcut.inputs.tables import Table
from graphcut.inputs.tables.table import narrowed


def is_adjacency_frame(frame: Any) -> bool:
    """Whether a pandas frame shows by its index that it is a matrix."""
    index = getattr(frame, "index", None)
    is_square = index is not None and index.is_unique and index.equals(frame.columns)
    return is_square and (len(frame) > 3 or list(frame) != list(range(len(frame))))


def matrix_frame_edges(frame: Any, options: ReadOptions) -> Edges:
    refuse_weight_name(options.weight)
    edges = matrix_edges(frame.to_numpy(), weighted=options.weight is not None)
    return replace(edges, names=object_array(list(frame)))


def has_corner(table: Table) -> bool:
    """A header that starts with a blank cell stands over row names."""
    return table.has_header and table.frame.columns[0] == "column 1"


def matrix_table_edges(table: Table, options: ReadOptions) -> Edges:
    """A square matrix; or, with names on both sides, a matrix between two kinds of node."""
    frame = table.frame
    labelled = (
        frame.width != frame.height or has_corner(table) or not table.is_numeric(frame.columns[0])
    )
    if labelled and not table.has_header and frame.width != frame.height + 1:
        raise table.error(f"a matrix is square, but this has {frame.height} × {frame.width} cells")
    headings = pl.Series(frame.columns[labelled:], dtype=pl.String)
    if labelled:
        rows = frame[:, 0]
        wrong = rows.is_null() | ~rows.is_first_distinct()
        table.refuse(wrong, rows.name, "{} cannot name a row; give each row a name of its own")
    else:
        rows = narrowed(headings) if table.has_header else pl.int_range(len(frame), eager=True)
    is_named = table.has_header and _name_nodes(headings, rows)
    labels = set(map(str, rows))
    odd = labels ^ set(headings)
    if is_named and 0 < len(odd) < len(labels & set(headings)):
        raise table.error(f"{min(odd)!r} heads a row or a column but not both; fix the matrix")
    columns = narrowed(headings) if is_named else rows
    is_two_mode = options.bipartite or len(rows) != len(columns)
    if is_two_mode:
        (first, (row_nodes,)), (second, (column_nodes,)) = map(number_texts, (rows, columns))
    else:
        names, (row_nodes, column_nodes) = number_texts(rows, columns)

    sources, weights = [], []
    for heading in headings:
        values = table.numbers(heading)
        table.refuse(np.isinf(values), heading, "{} is no weight; fix that cell")
        filled = np.flatnonzero(np.nan_to_num(values))
        sources.append(row_nodes[filled])
        weights.append(values[filled])
    targets = column_nodes.repeat(list(map(len, sources)))
    if is_two_mode:
        edges = between_sides(first, second, np.concatenate(sources), targets, UNNAMED)
    else:
        edges = Edges(names, np.concatenate(sources), targets, both_ways=True)
    edges = edges.with_cell_weights(np.concatenate(weights), options.weight is not None)
    edges.notes = [*table.notes, f"read as a matrix of {len(rows):,} × {len(columns):,}"]
    return edges


def _name_nodes(headings: pl.Series, rows: pl.Series) -> bool:
    """Whether the headings name nodes, or only stand for the rows in order (X1, V2, Ann.Lee)."""
    labels = rows.cast(pl.String)
    if len(headings) != len(rows) or set(headings) == set(labels):
        return True
    mangled = [re.sub(r"^X(?=\d)|\W", "", name) for name in (*headings, *labels)]
    counting = all(re.fullmatch(rf"\D*({i}|{i + 1})", name) for i, name in enumerate(headings))
    return not counting and mangled[: len(rows)] != mangled[len(rows) :]
