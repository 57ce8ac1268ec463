"""Each timed row is a contact, unless the table lists every contact from both ends."""

from dataclasses import replace

import numpy as np
import polars as pl

from graphcut.io.read.edges import Edges
from graphcut.io.read.options import ReadOptions


def listed_once(edges: Edges, times: pl.Series, options: ReadOptions) -> Edges:
    """Without the mirror images, if each row has one at the same time and of the same weight."""
    counts_rows = edges.weights is None and options.repeats == "sum"
    if counts_rows or options.keeps_arcs(edges.directed):
        return edges
    forward, backward = edges.sources < edges.targets, edges.sources > edges.targets
    if not 0 < np.count_nonzero(forward) == np.count_nonzero(backward):
        return edges
    rows = pl.DataFrame(
        {
            "low": np.minimum(edges.sources, edges.targets),
            "high": np.maximum(edges.sources, edges.targets),
            "time": times.to_physical(),
            "weight": 1 if edges.weights is None else edges.weights,
        }
    ).hash_rows()
    hashes = rows.to_numpy()
    if not np.array_equal(np.sort(hashes[forward]), np.sort(hashes[backward])):
        return edges
    # Whoever mirrors a list by appending its reverse also repeats every loop.
    loops = np.flatnonzero(forward == backward)
    loops = loops[hashes[loops].argsort()]
    are_doubled = np.array_equal(hashes[loops[::2]], hashes[loops[1::2]])
    forward[loops[::2] if are_doubled else loops] = True
    assert edges.layering is not None
    return replace(
        edges,
        sources=edges.sources[forward],
        targets=edges.targets[forward],
        weights=None if edges.weights is None else edges.weights[forward],
        layering=edges.layering._replace(of_row=edges.layering.of_row[forward]),
        notes=[*edges.notes, "each edge is listed both ways"],
    )
