"""Edges from columns of ids and weights in memory, as lists or arrays."""

from array import array
from contextlib import suppress
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from graphcut._kernels.csr import Floats
from graphcut._runtime.forks import uses_polars
from graphcut.errors import GraphcutError
from graphcut.io.read.edges import Edges
from graphcut.io.read.nodes import Numbered, number_nodes, number_objects
from graphcut.io.read.options import ReadOptions
from graphcut.io.read.sides import UNNAMED, between_sides

Column = list[Any] | NDArray[Any]


def third_as_weights(values: Column, where: str) -> Floats:
    try:
        return np.array(values, np.float64).reshape(len(values))
    except (TypeError, ValueError, OverflowError) as error:
        raise GraphcutError(
            f"{where}: the third value of an edge is its weight ({error}); fix it, or ignore the "
            "weights (weight=None, --weight none)"
        ) from None


def column_edges(first: Column, second: Column, options: ReadOptions) -> Edges:
    """Edges between the ids in two columns, numbered as those of a data frame are."""
    if not options.bipartite:
        names, (sources, targets) = _numbered(first, second)
        return Edges(names, sources, targets)
    (rows, (sources,)), (columns, (targets,)) = _numbered(first), _numbered(second)
    return between_sides(rows, columns, sources, targets, UNNAMED)


def _numbered(*columns: Column) -> Numbered:
    if all(isinstance(at, np.ndarray) and np.can_cast(at.dtype, np.int64) for at in columns):
        return _number_plain(pl.Int64, *(np.ascontiguousarray(at, np.int64) for at in columns))
    lists = [at.tolist() if isinstance(at, np.ndarray) else at for at in columns]
    with suppress(TypeError, OverflowError):  # `array` takes only integers, and is the quickest
        return _number_plain(pl.Int64, *(np.frombuffer(array("q", at), np.int64) for at in lists))
    if all(set(map(type, ids)) == {str} for ids in lists):
        with suppress(UnicodeError):
            return _number_plain(pl.String, *lists)
    try:
        names, places = number_objects(*lists)
    except TypeError as error:
        raise GraphcutError(
            f"a node must be hashable ({error}); name it by a number or text"
        ) from None
    if any(name is None or (isinstance(name, float) and name != name) for name in names):
        raise GraphcutError("an edge has None or NaN for an end; fill it in, or remove that edge")
    return names, places


@uses_polars
def _number_plain(dtype: Any, *columns: Any) -> Numbered:
    return number_nodes(*(pl.Series(column, dtype=dtype) for column in columns))
