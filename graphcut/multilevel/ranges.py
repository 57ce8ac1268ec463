"""Ranges of nodes that few arcs leave, as in a mesh, so that each thread can have its own.

A thread works on the interior of its range, the nodes whose neighbours all lie in it. It then reads
nothing that another writes, and needs neither barriers nor a kernel of its own.
"""

from collections.abc import Callable
from typing import NamedTuple, TypeVar

import numpy as np

from graphcut._kernels.csr import CSR, Flags, Floats, Indices, Links
from graphcut._kernels.parts import BoundedParts
from graphcut._runtime.parallel import parallel_map, runs
from graphcut.graph.adjacency import bandwidth
from graphcut.multilevel.sweeper import PARALLEL_ARCS

Result = TypeVar("Result")

# Ranges begin at multiples of this many nodes, which fit in the cache.
RUN_NODES = 1 << 15
# A range spans this many times the distance within which nearly all neighbours lie.
_WIDTH, _NEARLY_ALL = 12, 0.98
_FEWEST = 3


class Range(NamedTuple):
    rows: slice
    is_interior: Flags  # for each of its own nodes
    rng: np.random.Generator

    def interior(self, nodes: Indices) -> Indices:
        """Those of the `nodes` that lie in its interior, in the same order."""
        places = nodes - np.uint32(self.rows.start)  # an earlier node wraps round to a huge place
        places = places[places < len(self.is_interior)]
        return places[self.is_interior.take(places)] + np.uint32(self.rows.start)

    def links(self, shared: Links) -> Links:
        """Where parts bear their members' numbers, ranges use different weights of one array."""
        return shared._replace(parts=np.empty(len(self.is_interior), np.uint32))


def local_ranges(graph: CSR, most: int = 128) -> list[slice]:
    """Up to `most` ranges. The list is empty if the graph is small or its neighbours scattered."""
    if len(graph.indices) <= PARALLEL_ARCS:
        return []
    length = max(_WIDTH * bandwidth(graph, _NEARLY_ALL), graph.n_nodes / most)
    ranges = runs(graph.n_nodes, RUN_NODES * int(np.ceil(length / RUN_NODES)))
    return ranges if len(ranges) >= _FEWEST else []


def map_ranges(
    task: Callable[[Range], Result], graph: CSR, ranges: list[slice], rng: np.random.Generator
) -> list[Result]:
    """`task` for each range, on all threads."""

    def run(rows: slice, rng: np.random.Generator) -> Result:
        offsets = graph.indptr[rows.start : rows.stop + 1] - graph.indptr[rows.start]
        neighbours = graph.indices[graph.indptr[rows.start] :][: offsets[-1]]
        is_interior = offsets[1:] > offsets[:-1]
        # A neighbour before the range wraps round to a huge distance.
        leaving = np.flatnonzero(neighbours - np.uint32(rows.start) >= len(is_interior))
        is_interior[offsets.searchsorted(leaving.view(np.uint64), "right") - 1] = False
        return task(Range(rows, is_interior, rng))

    return parallel_map(lambda job: run(*job), zip(ranges, rng.spawn(len(ranges)), strict=True))


def share_of_room(parts: BoundedParts, share: Floats | float) -> BoundedParts:
    """For one of several sweeps at once: its own loads, and its share of each part's leeway."""
    return parts._replace(
        load=parts.load.copy(),
        lower=parts.load + _scaled(parts.lower - parts.load, share),
        upper=parts.load + _scaled(parts.upper - parts.load, share),
        members=1 + np.floor((parts.members - 1) * share),
    )


def _scaled(room: Floats, share: Floats | float) -> Floats:
    return np.multiply(room, share, out=room, where=np.isfinite(room))
