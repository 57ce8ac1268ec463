"""`graphcut project`."""

import click

import graphcut
from graphcut.cli import options
from graphcut.cli.convert import save_graph
from graphcut.cli.paths import OUTPUT_PATH
from graphcut.cli.printing import note
from graphcut.cli.reading import graph_input


@click.command(
    "project",
    context_settings={"default_map": {"bipartite": True}},
    epilog=options.examples("graphcut project visits.csv --side person -o people.csv"),
)
@click.option(
    "--side",
    required=True,
    metavar="KIND",
    help="The nodes to keep: the name of their column, 0 for the first, or 1 for the second.",
)
@click.option(
    "-o",
    "--output",
    type=OUTPUT_PATH,
    default="-",
    callback=options.format_check("graph"),
    help="Write to a file in any format of `convert`, not to standard output.",
)
@options.raw_names
@graph_input
def command(graph: "graphcut.Graph", side: str, output: str) -> None:
    """Join the nodes of one kind in FILE by the neighbours that they share.

    FILE is read as a two-mode graph. A pair weighs the number of its shared neighbours or, with
    weights, the sum of their products.
    """
    from graphcut._text.summary import counted

    found = graphcut.project(graph, side)
    note(
        f"{found.notes[-1]}: {counted(found.n_nodes, 'node')} and {counted(found.n_edges, 'edge')}"
    )
    save_graph(found, output)
