"""Deterministic parallel local moving, in sub-rounds as in Mt-KaHyPar.

In a sub-round, any number of threads choose the moves of some nodes against frozen labels. One
thread then makes, in a fixed order, those that still pay. Which nodes share a sub-round depends on
the seed alone: a window of the visiting order is cut into chunks, and each gives every seventh or
eighth node. So neighbours seldom move at once, and the window stays in the cache.
"""

from typing import NamedTuple

import numpy as np

from graphcut._kernels.active import ActiveOrder
from graphcut._kernels.chance import advance, exponential, scrambled
from graphcut._kernels.csr import CSR, Floats, Indices, Integers, Links
from graphcut._kernels.jit import inlined, lean_kernel, record
from graphcut._kernels.parts import AnyParts
from graphcut._kernels.prefetch import prefetch_neighbours, prefetch_parts, prefetch_row
from graphcut._kernels.rules import GainRule, Move, Sums
from graphcut._kernels.sweep import activate_around, choose_move, is_due, pays
from graphcut._kernels.team import NO_TASK, SERIAL, Team

# The stride is this or one less, in turns. Neighbours that trade places in one pass then cannot
# do so again in the next.
_STRIDE = 8
# The data of this many nodes or parts fit in the processor's cache.
IN_CACHE = 1 << 17
# The entries of `Subrounds.progress`. Margins are out of date in the passes before `_TRUSTED_FROM`.
_PASS, _SUBROUND, _WORK, _TRUSTED_FROM = range(4)


@record
class Subrounds(NamedTuple):
    """The moves of a sub-round. Each chunk has `visits` slots, and fills as many as `counts` says.

    With more than `busy` moves in a sub-round, visiting every node again is cheaper than updating
    the margins.
    """

    nodes: Indices
    targets: Indices
    to_source: Floats
    to_target: Floats
    accepted_loss: Floats
    counts: Indices
    visits: int
    busy: int
    is_scattered: bool  # whether neighbours lie so far apart that prefetching pays
    progress: Integers

    @classmethod
    def of(cls, n_chunks: int, visits: int, busy_share: float, is_scattered: bool) -> "Subrounds":
        slots = n_chunks * visits
        return cls(
            nodes=np.empty(slots, np.uint32),
            targets=np.empty(slots, np.uint32),
            to_source=np.empty(slots),
            to_target=np.empty(slots),
            accepted_loss=np.empty(slots),
            counts=np.empty(n_chunks, np.uint32),
            visits=visits,
            busy=int(busy_share * slots),
            is_scattered=is_scattered,
            progress=np.zeros(4, np.intp),
        )

    def propose(self, slot: np.uint64, move: Move, accepted_loss: float) -> None:
        self.nodes[slot], self.targets[slot] = move.node, move.target
        self.to_source[slot], self.to_target[slot] = move.to_source, move.to_target
        self.accepted_loss[slot] = accepted_loss


@lean_kernel
def sweep_in_subrounds(
    graph: CSR,
    parts: AnyParts,
    rule: GainRule,
    sums: Sums,
    links: Links,
    active: ActiveOrder,
    temperatures: Floats,
    penalties: Floats,
    loss_scale: Floats,
    seed: int,
    subrounds: Subrounds,
    team: Team,
) -> None:
    """One thread's share of the passes that `sweep` would make. Only `links` is its own."""
    progress, n_chunks, n = subrounds.progress, len(subrounds.counts), len(active.nodes)
    for _ in range(team.turn):
        task = team.claim()
        if task == NO_TASK:
            return
        step, goes_on = progress[_PASS], True
        temperature, penalty, stride = temperatures[step], penalties[step], _STRIDE - step % 2
        window, phase = progress[_SUBROUND] // stride, progress[_SUBROUND] % stride
        length, doubt = stride * subrounds.visits, np.inf if step < progress[_TRUSTED_FROM] else 0.0
        if task == SERIAL:
            _commit(graph, parts, rule, sums, active, penalty, subrounds)
            progress[_SUBROUND] += 1
            if phase == stride - 1 and (window + 1) * n_chunks * length >= n:
                is_lively = temperature > 0 or progress[_WORK] > active.tolerance
                goes_on = is_lively and step + 1 < len(temperatures)
                progress[_PASS], progress[_SUBROUND], progress[_WORK] = step + 1, 0, 0
        else:
            for chunk in range(task, n_chunks, team.width):
                start = (window * n_chunks + chunk) * length
                chance = scrambled(seed + (step << 32) + start)
                first = start + (phase + np.int64(chance >> np.uint64(33))) % stride
                state, count = scrambled(np.int64(chance) + phase), 0
                for position in range(first, min(start + length, n), stride):
                    node, loss = active.nodes[np.uint64(position)], 0.0
                    if temperature:
                        state = advance(state)
                        loss = temperature * loss_scale[node] * exponential(state)
                    if is_due(parts, active.margin[node] - doubt, node, loss, penalty):
                        ahead = np.uint64(min(position + 6 * stride, n - 1))
                        prefetch_row(graph, active.nodes[ahead])
                        if subrounds.is_scattered:
                            _prefetch(graph, parts, sums, links, active, position, stride, doubt)
                        move, moves, _ = choose_move(
                            graph, parts, rule, sums, links, active, node, loss, penalty
                        )
                        subrounds.propose(np.uint64(chunk * subrounds.visits + count), move, loss)
                        count += moves
                subrounds.counts[chunk] = count
        team.finish(task, goes_on)


@inlined
def _commit(
    graph: CSR,
    parts: AnyParts,
    rule: GainRule,
    sums: Sums,
    active: ActiveOrder,
    penalty: float,
    subrounds: Subrounds,
) -> None:
    """Make the moves that still pay, at the parts' present sums and loads."""
    proposed = work = 0
    for count in subrounds.counts:
        proposed += count
    is_busy, labels = proposed > subrounds.busy, parts.labels
    for chunk in range(len(subrounds.counts)):
        first = np.uint64(chunk * subrounds.visits)
        stop = first + subrounds.counts[chunk]
        for slot in range(first, stop):
            node, target = subrounds.nodes[slot], subrounds.targets[slot]
            source = labels[node]
            move = Move(node, source, target, subrounds.to_source[slot], subrounds.to_target[slot])
            gain = rule.gain(sums, move) + subrounds.accepted_loss[slot]
            if penalty:
                rise = parts.overload_rise(source, node, -1) + parts.overload_rise(target, node, 1)
                gain -= penalty * rise
            if not (pays(move, gain) and parts.may_leave(node)):
                active.margin[node] = 0
                continue
            parts.assign(node, target)
            rule.update(sums, move)
            if is_busy:
                work += int(np.int64(graph.indptr[node + 1] - graph.indptr[node]))
            else:
                if subrounds.is_scattered and slot + np.uint64(1) < stop:
                    prefetch_neighbours(graph, subrounds.nodes[slot + np.uint64(1)], active.margin)
                work = activate_around(graph, labels, active, move, work)
    subrounds.progress[_WORK] += work
    if is_busy:
        subrounds.progress[_TRUSTED_FROM] = subrounds.progress[_PASS] + 2


@inlined
def _prefetch(
    graph: CSR,
    parts: AnyParts,
    sums: Sums,
    links: Links,
    active: ActiveOrder,
    position: int,
    stride: int,
    doubt: float,
) -> None:
    """Start loading what the next visits will read, if they look likely to happen."""
    nodes, last = active.nodes, len(active.nodes) - 1
    later = nodes[np.uint64(min(position + 3 * stride, last))]
    if active.margin[later] <= doubt:
        prefetch_neighbours(graph, later, parts.labels)
    if len(sums[0]) > IN_CACHE:
        following = nodes[np.uint64(min(position + stride, last))]
        if active.margin[following] <= doubt:
            prefetch_parts(graph, following, parts.labels, links.weight, sums[0])
