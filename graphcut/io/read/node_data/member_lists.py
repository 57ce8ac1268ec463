"""Files with one community per line, as SNAP gives its known communities and circles."""

import re
from dataclasses import replace

import polars as pl

from graphcut.graph import Graph
from graphcut.io.read.node_data.id_column import id_headings
from graphcut.io.read.options import TableOptions
from graphcut.io.read.tables import Source, Table
from graphcut.io.read.tables.layout import find_layout
from graphcut.io.read.tables.reading import is_text
from graphcut.io.read.tables.rows import split_rows
from graphcut.io.read.tables.table import narrowed

_TWICE = "{} stands twice in one community; list each member once"


def membership_table(
    source: Source, options: TableOptions, graph: Graph, may_overlap: bool
) -> Table | None:
    """A row for each `node` with its `part`, if the file lists the members of each community."""
    if not is_text(source) or options.header or "json" in source.suffix:
        return None
    text = source.text()
    layout = find_layout(source, text, replace(options, header=False), lambda row, below: False)
    is_declared = bool(re.search(r"(?i)\.(cmty|circles|groups)\b[^/\\]*$", source.name))
    if not is_declared and (max(map(len, layout.rows)) < 3 or id_headings(layout.rows[0])):
        return None
    rows = split_rows(source, text, layout.separator).filled()
    rows = rows.uncommented()
    n_widths, rows = rows.lengths().n_unique(), rows.with_cells(pl.col("cells").list.drop_nulls())
    nodes = pl.Series(list(map(str, graph.nodes)), dtype=pl.String).implode()
    heads, is_ragged = rows.frame["cells"].list.first(), rows.lengths().n_unique() > 1
    if (
        is_named := (is_ragged or ".circles" in source.name.lower())
        and not heads.is_in(nodes).any()
    ):
        rows = rows.with_cells(pl.col("cells").list.slice(1))
    table = rows.flattened()
    members, row = table.frame["cell"], table.frame["row"]
    if 2 * members.is_in(nodes).sum() <= len(members):
        return None
    if (again := ~members.is_first_distinct()).any():
        # Repeats suggest a table of labels if its rows are of one length, and else groups that
        # overlap.
        is_table = n_widths == 1 or (n_widths == 2 and len(rows) > 9)
        if is_table and not is_declared:
            return None
        table.refuse(
            again & (not may_overlap),
            "cell",
            "each line lists a community, and {} is in several; parts cannot overlap, so keep "
            "each node in one line",
        )
    parts = heads.gather(row) if is_named else row.cast(pl.Int64)
    frame = pl.DataFrame({"node": narrowed(members), "part": parts})
    table.refuse(~frame.select(pl.struct(pl.all()).is_first_distinct()).to_series(), "cell", _TWICE)
    return replace(table, frame=frame)
