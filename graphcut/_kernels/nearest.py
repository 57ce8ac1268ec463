"""Lists of nearest neighbours: keeping them, and what two of them share."""

import numpy as np
from numpy.typing import NDArray

from graphcut._kernels.csr import Flags, Floats, Indices, Offsets
from graphcut._kernels.jit import kernel

Singles = NDArray[np.float32]

_RUN = 64


@kernel
def gather_offsets(
    rows: Floats, members: Indices, origin: Floats, scale: float, offsets: Singles
) -> None:
    """Each member's scaled offset from `origin`, in the first columns of `offsets`."""
    for slot in range(len(members)):
        row, offset = rows[members[slot]], offsets[slot]
        for axis in range(len(origin)):
            offset[axis] = (row[axis] - origin[axis]) * scale


@kernel
def keep_lowest(scores: Singles, members: Indices, best: Singles, found: Indices) -> None:
    """Merge each row of `scores`, one per member, into its rising list of the `best` so far."""
    last = best.shape[1] - 1
    for row in range(len(scores)):
        for start in range(0, len(members), _RUN):
            # Few runs hold anything, and counting them takes vector instructions.
            first, stop = np.uint64(start), np.uint64(min(start + _RUN, len(members)))
            worst, hits = best[row, last], np.int32(0)
            for column in range(first, stop):
                hits = np.int32(hits + np.int32(scores[row, column] < worst))
            if not hits:
                continue
            for column in range(first, stop):
                score, slot = scores[row, column], last
                if score < worst:
                    while slot and best[row, slot - 1] > score:
                        best[row, slot] = best[row, slot - 1]
                        found[row, slot] = found[row, slot - 1]
                        slot -= 1
                    best[row, slot], found[row, slot] = score, members[column]
                    worst = best[row, last]


@kernel
def sort_by_distance(rows: Floats, queries: Floats, found: Indices, lengths: Floats) -> None:
    """Measure the distance from each query to the rows `found`, which are nearly in order."""
    squares, n_axes = np.empty(4), np.uint64(rows.shape[1])
    for query in range(len(found)):
        for slot in range(found.shape[1]):
            member = found[query, slot]
            # Four sums side by side need not wait for each other.
            first = second = third = fourth = 0.0
            for axis in range(np.uint64(0), n_axes - n_axes % np.uint64(4), np.uint64(4)):
                for lane in range(np.uint64(4)):
                    offset = np.float64(rows[member, axis + lane]) - queries[query, axis + lane]
                    squares[lane] = offset * offset
                first, second = first + squares[0], second + squares[1]
                third, fourth = third + squares[2], fourth + squares[3]
            for axis in range(n_axes - n_axes % np.uint64(4), n_axes):
                first += (np.float64(rows[member, axis]) - queries[query, axis]) ** 2
            length = np.sqrt(first + second + third + fourth)
            while slot and lengths[query, slot - 1] > length:
                lengths[query, slot] = lengths[query, slot - 1]
                found[query, slot] = found[query, slot - 1]
                slot -= 1
            lengths[query, slot], found[query, slot] = length, member


@kernel
def count_before_gap(
    nearest: Indices,
    lengths: Floats,
    first: int,
    least_ratio: float,
    least_spacing: float,
    sizes: Indices,
) -> None:
    """End each row at its first gap, from the `first` entry on.

    A step that is too short to be one by itself counts if the other end sees a gap there.
    """
    reach = np.full(len(lengths), np.inf)
    for point in range(len(lengths)):
        for slot in range(first, lengths.shape[1]):
            near, far = lengths[point, slot - 1], lengths[point, slot]
            if far > least_ratio * near and slot * np.log(far / near) > least_spacing:
                sizes[point], reach[point] = slot, max(least_ratio * near, (near + far) / 2)
                break
    for point in range(len(lengths)):
        for slot in range(first, sizes[point]):
            near, far = lengths[point, slot - 1], lengths[point, slot]
            if far > least_ratio * near and far > reach[nearest[point, slot]]:
                sizes[point] = slot
                break


@kernel
def measure_overlaps(
    nearest: Indices, sizes: Indices, start: int, marks: Indices, overlaps: Floats
) -> None:
    """For points from `start` on and each of their `nearest`, the Jaccard index of their lists.

    A list holds the point itself, and the first `sizes` of its `nearest`.
    """
    for point in range(start, start + len(overlaps)):
        mark = np.uint32(point + 1)
        marks[point] = mark
        for slot in range(sizes[point]):
            marks[nearest[point, slot]] = mark
        for slot in range(sizes[point]):
            other, common = nearest[point, slot], 1
            for theirs in range(sizes[other]):
                common += marks[nearest[other, theirs]] == mark
            either = np.float64(sizes[point]) + sizes[other] + 2 - common
            overlaps[point - start, slot] = common / either


@kernel
def find_returns(nearest: Indices, weights: Floats, start: int, returns: Floats) -> None:
    """For points from `start` on and each of their `nearest`, the weight of the arc back."""
    for row in range(len(returns)):
        point = np.uint32(start + row)
        for slot in range(nearest.shape[1]):
            other, place = nearest[point, slot], 0
            for theirs in range(nearest.shape[1]):  # no branch, since it would be mispredicted
                place += (theirs + 1) * (nearest[other, theirs] == point)
            returns[row, slot] = weights[other, place - 1] if place else 0


@kernel
def fill_edges(
    nearest: Indices,
    weights: Floats,
    is_one_way: Flags,
    fronts: Offsets,
    targets: Indices,
    edge_weights: Floats,
) -> None:
    """Write each arc that has a weight at its row's front, and a one-way arc in both rows."""
    for point in range(len(nearest)):
        for slot in range(nearest.shape[1]):
            other, weight = nearest[point, slot], weights[point, slot]
            if weight:
                targets[fronts[point]], edge_weights[fronts[point]] = other, weight
                fronts[point] += 1
                if is_one_way[point, slot]:
                    targets[fronts[other]], edge_weights[fronts[other]] = point, weight
                    fronts[other] += 1
