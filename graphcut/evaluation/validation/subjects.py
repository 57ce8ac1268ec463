"""The partition that a check or a picture is about."""

from collections.abc import Mapping
from dataclasses import replace
from numbers import Integral
from typing import Any, TypeAlias

import numpy as np

from graphcut._runtime.parallel import limit_threads
from graphcut.api.community import communities
from graphcut.api.partitioning import partition
from graphcut.api.scores import score
from graphcut.errors import GraphcutError
from graphcut.graph import SIDE, Graph
from graphcut.io.read import GraphLike, as_graph
from graphcut.labels.parts import PartsLike
from graphcut.methods.registry import CUTS, methods_for
from graphcut.results.cover import Cover
from graphcut.results.partition import Partition
from graphcut.results.timeline import Timeline

Source: TypeAlias = "GraphLike | Partition"
Parts = PartsLike | int | None

_READING = "weight", "directed", "bipartite"


def partition_of(
    source: Source, parts: Parts = None, *, default_method: str = "leiden", **options: Any
) -> Partition:
    """A `Partition` as it is, a graph with its `parts`, or what the `options` find in a graph."""
    if isinstance(source, Partition) and parts is None:
        parts = source
    with limit_threads(options.get("threads")):
        graph = graph_of(source, options)
    if isinstance(parts, Integral):
        if options.get("k") is not None:
            raise GraphcutError(f"k is given twice, as {parts} and {options['k']}; leave one out")
        parts, options = None, options | {"k": parts}
    if parts is None:
        method = options.get("method", default_method)
        cuts = options.get("objective") in CUTS or method not in methods_for("communities")
        if cuts:
            return partition(graph, **options)
        return communities(graph, **options | {"method": method})
    refuse_method_options(options)
    given = score(graph, parts)  # type: ignore[arg-type]
    if not isinstance(parts, Partition) or parts.nodes != given.nodes:
        return given
    if _same_edges(parts.graph, given.graph):
        return parts
    # The partition was found on other edges or weights. Score it on these, but keep its method.
    return replace(given, method=parts.method, objective=parts.objective, settings=parts.settings)


def _same_edges(first: Graph, second: Graph) -> bool:
    if first is second or first.on_dask or second.on_dask:
        return first is second
    ours, theirs = _edge_data(first), _edge_data(second)
    return len(ours) == len(theirs) and all(map(np.array_equal, ours, theirs))


def _edge_data(graph: Graph) -> list[Any]:
    sides = [graph.attributes[SIDE]] if graph.bipartite else []
    return [*graph.csr, *(graph.arcs or ()), *sides]


def refuse_method_options(options: Mapping[str, Any]) -> None:
    """For parts that are given."""
    for name in options.keys() - {"seed", "threads"}:
        raise GraphcutError(f"{name} cannot change parts that are given; leave out one of the two")


def graph_of(source: Source, options: dict[str, Any]) -> Graph:
    """The graph, as the reading keywords among the `options` have it. It takes those out."""
    if isinstance(source, Timeline):
        raise GraphcutError(
            "a Timeline has a partition for each slice; pass one, as in timeline[0]"
        )
    if isinstance(source, Cover):
        raise GraphcutError(
            "this needs groups that do not overlap; pass the cover's to_partition()"
        )
    reading = {name: options.pop(name) for name in _READING if name in options}
    return as_graph(source.graph if isinstance(source, Partition) else source, **reading)
