"""How many groups a graph has, read from its spectrum."""

from dataclasses import dataclass, replace
from numbers import Integral

import numpy as np

from graphcut._kernels.csr import CSR, Flags, Floats
from graphcut._runtime.frozen import Frozen
from graphcut._text.summary import Caveat
from graphcut.graph import adjacency, traversal
from graphcut.labels.candidates import RUNNERS_UP, Candidate
from graphcut.spectral.accuracy import ROUNDING_FLOOR, Accuracy
from graphcut.spectral.density import count_below, count_below_gap
from graphcut.spectral.solver import node_masses, smallest_eigenpairs

# More groups than these are sought only where the spectrum shows that there are such groups.
_USUAL_MAX_K = 50
# The exact count of k groups among n nodes takes n·k² steps. Past these it is only estimated.
_MAX_WORK = 2e10
_LOW_VALUE = 0.2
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

    Attributes:
        k: The number of groups.
        method: "bethe-hessian" or "eigengap".
        eigenvalues: The smallest of the normalised Bethe Hessian, which has about k below 0, or of
            the symmetric Laplacian, whose widest gap follows the k-th. Where the count does not
            end, they are only upper bounds.
        reason: The rule that gave k, in words.

    Examples:
        >>> import graphcut, networkx as nx
        >>> estimate = graphcut.estimate_k(nx.ring_of_cliques(5, 8))
        >>> graphcut.partition(nx.ring_of_cliques(5, 8), estimate).k
        5
        >>> best, second, *_ = estimate.candidates
        >>> best.k, best.evidence > 5 * second.evidence
        (5, True)
    """

    k: int
    method: str
    eigenvalues: Floats
    reason: str

    @property
    def candidates(self) -> tuple[Candidate, ...]:
        """k and its runners-up. The evidence for each is the gap after that many eigenvalues."""
        gaps = np.diff(np.minimum(self.eigenvalues, 1))
        others = [at + 1 for at in np.argsort(-gaps, kind="stable").tolist() if at + 1 != self.k]
        ks = self.k, *others[:RUNNERS_UP]
        return tuple(Candidate(k, float(gaps[k - 1]) if k <= len(gaps) else np.nan) for k in ks)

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


def count_groups(graph: CSR, max_k: int | None, rng: np.random.Generator) -> Estimate:
    """By the Bethe Hessian, where its statistics apply."""
    estimate, has_end = _count_negative(graph, max_k, rng)
    if not has_end:  # as on a mesh
        by_gap = by_eigengap(graph, max_k, rng, min_k=1 if max_k == 1 else 2)
        return replace(by_gap, reason=f"{estimate.reason}, and {by_gap.reason}")
    # Groups of a few nodes do not rise above its noise, but they leave a plain gap.
    if not (linked := np.diff(graph.indptr) > 0).any():
        return estimate
    graph = graph if linked.all() else adjacency.induced_subgraph(graph, linked)
    if graph.n_nodes <= _SMALL_GRAPH or _affords(graph, _groups_by_gap(graph, estimate.k, rng)):
        by_gap = by_eigengap(graph, max_k, rng)
        gaps = np.diff(np.minimum(by_gap.eigenvalues, 1))
        if by_gap.k > estimate.k and gaps[by_gap.k - 1] > _PLAIN_GAP:
            return by_gap
    return estimate


def by_bethe_hessian(graph: CSR, max_k: int | None, rng: np.random.Generator) -> Estimate:
    """Count the negative eigenvalues of H = (r² − 1)I − rW + D, where r² = Σd²/Σd − 1.

    Scaled by D + (r² − 1)I on both sides, H keeps that count and becomes r·L_τ − (r − 1)I, for
    the Laplacian regularised by τ = r² − 1.
    """
    return _count_negative(graph, max_k, rng)[0]


def _count_negative(
    graph: CSR, max_k: int | None, rng: np.random.Generator
) -> tuple[Estimate, bool]:
    """The Bethe Hessian's estimate, and whether its negative eigenvalues came to an end."""
    graph, most = graph._replace(loops=np.zeros(graph.n_nodes)), max_k or _USUAL_MAX_K
    if not len(graph.indices):
        reason = "the graph has no edges between nodes"
        return Estimate(1, "bethe-hessian", np.ones(1), reason), True
    values = _bethe_values(graph, most, rng)
    if max_k is None and np.count_nonzero(values < 0) > most and _has_many_groups(graph, rng):
        r, tau = _bethe_parameters(graph)
        about = max(count_below(graph, node_masses(graph, True, tau), 1 - 1 / r, rng), most)
        while values[-1] < 0 and len(values) < graph.n_nodes:
            if not _affords(graph, about):
                reason = f"the Bethe Hessian has about {about:,} negative eigenvalues"
                return Estimate(about, "bethe-hessian", values, reason), True
            most, about = _with_error(about) + _SPARE, int(1.5 * about)
            values = _bethe_values(graph, most, rng, expect_end=True)
    negative = int(np.count_nonzero(values < 0))
    amount = f"more than {most}" if negative > most else str(negative)
    reason = f"the Bethe Hessian has {amount} negative eigenvalue{'s' * (negative != 1)}"
    k = _heed_gaps(values, negative) if 1 < negative <= most else max(negative, 1)
    if k != max(negative, 1):
        reason += f", but the gaps near 0 set {k} apart from the noise"
    return Estimate(min(k, most), "bethe-hessian", values, reason), negative <= most


def _has_many_groups(graph: CSR, rng: np.random.Generator) -> bool:
    """Whether a later gap ends the smallest eigenvalues, or they are alike, as those of groups are.

    On a mesh, and where groups lie within groups, they rise steadily from 0.
    """
    return _groups_by_gap(graph, _USUAL_MAX_K // 2, rng) > 0 or _first_gap_is_widest(graph, rng)


def _first_gap_is_widest(graph: CSR, rng: np.random.Generator) -> bool:
    values = _smallest_values(graph, _FIRST_COUNT, rng)
    return bool(values[1] > values[-1] - values[1])


def _groups_by_gap(graph: CSR, least: int, rng: np.random.Generator) -> int:
    """About how many groups a gap in the spectrum of L_sym shows, or 0 for `least` or fewer."""
    return count_below_gap(graph, node_masses(graph, True), _with_error(least), rng)


def _affords(graph: CSR, count: int) -> bool:
    return 0 < graph.n_nodes * count**2 <= _MAX_WORK


def _with_error(about: int) -> int:
    """Four standard errors above a rough count."""
    return about + int(2 * about**0.5)


def _bethe_values(
    graph: CSR, max_k: int, rng: np.random.Generator, *, expect_end: bool = False
) -> Floats:
    """The negative eigenvalues and a few more, or else negative upper bounds on over `max_k`."""
    r, tau = _bethe_parameters(graph)
    mass = node_masses(graph, True, tau)
    accuracy = _ACCURACY._replace(low_enough=(r - 1) / r - 100 * ROUNDING_FLOOR)

    def smallest(graph: CSR, count: int, mass: Floats, ground: Floats | float) -> Floats:
        pairs = smallest_eigenpairs(graph, min(count, graph.n_nodes), mass, rng, accuracy, ground)
        values = r * pairs.values - (r - 1)
        values[np.abs(values) < 100 * ROUNDING_FLOOR] = 0
        return values

    if not expect_end and (patch := _patch_of_mesh(graph, max_k)) is not None:
        # A principal submatrix's eigenvalues bound the whole one's from above (Cauchy).
        outside = adjacency.tally(graph, patch.astype(np.uint32))[1][patch]
        piece = adjacency.induced_subgraph(graph, patch)
        if (values := smallest(piece, max_k + 1, mass[patch], tau + outside))[-1] < 0:
            return values
    count = max_k + 1 if expect_end else _FIRST_COUNT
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
    search, patch = traversal.breadth_first(graph), np.zeros(graph.n_nodes, bool)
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


def _smallest_values(graph: CSR, count: int, rng: np.random.Generator) -> Floats:
    mass = node_masses(graph, True)
    return smallest_eigenpairs(graph, min(count, graph.n_nodes), mass, rng, _ACCURACY).values


def _values_past_gap(graph: CSR, rng: np.random.Generator) -> Floats:
    """The usual number of eigenvalues of L_sym, or as many as reach past a later gap."""
    about = _groups_by_gap(graph, _USUAL_MAX_K // 2, rng)
    count = max(_with_error(about) if _affords(graph, about) else 0, _USUAL_MAX_K) + 1
    values = _smallest_values(graph, count, rng)
    # A gap close to 0 is too narrow for the rough count to see. But it shows if the eigenvalues go
    # on to rise much faster than on a path, where they grow with the square of their number.
    if values[-1] < _LOW_VALUE / 100:
        later = count_below(graph, node_masses(graph, True), _LOW_VALUE, rng)
        while values[-1] * (3 * later / count) ** 2 < _LOW_VALUE and count < graph.n_nodes:
            if not _affords(graph, count := 2 * count):
                break
            values = _smallest_values(graph, count, rng)
    return values


def by_eigengap(
    graph: CSR, max_k: int | None, rng: np.random.Generator, min_k: int = 1
) -> Estimate:
    """Find the widest gap among the smallest eigenvalues of the symmetric Laplacian."""
    values = _smallest_values(graph, max_k + 1, rng) if max_k else _values_past_gap(graph, rng)
    count = len(values)
    if not values.any():
        k = min(count, max_k) if max_k else traversal.components(graph)[1]
        return Estimate(k, "eigengap", values, f"the graph has {max(count, k)} or more components")
    # An eigenvalue above 1 belongs to no group: its vector changes sign across most edges.
    k = int(np.argmax(np.diff(np.minimum(values, 1))[min_k - 1 :])) + min_k
    reason = (
        f"the widest gap among the {count} smallest eigenvalues follows number {k}, "
        f"from {values[k - 1]:.3g} to {values[k]:.3g}"
    )
    return Estimate(k, "eigengap", values, reason)
