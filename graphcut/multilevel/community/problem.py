"""The finest level of a search for communities."""

import math

import numpy as np

from graphcut._kernels.csr import CSR, Floats
from graphcut.graph import Graph, adjacency
from graphcut.graph.storage import InMemory
from graphcut.multilevel.level import Level
from graphcut.objectives.quadratic import Quadratic

_NOISY_BITS = 20  # of a weight's 53


def community_level(graph: Graph, objective: str) -> Level:
    """The graph under "modularity" or "cpm", at resolution 1."""
    csr, n = _without_unit(graph.csr), graph.n_nodes
    sides = [adjacency.one_sign(csr, sign) for sign in (1, -1)] if graph.is_signed else [csr]
    if objective == "cpm":
        density = float(sides[0].weights.sum()) / max(n * (n - 1), 1)
        null_model = Quadratic(masses=(np.ones(n),), penalties=(density / 2,))
    else:
        null_model = Quadratic.modularity([adjacency.degrees(side) for side in sides])
    return Level(InMemory(csr), null_model, load=null_model.mass, is_signed=graph.is_signed)


def _without_unit(graph: CSR) -> CSR:
    """Weights that are the same in any unit, up to a power of two, and so break ties alike.

    In floats 0.1 + 0.2 exceeds 0.3, where 1 + 2 ties with 3.
    """
    if adjacency.is_unweighted(graph) or not len(graph.weights):
        return graph
    unit = 2 * math.frexp(np.abs(graph.weights).min())[0]  # without the exponent nothing overflows

    def rounded(weights: Floats) -> Floats:
        bits = (weights / unit).view(np.int64)
        bits += 1 << _NOISY_BITS - 1
        bits &= -1 << _NOISY_BITS
        return bits.view(np.float64)

    return graph._replace(weights=rounded(graph.weights), loops=rounded(graph.loops))
