"""Number the nodes of all shards, as the reader of one file would."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import polars as pl
from dask.sizeof import sizeof

from graphcut._kernels.csr import Indices
from graphcut._runtime import limits
from graphcut.distributed.shards import Columns, Shard
from graphcut.distributed.tasks import fold, task
from graphcut.io.read.edge_tables.frames import node_column, numbered_edges
from graphcut.io.read.edges import Edges
from graphcut.io.read.tables.delimited import stacked

sizeof.register(pl.Series)(pl.Series.estimated_size)  # so that workers know when to spill


class Numbering(NamedTuple):
    """The node for each of a column's sorted `ids`. Without `ids`, an id is its own place."""

    ids: pl.Series | None
    nodes: Indices

    @classmethod
    def of(cls, ids: pl.Series, nodes: Indices) -> "Numbering":
        if ids.dtype.is_integer() and ids[0] >= 0 and ids[-1] < 4 * len(ids):
            table = np.zeros(ids[-1] + 1, np.uint32)
            table[ids.to_numpy()] = nodes[: len(ids)]
            return cls(None, table)
        return cls(ids, nodes[: len(ids)])

    def find(self, column: pl.Series) -> Indices:
        if self.ids is None:
            return self.nodes.take(column.to_numpy())
        column = column.cast(self.ids.dtype)
        distinct = _distinct(column).cast(column.dtype)  # searches in order stay in the cache
        nodes = pl.Series(self.nodes.take(self.ids.search_sorted(distinct).to_numpy()))
        return column.replace_strict(distinct, nodes, return_dtype=pl.UInt32).to_numpy()


class _Census(NamedTuple):
    rows: int
    ids: list[pl.Series]


def number_shards(shards: list[Shard], columns: Columns) -> tuple[Edges, list[Numbering], int]:
    """The nodes, as edges without rows; the numbering of each end; and the number of rows."""
    rows, ids = fold(_merged, [task(_census, shard, columns) for shard in shards])
    if not rows:
        raise columns.first.error("it holds no edges; check that it is the right input")
    nodes = numbered_edges(columns.reading, ids, rows)
    nodes.directed |= bool(columns.marks)
    limits.require_within(len(nodes.names), limits.MAX_NODES, "nodes", "the graph")
    numberings = list(map(Numbering.of, ids, (nodes.sources, nodes.targets)))
    nothing = np.empty(0, np.uint32)
    return replace(nodes, sources=nothing, targets=nothing), numberings, rows


def _census(shard: Shard, columns: Columns) -> _Census:
    table = columns.read(shard)
    if table.frame.is_empty():
        return _Census(0, [])
    ends = [node_column(table, end) for end in columns.reading.ends]
    if any(end.dtype == pl.Object for end in ends):
        raise table.error("on Dask, the ids in a column must be all numbers or all text")
    return _Census(len(table.frame), list(map(_distinct, ends)))


def _merged(counts: list[_Census]) -> _Census:
    ends = zip(*(census.ids for census in counts if census.rows), strict=True)
    runs = (stacked([part.to_frame() for part in end]).to_series() for end in ends)
    ids = [_distinct(end, in_runs=True) for end in runs]
    return _Census(sum(census.rows for census in counts), ids)


def _distinct(ids: pl.Series, *, in_runs: bool = False) -> pl.Series:
    """The sorted distinct ids. NumPy finds integers several times faster than polars."""
    if not ids.dtype.is_integer() or ids.dtype == pl.Int128:
        return ids.unique().sort()
    short = ids.cast(pl.Int32, strict=False)
    values = (ids if short.has_nulls() else short).to_numpy()
    if values.min() >= 0 and values.max() < 32 * len(values):
        seen = np.zeros(int(values.max()) + 1, np.bool_)
        seen[values] = True
        return pl.Series(ids.name, np.flatnonzero(seen).astype(values.dtype))
    values = np.sort(values, kind="stable" if in_runs else None)  # which only merges the runs
    return pl.Series(ids.name, values[np.append(True, values[1:] != values[:-1])])
