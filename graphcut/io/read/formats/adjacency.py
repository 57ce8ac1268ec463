"""Adjacency lists: a node and its neighbours in each row."""

import re

import polars as pl

from graphcut.io.read.edge_tables.margins import is_totals_row
from graphcut.io.read.edges import Edges
from graphcut.io.read.nodes import number_texts
from graphcut.io.read.tables import Source, Table
from graphcut.io.read.tables.layout import Layout
from graphcut.io.read.tables.rows import split_rows
from graphcut.io.read.tables.table import as_text, narrowed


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


def padded_list_edges(table: Table) -> Edges:
    """An adjacency list with a column for each node's first neighbour, its second, and so on."""
    heads, *others = table.frame
    table.refuse(heads.is_null(), heads.name, "this row does not start with a node; fix it")
    heads, *others = (as_text(c).str.strip_suffix(".0") for c in (heads, *others))
    cells = pl.concat(cells.to_frame("cell").with_row_index("row") for cells in others)
    is_node = pl.col("cell").is_in(["NA", "NaN"]).not_() | pl.col("cell").is_in(heads.implode())
    return _neighbour_edges(heads, cells.drop_nulls().filter(is_node), table.notes)


def packed_list_edges(table: Table) -> Edges | None:
    """An adjacency list in two columns: a node, and all its neighbours in one cell."""
    if table.frame.width != 2 or table.frame.dtypes[1] != pl.String:
        return None
    heads, packed = table.frame
    if not packed[:1000].str.contains("[,;| ]").any() or heads.has_nulls():
        return None
    if (heads := as_text(heads))[:1000].is_duplicated().any() or heads.is_duplicated().any():
        return None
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
