"""Threads that share the steps of one kernel, and wait for each other without the GIL.

The steps alternate: one of `width` parallel tasks, then one serial task. Any thread may claim any
task, and holds none while it waits. So threads may join late, leave, or outnumber the cores, and
one alone can do it all. A kernel takes part like this:

    for done in range(team.turn):
        task = team.claim()
        if task == NO_TASK:
            return done
        ...
        team.finish(task, goes_on)
    return team.turn
"""

import threading
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from graphcut._kernels.csr import Integers
from graphcut._kernels.jit import record
from graphcut._runtime.parallel import parallel_map, thread_count

SERIAL, NO_TASK = -1, -2
# The counters on the board, each in a cache line of its own.
_UNCLAIMED, _UNFINISHED, _IS_SERIAL, _IS_OVER = range(0, 64, 16)
# With more tasks than threads, one slow task holds up fewer others.
_TASKS_PER_THREAD = 2
# A thread returns to Python after this many tasks, so that Ctrl-C is heard.
_TURN = 256
# It also returns after this many looks at an empty board, a fraction of a millisecond.
_PATIENCE = 10_000
# It then naps. The naps grow while it gets fewer tasks than this between them, as on a crowded
# machine, where few threads should do the work.
_FIRST_NAP, _LONGEST_NAP, _FEW_TASKS = 2e-5, 8e-3, 24


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = context.make_array(signature.args[0])(context, builder, arguments[0])
    return builder.gep(array.data, [arguments[1]])


def _atomic(operation: str) -> Any:
    """An intrinsic that changes `array[index]` by a value in one step, and returns what it was."""

    def typed(typing: Any, array: Any, index: Any, value: Any) -> Any:
        def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
            address = _address(context, builder, signature, arguments)
            return builder.atomic_rmw(operation, address, arguments[2], "seq_cst")

        return types.intp(array, types.intp, types.intp), emit

    return intrinsic(typed)


_fetch_add, _exchange = _atomic("add"), _atomic("xchg")


@intrinsic  # type: ignore[untyped-decorator]
def _poll(typing: Any, array: Any, index: Any) -> Any:
    """Read `array[index]` afresh, and let a thread on the same core work meanwhile."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        if builder.module.triple.startswith("x86"):
            shape = ir.FunctionType(ir.VoidType(), [])
            pause = cgutils.get_or_insert_function(builder.module, shape, "llvm.x86.sse2.pause")
            builder.call(pause, [])
        return builder.load_atomic(_address(context, builder, signature, arguments), "acquire", 8)

    return types.intp(array, types.intp), emit


@record
class Team(NamedTuple):
    board: Integers
    width: int
    turn: int

    @classmethod
    def of(cls, threads: int) -> "Team":
        """A team at its first parallel step."""
        width = 1 if threads == 1 else _TASKS_PER_THREAD * threads
        board = np.zeros(_IS_OVER + 1, np.intp)
        board[_UNCLAIMED] = board[_UNFINISHED] = width
        return cls(board, width, _TURN)

    @property
    def is_over(self) -> bool:
        return bool(self.board[_IS_OVER])

    def claim(self) -> int:
        """The number of a parallel task, `SERIAL`, or `NO_TASK` if none comes up soon."""
        for _ in range(_PATIENCE):
            if _poll(self.board, _UNCLAIMED) > 0:
                left: int = _fetch_add(self.board, _UNCLAIMED, -1)
                if left > 0:
                    return SERIAL if self.board[_IS_SERIAL] else self.width - left
            elif self.board[_IS_OVER]:
                break
        return NO_TASK

    def finish(self, task: int, goes_on: bool) -> None:
        """The thread that finishes a step opens the next. The serial task can end the work."""
        if not goes_on:
            _exchange(self.board, _IS_OVER, 1)
        elif _fetch_add(self.board, _UNFINISHED, -1) == 1:
            count = self.width if task == SERIAL else 1
            self.board[_IS_SERIAL], self.board[_UNFINISHED] = task != SERIAL, count
            _exchange(self.board, _UNCLAIMED, count)


def teamwork(take_part: Callable[[int, Team], int], most: int) -> None:
    """Let up to `most` threads call `take_part(thread, team)`, until its kernel ends the work."""
    threads = min(thread_count(), most)
    team, ended = Team.of(threads), threading.Event()

    def work(thread: int) -> None:
        nap = _FIRST_NAP
        try:
            while not team.is_over:
                done = take_part(thread, team)
                nap = min(4 * nap, _LONGEST_NAP) if done < _FEW_TASKS else _FIRST_NAP
                if done < team.turn and not team.is_over:
                    ended.wait(nap)
        finally:
            team.board[_IS_OVER] = 1  # after an error or Ctrl-C, the others leave too
            ended.set()

    parallel_map(work, range(threads))
