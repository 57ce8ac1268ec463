"""What GML, GraphML, GEXF and JSON share: nodes and edges as records of attributes."""

from collections.abc import Hashable
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
import polars as pl

from graphcut._summary import Caveat
from graphcut.inputs import vocabulary
from graphcut.inputs.edges import Edges, counted
from graphcut.inputs.networks import attribute_columns, record_weights
from graphcut.inputs.nodes import number_objects, number_texts
from graphcut.inputs.options import AUTOMATIC, ReadOptions
from graphcut.inputs.tables import Source
from graphcut.inputs.tables.headers import is_number
from graphcut.inputs.tables.table import listed, narrowed

Record = dict[str, Any]


@dataclass
class Document:
    """A graph as a structured file describes it."""

    source: Source
    ids: list[Hashable] = field(default_factory=list)
    nodes: list[Record] = field(default_factory=list)
    sources: list[Hashable] = field(default_factory=list)
    targets: list[Hashable] = field(default_factory=list)
    links: list[Record] = field(default_factory=list)
    directed: bool = False
    multigraph: bool = False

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
        columns = self.ids, self.sources, self.targets
        if typed:
            names, (declared, sources, targets) = number_objects(*columns)
        else:
            texts = (narrowed(pl.Series(list(map(str, c)), dtype=pl.String)) for c in columns)
            names, (declared, sources, targets) = number_texts(*texts)
        records: list[Record] = [{}] * len(names)
        for position, record in zip(declared.tolist(), self.nodes, strict=True):
            records[position] = record
        edges = Edges(names, sources, targets, directed=self.directed, notes=self.source.notes)
        edges.attributes, edges.records = attribute_columns(records), self.links
        if self.ids and (undeclared := len(names) - len(np.unique(declared))):
            if not np.isin(np.append(sources, targets), declared).any():
                raise self.source.error(
                    f"its edges name none of its nodes: {self.sources[0]!r} is no id like "
                    f"{self.ids[0]!r}; make the two agree"
                )
            edges.notes.append(f"added {counted(undeclared, 'node')} that only edges name")

        if weight := self._weight_key(options):
            edges.weights, edges.weight_name = record_weights(self.links, weight, edges), weight
            edges.notes.append(f"weights from {weight!r}")
            return edges
        edges.multigraph = self.multigraph
        if options.weight is not None and (unused := self._possible_weights()):
            note = f"no weights taken from {listed(unused)}; name one with --weight"
            edges.notes.append(Caveat(note))
        return edges

    @cached_property
    def _keys(self) -> list[str]:
        return list(dict.fromkeys(chain.from_iterable(self.links)))

    def _possible_weights(self) -> list[str]:
        return [k for k in self._keys if not vocabulary.is_no_weight(k) and self._holds_numbers(k)]

    def _weight_key(self, options: ReadOptions) -> str | None:
        if options.weight is None:
            return None
        keys = self._keys
        if options.weight != AUTOMATIC:
            matches = [key for key in keys if key.casefold() == str(options.weight).casefold()]
            if not matches:
                raise self.source.error(
                    f"no edge has the attribute {options.weight!r}; they have [{listed(keys)}]"
                )
            return str(options.weight) if options.weight in keys else matches[0]
        if AUTOMATIC in keys:
            return AUTOMATIC
        numeric = [key for key in keys if "weight" in key.lower() or self._holds_numbers(key)]
        named = vocabulary.weight_names(numeric)
        if len(named) > 1:
            raise self.source.error(f"the weight may be any of {listed(named)}; pass --weight")
        return named[0] if named else None

    def _holds_numbers(self, key: str) -> bool:
        return is_number(str(next(link[key] for link in self.links if key in link)))


def named_by_labels(edges: Edges, *keys: str) -> Edges:
    """Name the nodes by the first of these attributes that tells them all apart; keep the ids."""
    for key in keys:
        labels = edges.attributes.get(key, np.empty(0)).tolist()
        if not labels or not set(map(type, labels)) <= {str, int}:
            continue
        names, (position,) = number_texts(narrowed(pl.Series(list(map(str, labels)))))
        if len(names) < len(labels):
            continue
        order = np.argsort(position)
        kept = {name: values for name, values in edges.attributes.items() if name != key}
        if names[position].tolist() != edges.names.tolist():
            kept.setdefault("id", edges.names)
        return replace(
            edges,
            names=names,
            sources=position[edges.sources],
            targets=position[edges.targets],
            attributes={name: values[order] for name, values in kept.items()},
        )
    return edges
