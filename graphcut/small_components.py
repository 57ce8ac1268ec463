"""Isolated nodes and tiny components, which would each take a part at no cost."""

from typing import NamedTuple

import numpy as np

from graphcut import adjacency
from graphcut._kernels.csr import Flags, Floats, Indices
from graphcut._summary import Caveat
from graphcut.inputs.edges import counted

# However small the parts, a component of fewer nodes is small beside a large one.
FEW_NODES = 5


class Components(NamedTuple):
    """Each node's component; for each component, its size and whether it counts as small."""

    labels: Indices
    sizes: Floats
    small: Flags

    @classmethod
    def of(cls, labels: Indices, k: int, least: float, pinned: Flags | None = None) -> "Components":
        """Small are those under `least` nodes that the largest dwarfs, if the rest fill k parts."""
        sizes = np.bincount(labels).astype(float)
        small = (sizes < least) & ((4 * sizes <= sizes.max()) | (sizes == 1))
        if pinned is not None:
            small[labels[pinned]] = False
        return cls(labels, sizes, small & (sizes[~small].sum() >= k))

    @property
    def large_nodes(self) -> Flags:
        return ~self.small.take(self.labels)

    def promoted(self, count: int) -> "Components":
        """With the `count` largest of the small components as large ones, bar isolated nodes."""
        small, candidates = self.small.copy(), np.flatnonzero(self.small & (self.sizes > 1))
        small[candidates[np.argsort(-self.sizes[candidates], kind="stable")[:count]]] = False
        return self._replace(small=small)

    def spread(self, parts: Indices, k: int, *, evenly: bool) -> Indices:
        """Keep the `parts` of the large components, and deal out the small ones.

        They go to the lightest parts if `evenly`, or else in proportion, which swamps no part.
        """
        if not self.small.any():
            return parts
        large, homes = self.large_nodes, np.zeros(len(self.sizes), np.uint32)
        filled = adjacency.totals(parts, large.astype(float), k)
        due = 0 if evenly else filled * (len(parts) / filled.sum())
        homes[self.small] = adjacency.spread(self.sizes[self.small], filled - due)
        return np.where(large, parts, homes.take(self.labels))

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
