"""What the parts of a partition are like: a row per part, a row per node, and their own graph."""

from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from graphcut._kernels.tally import spread_over_parts
from graphcut._text.summary import facts, first_names
from graphcut.graph import Graph, adjacency
from graphcut.graph.naming import Columns, node_rows, shown_names
from graphcut.objectives import quotients
from graphcut.results.partition import Partition


def part_columns(result: Partition) -> Columns:
    """The figures of each part. Signed graphs have no conductance."""
    graph, labels = result.graph.csr, result.labels.astype(np.uint32)
    degrees, leaving = adjacency.tally(graph, labels)
    inside, sizes = degrees - leaving, result.sizes
    neighbours, outside = adjacency.tally(adjacency.without_weights(graph), labels)
    links, pairs = neighbours - outside - 2 * (graph.loops != 0), sizes * (sizes - 1)
    columns: Columns = {
        "part": np.arange(result.k),
        "size": sizes,
        "inner_weight": adjacency.totals(labels, inside / 2, result.k),
        "outer_weight": adjacency.totals(labels, leaving, result.k),
        "density": quotients(adjacency.totals(labels, links, result.k), pairs),
        "weight_per_pair": quotients(
            adjacency.totals(labels, inside - 2 * graph.loops, result.k), pairs
        ),
    }
    if result.conductances is not None:
        columns["conductance"] = result.conductances
    return columns


def hubs(result: Partition, count: int) -> list[NDArray[np.intp]]:
    """For each part, the positions of the `count` members best linked to the others."""
    positions, lengths = ranked_hubs(result, count)
    return [positions[start:stop] for start, stop in pairwise([0, *lengths.cumsum().tolist()])]


def ranked_hubs(result: Partition, count: int) -> tuple[NDArray[np.intp], NDArray[np.int64]]:
    """The `hubs` of all parts in a row, and how many each part has."""
    graph, sizes = result.graph.csr, result.sizes
    degrees, leaving = adjacency.tally(graph, result.labels.astype(np.uint32))
    labels = result.labels.astype(np.min_scalar_type(result.k))
    ranking = np.lexsort((leaving - degrees + 2 * graph.loops, labels))
    places = np.arange(len(ranking)) - (sizes.cumsum() - sizes).repeat(sizes)
    return ranking[places < count], np.minimum(sizes, min(count, len(ranking)))


def node_columns(result: Partition) -> Columns:
    """A row of figures per node. A negative weight counts by its size."""
    csr, (inside, spread) = result.graph.csr, np.empty((2, result.graph.n_nodes))
    if result.graph.is_signed:
        csr = csr._replace(weights=np.abs(csr.weights), loops=np.abs(csr.loops))
    scratch = np.zeros(result.k), np.empty(result.k + 1, np.uint32)
    spread_over_parts(csr, result.labels.astype(np.uint32), *scratch, inside, spread)
    graph = result.graph
    directed = (
        {"in_degree": graph.in_degrees, "out_degree": graph.out_degrees} if graph.directed else {}
    )
    figures = {
        "part": result.labels,
        "degree": graph.degrees,
        **directed,
        "inside_share": inside.round(12),
        "participation": spread.clip(0, 1).round(12),
    }
    return node_rows(graph, figures)


def part_graph(result: Partition) -> Graph:
    """One node per part, with the columns of `part_columns` as attributes."""
    columns = part_columns(result)
    coarse = adjacency.contract(result.graph.csr, result.labels.astype(np.uint32), result.k)
    names, path = columns.pop("part"), result.graph.path
    return Graph(coarse._replace(loops=np.zeros(result.k)), names, attributes=columns, path=path)


def notebook_html(result: Partition) -> str:
    """The scores, a row for each of the first ten parts, and the notes."""
    from graphcut._text.html import render

    sizes, names = result.sizes[:10].tolist(), shown_names(result.graph)
    parts = [
        (size, first_names(names[members].tolist(), size))
        for size, members in zip(sizes, hubs(result, 5), strict=False)
    ]
    shown = {
        title: value
        for title, value in facts(result.figures()).items()
        if title not in ("sizes", "weights")
    }
    rows = {"parts": parts, "more": result.k - len(parts), "lines": result.notes}
    return render("notebook.html", title="Partition", facts=shown, **rows)
