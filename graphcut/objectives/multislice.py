"""The quadratic objective with a term for each slice of a network (Mucha et al. 2010).

A node has mass in few slices, so the parts' sums lie in hash tables, one for each term, with a cell
for each part that has mass there. Memory grows with the nodes, never with slices × communities.
"""

from typing import NamedTuple

import numpy as np

from graphcut._kernels.csr import Floats, Indices, Integers
from graphcut._kernels.jit import kernel, record
from graphcut._kernels.rules import Move, Sums
from graphcut.graph import adjacency
from graphcut.graph.storage import EdgeStore
from graphcut.objectives.protocol import Grouping, Selection

# A cell is three floats side by side: 1 + its part, or 0 while it is empty; the part's mass; and
# how many entries that sums.
_MASS, _COUNT, _WIDTH = np.arange(1, 4, dtype=np.uint64)
# Knuth's multiplier, 2³² over the golden ratio, which spreads consecutive parts evenly.
_SCATTER, _BITS = np.uint64(2654435769), np.uint64(32)


@record
class Multislice(NamedTuple):
    """As `Quadratic`. Entries `offsets[v]` to `offsets[v + 1]` give node v's terms and masses."""

    mass: Floats
    offsets: Integers
    terms: Indices
    masses: Floats
    penalties: Floats
    is_signed: bool  # whether the null model can draw two nodes together

    def part_sums(self, parts: Grouping) -> Sums:
        return self._tables(parts.labels, parts.count)

    def _tables(self, labels: Indices, count: int) -> Sums:
        """The cells of all tables, and the first of each. At least half stay empty."""
        most = np.minimum(np.bincount(self.terms, minlength=len(self.penalties)), count)
        firsts = np.append(0, np.cumsum(2 * most + 1)).view(np.uint64)
        sums = np.zeros(_WIDTH * firsts[-1]), firsts
        _enter_all(self, sums, labels)
        return sums

    def costs(self, sums: Sums, cut: Floats) -> Floats:
        parts, terms, totals = _filled(sums)
        return cut / 2 + np.bincount(parts, self.penalties[terms] * totals * totals, len(cut))

    def cell(self, sums: Sums, part: int, term: int) -> np.uint64:
        """Where the part lies in the term's table, or else the empty cell that it would take."""
        cells, firsts = sums
        share = np.uint32(np.uint64(part) * _SCATTER)  # of the table, in units of 2⁻³²
        cell = _WIDTH * (firsts[term] + (share * (firsts[term + 1] - firsts[term]) >> _BITS))
        while (cells[cell] != part + 1) & (cells[cell] != 0):
            cell = self.next_cell(sums, cell, term)
        return cell  # type: ignore[no-any-return]

    def next_cell(self, sums: Sums, cell: np.uint64, term: int) -> np.uint64:
        first, end = _WIDTH * sums[1][term], _WIDTH * sums[1][term + 1]
        return cell + _WIDTH if cell + _WIDTH < end else first

    def enter(self, sums: Sums, node: int, part: int, sign: int) -> None:
        """Add the node's masses to the part (+1), or take them out (−1)."""
        cells = sums[0]
        for entry in range(np.uint64(self.offsets[node]), np.uint64(self.offsets[node + 1])):
            cell = self.cell(sums, part, self.terms[entry])
            cells[cell] = part + 1
            cells[cell + _MASS] += sign * self.masses[entry]
            cells[cell + _COUNT] += sign
            if not cells[cell + _COUNT]:
                self.vacate(sums, cell, self.terms[entry])

    def vacate(self, sums: Sums, cell: np.uint64, term: int) -> None:
        """Empty the cell. The gap must not hide later parts, so those find their places again."""
        cells = sums[0]
        while cells[cell]:
            key, total, count = cells[cell], cells[cell + _MASS], cells[cell + _COUNT]
            cells[cell] = cells[cell + _MASS] = cells[cell + _COUNT] = 0
            if count:
                place = self.cell(sums, int(key) - 1, term)
                cells[place], cells[place + _MASS], cells[place + _COUNT] = key, total, count
            cell = self.next_cell(sums, cell, term)

    def expected(self, sums: Sums, node: int, part: int, is_member: bool) -> float:
        """The weight that the null model puts between the node and the part's other members."""
        weight = 0.0
        for entry in range(np.uint64(self.offsets[node]), np.uint64(self.offsets[node + 1])):
            term, mass = self.terms[entry], self.masses[entry]
            others = sums[0][self.cell(sums, part, term) + _MASS] - is_member * mass
            weight += 2 * self.penalties[term] * mass * others
        return weight

    def headroom(self, sums: Sums, node: int, source: int) -> float:
        """What the node saves by leaving. Joining others only costs, unless weights are signed."""
        return np.inf if self.is_signed else self.expected(sums, node, source, True)

    def departure(self, sums: Sums, node: int, source: int, to_source: float) -> float:
        return self.expected(sums, node, source, True) - to_source

    def arrival(self, sums: Sums, move: Move, departure: float) -> float:
        return departure + move.to_target - self.expected(sums, move.node, move.target, False)

    def gain(self, sums: Sums, move: Move) -> float:
        departure = self.departure(sums, move.node, move.source, move.to_source)
        return self.arrival(sums, move, departure)

    def update(self, sums: Sums, move: Move) -> float:
        gain = self.gain(sums, move)
        self.enter(sums, move.node, move.source, -1)
        self.enter(sums, move.node, move.target, 1)
        return gain

    def contract(self, clusters: Grouping, coarse: EdgeStore) -> "Multislice":
        return self.merged(clusters.labels, clusters.count)

    def merged(self, labels: Indices, count: int) -> "Multislice":
        """With one node for each label."""
        parts, terms, totals = _filled(self._tables(labels, count))
        order = parts.argsort(kind="stable")
        return self._replace(
            mass=adjacency.totals(labels, self.mass, count),
            offsets=np.append(0, np.bincount(parts, minlength=count).cumsum()),
            terms=terms.take(order),
            masses=totals.take(order),
        )

    def select(self, nodes: Selection) -> "Multislice":
        starts, lengths = self.offsets[:-1][nodes], np.diff(self.offsets)[nodes]
        offsets = np.append(0, lengths.cumsum())
        entries = np.arange(offsets[-1]) + (starts - offsets[:-1]).repeat(lengths)
        own = self.mass[nodes], offsets, self.terms[entries], self.masses[entries]
        return Multislice(*own, self.penalties, self.is_signed)

    def with_mass(self, mass: Floats) -> "Multislice":
        factors = adjacency.quotients(mass, self.mass).repeat(np.diff(self.offsets))
        return self._replace(mass=mass, masses=factors * self.masses)

    def scaled(self, resolution: float) -> "Multislice":
        return self._replace(penalties=resolution * self.penalties)


def _filled(sums: Sums) -> tuple[Indices, Indices, Floats]:
    """The part, the term and the mass of each cell that is not empty."""
    keys, totals, _ = sums[0].reshape(-1, _WIDTH).T
    cells = np.flatnonzero(keys)
    counts = np.diff(cells.searchsorted(sums[1].view(np.int64)))
    terms = np.arange(len(counts), dtype=np.uint32).repeat(counts)
    return keys[cells].astype(np.uint32) - np.uint32(1), terms, totals[cells]


@kernel
def _enter_all(objective: Multislice, sums: Sums, labels: Indices) -> None:
    for node in range(len(labels)):
        objective.enter(sums, node, labels[node], 1)
