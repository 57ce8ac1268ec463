"""Grow a community from a few nodes, reading only the rows of its members and their neighbours."""

from heapq import heappop, heappush

import numpy as np

from graphcut._kernels.csr import CSR, Floats, Indices, Integers, Offsets
from graphcut._kernels.heap import Heap
from graphcut._kernels.jit import inlined, kernel, lean_kernel
from graphcut._kernels.prefetch import prefetch, prefetch_row
from graphcut._kernels.surroundings import (
    HUB_DEGREE,
    Overview,
    Surroundings,
    arcs_read,
    row_length,
)

NO_ROOM = -1
# Growth reads at least the first number of arcs, and at most the second unless min_size needs more.
_FEWEST_ARCS, MOST_ARCS = 8_000, 100_000
_LOOKAHEAD = 2  # otherwise it reads this many times the arcs of the best group so far
_TRIANGLE_ARCS = 30_000
_CLIQUE_SUPPORT = 0.25  # of the best neighbour's; it keeps out a hub that is tied to everyone
_SIZE_DISCOUNT = 0.04  # a group of twice the volume must score 3% more
# A node of the fringe has this many ties to the group, which are this surprising in nats, and its
# share of weight inside is at least this part of the members' share.
_FRINGE_TIES, _FRINGE_SURPRISE, _FRINGE_SHARE = 3, 4.0, 0.3
_GOES_ON = 0.85  # the chance that a walk takes another step
_SETTLED = 1e-4
_ROUNDING = 1 + 1e-9  # a smaller lead may be due to the weights' unit


@inlined
def _key(value: float) -> float:
    """The highest value gets the lowest key. It is rounded, so that ties hold in any unit."""
    return -np.float64(np.float32(value))


@inlined
def _pull(weight: float, volume: float) -> float:
    """Weight to the group over volume^¾. A power of 0 would favour hubs, and 1 dead ends."""
    return _key(weight / np.sqrt(volume * np.sqrt(volume)))


@inlined
def _admit(
    graph: CSR,
    overview: Overview,
    near: Surroundings,
    frontier: Heap | None,
    number: int,
    arcs: range,
) -> float:
    """Make a node a member, and return its weight to the others."""
    near.is_member[number], inside = True, 0.0
    for arc in arcs:
        node, weight = graph.indices[arc], graph.weights[arc]
        other = near.meet_node(node)
        if near.is_member[other]:
            inside += weight
        else:
            near.tie_weight[other] += weight
            near.tie_count[other] += 1
            if frontier is not None:
                frontier.put(other, _pull(near.tie_weight[other], overview.node_volume[node]))
    return max(inside, near.tie_weight[number])  # a hub's row shows only one of the two


@lean_kernel
def rank_by_triangles(
    graph: CSR, overview: Overview, near: Surroundings, frontier: Heap, ranking: Heap
) -> None:
    """Put the members' neighbours in `ranking`, by their ties to the members and to each other."""
    work = 0
    for slot in range(1, np.int64(frontier.size()) + 1):  # roughly the strongest first
        number = frontier.nodes[slot]
        node, own = near.met_node[number], near.tie_weight[number]
        support = own
        for arc in arcs_read(graph, overview, node, 0):
            other = near.number_met(graph.indices[arc])
            if not near.is_member[other]:
                support += min(own, graph.weights[arc], near.tie_weight[other])
            work += 1
        ranking.put(number, _key(support / np.sqrt(overview.node_volume[node])))
        if work > _TRIANGLE_ARCS:
            return


@lean_kernel
def grow(
    graph: CSR,
    overview: Overview,
    start: Indices,
    min_size: int,
    max_size: int,
    near: Surroundings,
    frontier: Heap,
    ranking: Heap,
    order: Indices,
) -> tuple[int, bool]:
    """Add nodes one by one, into `order`: `start`, a clique beside it, then the most tied ones.

    Returns how many of them make the best group, or `NO_ROOM`, and whether `MOST_ARCS` ended it.
    """
    near.forget_nodes()
    frontier.clear()
    ranking.clear()
    size = work = best_work = clique_size = 0
    best_size = len(start)  # which stands if the start has no neighbour, and so no score
    volume = inner = weakest = 0.0
    best = -np.inf
    while size < max_size:
        if size == len(start):
            rank_by_triangles(graph, overview, near, frontier, ranking)
            weakest = ranking.lowest() * _CLIQUE_SUPPORT * _ROUNDING
            for slot in range(1, np.int64(frontier.size()) + 1):  # from here, ties to the clique
                near.tie_count[frontier.nodes[slot]] = 0
        number = near.meet_node(start[size]) if size < len(start) else 0
        while not number and ranking.lowest() < weakest:
            candidate = ranking.pop()
            if near.tie_count[candidate] == clique_size:
                number, clique_size = candidate, clique_size + 1
        while not number or near.is_member[number]:
            if not frontier.size():
                return best_size, False
            number = frontier.pop()

        node = order[size] = near.met_node[number]
        arcs = arcs_read(graph, overview, node, min_size)
        if not near.has_room_for(len(arcs) + 1):
            return NO_ROOM, False
        for arc in arcs:
            prefetch(overview.node_volume, np.uint64(graph.indices[arc]))
        if frontier.size():  # its first node is likely to come next
            prefetch_row(graph, near.met_node[frontier.nodes[1]])
        inner += 2 * _admit(graph, overview, near, frontier, number, arcs)
        size, work, volume = size + 1, work + len(arcs), volume + overview.node_volume[node]
        if size < max(min_size, len(start)):
            continue
        by_chance, discount = volume / overview.whole_volume, volume**-_SIZE_DISCOUNT
        score = (inner / volume - by_chance) * discount
        if score > best + 1e-9:
            best, best_size, best_work = score, size, work
        if work > max(_FEWEST_ARCS, _LOOKAHEAD * best_work) or (1 - by_chance) * discount < best:
            break
        if work > MOST_ARCS:
            return best_size, True
    return best_size, False


@lean_kernel
def add_fringe(
    graph: CSR,
    overview: Overview,
    size: int,
    max_size: int,
    near: Surroundings,
    frontier: Heap,
    order: Indices,
) -> int:
    """Append the neighbours that belong to the group and to others too. Returns its new size.

    They lower its score, but have too many ties to it for chance.
    """
    near.forget_nodes()
    volume = inner = 0.0
    for node in order[:size]:
        arcs = arcs_read(graph, overview, node, 0)
        inner += 2 * _admit(graph, overview, near, None, near.meet_node(node), arcs)
        volume += overview.node_volume[node]
    frontier.clear()
    least_share = _FRINGE_SHARE * inner / volume
    for number in range(1, np.int64(near.met_node[0]) + 1):
        node, count = near.met_node[number], near.tie_count[number]
        if count < _FRINGE_TIES or near.is_member[number]:
            continue
        share = near.tie_weight[number] / overview.node_volume[node]
        expected = row_length(graph, node) * volume / overview.whole_volume
        surprise = count * np.log(count / expected) - count + expected  # as for a Poisson count
        if share * _ROUNDING > least_share and count > expected and surprise > _FRINGE_SURPRISE:
            frontier.put(number, _key(share))
    while frontier.size() and size < max_size:
        order[size] = near.met_node[frontier.pop()]
        size += 1
    return size


@kernel
def inner_rows(
    graph: CSR, overview: Overview, members: Indices, near: Surroundings
) -> tuple[Offsets, Indices, Integers]:
    """The rows of the graph among `members`, and for each entry an arc of `graph` with its weight.

    A hub's ties to other nodes are read from those nodes' rows.
    """
    near.forget_nodes()
    room = 0
    for node in members:
        near.meet_node(node)
        room += overview.row_reach[node]
    ends, origins, count = np.empty((room, 2), np.uint32), np.empty(room, np.intp), 0
    indptr = np.zeros(len(members) + 2, np.uint64)
    for own, node in enumerate(members):
        is_hub = row_length(graph, node) > HUB_DEGREE
        for arc in arcs_read(graph, overview, node, 0):
            other = near.number_met(graph.indices[arc]) - 1
            if other < 0:
                continue
            if (is_hub, own) < (row_length(graph, members[other]) > HUB_DEGREE, other):
                ends[count, 0], ends[count, 1], origins[count] = own, other, arc
                indptr[own + 2] += np.uint64(1)
                indptr[other + 2] += np.uint64(1)
                count += 1
    for row in range(2, len(indptr)):
        indptr[row] += indptr[row - 1]
    indices, arcs = np.empty(2 * count, np.uint32), np.empty(2 * count, np.intp)
    for edge in range(count):
        for side in range(2):
            row = ends[edge, side] + 1
            indices[indptr[row]], arcs[indptr[row]] = ends[edge, 1 - side], origins[edge]
            indptr[row] += np.uint64(1)
    return indptr[:-1], indices, arcs


@lean_kernel
def hitting_chances(
    group: CSR, degrees: Floats, n_seeds: int, chances: Floats, inside: Floats
) -> None:
    """For each member, the chance that a walk from it meets a seed before it ends or leaves.

    The seeds come first, and their `chances` are 1. It also sums each member's weight `inside`.
    """
    for member in range(len(degrees)):
        for arc in range(group.indptr[member], group.indptr[member + 1]):
            inside[member] += group.weights[arc]
    change = 1.0
    while change > _SETTLED:
        change = 0.0
        for member in range(n_seeds, len(degrees)):
            total = 0.0
            for arc in range(group.indptr[member], group.indptr[member + 1]):
                total += group.weights[arc] * chances[group.indices[arc]]
            chance = _GOES_ON * total / degrees[member]
            change, chances[member] = max(change, chance - chances[member]), chance


@kernel
def connecting_nodes(
    graph: CSR, overview: Overview, seeds: Indices, at_least: int, most_arcs: int
) -> Indices:
    """The nodes on paths that join all `seeds`, with repeats. Empty if it finds no such paths.

    A search spreads from each seed along a random walk's likeliest paths, which avoid hubs.
    """
    queue = [(0.0, np.int64(seeds[at]), np.int64(-1), at) for at in range(len(seeds))]
    queue.sort()
    reached = {np.int64(-1): (np.int64(-1), 0)}  # from which node, and by which seed's search
    joined_with, apart, path = np.arange(len(seeds)), len(seeds), [np.int64(seeds[0])]
    while queue and apart > 1 and most_arcs > 0:
        cost, node, before, seed = heappop(queue)
        if node not in reached:
            reached[node] = before, seed
            for arc in arcs_read(graph, overview, int(node), at_least):
                other, most_arcs = np.int64(graph.indices[arc]), most_arcs - 1
                share = graph.weights[arc] / overview.node_volume[other]
                step = 0.0 if other in reached else 1 + _key(np.log(share))
                heappush(queue, (cost + step, other, node, seed))
            continue
        first, second = _root(joined_with, seed), _root(joined_with, reached[node][1])
        if first != second:
            joined_with[first], apart = second, apart - 1
            for end in (node, before):
                while end >= 0:
                    path.append(end)
                    end = reached[end][0]
    return np.array(path, np.uint32)[: len(path) if apart == 1 else 0]


@inlined
def _root(joined_with: Integers, seed: int) -> int:
    while joined_with[seed] != seed:
        joined_with[seed] = joined_with[joined_with[seed]]
        seed = joined_with[seed]
    return seed
