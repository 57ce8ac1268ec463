"""Edges whose time or layer stands in a column or an attribute, or that a file keeps apart."""

from collections.abc import Callable
from copy import copy
from dataclasses import dataclass, field, replace
from functools import partial
from itertools import chain
from numbers import Real
from typing import Any, cast

import polars as pl

from graphcut._runtime import limits
from graphcut._runtime.forks import uses_polars
from graphcut._text.summary import Caveat, counted
from graphcut.errors import GraphcutError
from graphcut.graph.naming import spelling
from graphcut.io.read.building import build_graph
from graphcut.io.read.edge_tables.conventions import is_time, plain_words
from graphcut.io.read.edge_tables.evidence import Evidence
from graphcut.io.read.edge_tables.frames import edges_and_rest, node_column
from graphcut.io.read.edge_tables.margins import without_margins, without_size_line
from graphcut.io.read.edges import Edges, Layering, object_array
from graphcut.io.read.files import parsed, read_file, refuse_for_frame
from graphcut.io.read.layered.contacts import listed_once
from graphcut.io.read.layered.sequences import side_by_side
from graphcut.io.read.layered.split import Split
from graphcut.io.read.layered.times import time_slices
from graphcut.io.read.nodes import number_nodes
from graphcut.io.read.options import ReadOptions
from graphcut.io.read.questions import Question, tried_with
from graphcut.io.read.tables import Source, Table
from graphcut.io.read.tables.dates import looks_like_dates
from graphcut.io.read.tables.reading import frame_table
from graphcut.io.read.tables.sources import Bundle
from graphcut.io.read.tables.table import column_names

# As `layer`, this word asks for the relations of a file.
RELATION = "relation"
_EDGE_FLAGS = "source", "target", "weight"


@dataclass
class _Attributes(Table):
    """The attributes of edges, whose rows are known by their ends."""

    edges: Edges = field(kw_only=True)

    def error(self, problem: str, row: int | None = None) -> GraphcutError:
        if row is None:
            return super().error(problem)
        ends = self.edges.names[[self.edges.sources[row], self.edges.targets[row]]].tolist()
        return super().error(f"the edge between {ends[0]!r} and {ends[1]!r}: {problem}")


def file_rows(path: str, split: Split, options: ReadOptions) -> Edges:
    return read_file(path, options, partial(_parsed, split), partial(_finished, path, split))


@uses_polars
def frame_rows(frame: Any, split: Split, options: ReadOptions) -> Edges:
    refuse_for_frame(options)
    table = replace(frame_table(frame), decimal=options.decimal)
    with tried_with(lambda line: _table_rows(table, split, replace(options, **line))):
        return _table_rows(table, split, options)


@uses_polars
def attribute_rows(edges: Edges, name: str, split: Split, options: ReadOptions) -> Edges:
    records = list(edges.records or ())
    keys = [key for key in dict.fromkeys(chain.from_iterable(records)) if key != edges.weight_name]
    if not keys:
        raise GraphcutError(
            f"{name} is one graph, whose edges have no {split.keyword}; {split.way_out}"
        )
    columns = (_as_column([record.get(key) for record in records]) for key in keys)
    frame = pl.DataFrame(dict(zip(column_names(list(map(str, keys))), columns, strict=True)))
    table = _Attributes(name, frame, [], is_file=False, edges=edges)
    return _with_layering(edges, table, _chosen(table, split, frame.columns), split, options)


def _as_column(values: list[Any]) -> pl.Series:
    if all(isinstance(value, Real | None) for value in values):
        return pl.Series(values, strict=False)
    return pl.Series([None if value is None else str(value) for value in values], dtype=pl.String)


def _parsed(split: Split, opened: Source | Bundle, options: ReadOptions) -> Edges | Table:
    """Where a file holds several networks and none is chosen, each is a layer."""

    def parse(network: str | int | None) -> Edges | Table:
        source = copy(opened)
        if isinstance(source, Source):  # readers add to its notes
            source.notes = list(source.notes)
        return parsed(source, replace(options, network=network))

    try:
        return parse(options.network)
    except Question as asked:
        is_wanted = split.column is None or (
            not split.is_timed and str(split.column).lower() == RELATION
        )
        if not (asked.networks and is_wanted) or (options.network, split.window) != (None, None):
            raise
        titles = asked.networks
    limits.require_within(
        len(titles), limits.MAX_NETWORKS, f"networks as {split.noun}s", opened.name
    )
    graphs = [
        build_graph(cast(Edges, parse(title)), replace(options, nodes=None)) for title in titles
    ]
    edges = side_by_side(graphs, object_array(titles), split.noun)
    edges.notes.append(f"{split.noun}s from the file's {counted(len(titles), 'network')}")
    return edges


def _finished(path: str, split: Split, found: Edges | Table, options: ReadOptions) -> Edges:
    if isinstance(found, Table):
        return _table_rows(found, split, options)
    return found if found.layering else attribute_rows(found, path, split, options)


def _table_rows(table: Table, split: Split, options: ReadOptions) -> Edges:
    if options.format not in (None, "edgelist"):
        raise table.error(f"only a list of edges has {split.keyword}s; leave out --format")
    if table.frame.is_empty():
        raise table.error(f"it has no rows, and so no {split.noun}s")
    if table.frame.width < 3:
        raise table.error(f"it has no column beside the two ends; {split.way_out}")
    if table.separator and not table.has_header and options.header is None:
        first = {str(cell).casefold() for cell in table.frame.row(0)}
        if (
            not str(split.column).isdecimal()
            and split.column
            and str(split.column).casefold() in first
        ):
            table = table.with_header()
    table = without_size_line(without_margins(table))
    taken = {table.given(options, flag): flag for flag in _EDGE_FLAGS}
    column = _chosen(table, split, [name for name in table.frame.columns if name not in taken])
    if column in taken:
        raise table.error(f"--{split.keyword} and --{taken[column]} name the same column")
    place = table.frame.get_column_index(column)
    edges, table, _ = edges_and_rest(replace(table, reserved=place), options)
    return _with_layering(edges, table, table.frame.columns[place], split, options)


def _chosen(table: Table, split: Split, names: list[str]) -> str:
    """The column that the user names, or the only one of `names` that plainly is the one."""
    if split.column is not None:
        return table.column(split.column, f"--{split.keyword}")
    fits: Callable[[str], bool] = (
        partial(_holds_times, Evidence(table)) if split.is_timed else _names_layers
    )
    if len(found := list(filter(fits, names))) == 1:
        return found[0]
    offered = ", ".join(
        f"{table.choice(name)!r} (such as {str(table.frame[name][0])[:30]})"
        for name in (found or names)[:12]
    )
    raise table.error(
        f"cannot tell where the {split.keyword}s are; pass {split.flag} with one of {offered}"
    )


def _holds_times(evidence: Evidence, name: str) -> bool:
    cells = evidence.table.frame[name]
    if not cells.count():
        return False
    return is_time(name) or looks_like_dates(cells) or evidence.holds_times(name)


def _names_layers(name: str) -> bool:
    return plain_words(name) in ("layer", "layer id", RELATION)


def _with_layering(
    edges: Edges, table: Table, column: str, split: Split, options: ReadOptions
) -> Edges:
    edges.notes.append(f"{split.keyword}s from {table.shown(column)}")
    if split.is_timed:
        times, edges.layering = time_slices(table, column, split.window, edges.notes)
        return listed_once(edges, times, options)
    edges.layering = _named_layers(table, column, edges.notes)
    return edges


def _named_layers(table: Table, column: str, notes: list[str]) -> Layering:
    cells = table.frame[column]
    if cells.dtype == pl.String or cells.dtype.is_float():
        cells = cells.fill_nan(None) if cells.dtype.is_float() else cells.replace("", None)
    problem = f"{table.shown(column)} is empty, so it names no layer; fill or remove the row"
    table.refuse(cells.is_null(), column, problem)
    titles, (of_row,) = number_nodes(node_column(table, column))
    limits.require_within(len(titles), limits.MAX_LAYERS, "layers", table.name)
    first_spelt: dict[str, Any] = {}
    for title in titles.tolist():
        if (twin := first_spelt.setdefault(spelling(title).casefold(), title)) != title:
            notes.append(Caveat(f"{twin!a} and {title!a} look alike, but are two layers"))
            break
    return Layering(of_row, titles)
