"""Gather nodes into the small clusters that become one node each on the next level."""

import numpy as np

from graphcut._kernels.csr import CSR, Floats, Indices, Links, gather_arcs
from graphcut._kernels.jit import lean_kernel
from graphcut._kernels.prefetch import LOOKAHEAD, prefetch_row

# A link this faint beside a node's strongest is a border, which no cluster should straddle.
_FAINT = 0.02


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
) -> None:
    """Let each node that is still single join the neighbouring cluster of most weight per mass.

    A cluster bears its first node's number, weighs at most `cap` and agrees in the `constraint`.
    A node whose neighbours are all full, as round a hub, joins others that wanted the same cluster
    (two-hop clustering): `waiting` holds one more than the latest of those, or else 0.
    """
    none, link, linked = np.uint32(len(mass)), links.weight, links.parts
    last = np.uint64(len(order) - 1)
    for position in range(np.uint64(len(order))):
        prefetch_row(graph, order[min(position + LOOKAHEAD, last)])
        node = order[position]
        if cluster_mass[node] > mass[node]:
            continue
        room, side = cap - mass[node], constraint[node]
        best, best_rating, wanted, wanted_link = none, 0.0, none, 0.0
        count = np.uint64(gather_arcs(graph, node, clusters, link, linked))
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
        if is_stranded:
            best = waiting[wanted] - np.uint32(1) if waiting[wanted] else none
            if best == none or cluster_mass[best] > room or constraint[best] != side:
                waiting[wanted] = node + 1
                continue
        clusters[node] = best
        cluster_mass[best] += mass[node]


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
