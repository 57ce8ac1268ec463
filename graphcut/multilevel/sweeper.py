"""The one call of the sweep kernel, which local moving, annealing and the Dask workers share."""

from typing import NamedTuple

import numpy as np

from graphcut._kernels.active import ActiveSet
from graphcut._kernels.csr import CSR, Floats, Links
from graphcut._kernels.parts import AnyParts
from graphcut._kernels.rules import GainRule, Sums
from graphcut._kernels.sweep import sweep
from graphcut._runtime.parallel import ARCS_PER_CALL
from graphcut._runtime.randomness import draw_seed

_NO_LOSSES = np.zeros(0)


class Schedule(NamedTuple):
    """For each pass, the temperature and the balance penalty: the price of squared overload."""

    temperatures: Floats
    penalties: Floats
    loss_scale: Floats = _NO_LOSSES  # for each node, if any temperature is above 0

    @classmethod
    def greedy(cls, passes: int, penalty: float = 0.0) -> "Schedule":
        return cls(np.zeros(passes), np.full(passes, penalty))


class Sweeper(NamedTuple):
    graph: CSR
    parts: AnyParts
    rule: GainRule  # the level's objective
    sums: Sums
    links: Links
    active: ActiveSet

    def run(self, schedule: Schedule, work: int, rng: np.random.Generator | None = None) -> int:
        """Make the passes, pausing in Python for Ctrl-C. `work` is as in `sweep`."""
        stride = 1 + ARCS_PER_CALL // (len(self.graph.indices) + 1)
        for first in range(0, len(schedule.temperatures), stride):
            work = sweep(
                graph=self.graph,
                parts=self.parts,
                rule=self.rule,
                sums=self.sums,
                links=self.links,
                active=self.active,
                work=work,
                temperatures=schedule.temperatures[first : first + stride],
                penalties=schedule.penalties[first : first + stride],
                loss_scale=schedule.loss_scale,
                seed=draw_seed(rng) if rng else 0,
            )
        return work
