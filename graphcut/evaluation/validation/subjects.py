"""The partition that a check or a picture is about, and how to run its method again."""

from collections.abc import Mapping
from dataclasses import replace
from numbers import Integral
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from graphcut._kernels.csr import Indices
from graphcut.api.community import communities
from graphcut.api.partitioning import partition
from graphcut.api.scores import score
from graphcut.errors import GraphcutError, require_integer
from graphcut.graph import Graph
from graphcut.io.read import GraphLike, as_graph
from graphcut.labels.parts import PartsLike
from graphcut.methods.registry import CUTS, Method, methods_for
from graphcut.results.partition import Partition

Source: TypeAlias = "GraphLike | Partition"
Parts = PartsLike | int | None

# The default number of runs visits about this many edges in all.
_EDGE_BUDGET = 300_000


def subject(source: Source, parts: Parts = None, **options: Any) -> Partition:
    """A `Partition` as it is, a graph with its `parts`, or what the `options` find in a graph."""
    if isinstance(source, Partition):
        return subject(source.graph, source if parts is None else parts, **options)
    if isinstance(parts, Integral):
        if options.get("k") is not None:
            raise GraphcutError(f"k is given twice, as {parts} and {options['k']}; leave one out")
        parts, options = None, options | {"k": parts}
    if parts is None:
        method = options.get("method", "leiden")
        cuts = options.get("objective") in CUTS or method not in methods_for("communities")
        return (partition if cuts else communities)(source, **options)
    refuse_method_options(options)
    given = score(source, parts, weight=options.get("weight", "weight"))  # type: ignore[arg-type]
    if not isinstance(parts, Partition) or parts.nodes != given.nodes:
        return given
    if _same_edges(parts.graph, given.graph):
        return parts
    # Other edges or weights are scored, and the method is still the one to run again.
    return replace(given, method=parts.method, objective=parts.objective, settings=parts.settings)


def _same_edges(first: Graph, second: Graph) -> bool:
    if first is second or first.on_dask or second.on_dask:
        return first is second
    arrays: zip[tuple[Any, Any]] = zip(first.csr, second.csr, strict=True)
    return all(np.array_equal(*pair) for pair in arrays)


def refuse_method_options(options: Mapping[str, Any]) -> None:
    """For parts that are given."""
    for name in options.keys() - {"weight", "seed", "threads"}:
        raise GraphcutError(f"{name} cannot change parts that are given; leave out one of the two")


def graph_of(source: Source, weight: str | None) -> Graph:
    return as_graph(source.graph if isinstance(source, Partition) else source, weight=weight)


class Recipe(NamedTuple):
    """A method with its settings."""

    method: Method
    k: int | None
    objective: str
    controls: Mapping[str, Any]
    stands_in: bool = False

    @classmethod
    def of(cls, result: Partition) -> "Recipe":
        """How `result` was found. Unless a method did so from the edges, Leiden stands in."""
        if not result.k:
            raise GraphcutError("the graph has no nodes, so there is nothing to test")
        on_graphs = methods_for("partition") | methods_for("communities")
        controls = dict(result.settings or {})
        method = on_graphs.get(controls.pop("method", None))
        if method is None or result.objective is None:
            return cls(on_graphs["leiden"], result.k, "modularity", {}, stands_in=True)
        return cls(method, controls.pop("k", None), result.objective, controls)

    @property
    def notes(self) -> tuple[str, ...]:
        return ("Leiden stood in for the method of these parts",) * self.stands_in

    def run(self, graph: Graph, seed: int) -> Indices:
        return self.method.run(graph, self.k, self.objective, seed, None, self.controls).labels


def count_runs(name: str, asked: int | None, graph: Graph, fewest: int, most: int) -> int:
    """The number of runs asked for, or else as many as the graph's size makes affordable."""
    if asked is not None:
        return require_integer(name, asked, fewest)
    return int(np.clip(_EDGE_BUDGET // max(graph.n_edges, 1), fewest, most))
