"""The levels by which communities build up from single nodes."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from graphcut._kernels.csr import Indices
from graphcut.graph import adjacency
from graphcut.multilevel.community.moving import settle, visiting_order
from graphcut.multilevel.community.network import Network, Split


def finer_levels(network: Network, final: Split, rng: np.random.Generator) -> Iterator[Indices]:
    """Louvain's levels within the `final` communities, finest first. Each nests in the next."""
    graph = network.graph
    inner = final.labels[adjacency.edge_sources(graph)] == final.labels[graph.indices]
    network = replace(network, graph=adjacency.edge_subgraph(graph, inner))
    split = Split.singles(network.n_nodes)
    while True:
        order = visiting_order(network, rng)
        step = network.connected(settle(network, Split.singles(split.count), order, 0, rng))
        if step.count in (split.count, final.count):
            return
        network, split = network.contract(step), step.projected(split)
        yield split.labels
