"""How a two-mode graph goes into formats that know of one kind of node, or of rows and columns."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphcut._kernels.csr import Floats, Indices
from graphcut.errors import GraphcutError
from graphcut.graph import SIDE, Graph
from graphcut.graph.naming import aside_name, has_paired_names, id_columns


def distinct_ids(graph: Graph) -> NDArray[Any]:
    """The names; or, where the sides share an id even as text, `kind:id` for every node."""
    if not graph.bipartite or graph.names.dtype != object:
        return graph.names
    if not has_paired_names(graph) and len(set(map(str, graph.names))) == graph.n_nodes:
        return graph.names
    columns = id_columns(graph)
    return np.array(list(map("{}:{}".format, columns["kind"], columns["node"])), object)


def side_attributes(graph: Graph, ids: NDArray[Any]) -> dict[str, NDArray[Any]]:
    """What the nodes with these `distinct_ids` need, beside `bipartite`, to read back."""
    if not graph.bipartite:
        return {}
    columns = id_columns(graph)
    return {name: columns[name] for name in (("kind",) if ids is graph.names else ("kind", "node"))}


def with_attributes(graph: Graph, added: dict[str, NDArray[Any]]) -> Graph:
    """An earlier attribute of the same name and other values moves aside, to `previous_NAME`."""
    attributes = dict(graph.attributes)
    for name, values in added.items():
        if name in attributes and attributes[name].tolist() != values.tolist():
            attributes[aside_name(name, attributes)] = attributes[name]
        attributes[name] = values
    return replace(graph, attributes=attributes) if added else graph


def edges_by_side(graph: Graph) -> tuple[Indices, Indices, Floats]:
    """`edge_arrays`, with the end on the first side first. Arcs keep their direction."""
    sources, targets, weights = graph.edge_arrays()
    if not graph.bipartite or graph.directed:
        return sources, targets, weights
    turned = graph.attributes[SIDE][sources] == 1
    return np.where(turned, targets, sources), np.where(turned, sources, targets), weights


def places_within_sides(graph: Graph) -> NDArray[np.int64]:
    """Each node's position among those of its side."""
    is_second = graph.attributes[SIDE] == 1
    return np.asarray(np.where(is_second, is_second.cumsum(), (~is_second).cumsum()) - 1)


def require_one_way(graph: Graph, sources: Indices) -> None:
    """Refuse arcs that a format with a place for each side would turn round."""
    if graph.attributes[SIDE][sources].any():
        raise GraphcutError(
            "this format cannot hold arcs from the second kind of node to the first; write "
            ".graphml, .gexf or .json, or fold them with directed=False (--no-directed)"
        )
