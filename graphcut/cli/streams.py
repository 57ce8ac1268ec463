"""Standard streams that may be closed, full, or in an encoding that lacks the nodes' names."""

import os
import sys
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def standard_streams() -> Iterator[None]:
    """Set the streams up for the one command of this process."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, os.fdopen(os.open(os.devnull, os.O_RDWR), mode, closefd=False))
    # Always with a buffer: without one, Python overlooks a write that only partly succeeds.
    encoding = sys.stdout.encoding if sys.stdout.isatty() else "utf-8"
    sys.stdout = os.fdopen(os.dup(1), "w", encoding=encoding, errors="backslashreplace")
    sys.stderr = os.fdopen(os.dup(2), "w", 1, sys.stderr.encoding, "backslashreplace")
    streams = sys.stdout, sys.stderr
    try:
        yield
    finally:
        for stream in streams:
            try:
                stream.flush()
            except OSError:  # it would fail once more at exit, with a trace and status 120
                os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())


@contextmanager
def silent_children() -> Iterator[None]:
    """Processes that start in here get no standard error. Ours has a descriptor of its own.

    One that is still starting when Ctrl-C ends it, or its parent, would print a traceback.
    """
    with open(os.dup(2), "wb") as former, open(os.devnull, "wb") as nowhere:  # noqa: PTH123
        os.dup2(nowhere.fileno(), 2)
        try:
            yield
        finally:
            os.dup2(former.fileno(), 2)
