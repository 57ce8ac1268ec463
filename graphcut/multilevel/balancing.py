"""Make every part non-empty and bring it within its size bounds, at little cost in the cut."""

import numpy as np

from graphcut._kernels.csr import Floats, Indices, Integers
from graphcut.graph import adjacency
from graphcut.multilevel.coarsen import Level
from graphcut.multilevel.goals import Goal
from graphcut.multilevel.refinement import Refiner

_MAX_FAILURES = 12
# Few nodes leave few ways to pack them, and a try costs little.
_FEW_NODES, _MAX_FAILURES_AMONG_FEW = 200, 100


def fill_empty_parts(level: Level, labels: Indices, k: int) -> None:
    """Give each empty part one light, loosely tied node that its own part can spare."""
    empty = (np.bincount(labels, minlength=k) == 0).nonzero()[0]
    if len(empty):
        order = np.lexsort((level.node_cut, level.load, level.pinned))[::-1]
        keepers = np.unique(labels[order], return_index=True)[1]
        spare = np.delete(order, keepers)[::-1][: len(empty)]
        spare = spare[~level.pinned[spare]]  # on a coarse level there may be too few others
        labels[spare] = empty[: len(spare)]


def pack(level: Level, goal: Goal, groups: Indices | None = None) -> Indices:
    """Deal out whole groups or single nodes, heaviest first, each to the part that has most room.

    Without bounds, the parts get like numbers of nodes. A fixed node takes its group along.
    """
    groups = np.arange(level.n_nodes, dtype=np.uint32) if groups is None else groups
    count = int(groups.max()) + 1
    load = adjacency.totals(groups, level.load if goal.bounded else np.ones(len(groups)), count)
    part_of = np.full(count, goal.k, np.uint32)
    if level.pins is not None:
        part_of[groups[level.pinned]] = level.pins[level.pinned]
    filled = adjacency.totals(part_of, load, goal.k + 1)[:-1]
    free = part_of == goal.k
    part_of[free] = adjacency.spread(load[free], filled - goal.upper if goal.bounded else filled)
    labels = part_of.take(groups)
    if level.pins is not None:
        labels[level.pinned] = level.pins[level.pinned]
    fill_empty_parts(level, labels, goal.k)
    return labels


def balance(refiner: Refiner) -> None:
    """Let parts hand load to others until the bounds hold, or moves and swaps no longer help."""
    failures, least = 0, np.inf
    patience = _MAX_FAILURES_AMONG_FEW if refiner.level.n_nodes < _FEW_NODES else _MAX_FAILURES
    while (overloads := refiner.overloads()).any() and failures <= patience:
        strain = float(np.square(overloads).sum())
        failures, least = (0, strain) if strain < least * (1 - 1e-9) else (failures + 1, least)
        if failures:
            refiner.even_out(*_random_pairs(refiner, overloads), patience=16, swap=True)
        else:
            refiner.even_out(*_planned_pairs(refiner, overloads), patience=4, swap=False)


def _planned_pairs(refiner: Refiner, overloads: Floats) -> tuple[Integers, Integers]:
    """Match parts that must or can give with those that can or must take, neighbours first."""
    load, goal = refiner.parts.load, refiner.goal
    if overloads.max() > 0:
        spare, room = overloads.clip(0), goal.upper - load
    else:
        spare, room = load - goal.lower, -overloads
    nodes = refiner.boundary[spare.take(refiner.labels.take(refiner.boundary)) > 0]
    keys = refiner.labels.take(nodes).astype(np.intp) * goal.k + refiner.favourites(nodes)
    givers, takers = np.divmod(np.unique(keys[room.take(keys % goal.k) > 0]), goal.k)
    order = np.argsort(-np.minimum(spare[givers], room[takers]), kind="stable")
    taker_of: dict[int, int] = {}

    def plan(giver: int, taker: int) -> None:
        if giver not in taker_of and giver != taker and room[taker] > 0:
            taker_of[giver] = taker
            room[taker] -= spare[giver]

    for giver, taker in zip(givers[order].tolist(), takers[order].tolist(), strict=True):
        plan(giver, taker)
    for giver in spare.argsort(kind="stable")[::-1][: np.count_nonzero(spare > 0)].tolist():
        plan(giver, int(room.argmax()))
    return np.array(list(taker_of), np.intp), np.array(list(taker_of.values()), np.intp)


def _random_pairs(refiner: Refiner, overloads: Floats) -> tuple[Integers, Integers]:
    """Disjoint pairs, each of a part out of bounds and another."""
    parts = np.lexsort((refiner.rng.random(len(overloads)), overloads == 0))
    count = min(int(np.count_nonzero(overloads)), len(parts) // 2)
    return parts[:count], parts[len(parts) - count :]
