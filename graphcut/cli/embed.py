"""`graphcut embed`."""

from typing import Any

import click

import graphcut
from graphcut.cli import options
from graphcut.cli.pictures import save_plot
from graphcut.cli.printing import note, show_json, write_vectors
from graphcut.cli.reading import graph_input


@click.command(
    "embed",
    epilog=options.examples(
        "graphcut embed friends.csv > layout.csv",
        "graphcut embed mesh.graph --dimensions 16 -o features.parquet",
    ),
)
@click.option("-k", "--dimensions", type=int, help="The number of coordinates.  [default: 2]")
@options.kind("random_walk")
@options.tol
@options.table_output("Write to a .csv, .xlsx, .parquet or other table, not to standard output.")
@options.as_json
@options.plot("the random-walk embedding in two dimensions, coloured by community")
@options.seed
@graph_input
def command(
    graph: "graphcut.Graph", output: str | None, as_json: bool, plot: str | None, **controls: Any
) -> None:
    """Give the nodes in FILE coordinates that keep neighbours close (Laplacian eigenmaps)."""
    import numpy as np

    from graphcut._text.summary import counted
    from graphcut.graph.naming import id_columns
    from graphcut.spectral.embedding import is_large

    points = graphcut.embed(graph, **options.given(controls))
    if output is not None or not as_json:
        write_vectors(graph, points, "x", output)
    if as_json:
        figures: dict[str, Any] = {
            "nodes": graph.n_nodes,
            "edges": graph.n_edges,
            "dimensions": points.shape[1],
            "notes": graph.notes,
        }
        if output is None:
            keys = {"node": "names", "kind": "kinds", "label": "labels"}
            figures |= {keys[name]: at.tolist() for name, at in id_columns(graph).items()}
            figures["coordinates"] = points.tolist()
        show_json(figures)
    save_plot(plot, "embedding", graph)
    large = is_large(sizes := np.bincount(graph.components()[0]))
    if large.sum() > 1:
        note(f"note: {large.sum():,} components are embedded one by one, and set side by side")
    if not large.all():
        note(f"note: the origin holds {counted(sizes[~large].sum(), 'node')} of small components")
