"""The sweep on Dask: one pass of local moving over all blocks, in waves.

The blocks of a wave move side by side, and see the moves of all earlier waves. Were all to move at
once, neighbours would keep trading places.
"""

from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphcut._kernels.active import ActiveOrder
from graphcut._kernels.csr import Floats, Indices, Links
from graphcut._kernels.parts import AnyParts, BoundedParts, OpenParts
from graphcut._kernels.rules import Sums
from graphcut._runtime.progress import announce
from graphcut._runtime.randomness import draw_seed
from graphcut.distributed.blocks import Blocks
from graphcut.distributed.rows import Block
from graphcut.distributed.tasks import Remote, fetch, keep, shared, task
from graphcut.graph import adjacency
from graphcut.multilevel.bounds import Bounds
from graphcut.multilevel.context import Context
from graphcut.multilevel.level import Level, Parts
from graphcut.multilevel.local_moving import visiting_order
from graphcut.multilevel.ranges import share_of_room
from graphcut.multilevel.sweeper import Schedule, Sweeper
from graphcut.objectives.protocol import Objective
from graphcut.objectives.quadratic import Quadratic

_WAVES = 4  # more would see more of each other's moves, but keep fewer workers busy
# A sweep of the cluster is dear, so local moving ends after this many.
_MAX_SWEEPS = 12

_Moves = list[tuple[slice, NDArray[Any]]]


class _Job(NamedTuple):
    """What the workers need of a level for all its sweeps. It travels once."""

    objective: Objective
    load: Floats
    bounds: Bounds
    schedule: Schedule
    width: int  # how many blocks move at once


@dataclass
class _Standing:
    """The partition between two waves. Until the sweep ends, a part's cut follows its mass.

    Dask weighs a tuple but not this class, and so sends it to the blocks, not them to it.
    """

    labels: NDArray[Any]
    count: int
    cut_per_mass: Floats | None
    cut: Floats = field(default_factory=lambda: np.empty(0))
    sums: Sums = ()
    loads_and_members: tuple[Floats, ...] = ()

    def totals(self, values: Floats) -> Floats:
        return adjacency.totals(self.labels.astype(np.uint32, copy=False), values, self.count)


def blocks_of(level: Level) -> Blocks:
    assert isinstance(level.edges, Blocks)
    return level.edges


def move_nodes(start: Parts, context: Context, tolerance: float) -> Parts:
    """As in memory: move nodes until those that do hold at most `tolerance` of the arcs."""
    return sweep(start, Schedule.greedy(_MAX_SWEEPS), context, tolerance)


def sweep(parts: Parts, schedule: Schedule, context: Context, tolerance: float) -> Parts:
    """A sweep for each step of the schedule, until the movers hold `tolerance` of the arcs."""
    level, blocks = parts.level, blocks_of(parts.level)
    width, objective = -(-len(blocks.handles) // _WAVES), level.objective
    (job,) = keep([shared(_Job(objective, level.load, level.loose_bounds, schedule, width))])
    for step in range(len(schedule.temperatures)):
        announce(f"moving {level.n_nodes:,} nodes, sweep {step + 1}")
        count = parts.count + level.is_signed * level.n_nodes  # with empty ones to escape to
        needs_cut = not isinstance(objective, Quadratic)
        ratios = adjacency.quotients(parts.cut, parts.totals(level.mass)) if needs_cut else None
        narrow = parts.labels.astype(np.min_scalar_type(count - 1))
        standing = shared(_Standing(narrow, count, ratios))
        moves: list[Remote] = []
        for wave in _waves(blocks, width, context.rng):
            standing = task(_after, standing, moves, job)
            turn = standing, job, step, level.is_signed
            moves = [task(_sweep_block, block, *turn, draw_seed(context.rng)) for block in wave]
        labels: Indices = fetch([task(_moved, standing, moves)])[0].astype(np.uint32)
        moved = blocks.row_lengths.sum(where=labels != parts.labels)
        keeps_count = level.bounds.keeps_count
        parts = Parts(level, labels, count) if keeps_count else level.parts(labels, count)
        if moved <= tolerance * level.n_arcs:
            break
    return parts


def _waves(blocks: Blocks, width: int, rng: np.random.Generator) -> list[list[Remote]]:
    """Dask gives a worker consecutive blocks, so each wave takes one of every few in a row."""
    waves = rng.permuted(np.arange(width * _WAVES).reshape(-1, _WAVES), axis=1).T
    return [[blocks.handles[b] for b in wave if b < len(blocks.handles)] for wave in waves]


def _moved(standing: _Standing, moves: _Moves) -> NDArray[Any]:
    labels = standing.labels.copy()  # other tasks read the same array
    for rows, moved in moves:
        labels[rows] = moved
    return labels


def _after(before: _Standing, moves: _Moves, job: _Job) -> _Standing:
    standing = replace(before, labels=_moved(before, moves))
    if standing.cut_per_mass is not None:
        standing.cut = standing.cut_per_mass * standing.totals(job.objective.mass)
    standing.sums = job.objective.part_sums(standing)
    if job.bounds.keeps_count:
        members = np.bincount(standing.labels, minlength=standing.count).astype(float)
        standing.loads_and_members = standing.totals(job.load), members
    return standing


def _sweep_block(
    block: Block, standing: _Standing, job: _Job, step: int, is_signed: bool, seed: int
) -> tuple[slice, NDArray[Any]]:
    (graph, labels), rows = block.facing(standing.labels, standing.count), block.rows
    rng, (temperatures, penalties, loss_scale) = np.random.default_rng(seed), job.schedule
    first_empty = standing.count - len(standing.labels)
    empty = np.arange(first_empty + rows.start, first_empty + rows.stop).astype(np.uint32)
    order = visiting_order(graph, rng)
    sweeper = Sweeper(
        graph=graph,
        parts=_for_block(labels, rows, standing, job),
        rule=job.objective.select(rows),
        sums=tuple(sums.copy() for sums in standing.sums),
        links=Links(np.zeros(standing.count), np.empty(len(graph.indices) + 1, np.uint32)),
        active=ActiveOrder(order, empty if is_signed else labels, 0, np.zeros(len(labels))),
    )
    # Each block of the wave adds its own overload, so the penalty is that many times as high.
    one_pass = Schedule(temperatures[[step]], penalties[[step]] * job.width, loss_scale[rows])
    sweeper.run(one_pass, work=1, rng=rng)
    return rows, labels[: graph.n_nodes].astype(standing.labels.dtype)


def _for_block(labels: Indices, rows: slice, standing: _Standing, job: _Job) -> AnyParts:
    """Several blocks move at once, so each may use only its share of a part's room and members."""
    if not job.bounds.keeps_count:
        return OpenParts(labels)
    load, members = standing.loads_and_members
    parts = BoundedParts(
        labels=labels,
        pinned=np.zeros(len(labels), np.bool_),
        node_load=job.load[rows],
        load=load,
        lower=job.bounds.lower,
        upper=job.bounds.upper,
        members=members,
        min_members=1,
    )
    return share_of_room(parts, 1 / job.width)
