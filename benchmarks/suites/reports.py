"""A whole comparison with its report, and the drawing of a graph."""

import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import networkx as nx

import graphcut
from benchmarks.graphs import edge_list
from benchmarks.harness import Settings, side_by_side
from benchmarks.tables import duration, header, row
from graphcut.plot.files import rendered

WARM_UP = "lastfm-asia"


def report(settings: Settings) -> Iterator[str]:
    yield "`graphcut compare FILE -k K --no-references --report`, as a new process, warm.\n"
    yield from header("graph", "k", "edges", "time", "report", "without a result")
    with tempfile.TemporaryDirectory() as folder:
        page = Path(folder, "report.html")
        _compare(edge_list(WARM_UP), 8, page)
        for case in settings.cases([WARM_UP, "email-enron", "lfr-1m", "grid-1m"], ks=[8]):
            file, repeats = edge_list(case.name), settings.repeats if case.name == WARM_UP else 1
            seconds, figures = min(_compare(file, case.k, page) for _ in range(repeats))
            size = f"{page.stat().st_size / 1e6:.1f} MB"
            stopped = ", ".join(row["method"] for row in figures["methods"] if row["failure"])
            yield row(case.name, case.k, f"{figures['edges']:,}", duration(seconds), size, stopped)


def drawing(settings: Settings) -> Iterator[str]:
    yield "From a NetworkX graph to a PNG. graphcut also finds the communities.\n"
    yield from side_by_side(
        settings,
        settings.cases(["power-grid", "ego-facebook"]),
        {"graphcut": lambda case: _png(graphcut.plot.graph, case.graph.to_networkx())},
        {"NetworkX": lambda case: _png(_spring, case.graph.to_networkx())},
    )


def _compare(file: Path, k: int, page: Path) -> tuple[float, dict]:
    options = ["-k", str(k), "--no-references", "--json", "--report", page]
    command = [sys.executable, "-m", "graphcut", "compare", file, *options]
    began = time.perf_counter()
    run = subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - began, json.loads(run.stdout)


def _png(draw: Callable[..., object], graph: nx.Graph) -> Callable[[], bytes]:
    return partial(rendered, partial(draw, graph), (8, 6), "png")


def _spring(graph: nx.Graph, ax: object) -> None:
    nx.draw(graph, nx.spring_layout(graph, seed=0), ax=ax, node_size=4)
