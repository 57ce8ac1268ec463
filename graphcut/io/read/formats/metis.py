"""METIS: a line of counts, then a line of neighbours for each node."""

import re

import numpy as np

from graphcut._kernels.assembly import MIRROR_TOLERANCE, pair_ends
from graphcut._runtime import limits
from graphcut.io.read.edges import Edges
from graphcut.io.read.formats.numbered import (
    COUNTS,
    NumberRows,
    declared_nodes,
    first_counts,
    number_rows,
    require_count,
)
from graphcut.io.read.options import ReadOptions
from graphcut.io.read.repeats import sorted_rows
from graphcut.io.read.tables import Source


def is_metis(text: bytes) -> bool:
    """Whether the first line counts the lines, and the neighbours, that follow it."""
    if not (found := COUNTS.match(text)):
        return False
    nodes, edges, *code = map(int, found[1].split())
    if not text.rstrip().count(b"\n", found.end()) <= nodes <= text.count(b"\n", found.end()):
        return False
    return bool(any(code) and len(code) < 3) or len(text[found.end() :].split()) == 2 * edges


def read_metis(source: Source, options: ReadOptions) -> Edges:
    text = source.text()
    (count, n_edges, *more), start = first_counts(source, text, "nodes and edges")
    code = f"{more[0] if more else 0:03}"
    if not re.fullmatch("[01]{3}", code):
        raise source.error(
            f"{code} is no METIS format code; pass --format if this is another format"
        )
    has_size, has_weight, weighted = map(int, code)
    n_weights = has_weight * max(more[1] if more[1:] else 1, 1)
    limits.require_within(n_weights, limits.MAX_COLUMNS, "node weights", source.name)
    labels = ["size"] * has_size + [f"weight{i + 1 if i else ''}" for i in range(n_weights)]

    rows = number_rows(source, text, start)
    problem = f"comes after the {count:,} declared nodes; fix it, or pass --format edgelist"
    rows[count:].refuse(rows[count:].lengths() > 0, problem)
    names, rows = declared_nodes(source, count), rows[:count]
    neighbours, step = rows.without_first(len(labels)), 1 + weighted
    lengths = neighbours.lengths()
    rows.refuse((lengths < 0) | (lengths % step != 0), f"does not fit the code {code}")
    sources, cells = neighbours.cells()
    targets = rows.positions(cells[::step], count)
    edges = Edges(names, np.ascontiguousarray(sources[::step]), targets, both_ways=True)
    edges.notes = source.notes
    if weighted and options.weight is not None:
        edges.weights = rows.numbers(cells[1::2])
        edges.notes.append("weights from after each neighbour")

    loops = int(np.count_nonzero(edges.sources == targets))
    is_complete = len(targets) in (2 * n_edges - loops, 2 * n_edges, 2 * n_edges + loops)
    # Where all edges are there, the blank lines of isolated last nodes may be missing.
    if labels or not is_complete:
        require_count(source, len(rows), count, "nodes")
    _require_mirrored(edges, rows)
    if not is_complete:
        require_count(source, len(targets), 2 * n_edges, "neighbours")
    edges.attributes = {label: rows.numbers(rows.firsts + at) for at, label in enumerate(labels)}
    edges.node_weight_names = tuple(labels[has_size:])
    return edges


def _require_mirrored(edges: Edges, rows: NumberRows) -> None:
    keys, weights = sorted_rows(edges, len(edges.names), "sum")
    if not len(keys):
        return
    pairs = keys >> 1
    firsts = np.flatnonzero(np.append(True, pairs[1:] != pairs[:-1]))
    surplus = np.add.reduceat(np.where(keys & 1, -weights, weights), firsts)
    for at in np.flatnonzero(np.abs(surplus) > 2 * MIRROR_TOLERANCE * np.abs(weights[firsts])):
        ends = [int(end[0]) for end in pair_ends(pairs[firsts[at : at + 1]])]
        node, other = ends[:: 1 if surplus[at] > 0 else -1]
        if node != other:
            how = "" if edges.weights is None else " with the same weight"
            raise rows.error(
                min(node, len(rows) - 1),
                f"node {node + 1} lists node {other + 1}, which does not list it{how} in turn; "
                "a METIS file has each edge at both ends, so fix one of the two lines",
            )
