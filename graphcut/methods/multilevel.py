"""The default of `partition`: optimise the objective itself, on a hierarchy of coarser graphs."""

from functools import partial

import numpy as np

from graphcut._kernels.csr import Floats, Indices
from graphcut.errors import GraphcutError, require_choice
from graphcut.graph import Graph, adjacency
from graphcut.labels.parts import Assignment
from graphcut.methods import Solution
from graphcut.multilevel.coarsen import Level
from graphcut.multilevel.community.continuity import inherit_numbers
from graphcut.multilevel.floor import Search, cut_above_floor, floor_for_start
from graphcut.multilevel.goals import finest_level
from graphcut.multilevel.hierarchy import EFFORTS, Effort
from graphcut.multilevel.search import improve, search
from graphcut.multilevel.sizes import Sizes, meet_first


def multilevel(
    graph: Graph,
    k: int,
    *,
    rng: np.random.Generator,
    objective: str,
    effort: str = "default",
    imbalance: float | None = None,
    shares: Floats | None = None,
    min_size: float | None = None,
    max_size: float | None = None,
    node_weight: Floats | None = None,
    fixed: Indices | None = None,
    initial: Indices | None = None,
) -> Solution:
    """Coarsen, cut the small graph, and refine with the exact objective on every level."""
    work = EFFORTS[require_choice("effort", effort, EFFORTS)]
    sizes = Sizes(k, objective, imbalance, shares, min_size, max_size, node_weight is not None)
    if sizes.weighted and not sizes.has_bounds and min_size is None:
        raise GraphcutError(
            "node_weight counts only towards size bounds; add imbalance, min_size or max_size, "
            "or choose the objective 'cut'"
        )
    load = np.ones(graph.n_nodes) if node_weight is None else node_weight
    level = finest_level(graph.csr, objective, load, fixed)
    if initial is not None:
        return _refined(graph, level, sizes, work, initial, rng)
    return cut_within(graph, level, sizes, work, partial(search, rng=rng))


def cut_within(
    graph: Graph, level: Level, sizes: Sizes, effort: Effort, search: Search
) -> Solution:
    """Parts of the `sizes` asked for, by a `search` in memory or on Dask."""
    if sizes.has_floor:
        return Solution(*cut_above_floor(graph, level, sizes, effort, search))
    if sizes.min_size is None and effort.generations:
        # Bounds from both sides leave fewer moves, which one more generation makes up for.
        effort = effort._replace(generations=effort.generations + 1)
    level, goals = level if sizes.has_bounds else level.without_load(), sizes.goals(level)
    return Solution(*meet_first(level, goals, lambda goal: search(level, goal, effort)))


def _refined(
    graph: Graph,
    level: Level,
    sizes: Sizes,
    effort: Effort,
    start: Indices,
    rng: np.random.Generator,
) -> Solution:
    k = sizes.k
    if sizes.has_floor and sizes.min_size is None:
        goals = [floor_for_start(graph, level, sizes, start)]
    else:
        loads = adjacency.totals(start, level.load, k)
        goals = [sizes.widened(goal, loads) for goal in sizes.goals(level)]
    labels, notes = meet_first(level, goals, lambda goal: improve(level, goal, start, effort, rng))
    if level.pins is None and sizes.shares is None:
        # Like parts can trade places on a coarse level.
        labels = inherit_numbers(labels, Assignment(start.astype(np.int64), list(range(k))))[0]
    return Solution(labels, notes)
