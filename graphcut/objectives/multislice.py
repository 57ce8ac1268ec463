"""The quadratic objective with a term for each slice of a network (Mucha et al. 2010).

A node has mass in few slices, so the parts' sums lie in a hash table with a cell for each part and
term that meet. Memory grows with the nodes, and never with slices × communities.
"""

from typing import NamedTuple

import numpy as np

from graphcut._kernels.csr import Flags, Floats, Indices, Integers
from graphcut._kernels.jit import kernel, record
from graphcut._kernels.rules import Move, Sums
from graphcut.graph.storage import EdgeStore
from graphcut.objectives.protocol import Grouping

_EMPTY = -1
# Knuth's multiplier, which scatters consecutive keys over the table.
_SCATTER = 2654435761


@record
class Multislice(NamedTuple):
    """As `Quadratic`. Entries `offsets[v]` to `offsets[v + 1]` give node v's terms and masses."""

    offsets: Integers
    terms: Integers
    masses: Floats
    penalties: Floats

    @classmethod
    def of_entries(
        cls, n_nodes: int, nodes: Integers, terms: Integers, masses: Floats, penalties: Floats
    ) -> "Multislice":
        """Entries that share their node and their term are added up."""
        keys, places = np.unique(nodes * len(penalties) + terms, return_inverse=True)
        offsets = keys.searchsorted(np.arange(n_nodes + 1) * len(penalties))
        summed = np.bincount(places, masses).astype(float)
        return cls(offsets, keys % len(penalties), summed, penalties)

    @property
    def nodes(self) -> Integers:
        return np.arange(len(self.offsets) - 1).repeat(np.diff(self.offsets))

    @property
    def mass(self) -> Floats:
        return np.bincount(self.nodes, np.abs(self.masses), len(self.offsets) - 1).astype(float)

    def part_sums(self, parts: Grouping) -> Sums:
        """For each cell: its mass, its key, and how many entries it sums. Half stay empty."""
        size = 2 << len(self.terms).bit_length()
        sums = np.zeros(size), np.full(size, _EMPTY), np.zeros(size, np.intp)
        _enter_all(self, sums, parts.labels)
        return sums

    def costs(self, sums: Sums, cut: Floats) -> Floats:
        totals, keys, _ = (column[sums[1] != _EMPTY] for column in sums)
        parts, terms = np.divmod(keys, len(self.penalties))
        return cut / 2 + np.bincount(parts, self.penalties[terms] * totals * totals, len(cut))

    def cell(self, sums: Sums, key: int) -> int:
        """Where the key lies, or else the empty cell that it would take."""
        keys, mask = sums[1], len(sums[1]) - 1  # the size is a power of two
        cell = (key * _SCATTER >> 16) & mask
        while keys[cell] != key and keys[cell] != _EMPTY:
            cell = (cell + 1) & mask
        return cell

    def enter(self, sums: Sums, node: int, part: int, sign: int) -> None:
        """Add the node's masses to the part (+1), or take them out (−1)."""
        totals, keys, counts = sums
        for entry in range(self.offsets[node], self.offsets[node + 1]):
            key = part * len(self.penalties) + self.terms[entry]
            cell = self.cell(sums, key)
            keys[cell], counts[cell] = key, counts[cell] + sign
            totals[cell] += sign * self.masses[entry]
            if not counts[cell]:
                self.vacate(sums, cell)

    def vacate(self, sums: Sums, cell: int) -> None:
        """Empty the cell. The gap must not hide later keys, so those find their places again."""
        totals, keys, counts = sums
        while keys[cell] != _EMPTY:
            total, key, count = totals[cell], keys[cell], counts[cell]
            totals[cell], keys[cell], counts[cell] = 0.0, _EMPTY, 0
            if count:
                place = self.cell(sums, key)
                totals[place], keys[place], counts[place] = total, key, count
            cell = (cell + 1) % len(keys)

    def gain(self, sums: Sums, move: Move) -> float:
        gain, n_terms = move.to_target - move.to_source, len(self.penalties)
        for entry in range(self.offsets[move.node], self.offsets[move.node + 1]):
            term, mass = self.terms[entry], self.masses[entry]
            source = sums[0][self.cell(sums, move.source * n_terms + term)]
            target = sums[0][self.cell(sums, move.target * n_terms + term)]
            gain -= 2 * self.penalties[term] * mass * (target + mass - source)
        return gain

    def update(self, sums: Sums, move: Move) -> float:
        gain = self.gain(sums, move)
        self.enter(sums, move.node, move.source, -1)
        self.enter(sums, move.node, move.target, 1)
        return gain

    def contract(self, clusters: Grouping, coarse: EdgeStore) -> "Multislice":
        nodes = clusters.labels.astype(np.intp).take(self.nodes)
        return self.of_entries(clusters.count, nodes, self.terms, self.masses, self.penalties)

    def select(self, nodes: Flags | slice) -> "Multislice":
        kept, lengths = np.zeros(len(self.offsets) - 1, np.bool_), np.diff(self.offsets)
        kept[nodes] = True
        offsets, entries = np.append(0, lengths[kept].cumsum()), kept.repeat(lengths)
        return Multislice(offsets, self.terms[entries], self.masses[entries], self.penalties)

    def scaled(self, resolution: float) -> "Multislice":
        return self._replace(penalties=resolution * self.penalties)


@kernel
def _enter_all(objective: Multislice, sums: Sums, labels: Indices) -> None:
    for node in range(len(labels)):
        objective.enter(sums, node, labels[node], 1)
