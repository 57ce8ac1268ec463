"""The calls of the sweep kernels, which local moving, annealing and the Dask workers share."""

from typing import NamedTuple

import numpy as np

from graphcut._kernels.active import ActiveList, ActiveSet
from graphcut._kernels.csr import CSR, Floats, Links
from graphcut._kernels.parts import AnyParts
from graphcut._kernels.rules import GainRule, Sums
from graphcut._kernels.subrounds import IN_CACHE, Proposals, Subrounds, sweep_in_subrounds
from graphcut._kernels.sweep import sweep
from graphcut._kernels.team import Team, teamwork
from graphcut._runtime.parallel import ARCS_PER_CALL
from graphcut._runtime.randomness import draw_seed
from graphcut.graph.adjacency import bandwidth
from graphcut.multilevel.context import Context

# A sweep over more arcs is shared among threads. On one thread that takes a fifth longer.
PARALLEL_ARCS = 700_000
_NO_LOSSES = np.zeros(0)
_ARCS_PER_VISIT = 8  # what a visit costs beside its arcs
# A sub-round visits about this many arcs, and a pass has at least that many sub-rounds.
_SUBROUND_ARCS, _LEAST_SUBROUNDS = 150_000, 32
_LEAST_LIST_SUBROUNDS = 7  # a list is short, and more would leave the threads too little to share
# A chunk, the least work that a thread takes on, has up to this many visits or that many arcs.
_CHUNK_VISITS, _CHUNK_ARCS = 64, 1500
# A sub-round takes every eighth node of a window. A shorter stride reads memory faster, and will do
# where only this share of the arcs stays within a window.
_STRIDE, _SHORT_STRIDE, _FEW_ARCS = 8, 3, 0.15
# A sub-round is busy if this share of its nodes move, or enough that a node has that many
# neighbours who do. Nearly every node then needs another visit.
_BUSY, _BUSY_NEIGHBOURS = 0.3, 15


class Schedule(NamedTuple):
    """For each pass, the temperature and the balance penalty: the price of squared overload."""

    temperatures: Floats
    penalties: Floats
    loss_scale: Floats = _NO_LOSSES  # for each node, if any temperature is above 0

    @classmethod
    def greedy(cls, passes: int, penalty: float = 0.0) -> "Schedule":
        return cls(np.zeros(passes), np.full(passes, penalty))

    def only(self, steps: list[int]) -> "Schedule":
        return Schedule(self.temperatures[steps], self.penalties[steps], self.loss_scale)

    def hastened(self, first: int, haste: int = 1) -> "Schedule":
        """From the `first` step on: one in `haste` of the warm steps, and all the greedy ones."""
        steps = range(first, len(self.temperatures))
        greedy = [at for at in steps if not self.temperatures[at]]
        return self.only(sorted({*steps[::haste], *greedy}))


class Sweeper(NamedTuple):
    graph: CSR
    parts: AnyParts
    rule: GainRule  # the level's objective
    sums: Sums
    links: Links
    active: ActiveSet

    def run(self, schedule: Schedule, work: int, rng: np.random.Generator | None = None) -> int:
        """Make the passes, pausing in Python for Ctrl-C. `work` is as in `sweep`."""
        stride = 1 + ARCS_PER_CALL // (len(self.graph.indices) + 1)
        for first in range(0, len(schedule.temperatures), stride):
            work = sweep(
                graph=self.graph,
                parts=self.parts,
                rule=self.rule,
                sums=self.sums,
                links=self.links,
                active=self.active,
                work=work,
                temperatures=schedule.temperatures[first : first + stride],
                penalties=schedule.penalties[first : first + stride],
                loss_scale=schedule.loss_scale,
                seed=draw_seed(rng) if rng else 0,
            )
        return work

    def run_in_subrounds(self, schedule: Schedule, context: Context, listed: int = 0) -> None:
        """Make the passes on all threads, whose number changes nothing.

        An `ActiveList` starts with the first `listed` of its `next_nodes`, and drops none.
        """
        graph, parts, rule, sums, links, active = self
        if isinstance(active, ActiveList):
            active.nodes[:listed] = active.next_nodes[:listed]
        (subrounds, proposals), seed = _plan(graph, active, listed), draw_seed(context.rng)

        def take_part(thread: int, team: Team) -> int:
            return sweep_in_subrounds(
                graph=graph,
                parts=parts,
                rule=rule,
                sums=sums,
                links=context.workspace.of_thread(thread).links(len(links.weight)),
                active=active,
                temperatures=schedule.temperatures,
                penalties=schedule.penalties,
                loss_scale=schedule.loss_scale,
                seed=seed,
                subrounds=subrounds,
                proposals=proposals,
                team=team,
            )

        teamwork(take_part, most=len(proposals.counts) // 2 + 1)


def _plan(graph: CSR, active: ActiveSet, listed: int) -> tuple[Subrounds, Proposals]:
    """How a pass is divided, which does not depend on the threads."""
    degree = len(graph.indices) // graph.n_nodes + 1
    n_visits, least = len(active.nodes), _LEAST_SUBROUNDS
    busy = min(_BUSY, _BUSY_NEIGHBOURS / degree)
    if isinstance(active, ActiveList):  # it must hear of every move, so it is never busy
        n_visits, least, busy = listed, _LEAST_LIST_SUBROUNDS, 1
    visit_arcs = degree + _ARCS_PER_VISIT
    visits = min(n_visits // least, _SUBROUND_ARCS // visit_arcs)
    chunk_visits = min(_CHUNK_ARCS // visit_arcs + 1, _CHUNK_VISITS)
    n_chunks = visits // chunk_visits + 1
    is_scattered = graph.n_nodes > IN_CACHE and bandwidth(graph, 1 - _FEW_ARCS) > IN_CACHE // 2
    is_mixed = is_scattered and bandwidth(graph, _FEW_ARCS) > _SHORT_STRIDE * visits
    subrounds = Subrounds.of(
        visits=n_visits,
        work=listed,
        stride=_SHORT_STRIDE if is_mixed else _STRIDE,
        busy=int(busy * n_chunks * chunk_visits),
        is_scattered=is_scattered,
    )
    return subrounds, Proposals.of(n_chunks, chunk_visits, room=_CHUNK_ARCS)
