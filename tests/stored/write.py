"""Keep what a release writes: run this file with that release installed, and commit the archive."""

import shutil
import tempfile
from contextlib import suppress
from pathlib import Path

import networkx as nx
import numpy as np
from click.testing import CliRunner
from graphs import ARCS, GRAPHS, RATINGS, in_order, parts_of

import graphcut
from graphcut.cli import cli
from graphcut.io.write import write_labels
from graphcut.io.write.writing import FORMATS

PACKED = "attributes", "guarded"


def write_files(name: str, graph: graphcut.Graph, folder: Path) -> None:
    labels = np.array(list(parts_of(GRAPHS[name]).values()))
    for ending in ("", ".gz") if name in PACKED else ("",):
        for kind in FORMATS["graph"]:
            with suppress(graphcut.GraphcutError):  # METIS holds few of these graphs
                graphcut.write_graph(graph, folder / f"graphs/{name}.{kind}{ending}")
        for kind in *FORMATS["labels"], "part.2":
            write_labels(graph, labels, folder / f"labels/{name}.{kind}{ending}")
    if name == "guarded":
        graphcut.write_graph(graph, folder / f"graphs/{name}.raw.csv", raw_names=True)
        write_labels(graph, labels, folder / f"labels/{name}.raw.csv", raw_names=True)


def write_by_commands(folder: Path) -> None:
    source = f"{folder}/graphs/text.csv"
    for kind in FORMATS["table"]:
        out = f"{folder}/commands/{{}}.{kind}".format
        for command in (
            ["communities", source, "-o", out("parts"), "--node-table", out("nodes")],
            ["communities", source, "--hierarchy", out("levels")],
            ["communities", source, "--community-graph", out("coarse")],
            ["convert", source, out("converted")],
        ):
            assert CliRunner().invoke(cli, command).exit_code == 0, command


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        folder, ratings = Path(scratch, "files"), Path(scratch, "ratings.csv")
        for part in "graphs", "labels", "commands":
            (folder / part).mkdir(parents=True)
        ratings.write_text(RATINGS)
        inputs = {name: in_order(network) for name, network in GRAPHS.items()}
        inputs["was-directed"] = nx.DiGraph([(u, v, {"weight": w}) for u, v, w in ARCS])
        inputs["was-two-mode"] = ratings
        for name, given in inputs.items():
            write_files(name, graphcut.as_graph(given), folder)
        write_by_commands(folder)
        shutil.make_archive(str(Path(__file__).with_name(graphcut.__version__)), "xztar", folder)
