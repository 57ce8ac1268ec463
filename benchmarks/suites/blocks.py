"""The block model against graph-tool, which pip cannot install and so runs in its own Python."""

import json
import os
import subprocess
import tempfile
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

import graphcut
from benchmarks.harness import Settings, against, measurements, speed_up
from benchmarks.measuring import Case, Measurement, measure
from benchmarks.suites.networks import Oriented
from benchmarks.tables import duration, table

_PYTHON = "GRAPHCUT_BENCH_GRAPH_TOOL"
_SCRIPT = Path(__file__).parents[1] / "peers" / "graph_tool_fit.py"
_GRAPHS = (
    *("usair97", "wiki-vote", "french-mps", "marvel", "ca-grqc", "hep-th", "bitcoin-alpha"),
    *("dblp-sample", "enwiki-math"),
)
_DIRECTED, _ALONE = ("enwiki-math",), ("knn-1m",)


def _ours(case: Case):
    return partial(graphcut.communities, case.graph, method="block-model", threads=1)


def _graph_tool(case: Case, cap: float) -> tuple[Measurement, float | None]:
    """Its fit, and our score of its blocks over its own."""
    if _PYTHON not in os.environ:
        return Measurement(failure=f"{_PYTHON} is not set"), None
    graph = case.graph
    with tempfile.NamedTemporaryFile(suffix=".npz") as file:
        edges = np.column_stack(graph.edge_arrays()[:2])
        np.savez(file.name, n_nodes=graph.n_nodes, directed=graph.directed, edges=edges)
        command = [os.environ[_PYTHON], "-P", "-W", "ignore", _SCRIPT, file.name]
        try:
            fit = json.loads(subprocess.check_output(command, timeout=cap))
        except subprocess.TimeoutExpired:
            return Measurement(failure=f"over {cap:g} s"), None
    score = graphcut.description_length(graph, fit["labels"]) / fit["length"]
    return Measurement(fit["length"], fit["seconds"]), score


def block_model(settings: Settings) -> Iterator[str]:
    rows, alone, details = [], {}, {}
    for name in settings.names([*_GRAPHS, *_ALONE]):
        case = Oriented(name) if name in _DIRECTED else Case(name, whole=True)
        ours = measure(_ours, case, lambda _, fit: fit.description_length, settings.repeats)
        if name in _ALONE:
            alone[(name,)] = ours
            continue
        theirs, score = _graph_tool(case, settings.cap)
        details[(name,)] = {"graphcut": ours._replace(peak_bytes=None), "graph-tool": theirs}
        length = ours.quality / theirs.quality if ours.quality and theirs.quality else None
        scores = ("" if at is None else f"{at:.5f}" for at in (length, score))
        rows.append([name, f"{case.graph.n_directed_edges:,}", *scores])
        rows[-1].append(speed_up(against(ours, [theirs])))
    titles = "Graph", "Edges", "Our length over its length", "Our score over its score", "Speed-up"
    yield from table("Against graph-tool:", titles, rows)
    yield from table(
        "graphcut alone:",
        ["Graph", "Time", "Memory"],
        [
            [
                *name,
                at.failure or duration(at.seconds),
                at.failure or f"{at.peak_bytes / 1e6:,.0f} MB",
            ]
            for name, at in alone.items()
        ],
    )
    yield from measurements(["Graph"], details, "nats", is_detail=True)
