"""What GML, GraphML, GEXF, JSON and their like share: nodes and edges with attributes."""

import re
from collections.abc import Callable, Hashable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from graphcut._kernels.csr import Flags, Floats, Indices
from graphcut._runtime import limits
from graphcut._text.summary import Caveat, counted
from graphcut.errors import GraphcutError
from graphcut.io.read.edge_tables import conventions
from graphcut.io.read.edges import Edges
from graphcut.io.read.formats.columns import Column, RecordColumn, Records, attribute_arrays
from graphcut.io.read.formats.mixed import mixed_graph
from graphcut.io.read.nodes import PLAIN_INTEGER, number_objects
from graphcut.io.read.options import AUTOMATIC, ReadOptions
from graphcut.io.read.questions import question
from graphcut.io.read.tables import Source
from graphcut.io.read.tables.table import NUMBER, listed

Record = dict[str, Any]

_INTEGERS = re.compile(rf"(?:{PLAIN_INTEGER}\0)*+")


@dataclass
class Description:
    """A graph as a structured file describes it, in columns."""

    source: Source
    names: NDArray[Any]
    declared: Indices  # the position in `names` of each node that the file lists
    sources: Indices
    targets: Indices
    node_columns: list[Column] = field(default_factory=list)
    edge_columns: list[Column] = field(default_factory=list)
    directed: bool = False
    # In a directed graph, the rows that are undirected edges.
    two_way: Flags | None = None
    multigraph: bool = False
    may_repeat_nodes: bool = False
    # Makes the error for a row, with its line in the file.
    edge_error: Callable[[int, str], GraphcutError] | None = None

    def edges(self, options: ReadOptions) -> Edges:
        edges = Edges(self.names, self.sources, self.targets, notes=self.source.notes)
        cells = len(self.names) * len({column.name for column in self.node_columns})
        most = limits.MAX_SHEET_CELLS + len(self.source.data)
        limits.require_within(cells, most, "nodes times node attributes", self.source.name)
        edges.attributes = attribute_arrays(self.node_columns, self.declared, len(self.names))
        edges.notes += self._notes_on_nodes()
        keys = list(self._by_name)
        if weight := self._weight_key(keys, options):
            edges.notes.append(f"weights from {weight!r}")
            edges.weights, edges.weight_name = self._weights(weight, edges.notes), weight
        else:
            edges.multigraph = self.multigraph
            unused = [key for key in keys if not conventions.is_no_weight(key)]
            if options.weight is not None and (unused := list(filter(self._has_numbers, unused))):
                note = f"no weights taken from {listed(unused)}; name one with --weight"
                edges.notes.append(Caveat(note))
        if others := [column for column in self.edge_columns if column.name != "weight"]:
            edges.records = Records(others, len(self.sources))
        if self.directed and self.two_way is not None:
            return mixed_graph(edges, self.two_way, options)
        edges.directed = self.directed
        return edges

    @cached_property
    def _by_name(self) -> dict[str, list[Column]]:
        columns: dict[str, list[Column]] = {}
        for column in self.edge_columns:
            columns.setdefault(column.name, []).append(column)
        return columns

    def _notes_on_nodes(self) -> list[str]:
        is_declared, notes = np.zeros(len(self.names), bool), []
        is_declared[self.declared] = True
        count = int(np.count_nonzero(is_declared))
        if 0 < count < len(self.names):
            if not (is_declared[self.sources].any() or is_declared[self.targets].any()):
                end, example = self.names[[self.sources[0], self.declared[0]]].tolist()
                raise self.source.error(
                    f"its edges name none of its nodes: {end!r} is no id like {example!r}; "
                    "make the two agree"
                )
            notes.append(f"added {counted(len(self.names) - count, 'node')} that only edges name")
        if count < len(self.declared) and not self.may_repeat_nodes:
            notes.append(f"merged {counted(len(self.declared) - count, 'node')} with a repeated id")
        return list(map(Caveat, notes))

    def _weight_key(self, keys: list[str], options: ReadOptions) -> str | None:
        if options.weight is None:
            return None
        if options.weight != AUTOMATIC:
            matches = [key for key in keys if key.casefold() == str(options.weight).casefold()]
            if not matches:
                raise self.source.error(
                    f"no edge has the attribute {options.weight!r}; they have [{listed(keys)}]"
                )
            return str(options.weight) if options.weight in keys else matches[0]
        if AUTOMATIC in keys:
            return AUTOMATIC
        numeric = [key for key in keys if "weight" in key.lower() or self._has_numbers(key)]
        if len(named := conventions.weight_names(numeric)) > 1:
            readings = {f"Weights from {key!r}": {"weight": key} for key in named}
            doubt = f"the weight may be any of {listed(named)}"
            raise question(self.source.name, doubt, {**readings, "No weights": {"weight": None}})
        return named[0] if named else None

    def _has_numbers(self, key: str) -> bool:
        samples = (column.sample() for column in self._by_name[key])
        return any(re.fullmatch(NUMBER, str(value).strip()) for value in chain(*samples))

    def _weights(self, key: str, notes: list[str]) -> Floats:
        """An edge without a value weighs 1."""
        weights = np.full(len(self.sources), np.nan)
        for column in self._by_name[key]:
            rows, numbers = column.rows, column.numbers()
            if len(unread := np.flatnonzero(~(np.abs(numbers) < limits.MAX_WEIGHT))):
                values = column.values()
                numbers[unread] = [
                    self._weight(key, values[at], rows[at]) for at in unread.tolist()
                ]
                rows, numbers = rows[~np.isnan(numbers)], numbers[~np.isnan(numbers)]
            if column.adds_up and (rows[1:] == rows[:-1]).any():
                numbers = np.bincount(rows, numbers)[rows]
                notes.append("an edge weighs the sum of its values over time")
            weights[rows] = numbers
        weights[np.isnan(weights)] = 1
        return weights

    def _weight(self, key: str, value: Any, row: int) -> float:
        with suppress(TypeError, ValueError, OverflowError):
            if value is None or abs(float(value)) < limits.MAX_WEIGHT:
                return np.nan if value is None else float(value)
        source, target = self.names[[self.sources[row], self.targets[row]]].tolist()
        problem = (
            f"the edge between {source!r} and {target!r} has {key}={value!r:.60}, which is no "
            f"number below {limits.MAX_WEIGHT:g}; fix it, or pass weight=None (--weight none)"
        )
        raise self.edge_error(row, problem) if self.edge_error else self.source.error(problem)


@dataclass
class Document:
    """A graph that is filled record by record."""

    source: Source
    ids: list[Hashable] = field(default_factory=list)
    nodes: list[Record] = field(default_factory=list)
    sources: list[Hashable] = field(default_factory=list)
    targets: list[Hashable] = field(default_factory=list)
    links: list[Record] = field(default_factory=list)
    directed: bool = False
    multigraph: bool = False
    two_way: Flags | None = None  # as in `Description`

    def add_node(self, name: Hashable, attributes: Record) -> None:
        if name is None:
            raise self.source.error(f"node number {len(self.ids) + 1} has no id; give it one")
        self.ids.append(name)
        self.nodes.append(attributes)

    def add_edge(self, source: Hashable, target: Hashable, attributes: Record) -> None:
        if source is None or target is None:
            raise self.source.error(f"edge number {len(self.links) + 1} lacks its source or target")
        self.sources.append(source)
        self.targets.append(target)
        self.links.append(attributes)

    def edges(self, options: ReadOptions, *, typed: bool = False) -> Edges:
        """`typed` says that the format tells numbers from text, so "7" stays text."""
        names, places = number_objects(self.ids, self.sources, self.targets)
        if not typed:
            names, positions = number_ids(list(map(str, names.tolist())))
            places = [positions[column] for column in places]
        declared, sources, targets = places
        described = Description(self.source, names, declared, sources, targets)
        described.node_columns, described.edge_columns = map(_columns, (self.nodes, self.links))
        described.directed, described.multigraph = self.directed, self.multigraph
        described.two_way = self.two_way
        return described.edges(options)


def _columns(records: list[Record]) -> list[Column]:
    rows, keys = np.arange(len(records)), dict.fromkeys(chain.from_iterable(records))
    return [column for key in keys if (column := RecordColumn(key, rows, records)).sample()]


def number_ids(ids: list[str]) -> tuple[NDArray[Any], Indices]:
    """The sorted names, and each id's position. They are integers if all are plainly written."""
    raw = "\0".join([*ids, ""])
    if _INTEGERS.fullmatch(raw) and raw.count("\0") == len(ids):
        integers = list(map(int, ids))
        fit = min(integers, default=0) >= -(2**63) and max(integers, default=0) < 2**63
        names, places = np.unique(
            np.array(integers, np.int64 if fit else object), return_inverse=True
        )
        return names, places.astype(np.uint32)
    ranks = pl.Series(ids).rank("dense").to_numpy().astype(np.uint32) - np.uint32(1)
    names = np.empty(ranks.max() + 1, object)
    names[ranks] = ids
    return names, ranks


def named_by_labels(edges: Edges, *keys: str) -> Edges:
    """Name the nodes by the first of these attributes that tells them all apart; keep the ids."""
    for key in keys:
        labels = edges.attributes.get(key, np.empty(0)).tolist()
        if not labels or not set(map(type, labels)) <= {str, int}:
            continue
        names, positions = number_ids(list(map(str, labels)))
        if len(names) < len(labels):
            continue
        kept = {name: values for name, values in edges.attributes.items() if name != key}
        if names[positions].tolist() != edges.names.tolist():
            kept.setdefault("id", edges.names)
        return renamed(edges, names, positions, kept)
    return edges


def renamed(
    edges: Edges, names: NDArray[Any], positions: Indices, attributes: Mapping[str, NDArray[Any]]
) -> Edges:
    """The same graph with each node, and its `attributes`, at its position among new `names`."""
    order = np.argsort(positions)
    return replace(
        edges,
        names=names,
        sources=positions[edges.sources],
        targets=positions[edges.targets],
        attributes={name: values[order] for name, values in attributes.items()},
    )
