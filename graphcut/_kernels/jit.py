"""The decorators that compile kernels, with a disk cache that cannot go stale."""

import hashlib
import inspect
import re
from collections.abc import Callable
from contextlib import suppress
from functools import cache
from pathlib import Path
from pickle import UnpicklingError
from typing import Any, TypeVar, cast, get_args

import numba
from numba.core.caching import FunctionCache, IndexDataCacheFile
from numba.core.compiler_lock import global_compiler_lock
from numba.core.runtime import rtsys
from numba.extending import overload_method, typeof_impl

from graphcut._runtime.fork_hooks import hold_across_forks
from graphcut._runtime.progress import announce

Function = TypeVar("Function", bound=Callable[..., Any])
Record = TypeVar("Record", bound=type)

_OPTIONS = {"error_model": "numpy", "no_cfunc_wrapper": True}
_INLINE_OPTIONS = {"forceinline": True, "_nrt": False, **_OPTIONS}
_SIBLING_IMPORT = re.compile(rb"^from graphcut\._kernels\.(\w+) import", re.MULTILINE)

hold_across_forks(global_compiler_lock)  # held while a kernel compiles or loads


@cache
def source_digest(path: Path) -> bytes:
    """A digest of a kernel module and of every kernel module that it builds on."""
    source = path.read_bytes()
    siblings = [path.with_stem(name.decode()) for name in _SIBLING_IMPORT.findall(source)]
    return hashlib.sha256(source + b"".join(map(source_digest, siblings))).digest()


class _CacheFiles(IndexDataCacheFile):  # type: ignore[misc]
    """A file per compiled kernel, named by all that its code depends on, and no index.

    Numba numbers the files and lists them in an index, which it writes first. Processes that
    compile at once, or a disk that fills, leave an entry that points at other code.
    """

    def save(self, key: object, compiled: object) -> None:
        self._save_data(self._name(key), compiled)

    def load(self, key: object) -> object:
        return self._load_data(self._name(key))

    def _name(self, key: object) -> str:
        digest = hashlib.sha256(repr((self._version, self._source_stamp, key)).encode()).digest()
        return str(self._data_name(int.from_bytes(digest[:8])))


class _DigestCache(FunctionCache):  # type: ignore[misc]
    """Numba's own cache looks at one file's date, and so misses a change in a callee."""

    def __init__(self, function: Callable[..., Any]) -> None:
        super().__init__(function)
        digest = source_digest(Path(function.__code__.co_filename))
        self._cache_file = _CacheFiles(self.cache_path, self._impl.filename_base, digest)

    def load_overload(self, signature: object, context: object) -> object:
        # Numba would first import its whole compiler, which is a third of a short command's
        # time. Cached code needs only the runtime.
        rtsys.initialize(context)
        compiled = None
        with suppress(OSError, EOFError, UnpicklingError):  # absent, or cut short by a crash
            compiled = self._load_overload(signature, context)
        if compiled is None:
            announce("compiling (first run only)")
        return compiled

    def save_overload(self, signature: object, compiled: object) -> None:
        with suppress(OSError):  # a full disk costs the next run time, not this one its result
            super().save_overload(signature, compiled)


def kernel(function: Function) -> Function:
    """Compile a function that Python calls. It releases the GIL and is cached on disk."""
    dispatcher = numba.njit(nogil=True, **_OPTIONS)(function)
    with suppress(RuntimeError):  # no writable cache folder: compile in every process
        dispatcher._cache = _DigestCache(function)
    return cast(Function, dispatcher)


def inlined(function: Function) -> Function:
    """Compile a step that only kernels call. It cannot allocate, so it counts no references."""
    return cast(Function, numba.njit(no_cpython_wrapper=True, **_INLINE_OPTIONS)(function))


def record(cls: Record) -> Record:
    """Let kernels take this NamedTuple of scalars and flat arrays, and call its methods inline.

    The annotations fix its type, which spares each call from inspecting every field. So the
    arrays must be contiguous and of exactly the annotated kind. Methods that share a name across
    records must share their signature.
    """
    numba_type = numba.types.BaseTuple.from_types(
        [_field_type(annotation) for annotation in cls.__annotations__.values()], cls
    )
    typeof_impl.register(cls)(lambda value, context: numba_type)
    for name, member in vars(cls).items():
        if callable(member) and not name.startswith("_"):
            _expose_method(name, inspect.signature(member))
    return cls


def _field_type(annotation: Any) -> Any:
    scalar = annotation
    while arguments := get_args(scalar):  # how deep an array's element lies depends on NumPy
        scalar = arguments[-1]
    return numba.typeof(scalar()) if scalar is annotation else numba.from_dtype(scalar)[::1]


@cache
def _expose_method(name: str, signature: inspect.Signature) -> None:
    def look_up(self: Any, *arguments: Any) -> Any:
        return getattr(self.instance_class, name, None)

    look_up.__signature__ = signature  # type: ignore[attr-defined]
    overload_method(numba.types.BaseNamedTuple, name, jit_options=_INLINE_OPTIONS)(look_up)
