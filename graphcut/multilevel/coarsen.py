"""Shrink a graph level by level, so that a node of one level is a cluster of the level before."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from graphcut._kernels.csr import CSR, Flags, Floats, Indices, Integers
from graphcut._kernels.joining import join_nodes
from graphcut.graph import adjacency

FREE = np.uint32(2**32 - 1)

# A cluster weighs at most this many average nodes.
_GROWTH = 6
# A cluster stays single if its cut per mass is below this share of the mean.
_ALOOF = 0.15
# A level that keeps more than this share of the nodes does not repay its cost.
WORTHWHILE = 0.8


@dataclass(frozen=True, eq=False)
class Level:
    """A graph with what its nodes carry.

    `mass` is what a ratio divides by, and `load` is what size bounds count; without bounds the two
    are one array. `pins`, if any, give the part to which each node is fixed, or `FREE`.
    """

    graph: CSR
    mass: Floats
    load: Floats
    pins: Indices | None = None
    coarse: bool = False

    @property
    def n_nodes(self) -> int:
        return len(self.mass)

    @property
    def n_arcs(self) -> int:
        return len(self.graph.indices)

    @cached_property
    def pinned(self) -> Flags:
        return np.zeros(self.n_nodes, np.bool_) if self.pins is None else self.pins != FREE

    def bulk(self) -> Floats:
        """What caps a cluster: neither its mass, its load nor its node count may grow too large."""
        bulk: Floats = self.mass * (self.n_nodes / (self.mass.sum() or 1)) + 0.5
        return (
            bulk if self.load is self.mass else bulk + self.load * (self.n_nodes / self.load.sum())
        )

    @cached_property
    def node_cut(self) -> Floats:
        """The weight from each node to all others."""
        weights = adjacency.degrees(self.graph._replace(loops=np.zeros(self.n_nodes)))
        return self.mass if np.array_equal(weights, self.mass) else weights  # saves memory

    def ratios(self) -> Floats:
        """Each node's cut per mass, were it a part by itself."""
        return self.node_cut / np.maximum(self.mass, 1e-300)

    @cached_property
    def heat(self) -> Floats:
        """The scale of the loss that each node accepts in annealing.

        It grows with a node's edges, but for many of them no faster than chance differences do.
        """
        indptr = self.graph.indptr.view(np.int64)
        root = np.sqrt(np.maximum(indptr[1:] - indptr[:-1], 1), dtype=np.float32)
        return self.node_cut / np.maximum(np.sqrt(root), root / 3)  # type: ignore[no-any-return]

    @cached_property
    def stiffness(self) -> float:
        """What squared overload costs, if one average node too many costs the average heat."""
        return float(self.heat.sum() * self.n_nodes / self.load.sum() ** 2)

    def merged_weights(self, clusters: Indices, count: int) -> tuple[Floats, Floats]:
        """The mass and the load of each cluster."""
        mass = adjacency.totals(clusters, self.mass, count)
        load = mass if self.load is self.mass else adjacency.totals(clusters, self.load, count)
        return mass, load

    def without_load(self) -> Self:
        return replace(self, load=self.mass)

    def gather(self) -> "Level":
        """The level with its edges in memory."""
        return self

    def contract(self, clusters: Indices, count: int) -> "Level":
        """One node per cluster. No cluster may mix pins."""
        mass, load = self.merged_weights(clusters, count)
        pins = None if self.pins is None else lift(self.pins, clusters, count)
        return Level(adjacency.contract(self.graph, clusters, count), mass, load, pins, coarse=True)


class Step(NamedTuple):
    """A coarse level, and the node in it of each node of the level before."""

    level: Level
    clusters: Indices


def lift(values: Indices, clusters: Indices, count: int) -> Indices:
    """For each cluster, the value of one of its members."""
    lifted = np.empty(count, np.uint32)
    lifted[clusters.astype(np.intp)] = values
    return lifted


def overlay(first: Indices, second: Indices) -> tuple[Indices, int]:
    """Labels that are equal where both given ones are, and their count."""
    # Most nodes agree with one chosen member of their first label, so few need sorting.
    bound = int(first.max()) + 1
    odd = (lift(second, first, bound).take(first) != second).nonzero()[0]
    pairs = first[odd].astype(np.uint64) << np.uint64(32) | second[odd]
    labels = first.copy()
    labels[odd] = bound + np.unique(pairs, return_inverse=True)[1]
    return adjacency.renumbered(labels, bound + len(odd))


def lowest(values: Floats, count: int) -> Integers:
    """The positions of the `count` lowest values. Ties fall the same way on every processor."""
    last = min(count, len(values)) - 1
    low: Integers = (values <= np.partition(values, last)[last]).nonzero()[0]
    return low[values[low].argsort(kind="stable")[:count]]


def join(
    graph: CSR, mass: Floats, cap: float, rng: np.random.Generator, zones: Indices | None = None
) -> tuple[Indices, int]:
    """Small, close-knit clusters of at most `cap` mass, each within one zone, and their count."""
    n = len(mass)
    # Light nodes choose first. Sorting by a few leading bits takes linear time, and leaves the
    # visits nearly in memory order.
    blurred = mass * (1 + rng.random(n, np.float32))
    order = (blurred.view(np.int64) >> 51).astype(np.uint8)
    order = (order - order[blurred.argmin()]).argsort(kind="stable").astype(np.uint32)
    clusters, waiting = np.arange(n, dtype=np.uint32), np.full(n + 1, n, np.uint32)
    zones = np.zeros(n, np.uint32) if zones is None else zones
    scratch = np.zeros(n), np.empty(n + 1, np.uint32), waiting
    join_nodes(graph, order, mass, cap, zones, clusters, mass.copy(), *scratch)
    return adjacency.renumbered(clusters, n)


def cluster(
    level: Level, size: int, rng: np.random.Generator, zones: Indices | None = None
) -> tuple[Indices, int]:
    """The clusters for one step towards `size` nodes, and their count."""
    if level.pins is not None:
        pins = level.pins + np.uint32(1)  # the free nodes wrap round to 0
        zones = pins if zones is None else overlay(zones, pins)[0]
    bulk = level.bulk()
    n, total = level.n_nodes, float(bulk.sum())
    # Dense graphs take long steps, since their edges hardly shrink in short ones.
    share, limit = max(_GROWTH, 2 * level.n_arcs / n) / n, 2 / size
    aloof = _aloof(level, size // 8)
    while True:
        bulk[aloof] = cap = total * min(share, limit)
        clusters, count = join(level.graph, bulk, cap, rng, zones)
        if count <= WORTHWHILE * n or share >= limit:
            return clusters, count
        share *= 4


def _aloof(level: Level, most: int) -> Integers:
    """Clusters with far fewer ways out than the rest. Merging one would hide a cheap cut."""
    if not level.coarse:
        return np.empty(0, np.intp)
    cut, mass = level.node_cut, level.mass
    ratio = _ALOOF * cut.sum() / (mass.sum() or 1)
    found: Integers = ((cut > 0) & (cut < mass * ratio)).nonzero()[0]
    return found[lowest(cut[found] / mass[found], most)] if len(found) > most else found


def coarsen(
    level: Level, size: int, rng: np.random.Generator, zones: Indices | None = None
) -> Iterator[Step]:
    """Ever coarser levels, down to about `size` nodes or until the zones allow no more."""
    while level.n_nodes > size:
        clusters, count = cluster(level, size, rng, zones)
        if not size / 2 <= count <= WORTHWHILE * level.n_nodes:
            return
        level = level.contract(clusters, count)
        zones = None if zones is None else lift(zones, clusters, count)
        yield Step(level, clusters)
