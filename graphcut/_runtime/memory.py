"""How much memory this process may use."""

import os
from contextlib import suppress
from functools import cache
from pathlib import Path

_ON_WINDOWS = 2**35
_MEMBERSHIP, _CGROUPS = Path("/proc/self/cgroup"), Path("/sys/fs/cgroup")
# The file that holds the quota, by the name of the controller: that of cgroup v2 is empty.
_QUOTA_FILES = {"": "memory.max", "memory": "memory.limit_in_bytes"}


@cache
def total_memory() -> int:
    """In bytes: the machine's, or the lowest quota of the control groups around this process."""
    if not hasattr(os, "sysconf"):
        return _ON_WINDOWS
    limits = [os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")]
    for line in _MEMBERSHIP.read_text().splitlines() if _MEMBERSHIP.exists() else ():
        _, controller, group = line.split(":", 2)
        if controller in _QUOTA_FILES:
            own = Path(group.lstrip("/"))
            for folder in own, *own.parents:
                with suppress(OSError, ValueError):  # hidden by the container, or "max"
                    file = _CGROUPS / controller / folder / _QUOTA_FILES[controller]
                    limits.append(int(file.read_text()))
    return min(limits)
