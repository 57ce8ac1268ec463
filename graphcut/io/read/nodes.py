"""Number the nodes that columns of ids name, in the sorted order of their names."""

from collections.abc import Callable, Sequence
from itertools import chain, compress
from typing import Any, cast

import numpy as np
import polars as pl
from numpy.typing import NDArray

from graphcut._kernels.csr import Indices
from graphcut._kernels.numbering import number_hashes
from graphcut._runtime.parallel import MIN_WORK_PER_THREAD, parallel_map
from graphcut.io.read.edges import object_array

Numbered = tuple[NDArray[Any], list[Indices]]
PLAIN_INTEGER = "(?:0|-?[1-9][0-9]{0,99})"  # an id that is the same as a number and as text
_CHECKED = 2**20  # rows at a time, which bounds the memory


def number_nodes(*columns: pl.Series) -> Numbered:
    """The distinct names, and each column as positions among them. No column has nulls."""
    if all(column.dtype.is_signed_integer() and column.dtype != pl.Int128 for column in columns):
        return _number_integers(columns)
    if all(column.dtype == pl.String for column in columns):
        return _number_sparse(columns)
    are_texts = [column.dtype == pl.String for column in columns]
    if any(are_texts) and all(c.dtype == pl.String or c.dtype.is_integer() for c in columns):
        return _number_mixed(columns, are_texts)
    return number_objects(*(column.to_list() for column in columns), unlike=str)


def _number_mixed(columns: Sequence[pl.Series], are_texts: list[bool]) -> Numbered:
    """Integers beside text stay integers, unless a column of text names some of them too."""
    names, positions = _number_sparse([column.cast(pl.String) for column in columns])
    in_text = np.zeros(len(names), bool)
    for found in compress(positions, are_texts):
        in_text[found] = True
    numbers = (found for found, is_text in zip(positions, are_texts, strict=True) if not is_text)
    if not any(in_text[found].any() for found in numbers):
        names = names.copy()
        names[~in_text] = object_array(list(map(int, names[~in_text])))
    return names, positions


def number_objects(*columns: list[Any], unlike: Callable[[Any], Any] = lambda name: 0) -> Numbered:
    """Names that cannot be compared are sorted by `unlike`; by default they keep their order."""
    names = list(dict.fromkeys(name for column in columns for name in column))
    try:
        names = sorted(names)
    except TypeError:
        names.sort(key=unlike)
    position = {name: index for index, name in enumerate(names)}.__getitem__
    return object_array(names), [np.fromiter(map(position, c), np.uint32, len(c)) for c in columns]


def number_texts(*columns: pl.Series, by_column: bool = False) -> Numbered:
    """Like `number_nodes`, for ids from text: integers if all are plainly written, else text.

    With `by_column`, a column of integers beside one of words stays so, as in a data frame.
    """
    texts = [column for column in columns if not column.dtype.is_integer()]
    if all(_are_spoilt_integers(text, len(texts) < len(columns)) for text in texts):
        return number_nodes(
            *(c if c.dtype.is_integer() else c.cast(float).cast(int) for c in columns)
        )
    if all(all_match(text, f"^{PLAIN_INTEGER}$") for text in texts):  # beyond 64 bits
        return number_objects(*(list(map(int, column)) for column in columns))
    by_column = by_column and len(texts) < len(columns) and not any(map(_holds_an_integer, texts))
    return number_nodes(*(column if by_column else column.cast(pl.String) for column in columns))


def lookalike_notes(names: pl.Series) -> list[str]:
    """Names are kept as typed, so point out those that look like slips."""
    are_words = names.cast(pl.Int64, strict=False).is_null()
    if 0 < are_words.sum() < len(names) / 10:
        return [f"most ids are numbers, but {names.filter(are_words)[0]!r} is a node too"]
    if (unusual := names.filter(names.str.contains(r"[^ -~]|^ | $"))).is_empty():
        return []
    usual = unusual.str.normalize("NFKC").str.strip_chars()
    lookalikes = unusual.filter((usual != unusual) & usual.is_in(names.implode()))
    return [
        f"{name!a} differs from another node only in spaces or accents" for name in lookalikes[:1]
    ]


def _holds_an_integer(cells: pl.Series) -> bool:
    return cells.cast(pl.Int64, strict=False).null_count() < len(cells)


def _are_spoilt_integers(cells: pl.Series, beside_integers: bool) -> bool:
    """pandas writes 1 as 1.0 in a column that once had a gap; R writes 100000 as 1e+05."""
    if beside_integers and all_match(cells, r"^[0-9]{1,15}\.0$"):
        return True
    plain_or_exponent = r"^(?:0|[1-9][0-9]{0,14}|[0-9](?:\.[0-9]+)?[eE]\+(?:0?[0-9]|1[0-4]))$"
    return all_match(cells, plain_or_exponent) and bool((cells.cast(float) % 1 == 0).all())


def all_match(cells: pl.Series, pattern: str) -> bool:
    return all(part.cast(pl.String).str.contains(pattern).all() for part in (cells[:9], cells))


def _number_integers(columns: tuple[pl.Series, ...]) -> Numbered:
    # Chunk by chunk, the temporary arrays stay in the cache.
    chunks = [[chunk.to_numpy() for chunk in column.get_chunks()] for column in columns]
    low = min(int(ids.min(initial=0)) for ids in chain(*chunks))
    high = max(int(ids.max(initial=0)) for ids in chain(*chunks))
    if low < 0 or high > 4 * sum(map(len, columns)) + 2**16:  # too sparse for a table
        return _number_sparse([column.cast(pl.Int64) for column in columns])
    used = np.zeros(high + 1, bool)

    def mark(column: list[NDArray[Any]]) -> None:
        for ids in column:
            used[ids] = True

    def look_up(column: list[NDArray[Any]]) -> Indices:
        found, start = np.empty(sum(map(len, column)), np.uint32), 0
        for ids in column:
            position.take(ids, out=found[start : (start := start + len(ids))], mode="clip")
        return found

    each = parallel_map if len(columns[0]) > MIN_WORK_PER_THREAD else map
    list(each(mark, chunks))
    position = used.cumsum(dtype=np.uint32)
    position -= np.uint32(1)
    return np.flatnonzero(used), list(each(look_up, chunks))


def _number_sparse(columns: Sequence[pl.Series], seed: int = 0) -> Numbered:
    """Tell the names apart by their hashes, which is faster. After a collision, start again."""
    cells = pl.concat(columns, rechunk=False)
    hashes = cells.hash(seed)
    room = 5 * cast(int, hashes.approx_n_unique()) // 4 + 16
    codes, firsts = np.empty(len(cells), np.uint32), np.empty(room, np.uint32)
    slots = np.zeros(2 ** (3 * room // 2).bit_length(), np.uint64)
    count = number_hashes(hashes.to_numpy(), slots, codes, firsts)
    del hashes, slots
    names = cells.gather(firsts[:count])
    if not all(
        names.gather(codes[at : at + _CHECKED]).equals(cells[at : at + _CHECKED])
        for at in range(0, len(cells), _CHECKED)
    ):
        return _number_sparse(columns, seed + 1)
    order, position = names.arg_sort().to_numpy(), np.empty(count, np.uint32)
    position[order] = np.arange(count, dtype=np.uint32)
    ends = np.cumsum(list(map(len, columns)))[:-1]
    return names.gather(order).to_numpy(), np.split(position[codes], ends)
