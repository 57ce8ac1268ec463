"""Two kinds of node, as the attributes in a file mark them."""

from dataclasses import replace

import numpy as np

from graphcut.graph import SIDE
from graphcut.io.read.edges import Edges, object_array
from graphcut.io.read.formats.records import renamed
from graphcut.io.read.options import ReadOptions


def with_marked_sides(edges: Edges, options: ReadOptions) -> Edges:
    """Two modes, if each node has its side and that side's `kind`, and each edge joins the sides.

    With `bipartite=True`, igraph's `type` serves for the side too.
    """
    attributes = edges.attributes
    types = attributes.get("type", ()) if options.bipartite and SIDE not in attributes else ()
    if len(set(map(str, types))) == 2:
        return replace(edges, attributes={**attributes, SIDE: attributes["type"]})
    if options.bipartite is False or not {SIDE, "kind"} <= attributes.keys():
        return edges
    marks = list(zip(attributes[SIDE].tolist(), attributes["kind"].tolist(), strict=True))
    if not all(side in (0, 1) and isinstance(kind, str | int) for side, kind in marks):
        return edges
    kind_of, sides = dict(marks), attributes[SIDE].astype(np.int64)
    is_consistent = len(set(marks)) == len(kind_of) == len(set(kind_of.values())) == 2
    if not is_consistent or (sides[edges.sources] == sides[edges.targets]).any():
        return edges
    edges = replace(edges, kinds=(kind_of[0], kind_of[1]), attributes={**attributes, SIDE: sides})
    return _with_own_ids(edges) if "node" in attributes else edges


def _with_own_ids(edges: Edges) -> Edges:
    """Where the sides share an id, the file's ids are `kind:id`, and `node` has the id itself."""
    attributes = dict(edges.attributes)
    pairs = list(zip(attributes["kind"].tolist(), attributes.pop("node").tolist(), strict=True))
    if [f"{kind}:{node}" for kind, node in pairs] != edges.names.tolist():
        return edges
    if not all(isinstance(node, str | int | float) for _, node in pairs):
        return edges
    sides = attributes[SIDE].tolist()
    order = np.array(
        sorted(
            range(len(pairs)), key=lambda at: (sides[at], type(pairs[at][1]) is str, pairs[at][1])
        )
    )
    return renamed(edges, object_array(pairs)[order], order.argsort().astype(np.uint32), attributes)
