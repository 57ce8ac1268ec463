"""Dense algebra that gives one result with any number of threads."""

import sys
import threading
from functools import cache
from typing import Any

from graphcut._runtime.fork_hooks import hold_across_forks


@cache
def _libraries(with_scipy: bool) -> list[Any]:
    """Those loaded so far. The search is slow, so it is repeated only once SciPy adds its own."""
    import numpy  # noqa: F401  (loads the BLAS that is to be found)
    from threadpoolctl import ThreadpoolController

    return list(ThreadpoolController().select(user_api="blas").lib_controllers)


def _set_threads(library: Any, count: int) -> None:
    # threadpoolctl gives OpenBLAS's limit to the first thread that sets it, and ignores the others.
    # Going round that makes our limit hold in any thread, and keeps the user's own working.
    getattr(library, "_real_set_num_threads", library.set_num_threads)(count)


def _limit_is_per_thread(library: Any) -> bool:
    layer = getattr(library, "threading_layer", None)
    return library.internal_api == "mkl" or (library.internal_api, layer) == ("openblas", "openmp")


class _ThreadState(threading.local):
    def __init__(self) -> None:
        self.depth = 0
        self.former: dict[Any, int] = {}


class _SerialBlas:
    """Holds BLAS to one thread while any caller is inside.

    BLAS's own threads fight the pool, and make its sums depend on how many there are.
    """

    def __init__(self) -> None:
        self._lock, self._thread = threading.Lock(), _ThreadState()
        self._callers = 0
        self._former: dict[Any, int] = {}  # the limits that all threads share
        hold_across_forks(self._lock)

    @property
    def is_held(self) -> bool:
        """Whether this thread is inside."""
        return self._thread.depth > 0

    def __enter__(self) -> None:
        libraries = _libraries("scipy.linalg._fblas" in sys.modules)
        with self._lock:
            for library in libraries:
                if (count := library.num_threads or 1) > 1:
                    former = self._thread.former if _limit_is_per_thread(library) else self._former
                    former[library] = count
                    _set_threads(library, 1)
            self._callers += 1
            self._thread.depth += 1

    def __exit__(self, *exception: object) -> None:
        with self._lock:
            self._callers -= 1
            self._thread.depth -= 1
            if not self._thread.depth:
                _restore(self._thread.former)
            if not self._callers:
                _restore(self._former)


def _restore(former: dict[Any, int]) -> None:
    while former:
        library, count = former.popitem()
        # Any other number was set by the user in the meantime, and stays.
        if library.num_threads == 1:
            _set_threads(library, count)


serial_blas = _SerialBlas()
