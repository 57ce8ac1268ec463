"""Project a call's time on many cores, by replaying it on one thread.

The call splits its work as it would on that many cores. Each task of a parallel step is timed, and
the step counts for as long as greedy scheduling needs, plus the measured cost of handing out the
tasks. The projection leaves out what cores take from each other: memory bandwidth, shared caches
and the GIL.
"""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from heapq import heapreplace
from time import perf_counter
from timeit import repeat
from typing import NamedTuple
from unittest.mock import patch

import numba
import numpy as np

from graphcut._kernels.team import NO_TASK, SERIAL, Team, teamwork
from graphcut._runtime import parallel
from graphcut._runtime.parallel import limit_threads, parallel_map, thread_count


class Barriers(NamedTuple):
    """Seconds that a parallel step loses: for each thread of the pool, and each task of a team."""

    pool_thread: float
    team_task: float

    @classmethod
    def measured(cls) -> "Barriers":
        """From steps without work on two real threads."""
        steps = 20_000

        def meet(steps: int) -> None:
            left = np.array([steps])
            teamwork(lambda _, team: _idle(team, left), most=2)

        with limit_threads(2):
            # A step of two equal tasks would ideally take as long as one.
            one = min(repeat(lambda: _spin(10**5), number=200, repeat=3)) / 200
            both = min(repeat(lambda: parallel_map(_spin, [10**5] * 2), number=200, repeat=3)) / 200
            team = min(repeat(lambda: meet(steps), number=1, repeat=4)) / steps
        return cls(max(both - one, 0), team / (Team.of(2).width + 1))


@numba.njit(nogil=True)
def _spin(count: int) -> float:
    value = 0.0
    for _ in range(count):
        value = value * 0.5 + 1
    return value


@numba.njit(nogil=True)
def _idle(team: Team, left) -> int:
    for done in range(1000 * team.turn):
        task = team.claim()
        if task == NO_TASK:
            return done
        if task == SERIAL:
            left[0] -= 1
        team.finish(task, task != SERIAL or left[0] > 0)
    return team.turn


class Projection(NamedTuple):
    work: float  # seconds in all tasks and between them
    span: float  # along the longest chain of tasks that wait for each other
    seconds: float  # on the cores, with the barriers
    steps: int


def project(call: Callable[[], object], cores: int, barriers: Barriers) -> Projection:
    replay = _Replay(barriers)
    with replay.in_place_of_threads(cores):
        return replay.timed(call)[1]


def makespan(tasks: Sequence[float], threads: int) -> float:
    """When the last task ends, if each in turn goes to the first thread that is free."""
    ends = [0.0] * threads
    for task in tasks:
        heapreplace(ends, ends[0] + task)
    return max(ends)


@dataclass
class _Replay:
    """Three clocks, each as its difference from the real one."""

    barriers: Barriers
    work: float = 0.0
    span: float = 0.0
    seconds: float = 0.0
    steps: int = 0

    def timed(self, function: Callable[..., object], *arguments: object):
        """The function's result, and how far it moved each clock."""
        before, start = (self.work, self.span, self.seconds), perf_counter()
        steps, result = self.steps, function(*arguments)
        real, after = perf_counter() - start, (self.work, self.span, self.seconds)
        moved = (real + now - then for now, then in zip(after, before, strict=True))
        return result, Projection(*moved, self.steps - steps)

    @contextmanager
    def _off_the_clock(self) -> Iterator[list[tuple[float, float, float]]]:
        """Count the work, span and seconds that are appended, in place of the enclosed time."""
        work, span, seconds, start = self.work, self.span, self.seconds, perf_counter()
        yield (steps := [(0.0, 0.0, 0.0)])
        totals = [sum(column) for column in zip(*steps, strict=True)]
        real = perf_counter() - start
        self.work, self.span = work + totals[0] - real, span + totals[1] - real
        self.seconds, self.steps = seconds + totals[2] - real, self.steps + len(steps) - 1

    def parallel_map(self, function: Callable[..., object], items: Iterable[object]) -> list:
        items, threads = list(items), thread_count()
        if (workers := min(threads, len(items))) <= 1:
            return [function(item) for item in items]
        with self._off_the_clock() as steps, limit_threads(threads // workers):
            results, tasks = zip(*(self.timed(function, item) for item in items), strict=True)
            works, spans, seconds, _ = zip(*tasks, strict=True)
            barrier = (workers - 1) * self.barriers.pool_thread
            steps.append((sum(works), max(spans), makespan(seconds, workers) + barrier))
        return list(results)

    def teamwork(self, take_part: Callable[[int, Team], int], most: int) -> None:
        threads = min(thread_count(), most)
        team = Team.of(threads)._replace(turn=1)
        with self._off_the_clock() as steps:
            idle, timings = team._replace(turn=0), []

            def call(team: Team) -> float:
                start = perf_counter()
                take_part(0, team)
                return perf_counter() - start

            while not team.is_over:
                timings.append([call(team) for _ in range(team.width + 1)] + [call(idle)])
            # A thread enters the kernel once, where the replay enters it for each task.
            entry = np.median([step[-1] for step in timings])
            steps.append((entry, entry, entry + (threads - 1) * self.barriers.pool_thread))
            barrier = (threads > 1) * (team.width + 1) * self.barriers.team_task
            for *tasks, serial, _ in (np.array(timings) - entry).clip(0).tolist():
                seconds = makespan(tasks, threads) + serial + barrier
                steps.append((sum(tasks) + serial, max(tasks) + serial, seconds))

    @contextmanager
    def in_place_of_threads(self, cores: int) -> Iterator[None]:
        """Only modules that are loaded already are reached, so make the call once before."""
        modules = [module for name, module in sys.modules.items() if name.startswith("graphcut.")]
        with ExitStack() as stack:
            stack.enter_context(patch.object(parallel, "_cores", lambda: cores))
            for module in modules:
                for name in {"parallel_map", "teamwork"} & vars(module).keys():
                    stack.enter_context(patch.object(module, name, getattr(self, name)))
            yield
