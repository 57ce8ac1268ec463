"""The two-level map equation (Rosvall and Bergstrom 2008): the length of a random walk's code.

The engine sees undirected ties, which weigh the mean of the flows both ways. A part's exit flow is
its cut plus its `surplus`, and its enter flow is its cut less that.
"""

import math
from typing import NamedTuple

import numpy as np

from graphcut._kernels.csr import CSR, Floats, Indices
from graphcut._kernels.flow import fill_terms, module_term, plogp, push_flow
from graphcut._kernels.jit import record
from graphcut._kernels.rules import Move, Sums
from graphcut.errors import GraphcutError, require_number
from graphcut.graph import Graph, adjacency
from graphcut.graph.storage import EdgeStore, InMemory
from graphcut.objectives import LabelledParts
from graphcut.objectives.protocol import Grouping, Selection

_TELEPORTATION = 0.15
# Beyond this Markov time, or below its inverse, rounding hides the smaller kind of flow.
_LONGEST_TIME = 1e6


@record
class MapEquation(NamedTuple):
    """Costs are in nats, times the total `mass`."""

    mass: Floats  # the flow through each node, over the Markov time
    node_cut: Floats
    surplus: Floats  # half of the flow that leaves each node, less half of that which enters
    is_directed: bool
    entropy: float  # of the flow through the input's nodes, which is the cost of one module
    per_nat: float  # the weight that typically saves one nat, by coming to lie inside a part
    log_copies: float = 0.0  # see `select`

    def part_sums(self, parts: Grouping) -> Sums:
        flow, cut, surplus = parts.totals(self.mass), parts.cut.copy(), parts.totals(self.surplus)
        terms, index = np.zeros(parts.count), np.zeros(2)
        fill_terms(flow, cut, surplus, self.is_directed, terms, index)
        return flow, cut, surplus, terms, index

    def costs(self, sums: Sums, cut: Floats) -> Floats:
        """What each part's own codebook takes, and its entry in the index."""
        flow, _, surplus, terms, index = sums
        between, total = (
            math.log(at if at > 0 else 1) - self.log_copies for at in (index[0], flow.sum())
        )
        return terms + (cut - surplus) * between + flow * (self.entropy - total)

    def headroom(self, sums: Sums, node: int, source: int) -> float:
        """No useful bound, but any finite one has local moving try each part only once."""
        return 1e300

    def part_after(
        self, sums: Sums, part: int, node: int, sign: int, link: float
    ) -> tuple[float, float, float, float]:
        """A part's four sums once the node, with this `link` to it, enters (+1) or leaves (−1)."""
        flow = sums[0][part] + sign * self.mass[node]
        cut = sums[1][part] + sign * (self.node_cut[node] - 2 * link)
        surplus = sums[2][part] + sign * self.surplus[node]
        return flow, cut, surplus, module_term(flow, cut, surplus, self.is_directed)

    def departure(self, sums: Sums, node: int, source: int, to_source: float) -> float:
        return float(sums[3][source] - self.part_after(sums, source, node, -1, to_source)[3])

    def arrival(self, sums: Sums, move: Move, departure: float) -> float:
        node, _, target, to_source, to_target = move
        terms, index = sums[3], sums[4]
        fall = terms[target] - self.part_after(sums, target, node, 1, to_target)[3]
        rise = 2 * (to_source - to_target)
        fall += index[1] - plogp(index[0] + rise) + rise * self.log_copies
        return float((departure + fall) * self.per_nat)

    def gain(self, sums: Sums, move: Move) -> float:
        return self.arrival(
            sums, move, self.departure(sums, move.node, move.source, move.to_source)
        )

    def update(self, sums: Sums, move: Move) -> float:
        node, source, target, to_source, to_target = move
        flow, cut, surplus, terms, index = sums
        rise = 2 * (to_source - to_target)
        before = index[1] + terms[source] + terms[target] + rise * self.log_copies
        for part, sign, link in (int(source), -1, to_source), (int(target), 1, to_target):
            after = self.part_after(sums, part, node, sign, link)
            flow[part], cut[part], surplus[part], terms[part] = after
        index[0] += rise
        index[1] = plogp(index[0])
        return float(before - (index[1] + terms[source] + terms[target]))

    def merging_gains(self, nodes: Grouping, groups: Grouping) -> Floats:
        """What each group would save as one part, if all other `nodes` stayed alone."""
        (*_, alone, index), (*_, together, _) = self.part_sums(nodes), self.part_sums(groups)
        between = np.maximum(index[0] + groups.cut - groups.totals(self.node_cut), 1e-300)
        gains: Floats = groups.totals(alone) - together + index[1] - between * np.log(between)
        return gains

    def contract(self, clusters: Grouping, coarse: EdgeStore) -> "MapEquation":
        mass, surplus = clusters.totals(self.mass), clusters.totals(self.surplus)
        return MapEquation(mass, coarse.node_cut, surplus, *self[3:])

    def select(self, nodes: Selection) -> "MapEquation":
        """The nodes count as so many copies of the graph, each with an index of the mean flow."""
        mass, node_cut, surplus = self.mass[nodes], self.node_cut[nodes], self.surplus[nodes]
        log_copies = self.log_copies + math.log(len(mass) / len(self.mass))
        return self._replace(mass=mass, node_cut=node_cut, surplus=surplus, log_copies=log_copies)

    def scaled(self, resolution: float) -> "MapEquation":
        """At the Markov time divided by `resolution`, so that higher gives smaller parts."""
        return self._replace(mass=self.mass * resolution)


class Codelengths(NamedTuple):
    """In bits for each step of the walker."""

    codelength: float
    one_module_codelength: float
    markov_time: float


def codelengths(graph: Graph, labels: Indices, markov_time: float) -> Codelengths:
    time = require_markov_time(markov_time)
    graph.require_unsigned("the map equation", in_arcs=True)
    ties, walk = random_walk(graph, tolerance=1e-10)
    walk, parts = walk.scaled(1 / time), LabelledParts.of(ties, labels)
    nats = walk.costs(walk.part_sums(parts), parts.cut).sum() / (walk.mass.sum() or 1)
    return Codelengths(max(0.0, float(nats)) / math.log(2), walk.entropy / math.log(2), time)


def require_markov_time(value: object) -> float:
    name = "the Markov time (resolution)"
    if (time := require_number(name, value, 1 / _LONGEST_TIME)) > _LONGEST_TIME:
        raise GraphcutError(f"{name} must be at most {_LONGEST_TIME:,.0f}, not {value!r}")
    return time


def random_walk(graph: Graph, tolerance: float) -> tuple[EdgeStore, MapEquation]:
    """The ties that the walker crosses, and the objective at Markov time 1.

    Between two kinds of node, arcs mostly just say which is which, so it ignores their direction.
    """
    if graph.arcs is None or graph.bipartite:
        edges = _near_one(graph.csr if graph.arcs is None else graph.ties.gather())
        ties = InMemory(edges)
        flow, surplus = ties.node_cut + edges.loops, np.zeros(graph.n_nodes)
    else:
        arcs = _arc_flows(_near_one(graph.arcs), tolerance)
        out, into = adjacency.directed_degrees(arcs)
        ties, flow, surplus = InMemory(adjacency.symmetrised(arcs)), 2 * into, out - into
    shares = flow / (flow.sum() or 1)
    entropy = abs(float((shares * np.log(np.maximum(shares, 1e-300))).sum()))
    per_nat = 1 / (1 + 2 * entropy)
    return ties, MapEquation(flow, ties.node_cut, surplus, bool(surplus.any()), entropy, per_nat)


def _near_one(graph: CSR) -> CSR:
    """The weights times a power of two, so that their unit leaves no trace in a logarithm."""
    if adjacency.is_unweighted(graph):
        return graph
    shift = 1 - math.frexp(graph.weights.max(initial=0))[1]
    return graph._replace(
        weights=np.ldexp(graph.weights, shift), loops=np.ldexp(graph.loops, shift)
    )


def _arc_flows(arcs: CSR, tolerance: float) -> CSR:
    """The flow along each arc, up to a factor. The walker teleports to arcs, by their weight."""
    out = adjacency.degrees(arcs) - arcs.loops
    rates, residual = np.zeros(len(out)), out.copy()
    while push_flow(arcs, out, 1 - _TELEPORTATION, rates, residual) > tolerance:
        pass
    weights = rates.repeat(InMemory(arcs).row_lengths) * arcs.weights
    return arcs._replace(weights=weights, loops=rates * arcs.loops)
