"""The layout against NetworkX's ForceAtlas2, and igraph's DrL and Fruchterman-Reingold."""

from collections.abc import Callable, Iterator
from functools import partial

import igraph
import networkx as nx
import numpy as np
from scipy.spatial import KDTree

import graphcut
from benchmarks.graphs import known_labels
from benchmarks.harness import Quality, Settings, side_by_side
from benchmarks.measuring import Case

LABELLED = "football", "polblogs", "cora", "lastfm-asia", "fb100-cornell", "github-musae"
NEIGHBOURS = 10
MOST_DENSE_NODES = 5000


def layouts(settings: Settings) -> Iterator[str]:
    yield f"Purity: how often a node's {NEIGHBOURS} nearest neighbours share its true label.\n"
    yield from side_by_side(
        settings,
        settings.cases(LABELLED),
        {"graphcut": lambda case: partial(graphcut.plot.layout, case.graph)},
        {
            "NetworkX ForceAtlas2": _forceatlas2,
            "igraph DrL": partial(_with_igraph, algorithm="drl"),
            "igraph Fruchterman-Reingold": partial(_with_igraph, algorithm="fr"),
        },
        Quality("purity", purity, higher_is_better=True),
    )


def purity(case: Case, points: object) -> float:
    """Among the nodes that have a label."""
    known = known_labels(case.name)
    labels = np.array([known.get(node, -1) for node in case.graph.nodes])
    places, labels = np.array(points)[labels >= 0], labels[labels >= 0]
    nearest = KDTree(places).query(places, NEIGHBOURS + 1)[1][:, 1:]
    return (labels[nearest] == labels[:, None]).mean()


def _forceatlas2(case: Case) -> Callable[[], object]:
    if case.graph.n_nodes > MOST_DENSE_NODES:
        raise MemoryError("it holds several arrays of all pairs")
    graph = case.graph.to_networkx()
    return lambda: list(nx.forceatlas2_layout(graph, seed=0).values())


def _with_igraph(case: Case, algorithm: str) -> Callable[[], object]:
    graph = igraph.Graph(case.graph.n_nodes, np.column_stack(case.graph.edge_arrays()[:2]))
    return lambda: graph.layout(algorithm).coords
