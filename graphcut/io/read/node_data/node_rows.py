"""The rows and cells of a table about nodes, be it a labels file or a node table."""

from contextlib import suppress
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from graphcut._text.summary import Caveat
from graphcut.errors import GraphcutError
from graphcut.graph import SIDE
from graphcut.graph.naming import as_frame
from graphcut.io.read.edges import object_array
from graphcut.io.read.formats import refuse_typeset
from graphcut.io.read.node_data.id_column import ABSENT, NodeIndex, Positions, may_name, sides_of
from graphcut.io.read.node_data.older_labels import unshifted
from graphcut.io.read.objects.networks import attribute_columns
from graphcut.io.read.options import TableOptions
from graphcut.io.read.tables import Source, Table, read_table
from graphcut.io.read.tables.headers import HeaderTest
from graphcut.io.read.tables.reading import frame_table
from graphcut.io.read.tables.table import is_missing, narrowed
from graphcut.labels.parts import NO_VALUE

# Telephone numbers, postcodes, long ids and IP addresses.
_CODE = r"^(\+|0\d)|^\d{16,}$|(\.\d+){3}"
_BY_FILE_IDS = "{!r} in {} is taken for the ids in the graph's file, not for the nodes' names"


class Matches(NamedTuple):
    """Each row's node or `ABSENT`, and what the table says of its side."""

    nodes: Positions
    sides: Positions | None = None
    kind_column: str | None = None
    notes: tuple[str, ...] = ()
    is_older: bool = False  # the ids are those of graphcut 0.1.0


def locate(table: Table, ids: str, index: NodeIndex) -> Matches:
    """Where the sides of a graph share an id, a row counts only if its side is certain."""
    cells = table.frame[ids]
    cells = cells.fill_nan(None) if cells.dtype.is_float() else cells
    table.refuse(cells.is_null(), ids, "this row names no node; fill or remove it")
    if len(cells) and not may_name(cells):
        raise table.error(f"{ids!r} holds lists or sets, which cannot be nodes; give each a row")
    sides, kind_column = sides_of(table, ids, index)
    if sides is not None or not index.is_paired:
        notes: tuple[str, ...] = ()
        if index.in_file and _means_file_ids(table, ids, index, index.in_file):
            index, notes = index.in_file, (Caveat(_BY_FILE_IDS.format(ids, table.name)),)
        nodes = index.find(cells, sides)
        if sides is None and index.graph.kinds is not None and ids != "node":
            _refuse_strays(table, ids, nodes, index)
        return Matches(nodes, sides, kind_column, notes)
    if ((nodes := index.find_by_name(cells)) != ABSENT).any():
        return Matches(nodes)
    nodes, note = unshifted(table, ids, index)
    return Matches(nodes, notes=(note,), is_older=True)


def _means_file_ids(table: Table, ids: str, names: NodeIndex, file_ids: NodeIndex) -> bool:
    """The nodes' names come before the ids that they had in the graph's file."""
    cells = table.frame[ids]
    by_name, by_id = names.count(cells), file_ids.count(cells)
    if by_id <= by_name:
        return False
    lists_every_id = ids.lower() == "id" and by_id == names.n_ids
    if not by_name or (lists_every_id and by_id == len(cells)):
        return True
    if lists_every_id or not names.fits(cells):
        raise table.error(
            f"{ids!r} may hold the nodes' names, of which it has {by_name:,}, or the ids in the "
            f"graph's file, of which it has {by_id:,}; for names, head it 'node' and remove the "
            "rows of other nodes; for ids, head it 'id' and list exactly the graph's nodes"
        )
    return False


def _refuse_strays(table: Table, ids: str, nodes: Positions, index: NodeIndex) -> None:
    """In a table of movies, one that nobody has rated may have the id of a user."""
    sides = index.graph.attributes[SIDE]
    named = np.bincount(sides[nodes[nodes != ABSENT]], minlength=2)
    is_covered = 2 * named > np.bincount(sides, minlength=2)
    if named.all() and is_covered.sum() == 1 and side_column(table, ids, nodes, sides) is None:
        assert index.graph.kinds is not None
        other, kind = (index.graph.kinds[side] for side in is_covered.argsort())
        row = int(((nodes != ABSENT) & ~is_covered[sides[nodes]]).argmax())
        problem = (
            f"the table lists most nodes of kind {kind!r}, but {table.frame[ids][row]!r} is the id "
            f"of one of kind {other!r}; add a column 'kind' with {kind} or {other} in each row"
        )
        raise table.error(problem, row)


def side_column(table: Table, ids: str, nodes: Positions, sides: Positions) -> Positions | None:
    """Each row's side by a column such as `type`, whose two values part the rows of known nodes."""
    is_known = nodes != ABSENT
    for cells in table.frame.drop(ids):
        texts = object_array(list(map(str, cells.to_list())))
        pairs = set(zip(texts[is_known], sides[nodes[is_known]].tolist(), strict=True))
        side_of = dict(pairs)
        if len(pairs) == len(side_of) == len(set(side_of.values())) == len(set(texts)) == 2:
            return np.array([side_of[text] for text in texts])
    return None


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
    refuse_typeset(sources[0])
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
    from graphcut.io.read.formats.node_link import load_json, node_name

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
