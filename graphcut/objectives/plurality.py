"""Label propagation as an objective: the cut, and a brake on labels above an `ideal` mass.

Below that mass a label attracts, which breaks ties for the larger of two small labels.
"""

from typing import NamedTuple

from graphcut._kernels.csr import Floats
from graphcut._kernels.jit import record
from graphcut._kernels.rules import Move, Sums
from graphcut.graph.storage import EdgeStore
from graphcut.objectives.protocol import Grouping, Selection


@record
class Plurality(NamedTuple):
    """cut + penalty · Σ ±(mass − ideal)², with the sign of the difference."""

    mass: Floats
    penalty: float
    ideal: float

    def part_sums(self, parts: Grouping) -> Sums:
        return (parts.totals(self.mass),)

    def costs(self, sums: Sums, cut: Floats) -> Floats:
        excess: Floats = sums[0] - self.ideal
        return cut / 2 + self.penalty * excess * abs(excess)

    def brake(self, others: float, mass: float) -> float:
        """What a node of this mass costs in a label whose other nodes weigh `others`."""
        before, after = others - self.ideal, others - self.ideal + mass
        return self.penalty * after * abs(after) - self.penalty * before * abs(before)

    def gain(self, sums: Sums, move: Move) -> float:
        mass, totals = self.mass[move.node], sums[0]
        saved = self.brake(totals[move.source] - mass, mass) - self.brake(totals[move.target], mass)
        return move.to_target - move.to_source + saved

    def update(self, sums: Sums, move: Move) -> float:
        gain = self.gain(sums, move)
        sums[0][move.source] -= self.mass[move.node]
        sums[0][move.target] += self.mass[move.node]
        return gain

    def contract(self, clusters: Grouping, coarse: EdgeStore) -> "Plurality":
        return self._replace(mass=clusters.totals(self.mass))

    def select(self, nodes: Selection) -> "Plurality":
        return self._replace(mass=self.mass[nodes])

    def scaled(self, resolution: float) -> "Plurality":
        return self._replace(penalty=resolution * self.penalty)
