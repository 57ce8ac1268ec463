"""What the parts of a partition are like: a row per part, a row per node, and their own graph."""

import numpy as np

from graphcut._kernels.tally import spread_over_parts
from graphcut.graph import Graph, adjacency
from graphcut.graph.adjacency import quotients
from graphcut.graph.naming import Columns, node_rows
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
