"""Euclidean neighbours in many dimensions, by matrix products with the nearest cells of points."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.sparse import csr_array

from graphcut._kernels.csr import Floats, Indices
from graphcut._kernels.nearest import gather_offsets, keep_lowest
from graphcut._runtime.parallel import parallel_map

# Up to this many points a query meets them all. Beyond, it meets those of the nearest cells.
MAX_EXACT, CANDIDATES = 20_000, 6_000

_CELL_SIZE, _MAX_CELLS = 250, 8000
# k-means makes these rounds on this many points of each cell, where the search is not exact.
_ROUNDS, _SAMPLE_PER_CELL = 6, 50
_QUERIES, _MEMBERS = 384, 1024  # a block of scores that stays in the cache
_FIRST_MEMBERS = 512


class Cells:
    """The points, grouped around centres by k-means."""

    def __init__(self, rows: Floats) -> None:
        self.rows = rows
        self.origin = np.median(rows[:: len(rows) // 64 + 1], axis=0)
        step = max(_CELL_SIZE, len(rows) // _MAX_CELLS)
        sample = rows[:: step // _SAMPLE_PER_CELL] - self.origin
        self.centres = sample[::_SAMPLE_PER_CELL]
        for _ in range(_ROUNDS if len(rows) > MAX_EXACT else 1):
            homes = np.unique(self._homes(sample + self.origin), return_inverse=True)[1]
            shares = (1 / np.bincount(homes))[homes].astype(rows.dtype)
            self.centres = csr_array((shares, (homes, np.arange(len(sample))))) @ sample
        self.extent = float(np.abs(self.centres).max())
        self.members = self._by_home(rows)
        self.sizes = np.array([len(members) for members in self.members])

    def group(self, queries: Floats) -> list[Indices]:
        """The positions of the queries, in blocks that lie close together."""
        cells = self.members if queries is self.rows else self._by_home(queries)
        return [
            block
            for cell in filter(len, cells)
            for block in np.array_split(cell, -(-len(cell) // _QUERIES))
        ]

    def nearest(self, queries: Floats, count: int) -> Indices:
        """The nearest points of one block of queries."""
        scores = self._scores(queries[:: len(queries) // 64 + 1])
        cells = np.argsort((scores - scores.min(axis=1, keepdims=True)).mean(axis=0), kind="stable")
        if len(self.rows) > MAX_EXACT:
            enough = np.searchsorted(np.cumsum(self.sizes[cells]), max(CANDIDATES, 4 * count))
            cells = cells[: enough + 1]
        candidates = np.concatenate([self.members[cell] for cell in cells])

        # Single precision is twice as fast, and exact enough when measured from nearby.
        origin = np.median(queries[:9], axis=0).astype(float)
        scale = 1 / (self.extent + float(np.abs(queries - origin).max()) or 1)
        left = np.ones((len(queries), len(origin) + 1), np.float32)
        left[:, :-1] = (queries - origin) * (-2 * scale)
        right = np.empty((_MEMBERS, len(origin) + 1), np.float32)
        best = np.full((len(queries), count), np.inf, np.float32)
        found = np.zeros(best.shape, np.uint32)
        for start in range(0, len(candidates), _MEMBERS):
            members = candidates[start : start + _MEMBERS]
            gather_offsets(self.rows, members, origin, scale, right)
            offsets = right[: len(members), :-1]
            right[: len(members), -1] = np.einsum("ij,ij->i", offsets, offsets)
            scores = left @ right[: len(members)].T
            if not start and count < _FIRST_MEMBERS:
                # A bound from the nearest cells spares most insertions into the lists.
                bounds = np.partition(scores[:, :_FIRST_MEMBERS], count - 1)[:, count - 1 : count]
                best[:] = np.nextafter(bounds, np.inf)
            keep_lowest(scores, members, best, found)
        return found

    def _scores(self, queries: Floats) -> Any:
        """Half the squared distance from each query to each centre, less a constant per query."""
        scores = (queries - self.origin) @ self.centres.T
        return np.subtract(
            np.einsum("ij,ij->i", self.centres, self.centres) / 2, scores, out=scores
        )

    def _homes(self, queries: Floats) -> NDArray[np.intp]:
        blocks = np.array_split(queries, len(queries) // _QUERIES + 1)
        return np.concatenate(parallel_map(lambda block: self._scores(block).argmin(1), blocks))

    def _by_home(self, queries: Floats) -> list[Indices]:
        homes = self._homes(queries)
        ends = np.cumsum(np.bincount(homes, minlength=len(self.centres)))
        return np.split(np.argsort(homes, kind="stable").astype(np.uint32), ends[:-1])
