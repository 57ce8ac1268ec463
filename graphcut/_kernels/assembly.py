"""Turn rows of an edge list into adjacency arrays.

A row travels as one sortable key: its smaller end, its larger end, and a last bit that is set
where the larger end came first.
"""

import numpy as np
from numpy.typing import NDArray

from graphcut._kernels.csr import CSR, Floats, Indices, Offsets
from graphcut._kernels.jit import inlined, kernel
from graphcut._kernels.prefetch import FAR_AHEAD, prefetch

Keys = NDArray[np.int64]

# Wide enough for a weight that went through float32 or six printed digits in one direction.
MIRROR_TOLERANCE = 1e-6


@kernel
def pack_rows(sources: Indices, targets: Indices, keys: Keys) -> None:
    for row in range(len(keys)):
        source, target = np.int64(sources[row]), np.int64(targets[row])
        low, high = (source, target) if source <= target else (target, source)
        keys[row] = low << 32 | high << 1 | (source > target)


@kernel
def sort_by_digit(
    keys: Keys, weights: Floats, shift: int, starts: Offsets, new_keys: Keys, new_weights: Floats
) -> None:
    """One pass of a radix sort. The zeroed `starts` have a place for each value of the digit."""
    mask, total = len(starts) - 1, np.uint64(0)
    for row in range(len(keys)):
        starts[np.uint64(keys[row] >> shift & mask)] += np.uint64(1)
    for digit in range(len(starts)):
        starts[digit], total = total, total + starts[digit]
    for row in range(len(keys)):
        value = np.uint64(keys[row] >> shift & mask)
        place = starts[value]
        starts[value], new_keys[place] = place + np.uint64(1), keys[row]
        if len(weights):
            new_weights[place] = weights[row]


@kernel
def merge_rows(
    keys: Keys, weights: Floats, are_listings: bool, row_lengths: Offsets, loops: Floats
) -> tuple[int, int, int, int, int]:
    """Add up the sorted rows of each pair, and pack the nonzero sums at the front, in place.

    Empty `weights` stand for ones. If they `are_listings`, one in each direction is one edge.
    Returns the numbers of pairs kept, of pairs listed in
    both directions, of pairs whose directions differ, of sums that are 0, and of loops.
    """
    weighted = len(weights) > 0
    row = kept = mutual = lopsided = zeros = n_loops = 0
    while row < len(keys):
        pair = keys[row] >> 1
        prefetch(
            row_lengths, np.uint64(keys[min(row + FAR_AHEAD, len(keys) - 1)] >> 1 & 0x7FFFFFFF)
        )
        forward = backward = 0.0
        while row < len(keys) and keys[row] >> 1 == pair:
            weight = weights[row] if weighted else 1.0
            backward += weight * (keys[row] & 1)
            forward += weight * (~keys[row] & 1)
            row += 1
        low, high, total = np.uint32(pair >> 31), np.uint32(pair & 0x7FFFFFFF), forward + backward
        mutual += forward != 0 and backward != 0
        lopsided += low != high and np.abs(forward - backward) > MIRROR_TOLERANCE * np.abs(total)
        if total == 0:
            zeros += 1
        elif low == high:
            loops[low] = total if weighted else 1.0
            n_loops += 1
        else:
            keys[kept] = pair
            if weighted:
                weights[kept] = 1.0 if are_listings and forward == backward == 1 else total
            row_lengths[low] += np.uint64(1)
            row_lengths[high] += np.uint64(1)
            kept += 1
    return kept, mutual, lopsided, zeros, n_loops


def pair_ends(pairs: Keys) -> tuple[Indices, Indices]:
    """The smaller and the larger end of each pair that `merge_rows` kept."""
    return (pairs >> 31).astype(np.uint32), (pairs & 0x7FFFFFFF).astype(np.uint32)


@kernel
def fill_rows(
    pairs: Keys, pair_weights: Floats, cursors: Offsets, indices: Indices, weights: Floats
) -> None:
    """Enter each pair in the rows of both its ends. Sorted pairs give sorted rows."""
    last = len(pairs) - 1
    for position in range(len(pairs)):
        prefetch(cursors, np.uint64(pairs[min(position + 2 * FAR_AHEAD, last)] & 0x7FFFFFFF))
        place = cursors[np.uint64(pairs[min(position + FAR_AHEAD, last)] & 0x7FFFFFFF)]
        prefetch(indices, place)
        if len(weights):
            prefetch(weights, place)
        low, high = np.uint32(pairs[position] >> 31), np.uint32(pairs[position] & 0x7FFFFFFF)
        ahead, behind = cursors[low], cursors[high]
        cursors[low], cursors[high] = ahead + np.uint64(1), behind + np.uint64(1)
        indices[ahead], indices[behind] = high, low
        if len(weights):
            weights[ahead] = weights[behind] = pair_weights[position]


@kernel
def fill_arcs(
    keys: Keys, values: Floats, indptr: Offsets, indices: Indices, weights: Floats, loops: Floats
) -> int:
    """Enter each of some distinct, sorted rows at its source. Returns the number that are no loops.

    The zeroed `indptr` has a spare place at its end. Empty `values` and `weights` stand for ones.
    """
    for key in keys:
        source, target = _arc_ends(key)
        indptr[np.uint64(source + 2)] += np.uint64(source != target)
    for node in range(1, len(indptr)):
        indptr[node] += indptr[node - 1]
    for row in range(len(keys)):
        source, target = _arc_ends(keys[row])
        if source == target:
            loops[np.uint64(source)] = values[row] if len(values) else 1.0
            continue
        place = indptr[np.uint64(source + 1)]
        indptr[np.uint64(source + 1)], indices[place] = place + np.uint64(1), target
        if len(weights):
            weights[place] = values[row]
    return np.int64(indptr[len(indptr) - 1])  # type: ignore[return-value]


@inlined
def _arc_ends(key: int) -> tuple[int, int]:
    low, high = key >> 32, key >> 1 & 0x7FFFFFFF
    return (high, low) if key & 1 else (low, high)


@kernel
def is_mirrored(graph: CSR, cursors: Offsets) -> bool:
    """Whether the rows are sorted, free of loops and repeats, and exactly equal to the columns.

    `cursors` start at the rows' beginnings, and pass each entry whose mirror image has been seen.
    """
    for node in range(len(cursors)):
        last = node
        for edge in range(cursors[node], graph.indptr[node + 1]):
            other = graph.indices[edge]
            if not last < other < len(cursors):
                return False
            last, mirror = other, cursors[other]
            if mirror == graph.indptr[other + 1] or graph.indices[mirror] != node:
                return False
            if graph.weights[mirror] != graph.weights[edge]:
                return False
            cursors[other] = mirror + np.uint64(1)
    return True


@kernel
def fill_distinct(
    sources: Indices,
    targets: Indices,
    values: Floats,
    indptr: Offsets,
    cursors: Offsets,
    indices: Indices,
    weights: Floats,
) -> None:
    """Sorted rows, without a sort, from distinct edges that come in the order of their smaller end.

    `cursors` start at the rows' beginnings. Empty `values` and `weights` stand for ones.
    """
    for row in range(len(sources)):  # each node's smaller neighbours arrive in order
        place = cursors[targets[row]]
        cursors[targets[row]], indices[place] = place + np.uint64(1), sources[row]
        if len(weights):
            weights[place] = values[row]
    for node in range(len(cursors)):  # and so do the mirror images of those
        for edge in range(indptr[node], cursors[node]):
            place = cursors[indices[edge]]
            cursors[indices[edge]], indices[place] = place + np.uint64(1), node
            if len(weights):
                weights[place] = weights[edge]
