"""Columns of any kind and scale, as coordinates in which distances make sense."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import compress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphcut._kernels.csr import Flags, Floats
from graphcut._text.summary import counted
from graphcut.errors import GraphcutError
from graphcut.io.read.point_sources import as_points
from graphcut.io.read.points import Choice, Points, PointsLike

SCALES = ("auto", "range", "standard", "none")
MAX_LEVELS = 100

# Nobody measures this many things by hand: such columns are words, pixels or a model's output.
MANY_COLUMNS = 40

# Spreads within this factor are alike. Up to three columns may be positions, which differ more.
_LIKE_SPREAD, _MAX_MAP_AXES, _LIKE_SPREAD_ON_MAP = 2, 3, 10
# No few columns rule the distances where the variance is worth this many equal ones.
_EVEN_COLUMNS = 20
_WILD_RANGE = 30
_SAMPLE_ROWS, _GLANCE_CELLS = 10_000, 200_000
_SHOWN_NAMES = 40


@dataclass(frozen=True, eq=False)
class Treatment:
    """What is done to each column. It is fitted once, and then serves new rows too."""

    numeric: Sequence[str]
    fills: Floats
    factors: Floats  # 0 drops a column
    levels: Mapping[str, list[str]]
    height: float  # of a one-hot column
    notes: tuple[str, ...] = ()

    def apply(self, points: Points) -> Any:
        """A row of coordinates per point. A sparse matrix stays as it is."""
        if not isinstance(points.numbers, np.ndarray):
            return points.numbers
        if not self.levels and (self.factors == 1).all() and not np.isnan(points.numbers.sum()):
            return points.numbers
        kept = self.factors != 0
        numbers = points.numbers.compress(kept, axis=1)
        np.copyto(numbers, self.fills[kept], where=np.isnan(numbers))
        numbers *= self.factors[kept]
        flags = [_one_hot(points.categories[name], self.levels[name]) for name in self.levels]
        if flags:
            return np.hstack([numbers, *(self.height * columns for columns in flags)])
        return numbers if kept.any() else np.zeros((len(numbers), 1))

    def apply_to_new(self, source: PointsLike) -> Any:
        """The coordinates of other rows with the same columns."""
        choice = Choice()
        if self.levels or hasattr(source, "columns"):
            choice = Choice(columns=[*self.numeric, *self.levels], categorical=list(self.levels))
        points = as_points(source, choice, {})
        if self.numeric and points.numbers.shape[1] != len(self.numeric):
            raise GraphcutError(
                f"the new points have {points.numbers.shape[1]} numeric columns, "
                f"not {len(self.numeric)}; give them the columns of the first"
            )
        return self.apply(points)


def fit_treatment(points: Points, scale: str) -> Treatment:
    """Fill gaps with the median, drop constant columns, rescale, and encode categories."""
    numbers = points.numbers
    if not isinstance(numbers, np.ndarray):
        if scale not in ("auto", "none"):
            raise GraphcutError("a sparse matrix is never rescaled; leave scale out")
        return Treatment((), np.empty(0), np.empty(0), {}, 0.0)
    gaps, fills = np.zeros(numbers.shape[1], int), np.zeros(numbers.shape[1])
    for column in np.flatnonzero(np.isnan(numbers.sum(axis=0))):
        gaps[column] = np.isnan(numbers[:, column]).sum()
        fills[column] = np.nanmedian(numbers[:, column]) if gaps[column] < len(numbers) else 0
    ranges = np.fmax.reduce(numbers).astype(float) - np.fmin.reduce(numbers)
    varies = ranges > 0

    def sample_of(size: int) -> Floats:
        sample = numbers[:: len(numbers) // size + 1, varies].astype(float)
        return np.where(np.isnan(sample), fills[varies], sample)

    levels = {name: _commonest(cells) for name, cells in points.categories.items()}
    glance = min(_GLANCE_CELLS // max(len(gaps), 1) + 100, _SAMPLE_ROWS)
    if scale == "auto" and not levels and varies.any() and _are_of_one_kind(sample_of(glance)):
        scale = "none"

    # Products of coordinates see a constant column, so unscaled data keep theirs.
    factors, height = np.ones(len(gaps)) if scale == "none" else np.zeros(len(gaps)), 0.0
    if scale != "none" or levels:
        sample, spans = sample_of(_SAMPLE_ROWS), ranges[varies]
        if scale == "auto":
            sample, spans = _without_wild_cells(sample, spans)
        if scale != "none" and varies.any():
            factors[varies] = _factors(sample, spans, scale)
        height = (_typical_spread(sample * factors[varies]) or 1.0) / np.sqrt(2)
    notes = _notes(points, varies, gaps, levels, scale)
    return Treatment(points.numeric, fills, factors, levels, height, notes)


def _without_wild_cells(sample: Floats, ranges: Floats) -> tuple[Floats, Floats]:
    """A stray 99999 must not set its column's range, which would flatten all other values."""
    if (n := len(sample)) < 20:
        return sample, ranges
    tail = 1 + n // 100
    low, first, third, high = np.sort(sample, axis=0)[[tail, n // 4, -1 - n // 4, -1 - tail]]
    wild = (first < third) & (ranges > _WILD_RANGE * (high - low))
    return np.where(wild, sample.clip(low, high), sample), np.where(wild, high - low, ranges)


def _are_of_one_kind(sample: Floats) -> bool:
    """Whether the columns share a unit, so that rescaling each would only distort the distances."""
    n_columns, variances = sample.shape[1], sample.var(axis=0)
    if n_columns >= MANY_COLUMNS and variances.sum() >= _EVEN_COLUMNS * _heavy_mean(variances):
        return True
    if n_columns <= _MAX_MAP_AXES:
        spreads = _without_wild_cells(sample, np.ptp(sample, axis=0))[0].std(axis=0)
        return bool(spreads.max() <= _LIKE_SPREAD_ON_MAP * spreads.min())
    # Deciles pass over a small, distant cluster, which rescaling would pull in.
    spreads = np.ptp(np.quantile(sample, [0.1, 0.9], axis=0), axis=0)
    is_alike = 0 < spreads.max() <= _LIKE_SPREAD * spreads.min()
    return bool(is_alike or _are_principal_components(sample, variances))


def _heavy_mean(values: Floats) -> float:
    """The mean in which each value counts by its own size."""
    return float(np.average(values, weights=values / values.max())) if values.any() else np.inf


def _are_principal_components(sample: Floats, variances: Floats) -> bool:
    """Those are centred, uncorrelated and fall in variance; roughly so, in a part of the rows."""
    if not variances.all():
        return False
    offsets = np.abs(sample.mean(axis=0)) / np.sqrt(variances)
    leading = sample[:, :MANY_COLUMNS]
    correlations = np.abs(np.corrcoef(leading.T))[np.triu_indices(leading.shape[1], 1)]
    ranks = np.argsort(np.argsort(variances))
    trend = np.asarray(np.corrcoef(np.arange(len(ranks)), ranks))[0, 1]
    return bool(np.median(offsets) < 0.5 and correlations.mean() < 0.25 and trend < -0.75)


def _factors(sample: Floats, ranges: Floats, scale: str) -> Floats:
    if scale == "standard":
        spreads = sample.std(axis=0)
        return 1 / np.where(spreads > 0, spreads, ranges)
    if scale == "range":
        return 1 / ranges
    # A column of few values must not tear the points into layers, so its step is capped.
    steps = np.diff(np.sort(sample / ranges, axis=0), axis=0)
    smallest = steps.min(axis=0, where=steps > 0, initial=1)
    factors: Floats = np.minimum(1, (_typical_spread(sample / ranges) or 1) / smallest) / ranges
    return factors


def _typical_spread(sample: Floats) -> float:
    return float(np.sqrt(sample.var(axis=0).mean())) if sample.size else 0.0


def _commonest(cells: NDArray[Any]) -> list[str]:
    levels, counts = np.unique(cells.astype(np.dtypes.StringDType()), return_counts=True)
    return list(levels[np.argsort(-counts, kind="stable")[:MAX_LEVELS]].tolist())


def _one_hot(cells: NDArray[Any], levels: list[str]) -> Flags:
    number = {level: at for at, level in enumerate(levels)}
    codes = np.array([number.get(cell, -1) for cell in cells.tolist()])
    flags: Flags = codes[:, None] == np.arange(len(levels))
    return flags


def _notes(
    points: Points, varies: Flags, gaps: NDArray[Any], levels: Mapping[str, list[str]], scale: str
) -> tuple[str, ...]:
    how = {"none": "as they are", "standard": "standardised"}.get(scale, "rescaled")
    filled = gaps * varies
    groups = {
        f"numbers, {how}": list(compress(points.numeric, varies)),
        f"{counted(int(filled.sum()), 'gap')} filled with the median": list(
            compress(points.numeric, filled)
        ),
        "categories, one-hot": list(levels),
        "left out (constant)": list(compress(points.numeric, ~varies)),
    }
    return tuple(f"{title}: {_some(names)}" for title, names in groups.items() if names)


def _some(names: list[str]) -> str:
    if len(names) > _SHOWN_NAMES:
        return f"{len(names):,} columns, from {names[0]!r} to {names[-1]!r}"
    return ", ".join(map(repr, names))
