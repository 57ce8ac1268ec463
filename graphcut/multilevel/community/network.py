"""A graph with the objective that its communities should minimise: cut + ½·penalty·Σ mass²."""

import math
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from graphcut._kernels.csr import CSR, Flags, Floats, Indices
from graphcut._kernels.parts import AnyParts, OpenParts, Parts
from graphcut._kernels.rules import Quadratic, Rule, Signed
from graphcut.graph import Graph, adjacency

VAST_ARCS = 4_000_000
_NOISY_BITS = 20  # of a weight's 53


class Split(NamedTuple):
    """Labels from 0 to `count` − 1, all in use."""

    labels: Indices
    count: int  # type: ignore[assignment]

    @classmethod
    def of(cls, labels: Indices, bound: int) -> "Split":
        """Close the gaps in labels below `bound`, in place."""
        return cls(*adjacency.renumbered(labels, bound))

    @classmethod
    def singles(cls, n_nodes: int) -> "Split":
        return cls(np.arange(n_nodes, dtype=np.uint32), n_nodes)

    def projected(self, clusters: "Split") -> "Split":
        """This split of the clusters, as a split of their members."""
        return Split(self.labels.take(clusters.labels), self.count)

    def totals(self, values: Floats) -> Floats:
        return adjacency.totals(self.labels, values, self.count)

    def sizes(self) -> Floats:
        return self.totals(np.ones(len(self.labels)))


class Bounds(NamedTuple):
    """How many of the input's nodes a community may have, and how many each node stands for.

    While they are `held`, no community appears or vanishes.
    """

    sizes: Floats
    lower: float
    upper: float
    held: bool = False

    def admit(self, sizes: Floats) -> bool:
        return bool(self.lower <= sizes.min() and sizes.max() <= self.upper)


@dataclass(frozen=True, eq=False)
class Network:
    """`masses` and `penalties` have one entry, and a second for modularity's negative edges.

    With `tandem`, two threads share the passes over a vast level.
    """

    graph: CSR
    masses: tuple[Floats, ...]
    penalties: tuple[float, ...]
    signed: bool = False
    bounds: Bounds | None = None
    tandem: bool = False

    @classmethod
    def of(cls, graph: Graph, objective: str) -> "Network":
        """The network for "modularity" or "cpm" at resolution 1."""
        csr, n, signed = _without_unit(graph.csr), graph.n_nodes, graph.is_signed
        sides = [adjacency.one_sign(csr, sign) for sign in (1, -1)] if signed else [csr]
        if objective == "cpm":
            density = sides[0].weights.sum() / max(n * (n - 1), 1)
            return cls(csr, (np.ones(n),), (float(density),), signed)
        return cls.of_degrees(csr, tuple(map(adjacency.degrees, sides)))

    @classmethod
    def of_degrees(cls, graph: CSR, degrees: tuple[Floats, ...]) -> "Network":
        """Modularity, given the degrees by positive edges, and by negative ones if any exist."""
        penalties = tuple(1 / (float(side.sum()) or 1) for side in degrees)
        return cls(graph, degrees, penalties, signed=len(degrees) > 1)

    @property
    def n_nodes(self) -> int:
        return self.graph.n_nodes

    @property
    def n_arcs(self) -> int:
        return len(self.graph.indices)

    @property
    def total_weight(self) -> float:
        """The weight of all edges, a negative one by its size."""
        return float(np.abs(self.graph.weights).sum() / 2 + np.abs(self.graph.loops).sum())

    @property
    def is_vast(self) -> bool:
        """Whether it has outgrown the processor's cache."""
        return self.n_arcs > VAST_ARCS

    def sharpened(self, resolution: float) -> "Network":
        """The same network at that many times the resolution."""
        return replace(self, penalties=tuple(resolution * value for value in self.penalties))

    def contract(self, clusters: Split) -> "Network":
        """One node per cluster, with the same objective."""
        masses = tuple(map(clusters.totals, self.masses))
        bounds = self.bounds and self.bounds._replace(sizes=clusters.totals(self.bounds.sizes))
        graph = adjacency.contract(self.graph, *clusters)
        return Network(graph, masses, self.penalties, self.signed, bounds, self.tandem)

    def restricted(self, keep: Flags) -> "Network":
        """Some whole components, with the same objective."""
        masses = tuple(mass[keep] for mass in self.masses)
        bounds = self.bounds and self.bounds._replace(sizes=self.bounds.sizes[keep])
        graph = adjacency.induced_subgraph(self.graph, keep)
        return Network(graph, masses, self.penalties, self.signed, bounds)

    def connected(self, split: Split) -> Split:
        """The connected pieces of the communities."""
        return Split(*adjacency.components(self.graph, split.labels))

    def best(self, splits: list[Split]) -> Split:
        return min(splits, key=self.cost) if len(splits) > 1 else splits[0]

    def cost(self, split: Split) -> float:
        """The objective's value, which falls as modularity rises."""
        cost = float(adjacency.tally(self.graph, split.labels)[1].sum())
        for sign, mass, penalty in zip((1, -1), self.masses, self.penalties, strict=False):
            totals = split.totals(mass)
            cost += sign * float((penalty * totals * totals).sum())
        return cost / 2

    def margins(self, split: Split) -> Floats:
        """For each node, no more than its cheapest move would cost."""
        if self.signed:
            return np.zeros(self.n_nodes)
        (mass,), (penalty,) = self.masses, self.penalties
        degree, leaving = adjacency.tally(self.graph, split.labels)
        crowding = (split.totals(mass).take(split.labels) - mass) * mass * penalty
        return degree - 2 * (self.graph.loops + leaving) - crowding

    def totals(self, labels: Indices, capacity: int) -> list[Floats]:
        """Each mass, summed for `capacity` communities."""
        return [adjacency.totals(labels, mass, capacity) for mass in self.masses]

    def rule(self, labels: Indices, capacity: int) -> Rule:
        """The gain rule, with its sums for `capacity` communities."""
        return self.rule_with(self.totals(labels, capacity))

    def rule_with(self, totals: list[Floats]) -> Rule:
        terms = list(zip(self.masses, totals, self.penalties, strict=True))
        return Quadratic(*terms[0]) if len(terms) == 1 else Signed(*terms[0], *terms[1])

    def parts(self, labels: Indices, capacity: int) -> AnyParts:
        """The labels with the bounds that a sweep must keep."""
        if self.bounds is None:
            return OpenParts(labels)
        sizes, lower, upper, held = self.bounds
        load, members = (
            adjacency.totals(labels, values, capacity) for values in (sizes, np.ones(len(labels)))
        )
        limits = np.full(capacity, float(lower)), np.full(capacity, float(upper))
        pinned = np.zeros(len(labels), np.bool_)
        return Parts(labels, pinned, sizes, load, *limits, members, int(held))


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
