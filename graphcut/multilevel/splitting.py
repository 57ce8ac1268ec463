"""Starts for balanced cuts, by halving blocks of parts whenever a level has the nodes for it.

This is the deep multilevel scheme of Gottesbüren, Heuer, Sanders, Schulz and Seemaier (2021): one
hierarchy serves every bisection, so the time barely grows with k. Block b stands for the parts
from `firsts[b]` up to `firsts[b + 1]`.
"""

from dataclasses import replace

import numpy as np

from graphcut._kernels.csr import CSR, Indices, Integers
from graphcut.graph import adjacency
from graphcut.multilevel.balancing import fill_empty_parts
from graphcut.multilevel.coarsen import FREE, Level
from graphcut.multilevel.goals import Goal, Scored
from graphcut.multilevel.hierarchy import Hierarchy
from graphcut.multilevel.refinement import Refiner

# A block is halved once it has about this many nodes.
BLOCK_NODES = 32


def split_and_refine(hierarchy: Hierarchy, goal: Goal) -> Scored:
    """Halve and refine in turn from the coarsest level down, until there are k parts."""
    firsts, labels = np.array([0, goal.k]), np.zeros(hierarchy.levels[-1].n_nodes, np.uint32)
    most_trials, finest, rng = hierarchy.effort.trials, hierarchy.levels[0], hierarchy.rng
    for depth, level in reversed(list(enumerate(hierarchy.levels))):
        affordable = most_trials * max(finest.n_arcs, 20_000) // (8 * level.n_arcs + 1)
        trials = max(most_trials // 3, min(most_trials, affordable))
        while len(firsts) <= goal.k and (
            not depth or level.n_nodes > BLOCK_NODES * len(firsts[1:])
        ):
            labels, firsts = halve(level, goal, labels, firsts, rng, trials, sweeps=8)
        if len(firsts) > goal.k:
            break
        blocks = _block_goal(level, goal, firsts).loosened(level)
        hierarchy.anneal(Refiner(_pinned_to_blocks(level, firsts), blocks, labels, rng))
        labels = labels.take(hierarchy.clusters[depth - 1])
    fill_empty_parts(level, labels, goal.k)
    return hierarchy.descend(goal, [labels], depth)


def halve(
    level: Level,
    goal: Goal,
    labels: Indices,
    firsts: Integers,
    rng: np.random.Generator,
    trials: int,
    sweeps: int,
) -> tuple[Indices, Integers]:
    """Cut every block of several parts in two. Returns the new labels and blocks.

    One half grows from a random node, best gain first. All trials of all blocks run at once, on
    disjoint copies of the graph within the blocks, and each block keeps its best.
    """
    finer = np.array(sorted({*firsts.tolist(), *((firsts[:-1] + firsts[1:]) // 2).tolist()}))
    n, count, left = level.n_nodes, len(finer) - 1, finer.searchsorted(firsts[:-1])
    level = _pinned_to_blocks(level, finer)
    start = left.take(labels)
    if level.pins is not None:
        start[level.pinned] = level.pins[level.pinned]
    halves = _fitted(_block_goal(level, goal, finer), left, level, labels).loosened(level)
    copies = Goal(goal.ratio, np.tile(halves.lower, trials), np.tile(halves.upper, trials))
    shift = count * np.arange(trials)[:, None]
    starts = (start + shift).astype(np.uint32).ravel()
    refiner = Refiner(_copies(level, labels, trials), copies, starts, rng)
    givers = (left[np.diff(firsts) > 1] + shift).ravel()
    refiner.even_out(givers, givers + 1, patience=16, swap=True)
    if sweeps:
        refiner.anneal(sweeps)
    costs = np.add.reduceat(refiner.costs().reshape(trials, count), left, axis=1)
    winner = costs.argmin(axis=0).take(labels)
    return (refiner.labels[winner * n + np.arange(n)] - winner * count).astype(np.uint32), finer


def _block_goal(level: Level, goal: Goal, firsts: Integers) -> Goal:
    """Bounds for blocks. One of several parts keeps most of their leeway for its own division."""
    lower, upper = (np.add.reduceat(bound, firsts[:-1]) for bound in (goal.lower, goal.upper))
    leeway = upper - lower
    target = lower + leeway * (level.load.sum() - lower.sum()) / (leeway.sum() or 1)
    kept = 0.75 * (np.diff(firsts) > 1)
    return Goal(goal.ratio, lower + kept * (target - lower), upper + kept * (target - upper))


def _fitted(halves: Goal, left: Integers, level: Level, labels: Indices) -> Goal:
    """Bounds under which two halves can share what their block holds now, and both get some."""
    fill = adjacency.totals(labels, level.load, len(left)) / np.maximum(
        np.add.reduceat(halves.upper, left), 1e-300
    )
    share = halves.upper * fill.repeat(np.diff(left, append=halves.k))
    return Goal(halves.ratio, halves.lower.clip(share / 2, share), np.maximum(halves.upper, share))


def _pinned_to_blocks(level: Level, firsts: Integers) -> Level:
    if level.pins is None:
        return level
    blocks = (firsts.searchsorted(level.pins, "right") - 1).astype(np.uint32)
    return replace(level, pins=np.where(level.pinned, blocks, FREE))


def _copies(level: Level, labels: Indices, count: int) -> Level:
    """`count` disjoint copies of the level, without the edges between its parts."""
    graph, copy = level.graph, np.arange(count)[:, None]
    inside = (labels.take(adjacency.edge_sources(graph)) == labels.take(graph.indices)).nonzero()[0]
    ends = inside.searchsorted(graph.indptr[1:].view(np.int64)) + len(inside) * copy
    tiled = CSR(
        np.append(0, ends).astype(np.uint64),
        (graph.indices[inside] + level.n_nodes * copy).astype(np.uint32).ravel(),
        np.tile(graph.weights[inside], count),
        np.zeros(count * level.n_nodes),
    )
    pins = None if level.pins is None else np.tile(level.pins, count)
    return Level(tiled, np.tile(level.mass, count), np.tile(level.load, count), pins)
