"""Quality, time and peak memory of one call, in a process of its own (Linux)."""

import ctypes
import multiprocessing
import re
import time
import warnings
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NamedTuple

import cloudpickle

import graphcut
from benchmarks import graphs

WARM_UP_GRAPH = "lfr-10k"
# A call is not repeated once its runs have taken this long together.
ENOUGH_SECONDS = 0.25
# Never polars: a process that inherits it has graphcut's tables handled by another, unmeasured one.
_PRELOADED = ["igraph", "networkit", "networkx", "pyamg", "sklearn.cluster", "benchmarks.warm"]


@dataclass(frozen=True)
class Case:
    """One row of a table: a graph of `benchmarks.graphs`, and a number of parts."""

    name: str
    k: int | None = None
    whole: bool = False

    def prepare(self) -> None:
        """Generate the graph now, so that it is on nobody's clock."""
        graphs.array_file(self.name, whole=self.whole)

    @cached_property
    def graph(self) -> graphcut.Graph:
        return graphs.load(self.name, whole=self.whole)


# A contender prepares its input, untimed, and returns the call to time. If that call returns a
# function, the function gives the answer, off the clock.
Contender = Callable[[Case], Callable[[], Any]]
# Gives an answer's score, or its score and its balance. It raises an error to refuse the answer.
Judge = Callable[[Case, Any], float | tuple[float, float]]


class Measurement(NamedTuple):
    """What a call achieved, or in `failure` why not. One that was stopped has the cap as time."""

    quality: float | None = None
    seconds: float | None = None
    peak_bytes: int | None = None
    failure: str | None = None
    balance: float | None = None


def measure(
    contender: Contender, case: Case, judge: Judge | None, repeats: int, cap: float | None = None
) -> Measurement:
    """The best time of a few warm runs. With a `cap`, a run that lasts longer is stopped."""
    for name in WARM_UP_GRAPH, case.name:
        replace(case, name=name).prepare()
    context = multiprocessing.get_context("forkserver")
    context.set_forkserver_preload(_PRELOADED)
    receiver, sender = context.Pipe(duplex=False)
    job = cloudpickle.dumps((contender, replace(case), judge, repeats, cap is not None))
    process = context.Process(target=_serve, args=(job, sender))
    process.start()
    sender.close()
    try:
        message = receiver.recv()
        while not isinstance(message, Measurement):
            if message == "running" and not receiver.poll(cap):
                return Measurement(seconds=cap, failure=f"over {cap:g} s")
            message = receiver.recv()
        return message
    except EOFError:
        return Measurement(failure="crashed")
    finally:
        process.kill()
        process.join()


def _serve(job: bytes, sender: Connection) -> None:
    warnings.simplefilter("ignore")
    try:
        sender.send(_run(sender, *cloudpickle.loads(job)))
    except Exception as error:
        sender.send(Measurement(failure=f"{type(error).__name__}: {error}".splitlines()[0][:60]))


def _run(
    sender: Connection,
    contender: Contender,
    case: Case,
    judge: Judge | None,
    repeats: int,
    is_capped: bool,
) -> Measurement:
    times, peaks = [], []

    def timed() -> Any:
        # Two runs show the memory, since the first may also load code.
        resident = _reset_peak_memory() if len(times) < 2 else None
        sender.send("running")
        start = time.perf_counter()
        answer = call()
        times.append(time.perf_counter() - start)
        sender.send("done")
        if resident:
            peaks.append(memory("VmHWM") - resident)
        return answer

    contender(replace(case, name=WARM_UP_GRAPH, k=case.k and min(case.k, 8)))()
    call = contender(case)
    answer = timed()
    verdict = judge(case, answer() if callable(answer) else answer) if judge else None
    quality, balance = verdict if isinstance(verdict, tuple) else (verdict, None)
    del answer
    least = 1 if is_capped else 2  # graphcut may need kernels that the small graph did not
    while len(times) < repeats and (len(times) < least or sum(times) < ENOUGH_SECONDS):
        timed()
    return Measurement(quality, min(times), min(peaks), balance=balance)


def _reset_peak_memory() -> int:
    ctypes.CDLL(None).malloc_trim(0)  # or the call would reuse freed pages unseen
    Path("/proc/self/clear_refs").write_text("5")
    return memory("VmRSS")


def memory(field: str, process: int | str = "self") -> int:
    """The bytes that Linux gives for a process under "VmRSS", or for its peak under "VmHWM"."""
    status = Path(f"/proc/{process}/status").read_text()
    return 1024 * int(re.search(rf"{field}:\s*(\d+)", status)[1])
