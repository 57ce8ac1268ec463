"""Several networks on one set of nodes: slices of time, or kinds of tie."""

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from graphcut._kernels.csr import Indices, Integers
from graphcut.graph import adjacency

if TYPE_CHECKING:
    from graphcut.graph import Graph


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

    nodes: "Graph"
    copies: "Graph"
    node_of: Indices
    starts: Integers
    titles: NDArray[Any]

    def __len__(self) -> int:
        return len(self.titles)

    @property
    def layer_of(self) -> Integers:
        """For each copy, the position of its layer."""
        return np.arange(len(self)).repeat(np.diff(self.starts))

    def rows(self, layer: int) -> slice:
        return slice(int(self.starts[layer]), int(self.starts[layer + 1]))

    def graph(self, layer: int) -> "Graph":
        """One layer as a graph of the nodes that are in it."""
        rows, copies = self.rows(layer), self.copies
        present = self.node_of[rows]
        return replace(
            self.nodes,
            csr=adjacency.diagonal_block(copies.csr, rows),
            arcs=copies.arcs and adjacency.diagonal_block(copies.arcs, rows),
            names=self.nodes.names[present],
            attributes={name: values[present] for name, values in self.nodes.attributes.items()},
        )
