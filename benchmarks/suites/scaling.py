"""What more cores gain: measured on this machine's, and projected by a replay for others."""

from collections.abc import Callable, Iterator
from functools import partial
from statistics import geometric_mean
from timeit import repeat

import graphcut
from benchmarks import graphs
from benchmarks.harness import Settings
from benchmarks.replay import Barriers, project
from benchmarks.tables import duration, ratio, table
from graphcut._runtime.parallel import thread_count

CORES = 4, 16, 64
CALLS = {
    "`communities`": graphcut.communities,
    "Ncut": partial(graphcut.partition, k=8),
    "Balanced cut": partial(graphcut.partition, k=8, objective="cut"),
}


def scaling(settings: Settings) -> Iterator[str]:
    barriers, here = Barriers.measured(), thread_count()
    counts = [here, *(cores for cores in CORES if cores != here)]
    gains = [f"{here} cores, measured", *(f"{cores} cores, projected" for cores in counts)]
    rows, means = [], []
    for title, verb in CALLS.items():
        speed_ups = []
        for name in settings.names(graphs.generated("10m")):
            call = partial(verb, graphs.load(name))
            call()  # loads the kernels, and the modules that the replay has to reach
            one, every = (_seconds(partial(call, threads=n), settings) for n in (1, None))
            replays = [project(call, cores, barriers) for cores in counts]
            speed_ups.append([one / seconds for seconds in (every, *(r.seconds for r in replays))])
            work, span, _, steps = replays[-1]
            times = map(duration, (one, work, span))
            rows.append([title, name, *times, f"{steps:,}", *map(ratio, speed_ups[-1])])
        means.append([title, *(ratio(geometric_mean(at)) for at in zip(*speed_ups, strict=True))])
    yield from table("The speed-up over one thread, with k = 8 for cuts:", ["Call", *gains], means)
    titles = ["Call", "Graph", "One thread", "Work", "Span", "Parallel steps", *gains]
    yield from table(f"Work, span and steps are those for {counts[-1]} cores:", titles, rows)
    costs = [[f"{seconds * 1e6:.3g}" for seconds in barriers]]
    titles = ["For each thread of the pool, µs", "For each task of a team, µs"]
    yield from table("The cost of a barrier, measured on two threads:", titles, costs)


def _seconds(call: Callable[[], object], settings: Settings) -> float:
    return min(repeat(call, number=1, repeat=settings.repeats))
