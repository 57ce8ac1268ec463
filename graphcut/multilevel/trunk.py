"""The finest levels of a large graph, which are built once and shared by every run."""

from collections.abc import Callable
from functools import cached_property
from operator import call

import numpy as np

from graphcut._kernels.csr import Floats, Indices
from graphcut._runtime.parallel import parallel_map
from graphcut.graph import adjacency
from graphcut.multilevel.coarsen import WORTHWHILE, Level, Step, cluster, lift, overlay
from graphcut.multilevel.community.moving import settle, visiting_order
from graphcut.multilevel.community.network import Network, Split
from graphcut.multilevel.detached import EARLY, LATE, detached_groups, group_limits
from graphcut.multilevel.goals import Goal, Scored
from graphcut.multilevel.hierarchy import Effort, Hierarchy

# Beyond this many, scattered neighbours cost a trip to main memory each.
_NODES_IN_CACHE = 400_000
_SLABS = 8


class Trunk:
    """Steps from a level towards `size` nodes, and the zones on its top that no cluster may mix.

    It ends at `arcs` arcs, or sooner where k parts would be left with too few nodes each. `order`
    lists the nodes breadth first.
    """

    def __init__(
        self, level: Level, order: Indices, k: int, size: int, arcs: int, zones: Indices | None
    ) -> None:
        self.base = self.top = level
        self.steps: list[Step] = []
        self.size, self.zones = size, zones
        self._order, self._k, self._arcs = order, k, arcs
        if level.n_nodes > _NODES_IN_CACHE and self.is_large:
            self._localise()

    @property
    def is_large(self) -> bool:
        return self.top.n_arcs > self._arcs and self.top.n_nodes > 60 * self._k + 1000

    @property
    def is_mesh_like(self) -> bool:
        return bool(self._slab_cut < 0.15 * self.base.node_cut.sum())

    @cached_property
    def _slab_cut(self) -> float:
        """The weight that leaves the parts of a crude cut: equal slabs of the `order`."""
        n, slabs = self.base.n_nodes, np.empty_like(self._order)
        slabs[self._order] = np.arange(n) * _SLABS // n
        return float(adjacency.tally(self.base.graph, slabs)[1].sum())

    def _localise(self) -> None:
        """Renumber the nodes in `order`, if that brings neighbours much closer in memory."""
        graph, n, rank = self.base.graph, self.base.n_nodes, np.empty_like(self._order)
        rank[self._order] = np.arange(n, dtype=np.uint32)
        arcs = np.arange(0, self.base.n_arcs, self.base.n_arcs // 1000 + 1, dtype=np.uint64)
        ends = np.array([graph.indptr.searchsorted(arcs, "right") - 1, graph.indices[arcs]])
        now, then = (np.ptp(numbers, axis=0).mean() for numbers in (ends, rank[ends]))
        if now > 5 * then + n / 50:
            self._add(rank, n)

    def grow(self, rng: np.random.Generator, mean_mass: float = np.inf) -> None:
        """Add levels while the top is large and its nodes are lighter than `mean_mass`."""
        while self.is_large and self.top.mass.mean() < mean_mass:
            clusters, count = self._clusters(rng, self.zones)
            if count > WORTHWHILE * self.top.n_nodes:
                return
            self._add(clusters, count)

    def set_groups_apart(self, rng: np.random.Generator) -> None:
        """Make a zone of each detached group that is too small to survive coarsening."""
        if self.is_large and self._slab_cut:
            # A group must have some mass to beat the slabs, so on a mesh a coarse level shows it.
            ratio = self._slab_cut * max(self._k / _SLABS, 1) / self.base.mass.sum()
            self.grow(rng, mean_mass=self.base.graph.weights.min() / ratio / 5)
        top, streams = self.top, rng.spawn(3)
        limits = group_limits(top, self._k, self.size)
        # The next clusters are drawn meanwhile, and then cut to fit the groups.
        tasks: list[Callable[[], Indices]] = [
            lambda: self._clusters(streams[2], None)[0],
            lambda: detached_groups(top, *limits, sweeps=LATE, rng=streams[0]),
            lambda: detached_groups(top, *limits, sweeps=EARLY, rng=streams[1]),
        ]
        *drawn, late, early = parallel_map(call, tasks if self.is_large else tasks[1:])
        groups = overlay(late, early)[0]
        self.zones = groups if self.zones is None else overlay(self.zones, groups)[0]
        if drawn:
            self._add(*overlay(drawn[0], self.zones))

    def descend(self, goal: Goal, cut: Scored, effort: Effort, rng: np.random.Generator) -> Scored:
        """Carry a refined cut of the top down to the base. That uses up the steps."""
        if not self.steps:
            return cut
        start = cut.labels.take(self.steps[-1].clusters)
        hierarchy = Hierarchy(self.base, self.steps[:-1], effort, rng)
        self.steps = []
        return hierarchy.descend(goal, [start])

    def _clusters(self, rng: np.random.Generator, zones: Indices | None) -> tuple[Indices, int]:
        top = self.top
        if top.n_arcs > max(10**6, 14 * top.n_nodes) and top.pins is None:
            split = _small_communities(top, self.size, rng)
            if split.count < top.n_nodes / 2:
                return split if zones is None else overlay(split.labels, zones)
        return cluster(top, self.size, rng, zones)

    def _add(self, clusters: Indices, count: int) -> None:
        self.top = self.top.contract(clusters, count)
        self.steps.append(Step(self.top, clusters))
        if self.zones is not None:
            self.zones = lift(self.zones, clusters, count)


def crowding(level: Level, size: int) -> tuple[Floats, float]:
    """Masses, and a penalty that turns nodes away from a cluster with about `share` of them."""
    bulk, volume = level.bulk(), level.node_cut.sum()
    mass = (bulk / bulk.sum() + level.node_cut / volume) / 2
    share = min(30 * level.n_arcs / level.n_nodes**2, 1 / size)
    return mass, float(volume / 2 / share)


def _small_communities(level: Level, size: int, rng: np.random.Generator) -> Split:
    """Clusters for a large, dense level, whose edges shrink only when whole communities merge."""
    mass, penalty = crowding(level, size)
    network = Network(level.graph, (mass,), (penalty,), tandem=True)
    return settle(network, Split.singles(level.n_nodes), visiting_order(network, rng), 0.2, rng)
