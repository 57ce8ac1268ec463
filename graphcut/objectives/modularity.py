"""Modularity on every kind of graph. The kinds differ only in the null model."""

import numpy as np

from graphcut._kernels.csr import Indices
from graphcut.graph import Graph, adjacency
from graphcut.graph.layers import LayeredGraph, Layers
from graphcut.objectives import LabelledParts, part_sums
from graphcut.objectives.multislice import Multislice
from graphcut.objectives.quadratic import Quadratic, as_squares


def null_model(graph: Graph) -> Quadratic | Multislice:
    """The objective that is lowest where modularity at resolution 1 is highest."""
    if not isinstance(graph, LayeredGraph):
        return Quadratic.modularity(*map(graph.strengths, graph.signs))
    layers, of_copies = graph.layers, _by_layer(graph.layers)
    is_merged = not np.array_equal(layers.node_of, np.arange(graph.n_nodes))
    return of_copies.merged(layers.node_of, graph.n_nodes) if is_merged else of_copies


def _by_layer(layers: Layers) -> Multislice:
    """The null models of the layers, on the copies of the nodes."""
    copies, layer_of = layers.copies, layers.layer_of
    masses, penalties, half_degrees = [], [], np.zeros(copies.n_nodes)
    for sign in copies.signs:
        out, into = copies.strengths(sign)
        half_degrees += (out + into) / 2
        penalty = adjacency.quotients(sign or 1, np.bincount(layer_of, out, len(layers)))
        for mass, factor in as_squares(out, into):
            masses.append(mass)
            penalties.append(factor * penalty)
    terms = layer_of[:, None] + len(layers) * np.arange(len(masses))
    offsets = np.arange(0, terms.size + 1, len(masses))
    return Multislice(
        mass=half_degrees,
        offsets=offsets,
        terms=terms.astype(np.uint32).ravel(),
        masses=np.column_stack(masses).ravel(),
        penalties=np.concatenate(penalties),
        is_signed=-1 in copies.signs,
    )


def modularity(graph: Graph, labels: Indices, resolution: float = 1.0) -> float:
    """The weight within parts less what the null model puts there, as a share of all weight.

    Negative weights have a null model of their own, and add to the total by their size.
    """
    if graph.is_plain:
        return part_sums(graph, labels).modularity(resolution)
    ties = graph.ties
    net = float(ties.node_cut.sum() / 2 + graph.loops.sum())
    edges = graph.layers.copies if isinstance(graph, LayeredGraph) else graph
    total = net + 2 * float(edges.strengths(-1)[0].sum()) if -1 in graph.signs else net
    parts = LabelledParts.of(ties, labels)
    objective = null_model(graph).scaled(resolution)
    cost = float(objective.costs(objective.part_sums(parts), parts.cut).sum())
    return (net - cost) / total if total else 0.0
