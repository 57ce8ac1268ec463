"""Breadth-first search, and the connected components that it finds."""

from typing import NamedTuple

import numpy as np

from graphcut._kernels.connectivity import REACHED, label_components
from graphcut._kernels.csr import CSR, Indices
from graphcut._kernels.frontier import Frontier, count_members, flood_parts
from graphcut._kernels.team import Team, teamwork
from graphcut._runtime.parallel import in_blocks, thread_count
from graphcut.graph.adjacency import renumbered, spread

# A search of more arcs is shared among threads. Each lists up to this many nodes, and one more row.
_SHARED_SEARCH_ARCS, _SEARCH_ROOM = 1_000_000, 1 << 15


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
    """As `components`, with the order and the depth at which the nodes were reached.

    With several `parts`, that order may depend on the threads.
    """
    n = graph.n_nodes
    labels = np.zeros(n, np.uint32) if parts is None else parts
    unmarked, n_parts = labels.copy(), int(labels.max(initial=0)) + 1
    sizes, component = np.zeros(n_parts, np.uint32), np.empty(n, np.uint32)
    order, hops = np.empty(n + 1, np.uint32), np.empty(n + 1, np.uint32)
    if len(graph.indices) <= _SHARED_SEARCH_ARCS or thread_count() == 1:
        count = label_components(graph, unmarked, sizes, component, order, hops)
        return Search(component, count, order[:n], hops[:n])

    # The threads reach one piece of each part. That is nearly always all, or most of it.
    done, pieces, count = _reach_together(graph, labels, unmarked, order, hops), labels.copy(), 0
    if done < n:
        rest = np.flatnonzero(unmarked != REACHED)
        count = label_components(graph, unmarked, sizes, component, order[done:], hops[done:])
        pieces[rest] = component[rest] + np.uint32(n_parts)
    return Search(*renumbered(pieces, n_parts + count), order[:n], hops[:n])


def _reach_together(
    graph: CSR, labels: Indices, parts: Indices, order: Indices, hops: Indices
) -> int:
    """Search from the first node of every part, on all threads. Returns the nodes reached."""
    n_parts = int(labels.max()) + 1
    firsts, unreached = np.empty(n_parts, np.uint32), np.zeros(n_parts, np.uint32)
    count_members(labels, firsts, unreached)
    firsts = firsts[unreached > 0]
    order[: len(firsts)], hops[: len(firsts)], parts[firsts] = firsts, 0, REACHED
    unreached -= unreached > 0
    starts, ends = graph.indptr[:-1], graph.indptr[1:]
    room = _SEARCH_ROOM + int(max(in_blocks(lambda at: (ends[at] - starts[at]).max(), len(ends))))
    threads = min(thread_count(), len(graph.indices) // room // 4 + 1)
    width = Team.of(threads).width
    frontier = Frontier(
        queue=order,
        hops=hops,
        ends=np.array([0, len(firsts)], np.intp),
        found=np.empty(width * room, np.uint32),
        found_hops=np.empty(width * room, np.uint32),
        room=room,
        counts=np.empty(width, np.intp),
        stops=np.empty(width, np.intp),
    )
    teamwork(lambda _, team: flood_parts(graph, labels, parts, unreached, frontier, team), threads)
    return int(frontier.ends[1])


def evident_parts(graph: CSR, k: int) -> Indices | None:
    """k parts that need no search: single nodes, or whole components packed to like sizes."""
    if k == graph.n_nodes:
        return np.arange(k, dtype=np.uint32)
    component, count = components(graph)
    if count < k:
        return None
    return spread(np.bincount(component).astype(float), np.zeros(k))[component]
