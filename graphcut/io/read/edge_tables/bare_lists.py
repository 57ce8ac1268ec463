"""Weighted `.edges` files as we write them, which have no header to say what their columns are."""

from dataclasses import replace

import polars as pl

from graphcut.io.read.nodes import all_match
from graphcut.io.read.tables import Source, Table


def with_bare_list_header(source: Source, table: Table) -> Table:
    """Three columns between tabs. The last has a point in each row, which no time or code has."""
    frame = table.frame
    is_bare = source.suffix == ".edges" and table.separator == "\t" and not table.has_header
    if not is_bare or frame.dtypes[2:] != [pl.String] or table.preamble:
        return table
    if not all_match(frame[:, 2], r"^-?\d+(\.\d+|(\.\d+)?e[-+]?\d+)$"):
        return table
    names = dict(zip(frame.columns, ("from", "to", "weight"), strict=True))
    return replace(table, frame=frame.rename(names), has_header=True)
