"""A disk cache for kernels that cannot go stale. It rests on parts of Numba that are not public.

Numba's own cache misses a change in a callee's file. It also numbers its files in an index, so
processes that compile at once, or a disk that fills, leave an entry that points at other code.
Here each file is named by everything that its code depends on.
"""

import hashlib
import inspect
import pickle
import re
import sys
import uuid
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from typing import Any

import numba
from numba.core.caching import CompileResultCacheImpl, NullCache
from numba.core.runtime import rtsys

from graphcut._kernels.compatibility import WITHOUT_CACHE, optional_internals
from graphcut._runtime.progress import announce

_KERNEL_IMPORT = re.compile(rb"^from (graphcut\._kernels\.[\w.]+) import", re.MULTILINE)


@cache
def source_digest(module: str) -> bytes:
    """A digest of a module's source, and of every kernel module that it builds on."""
    source = Path(inspect.getfile(sys.modules[module])).read_bytes()
    imported = [source_digest(name.decode()) for name in _KERNEL_IMPORT.findall(source)]
    return hashlib.sha256(source + b"".join(imported)).digest()


class DiskCache(NullCache):  # type: ignore[misc]
    """One kernel's compiled code, in a file for each signature."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._format = CompileResultCacheImpl(function)
        self._folder = Path(self._format.locator.get_cache_path())
        closure = [cell.cell_contents for cell in function.__closure__ or ()]
        self._origin = numba.__version__, source_digest(function.__module__), closure

    def load_overload(self, signature: Any, context: Any) -> Any:
        with (
            optional_internals(WITHOUT_CACHE),
            suppress(OSError, EOFError, pickle.UnpicklingError),  # absent, or cut short by a crash
        ):
            saved = pickle.loads(self._path(signature, context.codegen()).read_bytes())
            # Cached code needs only Numba's runtime. Its whole compiler is slow to import.
            rtsys.initialize(context)
            return self._format.rebuild(context, saved)
        announce("compiling (first run only)")
        return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        # A full disk costs the next run time, not this one its result.
        with optional_internals(WITHOUT_CACHE), suppress(OSError):
            if self._format.check_cachable(compiled):
                content = pickle.dumps(self._format.reduce(compiled))
                _write_atomically(self._path(signature, compiled.codegen), content)

    def _path(self, signature: Any, codegen: Any) -> Path:
        # The methods of a record are compiled into the kernel, which need not import them.
        records = [kind.instance_class for kind in signature if hasattr(kind, "instance_class")]
        sources = [source_digest(record.__module__) for record in records]
        key = repr((self._origin, signature, sources, codegen.magic_tuple()))
        digest = hashlib.sha256(key.encode()).hexdigest()[:16]
        return self._folder / f"{self._format.filename_base}.{digest}.nbc"


def cache_on_disk(dispatcher: Any) -> None:
    """Give a kernel a `DiskCache`, unless no folder can be written."""
    if not isinstance(dispatcher._cache, NullCache):
        raise TypeError("a dispatcher's cache has an unknown type")
    with suppress(RuntimeError):  # how Numba says that there is no such folder
        dispatcher._cache = DiskCache(dispatcher.py_func)


def _write_atomically(path: Path, content: bytes) -> None:
    draft = path.with_name(f"{uuid.uuid4().hex}.tmp")
    try:
        draft.write_bytes(content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
