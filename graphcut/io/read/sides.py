"""Two kinds of node, such as people and events.

The node attribute `bipartite` is 0 on the first side and 1 on the second, as in NetworkX. No id is
renumbered: where the sides share one, every node is named by the pair (kind, id).
"""

from collections.abc import Hashable
from dataclasses import replace
from itertools import chain, repeat
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphcut._kernels.csr import Indices
from graphcut.errors import GraphcutError
from graphcut.graph import SIDE
from graphcut.io.read.edges import Edges, object_array

Kinds = tuple[Hashable, Hashable]
UNNAMED: Kinds = (0, 1)


def between_sides(
    first: NDArray[Any], second: NDArray[Any], sources: Indices, targets: Indices, kinds: Kinds
) -> Edges:
    """Edges from positions among the `first` ids to positions among the `second`."""
    kinds = UNNAMED if kinds[0] == kinds[1] else kinds
    if first.dtype == second.dtype != object and not np.isin(first, second).any():
        names = np.concatenate([first, second])
    elif set(ids := first.tolist()).isdisjoint(others := second.tolist()):
        names = object_array(ids + others)
    else:
        pairs = zip(repeat(kinds[0]), ids), zip(repeat(kinds[1]), others)
        names = object_array(list(chain(*pairs)))
    sides = np.repeat([0, 1], [len(first), len(second)])
    targets = targets + np.uint32(len(first))
    return Edges(names, sources, targets, kinds=kinds, attributes={SIDE: sides})


def with_declared_sides(edges: Edges) -> Edges:
    """Edges among nodes with ids of their own, whose sides show in an attribute or in the rows."""
    if edges.kinds is not None:
        return edges
    kinds, sides = UNNAMED, np.zeros(len(edges.names), np.int64)
    if SIDE in edges.attributes:
        kinds, sides = _sides_by_attribute(edges.attributes[SIDE].tolist())
    else:
        sides[edges.targets] = 1
    for row in np.flatnonzero(sides[edges.sources] == sides[edges.targets])[:1]:
        source, target = edges.names[[edges.sources[row], edges.targets[row]]].tolist()
        raise GraphcutError(
            f"the edge between {source!r} and {target!r} does not join two kinds of node; give "
            f"each node the attribute {SIDE!r}, 0 or 1, or leave out bipartite (--bipartite)"
        )
    return replace(edges, kinds=kinds, attributes={**edges.attributes, SIDE: sides})


def _sides_by_attribute(values: list[Any]) -> tuple[Kinds, NDArray[np.int64]]:
    texts = list(map(str, values))
    value_of = dict(sorted(dict(zip(texts, values, strict=True)).items()))
    if len(value_of) > 2 or None in values:
        raise GraphcutError(
            f"the node attribute {SIDE!r} must have one of two values at each node, but has "
            f"{', '.join(list(value_of)[:5])}; mend it, or leave out bipartite (--bipartite)"
        )
    first, *others = value_of or ["0"]
    are_names = others and first not in ("0", "0.0", "False", "false")
    kinds = (value_of[first], value_of[others[0]]) if are_names else UNNAMED
    return kinds, np.array([text != first for text in texts], np.int64)


def two_mode(edges: Edges, kinds: Kinds = UNNAMED) -> Edges:
    """The same rows, with the first ends and the second as different nodes."""
    (first, sources), (second, targets) = (
        np.unique(end, return_inverse=True) for end in (edges.sources, edges.targets)
    )
    ends = sources.astype(np.uint32), targets.astype(np.uint32)
    split = between_sides(edges.names[first], edges.names[second], *ends, kinds)
    taken = "names", "sources", "targets", "kinds", "attributes"
    return replace(edges, **{name: getattr(split, name) for name in taken})
