"""A table with one edge per row, from a file or a data frame."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
import polars as pl

from graphcut._kernels.csr import Floats
from graphcut._summary import Caveat
from graphcut.inputs import limits, quirks, vocabulary
from graphcut.inputs.columns import konect_kind
from graphcut.inputs.edges import Edges
from graphcut.inputs.end_columns import choose_ends
from graphcut.inputs.nodes import number_nodes, number_texts
from graphcut.inputs.options import ReadOptions
from graphcut.inputs.sides import UNNAMED, Kinds, between_sides
from graphcut.inputs.tables import Table
from graphcut.inputs.weight_column import choose_weight


@dataclass
class _Records:
    """A frame's rows as dicts, made only if someone asks."""

    frame: pl.DataFrame

    def __iter__(self) -> Iterator[dict[str, Any]]:
        return self.frame.iter_rows(named=True)


def table_edges(table: Table, options: ReadOptions) -> Edges:
    is_text = table.separator is not None
    if is_text:
        table = quirks.without_size_line(quirks.without_totals(quirks.tidied(table, options)))
    ends = choose_ends(table, options)
    if is_text and table.has_header:
        quirks.refuse_second_header(table, ends)
    columns = [node_column(table, end) for end in ends]
    names, (sources, targets) = (number_texts if is_text else number_nodes)(*columns)
    weight = choose_weight(table, ends, options)
    edges = Edges(names, sources, targets, notes=column_notes(table, ends, weight))
    if weight:
        edges.weights, edges.weight_name = column_weights(table, weight), weight
    if unused := [name for name in table.frame.columns if name not in (*ends, weight)]:
        rest = table.frame.select(unused)  # which may share its memory with the caller's frame
        edges.records = _Records(rest if is_text else rest[np.arange(len(rest))])
    structure = konect_kind(table)[0]
    edges.directed = structure == "asym"
    numbered = is_text and names.dtype.kind == "i"
    declared = structure == "bip" or (numbered and vocabulary.is_two_mode(*ends))
    if declared if options.bipartite is None else options.bipartite:
        return two_mode(edges, ends if table.has_header else UNNAMED)
    if is_text and len(names) and isinstance(names[0], str):
        edges.notes += map(Caveat, quirks.doubts_about(pl.Series(names, dtype=pl.String)))
        if table.frame.columns[:2] == ["source", "target"]:  # as we write it
            edges = quirks.without_guards(edges)
        elif not table.has_header and options.header is None:
            quirks.refuse_doubtful_header(table, edges)
    return edges


def column_notes(table: Table, ends: tuple[str, str], weight: str | None) -> list[str]:
    """How the table was read, and which columns were taken for what."""
    notes = list(table.notes)
    if list(ends) != table.frame.columns[:2]:
        notes.append(f"ends from {_shown(ends[0])} and {_shown(ends[1])}")
    if weight:
        notes.append(f"weights from {_shown(weight)}")
    elif unused := [name for name in table.frame.columns if name not in ends]:
        notes.append(Caveat(f"no weights taken from {', '.join(map(_shown, unused[:4]))}"))
    return notes


def column_weights(table: Table, column: str) -> Floats:
    remedy = "fix that weight, or pass --weight with another column or none"
    if table.frame[column].dtype == pl.Object or table.frame[column].dtype.is_nested():
        raise table.error(f"{_shown(column)} does not hold numbers; {remedy}")
    weights = table.numbers(column, remedy)
    table.refuse(~(np.abs(weights) < limits.MAX_WEIGHT), column, f"{{}} is no weight; {remedy}")
    return weights


def two_mode(edges: Edges, kinds: Kinds = UNNAMED) -> Edges:
    """The same rows, with the first ends and the second as different nodes."""
    (first, sources), (second, targets) = (
        np.unique(end, return_inverse=True) for end in (edges.sources, edges.targets)
    )
    ends = sources.astype(np.uint32), targets.astype(np.uint32)
    split = between_sides(edges.names[first], edges.names[second], *ends, kinds)
    taken = "names", "sources", "targets", "kinds", "attributes"
    return replace(edges, **{name: getattr(split, name) for name in taken})


def node_column(table: Table, name: str) -> pl.Series:
    column = table.frame[name]
    if column.dtype.is_float():
        column = column.fill_nan(None)
    table.refuse(
        column.is_null(),
        name,
        f"{_shown(name)} is empty, so it names no node; fill or remove the row",
    )
    if column.dtype.is_nested() or (
        column.dtype == pl.Object and not all(cell.__hash__ for cell in column)
    ):
        raise table.error(f"{_shown(name)} holds collections; give each edge a row of its own")
    integers = column.cast(pl.Int64, strict=False) if column.dtype.is_numeric() else None
    if integers is None or column.dtype == pl.Int32:
        return column
    return integers if not integers.has_nulls() and (integers == column).all() else column


def _shown(column: str) -> str:
    return column if re.fullmatch(r"column \d+", column) else repr(column)
