"""METIS and Matrix Market, in which the nodes are numbered from 1 in their order."""

from typing import BinaryIO

import numpy as np
import polars as pl
from numpy.typing import NDArray

from graphcut._kernels.exports import spell_rows
from graphcut.errors import GraphcutError
from graphcut.graph import SIDE, Graph, adjacency
from graphcut.io.write import sides
from graphcut.objectives import integers_if_whole


def write_metis(graph: Graph, stream: BinaryIO) -> None:
    csr, weighted = graph.csr, not adjacency.is_unweighted(graph.csr)
    weights = integers_if_whole(csr.weights) if weighted else np.empty(0, np.int64)
    if csr.loops.any() or weights.dtype.kind == "f" or graph.is_signed:
        raise GraphcutError("METIS holds no self-loops, and only whole positive weights; use .mtx")
    loads = _node_weights(graph)
    code = f" 1{weighted:d}" if len(loads) else " 1" * weighted
    constraints = f" {len(loads)}" if len(loads) > 1 else ""
    stream.write(f"{graph.n_nodes} {graph.n_edges}{code}{constraints}\n".encode())
    room = (len(str(graph.n_nodes)) + 1) * graph.n_half_edges + graph.n_nodes
    room += sum((len(str(extra.max(initial=0))) + 1) * extra.size for extra in (weights, loads))
    text = np.empty(room, np.uint8)
    stream.write(text[: spell_rows(csr, weights, loads, text)].data)


def _node_weights(graph: Graph) -> NDArray[np.int64]:
    """A row for each declared node weight, or else for the attribute `weight` if it is whole."""
    rows = []
    for name in graph.node_weight_names or graph.attributes.keys() & {"weight"}:
        values = graph.attributes[name].tolist()
        cells = pl.Series(list(map(str, values)), dtype=pl.String).str.strip_suffix(".0")
        if cells.str.contains("^[0-9]{1,18}$").all():
            rows.append(cells.cast(pl.Int64).to_numpy())
        elif graph.node_weight_names:
            raise GraphcutError(f"METIS holds only whole node weights, unlike {name!r}; use .json")
    return np.array(rows, np.int64).reshape(len(rows), graph.n_nodes)


def write_matrix_market(graph: Graph, stream: BinaryIO) -> None:
    from scipy.io import mmwrite
    from scipy.sparse import coo_array

    if graph.bipartite:
        sources, targets, weights = sides.edges_by_side(graph)
        sides.require_one_way(graph, sources)
        place = sides.places_within_sides(graph)
        shape = tuple(np.bincount(graph.attributes[SIDE], minlength=2))
        matrix = coo_array((weights, (place[sources], place[targets])), shape)
    else:
        matrix = graph.to_scipy()
    # The comment `kind:` is SuiteSparse's way to mark a directed or bipartite graph.
    if kind := "directed " * graph.directed + "bipartite " * graph.bipartite:
        mmwrite(stream, matrix, f" kind: {kind}graph", symmetry="general")
    else:
        mmwrite(stream, matrix, symmetry="symmetric")
