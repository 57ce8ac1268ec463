"""The default of `communities`, and the method that it grew from."""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from graphcut.errors import require_choice, require_number
from graphcut.graph import Graph
from graphcut.methods import Solution
from graphcut.multilevel.community.continuity import starting_split
from graphcut.multilevel.community.counting import exactly
from graphcut.multilevel.community.network import Network
from graphcut.multilevel.community.search import EFFORTS, Plan, search
from graphcut.multilevel.community.sizing import conform, size_bounds


def _optimiser(leiden: bool) -> Callable[..., Solution]:
    def optimise(
        graph: Graph,
        k: int | None,
        *,
        rng: np.random.Generator,
        objective: str,
        resolution: float | None = None,
        min_size: int | None = None,
        max_size: int | None = None,
        initial: NDArray[np.int64] | None = None,
        effort: str = "default",
    ) -> Solution:
        network = Network.of(graph, objective)
        plan = Plan.of(require_choice("effort", effort, EFFORTS), network)
        if not leiden:
            plan = plan._replace(cycles=0, leiden=False)
        if resolution is not None:
            resolution = require_number("resolution", resolution, 0)
        bounds = size_bounds(graph.n_nodes, k, min_size, max_size)
        if bounds.upper < graph.n_nodes:
            network = replace(network, bounds=bounds._replace(lower=0))
        start = None if initial is None else starting_split(initial, bounds.upper)
        if k is not None:
            split, notes = exactly(network, k, bounds, plan, rng, start, resolution)
            return Solution(split.labels, notes)
        if resolution is not None:
            network = network.sharpened(resolution)
        split = search(network, plan, rng, start)
        if (min_size or max_size) and not bounds.admit(split.sizes()):
            split = conform(network, split, bounds, None, rng)
        return Solution(split.labels)

    return optimise


# Traag, Waltman and van Eck (2019).
leiden = _optimiser(leiden=True)
# Blondel, Guillaume, Lambiotte and Lefebvre (2008): the same runs, without Leiden's cycles.
louvain = _optimiser(leiden=False)
