"""How tables and pictures say which node they mean."""

import re
import unicodedata
from collections.abc import Collection, Hashable, Mapping
from datetime import date, datetime
from operator import itemgetter
from typing import TYPE_CHECKING, Any, Protocol

import numpy as np
from numpy.typing import NDArray

from graphcut.graph import SIDE, Graph

if TYPE_CHECKING:
    import polars as pl

Columns = dict[str, NDArray[Any]]

# Marks GraphML and GEXF whose ids are the nodes' names, whatever labels they have.
CREATOR = "graphcut"

_BLANKS = r"[\s\u200b-\u200f\u2060\ufeff]+"


class Named(Protocol):
    """The nodes of a `Graph`, or of the edges that will become one."""

    @property
    def names(self) -> NDArray[Any]: ...
    @property
    def kinds(self) -> tuple[Hashable, Hashable] | None: ...
    @property
    def attributes(self) -> Mapping[str, NDArray[Any]]: ...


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


def aside_name(name: str, taken: Collection[str]) -> str:
    """Where an attribute moves to when another needs its name."""
    while name in taken:
        name = f"previous_{name}"
    return name


def own_ids(graph: Named) -> NDArray[Any]:
    """Each node's id in the input, also where the node is named `(kind, id)`."""
    if not has_paired_names(graph):
        return graph.names
    return np.fromiter(map(itemgetter(1), graph.names), object, len(graph.names))


def has_paired_names(graph: Named) -> bool:
    """Whether every node is named `(kind, id)`, as where the two sides share an id."""
    if graph.kinds is None or graph.names.dtype != object or not len(graph.names):
        return False
    return all(
        isinstance(name, tuple) and len(name) == 2 and name[0] == graph.kinds[side]
        for name, side in zip(graph.names, graph.attributes[SIDE].tolist(), strict=True)
    )


def shown_names(graph: Graph) -> NDArray[Any]:
    """What a reader is shown for each node: its label, or else its `shown_ids`."""
    if graph.label_name is None:
        return shown_ids(graph)
    pairs = zip(graph.attributes[graph.label_name].tolist(), shown_ids(graph).tolist(), strict=True)
    return np.array([str(name if label in (None, "") else label) for label, name in pairs], object)


def shown_ids(graph: Graph) -> NDArray[Any]:
    """The names of the nodes, with a pair `(kind, id)` as the text `id (kind)`."""
    if not has_paired_names(graph):
        return graph.names
    word = dict(zip(graph.kinds or (), kind_words(graph), strict=True))
    return np.array([f"{name} ({word[kind]})" for kind, name in graph.names], object)


def kind_words(graph: Graph) -> list[str]:
    """What a reader is shown for each kind of node."""
    return [kind if isinstance(kind, str) else f"kind {kind}" for kind in graph.kinds or ()]


def trimmed(text: str) -> str:
    """Without the blanks around it, of whatever width."""
    return text.strip() if text.isascii() else re.sub(f"^{_BLANKS}|{_BLANKS}$", "", text)


def spelling(name: object) -> str:
    """A name as text in a normal form, so that names which look alike are equal."""
    return trimmed(unicodedata.normalize("NFKC", str(name)))


def side_named(text: str, graph: Named) -> int | None:
    """The side that a cell or heading names: `User`, `user_id` and `:ID(user)` name the same."""
    stems = [_stem(kind) for kind in graph.kinds or ()]
    return stems.index(_stem(text)) if stems.count(_stem(text)) == 1 else None


def _stem(kind: object) -> str:
    text = re.sub(r"(?i).*:id\((.*)\)", r"\1", spelling(kind)).lower()
    return re.sub(r"(?<=\w)[\W_]?id$", "", text)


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
