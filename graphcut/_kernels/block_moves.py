"""Move nodes between the blocks of a block model.

A move changes the counts between its two blocks and every block that the node has an edge to, and
the best block may hold none of its neighbours. So this is no `gain` for the shared sweep.
"""

import math
from typing import Any, NamedTuple

import numpy as np

from graphcut._kernels.chance import advance, exponential, scrambled, uniform
from graphcut._kernels.combinatorics import Logarithms
from graphcut._kernels.csr import CSR, Floats, Indices, Links, gather_links
from graphcut._kernels.jit import inline_methods, inlined, lean_kernel, record
from graphcut._kernels.sparse_counts import SparseCounts

# What a visit does: move the node if that pays, only note its best other block, or move it there.
IMPROVE, SURVEY, MERGE = range(3)
_LOG_2 = math.log(2)


@record
class Totals(NamedTuple):
    """Of each node, or of each block. A node may stand for many of the input."""

    n_members: Floats
    out_degrees: Floats
    in_degrees: Floats


@inline_methods
class Blocks(NamedTuple):
    """A partition with all its counts.

    A node's `links` have a column for its edges to each block, one for its arcs from each block,
    and one for its members of each degree. `counts` has a row of their sums for each block, without
    the edges `within` it.
    """

    outgoing: CSR
    incoming: CSR  # without direction it has no arcs
    degree_counts: CSR
    directed: bool
    nodes: Totals
    blocks: Totals
    labels: Indices
    in_columns: Indices  # the labels plus the number of blocks
    degree_columns: Indices
    counts: SparseCounts
    within: Floats
    block_costs: Floats  # what `_block_cost` gives for each block as it is
    links: Links


@inlined
def _signed(number: Any) -> int:
    """One type for all positions, since Numba makes floats where signed and unsigned ones mix."""
    return int(np.int64(number))


@inlined
def _gather(state: Blocks, node: int) -> int:
    """Fill `links`. The first two columns listed are those of the node's own block."""
    link, linked = state.links
    linked[0], linked[1] = state.labels[node], state.in_columns[node]
    link[linked[0]] = link[linked[1]] = 1  # or they would be listed again
    count = gather_links(state.outgoing, node, state.labels, link, linked, 2)
    count = gather_links(state.incoming, node, state.in_columns, link, linked, count)
    count = gather_links(state.degree_counts, node, state.degree_columns, link, linked, count)
    link[linked[0]] -= 1
    link[linked[1]] -= 1
    return count


@inlined
def _block_cost(state: Blocks, logs: Logarithms, block: int, node: int, sign: float) -> float:
    """The terms of one block alone, with the gathered node added (1), taken out (−1) or not (0)."""
    link, n_blocks = state.links.weight, len(state.within)
    inner = link[block] + link[n_blocks + block] + state.outgoing.loops[node]
    within = state.within[block] + sign * inner
    size = state.blocks.n_members[block] + sign * state.nodes.n_members[node]
    cost = logs.log_factorial(size) if state.directed else -_LOG_2 * within
    for side in range(1 + state.directed):
        degree = state.nodes.in_degrees[node] if side else state.nodes.out_degrees[node]
        total = state.blocks.in_degrees[block] if side else state.blocks.out_degrees[block]
        total += sign * degree
        cost += logs.log_factorial(total) + logs.log_partitions(total, size)
    return cost - logs.log_factorial(within)


@inlined
def _change(state: Blocks, logs: Logarithms, node: int, n_links: int, block: int) -> float:
    """The nats added if the gathered node leaves this block, or then joins this other one."""
    link, linked = state.links
    n_blocks, row = len(state.within), block * len(link)
    sign = -1.0 if block == state.labels[node] else 1.0
    change: float = _block_cost(state, logs, block, node, sign) - state.block_costs[block]
    for slot in range(np.uint64(2), np.uint64(n_links)):
        count = state.counts.count_at(row + _signed(linked[slot]))
        change += logs.log_factorial(count) - logs.log_factorial(count + sign * link[linked[slot]])
    if sign < 0:
        return change
    for side in range(1 + state.directed):
        # The loop took the edges to this block for edges between blocks.
        change += logs.log_factorial(link[side * n_blocks + block])
        # Those no longer run between the two blocks, and the edges to its former block now do.
        count = state.counts.count_at(row + _signed(linked[side]))
        count -= link[(state.directed - side) * n_blocks + block]
        change += logs.log_factorial(count) - logs.log_factorial(count + link[linked[side]])
    return change


@inlined
def _shift(state: Blocks, logs: Logarithms, node: int, n_links: int, block: int) -> None:
    """Take the gathered node from this block if it is its own, or else add it."""
    link, linked = state.links
    n_blocks, sign = len(state.within), -1.0 if block == state.labels[node] else 1.0
    state.block_costs[block] = _block_cost(state, logs, block, node, sign)
    state.within[block] += sign * state.outgoing.loops[node]
    for slot in range(n_links):
        column, amount = _signed(linked[slot]), sign * link[linked[slot]]
        side = int(column >= n_blocks)
        other = column - side * n_blocks
        if other == block:
            state.within[block] += amount
        elif amount:
            key = block * len(link) + column
            for _ in range(1 + (other < n_blocks)):  # an edge counts in the rows of both its ends
                state.counts.increase(key, amount)
                key = other * len(link) + (state.directed - side) * n_blocks + block
    state.blocks.n_members[block] += sign * state.nodes.n_members[node]
    state.blocks.out_degrees[block] += sign * state.nodes.out_degrees[node]
    state.blocks.in_degrees[block] += sign * state.nodes.in_degrees[node]


@lean_kernel
def count_blocks(state: Blocks, logs: Logarithms) -> None:
    """Fill `counts` and `within`, which come zeroed, and `block_costs`."""
    link, linked = state.links
    for node in range(len(state.labels)):
        block, n_links = _signed(state.labels[node]), _gather(state, node)
        state.within[block] += (link[linked[0]] + link[linked[1]]) / 2 + state.outgoing.loops[node]
        for slot in range(n_links):
            if slot > 1:
                state.counts.increase(block * len(link) + linked[slot], link[linked[slot]])
            link[linked[slot]] = 0
    for block in range(len(state.within)):
        state.block_costs[block] = _block_cost(state, logs, block, 0, 0.0)


@inlined
def _step(state: Blocks, running: Floats, node: int, chance: float) -> int:
    """A neighbour, drawn by weight. `running` is as in `Choices`."""
    out, into = state.outgoing, state.incoming
    n_out, n_in = out.indptr[node + 1] - out.indptr[node], into.indptr[node + 1] - into.indptr[node]
    if not n_out + n_in:
        return node
    place = chance * (n_out + n_in)
    is_in = place >= n_out
    arcs, first, length = (into, len(out.indices), n_in) if is_in else (out, 0, n_out)
    place -= is_in * n_out
    low = _signed(arcs.indptr[node])
    if not len(running):
        return _signed(arcs.indices[low + _signed(place)])
    start, left = running[first + low], _signed(length)
    mark = start + place / length * (running[first + low + left] - start)
    while left > 1:
        low += (left >> 1) * (running[first + low + (left >> 1)] <= mark)
        left -= left >> 1
    return _signed(arcs.indices[low])


@record
class Choices(NamedTuple):
    """Which blocks a node considers, and the best that it has seen."""

    kinds: Indices  # a node joins only nodes of its kind
    running: Floats  # the weight before each arc, outgoing and then incoming; empty if unweighted
    partners: Indices  # for each node, a member of the best other block
    losses: Floats  # and the nats that joining it would add
    seen: Indices  # scratch for each block: the last visit that considered it


@lean_kernel
def visit_nodes(
    state: Blocks,
    logs: Logarithms,
    choices: Choices,
    order: Indices,
    mode: int,
    tries: int,
    temperature: float,
    most_moves: int,
    seed: int,
) -> int:
    """Offer each node the blocks of its partner and of `tries` other nodes.

    Those are in turn a neighbour, a neighbour's neighbour, and any node. Only `MERGE` empties a
    block, and it moves only nodes that are alone. Returns the number of moves. Losses leave out the
    prior for the number of blocks.
    """
    link, linked = state.links
    labels, chance, moves = state.labels, scrambled(seed), 0
    choices.seen[:] = 0
    for visit in range(1, len(order) + 1):
        node = _signed(order[visit - 1])
        source = _signed(labels[node])
        is_alone = state.blocks.n_members[source] == state.nodes.n_members[node]
        if mode != SURVEY and is_alone == (mode == IMPROVE):
            continue
        choices.seen[source] = visit
        n_links, best, lowest, leaving = 0, source, np.inf, 0.0
        other = _signed(choices.partners[node])
        for attempt in range(tries + 2):
            chance = advance(chance)
            if attempt > tries:  # its own block comes last, and only if there is a rival
                if best == source:
                    break
                other = node
            elif attempt % 5 == 0 and attempt:
                other = _signed(uniform(chance) * len(labels))
            elif attempt:
                other = _step(
                    state, choices.running, node if attempt % 5 % 2 else other, uniform(chance)
                )
            block = _signed(labels[other])
            if attempt <= tries and (
                choices.seen[block] == visit or choices.kinds[other] != choices.kinds[node]
            ):
                continue
            choices.seen[block] = visit
            n_links = n_links or _gather(state, node)
            cost = _change(state, logs, node, n_links, block)
            if block == source:
                leaving = cost
            elif cost < lowest:
                best, lowest, choices.partners[node] = block, cost, other
        loss = choices.losses[node] = lowest + leaving
        bar = np.inf if mode == MERGE else temperature * exponential(chance) - 1e-7
        if mode != SURVEY and loss < bar:
            for block in source, best:
                _shift(state, logs, node, n_links, block)
            labels[node], state.in_columns[node] = best, best + len(choices.seen)
            moves += 1
        for slot in range(n_links):
            link[linked[slot]] = 0
        if moves == most_moves:
            break
    return moves
