"""The degree-corrected block model, fitted by minimum description length."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from graphcut._text.summary import Caveat
from graphcut.errors import require_choice
from graphcut.graph import Graph, adjacency
from graphcut.methods import Solution
from graphcut.multilevel.blocks.moves import BlockLevel
from graphcut.multilevel.blocks.search import EFFORTS, Search, find_blocks, is_faint
from graphcut.multilevel.community.continuity import earlier_parts
from graphcut.multilevel.community.problem import community_level
from graphcut.objectives.block_model import BlockModel, block_matrix, has_counts, node_kinds
from graphcut.objectives.simple_graphs import saves_only_repeats
from graphcut.results.details import Details

_HUBS = "but only as in a random graph, where hubs cannot be joined twice"
_REPEATED = (
    "weights count as repeated edges, and uneven ones make blocks even among random edges; "
    "weight=None (--weight none) ignores them"
)


def block_model(
    graph: Graph,
    k: int | None,
    *,
    rng: np.random.Generator,
    initial: NDArray[np.int64] | None = None,
    effort: str = "default",
) -> Solution:
    preset = EFFORTS[require_choice("effort", effort, EFFORTS)]
    notes: tuple[str, ...] = ()
    if graph.has_points and not has_counts(graph):
        graph = graph.without_weights()
        notes = ("the block model saw which points are joined, and not how strongly",)
    kinds = np.zeros(graph.n_nodes, np.uint32) if k == 1 else node_kinds(graph)
    level = BlockLevel(BlockModel.of(graph), kinds)
    search = Search(level, community_level(graph, "modularity"), k, preset, rng)
    start = None if initial is None else earlier_parts(search.modularity, initial).labels
    fit = find_blocks(search, start)
    if fit.count > search.fewest.count:
        saving = search.fewest.length - fit.length
        if saving < 0:
            fewest = "a block for each kind" if graph.bipartite else "a single block"
            notes += (
                Caveat(f"{fewest} describes the graph more briefly than these {fit.count:,}"),
            )
        elif k is None and is_faint(fit, search) and saves_only_repeats(graph, fit.labels, saving):
            notes += (f"{fit.count:,} blocks would save {saving:,.0f} nats, {_HUBS}",)
            fit = search.fewest
        elif adjacency.has_weights(level.model.edges):
            notes += (Caveat(_REPEATED),)
    return Solution(fit.labels, notes, Details(_block_matrix=partial(block_matrix, graph)))
