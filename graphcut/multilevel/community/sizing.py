"""Merge and trim communities until their number and their sizes are as asked."""

import math
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from graphcut._kernels.csr import Flags, Floats
from graphcut.errors import GraphcutError, require_integer
from graphcut.graph import adjacency
from graphcut.multilevel.community.cycles import CALM_DOWN, leiden_cycle
from graphcut.multilevel.community.moving import join, settle, visiting_order
from graphcut.multilevel.community.network import Bounds, Network, Split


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
    return Bounds(np.ones(n), lower, upper)


def conform(
    network: Network,
    split: Split,
    bounds: Bounds,
    k: int | None,
    rng: np.random.Generator,
    *,
    regroup: bool = True,
) -> Split:
    """Communities within `bounds`, exactly `k` if given, made by merging those of `split`.

    Afterwards single nodes move and, with `regroup`, whole pieces too.
    """
    held = replace(network, bounds=bounds._replace(held=True))
    split = rebalance(held, merge(held, bounds, split, k), bounds, rng)
    split = settle(held, split, visiting_order(held, rng), CALM_DOWN, rng)
    return reconnect(held, bounds, leiden_cycle(held, split, rng) if regroup else split, k)


def reconnect(network: Network, bounds: Bounds, split: Split, k: int | None) -> Split:
    """Hand stray pieces to their neighbours, if the bounds allow it."""
    pieces = network.connected(split)
    # Those who share only their enemies have no edge between them.
    if pieces.count == split.count or (network.signed and k is not None):
        return split
    mended = merge(network, bounds, pieces, k)
    return mended if bounds.admit(mended.sizes()) else split


def merge(network: Network, bounds: Bounds, split: Split, k: int | None) -> Split:
    """Dissolve the smallest communities into their best neighbours; pack those that have none.

    It ends at `k` communities or, without `k`, when none is too small.
    """
    fewest = k or max(1, math.ceil(network.n_nodes / bounds.upper))
    coarse, merged = network.contract(split), Split.singles(split.count)
    while (surplus := merged.count - fewest) > 0:
        sizes = merged.totals(split.sizes())
        doomed = (np.diff(coarse.graph.indptr) > 0) & (sizes < (np.inf if k else bounds.lower))
        order = np.flatnonzero(doomed)[sizes[doomed].argsort(kind="stable")]
        if not len(order):
            break
        leavers = order[: (surplus + 1) // 2].astype(np.uint32)
        step = join(coarse, leavers, np.zeros(merged.count, np.uint32), forced=True)
        coarse, merged = coarse.contract(step), step.projected(merged)
    split = merged.projected(split)
    return _pack(split, k) if k else _bundle(split, bounds, fewest)


def _bundle(split: Split, bounds: Bounds, fewest: int) -> Split:
    """Small components are bundled among themselves, where they are enough for that."""
    sizes = split.sizes()
    small = sizes < bounds.lower
    left_over, large = sizes[small].sum(), int(np.count_nonzero(~small))
    bundles = max(left_over // (2 * bounds.lower), left_over >= bounds.lower)
    count = int(min(max(large + bundles, fewest), sizes.sum() // bounds.lower))
    apart = (count - large) * bounds.lower <= left_over <= (count - large) * bounds.upper
    return _pack(split, count, closed=large if apart else 0)


def _pack(split: Split, count: int, closed: int = 0) -> Split:
    """Keep the `count` largest communities, and spread the rest over all but the first `closed`."""
    if split.count == count:
        return split
    sizes = split.sizes()
    ranking = np.argsort(-sizes, kind="stable")
    homes = np.empty(split.count, np.uint32)
    homes[ranking[:count]] = np.arange(count)
    sizes[ranking[:closed]] = np.inf
    homes[ranking[count:]] = adjacency.spread(sizes[ranking[count:]], sizes[ranking[:count]])
    return Split(homes, count).projected(split)


def rebalance(network: Network, split: Split, bounds: Bounds, rng: np.random.Generator) -> Split:
    """Let nodes flow under ever stiffer bounds, then move the loosest of any that are left over."""
    if bounds.admit(split.sizes()):
        return split
    order = visiting_order(network, rng)
    typical = float(np.abs(network.graph.weights).sum()) / network.n_nodes or 1.0
    stiffnesses = typical * np.geomspace(0.05 * split.count / network.n_nodes, 4, 24)
    for stiffness in stiffnesses:
        split = settle(network, split, order, CALM_DOWN, rng, stiffness=stiffness)
    sizes = split.sizes()
    change = (_nearest_sizes(sizes, bounds) - sizes).astype(np.intp)
    degrees, leaving = adjacency.tally(network.graph, split.labels)
    movers = np.lexsort((degrees - 2 * leaving, split.labels))[_firsts(sizes, -change)]
    split.labels[movers] = np.repeat(np.arange(split.count), np.maximum(change, 0))
    return split


def _nearest_sizes(sizes: Floats, bounds: Bounds) -> Floats:
    """Sizes within the bounds and of the same sum."""
    wanted: Floats = sizes.clip(bounds.lower, bounds.upper)
    missing = sizes.sum() - wanted.sum()
    room = bounds.upper - wanted if missing > 0 else wanted - bounds.lower
    order = np.argsort(-room, kind="stable")
    wanted[order] += np.sign(missing) * np.diff(
        room[order].cumsum().clip(0, abs(missing)), prepend=0
    )
    return wanted


def _firsts(sizes: Floats, quotas: NDArray[np.intp]) -> Flags:
    """In a list of consecutive groups of these sizes, flags on the first few of each."""
    lengths = sizes.astype(np.intp)
    return np.arange(lengths.sum()) < np.repeat(lengths.cumsum() - lengths + quotas, lengths)
