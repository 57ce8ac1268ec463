"""Counts by key, in memory that grows with those that are not zero."""

from typing import NamedTuple

import numpy as np

from graphcut._kernels.csr import Floats, Integers
from graphcut._kernels.jit import record

_GOLDEN = np.uint64(0x9E3779B97F4A7C15)
# A plain array is faster. It serves while it is this small, or takes no more memory.
_SMALL = 1 << 19


@record
class SparseCounts(NamedTuple):
    """A hash table with linear probing, in which a count of 0 marks a free slot."""

    slot_counts: Floats
    slot_keys: Integers  # empty if each key is its own slot

    def home_slot(self, key: int) -> int:
        return int(np.int64(np.uint64(key) * _GOLDEN >> np.uint64(30))) & len(self.slot_keys) - 1

    def slot_for(self, key: int) -> int:
        if len(self.slot_keys) == 0:
            return key
        slot = self.home_slot(key)
        while self.slot_counts[np.uint64(slot)] != 0 and self.slot_keys[np.uint64(slot)] != key:
            slot = slot + 1 & len(self.slot_keys) - 1
        return slot

    def count_at(self, key: int) -> float:
        return float(self.slot_counts[np.uint64(self.slot_for(key))])

    def increase(self, key: int, amount: float) -> None:
        """Add to a count. A negative `amount` must not take it below 0."""
        slot, mask = self.slot_for(key), len(self.slot_keys) - 1
        self.slot_counts[slot] += amount
        if mask < 0 or amount == 0:
            return
        self.slot_keys[slot] = key
        if self.slot_counts[slot] != 0:
            return
        later = slot + 1 & mask
        while self.slot_counts[later] != 0:  # move up the keys that had to pass the freed slot
            if later - self.home_slot(self.slot_keys[later]) & mask >= later - slot & mask:
                self.slot_keys[slot] = self.slot_keys[later]
                self.slot_counts[slot], self.slot_counts[later] = self.slot_counts[later], 0.0
                slot = later
            later = later + 1 & mask


def empty_counts(n_keys: int, most_used: int) -> SparseCounts:
    """A table for the keys below `n_keys`, of which at most `most_used` have a count at a time."""
    slots = 1 << (3 * most_used // 2).bit_length()
    if n_keys <= max(2 * slots, _SMALL):
        return SparseCounts(np.zeros(n_keys), np.empty(0, np.intp))
    return SparseCounts(np.zeros(slots), np.empty(slots, np.intp))
