"""Mend the two ways in which the map equation's modules miss groups that overlap.

Its walker slips between dense groups that share many nodes, and so they end in one module. In a
large, sparse group it stays near its start, and so that ends in pieces (Schaub et al. 2012).
"""

import numpy as np
from scipy.special import gammaln, xlogy

from graphcut._kernels.csr import CSR, Flags, Floats, Indices
from graphcut.graph import adjacency
from graphcut.graph.adjacency import quotients, totals
from graphcut.multilevel.community.leiden import LEIDEN, find_communities
from graphcut.multilevel.community.nesting import inner_edges
from graphcut.multilevel.context import Context
from graphcut.multilevel.level import Level, Parts
from graphcut.objectives.quadratic import Quadratic

# In a sparse module a node has on average fewer neighbours than this, and under half of the rest.
_SPARSE_DEGREE = 6
# Only a module with this many splits. With fewer, each tight circle of a few nodes would part.
_DENSE_DEGREE = 10
# Two sparse modules may merge if their tie is this share of the weight that leaves one of them.
_CLOSE_TIE = 1 / 3


def regrouped(graph: CSR, labels: Indices, rng: np.random.Generator) -> Indices:
    """Sparse modules merge where they are closely tied, and dense ones split where that pays."""
    sizes = np.bincount(labels)
    degrees, leaving = adjacency.tally(_pairs(graph), labels)
    inner_degrees = totals(labels, degrees - leaving, len(sizes)) / sizes
    is_sparse = inner_degrees < np.minimum(_SPARSE_DEGREE, (sizes - 1) / 2)
    merged = _merged(adjacency.contract(graph, labels, len(sizes)), is_sparse, rng)
    return split(graph, merged[labels], (inner_degrees >= _DENSE_DEGREE)[labels], rng)


def _merged(modules: CSR, is_sparse: Flags, rng: np.random.Generator) -> Indices:
    """The modules' communities by modularity, along the close ties between sparse ones."""
    degrees, leaving = adjacency.tally(modules, np.arange(modules.n_nodes, dtype=np.uint32))
    ends = adjacency.edge_sources(modules), modules.indices
    is_close = modules.weights >= _CLOSE_TIE * np.minimum(leaving[ends[0]], leaving[ends[1]])
    ties = adjacency.edge_subgraph(modules, is_close & is_sparse[ends[0]] & is_sparse[ends[1]])
    return _communities(ties, _modularity(degrees), rng).labels


def split(
    graph: CSR, labels: Indices, is_open: Flags, rng: np.random.Generator, margin: float = 0
) -> Indices:
    """Split the modules of the open nodes, and then their pieces, while that describes them better.

    Each is split by its own modularity, as though it were the whole graph. The first split may
    lengthen the description by a `margin` of nats.
    """
    labels, nodes = labels.copy(), np.arange(len(labels))
    while is_open.any():
        graph, nodes = adjacency.induced_subgraph(graph, is_open), nodes[is_open]
        modules, count = adjacency.renumbered(labels[nodes], int(labels.max()) + 1)
        graph = inner_edges(graph, modules)._replace(loops=np.zeros(len(nodes)))
        degrees = adjacency.degrees(graph)
        mass = quotients(degrees, np.sqrt(totals(modules, degrees, count))[modules])
        pieces = _communities(graph, Quadratic((mass,), (0.5,)), rng)
        savings = _savings(_pairs(graph), pieces, pieces.restrict(modules), count)
        is_open, margin = savings[modules] > -margin, 0
        labels[nodes[is_open]] = labels.max() + 1 + pieces.labels[is_open]
    return adjacency.renumbered(labels, int(labels.max()) + 1)[0]


def rescaled(
    graph: CSR, labels: Indices, resolution: float, are_smaller: bool, rng: np.random.Generator
) -> Indices:
    """Modularity's communities at this resolution: within the groups, or else of whole groups."""
    degrees, count = adjacency.degrees(graph), int(labels.max()) + 1
    if are_smaller:
        objective = _modularity(degrees).scaled(resolution)
        return _communities(inner_edges(graph, labels), objective, rng).labels
    objective = _modularity(totals(labels, degrees, count)).scaled(resolution)
    return _communities(adjacency.contract(graph, labels, count), objective, rng).labels[labels]


def _savings(pairs: CSR, pieces: Parts, module_of: Indices, count: int) -> Floats:
    """The nats that its pieces save each module, under a planted-partition model of its own."""

    def total(values: Floats) -> Floats:
        return totals(module_of, values, count)

    degrees, leaving = adjacency.tally(pairs, pieces.labels)
    volumes, loops, sizes = map(pieces.totals, (degrees, degrees**2, np.ones(len(degrees))))
    edges, between = total(volumes) / 2, total(pieces.totals(leaving)) / 2
    # Chance joins a node to others by their degrees, but not to itself.
    chance = quotients(total(volumes**2 - loops), 4 * edges**2 - total(loops)).clip(1e-9, 1 - 1e-9)
    share = quotients(edges - between, edges)
    saving = edges * (xlogy(share, share / chance) + xlogy(1 - share, (1 - share) / (1 - chance)))
    n, k = total(sizes), total(np.ones(len(sizes)))
    members = gammaln(n + 1) - total(gammaln(sizes + 1))
    cost = members + gammaln(n) - gammaln(k) - gammaln(n - k + 1)
    return np.where((k > 1) & (share > chance), saving - cost, -np.inf)


def _modularity(degrees: Floats) -> Quadratic:
    return Quadratic.modularity((degrees / 2, degrees / 2))


def _communities(graph: CSR, objective: Quadratic, rng: np.random.Generator) -> Parts:
    level = Level.of(graph, objective)
    return find_communities(level, Context.of(level, LEIDEN["fast"], rng))


def _pairs(graph: CSR) -> CSR:
    return adjacency.without_weights(graph._replace(loops=np.zeros(graph.n_nodes)))
