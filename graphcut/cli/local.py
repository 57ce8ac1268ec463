"""`graphcut local`."""

from typing import Any

import click

import graphcut
from graphcut.cli import options
from graphcut.cli.printing import show_figures, show_notes, write_table
from graphcut.cli.reading import graph_input


@click.command(
    "local",
    epilog=options.examples(
        "graphcut local friends.csv ann",
        "graphcut local friends.csv ann bo --max-size 30 -o members.csv",
    ),
)
@options.table_output("Write a row per member, the closest first; - prints it.")
@options.as_json
@click.option("--min-size", type=int, help="The fewest members.")
@click.option("--max-size", type=int, help="The most members.")
@graph_input
@click.argument("seeds", metavar="NODE...", nargs=-1, required=True)
def command(
    graph: "graphcut.Graph", seeds: tuple[str, ...], output: str | None, as_json: bool, **sizes: Any
) -> None:
    """Find the one community around some nodes of the graph in FILE.

    A NODE is an id, or a label from the table of --nodes.
    """
    import json

    from graphcut._text.summary import aligned
    from graphcut.graph.lookup import nodes_spelled

    group = graphcut.local_community(graph, nodes_spelled(graph, seeds), **sizes)
    if output is not None:
        write_table(graph, group.columns(), output)
    show_figures(json.dumps(group.figures()) if as_json else aligned(group.facts()))
    show_notes(group.notes, graph)
