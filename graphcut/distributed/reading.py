"""From shards to blocks of rows, in two shuffles.

The first brings the rows of each pair together, where they merge as in one file. Then the degrees
are known, and the second sends each edge to the blocks of both its ends.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphcut._kernels.assembly import pair_ends
from graphcut._kernels.csr import CSR, Floats, Indices
from graphcut._runtime.progress import announce
from graphcut._text.summary import counted
from graphcut.distributed.arcs import Arcs, sorted_block
from graphcut.distributed.blocks import Blocks, block_count, row_bounds
from graphcut.distributed.graph import Direction, ShardedGraph
from graphcut.distributed.numbering import Numbering, number_shards
from graphcut.distributed.rows import NO_WEIGHTS, Block, compact
from graphcut.distributed.shards import Columns, Shard, agree_on_columns, find_shards
from graphcut.distributed.tasks import Call, Remote, fetch, fold, keep, shared, shuffle, task
from graphcut.graph import adjacency
from graphcut.io.read.building import shared_fields, with_nodes
from graphcut.io.read.edge_tables.frames import column_notes, column_weights, node_column
from graphcut.io.read.edges import Edges
from graphcut.io.read.options import ReadOptions
from graphcut.io.read.repeats import (
    Counts,
    arcs_of,
    listed_once,
    merge_pairs,
    merging_notes,
    sorted_rows,
)

_SCRAMBLER = np.uint32(2654435761)

# From the sums of the rows of a number of pairs to their weights in the undirected graph.
_Folding = Callable[[NDArray[Any], int], NDArray[Any]]


class _Bucket(NamedTuple):
    """Some of the graph's edges, each once."""

    pairs: Arcs
    loops: Arcs
    counts: Counts
    arcs: CSR | None  # those of these pairs, if the graph is directed


def read_shards(path: str, **options: Any) -> ShardedGraph:
    """As `read_graph`, for a file, a folder or a pattern that every worker can read."""
    announce("reading the columns")
    shards, notes = find_shards(path)
    return _graph(shards, ReadOptions(**options), notes, str(Path(path).expanduser().absolute()))


def frame_graph(frame: Any, options: ReadOptions) -> ShardedGraph:
    """As `as_graph`, for a Dask data frame of edges."""
    parts = enumerate(frame.to_delayed())
    shards = [Shard(f"partition {number} of the data frame", frame=part) for number, part in parts]
    return _graph(shards, options, [], None)


def _graph(
    shards: list[Shard], options: ReadOptions, notes: list[str], path: str | None
) -> ShardedGraph:
    columns = agree_on_columns(shards, replace(options, nodes=None))
    announce("numbering the nodes")
    listing, numberings, rows = number_shards(shards, columns)
    listing, moved = with_nodes(listing, replace(options, bipartite=None))
    if moved is not None:
        numberings = [numbering._replace(nodes=moved[numbering.nodes]) for numbering in numberings]
    listing.weights = np.empty(0) if columns.reading.weight else None
    n, repeats = len(listing.names), options.repeats
    directed = listing.directed if options.directed is None else options.directed

    announce("merging repeated edges")
    count, terms = block_count(2 * rows, n), (shared(columns), shared(numberings))
    readers = [(_by_pair, shard, *terms, count) for shard in shards]
    form = replace(listing, names=np.empty(0), attributes={}, notes=[])  # light enough to travel
    form.directed |= directed
    keeps_loops = options.loops != "drop"
    buckets = keep(shuffle(readers, [(_merged, form, n, repeats, directed, keeps_loops)] * count))
    bounds = row_bounds(fold(sum, [task(_row_lengths, bucket, n) for bucket in buckets]))
    looped, tallies, ranges = zip(*fetch([task(_summary, b) for b in buckets]), strict=True)
    counts = Counts(*map(sum, zip(*tallies, strict=True)))
    arc_totals = _arc_totals(buckets) if directed else None

    announce("building the blocks")
    loops, (nodes, _, loop_weights) = np.zeros(n), Arcs.joined(list(looped))
    once = partial(listed_once, form, repeats, counts)
    extremes, loop_weights = once(np.concatenate(ranges), loop_weights)
    loops[nodes] = loop_weights * keeps_loops
    folding = partial(_folded_weights, once if len(extremes) else None)
    # Folding may merge or halve two opposite arcs, which modularity adds up. Then the blocks are
    # built from those sums, and the folded ones share their rows.
    has_own_ties = directed and counts.mutual > 0
    senders: list[Call] = [
        (_both_ways, b, None if has_own_ties else folding, bounds) for b in buckets
    ]
    del buckets
    notes = notes + column_notes(columns.reading) + listing.notes
    notes += merging_notes(listing, repeats, counts, arcs_kept=directed)
    notes += [f"{counted(len(nodes), 'loop')} dropped"] if len(nodes) and not keeps_loops else []
    extremes = np.append(extremes, loops[loops != 0])
    fields = shared_fields(replace(listing, weight_name=columns.reading.weight))
    fields |= {"notes": tuple(notes), "path": path, "repeats": repeats}
    ties = Blocks.receive(sorted_block, senders, bounds)
    blocks = replace(ties, handles=keep(ties.map(_folded, folding))) if has_own_ties else ties
    direction = arc_totals and Direction(ties, *arc_totals)
    return ShardedGraph(blocks, loops, extremes, direction, **fields)


def _by_pair(shard: Shard, columns: Columns, numberings: list[Numbering], count: int) -> list[Arcs]:
    """The shard's rows, dealt so that both directions of a pair go the same way."""
    table = columns.read(shard)
    if table.frame.is_empty():
        return [Arcs(np.empty(0, np.uint32), np.empty(0, np.uint32), NO_WEIGHTS)] * count
    ends = zip(numberings, columns.reading.ends, strict=True)
    sources, targets = (numbering.find(node_column(table, end)) for numbering, end in ends)
    column = columns.reading.weight
    weights = compact(column_weights(table, column)) if column else NO_WEIGHTS
    receivers = ((sources + targets) * _SCRAMBLER >> 8) % count
    return Arcs(sources, targets, weights).dealt(receivers, count)


def _merged(
    parcels: list[Arcs], form: Edges, n_nodes: int, repeats: str, directed: bool, keeps_loops: bool
) -> _Bucket:
    sources, targets, weights = Arcs.joined(parcels)
    given = None if form.weights is None else weights.astype(float)
    listed = replace(form, sources=sources, targets=targets, weights=given)
    rows = sorted_rows(listed, n_nodes, repeats)
    arcs = arcs_of(rows, n_nodes) if directed else None
    arcs = arcs and arcs._replace(loops=arcs.loops * keeps_loops)
    pairs, weights, _, loops, counts = merge_pairs(listed, rows, n_nodes, repeats)
    looped = np.flatnonzero(loops).astype(np.uint32)
    edges = Arcs(*pair_ends(pairs), compact(weights.copy()))
    return _Bucket(edges, Arcs(looped, looped, loops[looped]), counts, arcs)


def _arc_totals(buckets: list[Remote]) -> tuple[dict[int, Floats], int, bool]:
    """The fields of a `Direction` after its ties."""
    counts, weighted, signed = zip(*fetch([task(_arc_summary, b) for b in buckets]), strict=True)
    signs = (0, 1, -1) if any(signed) else (0,)
    degrees = {sign: fold(sum, [task(_arc_degrees, b, sign) for b in buckets]) for sign in signs}
    return degrees, sum(counts), any(weighted)


def _arc_summary(bucket: _Bucket) -> tuple[int, bool, bool]:
    arcs = bucket.arcs
    assert arcs is not None
    count = len(arcs.indices) + int(np.count_nonzero(arcs.loops))
    return count, adjacency.has_weights(arcs), adjacency.is_signed(arcs)


def _arc_degrees(bucket: _Bucket, sign: int) -> Floats:
    assert bucket.arcs is not None
    return np.array(adjacency.directed_degrees(bucket.arcs, sign))


def _row_lengths(bucket: _Bucket, n_nodes: int) -> Indices:
    return np.bincount(np.append(*bucket.pairs[:2]), minlength=n_nodes).astype(np.uint32)


def _summary(bucket: _Bucket) -> tuple[Arcs, Counts, list[float]]:
    """The loops, the counts, and the least and greatest weight if there are any."""
    weights = bucket.pairs.weights
    extremes = [float(weights.min()), float(weights.max())] if len(weights) else []
    return bucket.loops, bucket.counts, extremes


def _both_ways(bucket: _Bucket, folding: _Folding | None, bounds: list[int]) -> list[Arcs]:
    """Each pair from both its ends. Without `folding`, it weighs as much as its two arcs."""
    low, high, weights = bucket.pairs
    if folding is not None:
        weights = folding(weights, len(low))
    elif len(weights) < len(low):  # repeats were merged, so nothing has counted the arcs
        assert bucket.arcs is not None
        weights = compact(adjacency.to_scipy(adjacency.symmetrised(bucket.arcs))[low, high])
    return Arcs.joined([Arcs(low, high, weights), Arcs(high, low, weights)]).by_row(bounds)


def _folded_weights(
    once: Callable[..., tuple[Floats, Floats]] | None, sums: NDArray[Any], count: int
) -> NDArray[Any]:
    """A `_Folding`, given `listed_once`, or `None` if no pair has a weight."""
    if once is None:
        return NO_WEIGHTS
    sums = sums.astype(float) if len(sums) else np.ones(count)  # only others had repeats to count
    return compact(once(sums, np.empty(0))[0])


def _folded(block: Block, folding: _Folding) -> Block:
    return Block.of(*block[:3], folding(block.weights, len(block.indices)))
