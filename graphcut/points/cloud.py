"""The distinct points of an input, and the graph that remembers them."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy.sparse import csr_array

from graphcut._kernels.csr import CSR, Flags, Indices
from graphcut._runtime.progress import announce
from graphcut._text.summary import counted
from graphcut.errors import GraphcutError
from graphcut.graph import Graph
from graphcut.io.read.points import Points, PointsLike
from graphcut.points.bridges import Links, bridges
from graphcut.points.features import MANY_COLUMNS, Treatment, fit_treatment
from graphcut.points.neighbourhoods import Neighbourhoods
from graphcut.points.neighbours import Neighbours, Space
from graphcut.points.reduction import (
    Reduction,
    common_length,
    fit_projection,
    row_lengths,
    unit_length,
)

_FEW_KINDS = 10
_SPARSE_SHARE = 0.05  # of the cells; pixels have more


@dataclass(eq=False)
class Cloud:
    """Each distinct row once: row i of the input is point `point_of[i]` of `space`.

    `first_row` leads back. The points' order depends on their coordinates alone.
    """

    space: Space
    point_of: Indices
    first_row: Indices
    treatment: Treatment | None = None
    reduction: Reduction | None = None
    notes: tuple[str, ...] = ()
    _found: Neighbours | None = field(default=None, repr=False)
    _neighbourhoods: dict[int, Neighbourhoods] = field(default_factory=dict, repr=False)
    _bridges: dict[bytes, Links] = field(default_factory=dict, repr=False)

    @classmethod
    def of(cls, points: Points, metric: str | None, scale: str, axes: int | None) -> "Cloud":
        """Rows with more than that many `axes` are reduced to them. `None` finds the number.

        Without a `metric`, wide rows that are sparse or of one length count by their direction.
        """
        if metric == "precomputed":
            point_of, first_row = _distinct(matrix := _distance_matrix(points))
            return cls(Space(matrix, metric).take(first_row), point_of, first_row)
        treatment = fit_treatment(points, scale)
        rows = treatment.apply(points)
        is_wide = not points.categories and rows.shape[1] >= MANY_COLUMNS
        if is_wide and axes != 0 and (treatment.factors == 1).all():
            rows = _sparse_if_mostly_zeros(rows)
        length = common_length(rows) if is_wide else None
        # The length of a row of word counts says how long the text is, not what it is about.
        are_directions = is_wide and (length is not None or not isinstance(rows, np.ndarray))
        by_direction = metric == "cosine" or (metric is None and are_directions)
        if by_direction and length is None:
            rows, length = unit_length(rows), 1.0
        n_empty = int(np.count_nonzero(row_lengths(rows) == 0)) if by_direction else 0
        point_of, first_row = _distinct(rows)
        notes = [*treatment.notes, *["rows compared by direction"] * (by_direction and not metric)]
        if projection := fit_projection(rows, first_row, axes):
            count = projection.axes.shape[1]
            notes.append(f"{rows.shape[1]:,} columns reduced to {count} principal axes")
        reduction = Reduction(length if by_direction else None, n_empty > 0, projection)
        if n_empty:
            notes.append(f"{counted(n_empty, 'empty row')}, near to no other")
        space = Space(reduction.apply(rows, first_row), metric or "euclidean")
        return cls(space, point_of, first_row, treatment, reduction, tuple(notes))

    def __len__(self) -> int:
        return len(self.first_row)

    @cached_property
    def copies(self) -> Any:
        """How many rows each point stands for."""
        return np.bincount(self.point_of)

    @property
    def has_few_kinds(self) -> bool:
        """Whether a few rows repeat, so that they are the clusters themselves."""
        return len(self) <= _FEW_KINDS and bool(np.median(self.copies) > 1)

    def neighbours(self, count: int) -> Neighbours:
        """At least the `count` nearest of each point, or all others. One search serves many."""
        count = min(count, len(self) - 1)
        if self._found is None or self._found.indices.shape[1] < count:
            announce("finding neighbours")
            self._found = self.space.neighbours(count)
        return self._found

    def neighbourhoods(self, count: int) -> Neighbourhoods:
        """Those of the `count` nearest, or of all others."""
        if (count := min(count, len(self) - 1)) not in self._neighbourhoods:
            indices, distances = self.neighbours(count)
            found = Neighbours(indices[:, :count], self.space.as_lengths(distances[:, :count]))
            self._neighbourhoods[count] = Neighbourhoods.of(found, self.copies)
        return self._neighbourhoods[count]

    def bridges(self, component: Indices) -> Links:
        """The shortest links between components. Graphs of several scales often share those."""
        if (key := component.tobytes()) not in self._bridges:
            self._bridges[key] = bridges(self.space, component)
        return self._bridges[key]

    def locate(self, source: PointsLike, count: int) -> Neighbours:
        """The input rows nearest to new points, or to new rows of precomputed distances."""
        if self.treatment is None or self.reduction is None:
            queries = np.asarray(source, float)[:, self.first_row]
        else:
            queries = self.reduction.apply_to_new(self.treatment.apply_to_new(source))
        indices, distances = self.space.nearest(queries, count)
        return Neighbours(self.first_row[indices], distances)


@dataclass(frozen=True, eq=False, repr=False, kw_only=True)
class PointGraph(Graph):
    """A similarity graph with a node per row. `core` joins the distinct points of its `cloud`.

    A graph that `is_default` may be swapped for a better one of the same points. `frame_index`
    is that of the pandas frame that held them.
    """

    cloud: Cloud
    core: CSR
    is_default: bool
    frame_index: Any = None

    def __post_init__(self) -> None:
        super().__post_init__()
        for array in self.core:
            array.setflags(write=False)

    @property
    def has_points(self) -> bool:
        return True

    def distinct(self) -> "PointGraph":
        """The graph that methods work on, in which duplicates cannot pass for a cluster."""
        names = self.names[self.cloud.first_row]
        return replace(self, csr=self.core, names=names, attributes={}, notes=(), frame_index=None)

    def subgraph(self, keep: Flags, *notes: str) -> Graph:
        plain = Graph(self.csr, self.names, self.notes, self.attributes, path=self.path)
        return plain.subgraph(keep, *notes)


def _sparse_if_mostly_zeros(rows: Any) -> Any:
    """Word counts are treated alike, however they are stored."""
    if not isinstance(rows, np.ndarray):
        return rows
    sample = rows[:: len(rows) // 100 + 1]
    return csr_array(rows, dtype=float) if (sample != 0).mean() < _SPARSE_SHARE else rows


def _distinct(rows: Any) -> tuple[Indices, Indices]:
    """Sorting along one slanted line brings equal rows together, and near ones fairly close."""
    slant = 1 + np.random.default_rng(0).random(rows.shape[1])
    keys = np.einsum("ij,j->i", rows, slant) if isinstance(rows, np.ndarray) else rows @ slant
    order = np.argsort(keys).astype(np.uint32)
    is_new = np.diff(keys[order], prepend=-np.inf) > 0
    tied = np.flatnonzero(~is_new)
    is_new[tied] = (rows[order[tied]] != rows[order[tied - 1]]).sum(axis=1) > 0
    point_of = np.empty_like(order)
    point_of[order] = np.cumsum(is_new) - 1
    return point_of, np.minimum.reduceat(order, np.flatnonzero(is_new))


def _distance_matrix(points: Points) -> Any:
    matrix = points.numbers
    if points.categories or not isinstance(matrix, np.ndarray) or len(matrix) != matrix.shape[1]:
        raise GraphcutError(
            "precomputed distances are a dense square matrix of numbers, but these have the shape "
            f"{matrix.shape}; scipy.spatial.distance.squareform unfolds a condensed one"
        )
    slack = 1e-6 * matrix.max()
    if not (matrix >= -slack).all() or matrix.diagonal().max() > slack:
        raise GraphcutError(
            "precomputed distances have no gaps, are never negative and are 0 on the diagonal; "
            "a matrix of similarities is a graph already, so pass it to partition"
        )
    return np.maximum(matrix + matrix.T, 0) / 2
