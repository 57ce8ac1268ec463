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
# A peer's call that takes longer than this is not repeated.
LONG_CALL_SECONDS = 2.0
# Never polars: a process that inherits it has graphcut's tables handled by another, unmeasured one.
_PRELOADED = ["graphcut", "igraph", "networkit", "networkx", "sklearn.cluster"]


@dataclass(frozen=True)
class Case:
    """One row of a table: a graph of `benchmarks.graphs`, and a number of parts."""

    name: str
    k: int | None = None
    whole: bool = False

    @cached_property
    def graph(self) -> graphcut.Graph:
        return graphs.load(self.name, whole=self.whole)


# A contender prepares its input, untimed, and returns the call to time.
Contender = Callable[[Case], Callable[[], Any]]
# Judges what that call returned.
Judge = Callable[[Case, Any], float]


class Measurement(NamedTuple):
    """What a call achieved, or in `failure` why there are no figures."""

    quality: float | None = None
    seconds: float | None = None
    peak_bytes: int | None = None
    failure: str | None = None


def measure(
    contender: Contender, case: Case, judge: Judge | None, repeats: int, cap: float | None = None
) -> Measurement:
    """The best time of a few warm runs. With a `cap`, a run that lasts longer is stopped."""
    for name in WARM_UP_GRAPH, case.name:  # generated here, so that it is on nobody's clock
        graphs.load(name, whole=case.whole)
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
                return Measurement(failure=f"over {cap:g} s")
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
    def timed(call: Callable[[], Any]) -> tuple[Any, float]:
        sender.send("running")
        start = time.perf_counter()
        answer = call()
        seconds = time.perf_counter() - start
        sender.send("done")
        return answer, seconds

    contender(replace(case, name=WARM_UP_GRAPH, k=case.k and min(case.k, 8)))()
    call = contender(case)
    resident = _reset_peak_memory()
    answer, seconds = timed(call)
    peak_bytes = memory("VmHWM") - resident
    quality = float(judge(case, answer)) if judge else None
    del answer
    if not (is_capped and seconds > LONG_CALL_SECONDS):
        seconds = min([seconds, *(timed(call)[1] for _ in range(repeats - 1))])
    return Measurement(quality, seconds, peak_bytes)


def _reset_peak_memory() -> int:
    ctypes.CDLL(None).malloc_trim(0)  # or the call would reuse freed pages unseen
    Path("/proc/self/clear_refs").write_text("5")
    return memory("VmRSS")


def memory(field: str, process: int | str = "self") -> int:
    """The bytes that Linux gives for a process under "VmRSS", or for its peak under "VmHWM"."""
    status = Path(f"/proc/{process}/status").read_text()
    return 1024 * int(re.search(rf"{field}:\s*(\d+)", status)[1])
