"""Agglomerate many small blocks into the few that describe the graph best (Peixoto 2014).

Each round merges the blocks that lose least, and then mends its mistakes by moving pieces of blocks
and single nodes. Splits bring back what was merged too early.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import cycle
from typing import NamedTuple

import numpy as np

from graphcut._kernels.csr import Flags, Indices
from graphcut._runtime.parallel import parallel_map
from graphcut._runtime.progress import announce
from graphcut.multilevel.blocks.moves import TRIES, BlockLevel, BlockState, Mover
from graphcut.multilevel.blocks.splitting import by_degree, by_neighbours, split
from graphcut.multilevel.community.leiden import LEIDEN, find_communities
from graphcut.multilevel.context import Context
from graphcut.multilevel.level import Level, overlay

# The first blocks are communities at this resolution times √edges. A graph has room for about
# √edges blocks, and such communities are smaller than those.
_RESOLUTION = 0.12
# A round makes this share of the merges that would pay. Where few do, it merges this share of the
# blocks anyway, since the moves after it may make up the loss.
_MERGED, _LEAST_MERGED = 0.35, 0.04
# Pieces move if there are fewer than this many for each node.
_COARSE = 0.4
_TEMPERATURE = 2.0  # in nats; at 1 the moves would about sample the posterior
# Blocks that save less than this share of the nats are faint, and greedy moves may have missed
# better ones.
_FAINT = 0.04
_FULL_SWEEPS_ARCS = 300_000  # a larger graph gets fewer sweeps in the second try, or none


class Effort(NamedTuple):
    runs: tuple[int, int]  # the fewest and the most
    budget: int  # between those, the runs together start from about this many arcs
    least_gain: float  # blocks are split while that saves this share of the nats
    faint_sweeps: int  # of annealing in each round of a second try for faint blocks
    last_sweeps: int  # of annealing at the end


@dataclass(frozen=True)
class Search:
    """The problem, and one stream of random numbers."""

    level: BlockLevel
    modularity: Level  # of the same graph, for the first blocks
    k: int | None
    effort: Effort
    rng: np.random.Generator

    @cached_property
    def fewest(self) -> BlockState:
        """A block for each kind of node."""
        return BlockState.of(self.level, self.level.kinds.copy())

    def best_of(self, *fits: BlockState) -> BlockState:
        return min(fits, key=lambda fit: (self.k not in (None, fit.count), fit.length))

    def fit(self, labels: Indices) -> BlockState:
        """These blocks, divided by kind."""
        return BlockState.of(self.level, overlay(labels.copy(), self.level.kinds))


def find_blocks(search: Search, initial: Indices | None = None) -> BlockState:
    """The shortest description that the runs find. It is no longer than that of `initial`."""
    if search.fewest.count in (search.k, search.level.n_nodes):
        return search.fewest

    def run(task: tuple[Callable[[Search], Indices], np.random.Generator]) -> BlockState:
        start, own = task[0], replace(search, rng=task[1])
        return _run(own.fit(overlay(start(own), initial)), own)

    fewest, most = search.effort.runs
    count = min(max(search.effort.budget // search.level.size, fewest), most)
    fits = parallel_map(
        run, zip(cycle([_communities, _singletons, _at_random]), search.rng.spawn(count))
    )
    if initial is not None:
        fits.append(_agglomerate(search.fit(initial), search))
    best = search.best_of(*fits)
    announce("annealing the blocks")
    return search.best_of(best, _annealed(best, search, search.effort.last_sweeps))


def is_faint(length: float, without_blocks: float) -> bool:
    """Whether blocks save little of the description."""
    return length >= (1 - _FAINT) * without_blocks


def _communities(search: Search) -> Indices:
    resolution = max(_RESOLUTION * math.sqrt(search.level.model.n_edges), search.k or 1)
    level = search.modularity.scaled(resolution)
    return find_communities(level, Context.of(level, LEIDEN["fast"], search.rng)).labels


def _singletons(search: Search) -> Indices:
    return BlockState.singletons(search.level).labels


def _at_random(search: Search) -> Indices:
    k, level = search.k or 1, search.level
    count = min(k + math.isqrt(level.size) // 2, (k + level.n_nodes) // 2)
    return (search.rng.permutation(level.n_nodes) % count).astype(np.uint32)


def _run(start: BlockState, search: Search) -> BlockState:
    if start.count < (search.k or 0):
        start = BlockState.singletons(search.level)
    start = _annealed(start, search, 0)
    best = _with_splits(_agglomerate(start, search), search, by_neighbours)
    if not (is_faint(best.length, search.fewest.length) and search.effort.faint_sweeps):
        return best
    most = search.effort.faint_sweeps
    if sweeps := min(most, most * _FULL_SWEEPS_ARCS // search.level.size):
        best = search.best_of(best, _agglomerate(search.fit(_at_random(search)), search, sweeps))
    return _with_splits(_with_splits(best, search, by_degree), search, by_neighbours)


def _with_splits(
    best: BlockState, search: Search, halve: Callable[[BlockState, np.random.Generator], Flags]
) -> BlockState:
    """Split blocks and merge again, for as long as that pays."""
    # Counts in the trillions leave rounding errors of several nats.
    least_gain = max(search.effort.least_gain * best.length, 1e-12 * search.level.model.n_edges)
    while best.count < search.level.n_nodes:
        announce(f"splitting {best.count:,} blocks")
        before, (finer, gain) = best.length, split(best, halve(best, search.rng), search.rng)
        if gain > least_gain:
            best = search.best_of(best, _agglomerate(_annealed(finer, search, 0), search))
        if before - best.length <= least_gain:
            break
    return best


def _agglomerate(fit: BlockState, search: Search, sweeps: int = 0) -> BlockState:
    """Merge down to k blocks, or else until the description grows again. Returns the best seen."""
    best, clusters = fit, None
    while fit.count > (search.k or search.fewest.count):
        announce(f"merging {fit.count:,} blocks")
        if clusters is None and fit.count < _COARSE * search.level.n_nodes:
            clusters = fit
        # Blocks that describe the graph worse than none may lie before a ridge, so go on quickly.
        is_near = search.k is None and best.length < search.fewest.length
        fit = _merged(fit, search, _LEAST_MERGED if is_near else _MERGED)
        if clusters is not None:
            fit = _move_pieces(fit, clusters, search)
        fit = _annealed(fit, search, sweeps)
        best = search.best_of(fit, best)
        if is_near and best is not fit:
            break
    return best


def _merged(fit: BlockState, search: Search, least_share: float) -> BlockState:
    blocks, surplus = fit.coarse, fit.count - (search.k or search.fewest.count)
    mover = Mover(BlockState.singletons(blocks), search.rng)
    # The graph of the blocks is small, so each can consider more partners for the same work.
    tries = min(max(fit.level.size // blocks.size, TRIES // 2), 8 * fit.count)
    saving = blocks.model.prior(fit.count) - blocks.model.prior(fit.count - 1)
    paying = min(int(np.count_nonzero(mover.survey(tries) < saving)), surplus)
    mover.merge(int(max(_MERGED * paying, least_share * surplus, 1)))
    return BlockState.of(blocks, mover.fit().labels).project(fit)


def _move_pieces(fit: BlockState, clusters: BlockState, search: Search) -> BlockState:
    """Move what the blocks hold of each earlier cluster. No single node would leave a clique."""
    pieces = BlockState.of(fit.level, overlay(fit.labels, clusters.labels))
    if pieces.count > _COARSE * fit.level.n_nodes:
        return fit
    coarse = BlockState(pieces.coarse, pieces.restrict(fit.labels), fit.count)
    return _annealed(coarse, search, 0).project(pieces)


def _annealed(fit: BlockState, search: Search, sweeps: int) -> BlockState:
    mover = Mover(fit, search.rng)
    mover.anneal(sweeps, _TEMPERATURE)
    return mover.fit()


EFFORTS = {
    "fast": Effort(runs=(1, 1), budget=0, least_gain=0.01, faint_sweeps=0, last_sweeps=0),
    "default": Effort(runs=(1, 2), budget=2_000, least_gain=0.001, faint_sweeps=5, last_sweeps=5),
    "strong": Effort(
        runs=(4, 32), budget=200_000, least_gain=1e-4, faint_sweeps=15, last_sweeps=100
    ),
}
