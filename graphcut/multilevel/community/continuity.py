"""Carry an earlier partition over to a graph that may have changed since."""

from numbers import Integral

import numpy as np
from numpy.typing import NDArray

from graphcut._kernels.csr import Indices
from graphcut.graph import adjacency
from graphcut.labels.agreement import contingency
from graphcut.labels.matching import best_match
from graphcut.labels.parts import UNLABELLED, Assignment
from graphcut.multilevel.level import Level, Parts


def earlier_parts(level: Level, codes: NDArray[np.int64], max_size: float = np.inf) -> Parts:
    """The earlier groups. New nodes, and those of groups above `max_size`, start alone."""
    alone = (codes == UNLABELLED) | (np.bincount(codes + 1)[codes + 1] > max_size)
    return level.parts(np.where(alone, codes.max() + alone.cumsum(), codes).astype(np.uint32))


def inherit_numbers(labels: Indices, earlier: Assignment) -> tuple[Indices, dict[int, int]]:
    """Give each community the number of the earlier group that it continues.

    Numbers run from 0 without gaps, so one that has come to lie past the end fills a gap. Also
    returns those changes, from the earlier number to the new.
    """
    labels, count = adjacency.renumbered(labels.copy(), int(labels.max()) + 1)
    known = earlier.codes != UNLABELLED
    heirs, groups = best_match(contingency(labels[known], earlier.codes[known]))
    numbered = all(isinstance(value, Integral) for value in earlier.values)
    claims = [int(earlier.values[group]) if numbered else group for group in groups.tolist()]
    claim_of = dict(zip(heirs.tolist(), claims, strict=True))
    kept = {heir: claim for heir, claim in claim_of.items() if 0 <= claim < count}
    free = iter(sorted(set(range(count)) - set(kept.values())))
    numbers = np.empty(count, np.uint32)
    for part in np.argsort(-np.bincount(labels), kind="stable").tolist():
        numbers[part] = kept[part] if part in kept else next(free)
    changes = {claim: int(numbers[heir]) for heir, claim in claim_of.items() if heir not in kept}
    return numbers[labels], changes
