"""The multilevel algorithm, whose phases a `Preset` fills in.

The presets stand in `community/leiden.py`, `cuts/search.py` and `distributed/presets.py`.
"""

from collections.abc import Callable
from functools import reduce
from itertools import cycle, islice

from graphcut._runtime.progress import announce
from graphcut.multilevel.context import Context, Hierarchy
from graphcut.multilevel.level import Level, Parts, best_of

# Of several candidates, one in this many goes on to the next finer level.
_SURVIVAL = 3


def search(level: Level, context: Context, hierarchy: Hierarchy | None = None) -> Parts:
    """Coarsen once, start several runs from there, recombine them, and refine on the way back.

    If `level` is a coarse one already, the way back goes on through the `hierarchy` that led to it.
    """
    preset, hierarchy = context.preset, hierarchy or []
    coarse = coarsen(level, hierarchy, context, only_while=preset.is_shared)
    announce("searching")
    runs = list(islice(cycle(preset.portfolio), context.run_count(coarse)))
    population = context.map(lambda run, context: run(coarse, context), runs)
    for generation in range(preset.generations):
        announce(f"recombining, generation {generation + 1} of {preset.generations}")
        population = preset.recombine(population, context) if preset.recombine else population
    announce("refining")
    way_back = preset.way_back or uncoarsen
    return way_back(best_of(population), hierarchy, context)


def v_cycle(level: Level, context: Context, hierarchy: Hierarchy | None = None) -> Parts:
    """One run: coarsen, start on the coarsest level, and refine on the way back."""
    preset, hierarchy = context.preset, hierarchy or []
    coarsest = coarsen(level, hierarchy, context)
    starts = [preset.refine(start(coarsest, context), context) for start in preset.starts]
    return uncoarsen(starts, hierarchy, context)


def coarsen(
    level: Level,
    hierarchy: Hierarchy,
    context: Context,
    only_while: Callable[[Level], bool] = lambda level: True,
) -> Level:
    """Contract clusters level by level, add each step to `hierarchy`, and return the last level.

    It ends where the clusters are singletons.
    """
    while level.n_nodes > context.preset.coarsest_nodes and only_while(level):
        clusters = context.preset.cluster(level, context)
        if clusters.count == level.n_nodes:
            break
        hierarchy.append(clusters)
        level = clusters.contract()
    return level


def uncoarsen(candidates: Parts | list[Parts], hierarchy: Hierarchy, context: Context) -> Parts:
    """Project and refine level by level. That empties `hierarchy`, and so frees its memory."""
    candidates = candidates if isinstance(candidates, list) else [candidates]
    while hierarchy:
        if len(candidates) > 1:
            candidates = sorted(candidates, key=Parts.rank)[: len(candidates) // _SURVIVAL or 1]
        clusters = hierarchy.pop()
        candidates = [parts.project(clusters) for parts in candidates]
        candidates = [context.preset.refine(parts, context) for parts in candidates]
    return best_of(candidates)


def flatten(hierarchy: Hierarchy) -> Parts:
    """The last clusters, as a partition of the finest level."""
    return reduce(Parts.project, reversed(hierarchy))
