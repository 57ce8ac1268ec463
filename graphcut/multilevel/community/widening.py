"""From communities that do not overlap to ones that do."""

from functools import partial
from typing import TYPE_CHECKING

import numpy as np

from graphcut._kernels.csr import CSR, Indices
from graphcut._kernels.overlaps import END, choose_groups
from graphcut._runtime.parallel import even_ranges, parallel_map
from graphcut.graph import adjacency
from graphcut.labels.groups import incidence

if TYPE_CHECKING:
    from scipy.sparse import csr_array

MAX_GROUPS = 15  # of one node. It bounds the time that hubs take.
# In each round, a further group must hold this share of the weight that a node's first one holds.
# At first a shared node seems to be in one group only, and would draw its neighbours into that.
_LEAST_SHARES = 0.5, 0.25, 0.25
# A node belongs where it has this share of a mean member's degree, whatever chance would give.
_LIKE_A_MEMBER = 0.77


def widened(graph: CSR, labels: Indices) -> "csr_array":
    """A row for each node, with a 1 for each group that it joins, given its neighbours' groups."""
    degrees, count = adjacency.degrees(graph), int(labels.max()) + 1
    groups = np.column_stack([labels, np.full(len(labels), END)])
    nodes, joined = np.arange(len(labels)), labels
    enough = _LIKE_A_MEMBER * np.bincount(labels, degrees) / np.bincount(labels)
    for least_share in _LEAST_SHARES:
        chances = np.bincount(joined, degrees[nodes], count) / (degrees.sum() or 1)
        chosen = np.full((len(labels), MAX_GROUPS + 1), END)
        choose = partial(
            choose_groups, graph, degrees, groups, chances, enough, least_share, chosen
        )
        parallel_map(choose, even_ranges(graph.indptr))
        nodes, slots = np.nonzero(chosen != END)
        # Narrow rows keep more of the neighbours in the processor's cache.
        joined, groups = chosen[nodes, slots], chosen[:, : slots.max(initial=0) + 2].copy()
    return _without_repeats(incidence(nodes, joined, len(labels)))


def _without_repeats(members: "csr_array") -> "csr_array":
    """Each group of two or more nodes, once."""
    keys = np.random.default_rng(0).integers(2**63, size=members.shape[0])
    distinct = np.unique(keys @ members, return_index=True)[1]
    return members[:, np.sort(distinct[members.sum(axis=0)[distinct] > 1])]
