"""Merge and trim communities until their number and their sizes are as asked."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from graphcut.errors import GraphcutError, require_integer
from graphcut.graph import adjacency
from graphcut.multilevel.balancing import balance
from graphcut.multilevel.bounds import Bounds
from graphcut.multilevel.community.continuity import earlier_parts
from graphcut.multilevel.community.leiden import REFINING_TOLERANCE, leiden_cycles
from graphcut.multilevel.context import Context
from graphcut.multilevel.driver import coarsen, flatten
from graphcut.multilevel.level import Level, Parts
from graphcut.multilevel.local_moving import merge_singletons, move_nodes, visiting_order
from graphcut.multilevel.refiner import Refiner

# Annealing lets load flow through full communities, which the balancer alone cannot.
_BALANCING_SWEEPS = 20


def size_bounds(n: int, k: int | None, min_size: int | None, max_size: int | None) -> Bounds:
    """The caller's bounds for `n` nodes. Those that no partition can meet are refused."""
    lower = 1 if min_size is None else require_integer("min_size", min_size, 0) or 1
    upper = n if max_size is None else min(require_integer("max_size", max_size, 1), n)
    fewest, most = math.ceil(n / upper), n // lower
    if not fewest <= (k or fewest) <= most:
        number = "" if k is None else f"{k:,} "
        limits = {"min_size": min_size, "max_size": max_size}
        asked = " and ".join(f"{name} {value:,}" for name, value in limits.items() if value)
        other_k = f", or choose k from {fewest:,} to {most:,}" if fewest <= most else ""
        raise GraphcutError(
            f"{n:,} nodes cannot form {number}communities of {asked}; loosen that{other_k}"
        )
    return Bounds(np.array([float(lower)]), np.array([float(upper)]))


def with_sizes(level: Level, bounds: Bounds) -> Level:
    """The level under bounds that count nodes."""
    return replace(level, load=np.ones(level.n_nodes), bounds=bounds)


def bounded_start(
    level: Level, bounds: Bounds, initial: NDArray[np.int64] | None
) -> tuple[Level, Parts | None]:
    """The level to search and any parts to start from, both under the upper bound alone.

    Local moving keeps to that one. The lower bound is met afterwards, by merging.
    """
    (largest,) = bounds.upper
    if largest < level.n_nodes:
        level = with_sizes(level, bounds._replace(lower=np.zeros(1), keeps_count=False))
    return level, None if initial is None else earlier_parts(level, initial, largest)


def within_bounds(found: Parts, level: Level, bounds: Bounds, context: Context) -> Parts:
    """What a search of `level` found, mended if it breaks the bounds."""
    is_free = bounds.lower[0] <= 1 and bounds.upper[0] >= level.n_nodes
    if is_free or bounds.admit(found.sizes()):
        return found
    return meet_bounds(found.on(with_sizes(level, bounds)), None, context)


def meet_bounds(parts: Parts, k: int | None, context: Context, *, regroup: bool = True) -> Parts:
    """Communities within their level's bounds, exactly `k` if given, made by merging these.

    Afterwards single nodes move and, with `regroup`, whole pieces too.
    """
    order = visiting_order(parts.level.graph, context.rng)
    parts = rebalance(_merge(parts, k, context), context)
    parts = move_nodes(parts, context, REFINING_TOLERANCE, order)
    return merge_stray_pieces(leiden_cycles(parts, context) if regroup else parts, k, context)


def rebalance(parts: Parts, context: Context) -> Parts:
    if not parts.overload():
        return parts
    refiner = Refiner(parts, context)
    refiner.anneal(_BALANCING_SWEEPS)
    balance(refiner)
    return parts


def merge_stray_pieces(parts: Parts, k: int | None, context: Context) -> Parts:
    """Connected communities, if the bounds allow it."""
    pieces = parts.connected()
    # Nodes that belong together for their negative edges alone have no edge between them.
    if pieces.count == parts.count or (k and parts.level.is_signed):
        return parts
    mended = _merge(pieces, k, context)
    return parts if mended.overload() else mended


def _merge(parts: Parts, k: int | None, context: Context) -> Parts:
    """Dissolve the smallest communities into their best neighbours; pack those that have none.

    It ends at `k` communities or, without `k`, when none is too small.
    """
    (lower,), (upper,) = parts.level.bounds.lower, parts.level.bounds.upper
    fewest = k or max(1, math.ceil(parts.level.n_nodes / upper))

    def dissolve(level: Level, context: Context) -> Parts:
        """Half of the surplus goes at a time, so that the rest choose among merged neighbours."""
        small = (level.edges.row_lengths > 0) & (level.load < (np.inf if k else lower))
        order = np.flatnonzero(small)[level.load[small].argsort(kind="stable")]
        leavers = order[: (level.n_nodes - fewest + 1) // 2].astype(np.uint32)
        anywhere = np.zeros(level.n_nodes, np.uint32)
        return merge_singletons(level, context, leavers, within=anywhere, forced=True)

    hierarchy = [parts]
    coarsen(parts.contract(), hierarchy, context.using(cluster=dissolve, coarsest_nodes=fewest))
    merged = flatten(hierarchy)
    return _pack(merged, k) if k else _bundle(merged, lower, upper, fewest)


def _bundle(parts: Parts, lower: float, upper: float, fewest: int) -> Parts:
    """Small components are bundled among themselves, where they are enough for that."""
    sizes = parts.sizes()
    small = sizes < lower
    left_over, large = sizes[small].sum(), int(np.count_nonzero(~small))
    bundles = max(left_over // (2 * lower), left_over >= lower)
    count = int(min(max(large + bundles, fewest), sizes.sum() // lower))
    apart = (count - large) * lower <= left_over <= (count - large) * upper
    return _pack(parts, count, closed=large if apart else 0)


def _pack(parts: Parts, count: int, closed: int = 0) -> Parts:
    """Keep the `count` largest communities, and spread the rest over all but the first `closed`."""
    if parts.count == count:
        return parts
    sizes = parts.sizes()
    ranking = np.argsort(-sizes, kind="stable")
    homes = np.empty(parts.count, np.uint32)
    homes[ranking[:count]] = np.arange(count)
    sizes[ranking[:closed]] = np.inf
    homes[ranking[count:]] = adjacency.spread(sizes[ranking[count:]], sizes[ranking[:count]])
    return Parts(parts.level, homes.take(parts.labels), count)
