"""Unfinished files, which go when the process is interrupted or told to end."""

import atexit
import os
import signal
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress

from graphcut._runtime.fork_hooks import at_fork

# By default these end a process with no `finally` run. Windows has no SIGHUP.
ENDING_SIGNALS = [number for number in signal.Signals if number.name in ("SIGTERM", "SIGHUP")]

_drafts: set[os.PathLike[str]] = set()
at_fork(after_in_child=_drafts.clear)


# Daemon threads are stopped at exit without running their `finally`.
@atexit.register
def remove_drafts() -> None:
    """Remove the unfinished files of every thread."""
    for path in _drafts.copy():
        _remove(path)


@contextmanager
def removed_afterwards(path: os.PathLike[str]) -> Iterator[None]:
    """Leave no file at `path`, however the block ends.

    Only the main thread can catch signals. One that the program handles or ignores stays its own.
    """
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():
            for number in ENDING_SIGNALS:
                if signal.getsignal(number) == signal.SIG_DFL:
                    stack.callback(signal.signal, number, signal.SIG_DFL)
                    signal.signal(number, _end)
        stack.callback(_remove, path)
        _drafts.add(path)
        yield


def _remove(path: os.PathLike[str]) -> None:
    with suppress(OSError):
        os.unlink(path)  # noqa: PTH108  (pathlib would slow the start of the command)
    _drafts.discard(path)


def _end(number: int, _: object) -> None:
    remove_drafts()
    signal.signal(number, signal.SIG_DFL)
    signal.raise_signal(number)
    os._exit(128 + number)  # the first process of a container survives its own signal
