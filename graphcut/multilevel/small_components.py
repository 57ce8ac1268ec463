"""Isolated nodes and tiny components, which would each take a part at no cost."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from graphcut._kernels.csr import CSR, Flags, Floats, Indices, Integers
from graphcut._text.summary import Caveat, counted
from graphcut.graph import adjacency, traversal

# However small the parts, a component of fewer nodes is small beside a large one.
FEW_NODES = 5
# The largest component dwarfs those that it outnumbers this many times.
_DWARFED = 4
# Beside k communities, a component is small below half their mean size or below this many nodes.
_LEAST_COMMUNITY = 10


class Components(NamedTuple):
    """Each node's component; for each component, its size and whether it counts as small."""

    labels: Indices
    sizes: Floats
    small: Flags

    @classmethod
    def of(cls, labels: Indices, k: int, least: float) -> "Components":
        """Small are those under `least` nodes that the largest dwarfs, if the rest fill k parts."""
        sizes = np.bincount(labels).astype(float)
        small = (sizes < least) & ((_DWARFED * sizes <= sizes.max()) | (sizes == 1))
        return cls(labels, sizes, small & (sizes[~small].sum() >= k))

    @property
    def large_nodes(self) -> Flags:
        return ~self.small.take(self.labels)

    def promoted(self, count: int, row_lengths: Integers) -> "Components":
        """With the `count` largest of the small components as large ones. A tree is no group."""
        has_cycle = np.bincount(self.labels, row_lengths) >= 2 * self.sizes
        small, candidates = self.small.copy(), np.flatnonzero(self.small & has_cycle)
        small[candidates[np.argsort(-self.sizes[candidates], kind="stable")[:count]]] = False
        return self._replace(small=small)

    def spread(
        self, parts: Indices, k: int, load: Floats, pinned: Flags | None = None, *, evenly: bool
    ) -> Indices:
        """Deal out the small components, and keep the `parts` of the large and the pinned ones.

        They go to the lightest parts if `evenly`, or else in proportion, which swamps no part.
        """
        loose = self.small.copy()
        if pinned is not None:
            loose[self.labels[pinned]] = False
        if not loose.any():
            return parts
        moving, homes = loose.take(self.labels), np.zeros(len(loose), np.uint32)
        filled = adjacency.totals(parts, load * ~moving, k)
        due = 0 if evenly else filled * (load.sum() / (filled.sum() or 1))
        loads = adjacency.totals(self.labels, load, len(loose))
        homes[loose] = adjacency.spread(loads[loose], filled - due)
        return np.where(moving, homes.take(self.labels), parts)

    def notes(self, groups: str) -> tuple[str, ...]:
        """What became of the small components, in a result whose parts are called `groups`."""
        if not (nodes := int(self.sizes[self.small].sum())):
            return ()
        note = (
            f"the {groups} divide the {len(self.labels) - nodes:,} nodes of the large components; "
            f"the other {nodes:,}, in {counted(int(self.small.sum()), 'small component')}, "
            "were spread over them"
        )
        return (Caveat(note),)


def divide_large_components(
    graph: CSR, k: int, divide: Callable[[Flags], Indices]
) -> tuple[Indices, tuple[str, ...]]:
    """k communities: `divide` labels the large components, and the small are spread over those."""
    labels = traversal.components(graph)[0]
    least = max(np.bincount(labels).max() / (2 * k), _LEAST_COMMUNITY)
    components = Components.of(labels, k, least)
    parts, large = np.zeros(graph.n_nodes, np.uint32), components.large_nodes
    parts[large] = divide(large)
    parts = components.spread(parts, k, np.ones(len(parts)), evenly=True)
    return parts, components.notes("communities")
