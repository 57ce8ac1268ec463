"""The classical method of Kernighan and Lin (1970), on the graph itself."""

from contextlib import suppress

import numpy as np

from graphcut._kernels.csr import Floats, Indices
from graphcut._runtime.parallel import parallel_map
from graphcut.errors import GraphcutError, require_integer
from graphcut.graph import Graph, adjacency
from graphcut.methods import Solution
from graphcut.multilevel.balancing import balance, fill_empty_parts, pack
from graphcut.multilevel.coarsen import Level
from graphcut.multilevel.goals import Goal, Scored, bounded_goal, finest_level
from graphcut.multilevel.refinement import Refiner
from graphcut.multilevel.sizes import Sizes, meet_first
from graphcut.multilevel.splitting import halve


def kernighan_lin(
    graph: Graph,
    k: int,
    *,
    rng: np.random.Generator,
    imbalance: float | None = None,
    min_size: float | None = None,
    shares: Floats | None = None,
    node_weight: Floats | None = None,
    fixed: Indices | None = None,
    initial: Indices | None = None,
    passes: int = 20,
) -> Solution:
    """Exchange nodes between two parts at a time, in passes that may climb and then roll back."""
    load = np.ones(graph.n_nodes) if node_weight is None else node_weight
    shares = np.ones(k) if shares is None else shares
    level = finest_level(graph.csr, "cut", load, fixed)
    passes = require_integer("passes", passes, 0)
    if imbalance is None:  # every part lies within one node of its share
        targets, reach = load.sum() * shares / shares.sum(), load.max() * (1 - 1e-6)
        # A part whose share is under one node still takes one, which the others must spare.
        lower = np.maximum((targets - reach) * (targets.min() >= reach), min_size or 0)
        goals = [bounded_goal(level, False, lower, targets + reach)]
        if node_weight is not None and min_size is None:  # one node may be much of a part
            with suppress(GraphcutError):
                near = Sizes(k, "cut", shares=shares, weighted=True).goals(level)[0]
                bounds = np.maximum(lower, near.lower), np.minimum(targets + reach, near.upper)
                goals.insert(0, bounded_goal(level, False, *bounds))
    else:
        goals = Sizes(k, "cut", imbalance, shares, min_size, None, node_weight is not None).goals(
            level
        )
    return Solution(
        *meet_first(level, goals, lambda goal: _search(level, goal, shares, initial, passes, rng))
    )


def _search(
    level: Level,
    goal: Goal,
    shares: Floats,
    initial: Indices | None,
    passes: int,
    rng: np.random.Generator,
) -> Scored:
    def run(task: tuple[Indices, np.random.Generator]) -> Scored:
        return _passes(level, goal, task[0], passes, task[1])

    starts = [_grown(level, goal, rng) if initial is None else initial.copy()]
    if initial is None and level.pins is None and _is_tangled(level, starts[0]):
        marks = np.cumsum(shares / shares.sum())[:-1] * level.n_nodes
        dealt = marks.searchsorted(rng.permutation(level.n_nodes), "right").astype(np.uint32)
        fill_empty_parts(level, dealt, goal.k)
        starts.append(dealt)
    best = min(parallel_map(run, zip(starts, rng.spawn(2), strict=False)), key=Scored.rank)
    return _passes(level, goal, pack(level, goal), passes, rng) if best.overload else best


def _grown(level: Level, goal: Goal, rng: np.random.Generator) -> Indices:
    """A start by repeated halving, with several tries where the graph is small."""
    trials = min(8, 1 + 30_000 // (level.n_arcs + level.n_nodes))
    labels, firsts = np.zeros(level.n_nodes, np.uint32), np.array([0, goal.k])
    while len(firsts) <= goal.k:
        labels, firsts = halve(level, goal, labels, firsts, rng, trials, sweeps=0)
    fill_empty_parts(level, labels, goal.k)
    return labels


def _is_tangled(level: Level, grown: Indices) -> bool:
    """Whether growing ran into hubs or shortcuts, so that a random start may end better."""
    degrees, leaving = adjacency.tally(level.graph, grown)
    total = degrees.sum()
    return bool(degrees.max() * level.n_nodes > 10 * total or leaving.sum() > 0.2 * total)


def _passes(
    level: Level, goal: Goal, labels: Indices, passes: int, rng: np.random.Generator
) -> Scored:
    refiner = Refiner(level, goal, labels, rng)
    balance(refiner)
    refiner.climb(passes)
    return refiner.scored()
