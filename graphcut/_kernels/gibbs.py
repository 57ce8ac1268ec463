"""Gibbs sampling of the model: an edge's value = the effects of its two ends + a residual."""

import numpy as np

from graphcut._kernels.csr import CSR, Floats
from graphcut._kernels.jit import kernel


@kernel
def draw_effects(graph: CSR, effects: Floats, noise: Floats, shrinkage: Floats) -> float:
    """Draw each node's effect in turn, given the others. Returns the residuals' sum of squares.

    The graph's weights are the values. `noise` is normal with the residuals' variance, and
    `shrinkage` is that variance over the variance of each node's effect.
    """
    squares = 0.0
    for node in range(len(effects)):
        start, stop = graph.indptr[node], graph.indptr[node + 1]
        total, precision = 0.0, stop - start + shrinkage[node]
        for arc in range(start, stop):
            total += graph.weights[arc] - effects[graph.indices[arc]]
        effects[node] = total / precision + noise[node] / np.sqrt(precision)
        for arc in range(start, stop):
            other = graph.indices[arc]
            squares += (other < node) * (graph.weights[arc] - effects[node] - effects[other]) ** 2
    return squares
