"""The one way from rows of edges to a `Graph`."""

from dataclasses import replace
from typing import Any

import numpy as np

from graphcut._kernels.csr import Indices
from graphcut._runtime import limits
from graphcut._text.summary import counted
from graphcut.errors import GraphcutError
from graphcut.graph import SIDE, Graph, Listing
from graphcut.io.read.edges import Edges
from graphcut.io.read.options import DEFAULTS, ReadOptions
from graphcut.io.read.repeats import adjacency_of
from graphcut.io.read.sides import with_declared_sides


def build_graph(edges: Edges, options: ReadOptions = DEFAULTS) -> Graph:
    """The graph of these rows. What the caller leaves open is as the input declares it."""
    limits.require_within(len(edges.names), limits.MAX_NODES, "nodes", "the graph")
    require_finite(edges)
    edges = with_nodes(edges, options)[0]
    csr, arcs, notes = adjacency_of(edges, options.repeats, options.keeps_arcs(edges.directed))
    if options.loops == "drop" and (count := np.count_nonzero((arcs or csr).loops)):
        no_loops = np.zeros(len(edges.names))
        csr, arcs = csr._replace(loops=no_loops), arcs and arcs._replace(loops=no_loops)
        notes.append(f"{counted(int(count), 'loop')} dropped")
    rows = edges.names, edges.sources, edges.targets
    return Graph(
        csr,
        arcs=arcs,
        notes=(*edges.notes, *notes),
        _listing=Listing(*rows, edges.records) if edges.records else None,
        repeats=options.repeats,
        **shared_fields(edges),
    )


def shared_fields(source: Edges | Graph) -> dict[str, Any]:
    """What edges and their graph have alike."""
    of_nodes = "names", "attributes", "kinds", "node_weight_names", "joined_names", "label_name"
    return {name: getattr(source, name) for name in (*of_nodes, "weight_name")}


def with_nodes(edges: Edges, options: ReadOptions) -> tuple[Edges, Indices | None]:
    """The edges with their sides and their node table, and where that has moved each node."""
    moved = None
    if options.bipartite is not None and not options.bipartite:
        edges = replace(edges, kinds=None)
    elif options.bipartite and SIDE in edges.attributes:
        edges = with_declared_sides(edges)
    table = edges.node_table if options.nodes is None else options.nodes
    if table is not None and not (isinstance(table, str) and table.lower() == "none"):
        from graphcut.io.read.node_data.node_table import with_node_table

        edges, moved = with_node_table(edges, options)
    # Where the edges did not give the sides, the node table may have.
    return with_declared_sides(edges) if options.bipartite else edges, moved


def rebuilt(graph: Graph, options: ReadOptions) -> Graph:
    """A graph with what `options` change in it."""
    wanted = graph.folded() if options.directed is False else graph
    changes_sides = options.bipartite not in (None, graph.bipartite)
    if not (changes_sides or options.loops == "drop" or options.nodes is not None):
        return wanted
    sources, targets, weights = wanted.edge_arrays()
    edges = Edges(
        sources=sources,
        targets=targets,
        weights=weights if wanted.is_weighted else None,
        directed=wanted.directed,
        records=wanted.listed_records(),
        notes=list(graph.notes),
        **shared_fields(graph),
    )
    return replace(build_graph(edges, options), path=graph.path, repeats=graph.repeats)


def require_finite(edges: Edges) -> None:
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
