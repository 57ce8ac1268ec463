"""`graphcut compare`."""

from itertools import chain
from typing import Any

import click

import graphcut
from graphcut.cli import options
from graphcut.cli.paths import INPUT_PATH, OUTPUT_PATH
from graphcut.cli.pictures import save_plot, save_report
from graphcut.cli.point_flags import point_flags
from graphcut.cli.printing import note, show_figures
from graphcut.cli.reading import given_controls, graph_input, labels_or_attribute

# The other formats hold the plain `records`.
_EXPORTS = {"json": "to_json", "md": "to_markdown", "tex": "to_latex"}


def counts(text: str) -> list[range]:
    """`2-4,8` as the ranges 2 to 4 and 8 to 8."""
    spans = [item.split("-", 1) for item in text.split(",")]
    try:
        return [range(int(span[0]), int(span[-1]) + 1) for span in spans]
    except ValueError:
        raise ValueError(
            f"{text!r} is no number, list or range, such as 8, 2,4,8 or 2-12"
        ) from None


@click.command(
    "compare",
    epilog=options.examples(
        "graphcut compare friends.csv -k 8 --truth labels.csv --report report.html",
        "graphcut compare friends.csv -k 2-12 --method multilevel,leiden-k --plot profile.png",
        "graphcut compare friends.csv --also mine.csv --seeds 5 --table scores.md",
    ),
)
@click.option(
    "-k",
    type=counts,
    metavar="K",
    help="The number of parts, or several for a profile: 2,4,8 or 2-12.  [default: as many as "
    "--truth has, or an estimate]",
)
@options.truth
@click.option(
    "--method", "--methods", "methods", cls=options.MethodsOption, multiple=True, metavar="A,B,..."
)
@click.option(
    "--references/--no-references",
    default=None,
    help="Whether to run other libraries' methods too.  [default: yes]",
)
@click.option(
    "--also",
    type=INPUT_PATH,
    multiple=True,
    metavar="NAME|FILE",
    help="A partition of your own: a node attribute, or a file of nodes and parts. Repeatable.",
)
@click.option(
    "--resolution",
    type=options.resolutions,
    metavar="A,B,...",
    help="One, or several for a profile.",
)
@click.option("--seeds", type=int, help="Run this many seeds, for a mean and a spread.")
@click.option("--timeout", type=float, help="Seconds allowed to one run.  [default: 10 or more]")
@options.node_weight
@options.output
@click.option(
    "--table",
    type=OUTPUT_PATH,
    callback=options.format_check("table"),
    help="Write the table as .csv, .xlsx, .json, .md or .tex.",
)
@options.as_json
@options.plot("quality against time, or the profile")
@options.report
@options.seed
@options.label_column
@options.truth_column
@options.shared_option("--points", is_flag=True, help="FILE has a point per row, not an edge.")
@point_flags
@graph_input
def command(
    graph: "graphcut.Graph",
    k: list[range] | None,
    truth: str | None,
    methods: tuple[str, ...],
    also: tuple[str, ...],
    output: str | None,
    table: str | None,
    as_json: bool,
    plot: str | None,
    report: str | None,
    **controls: Any,
) -> None:
    """Run every fitting method on the graph in FILE, and score them side by side.

    -o writes the labels of the best result.
    """
    from graphcut.io.write import output_format, write_labels

    result = graphcut.compare(
        graph,
        None if k is None else chain.from_iterable(k),
        None if truth is None else labels_or_attribute(truth, graph, "truth"),
        methods=[name.strip() for names in methods for name in names.split(",")] or None,
        also={source: graphcut.score(graph, labels_or_attribute(source, graph)) for source in also},
        **given_controls(controls, graph),
    )
    show_figures(result.to_json() if as_json else result.summary())
    for remark in result.notes:
        note(f"note: {remark}")
    if output is not None:
        best = result.best
        write_labels(graph, best.runs[0].labels, output, raw_names=options.shared("raw_names"))
        note(f"note: {output} has the labels of {best.method}; --table writes the scores")
    if table is not None:
        if export := _EXPORTS.get(output_format(table, "table")):
            getattr(result, export)(table)
        else:
            graphcut.write_table(result, table, raw_names=options.shared("raw_names"))
    save_plot(plot, "profile" if result.is_profile else "quality_time", result)
    save_report(report, result)
