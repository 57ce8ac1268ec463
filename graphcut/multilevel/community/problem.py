"""The finest level of a search for communities."""

import math

import numpy as np

from graphcut._kernels.csr import Floats
from graphcut.graph import SIDE, Graph, adjacency
from graphcut.multilevel.level import Level
from graphcut.objectives.map_equation import random_walk
from graphcut.objectives.modularity import null_model
from graphcut.objectives.quadratic import Quadratic

_NOISY_BITS = 20  # of a weight's 53
_FLOW_ERROR = 1e-4  # more digits of PageRank would change no choice that matters


def community_level(graph: Graph, objective: str) -> Level:
    """The graph under "modularity", "cpm" or "codelength", at resolution 1."""
    graph = _without_unit(graph)
    if objective == "codelength":
        ties, walk = random_walk(graph, _FLOW_ERROR)
        return Level(ties, walk, load=walk.mass)
    chance = _even_density(graph) if objective == "cpm" else null_model(graph)
    return Level(graph.ties, chance, load=chance.mass, is_signed=-1 in graph.signs)


def _even_density(graph: Graph) -> Quadratic:
    """CPM's null model: the positive weight, spread over all pairs that an edge could join."""
    n, total = graph.n_nodes, float(graph.ties.gather().weights.clip(0).sum()) / 2
    if not graph.bipartite:
        return Quadratic(masses=(np.ones(n),), penalties=(total / max(n * (n - 1), 1),))
    second = graph.attributes[SIDE].astype(float)
    first = 1 - second
    return Quadratic.of_terms((total / max(first.sum() * second.sum(), 1), first, second))


def _without_unit(graph: Graph) -> Graph:
    """Weights that are the same in any unit, up to a power of two, and so break ties alike.

    In floats 0.1 + 0.2 exceeds 0.3, where 1 + 2 ties with 3.
    """
    given = graph.arcs or graph.csr
    if adjacency.is_unweighted(given) or not len(given.weights):
        return graph
    unit = 2 * math.frexp(np.abs(given.weights).min())[0]  # without the exponent nothing overflows

    def rounded(weights: Floats) -> Floats:
        bits = (weights / unit).view(np.int64)
        bits += 1 << _NOISY_BITS - 1
        bits &= -1 << _NOISY_BITS
        return bits.view(np.float64)

    return graph.with_weights(
        lambda csr: csr._replace(weights=rounded(csr.weights), loops=rounded(csr.loops))
    )
