"""Work with polars in a forked process, where polars would wait forever for its lost threads.

A child of a process that had loaded polars hands such calls to a new interpreter, which it keeps
for the next call and which ends with it. `multiprocessing` cannot start that one: the workers of
its pools may have no children.
"""

import os
import sys
from collections.abc import Callable
from contextlib import suppress
from functools import wraps
from typing import TYPE_CHECKING, Any, ParamSpec, TypeVar, cast

from graphcut._runtime.fork_hooks import at_fork
from graphcut.errors import GraphcutError

if TYPE_CHECKING:
    from multiprocessing.connection import Connection

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

_polars_is_inherited = False
_idle_helpers: "list[Connection]" = []


def _after_fork() -> None:
    global _polars_is_inherited
    _polars_is_inherited = "polars" in sys.modules
    _idle_helpers.clear()


at_fork(after_in_child=_after_fork)


def uses_polars(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Keep a module's function working after a fork. Its arguments and result must pickle."""

    @wraps(function)
    def call(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        if _polars_is_inherited:
            return cast(Result, _ask_helper(call, args, kwargs))
        return function(*args, **kwargs)

    return call


def _ask_helper(*request: object) -> Any:
    try:
        helper = _idle_helpers.pop()
    except IndexError:
        helper = _start_helper()
    try:
        helper.send((os.getcwd(), *request))  # noqa: PTH109  (pathlib would slow the import)
        result, error = helper.recv()
    except Exception as failure:
        raise GraphcutError(
            f"a forked process cannot handle these tables ({failure!r}); start the processes "
            "with multiprocessing.get_context('spawn')"
        ) from failure
    _idle_helpers.append(helper)
    if error:
        raise error
    return result


def _start_helper() -> "Connection":
    from multiprocessing import Pipe

    ours, theirs = Pipe()
    with theirs:
        os.set_inheritable(theirs.fileno(), True)
        code = f"from {__name__} import serve; serve({theirs.fileno()})"
        environment = os.environ | {"PYTHONPATH": os.pathsep.join(map(str, sys.path))}
        os.posix_spawn(sys.executable, [sys.executable, "-Pc", code], environment)
    return ours


def serve(descriptor: int) -> None:
    """Be the helper: answer calls until the caller is gone."""
    from multiprocessing.connection import Connection

    with Connection(descriptor) as caller, suppress(EOFError, ConnectionError, KeyboardInterrupt):
        while True:
            folder, function, args, kwargs = caller.recv()
            answer: tuple[Any, Exception | None]
            try:
                os.chdir(folder)
                answer = function(*args, **kwargs), None
            except Exception as error:
                answer = None, error
            caller.send(answer)
