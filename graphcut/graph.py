"""The validated, frozen graph that every verb works on."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphcut import adjacency
from graphcut._frozen import Frozen, FrozenDict
from graphcut._kernels.csr import CSR, Flags, Floats, Indices, unit_weights
from graphcut._kernels.exports import list_edges
from graphcut._summary import first_names, with_caveats
from graphcut.errors import GraphcutError, require_integer

if TYPE_CHECKING:
    import networkx as nx
    from scipy.sparse import csr_array


class Listing(NamedTuple):
    """The input's edges before merging, with the attributes of each, kept for the outputs."""

    names: NDArray[Any]
    sources: Indices
    targets: Indices
    records: Iterable[Mapping[Any, Any]]


@dataclass(frozen=True, eq=False, repr=False)
class Graph(Frozen):
    """An undirected graph with named nodes. Get one from `as_graph` or `read_graph`.

    `notes` say how the input was understood and what was merged. `attributes` holds an array
    per node attribute, in the order of `nodes`, with `None` where a node lacks it. `path`
    is the file that it was read from, `weight_name` the column or attribute that gave the weights,
    and `repeats` what became of repeated rows. `node_weight_names` are the attributes that a METIS
    file declares as node weights. Its arrays and dicts are read-only.
    """

    csr: CSR
    names: NDArray[Any]
    notes: tuple[str, ...] = ()
    attributes: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    _listing: Listing | None = None
    path: str | None = None
    weight_name: Hashable = None
    repeats: str = "merge"
    node_weight_names: tuple[str, ...] = ()
    on_dask: ClassVar[bool] = False  # whether the edges lie on a cluster, and there is no `csr`

    def __post_init__(self) -> None:
        super().__post_init__()
        for array in () if self.on_dask else self.csr:  # in place, since these are large
            array.setflags(write=False)

    @property
    def nodes(self) -> list[Hashable]:
        """The node names, in the order of every array that graphcut returns.

        Each call gives a new list, so take it once before a loop.
        """
        return self._node_list.copy()

    @cached_property
    def _node_list(self) -> list[Hashable]:
        return self.names.tolist()  # type: ignore[no-any-return]

    @cached_property
    def positions(self) -> Mapping[Hashable, int]:
        """Each node's position in `nodes`."""
        return FrozenDict(zip(self.names.tolist(), range(self.n_nodes), strict=True))

    @property
    def n_nodes(self) -> int:
        """The number of nodes."""
        return len(self.loops)

    @property
    def n_arcs(self) -> int:
        """Twice the number of edges between distinct nodes."""
        return len(self.csr.indices)

    @cached_property
    def n_edges(self) -> int:
        """The number of edges. A self-loop counts as one."""
        return self.n_arcs // 2 + int(np.count_nonzero(self.loops))

    @property
    def loops(self) -> Floats:
        """The weight of each node's self-loop, or 0."""
        return self.csr.loops

    @property
    def row_lengths(self) -> NDArray[np.int64]:
        """Each node's number of neighbours."""
        return np.diff(self.csr.indptr).view(np.int64)

    @property
    def degrees(self) -> Floats:
        """Each node's weighted degree. A self-loop counts twice."""
        return adjacency.degrees(self.csr)

    @property
    def has_points(self) -> bool:
        """Whether it came from `from_points`, and so knows where its nodes lie."""
        return False

    @property
    def is_weighted(self) -> bool:
        """Whether any weight differs from 1."""
        varied = not adjacency.is_unweighted(self.csr) and (self.csr.weights != 1).any()
        return bool(varied or (self.loops[self.loops != 0] != 1).any())

    @cached_property
    def is_signed(self) -> bool:
        """Whether any weight is negative."""
        weights = self.csr.weights[:1] if adjacency.is_unweighted(self.csr) else self.csr.weights
        return bool(np.count_nonzero(weights < 0) or np.count_nonzero(self.csr.loops < 0))

    def tally(self, labels: Indices, sign: int = 0) -> tuple[Floats, Floats]:
        """Each node's degree and its weight to other parts; with a `sign`, of those weights."""
        return adjacency.tally(self.csr, labels, sign)

    def components(self) -> tuple[Indices, int]:
        """Each node's connected component, numbered by first node, and their count."""
        return adjacency.components(self.csr)

    def attribute(self, name: str) -> NDArray[Any]:
        """The values of one node attribute, in the order of `nodes`."""
        if name not in self.attributes:
            found = ", ".join(map(repr, self.attributes)) or "none"
            raise GraphcutError(f"no node has the attribute {name!r}; the nodes have: {found}")
        return self.attributes[name]

    def subgraph(self, keep: Flags, *notes: str) -> "Graph":
        """The nodes whose flag is set, with their attributes and the edges among them."""
        attributes = {name: values[keep] for name, values in self.attributes.items()}
        csr = adjacency.induced_subgraph(self.csr, keep)
        notes = self.notes + notes
        return replace(self, csr=csr, names=self.names[keep], notes=notes, attributes=attributes)

    def without_weights(self) -> "Graph":
        """The same edges, each of weight 1."""
        weights, loops = unit_weights(len(self.csr.indices)), (self.csr.loops != 0).astype(float)
        csr = self.csr._replace(weights=weights, loops=loops)
        return replace(self, csr=csr, weight_name=None)

    def edge_arrays(self) -> tuple[Indices, Indices, Floats]:
        """Each edge once, self-loops last: the positions of its two ends, and its weight."""
        arrays = np.empty(self.n_edges, np.uint32), np.empty(self.n_edges, np.uint32)
        list_edges(self.csr, *arrays, weights := np.empty(self.n_edges))
        return *arrays, weights

    def node_records(self) -> list[dict[Any, Any]]:
        """A new dict of attributes per node."""
        records: list[dict[Any, Any]] = [{} for _ in range(self.n_nodes)]
        for name, values in self.attributes.items():
            for record, value in zip(records, values.tolist(), strict=True):
                if value is not None:
                    record[name] = value
        return records

    def listed_records(self) -> list[dict[Any, Any]] | None:
        """A new dict of attributes per edge of `edge_arrays`, if the input gave any but `weight`.

        An edge that was merged from several has the attributes of the first.
        """
        if not self._listing:
            return None
        records = list(self._listing.records)
        if set().union(*records) <= {"weight"}:
            return None
        names, *listed = self._listing[:3]
        if not np.array_equal(names, self.names):
            position = np.array([self.positions.get(name, -1) for name in names.tolist()], int)
            listed = [position[end] for end in listed]
        keys, rows = np.unique(_pair_keys(*listed), return_index=True)
        rows = rows[keys.searchsorted(_pair_keys(*self.edge_arrays()[:2]))]
        return [
            {key: at for key, at in records[row].items() if at is not None and key != "weight"}
            for row in rows.tolist()
        ]

    def edge_records(self) -> Iterator[tuple[int, int, dict[Any, Any]]]:
        """Each edge's two positions and attributes, with `weight` unless all weights are 1."""
        sources, targets, weights = self.edge_arrays()
        records = self.listed_records() or [{} for _ in range(self.n_edges)]
        if self.is_weighted:
            for record, weight in zip(records, weights.tolist(), strict=True):
                record["weight"] = weight
        return zip(sources.tolist(), targets.tolist(), records, strict=True)

    def to_scipy(self) -> "csr_array":
        """The symmetric adjacency matrix. A diagonal entry is the weight of a self-loop."""
        from scipy.sparse import diags_array

        matrix = adjacency.to_scipy(self.csr)
        return matrix + diags_array(self.csr.loops) if self.csr.loops.any() else matrix

    def to_networkx(self) -> "nx.Graph":
        """A NetworkX graph with the attributes of the nodes and edges."""
        import networkx as nx

        network, nodes = nx.Graph(), self.nodes
        rows: list[dict[Hashable, Any]] = [{} for _ in nodes]
        for u, v, record in self.edge_records():  # `add_edges_from` takes three times as long
            rows[u][nodes[v]] = rows[v][nodes[u]] = record
        network._node = dict(zip(nodes, self.node_records(), strict=True))
        network._adj = dict(zip(nodes, rows, strict=True))
        return network

    def require_parts(self, k: object) -> int:
        """Return `k`, if the nodes can form that many parts."""
        if (count := require_integer("k", k, 1)) > self.n_nodes:
            raise GraphcutError(f"cannot make {k} non-empty parts of {self.n_nodes} nodes; lower k")
        return count

    def require_unsigned(self, purpose: str) -> None:
        """Refuse negative weights, for which `purpose` is not defined."""
        if self.is_signed:
            raise GraphcutError(
                f"the graph has negative weights, for which {purpose} is not defined; drop those "
                "edges, or use `communities` and `modularity`, where they repel"
            )

    def __repr__(self) -> str:
        return with_caveats(f"Graph({self.n_nodes:,} nodes, {self.n_edges:,} edges)", self.notes)

    def _repr_html_(self) -> str:
        from graphcut._templates import render

        facts: dict[str, object] = {"nodes": self.n_nodes, "edges": self.n_edges}
        if self.n_nodes:
            facts["names"] = first_names(self.names[:5].tolist(), self.n_nodes)
        if self.attributes:
            facts["attributes"] = first_names([*self.attributes][:5], len(self.attributes))
        return render("notebook.html", title="Graph", facts=facts, lines=self.notes)


def _pair_keys(first: NDArray[Any], second: NDArray[Any]) -> NDArray[np.int64]:
    """One number per unordered pair of positions; a negative one if either is."""
    return np.asarray(np.minimum(first, second).astype(np.int64) << 32 | np.maximum(first, second))
