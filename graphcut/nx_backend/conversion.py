"""From NetworkX's arguments to ours and back, by NetworkX's rules."""

from collections.abc import Collection, Hashable, Iterable
from dataclasses import replace
from typing import Any

import networkx as nx
import numpy as np
from numpy.typing import NDArray

from graphcut._kernels.csr import Indices
from graphcut.errors import GraphcutError
from graphcut.graph import Graph, adjacency
from graphcut.io.read.building import build_graph
from graphcut.io.read.edges import Edges
from graphcut.io.read.objects.networks import network_rows
from graphcut.labels.parts import as_labels
from graphcut.results.partition import Partition

Sets = list[set[Hashable]]
Weight = Hashable | None


def read_edges(network: nx.Graph, weight: Weight) -> tuple[Edges, NDArray[Any]]:
    """Each edge once, and its weight. That is 1 where it has none, and integers stay integers."""
    edges, unread = network_rows(network)
    if weight is None or not any(records := list(unread)):
        return edges, np.ones(len(edges.sources), np.int64)
    weights = np.array([record.get(weight, 1) for record in records])
    if weights.dtype.kind not in "iuf" or weights.ndim > 1:
        raise GraphcutError(f"some edge's {weight!r} is no plain number")
    return edges, weights


def merged(edges: Edges, weights: NDArray[Any]) -> Graph:
    """The graph in which parallel edges add up."""
    is_plain = edges.weights is None and (weights == 1).all()
    return build_graph(edges if is_plain else replace(edges, weights=weights.astype(np.float64)))


def read_graph(network: nx.Graph, weight: Weight) -> Graph:
    """The graph, unless a weight is negative: NetworkX's modularity is not our signed one."""
    edges, weights = read_edges(network, weight)
    if weights.min(initial=0) < 0:
        raise GraphcutError("the graph has negative weights; use graphcut.communities")
    return merged(edges, weights)


def to_labels(graph: Graph, parts: Iterable[Collection[Hashable]]) -> Indices:
    return as_labels(graph, {node: number for number, part in enumerate(parts) for node in part})


def to_sets(graph: Graph, labels: NDArray[Any]) -> Sets:
    """The parts, in the order of their labels."""
    return Partition.from_labels(graph, labels, method="given", keep_order=True).communities()


def to_communities(graph: Graph, labels: NDArray[Any]) -> Sets:
    """The parts, in the order of their first nodes."""
    return to_sets(graph, adjacency.renumbered(labels.astype(np.uint32), graph.n_nodes)[0])
