"""Time a call, and give up on one that takes too long.

The call runs in a thread, so it needs no pickling and no guard in the user's script.
"""

import ctypes
import threading
from collections.abc import Callable
from concurrent.futures import Future
from contextvars import copy_context
from typing import TypeVar

from graphcut._kernels.stopwatch import stopwatch
from graphcut.graph import Graph

Result = TypeVar("Result")

_POLL_SECONDS = 0.05
_SECONDS_TO_UNWIND = 1.0


class TimedOut(Exception):
    """A call was stopped at its time limit."""


def default_timeout(graph: Graph) -> float:
    """10 s, and as much again for each million edges after the first."""
    return max(10, round(graph.n_edges / 100_000))


def timed(call: Callable[[], Result], timeout: float) -> tuple[Result, float]:
    """The result of `call`, and its seconds without compilation."""
    outcome: Future[tuple[Result, float]] = Future()

    def work() -> None:
        try:
            began = watch.seconds
            outcome.set_result((call(), watch.seconds - began))
        except BaseException as error:
            outcome.set_exception(error)

    with stopwatch() as watch:
        worker = threading.Thread(target=copy_context().run, args=[work], daemon=True)
        worker.start()
        try:
            while not outcome.done():
                if watch.seconds > timeout:
                    raise TimedOut(f"stopped after {timeout:g} s")
                worker.join(_POLL_SECONDS)
        finally:
            if not outcome.done():
                _stop(worker)
    return outcome.result()


def _stop(worker: threading.Thread) -> None:
    """Raise SystemExit in the thread. One that is deep in compiled code ends when it comes out."""
    ident = ctypes.c_ulong(worker.ident or 0)
    ctypes.pythonapi.PyThreadState_SetAsyncExc(ident, ctypes.py_object(SystemExit))
    worker.join(_SECONDS_TO_UNWIND)
