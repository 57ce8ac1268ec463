"""What the groups of a cover are like: a row for each."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphcut._kernels.csr import Floats
from graphcut.graph import SIDE, adjacency
from graphcut.graph.adjacency import quotients
from graphcut.graph.naming import Columns
from graphcut.results.cover import Cover


def group_columns(cover: Cover) -> Columns:
    """As `part_columns`, with the number of members that each group shares with others."""
    graph, sizes, cells = cover.graph, cover.sizes, cover.to_scipy().tocoo()

    def total(by_membership: NDArray[Any]) -> Floats:
        return np.bincount(cells.col, by_membership, cover.k).astype(np.float64)

    rows, times_listed = (graph.csr, 2) if graph.arcs is None else (graph.arcs, 1)
    inner, links = (
        total(cover.inner_weights(at)) for at in (rows, adjacency.without_weights(rows))
    )
    loops, pairs = total(rows.loops[cells.row]), sizes * (sizes - 1)
    shared = total(cover.counts[cells.row] > 1).astype(np.int64)
    columns: Columns = {"part": np.arange(cover.k), "size": sizes, "shared": shared}
    if graph.kinds is not None:
        second = total(graph.attributes[SIDE][cells.row]).astype(np.int64)
        columns |= {f"size_{graph.kinds[0]}": sizes - second, f"size_{graph.kinds[1]}": second}
        pairs = 2 * second * (sizes - second)
    inner_weight, degrees = inner / times_listed + loops, adjacency.degrees(graph.ties.gather())
    volumes = total(degrees[cells.row])
    outer = (volumes - 2 * inner_weight).clip(0)
    return columns | {
        "inner_weight": inner_weight,
        "outer_weight": outer,
        "density": quotients(links, pairs),
        "weight_per_pair": quotients(inner, pairs),
        "conductance": quotients(outer, np.minimum(volumes, degrees.sum() - volumes)).clip(0, 1),
    }
