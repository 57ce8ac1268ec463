"""One query: join the seeds, grow a group from them, add its fringe, and rank its members."""

import math
import threading
from typing import NamedTuple

import numpy as np

from graphcut._kernels import expansion
from graphcut._kernels.csr import CSR, Floats, Indices
from graphcut._kernels.heap import empty_heap
from graphcut._kernels.surroundings import empty_surroundings
from graphcut.local.index import Index

PATH_ARCS = 2_000_000  # the search for paths between seeds reads no more
_USUAL_ROOM = 1 << 15  # nodes


class Group(NamedTuple):
    """The members, closest to the seeds first."""

    members: Indices
    closeness: Floats
    inside_shares: Floats
    cut: float
    volume: float
    conductance: float
    is_cut_short: bool
    may_be_chance: bool


class _Scratch:
    def __init__(self, room: int = _USUAL_ROOM) -> None:
        self.near, self.order = empty_surroundings(room), np.empty(room, np.uint32)
        self.frontier, self.ranking = empty_heap(room), empty_heap(room)


_per_thread = threading.local()


def connected_start(index: Index, seeds: Indices) -> Indices | None:
    """The seeds of one component, then nodes that join them. `None` if they lie too far apart."""
    if len(seeds) == 1:
        return seeds
    for at_least in 0, len(index.degrees):  # the only path may lie in the rest of a hub's row
        path = expansion.connecting_nodes(index.rows, index.overview, seeds, at_least, PATH_ARCS)
        if len(path):
            return np.array([*dict.fromkeys(seeds.tolist() + path.tolist())], np.uint32)
    return None


def find_group(index: Index, start: Indices, n_seeds: int, min_size: int, max_size: int) -> Group:
    """The best group that holds `start`, whose component has `min_size` nodes or more."""
    if not hasattr(_per_thread, "scratch"):
        _per_thread.scratch = _Scratch()
    scratch, graph = _per_thread.scratch, (index.rows, index.overview)
    while True:
        near, frontier, order = scratch.near, scratch.frontier, scratch.order
        size, is_cut_short = expansion.grow(
            *graph, start, min_size, max_size, near, frontier, scratch.ranking, order
        )
        if size != expansion.NO_ROOM:
            break
        scratch = _Scratch(8 * len(order))
    members = order[: expansion.add_fringe(*graph, size, max_size, near, frontier, order)]
    indptr, indices, arcs = expansion.inner_rows(*graph, members, near)
    inner = CSR(indptr, indices, index.graph.weights[arcs], index.graph.loops[members])
    return _ranked(
        index,
        members,
        inner,
        n_seeds,
        is_cut_short=is_cut_short
        or (len(members) < max_size and _fills_a_hubs_reach(index, members, min_size)),
        may_be_chance=_may_be_chance(index, members, index.rows.weights[arcs]),
    )


def _fills_a_hubs_reach(index: Index, members: Indices, min_size: int) -> bool:
    """Whether the last neighbour read of a hub is a member, so that unread ones might be too."""
    starts = index.rows.indptr[members]
    ends = starts + np.maximum(index.overview.row_reach[members], min_size)
    last_read = ends[ends < index.rows.indptr[members + 1]] - 1
    return bool(len(last_read) and np.isin(index.rows.indices[last_read], members).any())


def _may_be_chance(index: Index, members: Indices, inner_weights: Floats) -> bool:
    """Whether naming the members takes more nats than the group saves in describing the edges.

    A random graph with these degrees is then likely to have as good a group around the seed. An
    edge is one piece of evidence however heavy it is, so weight counts in units of the group's
    typical edge. Its edges then number (Σw)² / Σw², which is Kish's effective sample size.
    """
    if not (inner := float(inner_weights.sum())):
        return False
    unit = float(inner_weights @ inner_weights) / inner
    n, size, whole = len(index.degrees), len(members), index.overview.whole_volume
    volume = float(index.overview.node_volume[members].sum())
    rest, cut = whole - volume, volume - inner
    cells = (inner, volume**2), (2 * cut, 2 * volume * rest), (rest - cut, rest**2)
    saved = sum(at * math.log(at * whole / pairs) for at, pairs in cells if min(at, pairs) > 0) / 2
    naming = math.lgamma(n) - math.lgamma(size) - math.lgamma(n - size + 1)
    return 1 < size < n and (saved < unit * naming or inner * whole < volume**2)


def _ranked(
    index: Index,
    members: Indices,
    inner: CSR,
    n_seeds: int,
    *,
    is_cut_short: bool,
    may_be_chance: bool,
) -> Group:
    degrees, closeness, inside = index.degrees[members], np.zeros(len(members)), 2 * inner.loops
    closeness[:n_seeds] = 1
    expansion.hitting_chances(inner, degrees - inside, n_seeds, closeness, inside)
    # Counting arcs tells a member with no tie outside from one with a rounding error.
    lengths = index.rows.indptr[members + 1] - index.rows.indptr[members]
    outside = (degrees - inside).clip(0) * (inner.indptr[1:] - inner.indptr[:-1] < lengths)
    cut, volume = float(outside.sum()), float(degrees.sum())
    conductance = cut and cut / max(min(volume, index.volume - volume), cut)
    shares = 1 - np.divide(outside, degrees, out=outside, where=outside > 0)
    order = np.argsort(-closeness.astype(np.float32), kind="stable")
    return Group(
        members[order],
        closeness[order],
        shares[order],
        cut,
        volume,
        conductance,
        is_cut_short,
        may_be_chance,
    )
