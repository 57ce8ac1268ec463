"""Label propagation as published: it ends when each node bears a commonest label around it.

Nothing keeps one label from flooding the graph, so only the NetworkX backend uses these forms.
"""

import numpy as np

from graphcut._kernels.csr import CSR, Floats, Indices
from graphcut._kernels.voting import colour_greedily, vote
from graphcut._runtime.randomness import draw_seed
from graphcut.graph import adjacency


def asynchronous(
    graph: CSR, rng: np.random.Generator, *, keeps_ties: bool, directed: bool = False
) -> Indices:
    """Nodes vote in random order, and draw lots in a tie.

    With `keeps_ties` a label that is among the best stays (Raghavan, Albert and Kumara 2007).
    Otherwise nodes draw again whenever a neighbour changes (Traag and Šubelj 2023). In a `directed`
    graph, a node's neighbours are its successors.
    """
    order = rng.permutation(graph.n_nodes).astype(np.uint32)
    listeners = adjacency.reversed_arcs(graph) if directed else graph
    return _propagate(graph, listeners, order, keeps_ties, rng)


def semi_synchronous(graph: CSR, degrees: Floats) -> Indices:
    """Nodes vote colour by colour, coloured by falling degree (Cordasco and Gargano 2010)."""
    colours = np.zeros(graph.n_nodes, np.uint32)
    order = np.argsort(-degrees, kind="stable").astype(np.uint32)
    colour_greedily(graph, order, colours, np.zeros(graph.n_nodes + 1, np.uint32))
    return _propagate(graph, graph, colours.argsort(kind="stable").astype(np.uint32), True, None)


def _propagate(
    graph: CSR, listeners: CSR, order: Indices, keeps_ties: bool, rng: np.random.Generator | None
) -> Indices:
    n = graph.n_nodes
    labels, active = np.arange(n, dtype=np.uint32), np.ones(n, np.bool_)
    link, linked = np.zeros(n), np.empty(n + 1, np.uint32)
    while active.any():
        seed = 1 + draw_seed(rng) if rng else 0
        vote(graph, listeners, order, labels, active, link, linked, keeps_ties, seed)
        # In one order, labels could chase round a cycle for ever.
        if rng and listeners is not graph:
            rng.shuffle(order)
    return labels
