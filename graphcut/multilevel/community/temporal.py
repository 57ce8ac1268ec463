"""Communities over time, by multislice modularity (Mucha et al. 2010).

Leiden's method alone merges two groups for all time if that pays on balance, and cannot move the
date of a split. So its result is crossed with that of each slice by itself.
"""

from functools import reduce

import numpy as np

from graphcut._kernels.csr import Indices, Integers
from graphcut.graph import adjacency
from graphcut.graph.layers import Layers
from graphcut.labels.agreement import contingency
from graphcut.labels.matching import best_match
from graphcut.multilevel.community.leiden import LEIDEN, find_communities
from graphcut.multilevel.community.problem import community_level
from graphcut.multilevel.context import Context
from graphcut.multilevel.level import Level, Parts, best_of, overlay

# Stands in for a coupling of 0, in units of the `noise`, so that groups still keep their numbers.
_FAINT = 1e-6
# Events move by one slice in a round, until a round gains less than this share of the weight.
_MOST_ROUNDS, _LEAST_GAIN = 10, 1e-4
# The rounds together visit at most this many copies. With only one round there is no crossing.
_BUDGETS = {"fast": 0, "default": 5_000_000, "strong": 10**12}


def follow_communities(
    layers: Layers, coupling: float, resolution: float, effort: str, seed: int
) -> Indices:
    """For each copy of a node, its community."""
    rng, faint = np.random.default_rng(seed), _FAINT * noise(layers)

    def search(coupling: float, effort: str) -> Parts:
        level = community_level(layers.coupled(coupling), "modularity").scaled(resolution)
        return find_communities(level, Context.of(level, LEIDEN[effort], rng))

    rounds = min(max(_BUDGETS[effort] // max(layers.copies.n_nodes, 1), 1), _MOST_ROUNDS)
    rivals = [_relinked(search(faint, "fast").labels, layers)] if rounds > 1 else []
    found = search(coupling or faint, effort)
    context = Context.of(found.level, LEIDEN["default"]._replace(cycles=1), rng)
    least_gain = _LEAST_GAIN * np.abs(found.level.edges.node_cut).sum() / 2
    for _ in range(rounds):
        (found, gain), rivals = _crossed(found, rivals, layers, context), []
        if gain < least_gain:
            break
    return found.labels


def _crossed(
    found: Parts, rivals: list[Indices], layers: Layers, context: Context
) -> tuple[Parts, float]:
    """The best result of moving whole `_cohorts`, from `found` or from a rival; and its gain."""
    cohorts = _cohorts(found.level, [found.labels, *rivals], layers)
    coarse = cohorts.contract()
    own, relinked, *others = (
        coarse.parts(cohorts.restrict(labels))
        for labels in (found.labels, _relinked(found.labels, layers), *rivals)
    )
    starts = best_of([own, relinked]), *others
    best = best_of([find_communities(coarse, context, start) for start in starts])
    return best.project(cohorts), float(own.costs().sum() - best.costs().sum())


def _cohorts(level: Level, labellings: list[Indices], layers: Layers) -> Parts:
    """The copies that share their slice, all their labels, and the first's previous and next."""
    (earlier, later), own = layers.successions, labellings[0]
    previous, following = own.copy(), own.copy()
    previous[later], following[earlier] = own[earlier], own[later]
    slices = layers.layer_of.astype(np.uint32)
    return level.parts(reduce(overlay, [slices, *labellings, previous, following]))


def noise(layers: Layers) -> float:
    """By how much chance varies a node's weight to a group: the copies' mean of √(Σ w²)."""
    ties = layers.copies.ties.gather()
    largest = float(np.abs(ties.weights).max(initial=0))  # without it the squares could underflow
    if not largest:
        return 1.0
    if not adjacency.is_unweighted(ties):
        ties = ties._replace(weights=np.square(ties.weights / largest))
    norms = np.sqrt(adjacency.degrees(ties._replace(loops=np.zeros(ties.n_nodes))))
    return largest * float(norms.sum() / np.count_nonzero(norms))


def _relinked(labels: Indices, layers: Layers) -> Indices:
    """The same groups in each slice, chained so that linked groups share the most nodes.

    Local moving cannot find this: two groups would have to trade all their later slices at once.
    """
    keys = layers.layer_of * (int(labels.max()) + 1) + labels
    pieces: Integers = np.unique(keys, return_inverse=True)[1]
    earlier, later = layers.successions
    origin = np.arange(pieces.max() + 1, dtype=np.uint32)
    if len(earlier):
        parents, heirs = best_match(contingency(pieces[earlier], pieces[later]))
        origin[heirs] = parents
    for _ in range(len(layers).bit_length()):  # each step doubles the way that it looks back
        origin = origin[origin]
    return origin[pieces]
