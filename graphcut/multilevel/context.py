"""What every phase of the engine is handed: its preset, its random numbers and scratch space."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeVar

import numpy as np

from graphcut._kernels.csr import Links
from graphcut._kernels.heap import Heap, empty_heap
from graphcut._runtime.parallel import MIN_ARCS_FOR_THREADS, parallel_map
from graphcut.multilevel.level import Level, Parts

Item = TypeVar("Item")

# The clusters of each level, finest first. Each knows its level, and contracts to the next.
Hierarchy = list[Parts]
Partitioner = Callable[[Level, "Context"], Parts]
Improver = Callable[[Parts, "Context"], Parts]


class Preset(NamedTuple):
    """An algorithm: the phases that the driver calls, and how much work they get."""

    cluster: Partitioner = lambda level, context: level.singletons()  # the next level's nodes
    starts: tuple[Partitioner, ...] = ()  # partitions of the coarsest level
    refine: Improver = lambda parts, context: parts  # on every level of the way back
    portfolio: tuple[Partitioner, ...] = ()  # the kinds of run, which take turns
    recombine: Callable[[list[Parts], "Context"], list[Parts]] | None = None  # one generation
    way_back: Callable[[Parts, Hierarchy, "Context"], Parts] | None = None  # or `uncoarsen`

    runs: tuple[int, int] = (1, 1)  # the fewest and the most
    budget: int = 0  # between those, the runs together start from about this many arcs (2 an edge)
    threaded_runs: int = 1  # the fewest on a graph that is large enough for threads
    generations: int = 1  # of recombination
    cycles: int = 0  # the V-cycles that improve a given partition
    shared_arcs: float = np.inf  # see `is_shared`
    shared_nodes: int = 0
    shuffled: bool = False  # see `visiting_order`
    coarsest_nodes: int = 1  # coarsening ends at this size
    trials: int = 1  # of each start that depends on chance
    sweeps: int = 0  # in one round of annealing
    rounds: int = 1  # of annealing on each level
    fm_passes: int = 0  # on the finest level, at most

    def is_shared(self, level: Level) -> bool:
        """Whether the level is so large that it is coarsened and refined once for all runs."""
        return level.n_arcs > self.shared_arcs and level.n_nodes > self.shared_nodes


class Workspace:
    """Scratch arrays that one thread reuses on every level. Kernels leave them clean."""

    _links = Links(np.zeros(0), np.empty(0, np.uint32))
    _heaps = empty_heap(0), empty_heap(0)

    def __init__(self) -> None:
        self._others: dict[int, Workspace] = {}

    def of_thread(self, thread: int) -> "Workspace":
        """That of one of the threads that help this one, which is thread 0."""
        return self._others.setdefault(thread, Workspace()) if thread else self

    def links(self, n_nodes: int, n_parts: int = 0) -> Links:
        """Under negative weights a node can list a part once for each of its neighbours."""
        if len(self._links.weight) < (size := max(n_nodes, n_parts)):
            self._links = Links(np.zeros(size), np.empty(size + 1, np.uint32))
        return self._links

    def heaps(self, n_nodes: int) -> tuple[Heap, Heap]:
        if len(self._heaps[0].slot) <= n_nodes:
            self._heaps = empty_heap(n_nodes), empty_heap(n_nodes)
        return self._heaps


@dataclass
class Context:
    preset: Preset
    rng: np.random.Generator
    threaded: bool = False
    workspace: Workspace = field(default_factory=Workspace)

    @classmethod
    def of(cls, level: Level, preset: Preset, rng: np.random.Generator) -> "Context":
        return cls(preset, rng, threaded=level.n_arcs >= MIN_ARCS_FOR_THREADS)

    def run_count(self, level: Level) -> int:
        fewest, most = self.preset.runs
        fewest = max(fewest, self.threaded * self.preset.threaded_runs)
        return min(max(self.preset.budget // (level.n_arcs + 1), fewest), most)

    def using(self, **changes: Any) -> "Context":
        """This context with some fields of its preset replaced."""
        return Context(self.preset._replace(**changes), self.rng, self.threaded, self.workspace)

    def map(self, task: Callable[[Item, "Context"], Parts], items: Sequence[Item]) -> list[Parts]:
        """`task(item, context)` for each item. The result does not depend on the threads."""
        if not self.threaded or len(items) == 1:
            return [task(item, self) for item in items]
        contexts = [Context(self.preset, rng, threaded=True) for rng in self.rng.spawn(len(items))]
        return parallel_map(lambda at: task(items[at], contexts[at]), range(len(items)))
