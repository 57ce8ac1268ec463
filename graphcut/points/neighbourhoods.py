"""Each point's nearest, with what they say about it: how dense it lies, and whom it is close to."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from graphcut._kernels.csr import CSR, Flags, Floats, Indices
from graphcut._kernels.nearest import count_before_gap, fill_edges, find_returns, measure_overlaps
from graphcut._runtime.parallel import parallel_map, runs
from graphcut.points.neighbours import Neighbours

# Groups of up to this many points are outliers, which hang on to the nearest cluster.
MAX_OUTLIERS = 4
# A gap is a step from one neighbour to the next that is longer than any on a lattice, and that
# even scatter makes with a chance of exp(−_GAP_NATS).
_GAP_RATIO, _GAP_NATS = 1.5, 10.0
_BLOCK_POINTS = 2048


@dataclass(frozen=True, eq=False)
class Neighbourhoods:
    """A row per point, nearest first. Only the first `sizes[i]` of row i count as neighbours.

    The others lie beyond a gap: a small cluster must look abroad to fill its rows.
    """

    indices: Indices
    lengths: Floats
    sizes: Indices
    copies: Floats  # how many equal rows each point stands for

    @classmethod
    def of(cls, found: Neighbours, copies: Floats) -> "Neighbourhoods":
        indices, lengths = found
        count = indices.shape[1]
        sizes = np.full(len(indices), count, np.uint32)
        if count > MAX_OUTLIERS:
            least = _GAP_NATS * _mean_spacing(lengths[:: len(lengths) // 2000 + 1, :MAX_OUTLIERS])
            count_before_gap(indices, lengths, MAX_OUTLIERS, _GAP_RATIO, least, sizes)
        return cls(indices, lengths, sizes, copies)

    @property
    def is_near(self) -> Flags:
        """Which entries of the rows count."""
        return np.arange(self.indices.shape[1]) < self.sizes[:, None]

    @cached_property
    def widths(self) -> Floats:
        """Each point's mean distance to its neighbours."""
        return mean_distances(self.lengths * self.is_near, self.sizes)

    @cached_property
    def densities(self) -> Floats:
        """The median width over each point's own, up to 1."""
        return np.asarray(np.minimum(1, np.median(self.widths) / self.widths))

    @cached_property
    def overlaps(self) -> Floats:
        """For each entry, the Jaccard index of the two ends' neighbourhoods; 0 beyond a gap."""
        overlaps = np.zeros(self.indices.shape)

        def measure(block: slice) -> None:
            marks = np.zeros(len(overlaps), np.uint32)
            measure_overlaps(self.indices, self.sizes, block.start, marks, overlaps[block])

        parallel_map(measure, runs(len(overlaps), _BLOCK_POINTS))
        return overlaps

    def graph(self, weights: Floats, combine: np.ufunc, *, mutual: bool) -> CSR:
        """The undirected graph, where `combine` makes an edge's weight of those of its two arcs."""
        n, edges = len(weights), np.empty_like(weights)
        is_one_way = np.empty(weights.shape, bool)

        def weigh(weights: Floats, block: slice) -> None:
            find_returns(self.indices, weights, block.start, returns := edges[block])
            has_both = (returns > 0) & (weights[block] > 0)
            is_one_way[block] = ~has_both & (weights[block] > 0) & (not mutual)
            combine(weights[block], returns, out=returns)
            returns *= has_both | is_one_way[block]

        parallel_map(partial(weigh, weights), runs(n, _BLOCK_POINTS))
        del weights  # to make room for the graph
        degrees = np.count_nonzero(edges, axis=1) + np.bincount(self.indices[is_one_way], None, n)
        indptr = np.append(0, degrees.cumsum()).astype(np.uint64)
        arrays = np.empty(indptr[-1], np.uint32), np.empty(indptr[-1])
        fill_edges(self.indices, edges, is_one_way, indptr.copy(), *arrays)
        return CSR(indptr, *arrays, np.zeros(n))


def mean_distances(distances: Floats, sizes: Indices | None = None) -> Floats:
    """The mean of each row, or of its first `sizes` where the rest is 0. It is never 0 itself."""
    means = np.einsum("ij->i", distances) / (distances.shape[1] if sizes is None else sizes)
    return np.asarray(np.maximum(means, means.max() * 1e-12 or 1))


def _mean_spacing(lengths: Floats) -> float:
    """The mean of j · log(dⱼ₊₁ / dⱼ), which is 1 / dimension (Levina and Bickel 2004)."""
    lengths = lengths[lengths[:, 0] > 0]
    spacings = np.arange(1, lengths.shape[1]) * np.diff(np.log(lengths))
    return float(spacings.mean()) if spacings.size else np.inf
