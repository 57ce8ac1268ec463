"""The one way from rows of edges, each in a layer, to `Layers`."""

from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

import numpy as np

from graphcut._kernels.csr import CSR, Indices, Integers, unit_weights
from graphcut._runtime import limits
from graphcut.graph import SIDE, Graph
from graphcut.graph.layers import Layers
from graphcut.io.read.building import build_graph, require_finite, shared_fields, with_nodes
from graphcut.io.read.edges import Edges, Layering
from graphcut.io.read.options import ReadOptions


def build_layers(edges: Edges, options: ReadOptions, path: str | None = None) -> Layers:
    """All layers become one graph, so that one rule for repeats holds in them."""
    require_finite(edges)
    edges, moved = with_nodes(edges, options)
    layering = edges.layering
    assert layering is not None
    if layering.members is not None and moved is not None:
        layering = layering._replace(members=[moved[nodes] for nodes in layering.members])
    of_nodes, count = shared_fields(edges), len(edges.names)
    edges, node_of, starts = _among_copies(edges, layering)
    if layering.are_contacts and not options.keeps_arcs(edges.directed):
        # With all rows in one direction, none is taken for the mirror image of another.
        ends = edges.sources, edges.targets
        edges.sources, edges.targets = np.minimum(*ends), np.maximum(*ends)
        del ends
    copies = build_graph(edges, replace(options, nodes=None, bipartite=None))
    empty = CSR(
        np.zeros(count + 1, np.uint64), node_of[:0].copy(), unit_weights(0), np.zeros(count)
    )
    nodes = Graph(
        empty,
        arcs=empty if copies.directed else None,
        notes=copies.notes,
        path=path,
        repeats=options.repeats,
        **of_nodes,
    )
    return Layers(nodes, copies, node_of, starts, layering.titles)


def _among_copies(edges: Edges, layering: Layering) -> tuple[Edges, Indices, Integers]:
    """The same rows between copies, each copy's node, and each layer's first copy."""
    copy_of, present, starts = np.empty(len(edges.names), np.uint32), [], [0]
    sources, targets = np.empty_like(edges.sources), np.empty_like(edges.targets)
    weights = None if edges.weights is None else np.empty(len(sources))
    for layer, (place, rows) in enumerate(_rows_by_layer(layering)):
        first, second = edges.sources[rows], edges.targets[rows]
        if layering.members is None:
            nodes = np.sort(np.concatenate([first, second]))
            nodes = nodes[np.append(True, nodes[1:] != nodes[:-1])]
        else:
            nodes = np.sort(layering.members[layer])
        present.append(nodes)
        starts.append(starts[-1] + len(nodes))
        limits.require_within(starts[-1], limits.MAX_NODES, "nodes in all layers", "the input")
        copy_of[nodes] = np.arange(*starts[-2:], dtype=np.uint32)
        sources[place], targets[place] = copy_of.take(first), copy_of.take(second)
        if weights is not None and edges.weights is not None:
            weights[place] = edges.weights[rows]
    node_of, names = np.concatenate(present), np.arange(starts[-1], dtype=np.uint32)
    copies = Edges(names, sources, targets, weights, edges.directed, edges.both_ways)
    copies.multigraph, copies.notes = edges.multigraph, edges.notes
    copies.weight_name = edges.weight_name
    if edges.kinds is not None:
        copies.kinds, copies.attributes = edges.kinds, {SIDE: edges.attributes[SIDE][node_of]}
    return copies, node_of, np.array(starts)


def _rows_by_layer(layering: Layering) -> Iterator[tuple[slice, slice | Integers]]:
    """For each layer, where its rows stand once they are in order, and where they stand now."""
    of_row, count, order = layering.of_row, len(layering.titles), None
    if (of_row[1:] < of_row[:-1]).any():
        # NumPy sorts short integers by their digits, in linear time.
        order = of_row.astype(np.min_scalar_type(count)).argsort(kind="stable")
    bounds = of_row.searchsorted(np.arange(count + 1, dtype=np.uint32), sorter=order)
    for start, stop in pairwise(bounds.tolist()):
        yield slice(start, stop), slice(start, stop) if order is None else order[start:stop]
