"""Gather nodes into the small clusters that become one node each on the next level."""

import numpy as np

from graphcut._kernels.csr import CSR, Floats, Indices, Links
from graphcut._kernels.jit import inlined, lean_kernel
from graphcut._kernels.prefetch import LOOKAHEAD, prefetch_row

# A link this faint beside a node's strongest is a border, which no cluster should straddle.
_FAINT = 0.02
# A node is put off if more than this share of its weight leaves the range.
_MOST_OUTSIDE = 1 / 3


@inlined
def _gather_within(
    graph: CSR, node: int, clusters: Indices, links: Links, start: int, stop: int
) -> tuple[np.uint64, bool]:
    """As `gather_arcs` for the neighbours in a range; and whether they hold most of the weight."""
    count, total, outside = np.uint64(0), 0.0, 0.0
    for edge in range(graph.indptr[node], graph.indptr[node + 1]):
        neighbour, weight = graph.indices[edge], graph.weights[edge]
        total += weight
        if start <= neighbour < stop:
            cluster = links.parts[count] = clusters[neighbour]
            links.weight[cluster] += weight
            count += np.uint64(1)
        else:
            outside += weight
    return count, outside <= _MOST_OUTSIDE * total


@lean_kernel
def join_nodes(
    graph: CSR,
    mass: Floats,
    cap: float,
    constraint: Indices,
    clusters: Indices,
    cluster_mass: Floats,
    waiting: Indices,
    order: Indices,
    links: Links,
    start: int,
    stop: int,
) -> int:
    """Let each node that is still single join the neighbouring cluster of most weight per mass.

    A cluster bears its first node's number, weighs at most `cap` and agrees in the `constraint`.
    A node whose neighbours are all full, as round a hub, joins others that wanted the same cluster
    (two-hop clustering): `waiting` holds one more than the latest of those, or else 0.

    Only the nodes from `start` to `stop` are seen, so ranges can be joined side by side. Those that
    are put off move to the front of `order`, and their number is returned.
    """
    none, link, linked = np.uint32(len(mass)), links.weight, links.parts
    last, put_off = np.uint64(len(order) - 1), 0
    for position in range(np.uint64(len(order))):
        prefetch_row(graph, order[min(position + LOOKAHEAD, last)])
        node = order[position]
        if cluster_mass[node] > mass[node]:
            continue
        room, side = cap - mass[node], constraint[node]
        best, best_rating, wanted, wanted_link = none, 0.0, none, 0.0
        count, is_within = _gather_within(graph, node, clusters, links, start, stop)
        for slot in range(count):
            cluster = linked[slot]
            weight = link[cluster]
            fits = (cluster_mass[cluster] <= room) & (constraint[cluster] == side)
            rating = fits * weight / cluster_mass[cluster]
            best = cluster if rating > best_rating else best
            wanted = cluster if weight > wanted_link else wanted
            best_rating, wanted_link = max(best_rating, rating), max(wanted_link, weight)
        is_stranded = best == none or link[best] < _FAINT * wanted_link
        for slot in range(count):
            link[linked[slot]] = 0
        if stop - start < len(mass) and (wanted == none or not is_within):
            order[put_off] = node
            put_off += 1
            continue
        if is_stranded:
            best = waiting[wanted] - np.uint32(1) if waiting[wanted] else none
            if best == none or cluster_mass[best] > room or constraint[best] != side:
                waiting[wanted] = node + 1
                continue
        clusters[node] = best
        cluster_mass[best] += mass[node]
    return put_off


@lean_kernel
def renumber(labels: Indices, numbers: Indices) -> int:
    """Number the labels from 0 by first use, in place. `numbers` is zeroed scratch."""
    count = 0
    for node in range(len(labels)):
        label = labels[node]
        fresh = numbers[label] == 0
        count += fresh
        numbers[label] += np.uint32(count * fresh)
        labels[node] = numbers[label] - np.uint32(1)
    return count
