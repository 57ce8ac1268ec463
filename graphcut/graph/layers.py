"""Several networks on one set of nodes: slices of time, or kinds of tie."""

from collections.abc import Callable
from dataclasses import dataclass, fields, replace
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphcut._kernels.csr import CSR, Flags, Floats, Indices, Integers
from graphcut.graph import Graph, adjacency


@dataclass(frozen=True, eq=False)
class Layers:
    """A node has a copy in each layer that it is in, and nothing is stored for the others.

    Attributes:
        nodes: A graph without edges, with every node's name and attributes and the input's notes.
        copies: The layers side by side in one graph, in which no edge joins two of them. It has
            the direction and the two modes, and no other attribute.
        node_of: For each copy, the position of its node.
        starts: The first copy of each layer, and then the number of copies.
        titles: Each layer's name, or the time at which it begins.
    """

    nodes: Graph
    copies: Graph
    node_of: Indices
    starts: Integers
    titles: NDArray[Any]

    def __len__(self) -> int:
        return len(self.titles)

    @property
    def layer_of(self) -> Integers:
        """For each copy, the position of its layer."""
        return np.arange(len(self)).repeat(np.diff(self.starts))

    @cached_property
    def successions(self) -> tuple[Indices, Indices]:
        """Each copy whose node is in a later layer too, and the first such copy."""
        order = self.node_of.argsort(kind="stable").astype(np.uint32)
        goes_on = np.diff(self.node_of[order]) == 0
        return order[:-1][goes_on], order[1:][goes_on]

    def rows(self, layer: int) -> slice:
        return slice(int(self.starts[layer]), int(self.starts[layer + 1]))

    def graph(self, layer: int) -> Graph:
        """One layer as a graph of the nodes that are in it."""
        rows = self.rows(layer)
        return replace(self._block(rows, self.nodes, self.node_of[rows]), notes=())

    def stretch(self, first: int, stop: int) -> "Layers":
        """Only these consecutive layers."""
        starts = self.starts[first : stop + 1]
        rows = slice(starts[0], starts[-1])
        copies, titles = self._block(rows, self.copies, rows), self.titles[first:stop]
        return Layers(self.nodes, copies, self.node_of[rows], starts - starts[0], titles)

    def _block(self, rows: slice, named: Graph, positions: Indices | slice) -> Graph:
        """The edges of some copies, on the nodes that `named` has at these positions."""
        return replace(
            named,
            csr=adjacency.diagonal_block(self.copies.csr, rows),
            arcs=self.copies.arcs and adjacency.diagonal_block(self.copies.arcs, rows),
            names=named.names[positions],
            attributes={name: values[positions] for name, values in named.attributes.items()},
        )

    def among(self, keep: Flags) -> "Layers":
        """Only the nodes whose flag is set."""
        kept, number = keep[self.node_of], np.cumsum(keep, dtype=np.uint32) - np.uint32(1)
        return replace(
            self,
            nodes=self.nodes.subgraph(keep),
            copies=self.copies.subgraph(kept),
            node_of=number[self.node_of[kept]],
            starts=np.flatnonzero(kept).searchsorted(self.starts),
        )

    def weighted(self, factors: Floats) -> "Layers":
        """With the weights of each layer multiplied by its factor."""
        by_copy = factors.repeat(np.diff(self.starts))

        def scaled(csr: CSR) -> CSR:
            weights = csr.weights * by_copy.take(csr.indices)
            csr = csr._replace(weights=weights, loops=csr.loops * by_copy)
            return csr if weights.all() else adjacency.edge_subgraph(csr, weights != 0)

        return replace(self, copies=self.copies.with_weights(scaled))

    def summed(self, *notes: str) -> "LayeredGraph":
        """The graph of the nodes, whose weights are the sums over the layers."""
        copies, merging = self.copies, (self.node_of, self.nodes.n_nodes)
        edges: dict[str, Any] = {
            "csr": adjacency.contract(copies.ties.gather(), *merging),
            "arcs": copies.arcs and adjacency.contract(copies.arcs, *merging),
            "notes": self.nodes.notes + notes,
        }
        return LayeredGraph(**_fields(self.nodes) | edges, layers=self)

    def coupled(self, coupling: float) -> "LayeredGraph":
        """The graph of the copies, in which an edge of this weight joins each to its next one."""
        csr = adjacency.with_chains(self.copies.ties.gather(), *self.successions, coupling)
        own_nodes = replace(self, node_of=np.arange(csr.n_nodes, dtype=np.uint32))
        return LayeredGraph(csr, self.copies.names, layers=own_nodes)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class LayeredGraph(Graph):
    """A graph whose modularity has a null model for each of the `layers` that it is made of."""

    layers: Layers

    @property
    def is_plain(self) -> bool:
        return False

    @cached_property
    def signs(self) -> tuple[int, ...]:
        return self.layers.copies.signs

    def flattened(self) -> Graph:
        """The same edges, under one null model."""
        return Graph(**_fields(self))

    def subgraph(self, keep: Flags, *notes: str) -> Graph:
        part = self.flattened().subgraph(keep, *notes)
        return LayeredGraph(**_fields(part), layers=self.layers.among(keep))

    def folded(self) -> Graph:
        if not self.directed:
            return self
        layers = replace(self.layers, copies=self.layers.copies.folded())
        return replace(layers.summed(), notes=self.notes)

    def without_weights(self) -> Graph:
        return self.flattened().without_weights()

    def with_weights(self, reweigh: Callable[[CSR], CSR]) -> Graph:
        layers = replace(self.layers, copies=self.layers.copies.with_weights(reweigh))
        return LayeredGraph(**_fields(self.flattened().with_weights(reweigh)), layers=layers)


def _fields(graph: Graph) -> dict[str, Any]:
    return {field.name: getattr(graph, field.name) for field in fields(Graph)}
