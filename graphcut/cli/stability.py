"""`graphcut stability`."""

import json
from typing import Any

import click

import graphcut
from graphcut.cli import options
from graphcut.cli.printing import note, show, show_notes, write_node_rows
from graphcut.cli.subjects import subject_arguments, with_subject


@click.command(
    "stability",
    epilog=options.examples(
        "graphcut stability friends.csv -o nodes.csv",
        "graphcut stability friends.csv parts.csv --runs 20",
        "graphcut stability mesh.graph -k 8 --objective cut",
    ),
)
@options.table_output("Write each node's part, and the share of runs in which it stayed there.")
@click.option("--runs", type=int, help="Runs of each kind.  [default: 2 to 10, by size]")
@click.option("--share", type=float, help="The share of the edges to remove.  [default: 0.05]")
@options.as_json
@with_subject
def command(graph: "graphcut.Graph", output: str | None, as_json: bool, **given: Any) -> None:
    """Test whether other seeds and edges give the same parts.

    The parts of the graph in FILE are those in LABELS, a file or a node attribute. Without it,
    they are what `communities` or `partition` finds with the same flags.
    """
    result = graphcut.stability(graph, **subject_arguments(graph, given))
    if output is not None:
        columns = {"part": result.partition.labels, "stability": result.per_node}
        write_node_rows(graph, columns, output)
    say = note if output == "-" else show
    say(json.dumps(result.figures()) if as_json else result.summary())
    show_notes(result.partition.notes, graph)
