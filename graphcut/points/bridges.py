"""The shortest links that join the components of a neighbour graph (Borůvka 1926)."""

from typing import Any

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from graphcut._kernels.csr import Floats, Indices
from graphcut.points.neighbours import Space

Links = tuple[Indices, Indices, Floats]

# A tree searches this many points as fast as a scan searches those.
_SAMPLE_FOR_TREE, _SAMPLE_FOR_SCAN = 1500, 300


def bridges(space: Space, component: Indices) -> Links:
    """The two ends and the length of each link. Large inputs offer a sample of their points."""
    firsts = np.unique(component, return_index=True)[1]
    size = _SAMPLE_FOR_TREE if space.suits_tree else _SAMPLE_FOR_SCAN
    sample = np.union1d(firsts, np.arange(0, len(space), len(space) // size + 1))
    space, group, links = space.take(sample), component[sample], []
    while count := int(group.max()):
        partner, length = _nearest_strangers(space, group)
        order = np.lexsort((length, group))
        ends = order[np.searchsorted(group[order], np.arange(count + 1))]
        links.append((sample[ends], sample[partner[ends]], length[ends]))
        arcs = csr_array(
            (np.ones(count + 1), (group[ends], group[partner[ends]])), (count + 1,) * 2
        )
        group = connected_components(arcs, directed=False)[1][group]
    sources, targets, lengths = map(np.concatenate, zip(*links, strict=True))
    return sources, targets, lengths


def _nearest_strangers(space: Space, group: Any) -> tuple[Any, Floats]:
    """Each point's nearest in another group. Two groups differ in some bit of their numbers."""
    partner, length = np.zeros(len(space), np.intp), np.full(len(space), np.inf)
    for bit in range(int(group.max()).bit_length()):
        for side in (0, 1):
            asking, others = (np.flatnonzero(group >> bit & 1 == at) for at in (side, 1 - side))
            found = space.take(others).nearest(space.as_queries(space.rows[asking], others), 1)
            nearer = found.distances[:, 0] < length[asking]
            partner[asking[nearer]] = others[found.indices[nearer, 0]]
            length[asking[nearer]] = found.distances[nearer, 0]
    return partner, length
