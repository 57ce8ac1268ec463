"""How a table with a row per node says which node each row is about."""

from collections.abc import Collection, Mapping
from datetime import date, datetime
from operator import itemgetter
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from graphcut.graph import SIDE, Graph

if TYPE_CHECKING:
    import polars as pl

Columns = dict[str, NDArray[Any]]


def node_rows(graph: Graph, figures: Mapping[str, NDArray[Any]]) -> Columns:
    """A whole table: the `id_columns`, then these `figures`, then the `other_columns`."""
    columns = id_columns(graph) | dict(figures)
    return columns | other_columns(graph, columns)


def id_columns(graph: Graph) -> Columns:
    """`node`; `kind` in a two-mode graph; `label` if a node table gave one, `None` for gaps."""
    columns = {"node": own_ids(graph)}
    if graph.kinds is not None:
        columns["kind"] = np.fromiter(graph.kinds, object, 2)[graph.attributes[SIDE]]
    if graph.label_name is not None:
        columns["label"] = graph.attributes[graph.label_name]
    return columns


def other_columns(graph: Graph, taken: Collection[str] = ()) -> Columns:
    """The rest of the node table. A column whose name is `taken` gets `input_` before it."""
    names = [name for name in graph.joined_names if name != graph.label_name]
    # Spreadsheets and databases take `Part` and `part` for one name.
    used, columns = {name.lower() for name in taken}, {}
    for name in names:
        free = name
        while free.lower() in used or (free != name and free in names):
            free = f"input_{free}"
        columns[free] = graph.attributes[name]
    return columns


def own_ids(graph: Graph) -> NDArray[Any]:
    """Each node's id in the input, also where the node is named `(kind, id)`."""
    if not has_paired_names(graph):
        return graph.names
    return np.fromiter(map(itemgetter(1), graph.names), object, graph.n_nodes)


def has_paired_names(graph: Graph) -> bool:
    """Whether every node is named `(kind, id)`, as where the two sides share an id."""
    if graph.kinds is None or graph.names.dtype != object or not graph.n_nodes:
        return False
    return all(
        isinstance(name, tuple) and len(name) == 2 and name[0] == graph.kinds[side]
        for name, side in zip(graph.names, graph.attributes[SIDE].tolist(), strict=True)
    )


def as_frame(columns: Mapping[str, NDArray[Any]]) -> "pl.DataFrame":
    """A polars frame, in which a column of mixed types holds the very same objects."""
    import polars as pl

    return pl.DataFrame({name: _as_series(at, name == "node") for name, at in columns.items()})


def _as_series(values: NDArray[Any], are_ids: bool) -> "pl.Series":
    import polars as pl

    if values.dtype != object:
        return pl.Series(values)
    cells = values.tolist()
    types = set(map(type, cells)) - {type(None)}
    plain = {str, int} if are_ids else {str, int, float, bool, date, datetime}
    is_plain = len(types) <= 1 and types <= plain
    if types == {int}:
        is_plain = all(abs(cell or 0) < 2**63 for cell in cells)
    return pl.Series(cells, dtype=None if is_plain else pl.Object)
