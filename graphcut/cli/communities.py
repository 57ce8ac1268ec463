"""`graphcut communities`."""

from collections.abc import Callable
from typing import Any, TypeVar

import click

import graphcut
from graphcut.cli import options
from graphcut.cli.paths import INPUT_PATH, OUTPUT_PATH
from graphcut.cli.pictures import save_plot, save_report
from graphcut.cli.printing import show_partition, write_node_rows, write_table
from graphcut.cli.reading import given_controls, sharded_graph_input

Command = TypeVar("Command", bound=Callable[..., None])


def _file_option(flag: str, content: str, text: str) -> Callable[[Command], Command]:
    return click.option(flag, type=OUTPUT_PATH, callback=options.format_check(content), help=text)


@click.command(
    "communities",
    epilog=options.examples(
        "graphcut communities friends.csv -o groups.csv",
        "graphcut communities friends.csv --min-size 10 --community-table -",
        "graphcut communities blogs.gml -k 2 --truth value",
    ),
)
@click.option("-k", type=int, help="Exactly this many communities; found if left out.")
@options.output
@options.as_json
@options.plot("the graph, coloured by community")
@options.apart
@options.report
@click.option(
    "--objective",
    type=click.Choice(["modularity", "cpm"]),
    help="What to maximise.  [default: modularity]",
)
@click.option("--resolution", type=float, help="Higher gives smaller groups.  [default: 1]")
@options.method
@options.effort
@options.min_size
@options.max_size
@click.option(
    "--initial",
    type=INPUT_PATH,
    metavar="NAME|FILE",
    help="An earlier partition to start from; its groups keep their numbers.",
)
@options.truth
@_file_option("--community-table", "table", "Write a row of figures per community; - prints it.")
@_file_option("--node-table", "table", "Write each node's inside share and participation.")
@_file_option("--community-graph", "graph", "Write the graph of the communities.")
@_file_option("--hierarchy", "table", "Write each node's community on every level, finest first.")
@options.dimensions
@options.rounding
@options.tau
@options.tol
@options.seed
@options.label_column
@options.truth_column
@sharded_graph_input("output", "resolution", "effort", "truth", "seed")
def command(
    graph: "graphcut.Graph",
    k: int | None,
    output: str | None,
    as_json: bool,
    plot: str | None,
    report: str | None,
    **controls: Any,
) -> None:
    """Find the natural groups of the graph in FILE.

    FILE may be - for standard input.
    """
    controls = given_controls(controls, graph)
    extras = "community_table", "node_table", "community_graph", "hierarchy"
    paths = {name: controls.pop(name) for name in extras if name in controls}
    if "hierarchy" in paths:
        levels = graphcut.community_hierarchy(graph, k, **controls)
    else:
        levels = [graphcut.communities(graph, k, **controls)]
    _write_extras(levels, paths)
    show_partition(levels[-1], as_json=as_json, output=output)
    save_plot(plot, "graph", levels[-1])
    save_report(report, levels[-1])


def _write_extras(levels: "list[graphcut.Partition]", paths: dict[str, str]) -> None:
    import numpy as np

    from graphcut.graph.naming import shown_names
    from graphcut.results import tables
    from graphcut.results.hubs import hubs

    result, graph = levels[-1], levels[-1].graph
    if path := paths.get("community_table"):
        names = shown_names(graph)
        groups = hubs(result.graph, result.labels, 5)
        members = ["; ".join(map(str, names[group])) for group in groups]
        columns = tables.part_columns(result) | {"top_members": np.array(members, object)}
        write_table(graph, columns, path)
    if path := paths.get("node_table"):
        write_table(graph, tables.node_columns(result), path)
    if path := paths.get("hierarchy"):
        columns = {f"level_{number}": level.labels for number, level in enumerate(levels)}
        write_node_rows(graph, columns, path)
    if path := paths.get("community_graph"):
        graphcut.write_graph(tables.part_graph(result), path)
