"""What every reader yields."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphcut._kernels.csr import Floats, Indices, Offsets


class Layering(NamedTuple):
    """The layer of each row of edges."""

    of_row: Indices
    titles: NDArray[Any]
    members: Sequence[Indices] | None = None  # each layer's nodes; by default the ends of its rows
    are_contacts: bool = False  # each row happened, whatever stands in the other direction


@dataclass
class Edges:
    """The edges as listed, between positions in `names`."""

    names: NDArray[Any]
    sources: Indices
    targets: Indices
    weights: Floats | None = None
    directed: bool = False  # the input declares arcs
    both_ways: bool = False  # the format lists an undirected edge from both ends
    multigraph: bool = False  # the input declares that each row is an edge of its own
    kinds: tuple[Hashable, Hashable] | None = None  # of the two sides; see `sides.py`
    attributes: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    records: Iterable[Mapping[Any, Any]] | None = None  # the attributes of each row
    notes: list[str] = field(default_factory=list)
    weight_name: Hashable = None  # the column or attribute that gave the weights
    node_weight_names: tuple[str, ...] = ()  # the attributes that the format means for balance
    node_table: Any = None  # the file of node attributes that lies beside the edges
    joined_names: tuple[str, ...] = ()  # as in `Graph`
    label_name: str | None = None
    # The adjacency's row pointer, where each edge is listed once, by its smaller end, in order.
    indptr: Offsets | None = None
    layering: Layering | None = None

    def with_cell_weights(self, values: Floats, weighted: bool) -> "Edges":
        """Weigh the entries of a matrix. Zeros and ones are how a matrix says "no weights"."""
        if not values.all():
            filled = values != 0
            edges = replace(self, sources=self.sources[filled], targets=self.targets[filled])
            return edges.with_cell_weights(values[filled], weighted)
        return replace(self, weights=values) if weighted and (values != 1).any() else self


def object_array(items: Sequence[Any]) -> NDArray[Any]:
    """A flat array of the very same objects; `np.array` would unpack tuples."""
    return np.fromiter(items, object, len(items))
