"""The levels by which communities build up from single nodes."""

from dataclasses import replace
from itertools import accumulate

import numpy as np

from graphcut._kernels.csr import Indices
from graphcut.graph import adjacency
from graphcut.graph.storage import InMemory
from graphcut.multilevel.context import Context, Hierarchy, Preset
from graphcut.multilevel.driver import coarsen
from graphcut.multilevel.level import Level, Parts
from graphcut.multilevel.local_moving import move_nodes, visiting_order


def finer_levels(level: Level, final: Indices, rng: np.random.Generator) -> list[Indices]:
    """Louvain's levels within the `final` communities, finest first. Each nests in the next."""

    def cluster(level: Level, context: Context) -> Parts:
        order = visiting_order(level.graph, rng)
        return move_nodes(level.singletons(), context, 0, order).connected()

    inner = final[adjacency.edge_sources(level.graph)] == final[level.graph.indices]
    level = replace(level, edges=InMemory(adjacency.edge_subgraph(level.graph, inner)))
    hierarchy: Hierarchy = []
    coarsen(level, hierarchy, Context(Preset(cluster), rng))
    nested = accumulate(hierarchy, lambda finer, coarser: coarser.project(finer))
    return [parts.labels for parts in nested if parts.count != final.max() + 1]
