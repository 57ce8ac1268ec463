"""Graphs that have both arcs and edges."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, replace
from itertools import chain, compress
from typing import Any

import numpy as np

from graphcut._kernels.csr import Flags
from graphcut.io.read.edges import Edges
from graphcut.io.read.options import ReadOptions


@dataclass
class _Repeated:
    """Records, and then once more those that are flagged."""

    records: Iterable[Mapping[Any, Any]]
    again: Flags

    def __iter__(self) -> Iterator[Mapping[Any, Any]]:
        records = list(self.records)
        return chain(records, compress(records, self.again))


def mixed_graph(edges: Edges, two_way: Flags, options: ReadOptions) -> Edges:
    """Arcs beside `two_way` edges. Where direction is not wanted, each row stays one edge."""
    return with_arcs(edges, two_way & (options.directed is not False))


def with_arcs(edges: Edges, two_way: Flags) -> Edges:
    """A directed graph, in which each row that is `two_way` gives an arc in both directions."""
    two_way = two_way & (edges.sources != edges.targets)
    if not two_way.any():
        return replace(edges, directed=True)
    weights = edges.weights
    return replace(
        edges,
        directed=True,
        sources=np.append(edges.sources, edges.targets[two_way]),
        targets=np.append(edges.targets, edges.sources[two_way]),
        weights=None if weights is None else np.append(weights, weights[two_way]),
        records=edges.records and _Repeated(edges.records, two_way),
    )
