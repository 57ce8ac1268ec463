"""Small, nearly detached groups. They make the best ratio cuts of social graphs.

Coarsening would swallow them, so they are found first and kept apart.
"""

import numpy as np

from graphcut._kernels.csr import Indices, Offsets
from graphcut._kernels.detached import SIGNALS, flood, inherit, mark_valleys, smooth
from graphcut.graph import adjacency
from graphcut.multilevel.coarsen import Level, lowest

# Large groups show after many sweeps, and weak ones after a few.
LATE, EARLY = 12, 3


def group_limits(level: Level, k: int, size: int) -> tuple[int, float]:
    """How many groups k parts call for, and the mass below which `size` clusters would hide one."""
    return 2 * k + 4, 4 * level.mass.sum() / size


def detached_groups(
    level: Level, wanted: int, max_mass: float, sweeps: int, rng: np.random.Generator
) -> Indices:
    """Labels that set apart up to `wanted` groups of low cut/mass from the rest.

    `sweeps` is how long the random signals that reveal them are smoothed.
    """
    n, total = level.n_nodes, level.mass.sum()
    order = _slowest_first(level, sweeps, rng)
    order = order[: level.mass.take(order).cumsum().searchsorted(total / 2)]
    roots, above = np.full((2, n), n, np.uint32)
    mass, cut = level.mass.copy(), level.node_cut.copy()
    flood(level.graph, order, roots, above, mass, cut)  # the nodes left out are groups of one
    ratios = cut / np.maximum(mass * (1 - mass / (total or 1)), 1e-300)
    # A large set that is hardly detached is a chance one, and would only cut across real groups.
    ratios[(mass > max_mass) & (ratios * total > level.node_cut.sum() / 4)] = np.inf
    mark_valleys(order, above, mass, ratios, np.arange(n, dtype=np.uint32))
    chosen = lowest(ratios, wanted)
    chosen = chosen[ratios[chosen] < np.inf]
    labels = np.zeros(n + 1, np.uint32)
    labels[chosen] = np.arange(1, len(chosen) + 1)
    inherit(order, above, labels)
    # In a dense graph the best parts of a RatioCut are single nodes, which no signal reveals.
    alone = level.ratios()
    singles = lowest(alone, wanted // 2)
    singles = singles[alone[singles] < alone.max()]
    labels[singles] = len(chosen) + 1 + np.arange(len(singles))
    return adjacency.renumbered(labels[:n], len(chosen) + len(singles) + 1)[0]


def _slowest_first(level: Level, sweeps: int, rng: np.random.Generator) -> Indices:
    """The nodes by how much of a random signal is left after averaging it over neighbours.

    It fades last in a group with few ways out, which so stands out like an island in a flood.
    """
    n = level.n_nodes
    signals = rng.random((n, SIGNALS), np.float32) - np.float32(0.5)
    for _ in range(sweeps):
        smooth(level.graph, level.node_cut, signals)
    sample = np.sort(signals[:: 1 + n // 200], axis=0)
    signals -= sample[len(sample) // 2]
    heights = np.einsum("ij,ij->i", signals, signals).view(np.uint32)
    # Sorting heights and node numbers as one key is several times faster than an argsort.
    keys: Offsets = heights.astype(np.uint64) << np.uint64(32) | np.arange(n, dtype=np.uint64)
    keys.sort()
    return keys[::-1].astype(np.uint32)
