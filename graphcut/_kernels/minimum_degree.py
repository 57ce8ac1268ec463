"""An order of elimination with little fill: multiple minimum degree (Liu 1985).

The fill is never written down. An eliminated node becomes an *element*, which lists the clique
that it leaves, and absorbs the elements beside it. Nodes with equal lists are *twins*: one stands
for all of them, and they are eliminated together.
"""

from typing import NamedTuple

import numpy as np

from graphcut._kernels.csr import Flags, Indices, Offsets
from graphcut._kernels.elimination import NONE, Node
from graphcut._kernels.jit import inlined, lean_kernel
from graphcut._kernels.products import ONE

TWIN_SLOTS = 4096  # twins are updated close together, so a small table finds them
_MIXER = np.uint64(0x9E3779B97F4A7C15)
_LEAST_SHARE = 0.05  # after a round that eliminates fewer of the nodes, higher degrees are allowed
_LOOKAHEAD_SLACK = 3  # the columns of a clique cost this much less than as many like its first


class Quotient(NamedTuple):
    """A node's list holds nodes and elements, and an element's holds nodes."""

    lists: Indices  # with room for the elements' lists at the end
    begin: Offsets
    end: Offsets
    weight: Indices  # how many twins a node stands for; 0 for the other twins, and for elements
    reach: Indices  # the weight of a node and its neighbours, fill included
    parent: Indices  # the element that absorbed an element, or itself; NONE for a node
    twin: Indices  # the next in a ring of twins
    seen: Offsets  # the stamp of the last visit


class Rounds(NamedTuple):
    """Scratch for the rounds of elimination."""

    left: Indices  # the nodes that remain
    touched: Indices  # the neighbours of those that this round has eliminated
    is_touched: Flags
    table: Offsets  # pairs of a list's hash and its node


@inlined
def form_element(graph: Quotient, node: Node, free: np.uint64, stamp: np.uint64) -> np.uint64:
    """Write the node's neighbours to the `free` end of the lists, and return the new end."""
    lists, begin = graph.lists, free
    graph.weight[node], graph.parent[node] = 0, node
    for slot in range(graph.begin[node], graph.end[node]):
        entry, first, last = lists[slot], slot, slot + ONE
        if graph.parent[entry] != NONE:
            graph.parent[entry], first, last = node, graph.begin[entry], graph.end[entry]
        for place in range(first, last):
            lists[free] = member = lists[place]
            free += np.uint64((graph.weight[member] > 0) & (graph.seen[member] != stamp))
            graph.seen[member] = stamp
    graph.begin[node], graph.end[node] = begin, free
    return free


@inlined
def update_node(graph: Quotient, node: Node, stamp: np.uint64) -> np.uint64:
    """Renew a node's list and its reach. Returns a hash of the list, in any order."""
    lists, seen, weight = graph.lists, graph.seen, graph.weight
    reach, signature, kept = np.uint64(weight[node]), np.uint64(0), graph.begin[node]
    seen[node] = stamp
    for slot in range(kept, graph.end[node]):
        element = graph.parent[lists[slot]]
        if element == NONE:
            continue
        if seen[element] == stamp:
            lists[slot] = node  # a repeat, which the next loop drops
            continue
        lists[slot], seen[element], live = element, stamp, graph.begin[element]
        for place in range(live, graph.end[element]):
            lists[live] = member = lists[place]
            live += np.uint64(weight[member] > 0)
            reach += np.uint64(weight[member]) * np.uint64(seen[member] != stamp)
            seen[member] = stamp
        graph.end[element] = live
    for slot in range(kept, graph.end[node]):
        lists[kept] = entry = lists[slot]
        stays = (graph.parent[entry] != NONE) | ((weight[entry] > 0) & (seen[entry] != stamp))
        mixed = (np.uint64(entry) + ONE) * _MIXER
        mixed = (mixed ^ (mixed >> np.uint64(32))) * _MIXER
        signature += (mixed ^ (mixed >> np.uint64(32))) * np.uint64(stays)
        reach += np.uint64(weight[entry]) * np.uint64(stays)
        kept += np.uint64(stays)
    graph.end[node], graph.reach[node] = kept, reach
    return signature


@inlined
def merge_twin(graph: Quotient, node: Node, signature: np.uint64, table: Offsets) -> None:
    """Let an earlier node with this `signature` stand for `node`, or else note it in `table`."""
    slot = signature % np.uint64(TWIN_SLOTS) * np.uint64(2)
    if table[slot] == signature:
        other = table[slot + ONE]
        graph.weight[other] += graph.weight[node]
        graph.weight[node] = 0
        graph.twin[node], graph.twin[other] = graph.twin[other], graph.twin[node]
    else:
        table[slot], table[slot + ONE] = signature, node


@lean_kernel
def order_by_degree(
    graph: Quotient, rounds: Rounds, budget: float, order: Indices, counts: Indices
) -> bool:
    """Fill `order`, and by node the `counts` of entries in its column of the factor.

    Gives up once the sum of their squares must pass the `budget`. Each round eliminates nodes of
    low degree that are not neighbours, so a hub is updated once for all of them.
    """
    left, touched, is_touched, table = rounds
    free, stamp, done, max_degree, n_left = graph.end[-1], np.uint64(0), 0, 2, len(order)
    while done < len(order):
        n_kept = n_touched = n_eliminated = 0
        for index in range(n_left):
            node = left[index]
            twins = graph.weight[node]
            degree = np.int64(graph.reach[node]) - twins
            if is_touched[node] or degree > max_degree or not twins:
                left[n_kept] = node
                n_kept += twins > 0
                continue
            is_dear = (len(order) - done) * float(degree) ** 2 > _LOOKAHEAD_SLACK * budget
            if is_dear or free + np.uint64(degree) >= len(graph.lists):
                return False
            stamp += ONE
            free = form_element(graph, node, free, stamp)
            for slot in range(graph.begin[node], free):
                touched[n_touched] = member = graph.lists[slot]
                n_touched += not is_touched[member]
                is_touched[member] = True
            for count in range(degree + twins - 1, degree - 1, -1):
                order[done], counts[node], node = node, count, graph.twin[node]
                budget -= count * count
                done += 1
            n_eliminated += 1
        for index in range(n_touched):
            stamp += ONE
            node = touched[index]
            # An element keeps its node's number, so equal hashes count only within one round.
            merge_twin(graph, node, update_node(graph, node, stamp) + np.uint64(done), table)
            is_touched[node] = False
        n_left = n_kept
        if n_eliminated < _LEAST_SHARE * n_left:
            max_degree += 1 + max_degree // 8
    return True


@lean_kernel
def postorder(order: Indices, parent: Indices, ends: Indices, out: Indices) -> None:
    """Write the same elimination to `out`, subtree by subtree, which keeps a solve in the cache.

    `ends` comes in as zeros. It holds the size of each element's subtree, and later the end of the
    room that is left for its children.
    """
    element = order[0]
    for step in range(len(order)):
        if parent[order[step]] != NONE:  # else a twin, which follows its element
            element = order[step]
            ends[parent[element]] += ends[element] * (parent[element] != element)
        ends[element] += 1
        ends[parent[element]] += parent[element] != element
    stop = len(order)
    for step in range(len(order) - 1, -1, -1):
        element = order[step]
        if parent[element] != NONE:
            end = np.int64(ends[parent[element]])
            ends[parent[element]] -= ends[element]
            ends[element] = end - (stop - step)
            for place in range(step, stop):
                out[end - stop + place] = order[place]
            stop = step
