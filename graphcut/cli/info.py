"""`graphcut info`."""

from typing import Any

import click

import graphcut
from graphcut.cli import options
from graphcut.cli.printing import show, show_json
from graphcut.cli.reading import sharded_graph_input


@click.command("info", epilog=options.examples("graphcut info friends.csv"))
@options.as_json
@sharded_graph_input()
def command(graph: "graphcut.Graph", as_json: bool) -> None:
    """Describe the graph in FILE, and how it was read."""
    from graphcut._text.summary import aligned

    figures = _figures(graph)
    if as_json:
        show_json(figures | {"node_attributes": list(graph.attributes), "notes": graph.notes})
    else:
        figures["node_attributes"] = ", ".join(graph.attributes) or "none"
        show(aligned({name.replace("_", " "): value for name, value in figures.items()}))


def _figures(graph: "graphcut.Graph") -> dict[str, Any]:
    import numpy as np

    component, count = graph.components()
    neighbours = graph.row_lengths
    figures: dict[str, Any] = {
        "nodes": graph.n_nodes,
        "edges": graph.n_edges,
        "self_loops": int(np.count_nonzero(graph.loops)),
        "directed": graph.directed,
        "bipartite": graph.bipartite,
        "weighted": graph.is_weighted,
        "signed": graph.is_signed,
        "total_weight": float(graph.degrees.sum() / 2),
        "components": count,
        "largest_component": int(np.bincount(component).max(initial=0)),
        "isolated_nodes": int(np.count_nonzero(neighbours == 0)),
        "mean_neighbors": graph.n_half_edges / max(graph.n_nodes, 1),
        "most_neighbors": int(neighbours.max(initial=0)),
    }
    if graph.directed:
        figures["arcs"] = graph.n_directed_edges
        for way, degrees in ("in", graph.in_degrees), ("out", graph.out_degrees):
            figures[f"mean_{way}_degree"] = float(degrees.sum() / max(graph.n_nodes, 1))
            figures[f"highest_{way}_degree"] = float(degrees.max(initial=0))
    if graph.kinds is not None:
        second = int(np.count_nonzero(graph.attributes["bipartite"]))
        for kind, count in zip(graph.kinds, (graph.n_nodes - second, second), strict=True):
            figures[f"nodes_of_kind_{kind}"] = count
    return figures
