"""Communities over time: how strongly slices are coupled, and which group continues which."""

import numpy as np

from graphcut._kernels.csr import Indices, Integers
from graphcut.graph import adjacency
from graphcut.graph.layers import Layers
from graphcut.labels.agreement import contingency
from graphcut.labels.matching import best_match
from graphcut.multilevel.community.leiden import LEIDEN, find_communities, offspring
from graphcut.multilevel.community.problem import community_level
from graphcut.multilevel.context import Context

# In units of a node's `_noise`: the coupling of the trial, its rise with the share of nodes that
# change group there, and its cap. Above that, groups that really change would be held still.
_TRIAL, _RISE, _MOST = 0.1, 1.5, 0.55
# The trial on a large network takes about this many arcs, and at least that many slices.
_TRIAL_ARCS, _TRIAL_SLICES = 1_000_000, 8
# Stands in for a coupling of 0, so that groups still keep their numbers where they can.
_FAINT = 1e-6


def follow_communities(
    layers: Layers, coupling: float, resolution: float, effort: str, seed: int
) -> Indices:
    """For each copy of a node its community, by multislice modularity."""
    coupling = coupling or _FAINT * _noise(layers)
    level = community_level(layers.coupled(coupling), "modularity").scaled(resolution)
    context = Context.of(level, LEIDEN[effort], np.random.default_rng(seed))
    found = find_communities(level, context)
    return offspring([found, level.parts(_relinked(found.labels, layers))], context).labels


def choose_coupling(layers: Layers, resolution: float, seed: int) -> tuple[float, float]:
    """A coupling that suits the data, and the share of nodes that change group in a trial.

    Where groups are clear in each slice, a weak coupling is enough, and lets them split. The more
    nodes change group in the trial, the more a slice needs the evidence of its neighbours.
    """
    unit, sample = _noise(layers), _middle(layers)
    earlier, later = sample.successions
    if not len(earlier):
        return _TRIAL * unit, 0.0
    labels = follow_communities(sample, _TRIAL * unit, resolution, "fast", seed)
    changes = float(np.mean(labels[earlier] != labels[later]))
    return min(_TRIAL + _RISE * changes, _MOST) * unit, changes


def _middle(layers: Layers) -> Layers:
    """Enough slices for a trial, around the one that has half of all edges before it."""
    arcs_before = layers.copies.csr.indptr[layers.starts].astype(np.int64)
    if arcs_before[-1] <= _TRIAL_ARCS:
        return layers
    middle = int(arcs_before.searchsorted(arcs_before[-1] // 2))
    first, stop = arcs_before.searchsorted(
        arcs_before[middle] + np.array([-1, 1]) * _TRIAL_ARCS // 2
    )
    reach = _TRIAL_SLICES // 2
    return layers.stretch(max(min(first, middle - reach), 0), max(stop, middle + reach))


def _noise(layers: Layers) -> float:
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
