"""NetworkX's community functions and its bisection, with NetworkX's signatures."""

from collections.abc import Hashable, Iterator, ValuesView
from random import Random
from typing import Any

import networkx as nx
import numpy as np

import graphcut
from graphcut._kernels.csr import CSR
from graphcut.errors import GraphcutError, require_choice
from graphcut.graph import Graph
from graphcut.multilevel.community import majority
from graphcut.nx_backend.conversion import (
    Sets,
    Weight,
    merged,
    read_edges,
    read_graph,
    to_communities,
    to_labels,
    to_sets,
)

_CONVERGED = 1e-7  # NetworkX's default threshold


def louvain_partitions(
    G: nx.Graph, weight: Weight, resolution: float, threshold: float, seed: Random
) -> Iterator[Sets]:
    graph = read_graph(G, weight)
    levels = _levels(graph, seed, threshold, method="louvain", resolution=resolution)
    return (to_communities(graph, labels) for labels in levels)


def louvain_communities(
    G: nx.Graph,
    weight: Weight,
    resolution: float,
    threshold: float,
    max_level: int | None,
    seed: Random,
) -> Sets:
    graph = read_graph(G, weight)
    return _last_level(graph, seed, threshold, max_level, method="louvain", resolution=resolution)


def leiden_partitions(
    G: nx.Graph,
    weight: Weight,
    resolution: float,
    seed: Random,
    metric: str = "modularity",
    theta: float | None = None,
) -> Iterator[Sets]:
    graph = read_graph(G, weight)
    levels = _levels(graph, seed, _CONVERGED, **_aim(graph, metric, resolution))
    if len(set(levels[-1])) < graph.n_nodes:  # NetworkX's ends with a round that changes nothing
        levels.append(levels[-1])
    return (to_communities(graph, labels) for labels in levels)


def leiden_communities(
    G: nx.Graph,
    weight: Weight,
    resolution: float,
    max_level: int | None,
    seed: Random,
    metric: str = "modularity",
    theta: float | None = None,
) -> Sets:
    """NetworkX passes `metric` and `theta` from 3.7 on. Our refinement has no use for `theta`."""
    graph = read_graph(G, weight)
    return _last_level(graph, seed, _CONVERGED, max_level, **_aim(graph, metric, resolution))


def asyn_lpa_communities(G: nx.Graph, weight: Weight, seed: Random) -> Iterator[set[Hashable]]:
    graph = _electorate(G, weight)
    if weight is None:  # parallel edges then count once
        graph = graph.without_weights()
    # In a directed graph a node hears only its successors.
    return _propagate(
        graph, graph.arcs or graph.csr, seed, keeps_ties=True, directed=graph.directed
    )


def fast_label_propagation_communities(
    G: nx.Graph, *, weight: Weight, seed: Random
) -> Iterator[set[Hashable]]:
    graph = _electorate(G, weight)
    votes = graph.ties.gather()
    if graph.arcs is not None:  # a node hears along its arcs both ways, and so its loop twice
        votes = votes._replace(loops=2 * graph.arcs.loops)
    return _propagate(graph, votes, seed, keeps_ties=False)


def label_propagation_communities(G: nx.Graph) -> ValuesView[set[Hashable]]:
    graph = read_graph(G, None)
    labels = majority.semi_synchronous(graph.without_weights().csr, graph.degrees)
    return dict(enumerate(to_communities(graph, labels))).values()


def kernighan_lin_bisection(
    G: nx.Graph, partition: Any, max_iter: int, weight: Weight, seed: Random
) -> tuple[set[Hashable], ...]:
    graph = read_graph(G, weight)
    sizes, start = [len(G) // 2, len(G) - len(G) // 2], None
    if partition is not None:
        try:
            first, second = partition
        except (TypeError, ValueError) as error:
            raise nx.NetworkXError("partition must be two sets") from error
        if not nx.community.is_partition(G, [first, second]):
            raise nx.NetworkXError("partition invalid")
        sizes, start = [len(first), len(second)], to_labels(graph, [first, second])
    halves = graphcut.partition(
        graph,
        2,
        method="kernighan-lin",
        shares=sizes,
        initial=start,
        passes=max_iter,
        seed=_draw(seed),
    )
    return tuple(to_sets(graph, 1 - halves.labels))  # NetworkX returns the second side first


def _electorate(G: nx.Graph, weight: Weight) -> Graph:
    edges, weights = read_edges(G, weight)
    if not (weights > 0).all():
        raise GraphcutError("for NetworkX even an edge of weight 0 or less can pass a label on")
    return merged(edges, weights)


def _propagate(graph: Graph, votes: CSR, seed: Random, **rules: bool) -> Iterator[set[Hashable]]:
    labels = majority.asynchronous(votes, np.random.default_rng(_draw(seed)), **rules)
    yield from to_communities(graph, labels)


def _aim(graph: Graph, metric: str, resolution: float) -> dict[str, Any]:
    """NetworkX's resolution for CPM is absolute, and ours is relative to the weight per pair."""
    if require_choice("metric", metric, ("modularity", "cpm")) == "cpm":
        pairs = graph.n_nodes * (graph.n_nodes - 1) / (1 if graph.directed else 2)
        resolution *= pairs / (float(graph.ties.node_cut.sum()) / 2 or 1)
    return {"method": "leiden", "objective": metric, "resolution": resolution}


def _levels(graph: Graph, seed: Random, threshold: float, **aim: Any) -> list[Any]:
    """The labels of each level, up to the first that gains no more modularity than `threshold`."""
    singles = np.arange(graph.n_nodes)
    if not graph.n_edges:
        return [singles]
    levels = [each.labels for each in graphcut.community_hierarchy(graph, seed=_draw(seed), **aim)]
    if threshold > _CONVERGED:
        resolution = aim["resolution"]
        scores = [
            graphcut.modularity(graph, at, resolution=resolution) for at in [singles, *levels]
        ]
        for last in np.flatnonzero(np.diff(scores) <= threshold)[:1]:
            return levels[: last + 1]
    return levels


def _last_level(
    graph: Graph, seed: Random, threshold: float, max_level: int | None, **aim: Any
) -> Sets:
    if max_level is not None and max_level <= 0:
        raise ValueError("max_level argument must be a positive integer or None")
    if max_level is None and threshold <= _CONVERGED and graph.n_edges:  # no finer level is needed
        return to_communities(graph, graphcut.communities(graph, seed=_draw(seed), **aim).labels)
    return to_communities(graph, _levels(graph, seed, threshold, **aim)[:max_level][-1])


def _draw(seed: Random) -> int:
    return int(seed.random() * 2**53)
