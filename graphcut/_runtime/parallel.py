"""Threads for kernels that release the GIL.

Numba's own `parallel=True` aborts under concurrent callers and after a fork; a plain pool does
neither. Callers keep results independent of how many threads share the work.
"""

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, nullcontext, suppress
from contextvars import ContextVar, copy_context
from functools import cache
from itertools import pairwise
from typing import Any, TypeVar

import numpy as np
from numpy.typing import NDArray

from graphcut._runtime.blas import serial_blas
from graphcut._runtime.fork_hooks import at_fork
from graphcut.errors import require_integer

Item = TypeVar("Item")
Result = TypeVar("Result")

# Below this many array entries, waking a thread costs more than it saves.
MIN_WORK_PER_THREAD = 60_000
# Below this many arcs a run is mostly Python, so parallel runs would only queue for the GIL.
MIN_ARCS_FOR_THREADS = 30_000
# A sweep returns to Python after about this many arcs, so that Ctrl-C is heard.
ARCS_PER_CALL = 20_000_000
# NumPy works on this many nodes for long enough that threads seldom queue for the GIL.
BLOCK_NODES = 1 << 17

_limit: ContextVar[int | None] = ContextVar("thread_limit", default=None)


def thread_count() -> int:
    """The cores that this process may use, under the caller's cap."""
    limit = _limit.get()
    return 1 if limit == 1 else min(_cores(), limit or _cores())


@cache
def _cores() -> int:
    """Those that the affinity and a container's quota allow."""
    from joblib import cpu_count  # slow to import, and one thread needs no count

    return int(cpu_count())


@contextmanager
def limit_threads(threads: int | None) -> Iterator[None]:
    """Cap the threads of the enclosed work. `None` leaves the cap as it is."""
    token = _limit.set(_limit.get() if threads is None else require_integer("threads", threads, 1))
    try:
        yield
    finally:
        _limit.reset(token)


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(_cores(), thread_name_prefix="graphcut")


at_fork(after_in_child=_pool.cache_clear)
at_fork(after_in_child=_cores.cache_clear)


def parallel_map(function: Callable[[Item], Result], items: Iterable[Item]) -> list[Result]:
    """`[function(item) for item in items]`, shared between the caller and the pool."""
    items = list(items)
    if len(items) <= 1 or (threads := thread_count()) == 1:
        return list(map(function, items))
    waiting, workers = deque(enumerate(items)), min(threads, len(items))
    results: list[Any] = [None] * len(waiting)
    blas = serial_blas if serial_blas.is_held else nullcontext()  # MKL's limit is per thread

    def take() -> tuple[int, Item] | None:
        with suppress(IndexError):
            return waiting.popleft()
        return None

    def work() -> None:
        try:
            with limit_threads(threads // workers), blas:
                for position, item in iter(take, None):
                    results[position] = function(item)
        finally:
            waiting.clear()  # after an error or Ctrl-C, nobody starts another item

    helpers = [_pool().submit(copy_context().run, work) for _ in range(workers - 1)]
    work()
    for helper in helpers:
        # Never wait for a helper that has not started: the pool may be busy with our own caller.
        if not helper.cancel():
            helper.result()
    return results


def runs(count: int, length: int) -> list[slice]:
    """`count` items in consecutive runs of that `length`, whatever the number of threads."""
    return [slice(start, start + length) for start in range(0, count, length)]


def in_blocks(function: Callable[[slice], Result], count: int) -> list[Result]:
    """`function` for each block of `count` nodes. The blocks do not depend on the threads."""
    if count <= BLOCK_NODES:
        return [function(slice(0, count))]
    return parallel_map(function, runs(count, BLOCK_NODES))


def gathered(values: NDArray[Any], places: NDArray[Any]) -> NDArray[Any]:
    """`values[places]`, on all threads."""
    if len(places) <= BLOCK_NODES:
        return values.take(places)
    result = np.empty(len(places), values.dtype)
    in_blocks(lambda at: np.copyto(result[at], values.take(places[at])), len(places))
    return result


def even_ranges(offsets: NDArray[np.uint64], most: int | None = None) -> list[tuple[int, int]]:
    """Ranges of like work, one per thread or `most`. `offsets` counts the work before each row."""
    rows, work = len(offsets) - 1, int(offsets[-1])
    if work < 2 * MIN_WORK_PER_THREAD:
        return [(0, rows)]
    shares = min(most or thread_count(), work // MIN_WORK_PER_THREAD)
    marks = np.arange(1, shares, dtype=np.uint64) * np.uint64(work // shares)
    return list(pairwise(sorted({0, *np.searchsorted(offsets, marks).tolist(), rows})))
