"""What chance scores: a method on rewired graphs, or the labels in another order."""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from graphcut import adjacency, objectives
from graphcut._kernels.csr import Floats, Indices
from graphcut._random import draw_seed
from graphcut.community.cycles import louvain_cycle
from graphcut.community.network import Network, Split
from graphcut.errors import GraphcutError
from graphcut.graph import Graph
from graphcut.inputs.edges import counted
from graphcut.inputs.parts import UNLABELLED, Assignment
from graphcut.registry import CUTS
from graphcut.result import Partition
from graphcut.trust.activity import evened
from graphcut.trust.subjects import Recipe, count_runs
from graphcut.trust.variations import Variations

# Chance puts the heaviest edges inside parts too, and they can drown what all the others show.
# So parts are also scored with the signs alone, and with weights that no node dominates.
WEIGHTINGS: dict[str, Callable[[Graph], Graph]] = {
    "given": lambda graph: graph,
    "none": lambda graph: Graph(
        graph.csr._replace(weights=np.sign(graph.csr.weights), loops=np.sign(graph.loops)),
        graph.names,
    ),
    "evened": lambda graph: Graph(evened(graph.csr), graph.names),
}


class NullModel(NamedTuple):
    """`scores` has an entry for each of `names`, and so has what `draw` gives by chance.

    A name is that of a score and its weighting. A test draws `first` times. It needs `fewest`
    draws to pass, and in doubt goes on to `most`.
    """

    names: list[tuple[str, str]]
    scores: Floats
    draw: Callable[[np.random.Generator], Floats]
    first: int
    fewest: int
    most: int
    notes: tuple[str, ...]
    is_given: bool = True  # whether the parts came without a method


def rewiring(result: Partition, seed: int) -> NullModel:
    """The method of `result`, on random graphs in which each node is as active as it is here."""
    graph, given, recipe = result.graph, result.labels.astype(np.uint32), Recipe.of(result)
    if recipe.stands_in:  # it is held to their number only if it would find more
        k, free = max(_sizeable_parts(graph, given), 2), recipe._replace(k=None)
        recipe = free._replace(k=k) if k < _sizeable_parts(graph, free.run(graph, seed)) else free
    is_plain = result.seed == seed and not recipe.stands_in
    if (controls := _fair_controls(recipe)).keys() != recipe.controls.keys():
        recipe, is_plain = recipe._replace(controls=controls), False
    aim = recipe.objective if recipe.objective in CUTS else "modularity"
    others, variations = _weightings(graph)[1:], Variations(graph)

    def run(graph: Graph, seed: int) -> tuple[Indices, Indices]:
        """The parts for the first look, and for the second, where k would only hide groups."""
        labels = recipe.run(graph, seed)
        is_held = others and recipe.stands_in and recipe.k
        return labels, recipe._replace(k=None).run(graph, seed) if is_held else labels

    def scores(graph: Graph, first: Indices, second: Indices, seed: int) -> Floats:
        merged = [_merged_modularity(WEIGHTINGS[name](graph), second, seed) for name in others]
        return np.array([_score(aim, graph, first), *merged])

    # The parts may come from a stronger optimiser, a good start or the best of many seeds. What
    # that gains over a plain run on this graph, it is taken to gain on random graphs too. So
    # nothing passes unless the plain run would, and that test is fair.
    found = (given, given) if is_plain else run(graph, seed)
    if _sizeable_parts(graph, given) > 2 * _sizeable_parts(graph, found[1]):
        others = []  # merging would do all the work
    own = scores(graph, given, given, seed)
    excess = own - (own if is_plain else scores(graph, *found, seed))
    advantage = excess.clip(0)
    if aim in CUTS:
        advantage[0] = min(excess[0], 0)

    def draw(rng: np.random.Generator) -> Floats:
        random, seed = variations.rewired(rng), draw_seed(rng)
        return np.asarray(scores(random, *run(random, seed), seed) + advantage)

    names = [(aim, "given"), *(("modularity", weights) for weights in others)]
    first = count_runs("samples", None, graph, 3, 20)
    fewest = 8 * first if _is_erratic(result) else first
    return NullModel(
        names, own, draw, first, fewest, 16 * first, recipe.notes, result.objective is None
    )


def permutation(graph: Graph, assignment: Assignment) -> NullModel:
    """The same labels, dealt out at random to the nodes that have one."""
    labelled = assignment.codes != UNLABELLED
    if not labelled.any():
        raise GraphcutError("no node has a label; use the graph's own node names, of the same type")
    notes: tuple[str, ...] = ()
    if missing := graph.n_nodes - int(labelled.sum()):
        notes = (f"left out {counted(missing, 'node')} without a label",)
        graph = graph.subgraph(labelled)
    if strangers := len(assignment.strangers):
        notes += (f"left out {counted(strangers, 'label')} of nodes that the graph lacks",)
    labels = assignment.codes[labelled].astype(np.uint32)
    weightings = _weightings(graph)
    graphs = [WEIGHTINGS[weights](graph) for weights in weightings]
    sources = adjacency.edge_sources(graph.csr)
    squares = [
        adjacency.totals(sources, np.square(at / np.abs(at).max(initial=0)), graph.n_nodes)
        for at in (weighted.csr.weights for weighted in graphs)
    ]

    def scores(labels: Indices) -> Floats:
        return np.array([_score("modularity", weighted, labels) for weighted in graphs])

    def spreads(labels: Indices) -> Floats:
        return np.array(
            [_spread(adjacency.totals(labels, at, len(assignment.values))) for at in squares]
        )

    own_spreads = spreads(labels)

    def draw(rng: np.random.Generator) -> Floats:
        # A label that the hubs share scores more erratically than it does on average nodes, so
        # the statistic is studentised (Chung and Romano 2013).
        shuffled = rng.permutation(labels)
        return scores(shuffled) * np.maximum(
            objectives.quotients(own_spreads, spreads(shuffled)), 1
        )

    first = 10 * count_runs("samples", None, graph, 5, 25)
    names = [("modularity", weights) for weights in weightings]
    return NullModel(names, scores(labels), draw, first, first, 16 * first, notes)


def _fair_controls(recipe: Recipe) -> dict[str, Any]:
    """Without a start, which suits only the graph that it was made for."""
    controls = {name: at for name, at in recipe.controls.items() if name != "initial"}
    if recipe.k and "resolution" in recipe.method.controls:
        # Without one it seeks the likeliest k groups, whose modularity is anything by chance.
        controls.setdefault("resolution", 1)
    return controls


def _sizeable_parts(graph: Graph, labels: Indices) -> int:
    """The parts with at least a twentieth as many edges as the part of an average edge."""
    volumes = np.bincount(labels, graph.row_lengths)
    return int(np.count_nonzero(20 * volumes * volumes.sum() >= np.square(volumes).sum()))


def _is_erratic(result: Partition) -> bool:
    """Whether its method's score rests on rare events, which only many random graphs show.

    A ratio cut that trims off a scrap depends on there being one. Label propagation and low
    resolutions mostly find one community in a random graph, and now and then several.
    """
    if result.objective in ("ncut", "ratio_cut"):
        return bool(result.sizes.min() < max(result.graph.n_nodes // (10 * result.k), 3))
    resolution = (result.settings or {}).get("resolution", 1)
    return resolution < 1 or result.method.endswith("label-propagation")


def _weightings(graph: Graph) -> list[str]:
    sizes = np.abs(graph.csr.weights[: 1 if adjacency.is_unweighted(graph.csr) else None])
    return list(WEIGHTINGS) if len(sizes) and np.ptp(sizes) else ["given"]


def _score(name: str, graph: Graph, labels: Indices) -> float:
    if graph.is_signed:
        return objectives.signed_modularity(graph, labels)
    sums = objectives.part_sums(graph, labels)
    return sums.modularity() if name == "modularity" else float(getattr(sums, name))


def _merged_modularity(graph: Graph, labels: Indices, seed: int) -> float:
    """After parts merge where that pays, since heavy edges break a group into many parts."""
    parts = Split.of(labels.copy(), int(labels.max()) + 1)
    coarse = Network.of(graph, "modularity").contract(parts)
    merged = louvain_cycle(coarse, np.random.default_rng(seed)).projected(parts)
    return _score("modularity", graph, merged.labels)


def _spread(squares: Floats) -> float:
    """Modularity's standard deviation by chance, up to a factor, from each part's Σ weight²."""
    shares = squares / (squares.sum() or 1)
    second, third = (shares**2).sum(), (shares**3).sum()
    return float(max(second + second**2 - 2 * third, 0) ** 0.5)
