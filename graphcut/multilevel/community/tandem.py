"""The busy passes over a vast level, made by two sweeps at once.

Each has its own labels and sums, and takes every other stretch of the nodes. They swap their moves
after each stretch, so the result is the same whether one thread runs them or two.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from graphcut._kernels.csr import CSR, Indices
from graphcut._kernels.frontiers import Roster
from graphcut._kernels.handover import collect_slack, copy_moves
from graphcut._kernels.parts import AnyParts
from graphcut._kernels.rules import Rule
from graphcut._kernels.sweep import sweep
from graphcut._runtime.parallel import parallel_map

# A pass after fewer disturbances is too short to share.
_LULL = 10_000
# In more turns the sweeps know more of each other's moves, and wait longer for each other.
_TURNS = 4
_MAX_PASSES = 12
_ARCS_PER_VISIT = 8  # what a visit costs beside its arcs
_COLD = np.zeros(1)


class Sweeper(NamedTuple):
    """The first arguments of `sweep`."""

    graph: CSR
    parts: AnyParts
    rule: Rule
    roster: Roster

    def visit(self, nodes: Indices) -> int:
        """One pass over some nodes. Returns how many neighbours it disturbed."""
        roster = self.roster._replace(nodes=nodes)
        return sweep(*self[:3], roster, len(nodes), self.rule.node_mass, _COLD, _COLD, 0)


def sweep_in_tandem(first: Sweeper, second: Sweeper) -> int:
    """Make passes while they keep two threads busy. Returns how many neighbours the last disturbed.

    `second` must start with no slack. `first` ends with all that both know.
    """
    pair, stretches = (first, second), _stretches(first.graph, first.roster.nodes)

    def visit(side: int, turn: int) -> int:
        return pair[side].visit(stretches[2 * turn + side])

    def catch_up(side: int, turn: int) -> None:
        own, other = pair[side], pair[1 - side]
        copy_moves(stretches[2 * turn + 1 - side], other.parts.labels, own.parts.labels, own.rule)
        coming = stretches[2 * ((turn + 1) % _TURNS) + side]
        collect_slack(coming, other.roster.slack, own.roster.slack)

    collect_slack(stretches[1], first.roster.slack, second.roster.slack)
    for _ in range(_MAX_PASSES):
        disturbed = 0
        for turn in range(_TURNS):
            disturbed += sum(parallel_map(partial(visit, turn=turn), (0, 1)))
            parallel_map(partial(catch_up, turn=turn), (0, 1))
        if disturbed <= max(first.roster.calm, _LULL):
            break
    first.roster.slack[:] += second.roster.slack
    return disturbed


def _stretches(graph: CSR, order: Indices) -> list[Indices]:
    """`order` cut into two stretches per turn, all of like work to judge by a sample."""
    step = len(order) // 2000 + 1
    sample = order[::step].astype(np.intp)
    work = (graph.indptr[sample + 1] - graph.indptr[sample] + _ARCS_PER_VISIT).cumsum()
    return np.split(
        order, step * work.searchsorted(np.arange(1, 2 * _TURNS) * work[-1] / 2 / _TURNS)
    )
