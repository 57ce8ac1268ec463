"""Which column of a table names a graph's nodes, and which node each row is about.

Labels files and node tables share these rules.
"""

import re
from collections.abc import Collection, Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from graphcut._text.spreadsheet import unguarded
from graphcut.graph import SIDE
from graphcut.graph.naming import (
    Named,
    as_frame,
    has_paired_names,
    own_ids,
    side_named,
    spelling,
)
from graphcut.io.read.nodes import PLAIN_INTEGER
from graphcut.io.read.tables import Table
from graphcut.io.read.tables.table import NUMBER, listed

ABSENT = -1
Positions = NDArray[np.int64]

# In falling order of certainty: ours, Neo4j's and Gephi's.
_ID_HEADINGS = "node", r".*:id(\(.*\))?(\{.*\})?", "(node.?)?id"
_UNNAMED = r"column \d+|unnamed: 0"


@dataclass
class NodeIndex:
    """Finds the nodes of a graph by their ids, however a table spells those."""

    graph: Named
    by_file_ids: bool = False

    @cached_property
    def in_file(self) -> "NodeIndex | None":
        """Pajek, GML and GEXF name the nodes by their labels, and keep the ids as an attribute."""
        has_ids = "id" in self.graph.attributes and not (self.by_file_ids or self.is_paired)
        return NodeIndex(self.graph, by_file_ids=True) if has_ids else None

    @cached_property
    def ids(self) -> NDArray[Any]:
        return self.graph.attributes["id"] if self.by_file_ids else own_ids(self.graph)

    @cached_property
    def n_ids(self) -> int:
        return len(set(self.ids.tolist()) if self.is_paired else self.graph.names)

    @cached_property
    def is_paired(self) -> bool:
        return has_paired_names(self.graph)

    def find(self, cells: pl.Series, sides: Positions | None = None) -> Positions:
        """Each cell's node or `ABSENT`: on the given side, or else on either."""
        if sides is not None:
            first, second = (self._find(cells, lookup) for lookup in self._by_side)
            return np.select([sides == 0, sides == 1], [first, second], ABSENT)
        return self._find(cells, self._by_id)

    def count(self, cells: pl.Series) -> int:
        """How many different nodes the cells name."""
        return int(np.count_nonzero(np.bincount(self.find(cells) + 1)[1:]))

    def fits(self, cells: pl.Series) -> bool:
        """Whether most cells name a node, or most nodes are named."""
        rows = len(cells) / (1 + self.is_paired)
        return 2 * self.count(cells) > min(rows, self.n_ids)

    def is_exact(self, cells: pl.Series) -> bool:
        return len(cells) == self.n_ids == self.count(cells)

    def find_by_name(self, cells: pl.Series) -> Positions:
        """The same for cells that hold a whole pair `(kind, id)`."""
        return self._find(cells, _Lookup(self.graph.names, np.arange(len(self.ids))))

    def is_header(self, row: list[str], below: Sequence[list[str]]) -> bool:
        """Whether a row has a heading for ids, or else only words that occur nowhere else."""
        if row[0] == "node" and "part" in row:  # ours, even if nodes are called so
            return True
        cells = pl.Series(row, dtype=pl.String)
        nodes = self.find(cells) != ABSENT
        if self.in_file:
            nodes |= self.in_file.find(cells) != ABSENT
        if id_headings([cell for cell, is_node in zip(row, nodes, strict=True) if not is_node]):
            return True
        if len(row) < 2 or nodes.any() or any(re.fullmatch(NUMBER, cell) for cell in row):
            return False
        return set(filter(None, row)).isdisjoint(cell for cells in below for cell in cells)

    @staticmethod
    def _find(cells: pl.Series, lookup: "_Lookup") -> Positions:
        found = lookup.find(cells)
        if cells.dtype == pl.String and not (bare := unguarded(cells)).equals(cells):
            return max(lookup.find(bare), found, key=_count)
        return found

    @cached_property
    def _by_id(self) -> "_Lookup":
        return _Lookup(self.ids, np.arange(len(self.ids)), self.is_paired or self.by_file_ids)

    @cached_property
    def _by_side(self) -> "list[_Lookup]":
        sides = (np.flatnonzero(self.graph.attributes[SIDE] == side) for side in (0, 1))
        return [_Lookup(self.ids[side], side, self.by_file_ids) for side in sides]


@dataclass
class _Lookup:
    """The position of each id: by a join where ids and cells have one type, else one by one."""

    ids: NDArray[Any]
    positions: Positions
    may_repeat: bool = False

    @cached_property
    def _column(self) -> pl.Series:
        return _widened(as_frame({"node": self.ids})["node"])

    @cached_property
    def _exact(self) -> dict[Any, int]:
        return dict(zip(self.ids.tolist(), self.positions.tolist(), strict=True))

    @cached_property
    def _spelled(self) -> dict[Any, int]:
        """The ids that `spelling` may change, which leaves out integers and trimmed ASCII."""
        column, odd = self._column, np.arange(len(self.ids))
        if column.dtype in (pl.Int64, pl.String):
            odd = column.cast(pl.String).str.contains("[^ -~]|^ | $").arg_true().to_numpy()
        pairs = zip(self.ids[odd].tolist(), self.positions[odd].tolist(), strict=True)
        return {spelling(name): at for name, at in pairs if type(name) is not int}

    def find(self, cells: pl.Series) -> Positions:
        cells = _widened(cells)
        if cells.dtype in (pl.Int64, pl.String) and cells.dtype == self._column.dtype:
            known = pl.DataFrame({"id": self._column, "at": self.positions})
            known = known.unique("id", keep="last") if self.may_repeat else known
            rows = cells.to_frame("id").join(known, "id", how="left", maintain_order="left")
            found = rows["at"].fill_null(ABSENT).to_numpy(writable=True)
            if cells.dtype == pl.Int64:
                return found
        else:
            places = map(self._exact.get, cells.to_list(), repeat(ABSENT))
            found = np.fromiter(places, np.int64, len(cells))
        missed = np.flatnonzero(found == ABSENT)
        for row, cell in zip(missed.tolist(), cells.gather(missed).to_list(), strict=True):
            if cell is not None:
                found[row] = self._by_spelling(spelling(cell))
        return found

    def _by_spelling(self, text: str) -> int:
        for key in text, (plain := plain_id(text)), str(plain):
            if (found := self._exact.get(key, self._spelled.get(key))) is not None:
                return found
        return ABSENT


def _widened(cells: pl.Series) -> pl.Series:
    is_narrow = cells.dtype.is_integer() and cells.dtype not in (pl.UInt64, pl.Int128)
    return cells.cast(pl.Int64) if is_narrow else cells


def plain_id(text: str) -> int | str:
    """An integer if it is plainly written, or as pandas (1.0) and R (1e+05) spoil it."""
    if re.fullmatch(PLAIN_INTEGER, text):
        return int(text)
    is_spoilt = re.fullmatch(r"-?[0-9]{1,15}\.0|[1-9](\.[0-9]+)?e\+(0[5-9]|1[0-4])", text)
    return int(float(text)) if is_spoilt and float(text).is_integer() else text


def id_headings(names: Sequence[str]) -> list[str]:
    return [name for form in _ID_HEADINGS for name in names if re.fullmatch(form, name.lower())]


def is_unnamed(table: Table, name: str) -> bool:
    """Whether a column has a blank heading, as a data frame's index does."""
    return table.has_header and bool(re.fullmatch(_UNNAMED, name.lower()))


def id_column(table: Table, index: NodeIndex, but: Collection[str] = ()) -> str | None:
    """The column that is headed as ids are, or else the one whose values are the nodes."""
    frame = table.frame
    names = [name for name in frame.columns if name not in but and may_name(frame[name])]
    headed = id_headings(names) if table.has_header else names[:1]
    headed += [name for name in names if side_named(name, index.graph) is not None]
    unnamed = [name for name in names if is_unnamed(table, name)]
    others = [name for name in names if name not in (*headed, *unnamed)]

    if first := next((name for name in headed if index.fits(frame[name])), None):
        if first.lower() == "node" or not table.has_header or index.is_exact(frame[first]):
            return first
        # An `id` may only number the rows, and so name most nodes by chance.
        found = [first, *(name for name in others if index.is_exact(frame[name]))]
    else:
        found = [name for name in others if _is_key(frame[name], index)]
        found = found or [name for name in unnamed if _is_index(frame[name], index, headed)]
        found = [name for name in found if index.is_exact(frame[name])] or found
    if any(not frame[name].equals(frame[found[0]]) for name in found[1:]):
        raise table.error(
            f"the ids of the nodes may be those in any of {listed(found)}; "
            "give the right column the heading 'node'"
        )
    if found := found or [name for name in headed if index.count(frame[name])]:
        return found[0]
    return id_column(table, index.in_file, but) if index.in_file else None


def _is_key(cells: pl.Series, index: NodeIndex) -> bool:
    """Whether the values are mostly nodes, each once on a side."""
    distinct = len(set(cells.to_list())) if cells.dtype == pl.Object else cells.n_unique()
    return distinct * (1 + index.is_paired) >= len(cells) and index.fits(cells)


def _is_index(cells: pl.Series, index: NodeIndex, headed: list[str]) -> bool:
    """Row numbers name most nodes by chance, so they must name all, and have no rival."""
    if _counts_rows(cells):
        return not headed and index.count(cells) == index.n_ids
    return index.fits(cells)


def sides_of(table: Table, ids: str, index: NodeIndex) -> tuple[Positions | None, str | None]:
    """Each row's side in a two-mode graph, if the table says; and the column that says so."""
    if index.graph.kinds is None:
        return None, None
    has_names = set(index.graph.kinds) != {0, 1}
    side = side_named(ids, index.graph) if has_names else None
    for cells in table.frame.drop(ids):
        is_kind = cells.name.lower() == "kind" or cells.name == SIDE
        may_name_kinds = has_names and side is None and cells.dtype == pl.String
        if not may_name(cells) or not (is_kind or may_name_kinds):
            continue
        texts = list(map(str, cells.to_list()))
        if len(kinds := set(texts)) > 2:
            continue
        side_of = {kind: side_named(kind, index.graph) for kind in kinds}
        if is_kind and None in side_of.values():
            side_of = {kind: {"0": 0, "1": 1}.get(str(plain_id(kind))) for kind in kinds}
        if None not in side_of.values():
            return np.array([side_of[text] for text in texts], np.int64), cells.name
    return None if side is None else np.full(len(table.frame), side), None


def require_once(table: Table, keys: Sequence[Hashable], remedy: str) -> None:
    if len(set(keys)) < len(keys):
        first_row: dict[Hashable, int] = {}
        row = next(row for row, key in enumerate(keys) if first_row.setdefault(key, row) < row)
        raise table.error(f"node {keys[row]!r} is named twice; {remedy}", row)


def _count(found: Positions) -> int:
    return int(np.count_nonzero(found != ABSENT))


def may_name(cells: pl.Series) -> bool:
    if cells.dtype == pl.Object:
        return all(isinstance(cell, Hashable) for cell in cells.to_list())
    return cells.null_count() < len(cells) and not cells.dtype.is_nested()


def _counts_rows(cells: pl.Series) -> bool:
    numbers = np.sort(cells.to_numpy()) if cells.dtype.is_integer() else np.empty(0)
    return any(np.array_equal(numbers, np.arange(len(cells)) + first) for first in (0, 1))
