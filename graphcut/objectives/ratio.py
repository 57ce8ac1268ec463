"""Σ cut/mass over the parts: Ncut where mass is volume, and RatioCut where it counts nodes."""

from typing import NamedTuple

import numpy as np

from graphcut._kernels.csr import Floats
from graphcut._kernels.jit import record
from graphcut._kernels.rules import Move, Sums
from graphcut.graph.storage import EdgeStore
from graphcut.objectives.protocol import Grouping, Selection

# The divisor for a part without mass, which has no edges either.
NO_MASS = 1e-300


@record
class Ratio(NamedTuple):
    mass: Floats
    node_cut: Floats

    def part_sums(self, parts: Grouping) -> Sums:
        return parts.totals(self.mass), parts.cut

    def costs(self, sums: Sums, cut: Floats) -> Floats:
        return cut / np.maximum(sums[0], NO_MASS)

    def ratio(self, sums: Sums, part: int) -> float:
        mass, cut = sums
        return float(cut[part] / mass[part]) if mass[part] > 0 else 0.0

    def gain(self, sums: Sums, move: Move) -> float:
        mass, cut = self.mass[move.node], self.node_cut[move.node]
        left, grown = sums[0][move.source] - mass, sums[0][move.target] + mass
        # The cost falls by leaving/left + entering/grown.
        leaving = cut - 2 * move.to_source - self.ratio(sums, move.source) * mass
        entering = 2 * move.to_target - cut + self.ratio(sums, move.target) * mass
        return float((leaving * grown + entering * left) / (left + grown))

    def update(self, sums: Sums, move: Move) -> float:
        (mass, cut), (node, source, target, to_source, to_target) = sums, move
        before = self.ratio(sums, source) + self.ratio(sums, target)
        mass[source] -= self.mass[node]
        mass[target] += self.mass[node]
        cut[source] += 2 * to_source - self.node_cut[node]
        cut[target] += self.node_cut[node] - 2 * to_target
        return before - (self.ratio(sums, source) + self.ratio(sums, target))

    def contract(self, clusters: Grouping, coarse: EdgeStore) -> "Ratio":
        return Ratio(clusters.totals(self.mass), coarse.node_cut)

    def select(self, nodes: Selection) -> "Ratio":
        return Ratio(self.mass[nodes], self.node_cut[nodes])

    def scaled(self, resolution: float) -> "Ratio":
        return self
