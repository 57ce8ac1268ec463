"""Deal a graph's weights out to other edges, so that each node stays as active as it is."""

from math import isqrt
from typing import NamedTuple

import numpy as np
from scipy.special import ndtr, ndtri

from graphcut._kernels.csr import CSR, Floats, Indices, Integers
from graphcut._kernels.gibbs import draw_effects
from graphcut._kernels.swaps import Arcs
from graphcut.graph import adjacency

Ends = tuple[Indices, Indices]

_LINK_ROUNDS, _SWEEPS = 10, 4
_LEAST_VARIANCE = 1e-12


class _State(NamedTuple):
    effects: Floats
    effect_variance: float
    residual_variance: float


class NodeEffects:
    """The model: the value of u-v rises with a[u] + a[v] + residual; a has a trend in the degree.

    Least squares would credit the nodes of a sparse graph with most of the residuals. So the
    effects are random ones, and each use draws them from their posterior. `values` has an entry
    for each edge, and `edges` gives the edge of each arc.
    """

    def __init__(self, graph: CSR, edges: Arcs, values: Floats, rng: np.random.Generator) -> None:
        sources, self._degrees = adjacency.edge_sources(graph), np.diff(graph.indptr).astype(float)
        forward = sources < graph.indices
        self._graph, self._edges, self._ends = (
            graph,
            edges,
            (sources[forward], graph.indices[forward]),
        )
        self._set_values(values)
        self._state = self._advanced(self._first_state(), rng, hold_variances=True)
        ranks, counts = np.unique(values, return_inverse=True, return_counts=True)[1:]
        for _ in range(_LINK_ROUNDS):
            self._state = self._advanced(self._state, rng)
            self._set_values(self._latent_values(ranks, counts, rng))

    def _latent_values(self, ranks: Integers, counts: Integers, rng: np.random.Generator) -> Floats:
        """Values that suit the model, in the order of the real ones (compare Hoff 2007).

        Only that order is trusted, since counts are rounded and have a floor.
        """
        fitted = _summed(self._trend + self._state.effects, self._ends)
        spread = self._state.residual_variance**0.5
        simulated = np.sort(fitted + rng.normal(0, spread, len(fitted)))
        stops = counts.cumsum()
        latent, tied = simulated[stops - 1][ranks], np.flatnonzero(counts[ranks] > 1)
        low, high, mean = simulated[stops - counts][ranks[tied]], latent[tied], fitted[tied]
        chances = rng.uniform(ndtr((low - mean) / spread), ndtr((high - mean) / spread))
        latent[tied] = (mean + spread * ndtri(chances)).clip(low, high)
        return np.asarray(latent)

    def _set_values(self, values: Floats) -> None:
        """Take these values, standardised. The chain is to explain what the trend does not."""
        self._values = (values - values.mean()) / values.std()
        level = np.log(self._degrees.clip(1))
        level -= np.average(level, weights=self._degrees)
        pairs = _summed(level, self._ends)
        slope = (pairs * self._values).mean() / max(np.square(pairs).mean(), _LEAST_VARIANCE)
        self._trend = slope * level
        self._graph = self._graph._replace(weights=(self._values - slope * pairs)[self._edges])

    def _first_state(self) -> _State:
        """From the covariance of edges that share a node, since small variances mix slowly."""
        degrees, rest, sources = (
            self._degrees,
            self._graph.weights,
            adjacency.edge_sources(self._graph),
        )
        sums, squares = (adjacency.totals(sources, at, len(degrees)) for at in (rest, rest**2))
        products = ((sums**2 - squares) / degrees.clip(1)).sum()
        variance = max(rest.var(), _LEAST_VARIANCE)
        covariance = products / max((degrees - 1).clip(0).sum(), 1)
        covariance = np.clip(covariance, 0.001 * variance, 0.45 * variance)
        return _State(np.zeros(len(degrees)), covariance, variance - 2 * covariance)

    def simulate(self, ends: Ends, rng: np.random.Generator) -> Floats:
        """Values for the edges between `ends`, on a scale of their own."""
        effects = self._trend + self._advanced(self._state, rng).effects
        fitted, expected = _summed(effects, self._ends), _summed(effects, ends)
        # Residuals come from edges of like expectation, since large counts vary less than small.
        count = len(fitted)
        window = min(4 * isqrt(count), count)
        first = (np.arange(count) - window // 2).clip(0, count - window)
        donors = fitted.argsort()[first + rng.integers(window, size=count)]
        expected[expected.argsort()] += (self._values - fitted)[donors]
        return expected

    def _advanced(
        self, state: _State, rng: np.random.Generator, hold_variances: bool = False
    ) -> _State:
        """The chain some sweeps later."""
        effects, effect_variance, residual_variance = state.effects.copy(), *state[1:]
        freedom = np.maximum([int(np.count_nonzero(self._degrees)) - 1, len(self._values) - 1], 1)
        for _ in range(_SWEEPS):
            noise = rng.normal(0, residual_variance**0.5, len(effects))
            misfit = draw_effects(self._graph, effects, noise, residual_variance / effect_variance)
            if not hold_variances:
                squares = np.array([np.square(effects[self._degrees > 0]).sum(), misfit])
                variances = (squares / rng.chisquare(freedom)).clip(_LEAST_VARIANCE, 1)
                effect_variance, residual_variance = variances.tolist()
        return _State(effects, effect_variance, residual_variance)


class Activity:
    """How each node bears on the size of its edges' weights, and on their sign."""

    def __init__(self, graph: CSR, reverse: Arcs, rng: np.random.Generator) -> None:
        forward = np.flatnonzero(adjacency.edge_sources(graph) < graph.indices)
        weights, edges = graph.weights[forward], np.empty_like(reverse)
        edges[forward] = edges[reverse[forward]] = np.arange(len(forward))
        self._negative, self._positive = (np.sort(side[side > 0]) for side in (-weights, weights))
        self._sizes, self._signs = (
            NodeEffects(graph, edges, values, rng) if len(values) and np.ptp(values) else None
            for values in (np.log(np.abs(weights)), np.sign(weights))
        )

    def deal(self, ends: Ends, rng: np.random.Generator) -> Floats:
        """The graph's own weights for the edges between `ends`, in the order of simulated ones."""
        sizes, signs = (
            model.simulate(ends, rng) if model else np.zeros(len(ends[0]))
            for model in (self._sizes, self._signs)
        )
        negative, positive = np.split(signs.argsort(kind="stable"), [len(self._negative)])
        weights = np.empty(len(sizes))
        weights[negative[sizes[negative].argsort()]] = -self._negative
        weights[positive[sizes[positive].argsort()]] = self._positive
        return weights


def evened(graph: CSR) -> CSR:
    """Each weight divided by the activities of its two ends, and capped at 7 times the usual."""
    values, effects = np.log(np.abs(graph.weights)), np.zeros(graph.n_nodes)
    values -= values.mean()
    for _ in range(6):  # without noise, these are Gauss-Seidel sweeps for least squares
        draw_effects(graph._replace(weights=values), effects, np.zeros(graph.n_nodes), 0.01)
    residuals = values - _summed(effects, (adjacency.edge_sources(graph), graph.indices))
    weights = np.copysign(np.exp(residuals.clip(-2, 2)), graph.weights)
    return graph._replace(weights=weights, loops=np.sign(graph.loops))


def _summed(effects: Floats, ends: Ends) -> Floats:
    return effects.take(ends[0]) + effects.take(ends[1])
