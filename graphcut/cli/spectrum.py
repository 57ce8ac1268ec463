"""`graphcut spectrum`."""

from typing import Any

import click

import graphcut
from graphcut.cli import options
from graphcut.cli.pictures import save_plot
from graphcut.cli.printing import show, show_json, write_vectors
from graphcut.cli.reading import graph_input


@click.command(
    "spectrum",
    epilog=options.examples(
        "graphcut spectrum friends.csv -k 12",
        "graphcut spectrum roads.edges -k 2 --kind unnormalized -o fiedler.csv",
    ),
)
@click.option("-k", type=int, help="The number of eigenvalues.  [default: 8]")
@options.kind("symmetric")
@options.tol
@options.table_output("Write the eigenvectors to a .csv, .xlsx, .parquet or other table.")
@options.as_json
@options.plot("the eigenvalues and their widest gap")
@options.seed
@graph_input
def command(
    graph: "graphcut.Graph",
    k: int | None,
    output: str | None,
    as_json: bool,
    plot: str | None,
    **controls: Any,
) -> None:
    """Print the smallest eigenvalues of the Laplacian of the graph in FILE."""
    values, vectors = found = graphcut.spectrum(graph, k, **options.given(controls))
    if output is not None:
        write_vectors(graph, vectors, "v", output)
    save_plot(plot, "spectrum", found)
    if as_json:
        counts = {"nodes": graph.n_nodes, "edges": graph.n_edges, "k": len(values)}
        figures = {"kind": controls["kind"], "eigenvalues": values.tolist(), "notes": graph.notes}
        show_json(counts | figures)
    else:
        show("\n".join(f"{number:<4}{value:.6g}" for number, value in enumerate(values, 1)))
