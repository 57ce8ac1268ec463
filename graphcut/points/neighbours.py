"""The nearest neighbours of points: by a k-d tree in few dimensions, and else block by block."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from graphcut._kernels.csr import Floats, Indices
from graphcut._kernels.nearest import sort_by_distance
from graphcut._runtime.blas import serial_blas
from graphcut._runtime.parallel import parallel_map, runs
from graphcut.points.cells import Cells
from graphcut.points.reduction import take_rows

METRICS = ("euclidean", "manhattan", "cosine", "precomputed")

_MAX_TREE_AXES = 7
_MIN_WORK_FOR_CELLS = 2e7
_BLOCK_ENTRIES = 2**21
_TREE_BLOCK = 8192


class Neighbours(NamedTuple):
    """A row per point, nearest first."""

    indices: Indices
    distances: Floats


@dataclass(frozen=True, eq=False)
class Space:
    """Points with a distance. `rows` are dense or sparse coordinates, or precomputed distances.

    For the cosine distance the rows have length 1, so that it is half the squared Euclidean one.
    """

    rows: Any
    metric: str = "euclidean"

    def __len__(self) -> int:
        return int(self.rows.shape[0])

    def take(self, members: Any) -> "Space":
        """The space of some of the points."""
        return Space(self.as_queries(take_rows(self.rows, members), members), self.metric)

    def as_queries(self, rows: Any, members: Any) -> Any:
        """Rows of this space, as queries for the space of `members`."""
        return rows[:, members] if self.metric == "precomputed" else rows

    def distances(self, queries: Any) -> Floats:
        """The distance from each query to every point."""
        if self.metric == "precomputed":
            return np.array(queries, float)
        if isinstance(self.rows, np.ndarray):
            name = "cityblock" if self.metric == "manhattan" else "euclidean"
            return self._from_lengths(cdist(queries, self.rows, name))
        if self.metric == "manhattan":
            return np.array([self._sparse_manhattan(query) for query in queries])
        squares = (queries @ self._columns).toarray() * -2 + self._norms
        squares += (queries**2).sum(axis=1)[:, None]
        return self._from_lengths(np.sqrt(np.maximum(squares, 0, out=squares), out=squares))

    def nearest(self, queries: Any, count: int) -> Neighbours:
        """The `count` nearest points of each query. With too few points, all of them."""
        count, n_queries = min(count, len(self)), queries.shape[0]
        is_large = n_queries * self.rows.size > _MIN_WORK_FOR_CELLS
        blocks: list[Any]
        with serial_blas:
            if self.suits_tree:
                search, blocks, _ = self._by_tree, runs(n_queries, _TREE_BLOCK), self._tree
            elif self._is_dense and is_large and self._power == 2:
                search, blocks = self._by_cells, self._cells.group(queries)
            else:
                search, blocks = self._by_scan, self._blocks(n_queries)
            found = Neighbours(*(np.empty((n_queries, count), kind) for kind in (np.uint32, float)))

            def fill(block: Any) -> None:
                found.indices[block], found.distances[block] = search(queries[block], count)

            parallel_map(fill, blocks)
        return found

    def neighbours(self, count: int) -> Neighbours:
        """The `count` nearest other points of each point."""
        indices, distances = self.nearest(self.rows, count + 1)
        # A point is first in its own list, unless another lies at distance 0.
        for point in np.flatnonzero(indices[:, 0] != np.arange(len(self))):
            indices[point, indices[point] == point] = indices[point, 0]
        return Neighbours(indices[:, 1:], distances[:, 1:])

    def within(self, radius: float) -> Iterator[tuple[Any, Any, Floats]]:
        """The ordered pairs no farther apart than `radius`, and their distances, block by block."""
        if not self.suits_tree or radius == np.inf:
            for block in self._blocks(len(self)):
                distances = self.distances(self.rows[block])
                sources, targets = np.nonzero(distances <= radius)
                yield sources + block.start, targets, distances[sources, targets]
            return
        reach = self.as_lengths(np.array(radius))
        for block in runs(len(self), max(8 * _BLOCK_ENTRIES // len(self), 64)):
            pairs = KDTree(self.rows[block]).sparse_distance_matrix(
                self._tree, reach, self._power, output_type="ndarray"
            )
            pairs = pairs[np.argsort(pairs["i"], kind="stable")]
            yield pairs["i"] + block.start, pairs["j"], self._from_lengths(pairs["v"])

    def between(self, first: Any, second: Any) -> Floats:
        """The distance from each point in `first` to the one at the same place in `second`."""
        if self.metric == "precomputed":
            return np.asarray(self.rows[first, second])
        offsets = abs(self.rows[first].astype(float) - self.rows[second])
        return self._from_lengths((offsets**self._power).sum(axis=1) ** (1 / self._power))

    def as_lengths(self, distances: Floats) -> Floats:
        """Cosine distances as the chords between the unit rows; any others as they are."""
        return np.sqrt(2 * distances) if self.metric == "cosine" else distances

    def _blocks(self, count: int) -> list[slice]:
        """`count` queries in runs whose `distances` take little memory."""
        return runs(count, max(_BLOCK_ENTRIES // len(self), 1))

    def _by_tree(self, queries: Floats, count: int) -> tuple[Any, Floats]:
        lengths, indices = self._tree.query(queries, count, p=self._power)
        return indices.reshape(-1, count), self._from_lengths(lengths.reshape(-1, count))

    def _by_cells(self, queries: Floats, count: int) -> tuple[Any, Floats]:
        indices = self._cells.nearest(queries, count)
        sort_by_distance(self.rows, queries, indices, lengths := np.empty(indices.shape))
        return indices, self._from_lengths(lengths)

    def _by_scan(self, queries: Any, count: int) -> tuple[Any, Floats]:
        distances = self.distances(queries)
        indices = np.argpartition(distances, count - 1)[:, :count]
        distances = np.take_along_axis(distances, indices, 1)
        order = np.argsort(distances, kind="stable")
        return np.take_along_axis(indices, order, 1), np.take_along_axis(distances, order, 1)

    def _from_lengths(self, lengths: Floats) -> Floats:
        return lengths**2 / 2 if self.metric == "cosine" else lengths

    def _sparse_manhattan(self, query: Any) -> Floats:
        """Only the query's own columns change a point's distance from the origin."""
        shared = self._columns[query.indices].tocoo()
        own = query.data[shared.row]
        changes = np.abs(shared.data - own) - np.abs(shared.data) - np.abs(own)
        sums = self._norms + np.abs(query.data).sum() + np.bincount(shared.col, changes, len(self))
        return np.asarray(np.maximum(sums, 0))

    @property
    def _power(self) -> int:
        return 1 if self.metric == "manhattan" else 2

    @property
    def _is_dense(self) -> bool:
        return isinstance(self.rows, np.ndarray) and self.metric != "precomputed"

    @property
    def suits_tree(self) -> bool:
        return self._is_dense and self.rows.shape[1] <= _MAX_TREE_AXES

    @cached_property
    def _tree(self) -> KDTree:
        return KDTree(self.rows, 16, balanced_tree=False, compact_nodes=False)

    @cached_property
    def _cells(self) -> Cells:
        return Cells(self.rows)

    @cached_property
    def _columns(self) -> Any:
        return self.rows.T.tocsr()

    @cached_property
    def _norms(self) -> Any:
        return (abs(self.rows) ** self._power).sum(axis=1)
