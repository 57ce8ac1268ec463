"""Label propagation by plain majority, and the colouring that orders its seedless form."""

import numpy as np

from graphcut._kernels.chance import advance, uniform
from graphcut._kernels.csr import CSR, Flags, Floats, Indices, gather_links
from graphcut._kernels.jit import kernel


@kernel
def vote(
    graph: CSR,
    listeners: CSR,
    order: Indices,
    labels: Indices,
    active: Flags,
    link: Floats,
    linked: Indices,
    keeps_ties: bool,
    seed: int,
) -> None:
    """Let each active node take a label that weighs most among its neighbours and its loop.

    Unless a node `keeps_ties`, they go by lot, or at seed 0 to the highest label. Its row in
    `listeners` has the nodes whose neighbour it is.
    """
    state = np.uint64(seed)
    for node in order:
        if not active[node]:
            continue
        active[node] = False
        own = labels[node]
        link[own], linked[0] = graph.loops[node], own
        count = gather_links(graph, node, labels, link, linked, 1 if link[own] else 0)
        best, most, luck, stay = own, 0.0, 0.0, link[own]
        for slot in range(np.uint64(count)):
            label = linked[slot]
            state = advance(state)
            lot = uniform(state) if seed else float(label)
            if (link[label] > most) | ((link[label] == most) & (lot > luck)):
                best, most, luck = label, link[label], lot
            link[label] = 0
        if best != own and not (keeps_ties and stay == most):
            labels[node] = best
            for edge in range(listeners.indptr[node], listeners.indptr[node + 1]):
                neighbour = listeners.indices[edge]
                active[neighbour] |= labels[neighbour] != best


@kernel
def colour_greedily(graph: CSR, order: Indices, colours: Indices, barred_for: Indices) -> None:
    """Give each node the first colour, from 1, that no neighbour has. Both arrays start at 0."""
    for node in order:
        for edge in range(graph.indptr[node], graph.indptr[node + 1]):
            barred_for[colours[graph.indices[edge]]] = node + 1
        colour = 1
        while barred_for[colour] == node + 1:
            colour += 1
        colours[node] = colour
