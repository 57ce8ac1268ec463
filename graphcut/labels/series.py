"""Which node each value of a pandas Series belongs to."""

from collections.abc import Hashable
from typing import Any

import numpy as np

from graphcut.errors import GraphcutError
from graphcut.graph import SIDE, Graph
from graphcut.graph.naming import own_ids, side_named


def series_by_node(graph: Graph, series: Any) -> dict[Hashable, Any] | list[Any]:
    """The values by node, or in their own order if the index neither names nodes nor fits them."""
    index, values = series.index, series.tolist()
    side = side_named(index.name, graph) if isinstance(index.name, str) else None
    if side is not None:
        return _on_side(graph, side, _by_index(series))
    # Points from a pandas frame keep its index, by which a Series can be aligned with them. A
    # Series that is indexed by one of their id columns is matched by those ids instead.
    rows: Any = getattr(graph, "frame_index", None)
    if rows is not None and index.name in graph.attributes and index.name != rows.name:
        rows = None
    if rows is not None and not index.equals(rows) and _aligns(graph, index, rows):
        value_of = _by_index(series)
        pairs = zip(graph.nodes, rows, strict=True)
        return {node: value_of[row] for node, row in pairs if row in value_of}
    if graph.has_points and len(index) == graph.n_nodes:
        if index.equals(rows) or not _holds_ids(graph, index):
            return dict(zip(graph.nodes, values, strict=True))
    elif type(index).__name__ == "RangeIndex" and not set(index) <= graph.positions.keys():
        return list(values)
    return _by_index(series)


def _on_side(graph: Graph, side: int, by_id: dict[Hashable, Any]) -> dict[Hashable, Any]:
    """The values by node, where an id means a node of this side only."""
    assert graph.kinds is not None
    is_meant = graph.attributes[SIDE] == side
    nodes = dict(
        zip(own_ids(graph)[is_meant].tolist(), graph.names[is_meant].tolist(), strict=True)
    )
    return {nodes.get(at, (graph.kinds[side], at)): value for at, value in by_id.items()}


def _aligns(graph: Graph, index: Any, rows: Any) -> bool:
    """Whether the Series and the points' frame are rows of one table, which pandas would align."""
    if not index.is_unique or not rows.is_unique or index.tolist() == graph.nodes:
        return False
    return len(set(index) & set(rows)) == min(len(index), len(rows))


def _holds_ids(graph: Graph, index: Any) -> bool:
    """Whether an index with an entry per point is meant to name them."""
    if index.name in graph.attributes:
        return True
    counting = np.arange(graph.n_nodes)
    if np.array_equal(graph.names, counting) or np.array_equal(index, counting):
        return False
    holds_row_numbers = index.name is None and index.dtype.kind in "iu"
    return not holds_row_numbers or set(index) == graph.positions.keys()


def _by_index(series: Any) -> dict[Hashable, Any]:
    for name in series.index[series.index.duplicated()].tolist():
        raise GraphcutError(
            f"the Series has {name!r} twice in its index; give each node one value, "
            "or pass its .to_numpy() to match by position"
        )
    return dict(zip(series.index.tolist(), series.tolist(), strict=True))
