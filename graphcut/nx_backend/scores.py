"""NetworkX's scores. Its sets S and T may overlap, leave nodes out and name unknown ones."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable
from itertools import repeat
from typing import Any

import networkx as nx
import numpy as np
from networkx.algorithms.community.quality import NotAPartition
from numpy.typing import NDArray

from graphcut.errors import GraphcutError
from graphcut.io.read.edges import Edges
from graphcut.nx_backend.conversion import Weight, read_edges, read_graph, to_labels
from graphcut.objectives.modularity import modularity as modularity_of

Nodes = Iterable[Hashable]


def modularity(
    G: nx.Graph, communities: Iterable[Collection[Hashable]], weight: Weight, resolution: float
) -> float:
    graph = read_graph(G, weight)
    if not graph.n_edges:
        raise GraphcutError("without edges, the result depends on NetworkX's version")
    communities = list(communities)
    if not nx.community.is_partition(G, communities):
        raise NotAPartition(G, communities)
    return modularity_of(graph, to_labels(graph, communities), resolution)


def volume(G: nx.Graph, S: Nodes, weight: Weight) -> float:
    _require_sets(G, S)
    edges, weights = read_edges(G, weight)
    return _volume(edges, weights, _mentions(edges, S))


def cut_size(G: nx.Graph, S: Nodes, T: Nodes | None, weight: Weight) -> float:
    if T is None and G.is_directed():
        raise GraphcutError("NetworkX's cut of a directed graph needs both sets")
    return _sums(G, S, T, weight)[0]


def normalized_cut_size(G: nx.Graph, S: Nodes, T: Nodes | None, weight: Weight) -> float:
    cut, first, second = _sums(G, S, T, weight)
    return cut * (1 / first + 1 / second)


def conductance(G: nx.Graph, S: Nodes, T: Nodes | None, weight: Weight) -> float:
    cut, first, second = _sums(G, S, T, weight)
    return cut / min(first, second)


def _sums(G: nx.Graph, S: Nodes, T: Nodes | None, weight: Weight) -> tuple[float, float, float]:
    """The weight between S and T, and the volume of each."""
    _require_sets(G, S, T)
    edges, weights = read_edges(G, weight)
    first = _mentions(edges, S)
    second = np.where(first, 0, 1) if T is None else _mentions(edges, T)
    u, v = edges.sources, edges.targets
    counts = (first[u] * second[v] + first[v] * second[u] > 0).astype(np.int64)
    if edges.directed:  # an arc counts once for each of the sets that its tail is in
        counts *= np.sign(first[u]) + np.sign(second[u])
    cut = _total(weights, counts)
    return cut, _volume(edges, weights, first), _volume(edges, weights, second)


def _require_sets(G: nx.Graph, *sets: Nodes | None) -> None:
    if any(nodes in G for nodes in sets):
        raise GraphcutError("NetworkX takes a string or tuple that names a node for that node")


def _mentions(edges: Edges, nodes: Nodes) -> NDArray[np.int64]:
    """How often `nodes` names each node of the graph."""
    counts = Counter(iter(nodes))
    return np.fromiter(map(counts.get, edges.names, repeat(0)), np.int64, len(edges.names))


def _volume(edges: Edges, weights: NDArray[Any], mentions: NDArray[Any]) -> float:
    """The sum of the degrees, or in a directed graph of the out-degrees."""
    heads = 0 if edges.directed else mentions[edges.targets]
    return _total(weights, mentions[edges.sources] + heads)


def _total(weights: NDArray[Any], counts: NDArray[Any]) -> float:
    return (weights[counts > 0] * counts[counts > 0]).sum().item()  # type: ignore[no-any-return]
