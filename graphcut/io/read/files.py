"""Tell a file's format from its content and its name, and hand it to its reader."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

from graphcut._runtime.forks import uses_polars
from graphcut.errors import require_choice
from graphcut.io.read import formats
from graphcut.io.read.edge_tables import shapes
from graphcut.io.read.edge_tables.bare_lists import with_bare_list_header
from graphcut.io.read.edge_tables.frames import table_edges
from graphcut.io.read.edge_tables.margins import (
    names_edge_columns,
    without_margins,
    without_size_line,
)
from graphcut.io.read.edge_tables.matrix_tables import (
    is_adjacency_frame,
    matrix_frame_edges,
    matrix_table_edges,
)
from graphcut.io.read.edges import Edges
from graphcut.io.read.formats import adjacency
from graphcut.io.read.formats.metis import is_metis, read_metis
from graphcut.io.read.node_data.node_table import split_off_nodes
from graphcut.io.read.options import ReadOptions
from graphcut.io.read.questions import Keywords, tried_with
from graphcut.io.read.tables import Source, Table, read_table
from graphcut.io.read.tables.delimited import delimited_table
from graphcut.io.read.tables.layout import HEAD_LINES
from graphcut.io.read.tables.reading import (
    concatenated,
    frame_table,
    is_parquet,
    laid_out,
    read_tables,
)
from graphcut.io.read.tables.sources import Bundle, data_sources, open_path


def file_edges(path: str, options: ReadOptions) -> Edges:
    return read_file(path, options, parsed, _finished)


@uses_polars
def read_file(
    path: str,
    options: ReadOptions,
    parse: Callable[[Source | Bundle, ReadOptions], Edges | Table],
    finish: Callable[[Edges | Table, ReadOptions], Edges],
) -> Edges:
    if options.format is not None:
        require_choice("format", options.format, formats.FORMATS)
    opened, node_table = split_off_nodes(open_path(path, options.encoding), options)
    place = Path(path).expanduser()
    # A pipe cannot be opened twice, so its content is kept.
    piped = None if place.is_file() or place.is_dir() else opened

    def read_again(line: Keywords) -> None:
        # A choice of network needs no trial: the file lists them, and may hold hundreds.
        if "network" in line:
            return
        chosen = replace(options, **line)
        again = piped or split_off_nodes(open_path(path, options.encoding), options)[0]
        finish(parse(again, chosen), chosen)

    with tried_with(read_again):
        found = parse(opened, options)
        del opened  # the text is freed before the nodes are numbered
        edges = finish(found, options)
    edges.node_table = node_table
    return edges


def _finished(found: Edges | Table, options: ReadOptions) -> Edges:
    return found if isinstance(found, Edges) else _cell_edges(found, options)


def shard_table(sources: list[Source], options: ReadOptions) -> Table:
    """The rows of some or all shards of an edge list."""
    if (options.format or formats.format_of(sources[0])) not in (None, "edgelist"):
        raise sources[-1].error(
            "only edge lists can be shards of one graph; name one file, and read it without Dask"
        )
    tables = read_tables(sources, options, partial(names_edge_columns, options))
    return concatenated(list(map(without_margins, tables)))


def parsed(opened: Source | Bundle, options: ReadOptions) -> Edges | Table:
    if isinstance(opened, Bundle) and (kind := formats.bundle_format(opened, options.format)):
        return formats.read_format(kind, opened, options)
    sources = data_sources(opened)
    if len(sources) > 1:
        return shard_table(sources, options)
    kind = formats.format_of(sources[0], options.format)
    if kind is not None and formats.FORMATS[kind].reader:
        return formats.read_format(kind, sources[0], options)
    return _parsed_rows(sources[0], kind, options)


@uses_polars
def frame_edges(frame: Any, options: ReadOptions) -> Edges:
    """A data frame of edges, or an adjacency matrix with the same names on both sides."""
    with tried_with(lambda line: _frame_edges(frame, replace(options, **line))):
        return _frame_edges(frame, options)


def refuse_for_frame(options: ReadOptions) -> None:
    options.refuse_layout("as_graph", "a data frame", but=("format", "source", "target", "decimal"))


def _frame_edges(frame: Any, options: ReadOptions) -> Edges:
    refuse_for_frame(options)
    if is_adjacency_frame(frame, options):
        return matrix_frame_edges(frame, options)
    return _cell_edges(replace(frame_table(frame), decimal=options.decimal), options)


def _parsed_rows(source: Source, kind: str | None, options: ReadOptions) -> Edges | Table:
    named = partial(names_edge_columns, options)
    if is_parquet(source):
        if kind == "sif":
            raise source.error("a Parquet file is no sif file; leave out --format")
        return read_table([source], options, named)
    source, text, layout = laid_out(source, options, named)
    is_open = kind is None and options.leaves_shape_open
    if is_open and len(set(map(len, layout.rows))) > 1 and is_metis(text):
        formats.refuse_unused(source.name, "metis", options)
        return read_metis(source, options)
    if kind in ("adjlist", "sif") or (is_open and shapes.is_ragged(layout)):
        formats.refuse_unused(source.name, kind or "adjlist", options)
        if not layout.header and kind != "sif":
            shapes.ask_about_header(source.name, layout.rows, options)
        edges = adjacency.adjacency_list_edges(source, text, layout, skip=kind == "sif")
        return edges if kind else shapes.unless_doubtful(edges, source.name, layout)
    return with_bare_list_header(source, delimited_table(source, text, layout, options.decimal))


def _cell_edges(table: Table, options: ReadOptions) -> Edges:
    kind = shapes.shape_of(table, options) if options.leaves_shape_open else options.format
    if kind == "matrix":
        formats.refuse_unused(table.name, kind, options)
        return matrix_table_edges(table, options)
    packed = options.leaves_shape_open and adjacency.packed_list_edges(table)
    if packed or kind == "adjlist":
        formats.refuse_unused(table.name, "adjlist", options)
        if not table.has_header and table.separator:
            shapes.ask_about_header(table.name, table.frame[:HEAD_LINES].rows(), options)
        return packed or adjacency.padded_list_edges(table)
    return table_edges(without_size_line(without_margins(table)), options)
