"""Overlapping communities: the map equation's modules, regrouped and then widened."""

from typing import TYPE_CHECKING

import numpy as np

from graphcut._runtime.progress import announce
from graphcut._text.summary import Caveat
from graphcut.graph import Graph
from graphcut.methods.infomap import infomap
from graphcut.multilevel.community.problem import community_level
from graphcut.multilevel.community.regrouping import regrouped, rescaled, split
from graphcut.multilevel.community.widening import widened
from graphcut.objectives.planted_partition import PlantedPartition

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# Modules that lengthen the graph's description by more nats than this are chance. The margin keeps
# those of a tiny graph, which has too few edges to pay for any.
_MARGIN = 5
_NO_GROUPS = Caveat(
    "within its components the graph has no more structure than chance, so each is one group"
)
_DISSOLVED = Caveat("most nodes are in no group; a lower resolution may help")


def find_cover(
    graph: Graph, resolution: float, rng: np.random.Generator
) -> tuple["csr_array", tuple[str, ...]]:
    """A row for each node with a 1 for each of its groups, and notes."""
    ties = community_level(graph, "modularity").graph
    model = PlantedPartition(graph, ties)
    labels = infomap(graph, rng=rng).labels.astype(np.uint32)
    announce("regrouping")
    components, count = graph.components()
    sizes = np.bincount(components)
    if labels.max() + 1 > count and model.fit(labels).length < _MARGIN:
        labels = regrouped(ties, labels, rng)
    else:
        # Of many small components, some would pass the margin by chance.
        margin = _MARGIN if np.count_nonzero(sizes > 1) == 1 else 0
        labels = split(ties, components, np.ones(graph.n_nodes, np.bool_), rng, margin)
    is_whole = bool(np.array_equal(labels, components))
    if resolution != 1 and not is_whole:
        own = model.fit(labels).resolution or 1
        labels = rescaled(ties, labels, own * resolution, resolution > 1, rng)
    announce("widening")
    members = widened(ties, labels)
    is_dissolved = resolution > 1 and 2 * np.count_nonzero(members.sum(axis=1)) < graph.n_nodes
    notes = {_NO_GROUPS: is_whole and 2 * sizes.max() > graph.n_nodes, _DISSOLVED: is_dissolved}
    return members, tuple(note for note, applies in notes.items() if applies)
