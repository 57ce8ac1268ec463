"""The multilevel algorithm on Dask: the levels that exceed the budget, round a search in memory."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from graphcut._runtime.progress import announce
from graphcut.distributed import coarsening, refining
from graphcut.distributed.blocks import Blocks, budget
from graphcut.distributed.sweeping import move_nodes
from graphcut.errors import GraphcutError
from graphcut.multilevel.community import leiden
from graphcut.multilevel.context import Context, Hierarchy, Preset
from graphcut.multilevel.cuts import search
from graphcut.multilevel.driver import coarsen, uncoarsen
from graphcut.multilevel.level import Level, Parts

# Local moving ends when the nodes that moved hold less than this share of the arcs.
_COARSENING_TOLERANCE, _REFINING_TOLERANCE = 0.05, 0.002

_LOUVAIN = Preset(
    cluster=partial(
        leiden.louvain_clusters, move=partial(move_nodes, tolerance=_COARSENING_TOLERANCE)
    ),
    refine=partial(move_nodes, tolerance=_REFINING_TOLERANCE),
)


def find_communities(level: Level, preset: Preset, rng: np.random.Generator) -> Parts:
    def solve(top: Level) -> Parts:
        if _is_on_dask(top):  # no node gains by joining another
            return top.singletons()
        return leiden.find_communities(top, Context.of(top, preset, rng))

    communities = _v_cycle_on_dask(solve, level, Context(_LOUVAIN, rng))
    announce("checking that communities are connected")
    return communities.connected()


def find_cut(level: Level, preset: Preset, rng: np.random.Generator) -> Parts:
    def solve(top: Level) -> Parts:
        if _is_on_dask(top):
            raise GraphcutError(
                f"cannot shrink the graph to {budget() // 2:,} edges and still make "
                f"{level.bounds.k:,} parts of it; lower k, or raise the Dask setting "
                "graphcut.edge-budget"
            )
        return search.find_cut(top, preset, rng)

    on_dask = preset._replace(cluster=coarsening.cluster, refine=refining.refine)
    return _v_cycle_on_dask(solve, level, Context(on_dask, rng))


def _v_cycle_on_dask(solve: Callable[[Level], Parts], level: Level, context: Context) -> Parts:
    hierarchy: Hierarchy = []
    top = coarsen(level, hierarchy, context, only_while=_is_on_dask)
    # To the search in memory, the top is the input.
    top = replace(top, bounds=top.loose_bounds, constraint=None, depth=0)
    return uncoarsen(solve(top), hierarchy, context)


def _is_on_dask(level: Level) -> bool:
    return isinstance(level.edges, Blocks)
