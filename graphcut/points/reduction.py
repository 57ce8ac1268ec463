"""Wide rows as directions, and along their leading principal axes."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy.sparse import csr_array, hstack

from graphcut._kernels.csr import Floats, Indices, Integers
from graphcut._kernels.nearest import Singles, gather_offsets
from graphcut._runtime.blas import serial_blas
from graphcut._runtime.parallel import parallel_map, runs
from graphcut.graph.adjacency import quotients

# Fewer axes lose fine classes. More bring back the noise of rare words, and slow the search.
_USUAL_AXES, _FEWEST_AXES = 64, 16
_ENOUGH_VARIANCE, _HELD_OUT_ROWS = 0.45, 200
# Axes are noise within this share of the mean variance of all that were left out. The others must
# exceed that by this many times as much.
_NOISE_MARGIN, _CLEAR = 0.1, 5
# Axes that have not converged keep a trace of every rare word, which serves text better.
_DENSE_POWER_STEPS, _SPARSE_POWER_STEPS = 2, 1
_SAMPLE_ROWS_PER_AXIS = 30
_REMOTE = 1e8  # offsets are cut off here, so that their squares do not overflow
_BLOCK_ROWS = 256
_ROUNDING = 1e-14  # of the squares of single-precision numbers
_SAME_LENGTH, _ROWS_FOR_LENGTH = 0.1, 200  # leaves room for rounding


@dataclass(frozen=True, eq=False)
class Projection:
    """The coordinates of a row are its offset from `centre` along the `axes`.

    A sparse matrix is not centred, as in latent semantic analysis. Only its used `columns` count.
    """

    axes: Singles
    centre: Floats | None = None
    unit: float = 1.0  # keeps the offsets within the range of single precision
    columns: Integers | None = None

    @classmethod
    def fit(cls, rows: Any, members: Indices, count: int) -> "Projection":
        """About the `count` leading axes of the `members`, in order, by subspace iteration."""
        no_axes = np.empty((0, 0), np.float32)
        if isinstance(rows, np.ndarray):
            members = members[:: max(len(members) // (_SAMPLE_ROWS_PER_AXIS * count), 1)].copy()
            few = rows.take(members[:: len(members) // 16 + 1], 0).astype(float)
            centre, steps = np.median(few, axis=0), _DENSE_POWER_STEPS
            frame = cls(no_axes, centre, unit=float(np.abs(few - centre).max()) or 1.0)
        else:
            frame = cls(no_axes, columns=np.flatnonzero(np.bincount(rows.indices)))
            steps = _SPARSE_POWER_STEPS
        sample = frame._offsets(rows, members)
        # On unit rows, a few remote ones cannot claim the axes (Locantore et al. 1999).
        weights = quotients(1.0, row_lengths(sample))[:, None].astype(sample.dtype)
        axes = np.random.default_rng(0).random((sample.shape[1], count), np.float32) - 0.5
        with serial_blas:
            for _ in range(steps):
                axes = _orthonormal(sample.T @ (sample @ axes * weights * weights))
        return replace(frame, axes=axes)

    def variances(self, rows: Any, members: Indices) -> Floats:
        """The share of these dense rows' variance along each axis."""
        offsets = self._offsets(rows, members)
        with serial_blas:
            coordinates = unit_length(offsets - offsets.mean(axis=0)) @ self.axes
        return np.asarray((coordinates**2).mean(axis=0))

    def apply(self, rows: Any, members: Indices) -> Floats:
        coordinates = self._offsets(rows, members) @ self.axes
        return np.asarray(np.multiply(coordinates, self.unit, dtype=self.dtype))

    @property
    def dtype(self) -> type:
        """Single precision holds all digits of the coordinates, but not every size."""
        return np.float32 if 1 / _REMOTE < self.unit < _REMOTE else np.float64

    def _offsets(self, rows: Any, members: Indices) -> Any:
        if self.centre is None:
            return rows[members][:, self.columns]
        if not isinstance(rows, np.ndarray):
            rows, members = rows[members].toarray(), np.arange(len(members), dtype=np.uint32)
        offsets = np.empty((len(members), len(self.centre)), np.float32)
        gather_offsets(rows, members, self.centre, 1 / self.unit, offsets)
        return offsets.clip(-_REMOTE, _REMOTE, out=offsets)


def _orthonormal(columns: Any) -> Singles:
    """Their singular vectors, strongest first. On tall matrices this is ten times as fast as QR."""
    columns = columns.astype(float, copy=False)
    negated, rotation = np.linalg.eigh(-(columns.T @ columns))
    squares = np.maximum(-negated, -negated[0] * _ROUNDING or 1)
    return np.asarray(columns @ (rotation / np.sqrt(squares)), np.float32)


def fit_projection(rows: Any, members: Indices, count: int | None) -> Projection | None:
    """The projection on `count` axes, or `None` if that is no fewer. `None` finds the count."""
    if count is None:
        if isinstance(rows, np.ndarray):
            return _fit_enough(rows, members)
        count = _USUAL_AXES
    reduces = 0 < count < min(rows.shape[1], len(members))
    return Projection.fit(rows, members, count) if reduces else None


def _fit_enough(rows: Floats, members: Indices) -> Projection | None:
    """The projection on as many axes as dense rows need, or `None` if they need all.

    Rows that are held out show whether the usual number loses too much, or is mostly noise.
    """
    n, n_columns, count = len(members), rows.shape[1], _USUAL_AXES
    is_held_out = np.arange(n) % max(n // _HELD_OUT_ROWS, 8) == 0
    while count < min(n_columns, n // 2):
        projection = Projection.fit(rows, members[~is_held_out], count)
        shares = projection.variances(rows, members[is_held_out])
        noise = (1 - shares.sum()) / (n_columns - count)
        needed = _axes_above_noise(shares, noise) if count == _USUAL_AXES else count
        if needed < count or shares.sum() >= _ENOUGH_VARIANCE:
            return replace(projection, axes=projection.axes[:, :needed].copy())
        count *= 2
    return None


def _axes_above_noise(shares: Floats, noise: float) -> int:
    """How many axes to keep. Some go only where they are noise, and the others clearly are not."""
    needed, excess = len(shares), shares - noise
    # A faint signal on many axes looks like noise, so some axis must hold twice as much.
    while needed > _FEWEST_AXES and excess.max() > noise:
        first, second = excess[: needed // 2].sum(), excess[needed // 2 :]
        if second.mean() > _NOISE_MARGIN * noise or first < _CLEAR * max(second.sum(), noise / 2):
            break
        needed //= 2
    return needed


@dataclass(frozen=True, eq=False)
class Reduction:
    """What is done to whole rows. It is fitted once, and then serves new rows too.

    An empty row has no direction. It gets an axis of its own, at right angles to all other rows,
    since at the origin it would be everyone's nearest neighbour.
    """

    length: float | None  # where only the direction counts, the length that all rows come with
    axis_for_empty: bool
    projection: Projection | None = None

    def apply(self, rows: Any, members: Indices) -> Any:
        """The coordinates of the `members` of some rows. Directions get the length 1."""
        if self.projection is None:
            coordinates = take_rows(rows, members)
            coordinates = unit_length(coordinates) if self.length else coordinates
        else:
            coordinates = self._projected(self.projection, rows, members)
        if not self.axis_for_empty:
            return coordinates
        is_empty = (row_lengths(rows) == 0)[members, None]
        if isinstance(coordinates, np.ndarray):
            return np.hstack([coordinates * ~is_empty, is_empty])
        return hstack([coordinates, csr_array(is_empty)], format="csr")

    def apply_to_new(self, rows: Any) -> Any:
        """The coordinates of rows of any length."""
        everyone = np.arange(rows.shape[0], dtype=np.uint32)
        return self.apply(unit_length(rows) * self.length if self.length else rows, everyone)

    def _projected(self, projection: Projection, rows: Any, members: Indices) -> Floats:
        coordinates: Floats = np.empty((len(members), projection.axes.shape[1]), projection.dtype)

        def fill(block: slice) -> None:
            projected = projection.apply(rows, members[block])
            coordinates[block] = unit_length(projected) if self.length else projected

        # A sparse matrix is indexed slowly, but takes little room.
        length = _BLOCK_ROWS if isinstance(rows, np.ndarray) else 64 * _BLOCK_ROWS
        with serial_blas:
            parallel_map(fill, runs(len(members), length))
        return coordinates


def take_rows(rows: Any, members: Any) -> Any:
    return rows.take(members, 0) if isinstance(rows, np.ndarray) else rows[members]


def row_lengths(rows: Any) -> Floats:
    if isinstance(rows, np.ndarray):
        return np.asarray(np.sqrt(np.einsum("ij,ij->i", rows, rows)))
    return np.asarray(np.sqrt((rows**2).sum(axis=1)))


def unit_length(rows: Any) -> Any:
    """Each row over its length. Empty rows stay."""
    lengths = row_lengths(rows)
    if isinstance(rows, np.ndarray):
        return rows / np.where(lengths > 0, lengths, 1)[:, None]
    return (rows * quotients(1.0, lengths)[:, None]).tocsr()


def common_length(rows: Any) -> float | None:
    """The one length of all dense rows that are not empty, as embeddings have."""
    if not isinstance(rows, np.ndarray):
        return None
    sample = rows[:: len(rows) // _ROWS_FOR_LENGTH + 1].astype(float)
    is_full = (lengths := row_lengths(sample)) > 0
    if is_full.sum() < 2:
        return None
    # Any other rows differ in length by about the spread of a column, even far from the origin.
    spread = np.sqrt(sample[is_full].var(axis=0).mean())
    return (
        float(lengths[is_full].mean()) if lengths[is_full].std() < _SAME_LENGTH * spread else None
    )
