"""Label propagation: each node takes the label that weighs most among its neighbours."""

import numpy as np
from numpy.typing import NDArray

from graphcut._kernels.csr import Indices
from graphcut._kernels.rules import Plurality, Rule
from graphcut.graph import Graph, adjacency
from graphcut.methods import Solution
from graphcut.multilevel.community.continuity import starting_split
from graphcut.multilevel.community.moving import settle
from graphcut.multilevel.community.network import Network, Split

_CALM = 0.04
_STRETCHES = 64
# At full strength it could hold the two halves of one large group apart.
_BRAKE = 0.6


class _Electorate(Network):
    def rule(self, labels: Indices, capacity: int) -> Rule:
        if self.signed:
            return super().rule(labels, capacity)
        (mass,), (penalty,) = self.masses, self.penalties
        # The fewer neighbours nodes have, the more votes are ties, and the more labels need help.
        mean_degree = max(self.n_arcs / self.n_nodes, 4)
        ideal = float(mass.sum()) / mean_degree**2
        return Plurality(mass, adjacency.totals(labels, mass, capacity), _BRAKE * penalty, ideal)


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
    n = graph.n_nodes
    start = Split.singles(n) if initial is None else starting_split(initial)
    # Stretches of consecutive nodes, shuffled: random enough, and nearly in memory order.
    length = -(-n // _STRETCHES)
    firsts = rng.permutation(np.arange(0, n, length, dtype=np.uint32))
    order = (firsts[:, None] + np.arange(length, dtype=np.uint32)).ravel()
    network = _Electorate.of(graph, "modularity")
    calm = min(_CALM, network.n_arcs / 1e6)  # small graphs can afford to settle fully
    return Solution(settle(network, start, order[order < n], calm, rng).labels)
