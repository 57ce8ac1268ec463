"""What every reader of points yields, and what the user can say about the columns."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from numpy.typing import NDArray

# An array, a list of rows, a sparse matrix, a pandas or polars frame, an AnnData object, or a path.
PointsLike: TypeAlias = Any
Column: TypeAlias = str | int
Columns: TypeAlias = Column | Sequence[Column] | None


@dataclass(frozen=True, kw_only=True)
class Choice:
    """What the user says about the columns, each by its name or its number from 1."""

    columns: Columns = None
    ignore: Columns = None
    categorical: Columns = None
    id: Column | None = None
    truth: Column | None = None


@dataclass(frozen=True, eq=False)
class Points:
    """`numbers` has a column per name in `numeric`, with NaN in its gaps; it may be sparse.

    `categories` has the text of the other features, with "" in their gaps. The columns that are
    no features become `attributes`. A pandas frame leaves its `frame_index`.
    """

    numbers: Any
    numeric: Sequence[str]
    names: NDArray[Any]
    categories: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    attributes: Mapping[str, NDArray[Any]] = field(default_factory=dict)
    notes: tuple[str, ...] = ()
    path: str | None = None
    frame_index: Any = None
    has_one_unit: bool = False  # as principal components have, which must not be rescaled


def truth_column(truth: object) -> str | None:
    """The column that `truth` names, unless it is a file or the labels themselves."""
    return truth if isinstance(truth, str) and not os.path.isfile(truth) else None  # noqa: PTH113
