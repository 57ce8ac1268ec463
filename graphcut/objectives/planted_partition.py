"""The description length of communities under the degree-corrected planted-partition model.

The code names each node's community, and then the edges, which are likelier inside communities
than the degrees alone would make them (Zhang and Peixoto 2020). Weights count by their ranks, so
that neither their unit nor a few huge ones matter.
"""

import math
from typing import NamedTuple

import numpy as np

from graphcut._kernels.csr import CSR, Floats, Indices
from graphcut.graph import SIDE, Graph, adjacency

# Each step takes half of what is left of the nodes' own activity out of the weights.
_CENTRING_STEPS = 4
_TINY = 1e-9


class Fit(NamedTuple):
    """How a partition changes the description length from that of one community, in nats."""

    labels_cost: float
    edges_saving: float
    resolution: float  # at which modularity is this model's likelihood (Newman 2016)

    @property
    def length(self) -> float:
        return self.labels_cost - self.edges_saving


class PlantedPartition:
    """Scores any number of partitions of one graph. `ties` are its edges, if at hand already."""

    def __init__(self, graph: Graph, ties: CSR | None = None) -> None:
        ties = (ties or graph.ties.gather())._replace(loops=np.zeros(graph.n_nodes))
        self._pairs = adjacency.without_weights(ties)
        self._degrees = adjacency.degrees(self._pairs)
        self._out = _out_degrees(graph, self._degrees)
        self._scores = _weight_scores(ties, self._degrees)

    def fit(self, labels: Indices) -> Fit:
        count, n_edges = int(labels.max()) + 1, len(self._pairs.indices) / 2
        if not n_edges:
            return Fit(0.0, 0.0, 1.0)
        out, into = self._out, self._degrees - self._out
        leaving = adjacency.tally(self._pairs, labels)[1]
        inner, outs, intos, loops, sizes = (
            adjacency.totals(labels, values, count)
            for values in (
                (self._degrees - leaving) / 2,
                out,
                into,
                out * into,
                np.sign(self._degrees),
            )
        )
        # Chance makes no loops either.
        expected = (outs * intos - loops) * (n_edges / (n_edges**2 - loops.sum())) + _TINY
        inside, between = inner.sum(), n_edges - inner.sum()
        rates = inside / expected.sum(), between / max(n_edges - expected.sum(), _TINY)
        # The communities have one density, or else each has its own and pays for stating it.
        alike = _times_log(inside, rates[0])
        each = _times_log(inner, inner / expected) - np.log1p(inner) / 2
        saving = max(alike.sum(), each.sum()) + _times_log(between, rates[1])
        if self._scores is not None and inside and between:
            outside = adjacency.tally(self._scores, labels)[1].sum() / 2
            explained = min(outside**2 / inside / between, 1 - _TINY)  # a squared correlation
            saving -= n_edges / 2 * np.log1p(-explained)
        return Fit(_labels_cost(sizes[sizes > 0]), float(saving), _logarithmic_mean(*rates))


def _times_log(counts: Floats, rates: Floats) -> Floats:
    """0 for a count of 0. Importing SciPy's `xlogy` takes longer than Infomap on most graphs."""
    return counts * np.log(np.where(counts > 0, rates, 1))


def _labels_cost(sizes: Floats) -> float:
    """The number of communities, their sizes, and who is in which."""
    n, count = sizes.sum(), len(sizes)
    distinct, repeats = np.unique(sizes, return_counts=True)
    members = math.lgamma(n + 1) - repeats @ [math.lgamma(size + 1) for size in distinct]
    return float(members + math.lgamma(n) - math.lgamma(count) - math.lgamma(n - count + 1))


def _out_degrees(graph: Graph, degrees: Floats) -> Floats:
    """A mutual pair is one piece of evidence, and so half an arc each way."""
    if graph.bipartite:
        return np.where(graph.attributes[SIDE], 0.0, degrees)
    if graph.arcs is None:
        return degrees / 2
    out, into = adjacency.directed_degrees(adjacency.without_weights(graph.arcs))
    return (degrees + out - into) / 2


def _weight_scores(ties: CSR, degrees: Floats) -> CSR | None:
    """The weights' normal scores less their ends' activities, with mean 0 and variance 1."""
    if adjacency.is_unweighted(ties) or not len(ties.weights) or not np.ptp(ties.weights):
        return None
    from scipy.special import ndtri

    _, places, counts = np.unique(ties.weights, return_inverse=True, return_counts=True)
    scores = ndtri((counts.cumsum() - counts / 2) / len(places)).take(places)
    scores -= scores.mean()
    for _ in range(_CENTRING_STEPS):
        halves = adjacency.quotients(adjacency.degrees(ties._replace(weights=scores)), 2 * degrees)
        scores -= halves.take(ties.indices) + halves.repeat(degrees.astype(np.intp))
    spread = scores.std()
    return ties._replace(weights=scores / spread) if spread > _TINY else None


def _logarithmic_mean(first: float, second: float) -> float:
    return float((first - second) / np.log(first / second)) if first > second > 0 else 0.0
