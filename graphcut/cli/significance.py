"""`graphcut significance`."""

from typing import Any

import click

import graphcut
from graphcut.cli import options
from graphcut.cli.printing import show, show_json
from graphcut.cli.subjects import subject_arguments, with_subject


@click.command(
    "significance",
    epilog=options.examples(
        "graphcut significance friends.csv",
        "graphcut significance friends.csv parts.csv",
        "graphcut significance friends.csv schools.csv --null permute",
        "graphcut significance mesh.graph -k 8 --objective ncut",
    ),
)
@click.option(
    "--null",
    type=click.Choice(["rewire", "permute"]),
    help="Rewire the graph, for parts that a method found; or permute labels that owe nothing to "
    "the edges.  [default: permute for a node attribute, else rewire]",
)
@click.option(
    "--samples", type=int, help="Random graphs or shuffles.  [default: more while in doubt]"
)
@options.as_json
@with_subject
def command(graph: "graphcut.Graph", as_json: bool, **given: Any) -> None:
    """Test whether parts of the graph in FILE beat chance.

    The parts are those in LABELS, a file or a node attribute. Without it, they are what
    `communities` or `partition` finds with the same flags.
    """
    test = graphcut.significance(graph, **subject_arguments(graph, given))
    if as_json:
        counts = {"nodes": graph.n_nodes, "edges": graph.n_edges}
        show_json(counts | test.figures() | {"notes": [*graph.notes, *test.notes]})
    else:
        show(test.summary())
