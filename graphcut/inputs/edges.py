"""The one way from rows of edges to a `Graph`, with the rules for direction and repeats."""

from collections.abc import Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from math import ceil
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphcut._kernels.assembly import (
    Keys,
    fill_distinct,
    fill_rows,
    merge_rows,
    pack_rows,
    sort_by_digit,
)
from graphcut._kernels.csr import CSR, Floats, Indices, Offsets, unit_weights
from graphcut._summary import Caveat
from graphcut.errors import GraphcutError
from graphcut.graph import Graph, Listing
from graphcut.inputs import limits

REPEATS = ("merge", "sum")
_NO_WEIGHTS = np.empty(0)
_DIGIT_BITS = 11  # so many streams of rows still fit in the cache


@dataclass
class Edges:
    """What every reader yields: the edges as listed, between positions in `names`."""

    names: NDArray[Any]
    sources: Indices
    targets: Indices
    weights: Floats | None = None
    directed: bool = False
    both_ways: bool = False  # the format lists an undirected edge from both ends
    attributes: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    records: Iterable[Mapping[Any, Any]] | None = None  # the attributes of each row
    notes: list[str] = field(default_factory=list)
    weight_name: Hashable = None  # the column or attribute that gave the weights
    node_weight_names: tuple[str, ...] = ()  # the attributes that the format means for balance
    # The adjacency's row pointer, where each edge is listed once, by its smaller end, in order.
    indptr: Offsets | None = None

    def with_cell_weights(self, values: Floats, weighted: bool) -> "Edges":
        """Weigh the entries of a matrix. Zeros and ones are how a matrix says "no weights"."""
        if not values.all():
            filled = values != 0
            edges = replace(self, sources=self.sources[filled], targets=self.targets[filled])
            return edges.with_cell_weights(values[filled], weighted)
        return replace(self, weights=values) if weighted and (values != 1).any() else self


class Counts(NamedTuple):
    """What `merge_rows` met, then what was listed. Counts of disjoint sets of pairs add up."""

    kept: int
    mutual: int
    lopsided: int
    cancelled: int
    loops: int
    rows: int
    zeros: int  # further rows, of weight 0
    lone_loops: int  # weighted loops that are not listed twice

    @property
    def mirrored(self) -> bool:
        return self.kept > 0 and not self.lopsided


def object_array(items: Sequence[Any]) -> NDArray[Any]:
    """A flat array of the very same objects; `np.array` would unpack tuples."""
    return np.fromiter(items, object, len(items))


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def build_graph(edges: Edges, repeats: str = "merge") -> Graph:
    """Merge the rows into undirected edges.

    Without weights an edge is present or not, unless `repeats` is "sum". With weights rows add
    up, except that rows which mirror every edge with an equal weight list each edge twice.
    """
    limits.require_within(len(edges.names), limits.MAX_NODES, "nodes", "the graph")
    _require_finite(edges)
    has_zeros = edges.weights is not None and np.count_nonzero(edges.weights) < len(edges.weights)
    if edges.indptr is None or has_zeros:
        csr, notes = _merged(edges, repeats)
    else:
        csr, notes = _as_listed(edges, edges.indptr), []
    rows = edges.names, edges.sources, edges.targets
    listing = Listing(*rows, edges.records) if edges.records else None
    known = csr, edges.names, (*edges.notes, *notes), edges.attributes, listing
    return Graph(
        *known,
        weight_name=edges.weight_name,
        repeats=repeats,
        node_weight_names=edges.node_weight_names,
    )


def _merged(edges: Edges, repeats: str) -> tuple[CSR, list[str]]:
    pairs, weights, indptr, loops, counts = merge_pairs(edges, len(edges.names), repeats)
    edge_listings, loop_listings = times_listed(edges, counts)
    if edge_listings > 1:
        weights /= edge_listings
        loops /= loop_listings
    indptr.cumsum(out=indptr)  # the lengths lie two places late; filling moves each into place
    indices, arc_weights = _empty_arcs(len(pairs), weights)
    fill_rows(pairs, weights, indptr[1:], indices, arc_weights)
    return _csr(indptr[:-1], indices, arc_weights, loops), merging_notes(edges, counts, repeats)


def _as_listed(edges: Edges, indptr: Offsets) -> CSR:
    weights = _NO_WEIGHTS if edges.weights is None else edges.weights
    arcs = _empty_arcs(len(edges.sources), weights)
    fill_distinct(edges.sources, edges.targets, weights, indptr, indptr[:-1].copy(), *arcs)
    return _csr(indptr, *arcs, np.zeros(len(edges.names)))


def merge_pairs(
    edges: Edges, n_nodes: int, repeats: str
) -> tuple[Keys, Floats, Offsets, Floats, Counts]:
    """The distinct pairs, their weights if any, the row lengths two places late, and the loops."""
    keys, weights = _sorted_rows(edges, n_nodes)
    if edges.weights is None and repeats == "sum":
        weights = np.ones(len(keys))
    indptr, loops = np.zeros(n_nodes + 2, np.uint64), np.zeros(n_nodes)
    met = merge_rows(keys, weights, indptr[2:], loops)
    lone_loops = _lone_loops(edges) if met[-1] else 0
    counts = Counts(*met, len(keys), len(edges.sources) - len(keys), lone_loops)
    return keys[: counts.kept], weights[: counts.kept], indptr, loops, counts


def times_listed(edges: Edges, counts: Counts) -> tuple[int, int]:
    """How often the rows give the weight of each edge, and of each loop."""
    if not counts.mirrored or (edges.weights is None and not edges.both_ways):
        return 1, 1
    return 2, 1 if edges.weights is None or counts.lone_loops else 2


def merging_notes(edges: Edges, counts: Counts, repeats: str) -> list[str]:
    notes, how = [], "merged" if edges.weights is None and repeats != "sum" else "added up"
    if counts.mirrored:
        notes += [] if edges.both_ways else ["made undirected: each edge is listed both ways"]
    elif counts.mutual:
        pairs = counted(counts.mutual, "pair")
        notes.append(Caveat(f"made undirected: {pairs} listed both ways {how}"))
    elif edges.directed and counts.kept:
        notes.append(Caveat("made undirected"))
    if repeated := counts.rows - counts.kept - counts.mutual - counts.cancelled - counts.loops:
        notes.append(f"{counted(repeated, 'repeated edge')} {how}")
    if counts.zeros:
        notes.append(f"{counted(counts.zeros, 'row')} of weight 0 left out")
    if counts.cancelled:
        notes.append(f"{counted(counts.cancelled, 'pair')} whose weights add up to 0 left out")
    return notes


def _lone_loops(edges: Edges) -> int:
    """Whoever mirrors a list by appending its reverse also repeats every loop."""
    if edges.weights is None:
        return 0
    looped = edges.sources == edges.targets
    rows = np.column_stack([edges.sources[looped], edges.weights[looped]])
    return int((np.unique(rows, axis=0, return_counts=True)[1] % 2).sum())


def _require_finite(edges: Edges) -> None:
    if edges.weights is None:
        return
    if np.count_nonzero(finite := np.abs(edges.weights) < limits.MAX_WEIGHT) == len(finite):
        return
    row = finite.argmin()
    source, target = edges.names[[edges.sources[row], edges.targets[row]]].tolist()
    raise GraphcutError(
        f"the edge between {source!r} and {target!r} has the weight {edges.weights[row]}; "
        f"weights must be finite and below {limits.MAX_WEIGHT:g}, so fix or remove that edge"
    )


def _sorted_rows(edges: Edges, n_nodes: int) -> tuple[Keys, Floats]:
    keys, weights = np.empty(len(edges.sources), np.int64), _NO_WEIGHTS
    pack_rows(edges.sources, edges.targets, keys)
    if edges.weights is not None:
        filled = edges.weights != 0
        keys, weights = keys[filled], edges.weights[filled]
    if np.count_nonzero(keys[1:] < keys[:-1]):
        keys, weights = _radix_sorted(keys, weights, int(n_nodes - 1).bit_length())
    # A sum of three floats depends on their order, and the order of the rows must not matter.
    if len(weights) and np.count_nonzero(keys[2:] == keys[:-2]) and (weights % 1).any():
        weights = weights[np.lexsort((weights, keys))]
    return keys, weights


def _radix_sorted(keys: Keys, weights: Floats, node_bits: int) -> tuple[Keys, Floats]:
    """Several times as fast as NumPy's sort, since it skips the bits that no node uses."""
    rows, spare = (keys, weights), (np.empty_like(keys), np.empty_like(weights))
    for first, bits in (0, node_bits + 1), (32, node_bits):
        width = ceil(bits / ceil(bits / _DIGIT_BITS))
        for shift in range(first, first + bits, width):
            sort_by_digit(*rows, shift, np.zeros(2**width, np.uint64), *spare)
            rows, spare = spare, rows
    return rows


def _empty_arcs(n_edges: int, weights: Floats) -> tuple[Indices, Floats]:
    is_weighted = np.count_nonzero(weights != 1)
    return np.empty(2 * n_edges, np.uint32), np.empty(2 * n_edges) if is_weighted else _NO_WEIGHTS


def _csr(indptr: Offsets, indices: Indices, weights: Floats, loops: Floats) -> CSR:
    return CSR(indptr, indices, weights if len(weights) else unit_weights(len(indices)), loops)
