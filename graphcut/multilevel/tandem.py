"""Parallel local moving: two sweeps make the busy passes over a large level at once.

Each has its own labels and sums, and takes every other stretch of the nodes. They swap their moves
after each stretch, so the result is the same whether one thread runs them or two.
"""

from functools import partial

import numpy as np

from graphcut._kernels.csr import CSR, Indices
from graphcut._kernels.handover import copy_moves, take_margins
from graphcut._runtime.parallel import parallel_map
from graphcut.multilevel.sweeper import Schedule, Sweeper

# After a pass that activates fewer neighbours than this, one thread is faster.
_LEAST_WORK = 10_000
# In more turns the sweeps know more of each other's moves, and wait longer for each other.
_TURNS = 4
# Two sweeps can undo each other's moves for ever, so one finishes alone after this many passes.
_MAX_PASSES = 12
_ARCS_PER_VISIT = 8  # what a visit costs beside its arcs
_SAMPLE = 2000  # the nodes by which the work in a stretch is judged


def sweep_in_tandem(first: Sweeper, second: Sweeper, order: Indices, least_work: int) -> int:
    """Make passes while they keep two threads busy. `first` ends with all that both know."""
    pair, stretches = (first, second), _stretches(first.graph, order)

    def visit(side: int, turn: int) -> int:
        active = pair[side].active._replace(nodes=stretches[2 * turn + side])
        return pair[side]._replace(active=active).run(Schedule.greedy(1), work=least_work + 1)

    def catch_up(side: int, turn: int) -> None:
        own, other = pair[side], pair[1 - side]
        visited = stretches[2 * turn + 1 - side]
        copy_moves(own.graph, visited, other.parts.labels, own.parts.labels, own.rule, own.sums)
        coming = stretches[2 * ((turn + 1) % _TURNS) + side]
        take_margins(coming, theirs=other.active.margin, ours=own.active.margin)

    for _ in range(_MAX_PASSES):
        work = 0
        for turn in range(_TURNS):
            work += sum(parallel_map(partial(visit, turn=turn), (0, 1)))
            parallel_map(partial(catch_up, turn=turn), (0, 1))
        if work <= max(least_work, _LEAST_WORK):
            break
    first.active.margin[:] += second.active.margin
    return work


def _stretches(graph: CSR, order: Indices) -> list[Indices]:
    """`order` cut into two stretches per turn, all of like work."""
    step = len(order) // _SAMPLE + 1
    sample = order[::step].astype(np.intp)
    work = (graph.indptr[sample + 1] - graph.indptr[sample] + _ARCS_PER_VISIT).cumsum()
    marks = np.arange(1, 2 * _TURNS) * work[-1] / 2 / _TURNS
    return np.split(order, step * work.searchsorted(marks))
