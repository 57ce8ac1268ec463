"""The degree-corrected block model, fitted by minimum description length."""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from graphcut._kernels.csr import Indices
from graphcut._text.summary import Caveat
from graphcut.errors import require_choice
from graphcut.graph import Graph, adjacency
from graphcut.methods import Solution
from graphcut.multilevel.blocks.moves import BlockLevel
from graphcut.multilevel.blocks.search import EFFORTS, Effort, Search, find_blocks, is_faint
from graphcut.multilevel.community.continuity import earlier_parts
from graphcut.multilevel.community.problem import community_level
from graphcut.objectives.block_model import BlockModel, block_matrix, has_counts, node_kinds
from graphcut.objectives.simple_graphs import is_simple, saves_only_repeats, simple_graphs
from graphcut.results.details import Details

_HUBS = "but only as in a random graph, where hubs cannot be joined twice"
_COPIES = "but only by counting mutual arcs, loops or equal repeats, which were then left out"
_REPEATED = (
    "weights count as repeated edges, and those make blocks even among random edges; "
    "weight=None (--weight none) ignores them"
)
_MUTUAL = (
    "most arcs are mutual, and pairs that count twice add blocks by chance; "
    "directed=False (--no-directed) counts them once"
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
    fit = partial(_fit, k=k, effort=preset, rng=rng, initial=initial)
    labels, remarks, saving = fit(graph)
    if saving > 0 and not is_simple(graph):
        given = graph.arcs or graph.csr
        # Counts that differ may hold real blocks, which no simple graph would show.
        may_be_real = k is not None or (len(given.weights) and np.ptp(given.weights))
        if may_be_real or any(_beat_chance(simple, labels) for simple in simple_graphs(graph)):
            remarks += _caveats(graph)
        else:
            remarks = (f"{labels.max() + 1:,} blocks would save {saving:,.0f} nats, {_COPIES}",)
            refits = (fit(simple) for simple in simple_graphs(graph) if simple.n_half_edges)
            labels = next((found for found, _, saved in refits if saved > 0), node_kinds(graph))
    return Solution(labels, notes + remarks, Details(_block_matrix=partial(block_matrix, graph)))


def _fit(
    graph: Graph,
    k: int | None,
    effort: Effort,
    rng: np.random.Generator,
    initial: NDArray[np.int64] | None,
) -> tuple[Indices, tuple[str, ...], float]:
    """The blocks, notes on them, and the nats that they save."""
    kinds = np.zeros(graph.n_nodes, np.uint32) if k == 1 else node_kinds(graph)
    level = BlockLevel(BlockModel.of(graph), kinds)
    search = Search(level, community_level(graph, "modularity"), k, effort, rng)
    start = None if initial is None else earlier_parts(search.modularity, initial).labels
    found, fewest = find_blocks(search, start), search.fewest
    if found.count <= fewest.count:
        return found.labels, (), 0
    saving = fewest.length - found.length
    if saving < 0:
        rival = "a block for each kind" if graph.bipartite else "a single block"
        note = Caveat(f"{rival} describes the graph more briefly than these {found.count:,}")
        return found.labels, (note,), saving
    if k is None and _is_due_to_hubs(graph, found.labels, found.length, fewest.length):
        return fewest.labels, (f"{found.count:,} blocks would save {saving:,.0f} nats, {_HUBS}",), 0
    return found.labels, (), saving


def _caveats(graph: Graph) -> tuple[str, ...]:
    mutual_arcs = 2 * (graph.n_directed_edges - graph.n_edges)
    notes = {
        _REPEATED: adjacency.has_weights(graph.arcs or graph.csr),
        _MUTUAL: 2 * mutual_arcs > graph.n_directed_edges,
    }
    return tuple(Caveat(note) for note, applies in notes.items() if applies)


def _beat_chance(graph: Graph, labels: Indices) -> bool:
    model = BlockModel.of(graph)
    length, without = model.length(labels), model.length(node_kinds(graph))
    return length < without and not _is_due_to_hubs(graph, labels, length, without)


def _is_due_to_hubs(graph: Graph, labels: Indices, length: float, without: float) -> bool:
    return is_faint(length, without) and saves_only_repeats(graph, labels, without - length)
