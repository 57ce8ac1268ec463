"""Breadth-first search by a team. The queue ends as one thread would have filled it.

The threads list the unreached neighbours of a stretch of the queue, which is where the time goes.
One thread then appends those that no earlier node has brought.
"""

from typing import NamedTuple

import numpy as np

from graphcut._kernels.connectivity import REACHED
from graphcut._kernels.csr import CSR, Indices, Integers
from graphcut._kernels.jit import inlined, lean_kernel, record
from graphcut._kernels.prefetch import LOOKAHEAD, prefetch_row
from graphcut._kernels.team import NO_TASK, SERIAL, Team

# A step takes up to this many nodes of the queue. Fewer than that many are left to one thread.
_MOST_NODES, _FEWEST_NODES = 1 << 14, 128


@record
class Frontier(NamedTuple):
    """The queue from `ends[0]` to `ends[1]`, and what each task has found from its share of it."""

    queue: Indices
    hops: Indices
    ends: Integers
    found: Indices  # `room` slots for each task
    found_hops: Indices
    room: int  # more than any node has neighbours
    counts: Integers
    stops: Integers  # where in the queue each task ended, early if it ran out of room

    def share(self, task: int, width: int) -> int:
        """Where in the queue this task begins."""
        head, tail = self.ends[0], self.ends[1]
        return int(head + min(tail - head, _MOST_NODES) * task // width)


@lean_kernel
def flood_parts(
    graph: CSR, labels: Indices, parts: Indices, unreached: Indices, frontier: Frontier, team: Team
) -> int:
    """Reach what the queued nodes can within their parts. `parts` marks that in a copy of `labels`.

    `unreached` counts down each part's nodes.
    """
    ends = frontier.ends
    for done in range(team.turn):
        task = team.claim()
        if task == NO_TASK:
            return done
        if task == SERIAL:
            head = ends[0]
            for share in range(team.width):
                if head == frontier.share(share, team.width):
                    head = frontier.stops[share]
                else:
                    frontier.counts[share] = 0
            for share in range(team.width):
                _append(parts, unreached, frontier, share)
            while 0 < ends[1] - head < _FEWEST_NODES:
                _look_around(graph, labels, parts, unreached, frontier, 0, head, ends[1])
                _append(parts, unreached, frontier, 0)
                head = frontier.stops[0]
            ends[0] = head
        else:
            start, stop = frontier.share(task, team.width), frontier.share(task + 1, team.width)
            _look_around(graph, labels, parts, unreached, frontier, task, start, stop)
        team.finish(task, ends[0] < ends[1])
    return team.turn


@inlined
def _look_around(
    graph: CSR,
    labels: Indices,
    parts: Indices,
    unreached: Indices,
    frontier: Frontier,
    task: int,
    start: int,
    stop: int,
) -> None:
    first = slot = np.uint64(task * frontier.room)
    position, end, one = np.uint64(start), np.uint64(stop), np.uint64(1)
    while position < end:
        prefetch_row(graph, frontier.queue[min(position + LOOKAHEAD, end - one)])
        node, depth = frontier.queue[position], frontier.hops[position] + 1
        part, row = labels[node], graph.indptr[node]
        row_end = graph.indptr[node + 1] if unreached[part] else row
        if slot - first + row_end - row >= frontier.room:
            break
        for edge in range(row, row_end):
            frontier.found[slot], frontier.found_hops[slot] = graph.indices[edge], depth
            slot += np.uint64(parts[graph.indices[edge]] == part)
        position += one
    frontier.counts[task], frontier.stops[task] = slot - first, position


@inlined
def _append(parts: Indices, unreached: Indices, frontier: Frontier, task: int) -> None:
    tail, first = np.uint64(frontier.ends[1]), task * frontier.room
    for slot in range(np.uint64(first), np.uint64(first + frontier.counts[task])):
        node = frontier.found[slot]
        part = parts[node]
        if part != REACHED:
            frontier.queue[tail], frontier.hops[tail] = node, frontier.found_hops[slot]
            parts[node], tail = REACHED, tail + np.uint64(1)
            unreached[part] -= 1
    frontier.ends[1] = tail


@lean_kernel
def count_members(labels: Indices, firsts: Indices, sizes: Indices) -> None:
    """Each part's first node, and its size added to `sizes`."""
    for node in range(len(labels) - 1, -1, -1):
        firsts[labels[node]] = node
        sizes[labels[node]] += 1
