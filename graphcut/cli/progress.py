"""The line on a terminal that says what long work is doing."""

import sys
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING

from graphcut._runtime.progress import watching

if TYPE_CHECKING:
    from rich.live import Live
    from rich.spinner import Spinner


class StatusLine:
    """The latest announcement and the time so far, on standard error, after the first second."""

    def __init__(self) -> None:
        self._spinner: Spinner | None = None
        self._live: Live | None = None
        self._lock = threading.Lock()

    @contextmanager
    def running(self) -> Iterator[None]:
        """Follow the enclosed work, if a terminal is there to show it."""
        if not sys.stderr.isatty():
            yield
            return
        try:
            with watching(self._paint):
                yield
        finally:
            self.erase()

    @contextmanager
    def hidden(self) -> Iterator[None]:
        """Take the line off the screen while something else is printed."""
        with self._lock:
            self.erase()
            yield

    def erase(self) -> None:
        """Wipe the line and bring the cursor back."""
        live, self._live = self._live, None
        if live:
            live.stop()

    def _paint(self, status: str) -> None:
        from rich.console import Console
        from rich.live import Live
        from rich.spinner import Spinner
        from rich.text import Text

        with self._lock:
            self._spinner = spinner = self._spinner or Spinner("line")
            spinner.update(text=Text(status))
            self._live = live = self._live or Live(
                spinner,
                console=Console(stderr=True),
                auto_refresh=False,
                transient=True,
                redirect_stdout=False,
                redirect_stderr=False,
            )
            live.start()
            live.refresh()


status_line = StatusLine()
