"""Cells into which a tool has packed more than one value."""

from dataclasses import replace

import polars as pl

from graphcut.io.read.edge_tables.conventions import named_ends
from graphcut.io.read.nodes import all_match
from graphcut.io.read.options import AUTOMATIC, ReadOptions
from graphcut.io.read.tables import Table
from graphcut.io.read.tables.table import narrowed

_CYTOSCAPE = r"^(?<source>.+?) \((?:[^()]+)\) (?<target>.+)$"


def unpacked(table: Table, options: ReadOptions) -> Table:
    return _with_ends(_with_dict_weight(_without_brackets(table), options))


def _with_dict_weight(table: Table, options: ReadOptions) -> Table:
    """`nx.write_edgelist` ends each row with the like of {'weight': 4}."""
    last = table.frame[:, -1]
    if table.frame.width == 2 and last.dtype == pl.String:  # as in a multiline adjacency list
        problem = "{} is no node; save an edge list"
        table.refuse(last[:9].str.contains(r"^\{['}]"), last.name, problem)
    if table.frame.width != 3 or last.dtype != pl.String or not str(last.first()).startswith("{"):
        return table
    key = str(options.weight or AUTOMATIC)
    values = last.str.extract(rf"['\"]{pl.escape_regex(key)}['\"]: (?:np\.\w+\()?([^,)}}]*)")
    frame = table.frame.drop(last.name)
    if values.null_count() < len(values):
        frame = frame.hstack([values.fill_null("1").alias(key)])
    return replace(table, frame=frame)


def _without_brackets(table: Table) -> Table:
    """Python prints an edge as (1, 2) or ('a', 'b')."""
    frame = table.frame
    if table.has_header or frame.width < 2 or set(frame.dtypes[:: frame.width - 1]) != {pl.String}:
        return table
    patterns = {0: r"^[(\[][^()\[\]]+$", -1: r"^[^()\[\]]+[)\]]$"}
    if not all(all_match(frame[:, at], pattern) for at, pattern in patterns.items()):
        return table
    bare = frame.select(pl.all().cast(pl.String).str.strip_chars("()[]', "))
    return replace(table, frame=pl.DataFrame(map(narrowed, bare)))


def _with_ends(table: Table) -> Table:
    """Cytoscape's table of edges has their ends only in a `name` such as "a (binds) b"."""
    frame = table.frame
    if "interaction" not in frame or frame.schema.get("name") != pl.String:
        return table
    if named_ends(frame.columns) or not all_match(frame["name"], _CYTOSCAPE):
        return table
    ends = frame["name"].str.extract_groups(_CYTOSCAPE).struct.unnest()
    return replace(
        table, frame=pl.DataFrame(map(narrowed, ends)).hstack(frame.drop("SUID", strict=False))
    )
