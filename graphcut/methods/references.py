"""Other libraries' community detection, for comparison with what users know."""

from dataclasses import replace

import networkx as nx
import numpy as np
from community import community_louvain

from graphcut.errors import require_number
from graphcut.graph import SIDE, Graph, adjacency
from graphcut.labels.parts import as_labels
from graphcut.methods import Solution


def python_louvain(graph: Graph, *, rng: np.random.Generator, resolution: float = 1.0) -> Solution:
    """`community.best_partition`, run again on its own communities until it merges none.

    Its stopping test puts the resolution on the wrong term, so away from 1 it stops levels early.
    """
    graph, resolution = _numbered(graph), _checked(resolution)
    network, labels = graph.to_networkx(), graph.nodes
    while True:
        parts = community_louvain.best_partition(
            network, resolution=resolution, random_state=_seed(rng)
        )
        labels = [parts[label] for label in labels]
        if resolution == 1 or len(set(parts.values())) == len(network):
            return Solution(np.array(labels, np.uint32))
        network = community_louvain.induced_graph(parts, network)


def networkx_louvain(
    graph: Graph, *, rng: np.random.Generator, resolution: float = 1.0
) -> Solution:
    """`nx.community.louvain_communities`, which takes two modes as arcs from side to side."""
    arcs = graph.arcs
    if graph.bipartite:
        ties = graph.ties.gather()
        arcs = adjacency.edge_subgraph(ties, graph.attributes[SIDE][ties.indices] == 1)
    graph, resolution = replace(_numbered(graph), arcs=arcs), _checked(resolution)
    # Within `louvain_communities`, the user's backend priority could swap NetworkX for another.
    *_, parts = nx.community.louvain_partitions(
        graph.to_networkx(), resolution=resolution, seed=_seed(rng), backend="networkx"
    )
    return Solution(as_labels(graph, parts))


def networkx_label_propagation(graph: Graph, *, rng: np.random.Generator) -> Solution:
    """`nx.community.asyn_lpa_communities`, with weights."""
    graph = _numbered(graph)
    parts = nx.community.asyn_lpa_communities(
        graph.to_networkx(), "weight", _seed(rng), backend="networkx"
    )
    return Solution(as_labels(graph, parts))


def _numbered(graph: Graph) -> Graph:
    """Numbers for names: sets of strings are walked in another order in each process."""
    return Graph(graph.csr, np.arange(graph.n_nodes))


def _checked(resolution: float) -> float:
    return require_number("resolution", resolution, 0)


def _seed(rng: np.random.Generator) -> int:
    return int(rng.integers(2**31))
