"""The levels by which communities build up from single nodes."""

from dataclasses import replace
from itertools import accumulate

import numpy as np

from graphcut._kernels.csr import CSR, Indices
from graphcut.graph import Graph, adjacency
from graphcut.graph.storage import InMemory
from graphcut.multilevel.community.problem import community_level
from graphcut.multilevel.context import Context, Hierarchy, Preset
from graphcut.multilevel.driver import coarsen
from graphcut.multilevel.level import Level, Parts
from graphcut.multilevel.local_moving import move_nodes, visiting_order


def finer_levels(level: Level, final: Indices, rng: np.random.Generator) -> list[Indices]:
    """Louvain's levels within the `final` communities, finest first. Each nests in the next."""

    def cluster(level: Level, context: Context) -> Parts:
        order = visiting_order(level.graph, rng)
        return move_nodes(level.singletons(), context, 0, order).connected()

    level = replace(level, edges=InMemory(inner_edges(level.graph, final)))
    hierarchy: Hierarchy = []
    coarsen(level, hierarchy, Context(Preset(cluster), rng))
    nested = accumulate(hierarchy, lambda finer, coarser: coarser.project(finer))
    return [parts.labels for parts in nested if parts.count != final.max() + 1]


def confined_walk(graph: Graph, final: Indices, markov_time: float) -> Level:
    """The map equation of a walker who never leaves the `final` communities."""
    arcs = graph.arcs and inner_edges(graph.arcs, final)
    inner = replace(graph, csr=inner_edges(graph.csr, final), arcs=arcs)
    return community_level(inner, "codelength").scaled(1 / markov_time)


def inner_edges(graph: CSR, labels: Indices) -> CSR:
    inner = labels[adjacency.edge_sources(graph)] == labels[graph.indices]
    return adjacency.edge_subgraph(graph, inner)
