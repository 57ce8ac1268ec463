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

_CELL_SIZE, _MAX_CELLS = 250, 1000
_QUERIES, _MEMBERS = 384, 1024  # a block of scores that stays in the cache


class Cells:
    """The points, grouped around centres by a round of k-means."""

    def __init__(self, rows: Floats) -> None:
        self.rows = rows
        self.origin = rows.mean(axis=0)
        self.centres = rows[:: max(_CELL_SIZE, len(rows) // _MAX_CELLS)] - self.origin
        homes = np.unique(self._homes(rows), return_inverse=True)[1]
        shares = (1 / np.bincount(homes))[homes].astype(rows.dtype)
        self.centres = csr_array((shares, (homes, np.arange(len(rows))))) @ rows - self.origin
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
        scores = self._scores(queries)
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
            keep_lowest(left @ right[: len(members)].T, members, best, found)
        return found

    def _scores(self, queries: Floats) -> Any:
        """The squared distance from each query to each centre, less a constant per query."""
        scores = (queries - self.origin) @ (-2 * self.centres.T)
        scores += (self.centres**2).sum(axis=1)
        return scores

    def _homes(self, queries: Floats) -> NDArray[np.intp]:
        blocks = np.array_split(queries, len(queries) // 1024 + 1)
        return np.concatenate(parallel_map(lambda block: self._scores(block).argmin(1), blocks))

    def _by_home(self, queries: Floats) -> list[Indices]:
        homes = self._homes(queries)
        ends = np.cumsum(np.bincount(homes, minlength=len(self.centres)))
        return np.split(np.argsort(homes, kind="stable").astype(np.uint32), ends[:-1])
