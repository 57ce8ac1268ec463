"""How many groups a graph has, read from its spectrum."""

from dataclasses import dataclass, replace
from numbers import Integral

import numpy as np

from graphcut._kernels.csr import CSR, Flags, Floats
from graphcut._runtime.frozen import Frozen
from graphcut._text.summary import Caveat
from graphcut.graph import adjacency
from graphcut.spectral.accuracy import ROUNDING_FLOOR, Accuracy
from graphcut.spectral.solver import node_masses, smallest_eigenpairs

DEFAULT_MAX_K = 50
_ACCURACY = Accuracy(1e-2, 1e-9, span=True)
_FIRST_COUNT = 19
_PATCH_PER_GROUP, _MESH_DEPTH = 200, 15
# A gap stands out at this many times the mean of the gaps that follow it.
_CLEAR_GAP, _FOLLOWING_GAPS = 4, 8
_MAX_STRAGGLERS = 4
_BARELY, _WIDE_GAP = 0.005, 0.1
_SPARE = _MAX_STRAGGLERS + _FOLLOWING_GAPS + 1
_SMALL_GRAPH, _PLAIN_GAP = 300, 0.5


@dataclass(frozen=True, eq=False)
class Estimate(Frozen):
    """A number of groups, with the evidence for it. It can be passed as a `k`.

    `eigenvalues` are the smallest of the normalised Bethe Hessian, which has about k below 0, or
    of the symmetric Laplacian, whose widest gap follows the k-th. Where more than `max_k` lie
    below 0, they are only upper bounds.
    """

    k: int
    method: str
    eigenvalues: Floats
    reason: str

    @property
    def note(self) -> str:
        """What a partition that rests on this estimate says about it."""
        return Caveat(f"k was not given, and was estimated as {self.k}: {self.reason}")

    def __index__(self) -> int:
        return self.k

    __int__ = __index__

    def __eq__(self, other: object) -> bool:
        return self.k == (other.k if isinstance(other, Estimate) else other)

    def __hash__(self) -> int:
        return hash(self.k)

    def __repr__(self) -> str:
        return f"Estimate(k={self.k}: {self.reason})"


Integral.register(Estimate)


def count_groups(graph: CSR, max_k: int, rng: np.random.Generator) -> Estimate:
    """By the Bethe Hessian, where its statistics apply."""
    estimate = by_bethe_hessian(graph, max_k, rng)
    if np.count_nonzero(estimate.eigenvalues < 0) > max_k:  # groups without end, as on a mesh
        by_gap = by_eigengap(graph, max_k, rng, min_k=min(2, max_k))
        return replace(by_gap, reason=f"{estimate.reason}, and {by_gap.reason}")
    linked = np.diff(graph.indptr) > 0
    if 0 < np.count_nonzero(linked) <= _SMALL_GRAPH:  # groups too small to rise above its noise
        by_gap = by_eigengap(adjacency.induced_subgraph(graph, linked), max_k, rng)
        gaps = np.diff(np.minimum(by_gap.eigenvalues, 1))
        if by_gap.k > estimate.k and gaps[by_gap.k - 1] > _PLAIN_GAP:
            return by_gap
    return estimate


def by_bethe_hessian(graph: CSR, max_k: int, rng: np.random.Generator) -> Estimate:
    """Count the negative eigenvalues of H = (r² − 1)I − rW + D, where r² = Σd²/Σd − 1.

    Scaled by D + (r² − 1)I on both sides, H keeps that count and becomes r·L_τ − (r − 1)I, for
    the Laplacian regularised by τ = r² − 1.
    """
    graph = graph._replace(loops=np.zeros(graph.n_nodes))
    if not len(graph.indices):
        return Estimate(1, "bethe-hessian", np.ones(1), "the graph has no edges between nodes")
    values = _bethe_values(graph, max_k, rng)
    negative = int(np.count_nonzero(values < 0))
    amount = f"more than {max_k}" if negative > max_k else str(negative)
    reason = f"the Bethe Hessian has {amount} negative eigenvalue{'s' * (negative != 1)}"
    k = _heed_gaps(values, negative) if 1 < negative <= max_k else max(negative, 1)
    if k != max(negative, 1):
        reason += f", but the gaps near 0 set {k} apart from the noise"
    return Estimate(min(k, max_k), "bethe-hessian", values, reason)


def _bethe_values(graph: CSR, max_k: int, rng: np.random.Generator) -> Floats:
    """The negative eigenvalues and a few more, or else negative upper bounds on over `max_k`."""
    r, tau = _bethe_parameters(graph)
    mass = node_masses(graph, True, tau)
    accuracy = _ACCURACY._replace(low_enough=(r - 1) / r - 100 * ROUNDING_FLOOR)

    def smallest(graph: CSR, count: int, mass: Floats, ground: Floats | float) -> Floats:
        pairs = smallest_eigenpairs(graph, min(count, graph.n_nodes), mass, rng, accuracy, ground)
        values = r * pairs.values - (r - 1)
        values[np.abs(values) < 100 * ROUNDING_FLOOR] = 0
        return values

    if (patch := _patch_of_mesh(graph, max_k)) is not None:
        # A principal submatrix's eigenvalues bound the whole one's from above (Cauchy).
        outside = adjacency.tally(graph, patch.astype(np.uint32))[1][patch]
        piece = adjacency.induced_subgraph(graph, patch)
        if (values := smallest(piece, max_k + 1, mass[patch], tau + outside))[-1] < 0:
            return values
    count = _FIRST_COUNT
    while True:
        values = smallest(graph, count, mass, tau)
        negative = int(np.count_nonzero(values < 0))
        if negative > max_k or len(values) >= min(negative + _SPARE, graph.n_nodes):
            return values
        count = negative + _SPARE if negative < count else max_k + 1


def _patch_of_mesh(graph: CSR, max_k: int) -> Flags | None:
    """A small ball of a large graph, if it is as deep as those of meshes and roads are."""
    size = _PATCH_PER_GROUP * max_k
    if graph.n_nodes < 4 * size:
        return None
    search, patch = adjacency.breadth_first(graph), np.zeros(graph.n_nodes, bool)
    patch[search.order[:size]] = True
    return patch if search.hops[:size].max() > _MESH_DEPTH else None


def _bethe_parameters(graph: CSR) -> tuple[float, float]:
    """r and τ. A weight counts as parallel edges, in the unit at which its noise is Poisson's."""
    weights = graph.weights[:1] if adjacency.is_unweighted(graph) else graph.weights
    unit = float(np.average(weights, weights=weights / weights.max()))
    degrees = adjacency.degrees(graph) / unit
    # Paths and matchings do not branch, but the formula needs r > 1.
    branching = max(float(np.average(degrees, weights=degrees)) - 1, 1.01)
    return branching**0.5, (branching - 1) * unit


def _heed_gaps(values: Floats, negative: int) -> int:
    """In a finite graph the last groups can land just above 0, and the noise just below it."""
    gaps = np.diff(values)
    for k in range(min(negative + _MAX_STRAGGLERS, len(gaps) - _FOLLOWING_GAPS), negative - 1, -1):
        usual = gaps[k : k + _FOLLOWING_GAPS].mean()
        if gaps[k - 1] > max(_CLEAR_GAP * usual, values[k - 1]):
            return k
        if k == negative and values[k - 1] > -min(usual, _BARELY) and gaps[k - 1] < _WIDE_GAP:
            return k - 1
    return negative


def by_eigengap(graph: CSR, max_k: int, rng: np.random.Generator, min_k: int = 1) -> Estimate:
    """Find the widest gap among the smallest eigenvalues of the symmetric Laplacian."""
    count = min(max_k + 1, graph.n_nodes)
    values = smallest_eigenpairs(graph, count, node_masses(graph, True), rng, _ACCURACY).values
    if not values.any():
        k = min(count, max_k)
        return Estimate(k, "eigengap", values, f"the graph has {count} or more components")
    # An eigenvalue above 1 belongs to no group: its vector changes sign across most edges.
    k = int(np.argmax(np.diff(np.minimum(values, 1))[min_k - 1 :])) + min_k
    reason = (
        f"the widest gap among the {count} smallest eigenvalues follows number {k}, "
        f"from {values[k - 1]:.3g} to {values[k]:.3g}"
    )
    return Estimate(k, "eigengap", values, reason)
