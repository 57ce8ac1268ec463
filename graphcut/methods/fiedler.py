"""Recursive bisection along the Fiedler vector."""

from heapq import heappop, heappush
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphcut._kernels.csr import CSR, Flags, Floats, Indices
from graphcut._kernels.thresholds import add_spans
from graphcut._runtime.parallel import parallel_map
from graphcut.errors import require_choice
from graphcut.graph import Graph, adjacency, traversal
from graphcut.methods import Solution
from graphcut.spectral import THREE_DIGITS, choose_accuracy, node_masses, smallest_eigenpairs
from graphcut.spectral.bounds import IS_NORMALIZED

SPLITS = ("sweep", "sign", "median")


class Piece(NamedTuple):
    """A part, with each node's number in the whole graph, mass, and weight to other parts."""

    graph: CSR
    nodes: Indices
    mass: Floats
    outside: Floats

    @classmethod
    def whole(cls, graph: CSR, objective: str) -> "Piece":
        n, mass = graph.n_nodes, node_masses(graph, IS_NORMALIZED[objective])
        return cls(graph, np.arange(n, dtype=np.uint32), mass, np.zeros(n))

    def halves(self, first: Flags) -> list["Piece"]:
        outside = self.outside + adjacency.tally(self.graph, first.astype(np.uint32))[1]
        return [
            Piece(
                adjacency.induced_subgraph(self.graph, keep),
                self.nodes[keep],
                self.mass[keep],
                outside[keep],
            )
            for keep in (first, ~first)
        ]


_Plan = tuple[float, int, Piece, Flags]  # a priority, a tie-break, a piece and one side of it


def fiedler(
    graph: Graph,
    k: int,
    *,
    rng: np.random.Generator,
    objective: str,
    split: str = "sweep",
    tol: float | None = None,
) -> Solution:
    """Halve one part after another (Hagen and Kahng 1992; Shi and Malik 2000).

    The next part is the one whose split adds least to the objective or, with the "median" split,
    the largest. "sweep" takes the best threshold along the vector, and "sign" the threshold 0.
    """
    require_choice("split", split, SPLITS)
    accuracy = choose_accuracy(tol, THREE_DIGITS)
    if split != "median" and (labels := traversal.evident_parts(graph.csr, k)) is not None:
        return Solution(labels)

    def plan(task: tuple[Piece, np.random.Generator]) -> _Plan:
        piece, stream = task
        vector = smallest_eigenpairs(piece.graph, 2, piece.mass, stream, accuracy).vectors[1]
        priority, first = bisect(piece, vector / np.sqrt(piece.mass), split)
        return priority, int(piece.nodes[0]), piece, first

    labels, fresh = np.zeros(graph.n_nodes, np.uint32), [Piece.whole(graph.csr, objective)]
    waiting: list[_Plan] = []
    for part in range(1, k):
        fresh = [piece for piece in fresh if len(piece.nodes) > 1]
        for planned in parallel_map(plan, zip(fresh, rng.spawn(len(fresh)), strict=True)):
            heappush(waiting, planned)
        *_, piece, first = heappop(waiting)
        labels[piece.nodes[first]] = part
        fresh = piece.halves(first) if part < k - 1 else []
    return Solution(labels)


def bisect(piece: Piece, vector: Floats, split: str) -> tuple[float, Flags]:
    """The priority of splitting this piece, lowest first, and the nodes on one side."""
    n = len(vector)
    rank = np.empty(n, np.uint32)
    rank[order := np.argsort(vector, kind="stable")] = np.arange(n)
    if split == "median":
        return -n, rank < n // 2
    costs = sweep_costs(piece, order, rank)
    below = int(np.argmin(costs) + 1 if split == "sweep" else np.count_nonzero(vector < 0))
    below = min(max(below, 1), n - 1)
    return float(costs[below - 1] - piece.outside.sum() / piece.mass.sum()), rank < below


def sweep_costs(piece: Piece, order: NDArray[np.intp], rank: Indices) -> Floats:
    """Σ cut/mass of both sides, for the first 1 to n − 1 nodes of `order` against the rest."""
    tree = np.zeros(2 * len(order))
    add_spans(piece.graph, rank, tree)
    cut, columns = tree[len(order) : -1], np.array([piece.outside[order], piece.mass[order]])
    # Each side sums from its own end, so that a light side keeps its digits.
    outside, mass = np.cumsum(columns, axis=1)[:, :-1]
    rest_outside, rest_mass = np.cumsum(columns[:, ::-1], axis=1)[:, -2::-1]
    costs: Floats = (cut + outside) / mass + (cut + rest_outside) / rest_mass
    return costs
