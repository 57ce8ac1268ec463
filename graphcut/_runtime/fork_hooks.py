"""What a process does around a fork, on the systems that have one."""

import os
from collections.abc import Callable
from typing import Any


def at_fork(**hooks: Callable[[], object]) -> None:
    """`os.register_at_fork`, which Windows lacks."""
    if hasattr(os, "register_at_fork"):
        os.register_at_fork(**hooks)


def hold_across_forks(lock: Any) -> None:
    """Make a fork wait for `lock`, so that no child inherits it from a thread that is gone."""
    at_fork(before=lock.acquire, after_in_parent=lock.release, after_in_child=lock.release)
