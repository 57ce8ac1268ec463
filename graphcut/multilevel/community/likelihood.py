"""Place doubtful nodes by a degree-corrected block model, which modularity only approximates."""

import numpy as np

from graphcut.graph import adjacency
from graphcut.multilevel.level import Parts

_ROUNDS = 10  # after which beliefs hardly change
# Real edges are not independent, so each is worth less than the model says.
_TRUST = 0.6
_MAX_BELIEFS = 20_000_000  # nodes × communities, which bounds the memory
_LEAST_LOG_ODDS = -50  # lower ones would underflow


def likeliest(parts: Parts) -> Parts:
    """Each node's most probable community, by mean-field inference from `parts`.

    Unlike modularity, the model gives each community a density and a size of its own (Karrer and
    Newman 2011). `parts` stands where the model does not apply, or the table would be too large.
    """
    k, graph = parts.count, parts.level.graph
    if not 1 < k < graph.n_nodes or k * graph.n_nodes > _MAX_BELIEFS or not len(graph.indices):
        return parts
    matrix = adjacency.to_scipy(graph)
    matrix = (matrix / matrix.data.mean()).astype(np.float32)
    degrees = matrix.sum(axis=1)
    beliefs = np.zeros((graph.n_nodes, k), np.float32)
    beliefs[np.arange(graph.n_nodes), parts.labels] = 1

    # Densities are relative to chance. One edge is added to each count, so that none is 0.
    inner = (beliefs * (matrix @ beliefs)).sum(axis=0, dtype=float)
    total = degrees.sum(dtype=float)
    by_chance = adjacency.totals(parts.labels, degrees.astype(float), k) ** 2 / total
    within = (inner + 1) / (by_chance + 1)
    between = (abs(total - inner.sum()) + 1) / (abs(total - by_chance.sum()) + 1)
    if (within <= between).any():
        return parts
    pull, crowding = np.log(within / between), (within - between) / total
    for _ in range(_ROUNDS):
        odds = matrix @ beliefs
        odds *= pull.astype(np.float32)
        volumes = np.einsum("i,ij->j", degrees, beliefs)
        odds -= np.outer(degrees, (crowding * volumes).astype(np.float32))
        odds += np.log(beliefs.sum(axis=0))
        odds -= odds.max(axis=1, keepdims=True)
        odds = np.exp(_TRUST * odds.clip(_LEAST_LOG_ODDS))
        beliefs = (beliefs + odds / odds.sum(axis=1, keepdims=True)) / 2
    found = parts.level.parts(beliefs.argmax(axis=1).astype(np.uint32), k)
    return found if found.count == k else parts
