"""The attributes of a file's nodes or edges, a column each. Values are made only on demand."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphcut._kernels.csr import Floats
from graphcut.io.read.edges import object_array
from graphcut.io.read.formats.numbered import scanned_numbers

Record = dict[str, Any]

_SAMPLED = 20


@dataclass
class Column(ABC):
    """The values that some `rows` have. Where columns share a name, the last value counts."""

    name: str
    rows: NDArray[Any]
    # Whether a row's several numbers are parts of one weight.
    adds_up: bool = field(default=False, kw_only=True)

    @abstractmethod
    def values(self) -> list[Any]:
        """One per row; `None` is no value."""

    @abstractmethod
    def numbers(self) -> Floats:
        """The values that are plainly numbers, and NaN for the others."""

    @abstractmethod
    def sample(self) -> list[Any]:
        """The first few values."""


@dataclass
class RecordColumn(Column):
    """One key of some dicts."""

    records: Sequence[Record]

    def values(self) -> list[Any]:
        return [record.get(self.name) for record in self.records]

    def numbers(self) -> Floats:
        with suppress(TypeError, ValueError, OverflowError):
            return np.fromiter(self.values(), np.float64, len(self.rows))
        return np.full(len(self.rows), np.nan)

    def sample(self) -> list[Any]:
        values = (record.get(self.name) for record in self.records)
        return list(islice((value for value in values if value is not None), _SAMPLED))


@dataclass
class TextColumn(Column):
    """Texts with a NUL after each, and the function that makes values of such texts."""

    raw: bytes
    convert: Callable[[bytes], list[Any]]

    def values(self) -> list[Any]:
        return self.convert(self.raw)

    def numbers(self) -> Floats:
        values, indptr, _ = scanned_numbers(self.raw, 0)
        is_plain = indptr[1:] - indptr[:-1] == 1
        if is_plain.all():
            return values
        return np.where(is_plain, np.append(values, np.nan)[indptr[:-1]], np.nan)

    def sample(self) -> list[Any]:
        return self.convert(self.raw[: self.raw.find(0, 10 * _SAMPLED) + 1 or None])


@dataclass
class DefaultColumn(Column):
    """One value for all rows."""

    value: Any

    def values(self) -> list[Any]:
        return [self.value] * len(self.rows)

    def numbers(self) -> Floats:
        is_number = type(self.value) in (int, float)
        return np.full(len(self.rows), float(str(self.value)) if is_number else np.nan)

    def sample(self) -> list[Any]:
        return [self.value]


@dataclass
class Records:
    """A dict per row, made only if someone asks."""

    columns: list[Column]
    count: int

    def __iter__(self) -> Iterator[Record]:
        records: list[Record] = [{} for _ in range(self.count)]
        for column in self.columns:
            for row, value in zip(column.rows.tolist(), column.values(), strict=True):
                if value is not None:
                    records[row][column.name] = value
        return iter(records)


def attribute_arrays(
    columns: Sequence[Column], positions: NDArray[Any], count: int
) -> dict[str, NDArray[Any]]:
    """An array per name, in which each row's value stands at its position, and else `None`."""
    arrays: dict[str, NDArray[Any]] = {}
    for column in columns:
        values = object_array(column.values())
        is_given = np.not_equal(values, np.array(None))
        if is_given.any():
            if column.name not in arrays:
                arrays[column.name] = np.full(count, None)
            arrays[column.name][positions[column.rows[is_given]]] = values[is_given]
    return arrays
