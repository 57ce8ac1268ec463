"""Ncut and RatioCut with parts worth having.

On most social graphs the pure minimum trims a few nodes off one giant part. So no part may be under
a tenth of the mean size, and the nodes of small components do not count towards it. This floor
gives way only for a small, clear group, and only where what lies above the floor is no split.
"""

from collections.abc import Callable
from dataclasses import replace
from math import ceil, inf
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphcut import adjacency
from graphcut._kernels.csr import Flags, Floats, Indices
from graphcut._summary import Caveat
from graphcut.coarsen import Level
from graphcut.goals import Goal, Scored
from graphcut.graph import Graph
from graphcut.multilevel.hierarchy import EFFORTS, Effort
from graphcut.objectives import part_sums, quotients
from graphcut.sizes import Sizes, size_floor
from graphcut.small_components import FEW_NODES, Components

# Halving a random graph of mean degree d gives an Ncut of 1 − 2P/√d, with Parisi's constant P
# (Dembo, Montanari and Sen 2017). Two parts that do no better are slices of one group. The formula
# fails for very sparse graphs and asks too much of very dense ones, hence the range.
_PARISI, _CHANCE_RANGE = 0.7632, (0.4, 0.8)
# A stranger has this share of its weight outside its part. A part is padded if strangers hold
# most of what leaves it. On social graphs they hold up to half, and on padded cliques nearly all.
_STRANGER, _PADDED = 0.9, 0.8
# The highest conductance of a group for which the floor gives way.
_CLEAR_GROUP = 0.25

Search = Callable[[Level, Goal, Effort], Scored]


class Flaws(NamedTuple):
    """How many parts are mere slices of another, and how many are padded up to the floor."""

    slices: int
    padded: int


def cut_above_floor(
    graph: Graph, level: Level, sizes: Sizes, effort: Effort, search: Search
) -> tuple[Indices, tuple[str, ...]]:
    """The parts of `graph`, whose finest `level` has a load of 1 per node, and notes on them."""
    k, loosest = sizes.k, sizes.goals(level)[-1]
    # A small component must fit into the lightest part.
    room = loosest.upper[0] - ceil(graph.n_nodes / k) + 1
    components = _small_components(graph, k, level.pinned, room)
    floor = _floor(components, k)

    def cut(components: Components, floor: int, mass: Floats, effort: Effort) -> Scored:
        """The best cut of the large components. The others weigh nothing in it."""
        if floor <= 1 and sizes.max_size is None and not components.small.any():
            return search(replace(level, mass=mass).without_load(), Goal.unbounded(k), effort)
        counts = components.large_nodes.astype(float)
        large = replace(level, mass=mass * counts, load=counts)
        return search(large, loosest._replace(lower=np.full(k, max(floor, 1), float)), effort)

    def spread(components: Components, cut: Scored) -> Indices:
        return components.spread(cut.labels, k, evenly=sizes.max_size is not None)

    best = cut(components, floor, level.mass, effort)
    if best.overload:
        note = Caveat("so many nodes are fixed that the floor on part sizes gave way")
        return search(level, loosest, effort).within_bounds(), (note,)
    labels = spread(components, best)
    if floor <= 1 and not components.small.any():
        return labels, ()
    flaws = _flaws(graph, level, labels, components)
    if any(flaws) and sizes.objective != "ncut":
        # RatioCut gathers nodes of low degree even where there are groups. Ncut finds those.
        probe = cut(components, floor, graph.degrees, EFFORTS["fast"])
        flaws = _flaws(graph, level, spread(components, probe), components)
    if any(flaws):
        fewer = components.promoted(flaws.slices)
        pure = spread(fewer, cut(fewer, 0, level.mass, effort))
        below = np.bincount(pure[components.large_nodes], minlength=k) < max(floor, 1)
        if 0 < below.sum() <= sum(flaws) and _are_clear(graph, pure, below):
            return pure, (_gave_way(k), *fewer.notes("parts"))
    return labels, components.notes("parts")


def floor_for_start(graph: Graph, level: Level, goal: Goal, start: Indices) -> Goal:
    """The `goal` for improving `start`, under which no part shrinks to below the floor."""
    components = _small_components(graph, goal.k, level.pinned)
    sizes = np.bincount(start)
    in_small = sizes - np.bincount(start[components.large_nodes], minlength=goal.k)
    lower = np.minimum(sizes, in_small + max(_floor(components, goal.k), 1))
    # Where the start has too full a part, mending that may need the small components elsewhere.
    return goal if (sizes > goal.upper).any() else goal._replace(lower=lower.astype(float))


def _small_components(
    graph: Graph, k: int, pinned: Flags | None = None, room: float = inf
) -> Components:
    """The components, of which the small ones take none of k parts for themselves."""
    least = max(size_floor(graph.n_nodes, k), FEW_NODES)
    return Components.of(graph.components()[0], k, min(least, room + 1), pinned)


def _floor(components: Components, k: int) -> int:
    """The fewest nodes of large components in a part.

    Where small ones hold most nodes, their share of those makes up the difference.
    """
    large = components.large_nodes
    return min(size_floor(len(large), k), int(np.count_nonzero(large)) // (2 * k))


def _flaws(graph: Graph, level: Level, labels: Indices, components: Components) -> Flaws:
    k, large = int(labels.max()) + 1, components.large_nodes

    def by_part(values: NDArray[Any]) -> Floats:
        return adjacency.totals(labels, np.where(large, values, 0.0), k)

    degrees, leaving = graph.tally(labels)
    volumes, cuts = by_part(degrees), by_part(leaving)
    from_strangers = by_part(leaving * (leaving > _STRANGER * degrees))
    padded = int(np.count_nonzero(from_strangers > _PADDED * cuts))
    if (2 * cuts < _CHANCE_RANGE[0] * volumes).all():  # saves a pass over the edges
        return Flaws(0, padded)

    # For each two parts that meet, as a graph by themselves: their Ncut and their mean degree.
    pairs = level.contract(labels, k).gather().graph
    ends = np.array([adjacency.edge_sources(pairs), pairs.indices])
    pair_volumes = np.maximum(volumes - cuts, 0)[ends] + pairs.weights
    ncuts = (pairs.weights / pair_volumes).sum(axis=0)
    arcs = pair_volumes * quotients(by_part(graph.row_lengths), volumes)[ends]
    mean_degrees = arcs.sum(axis=0) / by_part(large)[ends].sum(axis=0)
    by_chance = np.clip(1 - 2 * _PARISI / np.sqrt(mean_degrees), *_CHANCE_RANGE)
    groups = adjacency.components(adjacency.edge_subgraph(pairs, ncuts >= by_chance))[1]
    return Flaws(k - groups, padded)


def _are_clear(graph: Graph, labels: Indices, chosen: Flags) -> bool:
    sums = part_sums(graph, labels)
    return bool((sums.leaving <= _CLEAR_GROUP * sums.volumes)[chosen].all())


def _gave_way(k: int) -> Caveat:
    return Caveat(
        "the floor on part sizes gave way to a small group, since the graph has no real split "
        f"into {k} larger parts; min_size (--min-size) sets a floor that holds"
    )
