"""The one way from rows of edges to a `Graph`."""

from dataclasses import replace

import numpy as np

from graphcut._kernels.csr import Indices
from graphcut.errors import GraphcutError
from graphcut.graph import SIDE, Graph, Listing
from graphcut.inputs import limits
from graphcut.inputs.edges import Edges, counted
from graphcut.inputs.options import DEFAULTS, ReadOptions
from graphcut.inputs.repeats import adjacency_of
from graphcut.inputs.sides import with_declared_sides


def build_graph(edges: Edges, options: ReadOptions = DEFAULTS) -> Graph:
    """The graph of these rows. What the caller leaves open is as the input declares it."""
    limits.require_within(len(edges.names), limits.MAX_NODES, "nodes", "the graph")
    _require_finite(edges)
    edges = with_nodes(edges, options)[0]
    directed = edges.directed if options.directed is None else options.directed
    csr, arcs, notes = adjacency_of(edges, options.repeats, directed)
    if options.loops == "drop" and (count := np.count_nonzero((arcs or csr).loops)):
        no_loops = np.zeros(len(edges.names))
        csr, arcs = csr._replace(loops=no_loops), arcs and arcs._replace(loops=no_loops)
        notes.append(f"{counted(int(count), 'loop')} dropped")
    rows = edges.names, edges.sources, edges.targets
    return Graph(
        csr,
        edges.names,
        (*edges.notes, *notes),
        edges.attributes,
        Listing(*rows, edges.records) if edges.records else None,
        weight_name=edges.weight_name,
        repeats=options.repeats,
        node_weight_names=edges.node_weight_names,
        arcs=arcs,
        kinds=edges.kinds,
        joined_names=edges.joined_names,
        label_name=edges.label_name,
    )


def with_nodes(edges: Edges, options: ReadOptions) -> tuple[Edges, Indices | None]:
    """The edges with their sides and their node table, and where that has moved each node."""
    moved = None
    if options.bipartite is not None and not options.bipartite:
        edges = replace(edges, kinds=None)
    elif options.bipartite and SIDE in edges.attributes:
        edges = with_declared_sides(edges)
    table = edges.node_table if options.nodes is None else options.nodes
    if table is not None and not (isinstance(table, str) and table.lower() == "none"):
        from graphcut.inputs.node_table import with_node_table

        edges, moved = with_node_table(edges, options)
    # Otherwise the sides may stand in the node table.
    return with_declared_sides(edges) if options.bipartite else edges, moved


def rebuilt(graph: Graph, options: ReadOptions) -> Graph:
    """A graph with what `options` change in it."""
    wanted = graph.folded() if options.directed is False else graph
    changes_sides = options.bipartite not in (None, graph.bipartite)
    if not (changes_sides or options.loops == "drop" or options.nodes is not None):
        return wanted
    sources, targets, weights = wanted.edge_arrays()
    edges = Edges(graph.names, sources, targets, weights if wanted.is_weighted else None)
    edges.directed, edges.kinds, edges.notes = wanted.directed, graph.kinds, list(graph.notes)
    edges.attributes, edges.records = graph.attributes, wanted.listed_records()
    edges.weight_name, edges.node_weight_names = graph.weight_name, graph.node_weight_names
    edges.joined_names, edges.label_name = graph.joined_names, graph.label_name
    return replace(build_graph(edges, options), path=graph.path, repeats=graph.repeats)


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
