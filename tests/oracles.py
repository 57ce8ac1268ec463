"""Slow, obvious answers for small graphs, and the random graphs that tests compare on."""

from itertools import product

import networkx as nx
import numpy as np
from hypothesis import strategies as st


def all_labelings(n, k):
    """Every way to put n nodes into k numbered, non-empty parts, one per row."""
    labels = np.array(list(product(range(k), repeat=n)))
    return labels[np.all([(labels == part).any(axis=1) for part in range(k)], axis=0)]


def objective_values(graph, labelings, objective):
    """The objective of each row of `labelings`, from the dense matrix."""
    matrix = nx.to_numpy_array(graph)
    degrees = matrix.sum(axis=1) + matrix.diagonal()
    values = np.zeros(len(labelings))
    for part in range(labelings.max() + 1):
        inside = (labelings == part).astype(float)
        leaving = ((inside @ matrix) * (1 - inside)).sum(axis=1)
        mass = {"ncut": inside @ degrees, "ratio_cut": inside.sum(axis=1), "cut": 2}[objective]
        values += leaving / np.maximum(mass, 1e-300)
    return values


def random_graph(n, density, seed):
    graph = nx.gnp_random_graph(n, density, seed=seed)
    weights = np.random.default_rng(seed).uniform(0.1, 5, graph.number_of_edges())
    nx.set_edge_attributes(graph, dict(zip(graph.edges, weights.tolist(), strict=True)), "weight")
    return graph


@st.composite
def graphs(draw, min_nodes=1, max_nodes=150):
    """Weighted graphs from empty to dense, so also with many components and isolated nodes."""
    n = draw(st.integers(min_nodes, max_nodes))
    degree = draw(st.sampled_from([0, 0.7, 1.5, 3, 8]))
    return random_graph(n, min(1, degree / n), draw(st.integers(0, 10**6)))


def matrix_modularity(layers, labels, resolution=1, coupling=0):
    """Of matrices of arcs, each sign of which has a null model. `coupling` is a matrix without."""
    together = np.equal.outer(labels, labels)
    score, total = np.sum(coupling * together), np.sum(coupling)
    for layer in layers:
        for sign in 1, -1:
            if (arcs := np.maximum(sign * layer, 0)).any():
                chance = np.outer(arcs.sum(axis=1), arcs.sum(axis=0)) / arcs.sum()
                score += sign * (arcs - resolution * chance)[together].sum()
                total += arcs.sum()
    return score / total if total else 0.0
