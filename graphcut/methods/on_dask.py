"""The two default methods, for a graph whose edges lie on a Dask cluster."""

from functools import partial

import numpy as np

from graphcut._runtime.progress import announce
from graphcut.distributed.communities import NO_EDGES, find_communities
from graphcut.distributed.cuts import find_cut
from graphcut.distributed.graph import ShardedGraph
from graphcut.distributed.levels import BlockLevel
from graphcut.errors import GraphcutError, require_choice, require_number
from graphcut.methods import Solution
from graphcut.methods.multilevel import cut_within
from graphcut.multilevel.community import search
from graphcut.multilevel.community.network import Network, Split
from graphcut.multilevel.hierarchy import EFFORTS
from graphcut.multilevel.sizes import Sizes


def leiden(
    graph: ShardedGraph,
    *,
    rng: np.random.Generator,
    objective: str,
    resolution: float = 1.0,
    effort: str = "default",
) -> Solution:
    """Sweep and contract the blocks, and let Leiden's method search the coarse graph."""
    if objective != "modularity":
        raise GraphcutError("on Dask, communities take no objective but modularity")
    require_choice("effort", effort, search.EFFORTS)
    resolution = require_number("resolution", resolution, 0)

    def finish(network: Network) -> Split:
        return search.search(network, search.Plan.of(effort, network), rng)

    together, signs = np.zeros(graph.n_nodes, np.uint32), (1, -1) if graph.is_signed else (0,)
    network = Network.of_degrees(NO_EDGES, tuple(graph.tally(together, sign)[0] for sign in signs))
    split = find_communities(graph.blocks, network.sharpened(resolution), finish, rng)
    announce("checking that communities are connected")
    return Solution(graph.blocks.components(split.labels)[0])


def multilevel(
    graph: ShardedGraph,
    k: int,
    *,
    rng: np.random.Generator,
    objective: str,
    effort: str = "default",
    imbalance: float | None = None,
    min_size: float | None = None,
) -> Solution:
    """Coarsen on the blocks, cut the small graph in memory, and refine on every level."""
    work, ones = EFFORTS[require_choice("effort", effort, EFFORTS)], np.ones(graph.n_nodes)
    level = BlockLevel(graph.blocks, graph.degrees if objective == "ncut" else ones, ones)
    sizes = Sizes(k, objective, imbalance, min_size=min_size)
    return cut_within(graph, level, sizes, work, partial(find_cut, rng=rng))
