"""Modularity on every kind of graph. The kinds differ only in the null model."""

from dataclasses import dataclass

from graphcut._kernels.csr import Floats, Indices
from graphcut.graph import Graph, adjacency
from graphcut.objectives import part_sums
from graphcut.objectives.quadratic import Quadratic


@dataclass
class _Parts:
    labels: Indices
    count: int
    cut: Floats

    def totals(self, values: Floats) -> Floats:
        return adjacency.totals(self.labels, values, self.count)


def null_model(graph: Graph) -> Quadratic:
    """The objective that is lowest where modularity at resolution 1 is highest."""
    return Quadratic.modularity(*map(graph.strengths, graph.signs))


def modularity(graph: Graph, labels: Indices, resolution: float = 1.0) -> float:
    """The weight within parts less what the null model puts there, as a share of all weight.

    Negative weights have a null model of their own, and add to the total by their size.
    """
    if graph.is_plain:
        return part_sums(graph, labels).modularity(resolution)
    strengths = list(map(graph.strengths, graph.signs))
    positive, *negative = (float(out.sum()) for out, _ in strengths)
    if not (total := positive + sum(negative)):
        return 0.0
    count = int(labels.max()) + 1
    parts = _Parts(labels, count, adjacency.totals(labels, graph.ties.leaving(labels), count))
    objective = Quadratic.modularity(*strengths).scaled(resolution)
    cost = objective.costs(objective.part_sums(parts), parts.cut).sum()
    return float(positive - sum(negative) - cost) / total
