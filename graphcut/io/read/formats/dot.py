"""Graphviz's DOT language, as Graphviz's own parser reads it."""

import json
import os
import re
import subprocess
import sys
from contextlib import suppress
from importlib.util import find_spec
from pathlib import Path
from typing import Any

import numpy as np

from graphcut._runtime import limits
from graphcut.errors import needs_extra
from graphcut.io.read.edges import Edges
from graphcut.io.read.formats.choice import chosen_network
from graphcut.io.read.formats.records import Document, Record, named_by_labels
from graphcut.io.read.options import ReadOptions
from graphcut.io.read.tables import Source

_QUOTED = rb'"(?:[^"\\]++|\\.)*+"?'
_OPENING = re.compile(
    rb"%s|//[^\n]*|/\*.*?(?:\*/|\Z)|^#[^\n]*|" % _QUOTED
    + rb"(?P<opening>\b(?:strict\s++)?(?:di)?graph\b\s*+(?P<title>%s|[^\s{\[]++)?\s*+\{)" % _QUOTED,
    re.IGNORECASE | re.DOTALL | re.MULTILINE,
)


def read_dot(source: Source, options: ReadOptions) -> Edges:
    graph = _parsed(source, _chosen_text(source, options))
    ids, ends = graph["nodes"], graph["ends"]
    if "" in ids:
        raise source.error("Graphviz keeps no node name that is empty or starts with %; rename it")
    nodes = _records(graph["node_values"], len(ids))
    links = _records(graph["edge_values"], len(ends) // 2)
    sources, targets = (list(map(ids.__getitem__, ends[at::2])) for at in (0, 1))
    edges = Document(source, ids, nodes, sources, targets, links, graph["directed"]).edges(options)
    return named_by_labels(edges, "name", "label") if edges.names.dtype.kind == "i" else edges


def _chosen_text(source: Source, options: ReadOptions) -> bytes:
    """One graph, on the lines where it stands. The parser would pass over all but the first."""
    text = source.text()
    openings = [found for found in _OPENING.finditer(text) if found["opening"]]
    if not openings:
        raise source.error("it has no 'graph {' or 'digraph {'; fix it, or pass another --format")
    titles = [(found["title"] or b"").decode().strip('"') for found in openings]
    at = chosen_network(source, options, titles, may_add_up=False) or 0
    start, stop = [0, *(found.start() for found in openings[1:]), len(text)][at : at + 2]
    return b"\n" * text.count(b"\n", 0, start) + text[start:stop]


def _parsed(source: Source, text: bytes) -> dict[str, Any]:
    """The parser prints its errors and cannot be interrupted, so it runs in another process."""
    with needs_extra("dot", "reading DOT"):
        if find_spec("pygraphviz") is None:
            raise ModuleNotFoundError("pygraphviz")
    seconds = limits.max_dot_seconds(len(source.data))
    command = [sys.executable, "-P", str(Path(__file__).with_name("dot_parser.py"))]
    env = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))}
    try:
        done = subprocess.run(command, input=text, capture_output=True, timeout=seconds, env=env)
    except subprocess.TimeoutExpired:
        raise source.error(
            f"it is past the limit of {seconds:.0f} seconds for parsing a DOT file of its size; "
            "save its edges as a table"
        ) from None
    printed = done.stderr.decode(errors="replace").strip()
    # A warning such as that `1a` splits into two nodes is as much a misreading as an error.
    if done.returncode or printed:
        problem = re.sub(r"\s+", " ", printed)[-300:] or "it cannot be parsed"
        line = re.search(r"line (\d+)", problem)
        raise source.error(f"Graphviz says: {problem}; fix the file", line and int(line[1]))
    return dict(json.loads(done.stdout))


def _records(columns: dict[str, list[str]], count: int) -> list[Record]:
    """DOT has only text, and the empty one stands for no value."""
    records: list[Record] = [{} for _ in range(count)]
    for key, texts in columns.items():
        filled = [at for at, text in enumerate(texts) if text not in ("", r"\N")]
        values: list[Any] = [texts[at] for at in filled]
        with suppress(ValueError):
            values = values if key in ("label", "name") else _numbers(values)
        for at, value in zip(filled, values, strict=True):
            records[at][key] = value
    return records


def _numbers(texts: list[str]) -> list[Any]:
    if all(re.fullmatch(r"-?\d{1,18}", text) for text in texts):
        return list(map(int, texts))
    return list(np.array(texts, float).tolist())
