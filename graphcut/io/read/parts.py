"""Labels as a caller gives them, which may lie in a file or a data frame.

The readers are imported only for those, since they load polars.
"""

import os
from typing import Any

from graphcut._runtime.instances import is_frame
from graphcut.errors import GraphcutError
from graphcut.graph import Graph
from graphcut.io.read.options import TableOptions
from graphcut.labels.parts import UNLABELLED, Assignment, Labels, match_labels


def load_labels(graph: Graph, source: Any, role: str = "") -> Any:
    """The `Labels` in a file or a data frame. Any other `source` comes back as it is.

    `role` is the keyword that the labels are for, which decides among a table's columns.
    """
    if _is_labels_file(graph, source):
        return read_labels(source, graph, role=role)
    if is_frame(source):
        from graphcut.io.read.node_data.labels import frame_labels

        return frame_labels(source, graph, role)
    return source


def known_labels(graph: Graph, truth: Any) -> Assignment:
    """A code for each node's true label, or `UNLABELLED`."""
    known = match_labels(graph, load_labels(graph, truth))
    if (known.codes == UNLABELLED).all():
        raise GraphcutError(
            "truth labels none of the graph's nodes; use their own names, of the same type"
        )
    return known


def read_labels(
    path: str | os.PathLike[str],
    graph: Graph,
    *,
    column: str | None = None,
    role: str = "",
    **options: Any,
) -> Labels:
    """A node-to-label dict from a table of nodes and labels, JSON, or one label per line.

    Names are matched with the nodes of `graph` as text. A name that matches none is kept, for the
    caller to judge; a node with an empty label is left out. `column` names the labels where the
    table has several candidates; `role` is the keyword that they are for. `options` are
    `encoding`, `separator`, `header` and `sheet`.
    """
    from graphcut.io.read.node_data.labels import file_labels

    return file_labels(os.fspath(path), graph, column, TableOptions(**options), role)


def _is_labels_file(graph: Graph, source: object) -> bool:
    """Whether `source` is a path. A node attribute comes before a file of the same name."""
    if isinstance(source, str):
        return source not in graph.attributes and os.path.isfile(source)  # noqa: PTH113
    return isinstance(source, os.PathLike)
