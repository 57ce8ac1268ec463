"""Operations on bare adjacency arrays, which the input graph and its coarse levels share."""

from heapq import heapreplace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphcut._kernels.connectivity import label_components
from graphcut._kernels.contraction import contract_rows, group_members
from graphcut._kernels.csr import CSR, Flags, Floats, Indices, unit_weights
from graphcut._kernels.joining import renumber
from graphcut._kernels.tally import add_by_label, tally_rows
from graphcut._runtime.parallel import even_ranges, parallel_map

if TYPE_CHECKING:
    from scipy.sparse import csr_array


def is_unweighted(graph: CSR) -> bool:
    """Whether the edges share one stored weight of 1."""
    return graph.weights.strides == (0,)


def has_weights(graph: CSR) -> bool:
    """Whether any edge or loop has a weight other than 1."""
    varied = not is_unweighted(graph) and (graph.weights != 1).any()
    return bool(varied or (graph.loops[graph.loops != 0] != 1).any())


def without_weights(graph: CSR) -> CSR:
    loops = (graph.loops != 0).astype(float)
    return graph._replace(weights=unit_weights(len(graph.indices)), loops=loops)


def edge_sources(graph: CSR) -> Indices:
    """The row of each entry of `graph.indices`."""
    row_lengths = np.diff(graph.indptr).astype(np.intp)
    return np.repeat(np.arange(graph.n_nodes, dtype=np.uint32), row_lengths)


def tally(graph: CSR, labels: Indices, sign: int = 0) -> tuple[Floats, Floats]:
    """Each node's degree and the weight from it to other parts, in one pass over the edges.

    With a `sign`, only the weights that have it count, by their sizes.
    """
    graph = one_sign(graph, sign) if sign else graph
    degree, leaving = np.empty(graph.n_nodes), np.empty(graph.n_nodes)
    parallel_map(
        lambda rows: tally_rows(graph, labels, *rows, degree, leaving), even_ranges(graph.indptr)
    )
    return degree, leaving


def degrees(graph: CSR) -> Floats:
    """Each node's weighted degree. A self-loop counts twice."""
    if is_unweighted(graph):
        return np.diff(graph.indptr) + 2 * graph.loops
    return tally(graph, np.zeros(graph.n_nodes, np.uint32))[0]


def directed_degrees(arcs: CSR) -> tuple[Floats, Floats]:
    """The weight that leaves and that enters each node. A self-loop counts once in both."""
    entering = np.bincount(arcs.indices, arcs.weights, arcs.n_nodes)
    return degrees(arcs) - arcs.loops, entering + arcs.loops


def quotients(numerators: Floats | float, denominators: Floats | NDArray[np.int64]) -> Floats:
    """Divide entry by entry, with 0 where the denominator is 0."""
    if np.count_nonzero(denominators) == len(denominators):
        return numerators / denominators
    result = np.zeros(len(denominators))
    return np.divide(numerators, denominators, out=result, where=denominators != 0)


def totals(labels: Indices, values: Floats, count: int) -> Floats:
    """The sum of `values` for each of `count` labels."""
    sums = np.zeros(count)
    add_by_label(labels, values, sums)
    return sums


def renumbered(labels: Indices, bound: int) -> tuple[Indices, int]:
    """Close the gaps in `labels`, all below `bound`, in place. Returns them and their count."""
    return labels, renumber(labels, np.zeros(bound, np.uint32))


def components(graph: CSR, parts: Indices | None = None) -> tuple[Indices, int]:
    """Each node's component, numbered by first node, and their count.

    With `parts`, edges between different parts do not connect.
    """
    return breadth_first(graph, parts)[:2]


class Search(NamedTuple):
    """What a breadth-first search finds."""

    component: Indices
    n_components: int
    order: Indices  # the nodes as the search reached them
    hops: Indices  # for each entry of `order`, from the first node of its component


def breadth_first(graph: CSR, parts: Indices | None = None) -> Search:
    """As `components`, with the order and the depth at which the nodes were reached."""
    n = graph.n_nodes
    parts = np.zeros(n, np.uint32) if parts is None else parts.copy()
    sizes, component = np.zeros(int(parts.max(initial=0)) + 1, np.uint32), np.empty(n, np.uint32)
    order, hops = np.empty(n + 1, np.uint32), np.empty(n + 1, np.uint32)
    count = label_components(graph, parts, sizes, component, order, hops)
    return Search(component, count, order[:n], hops[:n])


def evident_parts(graph: CSR, k: int) -> Indices | None:
    """k parts that need no search: single nodes, or whole components packed to like sizes."""
    if k == graph.n_nodes:
        return np.arange(k, dtype=np.uint32)
    component, count = components(graph)
    if count < k:
        return None
    return spread(np.bincount(component).astype(float), np.zeros(k))[component]


def spread(items: Floats, loads: Floats) -> Indices:
    """For each item the bin that takes it: largest item first, always into the lightest bin."""
    bins = sorted(zip(loads.tolist(), range(len(loads)), strict=True))
    order, homes = np.argsort(-items, kind="stable"), np.empty(len(items), np.uint32)
    for number, item in zip(order.tolist(), items[order].tolist(), strict=True):
        load, homes[number] = lightest = bins[0]
        heapreplace(bins, (load + item, lightest[1]))
    return homes


def contract(graph: CSR, clusters: Indices, count: int, first_row: int = 0) -> CSR:
    """The graph of `count` clusters. Edges within a cluster become its loop; rows are unsorted.

    `graph` may be only the rows from `first_row` on, which gives their share of the result.
    """
    first_member, first_edge, indptr = (np.zeros(count + 1, np.uint64) for _ in range(3))
    row_clusters = clusters[first_row : first_row + graph.n_nodes]
    members = np.empty_like(row_clusters)
    group_members(graph, row_clusters, first_member, members, first_edge)

    # Each thread gets room for all the fine edges of its range, plus one. That wastes nothing,
    # since pages that are never written take no memory.
    ranges = even_ranges(first_edge)
    fronts = [int(first_edge[start]) + spare for spare, (start, _) in enumerate(ranges)]
    indices = np.empty(len(graph.indices) + len(ranges), np.uint32)
    weights = np.empty(len(indices))
    loops = np.empty(count)

    def write(share: int) -> int:
        (start, stop), front, link = ranges[share], fronts[share], np.zeros(count)
        outputs = indptr[1:], indices[front:], weights[front:], loops
        return contract_rows(graph, clusters, first_member, members, start, stop, link, *outputs)

    lengths = parallel_map(write, range(len(ranges)))
    end = lengths[0]
    for (start, stop), front, length in zip(ranges[1:], fronts[1:], lengths[1:], strict=True):
        indices[end : end + length] = indices[front : front + length]
        weights[end : end + length] = weights[front : front + length]
        indptr[start + 1 : stop + 1] += end
        end += length
    indices.resize(end, refcheck=False)
    weights.resize(end, refcheck=False)
    return CSR(indptr, indices, weights, loops)


def induced_subgraph(graph: CSR, keep: Flags) -> CSR:
    """The kept nodes, in their order, with the edges among them."""
    indptr, indices, weights, loops = edge_subgraph(
        graph, keep[edge_sources(graph)] & keep[graph.indices]
    )
    new_number = np.cumsum(keep, dtype=np.uint32) - np.uint32(1)
    return CSR(indptr[np.append(keep, True)], new_number[indices], weights, loops[keep])


def edge_subgraph(graph: CSR, keep: Flags) -> CSR:
    """All nodes, with the entries of `graph.indices` whose flag is set."""
    kept = np.flatnonzero(keep)
    indptr = np.searchsorted(kept, graph.indptr.view(np.int64)).astype(np.uint64)
    weights = unit_weights(len(kept)) if is_unweighted(graph) else graph.weights[kept]
    return CSR(indptr, graph.indices[kept], weights, graph.loops)


def one_sign(graph: CSR, sign: int) -> CSR:
    """The sizes of the weights that have this sign, and 0 for the others. It serves sums only."""
    weights, loops = np.maximum(sign * graph.weights, 0), np.maximum(sign * graph.loops, 0)
    return graph._replace(weights=weights, loops=loops)


def to_scipy(graph: CSR) -> "csr_array":
    """A copy of the edges between distinct nodes as a SciPy array. The diagonal is empty."""
    from scipy.sparse import csr_array

    index_type = np.int32 if len(graph.indices) < 2**31 else np.int64
    arrays = graph.weights.copy(), graph.indices.astype(index_type), graph.indptr.astype(index_type)
    return csr_array(arrays, shape=(graph.n_nodes, graph.n_nodes))


def from_scipy(matrix: "csr_array") -> CSR:
    """The graph of a symmetric float array that stores no zeros and nothing on its diagonal."""
    indptr, indices = matrix.indptr.astype(np.uint64), matrix.indices.astype(np.uint32)
    return CSR(indptr, indices, matrix.data, np.zeros(matrix.shape[0]))
