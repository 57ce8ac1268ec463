"""igraph's graphs as edges."""

from dataclasses import replace
from itertools import chain
from typing import Any

import numpy as np

from graphcut.errors import GraphcutError
from graphcut.graph import SIDE
from graphcut.io.read.edges import Edges, object_array
from graphcut.io.read.objects.networks import ColumnRecords, record_weights
from graphcut.io.read.options import AUTOMATIC, ReadOptions
from graphcut.io.read.sides import UNNAMED

_NAMES = "name", "_nx_name"  # the second comes from `Graph.from_networkx`
_SECOND_SIDE = "True", "1", "1.0"


def igraph_edges(graph: Any, options: ReadOptions) -> Edges:
    ends = np.fromiter(chain.from_iterable(graph.get_edgelist()), np.uint32, 2 * graph.ecount())
    edges = Edges(np.arange(graph.vcount()), ends[::2].copy(), ends[1::2].copy())
    edges.directed = graph.is_directed()
    edges.attributes = {key: object_array(graph.vs[key]) for key in graph.vs.attributes()}
    edges = _named(_with_sides(edges, options))
    columns = {key: graph.es[key] for key in graph.es.attributes()}
    if columns.keys() - {AUTOMATIC}:
        edges.records = ColumnRecords(columns)
    weight = options.weight
    if weight in columns:
        edges.weights, edges.weight_name = _weights(columns[weight], weight, edges), weight
    elif weight not in (AUTOMATIC, None):
        found = ", ".join(map(repr, columns)) or "none"
        raise GraphcutError(f"no edge has the attribute {weight!r}; the edges have: {found}")
    return edges


def _weights(values: list[Any], weight: Any, edges: Edges) -> Any:
    if set(map(type, values)) <= {float}:
        return np.fromiter(values, np.float64, len(values))
    return record_weights([{} if at is None else {weight: at} for at in values], weight, edges)


def _with_sides(edges: Edges, options: ReadOptions) -> Edges:
    """igraph marks two modes by the flag `type`. Other values of it count with bipartite=True."""
    types = edges.attributes.get("type")
    if types is None or options.bipartite is False:
        return edges
    if set(map(str, types)) in ({"False", "True"}, {"0", "1"}, {"0.0", "1.0"}):
        sides = np.array([str(at) in _SECOND_SIDE for at in types], np.int64)
        if (sides[edges.sources] != sides[edges.targets]).all():
            return replace(edges, kinds=UNNAMED, attributes={**edges.attributes, SIDE: sides})
    if options.bipartite:
        return replace(edges, attributes={SIDE: types, **edges.attributes})
    return edges


def _named(edges: Edges) -> Edges:
    """Named by the vertices' names if those tell them apart, within each side at least."""
    for key in filter(edges.attributes.__contains__, _NAMES):
        names = edges.attributes[key].tolist()
        if None in names or not all(name.__hash__ for name in names):
            continue
        if len(set(names)) < len(names) and edges.kinds:
            names = list(zip(edges.attributes[SIDE].tolist(), names, strict=True))
        if len(set(names)) == len(names):
            kept = {name: values for name, values in edges.attributes.items() if name != key}
            return replace(edges, names=object_array(names), attributes=kept)
        edges.notes.append("the vertices' names repeat, so the nodes are their indices")
    return edges
