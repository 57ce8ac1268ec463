"""NetworkX graphs as edges. Every loop over the edges runs inside an iterator, not in bytecode."""

from collections.abc import Hashable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, compress, repeat
from operator import contains, methodcaller
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphcut._kernels.csr import Floats
from graphcut.errors import GraphcutError
from graphcut.graph import KIND_KEYS, SIDE
from graphcut.io.read.edges import Edges, object_array
from graphcut.io.read.sides import with_declared_sides

Record = Any  # a dict, or the mapping that a view or a subclass puts in its place


@dataclass
class ColumnRecords:
    """The attributes of the edges, made into dicts only if someone asks."""

    columns: Mapping[str, Any]

    def __iter__(self) -> Iterator[dict[str, Any]]:
        lists = (at.tolist() if isinstance(at, np.ndarray) else at for at in self.columns.values())
        rows = zip(*lists, strict=True)
        return (dict(zip(self.columns, row, strict=True)) for row in rows)


def network_rows(network: Any) -> tuple[Edges, Iterable[Record]]:
    """The bare edges of any of the four NetworkX classes, and their records, still unread."""
    nodes = list(network)
    rows = _in_order(network._adj, nodes)  # `adj` would wrap each row in a view
    lengths = np.fromiter(map(len, rows), np.intp, len(rows))
    sources = np.arange(len(rows), dtype=np.uint32).repeat(lengths)
    targets = np.fromiter(_positions(chain.from_iterable(rows), nodes), np.uint32, len(sources))

    directed = network.is_directed()
    listed = np.ones(len(sources), bool) if directed else sources <= targets
    edges = Edges(object_array(nodes), sources[listed], targets[listed], directed=directed)
    records = compress(_values(rows), listed.tobytes())
    if not network.is_multigraph():
        # Loops spoil the count, and a view's filter may show an edge from one end only.
        if not directed and 2 * len(edges.sources) == len(sources) and type(network._adj) is dict:
            edges.indptr = np.zeros(len(rows) + 1, np.uint64)
            np.add.accumulate(lengths, out=edges.indptr[1:].view(np.intp))
        return edges, records
    bundles = list(records)
    parallel = np.fromiter(map(len, bundles), np.intp, len(bundles))
    edges.sources, edges.targets = edges.sources.repeat(parallel), edges.targets.repeat(parallel)
    edges.multigraph = True
    return edges, _values(bundles)


def network_edges(network: Any, weight: Hashable, *, bare: bool = False) -> Edges:
    """The edges of a NetworkX graph or view, with their weights and, unless `bare`, attributes."""
    edges, unread = network_rows(network)
    if bare and weight is None:
        return edges
    if not bare:
        edges.attributes = attribute_columns(_in_order(network._node, list(network)))
    return with_records(edges, list(unread), weight, bare=bare)


def with_named_sides(edges: Edges, network: Any) -> Edges:
    """Two modes, under the names that `Graph.to_networkx` left on the network, if it did."""
    kinds = tuple(map(network.graph.get, KIND_KEYS))
    if None in kinds or SIDE not in edges.attributes:
        return edges
    return replace(with_declared_sides(edges), kinds=kinds)


def with_records(
    edges: Edges, records: Sequence[Record], weight: Hashable, *, bare: bool = False
) -> Edges:
    """Give the edges the weights in their records and, unless `bare`, the other attributes."""
    has_attributes = any(records)
    if not bare and has_attributes and set().union(*records) != {"weight"}:
        edges.records = list(map(dict, records))  # the caller may change theirs
    if weight is None:
        return edges
    edges.weight_name = weight
    if has_attributes and any(map(contains, records, repeat(weight))):
        edges.weights = record_weights(records, weight, edges)
    elif weight != "weight" and len(edges.sources):
        found = ", ".join(map(repr, dict.fromkeys(chain.from_iterable(records)))) or "none"
        raise GraphcutError(f"no edge has the attribute {weight!r}; the edges have: {found}")
    return edges


def attribute_columns(records: Sequence[Record]) -> dict[str, NDArray[Any]]:
    """One array per key, with `None` where a record lacks it."""
    keys = dict.fromkeys(chain.from_iterable(filter(None, records)))
    return {key: object_array([record.get(key) for record in records]) for key in keys}


def _in_order(by_node: Mapping[Hashable, Record], nodes: list[Hashable]) -> list[Record]:
    return list(by_node.values() if list(by_node) == nodes else map(by_node.__getitem__, nodes))


def _values(rows: Sequence[Record]) -> Iterator[Record]:
    values: Any = dict.values if rows and type(rows[0]) is dict else methodcaller("values")
    return chain.from_iterable(map(values, rows))


def _positions(neighbours: Iterable[Any], nodes: list[Hashable]) -> Iterable[Any]:
    if nodes == list(range(len(nodes))):
        return neighbours
    # As a list first: a tight loop waits for many cache misses at once.
    return map(dict(zip(nodes, range(len(nodes)), strict=True)).__getitem__, list(neighbours))


def record_weights(records: Sequence[Record], weight: Hashable, edges: Edges) -> Floats:
    """The attribute `weight` of each record, or 1 where it has none."""
    get: Any = dict.get if isinstance(records[0], dict) else type(records[0]).get
    unread = iter(records)
    try:
        return np.fromiter(map(get, unread, repeat(weight), repeat(1.0)), np.float64, len(records))
    except (TypeError, ValueError, OverflowError):
        row = len(records) - len(list(unread)) - 1
        source, target = edges.names[[edges.sources[row], edges.targets[row]]]
        raise GraphcutError(
            f"the edge between {source!r} and {target!r} has {weight}={records[row][weight]!r}, "
            "which is no number; fix it, or ignore the weights (weight=None, --weight none)"
        ) from None
