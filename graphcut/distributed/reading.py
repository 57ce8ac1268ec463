"""From shards to blocks of rows, in two shuffles.

The first brings the rows of each pair together, where they merge as in one file. Then the degrees
are known, and the second sends each edge to the blocks of both its ends.
"""

from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from graphcut._kernels.assembly import pair_ends
from graphcut._kernels.csr import Indices
from graphcut._progress import announce
from graphcut.distributed.arcs import Arcs, sorted_block
from graphcut.distributed.blocks import Blocks, block_count, row_bounds
from graphcut.distributed.graph import ShardedGraph, Weighting
from graphcut.distributed.numbering import Numbering, number_shards
from graphcut.distributed.rows import NO_WEIGHTS, compact
from graphcut.distributed.shards import Columns, Shard, agree_on_columns, find_shards
from graphcut.distributed.tasks import Call, fetch, fold, keep, shared, shuffle, task
from graphcut.inputs.edges import Counts, Edges, merge_pairs, merging_notes, times_listed
from graphcut.inputs.frames import column_notes, column_weights, node_column
from graphcut.inputs.options import ReadOptions

_SCRAMBLER = np.uint32(2654435761)


class _Bucket(NamedTuple):
    """Some of the graph's edges, each once."""

    pairs: Arcs
    loops: Arcs
    counts: Counts


def read_shards(path: str, *, repeats: str = "merge", **options: Any) -> ShardedGraph:
    """As `read_graph`, for a file, a folder or a pattern that every worker can read."""
    announce("reading the columns")
    shards, notes = find_shards(path)
    place = str(Path(path).expanduser().absolute())
    return _graph(shards, ReadOptions(**options), repeats, notes, place)


def frame_graph(frame: Any, weight: str | None, repeats: str) -> ShardedGraph:
    """As `as_graph`, for a Dask data frame of edges."""
    parts = enumerate(frame.to_delayed())
    shards = [Shard(f"partition {number} of the data frame", frame=part) for number, part in parts]
    return _graph(shards, ReadOptions(weight=weight), repeats, [], None)


def _graph(
    shards: list[Shard], options: ReadOptions, repeats: str, notes: list[str], path: str | None
) -> ShardedGraph:
    columns = agree_on_columns(shards, options)
    announce("numbering the nodes")
    listing, numberings, rows = number_shards(shards, columns)
    listing.weights = np.empty(0) if columns.weight else None
    n = len(listing.names)

    announce("merging repeated edges")
    count, terms = block_count(2 * rows, n), (shared(columns), shared(numberings))
    readers = [(_by_pair, shard, *terms, count) for shard in shards]
    buckets = keep(shuffle(readers, [(_merged, n, repeats)] * count))
    bounds = row_bounds(fold(sum, [task(_row_lengths, bucket, n) for bucket in buckets]))
    looped, tallies, weights = zip(*fetch([task(_summary, b) for b in buckets]), strict=True)
    counts = Counts(*map(sum, zip(*tallies, strict=True)))
    edge_listings, loop_listings = times_listed(listing, counts)

    announce("building the blocks")
    loops, (nodes, _, loop_weights) = np.zeros(n), Arcs.joined(list(looped))
    loops[nodes] = loop_weights / loop_listings
    extremes = np.append(np.concatenate(weights) / edge_listings, loops[nodes])
    senders: list[Call] = [(_both_ways, b, edge_listings, bounds) for b in buckets]
    del buckets
    notes = notes + column_notes(columns.sample, columns.ends, columns.weight) + listing.notes
    notes += merging_notes(listing, counts, repeats)
    weighting = Weighting(bool((extremes != 1).any()), bool((extremes < 0).any()))
    fields = {"names": listing.names, "notes": tuple(notes), "path": path}
    fields |= {"weight_name": columns.weight, "repeats": repeats}
    return ShardedGraph(Blocks.receive(sorted_block, senders, bounds), loops, weighting, **fields)


def _by_pair(shard: Shard, columns: Columns, numberings: list[Numbering], count: int) -> list[Arcs]:
    """The shard's rows, dealt so that both directions of a pair go the same way."""
    table = columns.read(shard)
    if table.frame.is_empty():
        return [Arcs(np.empty(0, np.uint32), np.empty(0, np.uint32), NO_WEIGHTS)] * count
    ends = zip(numberings, columns.ends, strict=True)
    sources, targets = (numbering.find(node_column(table, end)) for numbering, end in ends)
    weights = compact(column_weights(table, columns.weight)) if columns.weight else NO_WEIGHTS
    receivers = ((sources + targets) * _SCRAMBLER >> 8) % count
    return Arcs(sources, targets, weights).dealt(receivers, count)


def _merged(parcels: list[Arcs], n_nodes: int, repeats: str) -> _Bucket:
    sources, targets, weights = Arcs.joined(parcels)
    rows = Edges(np.empty(0), sources, targets, weights.astype(float) if len(weights) else None)
    pairs, weights, _, loops, counts = merge_pairs(rows, n_nodes, repeats)
    looped = np.flatnonzero(loops).astype(np.uint32)
    edges = Arcs(*pair_ends(pairs), compact(weights.copy()))
    return _Bucket(edges, Arcs(looped, looped, loops[looped]), counts)


def _row_lengths(bucket: _Bucket, n_nodes: int) -> Indices:
    return np.bincount(np.append(*bucket.pairs[:2]), minlength=n_nodes).astype(np.uint32)


def _summary(bucket: _Bucket) -> tuple[Arcs, Counts, list[float]]:
    """The loops, the counts, and the least and greatest weight if there are any."""
    weights = bucket.pairs.weights
    extremes = [float(weights.min()), float(weights.max())] if len(weights) else []
    return bucket.loops, bucket.counts, extremes


def _both_ways(bucket: _Bucket, listings: int, bounds: list[int]) -> list[Arcs]:
    low, high, weights = bucket.pairs
    weights = compact(weights.astype(float) / listings)
    return Arcs.joined([Arcs(low, high, weights), Arcs(high, low, weights)]).by_row(bounds)
