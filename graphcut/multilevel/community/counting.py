"""Exactly k communities."""

from dataclasses import replace

import numpy as np

from graphcut._kernels.csr import Flags, Indices
from graphcut.graph import adjacency
from graphcut.graph.storage import InMemory
from graphcut.multilevel.bounds import Bounds
from graphcut.multilevel.community.leiden import find_communities, louvain_cycle
from graphcut.multilevel.community.likelihood import likeliest
from graphcut.multilevel.community.sizing import (
    meet_bounds,
    merge_stray_pieces,
    rebalance,
    with_sizes,
)
from graphcut.multilevel.context import Context
from graphcut.multilevel.level import Level, Parts
from graphcut.multilevel.small_components import divide_large_components
from graphcut.objectives.multislice import Multislice
from graphcut.objectives.quadratic import Quadratic

# The search for a resolution starts a little under 1, since k is mostly below the natural count.
# It steps by a factor until it has passed the answer, and then bisects to within a finer factor.
_FIRST_RESOLUTION, _STEP, _PRECISION, _MAX_PROBES = 0.7, 3, 1.16, 24
# Each node's mass moves this far towards the mean, so that no group of quiet nodes is overlooked.
_EVEN_SHARE = 0.25
# A sizeable community has 1/k of the mean size, since more groups differ more; but k counts only
# within this range. It also has a few nodes, where the mean allows.
_SPREAD_RANGE, _LEAST_NODES = (10, 32), 3
# If healing keeps less than this share of the modularity, faint but real groups have melted.
_MODULARITY_KEPT = 0.9


def exactly(
    level: Level,
    k: int,
    bounds: Bounds,
    context: Context,
    start: Parts | None,
    resolution: float | None,
) -> tuple[Indices, tuple[str, ...], float]:
    """k communities that divide the large components, with the small ones spread over them.

    Also returns the notes, and the resolution at which the communities were found.
    """
    if k == 1:
        return np.zeros(level.n_nodes, np.uint32), (), resolution or 0.0
    used = 0.0

    def divide(keep: Flags) -> Indices:
        nonlocal used
        large = level
        if not keep.all():
            edges = InMemory(adjacency.induced_subgraph(level.graph, keep))
            objective = level.objective.select(keep)
            large = replace(level, edges=edges, objective=objective, load=level.load[keep])
        within = bounds._replace(lower=np.minimum(bounds.lower, large.n_nodes // k))
        begin = start and large.parts(start.labels[keep], start.count)
        parts, used = _divide(large, k, within, context, begin, resolution)
        return parts.labels

    labels, notes = divide_large_components(level.graph, k, divide)
    return rebalance(Parts(with_sizes(level, bounds), labels, k), context).labels, notes, used


def _divide(
    level: Level,
    k: int,
    bounds: Bounds,
    context: Context,
    start: Parts | None,
    resolution: float | None,
) -> tuple[Parts, float]:
    if resolution is None:
        found, used = _at_lowest_resolution(level, k, bounds, context)
    elif (found := find_communities(level.scaled(used := resolution), context)).count < k:
        found = _at_lowest_resolution(level, k, bounds, context)[0].on(found.level)
    use_start = start is not None and np.count_nonzero(start.sizes() > 1) >= k
    parts = (start if start and use_start else found).on(with_sizes(found.level, bounds))
    if resolution is not None or level.is_signed:
        return meet_bounds(parts, k, context), used
    # The last group only just pays here, so regrouping might trade it for some dangling scrap.
    parts = meet_bounds(parts, k, context, regroup=False)
    if used > _FIRST_RESOLUTION:
        parts = _healed(parts, with_sizes(level, bounds), context)
    likely = merge_stray_pieces(likeliest(parts), k, context)
    return parts if likely.overload() else likely, used


def _healed(parts: Parts, level: Level, context: Context) -> Parts:
    """Let groups that were cut up only to make the count grow together again.

    Real classes differ much in size, so k often exceeds the number of large groups. At a low
    resolution their pieces shrink to small groups, whereas real groups hold.
    """
    healed = meet_bounds(parts.on(level.scaled(_FIRST_RESOLUTION)), parts.count, context)
    together = level.parts(np.zeros(level.n_nodes, np.uint32)).costs().sum()
    before, after = (together - at.on(level).costs().sum() for at in (parts, healed))
    return healed if after >= _MODULARITY_KEPT * before else parts


def _at_lowest_resolution(
    level: Level, k: int, bounds: Bounds, context: Context
) -> tuple[Parts, float]:
    """The communities at the lowest resolution at which k sizeable ones emerge, and that.

    A higher one would cut large groups in two where it should set small ones apart.
    """
    assert isinstance(level.objective, Quadratic | Multislice)
    mean_size, mass = level.n_nodes / k, level.mass
    least_share = 1 / k / np.clip(k, *_SPREAD_RANGE)
    least_size = max(
        least_share * level.n_nodes, min(_LEAST_NODES, mean_size / 2), *bounds.lower / 2
    )
    evened = mass + _EVEN_SHARE * (mass.mean() - mass)
    level = replace(level, objective=level.objective.with_mass(evened))
    # Groups that only just pay are easily missed, so one run starts from those found higher up.
    rematch = context.using(portfolio=(_from_incumbent, *context.preset.portfolio))
    low, high, resolution, best = 0.0, np.inf, _FIRST_RESOLUTION, level.singletons()
    for _ in range(_MAX_PROBES):
        found = find_communities(level.scaled(resolution), rematch if high < np.inf else context)
        sizes = found.sizes()
        sizeable = (found.totals(mass) >= least_share * mass.sum()) & (sizes >= least_size)
        if sizeable.sum() >= k or sizes.max() <= mean_size:
            high, best, level = resolution, found, replace(level, incumbent=found.labels)
        else:
            low = resolution
        if high < _PRECISION * low or high * level.n_nodes < 1:
            break
        resolution = (low * high) ** 0.5 if low and high < np.inf else low * _STEP or high / _STEP
    return best, float(f"{resolution if high == np.inf else high:.3g}")


def _from_incumbent(level: Level, context: Context) -> Parts:
    assert level.incumbent is not None
    return louvain_cycle(level.parts(level.incumbent.copy()), context)
