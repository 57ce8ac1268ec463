"""Label propagation: each node takes the label that weighs most among its neighbours."""

import numpy as np
from numpy.typing import NDArray

from graphcut.graph import Graph
from graphcut.methods import Solution
from graphcut.multilevel.community.continuity import earlier_parts
from graphcut.multilevel.community.problem import community_level
from graphcut.multilevel.context import Context, Preset
from graphcut.multilevel.local_moving import move_nodes
from graphcut.objectives.plurality import Plurality

# Passes end when they activate this share of the arcs. Small graphs can afford a smaller share.
_TOLERANCE, _TOLERANCE_PER_ARC = 0.04, 1e-6
_STRETCHES = 64
# A share of modularity's penalty. All of it could hold the two halves of one large group apart.
_BRAKE = 0.6
_LEAST_DEGREE = 4


def label_propagation(
    graph: Graph,
    *,
    rng: np.random.Generator,
    initial: NDArray[np.int64] | None = None,
) -> Solution:
    """The method of Raghavan, Albert and Kumara (2007), with a brake on large labels.

    Ties go to the larger of small labels, which lets them spread. A large label counts only by
    what it weighs above chance (Barber and Clark 2009), so none floods the graph.
    """
    n, level = graph.n_nodes, community_level(graph, "modularity")
    if not level.is_signed:
        # The fewer neighbours nodes have, the more votes are ties, and the more labels need help.
        degrees = 2 * level.mass
        volume, degree = float(degrees.sum()) or 1, max(level.n_arcs / n, _LEAST_DEGREE)
        level.objective = Plurality(degrees, _BRAKE / 2 / volume, ideal=volume / degree**2)
    start = level.singletons() if initial is None else earlier_parts(level, initial)
    # Stretches of consecutive nodes, shuffled: random enough, and nearly in memory order.
    length = -(-n // _STRETCHES)
    firsts = rng.permutation(np.arange(0, n, length, dtype=np.uint32))
    order = (firsts[:, None] + np.arange(length, dtype=np.uint32)).ravel()
    tolerance = min(_TOLERANCE, _TOLERANCE_PER_ARC * level.n_arcs)
    # One thread visits in order, since on a mesh a label spreads far only by running along.
    found = move_nodes(start, Context(Preset(), rng), tolerance, order[order < n])
    return Solution(found.labels)
