"""Which column of a table names a graph's nodes, and which node each row is about.

Labels files and node tables share these rules.
"""

import re
import unicodedata
from collections.abc import Collection, Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import repeat
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from graphcut._spreadsheet import unguarded
from graphcut.graph import SIDE, Graph
from graphcut.inputs.tables import Table
from graphcut.inputs.tables.table import NUMBER, listed
from graphcut.naming import Named, has_paired_names, own_ids, trimmed

ABSENT = -1
Positions = NDArray[np.int64]

# In falling order of certainty: ours, Neo4j's and Gephi's.
_ID_HEADINGS = "node", r".*:id(\(.*\))?(\{.*\})?", "(node.?)?id"
_UNNAMED = r"column \d+|unnamed: 0"


@dataclass
class NodeIndex:
    """Finds the nodes of a graph by their ids, however a table spells those."""

    graph: Named

    @cached_property
    def ids(self) -> list[Any]:
        return list(own_ids(self.graph).tolist())

    @cached_property
    def is_paired(self) -> bool:
        return has_paired_names(self.graph)

    def find(self, cells: pl.Series, sides: Positions | None = None) -> Positions:
        """Each cell's node or `ABSENT`: on the given side, or else on either."""
        if sides is not None:
            first, second = (self._find(cells, lookup) for lookup in self._by_side)
            return np.select([sides == 0, sides == 1], [first, second], ABSENT)
        found = self._find(cells, self._by_id)
        if (found == ABSENT).any() and self._by_former_id:
            return max(found, self._find(cells, self._by_former_id), key=_count)
        return found

    def find_by_name(self, cells: pl.Series) -> Positions:
        """The same for cells that hold a whole pair `(kind, id)`."""
        return self._find(cells, _Lookup.of(self.graph.names.tolist()))

    def is_header(self, row: list[str], below: Sequence[list[str]]) -> bool:
        """Whether a row has a heading for ids, or else only words that occur nowhere else."""
        if row[0] == "node" and "part" in row:  # ours, even if nodes are called so
            return True
        nodes = self.find(pl.Series(row, dtype=pl.String)) != ABSENT
        if id_headings([cell for cell, is_node in zip(row, nodes, strict=True) if not is_node]):
            return True
        if len(row) < 2 or nodes.any() or any(re.fullmatch(NUMBER, cell) for cell in row):
            return False
        return set(filter(None, row)).isdisjoint(cell for cells in below for cell in cells)

    @staticmethod
    def _find(cells: pl.Series, lookup: "_Lookup") -> Positions:
        found = lookup.find(cells.to_list())
        if cells.dtype == pl.String and not (bare := unguarded(cells)).equals(cells):
            return max(lookup.find(bare.to_list()), found, key=_count)
        return found

    @cached_property
    def _by_id(self) -> "_Lookup":
        if isinstance(self.graph, Graph) and not self.is_paired:
            return _Lookup(self.graph.positions)
        return _Lookup.of(self.ids)

    @cached_property
    def _by_side(self) -> "list[_Lookup]":
        sides = (np.flatnonzero(self.graph.attributes[SIDE] == side).tolist() for side in (0, 1))
        return [_Lookup.of([self.ids[at] for at in side], side) for side in sides]

    @cached_property
    def _by_former_id(self) -> "_Lookup | None":
        """Pajek, GML and GEXF name the nodes by their labels, and keep the ids as an attribute."""
        ids = self.graph.attributes.get("id")
        return None if ids is None else _Lookup.of(list(map(str, ids.tolist())))


@dataclass
class _Lookup:
    exact: Mapping[Any, int]

    @classmethod
    def of(cls, ids: list[Any], positions: Sequence[int] | None = None) -> "_Lookup":
        return cls(dict(zip(ids, positions or range(len(ids)), strict=True)))

    @cached_property
    def _spelled(self) -> dict[str, int]:
        return {spelling(name): at for name, at in self.exact.items() if type(name) is not int}

    def find(self, cells: list[Any]) -> Positions:
        found = np.fromiter(map(self.exact.get, cells, repeat(ABSENT)), np.int64, len(cells))
        for row in np.flatnonzero(found == ABSENT).tolist():
            if cells[row] is not None:
                found[row] = self._by_spelling(spelling(cells[row]))
        return found

    def _by_spelling(self, text: str) -> int:
        if text in self._spelled:
            return self._spelled[text]
        plain = plain_id(text)
        return self.exact.get(plain, self._spelled.get(str(plain), ABSENT))


def spelling(name: object) -> str:
    return trimmed(unicodedata.normalize("NFKC", str(name)))


def plain_id(text: str) -> int | str:
    """An integer if it is plainly written, or as pandas (1.0) and R (1e+05) spoil it."""
    if re.fullmatch("0|-?[1-9][0-9]{0,99}", text):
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
    frame, n_nodes = table.frame, len(set(index.ids) if index.is_paired else index.graph.names)
    names = [name for name in frame.columns if name not in but and may_name(frame[name])]
    headed = id_headings(names) if table.has_header else names[:1]
    headed += [name for name in names if side_named(name, index.graph) is not None]
    for name in headed[:1]:  # the usual case needs no look at every row
        head = frame[name].head(1000)
        if (name == "node" or not table.has_header) and 2 * _count(index.find(head)) > len(head):
            return name
    counts: dict[str, int] = {}

    def fits(
        name: str, needed: float = min(len(frame) / (1 + index.is_paired), n_nodes) / 2
    ) -> bool:
        if name not in counts:
            cells = frame[name] if frame[name].dtype == pl.Object else frame[name].unique()
            if len(cells) <= needed:
                return False
            counts[name] = int(np.count_nonzero(np.bincount(index.find(cells) + 1)[1:]))
        return counts[name] > needed

    def is_exact(name: str) -> bool:
        return len(frame) == n_nodes and fits(name, n_nodes - 1)

    # Any column of small integers names some nodes, and row numbers name most.
    unnamed = [name for name in names if is_unnamed(table, name)]
    others = [name for name in names if name not in (*headed, *unnamed)]
    if first := next(filter(fits, headed), None):
        is_sure = first.lower() == "node" or not table.has_header or is_exact(first)
        found = [first, *([] if is_sure else filter(is_exact, others))]
    else:
        numbers = [name for name in unnamed if _counts_rows(frame[name])]
        tiers = (
            [name for name in others if fits(name) and not _repeats(frame[name])],
            [name for name in unnamed if name not in numbers and fits(name)],
            [name for name in numbers if not headed and fits(name, n_nodes - 1)],
            [name for name in headed if fits(name, 0)][:1],
            [name for name in others if fits(name)],
            [name for name in others if frame[name].dtype == pl.String and fits(name, 0)],
        )
        found = next(filter(None, tiers), [])
        found = list(filter(is_exact, found)) or found
    if any(not frame[name].equals(frame[found[0]]) for name in found[1:]):
        raise table.error(
            f"the ids of the nodes may be those in any of {listed(found)}; "
            "give the right column the heading 'node'"
        )
    return found[0] if found else None


def side_named(text: str, graph: Named) -> int | None:
    """The side that a cell or heading names: `User`, `user_id` and `:ID(user)` name the same."""
    stems = [_stem(kind) for kind in graph.kinds or ()]
    return stems.index(_stem(text)) if stems.count(_stem(text)) == 1 else None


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


def _stem(kind: object) -> str:
    text = re.sub(r"(?i).*:id\((.*)\)", r"\1", spelling(kind)).lower()
    return re.sub(r"(?<=\w)[\W_]?id$", "", text)


def _count(found: Positions) -> int:
    return int(np.count_nonzero(found != ABSENT))


def may_name(cells: pl.Series) -> bool:
    if cells.dtype == pl.Object:
        return all(isinstance(cell, Hashable) for cell in cells.to_list())
    return cells.null_count() < len(cells) and not cells.dtype.is_nested()


def _repeats(cells: pl.Series) -> bool:
    return len(set(cells.to_list())) < len(cells)


def _counts_rows(cells: pl.Series) -> bool:
    numbers = np.sort(cells.to_numpy()) if cells.dtype.is_integer() else np.empty(0)
    return any(np.array_equal(numbers, np.arange(len(cells)) + first) for first in (0, 1))
