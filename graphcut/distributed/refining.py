"""Improve a cut of a level that lies in blocks.

A wide boundary anneals on the blocks. On the finest level, or if the boundary is thin, the band of
nodes most in doubt comes to the client, where the rest of each part is one fixed node and the
bounds are met exactly.
"""

from functools import partial
from typing import NamedTuple

import numpy as np

from graphcut._kernels.csr import Flags, Floats, Indices
from graphcut._kernels.parts import Parts
from graphcut._kernels.rules import Quadratic, Ratio
from graphcut._kernels.sweep import sweep
from graphcut._runtime.progress import announce
from graphcut.distributed.blocks import budget
from graphcut.distributed.levels import BlockLevel
from graphcut.distributed.sweeping import Turn, share_moved, sweep_blocks, wave_width
from graphcut.distributed.tasks import keep, shared
from graphcut.graph import adjacency
from graphcut.graph.adjacency import quotients
from graphcut.multilevel.coarsen import Level, lift
from graphcut.multilevel.goals import Goal, Scored
from graphcut.multilevel.hierarchy import Effort, Hierarchy
from graphcut.multilevel.refinement import HOT, stiffening
from graphcut.multilevel.search import improve

_COLD_SWEEPS = 2
_BAND_HOPS = 4
# Once a sweep moves less than this share of the arcs, the rest is left to the band.
_FROZEN = 0.005


class _Nodes(NamedTuple):
    """What annealing needs to know of each node."""

    mass: Floats
    load: Floats
    cut: Floats
    heat: Floats

    def totals(self, labels: Indices, k: int) -> list[Floats]:
        """The mass, the load and the members of each part."""
        sums = [adjacency.totals(labels, values, k) for values in (self.mass, self.load)]
        return [*sums, np.bincount(labels, minlength=k).astype(float)]


def refine(
    level: BlockLevel, goal: Goal, labels: Indices, effort: Effort, rng: np.random.Generator
) -> Scored:
    """A better cut near this one. As in memory, a coarse level's score is an estimate."""
    leaving = level.graph.tally(labels)[1]
    if wide := level.graph.row_lengths.sum(where=leaving > 0) > budget():
        labels, leaving = _anneal(level, goal, labels, leaving, effort.sweeps // 2, rng)
        if level.coarse:
            return Scored(0.0, _cost(level, goal, labels, leaving), labels)
    announce(f"refining the boundary of {level.n_nodes:,} nodes")
    band, places = level.excerpt(_band(level, goal, labels, leaving), labels)
    best = Hierarchy(band, [], effort, rng).descend(goal, [lift(labels, *places)])
    if not wide:  # single moves cannot straighten a long, thin boundary
        best = improve(band, goal, best.labels, effort, rng)
    return best._replace(labels=best.labels.take(places.labels))


def _anneal(
    level: BlockLevel,
    goal: Goal,
    labels: Indices,
    leaving: Floats,
    sweeps: int,
    rng: np.random.Generator,
) -> tuple[Indices, Floats]:
    """Sweep the blocks while they cool. Returns the labels and the weight that leaves each node."""
    temperatures = np.append(np.linspace(HOT, 0, sweeps, endpoint=False), np.zeros(_COLD_SWEEPS))
    stiffnesses = stiffening(level, goal, 1 - temperatures / HOT)
    (nodes,) = keep([shared(_Nodes(level.mass, level.load, level.node_cut, level.heat))])
    start, width = (labels, leaving), wave_width(level.graph)
    for number, schedule in enumerate(zip(temperatures, stiffnesses, strict=True)):
        announce(f"refining {level.n_nodes:,} nodes, sweep {number + 1} of {len(temperatures)}")
        move = partial(_anneal_rows, goal, _ratios(level, goal, labels, leaving), schedule, width)
        before, labels = labels, sweep_blocks(level.graph, labels, goal.k, nodes, move, rng)
        frozen = share_moved(level.graph, before, labels) < _FROZEN
        if goal.ratio or frozen or number + 1 == len(temperatures):
            leaving = level.graph.tally(labels)[1]
        if frozen:
            break
    return min(start, (labels, leaving), key=lambda state: _cost(level, goal, *state))


def _ratios(level: Level, goal: Goal, labels: Indices, leaving: Floats) -> Floats:
    return quotients(*(adjacency.totals(labels, sums, goal.k) for sums in (leaving, level.mass)))


def _cost(level: Level, goal: Goal, labels: Indices, leaving: Floats) -> float:
    """The objective, raised by a guess at what mending overload costs."""
    value = (_ratios(level, goal, labels, leaving) if goal.ratio else leaving).sum()
    load = adjacency.totals(labels, level.load, goal.k)
    return float(value * (1 + 3 * np.abs(goal.overloads(load)).sum() / load.sum()))


def _anneal_rows(
    goal: Goal, ratios: Floats, schedule: tuple[float, float], width: int, turn: Turn, nodes: _Nodes
) -> None:
    """`width` blocks move at once, so each may use only that share of a part's room and members."""
    own, (mass, load, members) = _Nodes(*(values[turn.rows] for values in nodes)), turn.totals
    lower, upper = (load + (bound - load) / width for bound in (goal.lower, goal.upper))
    pinned, members = np.zeros(len(own.load), np.bool_), 1 + (members - 1) // width
    parts = Parts(turn.labels, pinned, own.load, load, lower, upper, members, 1)
    ratio = Ratio(own.mass, own.cut, mass, ratios * mass)
    rule = ratio if goal.ratio else Quadratic(own.mass, mass, 0.0)
    visits, (temperature, stiffness) = turn.roster(turn.labels), schedule
    one_pass = np.array([temperature]), np.array([stiffness * width])
    sweep(turn.graph, parts, rule, visits, len(visits.nodes), own.heat, *one_pass, turn.seed)


def _band(level: BlockLevel, goal: Goal, labels: Indices, leaving: Floats) -> Flags:
    """The nodes nearest to another part that fit the budget, and more of any overfull part."""
    lengths, doubt = level.graph.row_lengths, quotients(leaving, level.node_cut)
    doubt[doubt == 0] = -np.inf
    for hop in range(1, _BAND_HOPS + 1):
        reached = np.isfinite(doubt)
        if lengths[reached].sum() >= budget():
            break
        doubt[~reached & (level.graph.tally(reached.astype(np.uint32))[1] > 0)] = -hop
    order = np.argsort(-doubt.astype(np.float32), kind="stable")
    band = level.first_that_fit(order) & np.isfinite(doubt)
    excess = adjacency.totals(labels, level.load * ~band, goal.k) - goal.upper
    for part in np.flatnonzero(excess > 0):
        rest = order[((labels == part) & ~band)[order]]
        band[rest[: level.load[rest].cumsum().searchsorted(excess[part]) + 1]] = True
    return band
