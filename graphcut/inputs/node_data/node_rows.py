"""The rows and cells of a table about nodes, be it a labels file or a node table."""

from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import polars as pl

from graphcut.errors import GraphcutError
from graphcut.inputs.edges import object_array
from graphcut.inputs.networks import attribute_columns
from graphcut.inputs.node_data.id_column import ABSENT, NodeIndex, Positions, may_name, sides_of
from graphcut.inputs.node_data.older_labels import unshifted
from graphcut.inputs.options import TableOptions
from graphcut.inputs.parts import NO_VALUE
from graphcut.inputs.tables import Source, Table, read_table
from graphcut.inputs.tables.headers import HeaderTest
from graphcut.inputs.tables.reading import frame_table
from graphcut.inputs.tables.table import is_missing, narrowed
from graphcut.naming import as_frame

# Telephone numbers, postcodes, long ids and IP addresses.
_CODE = r"^(\+|0\d)|^\d{16,}$|(\.\d+){3}"


class Matches(NamedTuple):
    """Each row's node or `ABSENT`, and what the table says of its side."""

    nodes: Positions
    sides: Positions | None = None
    kind_column: str | None = None
    notes: tuple[str, ...] = ()


def locate(table: Table, ids: str, index: NodeIndex) -> Matches:
    """Where the sides of a graph share an id, a row counts only if its side is certain."""
    cells = table.frame[ids]
    cells = cells.fill_nan(None) if cells.dtype.is_float() else cells
    table.refuse(cells.is_null(), ids, "this row names no node; fill or remove it")
    if len(cells) and not may_name(cells):
        raise table.error(f"{ids!r} holds lists or sets, which cannot be nodes; give each a row")
    sides, kind_column = sides_of(table, ids, index)
    if sides is not None or not index.is_paired:
        return Matches(index.find(cells, sides), sides, kind_column)
    if ((nodes := index.find_by_name(cells)) != ABSENT).any():
        return Matches(nodes)
    nodes, note = unshifted(table, ids, index)
    return Matches(nodes, notes=(note,))


def values_of(table: Table, column: str) -> list[Any]:
    """Numbers where that loses nothing (1.10 is not 1.1, nor 007 7), else the cells as they are."""
    cells = table.frame[column]
    if cells.dtype.is_float():
        cells = cells.fill_nan(None)
    if cells.dtype == pl.String and table.separator is not None:
        filled = narrowed(cells.replace(list(NO_VALUE), None))
        if filled.dtype != pl.String:
            return filled.to_list()
        texts = filled.filter(~is_missing(filled))
        if len(texts) and texts.str.contains("[0-9]").all() and not texts.str.contains(_CODE).any():
            with suppress(GraphcutError):  # text, or a doubtful mark as in 1,250
                numbers = pl.Series(table.numbers(column), nan_to_null=True)
                if numbers.n_unique() - numbers.has_nulls() == texts.n_unique():
                    whole = (numbers % 1 == 0).all() and (numbers.abs() < 2**53).all()
                    return (numbers.cast(pl.Int64) if whole else numbers).to_list()
    return cells.to_list()


def file_table(sources: list[Source], options: TableOptions, is_header: HeaderTest) -> Table:
    if sources[0].suffix in (".json", ".jsonl", ".ndjson"):
        return _json_table(sources[0])
    return read_table(sources, options, is_header)


def indexed_table(frame: Any, name: str) -> Table:
    """A data frame. The index of a pandas frame may hold the ids, so it comes too."""
    if hasattr(frame, "index"):
        frame = frame.copy(deep=False)
        for level, heading in reversed(list(enumerate(frame.index.names))):
            if heading is None or heading not in frame.columns:
                values = frame.index.get_level_values(level)
                frame.insert(0, heading or "", values, allow_duplicates=True)
        frame = frame.set_axis(list(map(str, frame.columns)), axis="columns")
    return replace(frame_table(frame, name), has_header=True, is_file=False)


def _json_table(source: Source) -> Table:
    """A list of records, a node-to-label object, or a list of labels."""
    from graphcut.inputs.formats.node_link import load_json, node_name

    content = load_json(source)
    if isinstance(content, dict) and isinstance(content.get("nodes"), list):
        content = content["nodes"]
    if isinstance(content, dict):
        content = [{"node": node, "part": part} for node, part in content.items()]
    if not isinstance(content, list):
        raise source.error("it holds no nodes; save a list of objects with 'node' and 'part'")
    records = [item if isinstance(item, dict) else {"part": item} for item in content]
    columns = {
        key: [value if isinstance(value, dict) else node_name(source, value) for value in values]
        for key, values in attribute_columns(records).items()
    }
    return object_table(columns, source.name)


def object_table(columns: dict[str, list[Any]], name: str) -> Table:
    """The columns of a file that is no table, such as JSON."""
    frame = as_frame({key: object_array(at) for key, at in columns.items()})
    return replace(frame_table(frame, name), is_file=True)
