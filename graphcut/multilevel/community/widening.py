"""From communities that do not overlap to ones that do."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from graphcut._kernels.csr import CSR, Floats, Indices
from graphcut._kernels.overlaps import END, choose_groups, connect_memberships
from graphcut._runtime.parallel import even_ranges, parallel_map
from graphcut.graph import adjacency
from graphcut.labels.groups import incidence

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Rows = NDArray[np.uint32]  # the groups of each node, up to an `END`

MAX_GROUPS = 15  # of one node. It bounds the time that hubs take.
_ROUNDS = 3
# A further group must hold this share of the weight that a node's first one holds.
_LEAST_SHARE = 0.25
# At first a shared node seems to be in one group only, and would draw its neighbours into that. So
# in the first round a further group must also hold this share of what it holds of a mean member.
_FIRST_SHARE = 0.6
# A node belongs where it has this share of a mean member's degree, whatever chance would give.
_LIKE_A_MEMBER = 0.77


def widened(graph: CSR, labels: Indices) -> "csr_array":
    """A row for each node, with a 1 for each group that it joins, given its neighbours' groups."""
    (degrees, leaving), sizes = adjacency.tally(graph, labels), np.bincount(labels)
    enough = _LIKE_A_MEMBER * np.bincount(labels, degrees) / sizes
    least = _FIRST_SHARE * np.bincount(labels, degrees - leaving - 2 * graph.loops) / sizes

    def choose(groups: Rows, enough: Floats, least: Floats, chosen: Rows) -> Rows:
        nodes, slots = np.nonzero(groups != END)
        volumes = np.bincount(groups[nodes, slots], degrees[nodes], len(enough))
        given = graph, degrees, groups, volumes / (degrees.sum() or 1), enough, least, _LEAST_SHARE
        parallel_map(partial(choose_groups, *given, chosen), even_ranges(graph.indptr))
        # Narrow rows keep more of the neighbours in the processor's cache.
        return chosen[:, : np.count_nonzero((chosen != END).any(axis=0)) + 1].copy()

    shape = len(labels), MAX_GROUPS + 1
    groups = np.column_stack([labels, np.full(len(labels), END)])
    for _ in range(_ROUNDS):
        groups, least = choose(groups, enough, least, np.full(shape, END)), np.zeros(len(sizes))
    # All nodes choose at once, so the neighbours that drew a node into a group may have left it.
    # Such a node chooses again, while the others stay.
    pieces, origins = _connected(graph, groups, len(sizes), np.full(shape, END))
    groups = choose(pieces, enough[origins], least[origins], pieces.copy())
    nodes, slots = np.nonzero(groups != END)
    return _outermost(incidence(nodes, groups[nodes, slots], len(labels)))


def _connected(graph: CSR, groups: Rows, count: int, pieces: Rows) -> tuple[Rows, Indices]:
    """Fill `pieces` with the groups' connected pieces of two or more, and name their groups."""
    nodes, slots = np.nonzero(groups != END)
    joined, firsts = groups[nodes, slots], np.arange(len(nodes), dtype=np.uint32)
    offsets = nodes.searchsorted(np.arange(len(groups) + 1))
    connect_memberships(graph, offsets, joined, np.full(count, -1), firsts)
    is_piece = np.bincount(firsts) > 1
    nodes, firsts = nodes[is_piece[firsts]], firsts[is_piece[firsts]]
    pieces[nodes, np.arange(len(nodes)) - nodes.searchsorted(nodes)] = is_piece.cumsum()[firsts] - 1
    return pieces, joined[np.flatnonzero(is_piece)]


def _outermost(members: "csr_array") -> "csr_array":
    """The groups that lie within no other, and the first of those that are equal."""
    sizes, shared = members.sum(axis=0), (members.T @ members).tocoo()
    inner, outer = shared.row, shared.col
    is_within = (shared.data == sizes[inner]) & ((sizes[inner] < sizes[outer]) | (outer < inner))
    return members[:, np.setdiff1d(np.arange(len(sizes)), inner[is_within])]
