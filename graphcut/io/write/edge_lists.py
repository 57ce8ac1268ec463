"""A row per edge: as a table, or as the bare list that NetworkX and igraph read."""

import warnings
from typing import BinaryIO

import numpy as np
import polars as pl

from graphcut._kernels.csr import Floats, Indices
from graphcut.errors import GraphcutError
from graphcut.graph import SIDE, Graph
from graphcut.graph.naming import own_ids
from graphcut.io.write import sides
from graphcut.io.write.tables import id_series, write_frame
from graphcut.objectives import integers_if_whole

# A bare list has no quotes: its readers trim blanks, and take these marks for comments.
_NOT_IN_BARE_LIST = r'[\x00-\x1f#"]|^(\s|%|//|$)|\s$'


def write_edge_table(graph: Graph, stream: BinaryIO, kind: str, *, raw_names: bool) -> None:
    sources, targets, weights = _rows(graph)
    if graph.kinds is None:
        names = id_series(graph.names)
        ends, texts = {"source": names.gather(sources), "target": names.gather(targets)}, [names]
    else:
        sides.require_one_way(graph, sources)
        ids, place = own_ids(graph), sides.places_within_sides(graph)
        texts = [id_series(ids[graph.attributes[SIDE] == side]) for side in (0, 1)]
        ends = {  # Neo4j's id spaces
            f":START_ID({graph.kinds[0]})": texts[0].gather(place[sources]),
            f":END_ID({graph.kinds[1]})": texts[1].gather(place[targets]),
        }
    frame = pl.DataFrame(ends)
    if weights is not None:
        frame = frame.with_columns(weight=integers_if_whole(weights))
    if graph.directed:
        frame = frame.with_columns(Type=pl.lit("Directed"))  # as in Gephi
    write_frame(frame, stream, kind, raw_names, texts)


def write_bare_list(graph: Graph, stream: BinaryIO) -> None:
    names = id_series(sides.distinct_ids(graph))
    if names.dtype == pl.String:
        for name in names.filter(names.str.contains(_NOT_IN_BARE_LIST)).head(1):
            raise GraphcutError(
                f"the name {name!r} would be misread in .edges, which has no quotes; write .tsv"
            )
        if names.str.contains(r"\s").any():
            warnings.warn(
                "some names hold blanks, so tell other readers to split at tabs", stacklevel=4
            )
    sources, targets, weights = _rows(graph)
    if graph.bipartite:
        sides.require_one_way(graph, sources)
    frame = pl.DataFrame({"source": names.gather(sources), "target": names.gather(targets)})
    line_end = "\n"
    if weights is not None:
        frame = frame.with_columns(weight=integers_if_whole(weights))
        # The reader of bare lists knows weights by their decimal point. Integers write faster.
        line_end = ".0\n" if frame["weight"].dtype.is_integer() else "\n"
    elif names.dtype == pl.String and len(frame):
        # A first row whose names occur nowhere else could be a header, so start at a hub.
        hub = graph.row_lengths.argmax()
        first = int(((sources == hub) | (targets == hub)).argmax())
        frame = pl.concat([frame[first:], frame[:first]])
    write_frame(frame, stream, "edges", raw_names=True, texts=[], line_end=line_end)


def _rows(graph: Graph) -> tuple[Indices, Indices, Floats | None]:
    """The ends, and the weights if needed. A node without edges stands in a row of weight 0."""
    sources, targets, weights = sides.edges_by_side(graph)
    is_isolated = (graph.row_lengths == 0) & (graph.loops == 0)
    if graph.directed:  # opposite arcs may cancel in the folded graph
        is_isolated[sources] = is_isolated[targets] = False
    if is_isolated.any():
        first, second = _ends_for(np.flatnonzero(is_isolated).astype(np.uint32), graph)
        sources, targets = np.append(sources, first), np.append(targets, second)
        weights = np.append(weights, np.zeros(len(first)))
    elif not graph.is_weighted:
        return sources, targets, None
    return sources, targets, weights


def _ends_for(isolated: Indices, graph: Graph) -> tuple[Indices, Indices]:
    """Each node with itself or, in a two-mode graph, with the first node of the other side."""
    if not graph.bipartite:
        return isolated, isolated
    is_second = graph.attributes[SIDE] == 1
    if is_second.all() or not is_second.any():
        raise GraphcutError("one side has no nodes, so no row can name the others; write .json")
    first, second = np.uint32(is_second.argmin()), np.uint32(is_second.argmax())
    return np.where(is_second[isolated], first, isolated), np.where(
        is_second[isolated], isolated, second
    )
