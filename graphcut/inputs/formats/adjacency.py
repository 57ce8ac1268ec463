"""Adjacency matrices and adjacency lists, in text or in a sheet."""

import re

import numpy as np
import polars as pl

from graphcut.inputs.columns import ENOUGH_ROWS
from graphcut.inputs.edges import Edges
from graphcut.inputs.matrix_tables import has_corner
from graphcut.inputs.nodes import number_texts
from graphcut.inputs.quirks import is_totals_row
from graphcut.inputs.tables import Source, Table
from graphcut.inputs.tables.layout import Layout
from graphcut.inputs.tables.rows import split_rows
from graphcut.inputs.tables.table import is_missing, narrowed
from graphcut.inputs.vocabulary import endpoint_names, words


def is_matrix(table: Table) -> bool:
    """Square and numeric, unless so small that it may as well list weighted edges."""
    frame = table.frame
    size, labelled = frame.height, frame.width == frame.height + 1 or has_corner(table)
    if size < 2 or any(dtype == pl.Object or dtype.is_nested() for dtype in frame.dtypes):
        return False
    if table.has_header and frame.width > 2 and not _is_indexed_list(frame):
        headed = set(map(str, frame[: frame.width, 0])) & set(frame.columns[1:])
        if 2 * len(headed) > max(frame.width - 1, 4) or len(headed) == size == frame.width - 1:
            return True
    if frame.width - labelled != size:
        return table.has_header and frame.width > 4 and _is_incidence(frame)
    cells = frame.columns[labelled:]
    if not all(table.is_numeric(c) or is_missing(frame[c]).all() for c in cells[:20]):
        return False
    if size > 4:
        return not (size < 30 and {"source", "from"} & set(map(str.lower, frame.columns)))
    if size == 2 or (labelled and table.is_numeric(frame.columns[0])):
        return False
    values = np.nan_to_num([table.numbers(name) for name in cells])
    return bool((values == values.T).all() or not values.diagonal().any() or values.max() == 1)


def _is_indexed_list(frame: pl.DataFrame) -> bool:
    """pandas' edge list with its index, and with numbers for column names."""
    return frame.columns[1:] == ["0", "1", "2"] and len(frame) > 3


def _is_incidence(frame: pl.DataFrame) -> bool:
    """Named rows of zeros and ones, or of counts, as of people and the events they went to."""
    cells = pl.concat(column.cast(pl.String) for column in frame[:1000, 1:])
    are_counts = cells.str.contains(r"^[0-9]+$").all() and (cells == "0").sum() > len(cells) / 2
    are_counts &= frame.dtypes[0] == pl.String and not endpoint_names(frame.columns)
    return (are_counts or cells.is_in(["0", "1", "NA"]).all()) and frame[:, 0].is_unique().all()


def is_adjacency_list(layout: Layout) -> bool:
    """Each row starts with another node, and names a varying number of others."""
    rows = [[cell for cell in row if cell not in ("", "NA")] for row in layout.rows]
    heads = {row[0] for row in rows if row}
    lengths = [len(row) for row in rows]
    if len(heads) < len(rows) or len(rows) < 2:
        return False
    if 2 * sum(len(set(row[1:])) < len(row) - 1 for row in rows) > len(rows):
        return False  # values that repeat within rows are a matrix's
    if layout.header:  # id, friend1, friend2, friend3
        headings = list(filter(None, layout.header[1:]))
        stems = {re.sub(r"\d+", "", name) for name in headings}
        counted = len(stems) == 1 and all(words(name)[1:] for name in headings)
        is_pair = len(headings) == 2 and endpoint_names(layout.header) and min(lengths) == 3
        named = heads & {cell for row in rows for cell in row[1:]}
        return counted and len(headings) > 1 and not is_pair and len(named) > 2
    if all(head.endswith(":") for head in heads):
        return True
    others = {cell for row in rows for cell in row[1:]}
    if len(set(lengths)) == 1 and lengths[0] > 3 and len(rows) >= ENOUGH_ROWS:
        columns = zip(*rows, strict=True)  # as of each node's three nearest neighbours
        return others <= heads and all(3 * len(set(column)) > len(rows) for column in columns)
    ragged = len(set(lengths)) > 2 and (max(lengths) > 3 or len(set(map(len, layout.rows))) > 2)
    return ragged and (len(rows) > 100 or 2 * len(others & heads) >= len(others))


def adjacency_list_edges(source: Source, text: bytes, layout: Layout, *, skip: int = 0) -> Edges:
    """A node, then `skip` cells that are no nodes, then its neighbours."""
    line = text.count(b"\n", 0, layout.start) + 1
    sizes = layout.preamble[-1:] if re.fullmatch(r"[\d\s]+", "".join(layout.preamble[-1:])) else []
    body = "".join(f"{row}\n" for row in sizes).encode() + text[layout.start :]
    rows = split_rows(source, body, layout.separator, line - len(sizes)).filled()
    rows = rows.uncommented()
    notes, listed = source.notes, rows.frame["cells"]
    if len(rows) > 2 and is_totals_row(listed[-1].to_list(), [listed[:-1].explode()]):
        rows, notes = rows[:-1], [*notes, f"skipped the row {listed[-1][0]!r}"]
    heads = rows.frame["cells"].list.first()
    rows.refuse(heads.is_null(), "does not start with a node; fix that row")
    second = rows.frame["cells"].list.get(1, null_on_oob=True)
    rows.refuse(second.str.contains(r"^\{['}]"), "holds attributes; save an edge list instead")
    degrees = (rows.lengths().cast(pl.Int64) - 2).cast(pl.String)
    if second.is_in([":", "->"]).all(ignore_nulls=False) or (
        len(rows) > 9 and second.equals(degrees)
    ):
        skip = 1
    cells = rows.flattened().frame.filter(pl.col("position") > skip).drop_nulls()
    cells = cells.with_columns(pl.col("cell").str.strip_suffix(","))
    if layout.header:  # R pads its rows with NA
        cells = cells.filter((pl.col("cell") != "NA") | (heads == "NA").any())
    if heads.str.ends_with(":").all():
        heads = heads.str.strip_suffix(":")
    return _neighbour_edges(heads, cells, notes)


def packed_list_edges(table: Table) -> Edges | None:
    """An adjacency list in two columns: a node, and all its neighbours in one cell."""
    if table.frame.width != 2 or table.frame.dtypes[1] != pl.String or table.separator is None:
        return None
    heads, packed = table.frame
    if not packed[:1000].str.contains("[,;| ]").any() or heads.has_nulls():
        return None
    if heads[:50_000].is_duplicated().any():
        return None
    heads = heads.cast(pl.String)
    for item in (r"[^,;|\[\]]+", r"\S+"):
        lists = pl.DataFrame({"cell": packed.str.extract_all(item)}).with_row_index("row")
        cells = (
            lists.explode("cell").with_columns(pl.col("cell").str.strip_chars(" '")).drop_nulls()
        )
        known = cells["cell"].is_in(heads.implode()).sum()
        if known > max(len(cells) / 2, packed.count()):
            return _neighbour_edges(heads, cells.filter(pl.col("cell") != ""), table.notes)
    return None


def _neighbour_edges(heads: pl.Series, cells: pl.DataFrame, notes: list[str]) -> Edges:
    """An edge from the head of its `row` to each `cell`."""
    names, (row_nodes, targets) = number_texts(narrowed(heads), narrowed(cells["cell"]))
    sources, notes = row_nodes[cells["row"].to_numpy()], [*notes, "read as an adjacency list"]
    return Edges(names, sources, targets, both_ways=True, notes=notes)
