"""Find the groups of a network that changes over time, or that has several kinds of tie."""

from collections.abc import Hashable, Iterable, Mapping, Set
from datetime import timedelta
from time import perf_counter
from typing import Any, TypeAlias

import numpy as np

from graphcut._kernels.csr import Floats
from graphcut._runtime.limits import require_weight
from graphcut._runtime.parallel import limit_threads
from graphcut._runtime.progress import notebook_progress
from graphcut._runtime.randomness import DEFAULT_SEED, Seed, resolve_seed
from graphcut._text.summary import Caveat, first_names
from graphcut.api.community import communities
from graphcut.errors import GraphcutError, require_choice, require_number
from graphcut.graph import Graph, adjacency
from graphcut.graph.layers import Layers
from graphcut.io.read import GraphLike, known_labels, read_layers, read_slices
from graphcut.labels.parts import PartsLike
from graphcut.multilevel.community.coupling import Trial
from graphcut.multilevel.community.leiden import LEIDEN
from graphcut.multilevel.community.temporal import follow_communities
from graphcut.results.partition import Partition
from graphcut.results.timeline import Timeline, by_first_slice

Networks: TypeAlias = "GraphLike | Iterable[GraphLike] | Mapping[Hashable, GraphLike]"
LayerWeights = Iterable[float] | Mapping[Hashable, float]

# Thinner slices are mostly single edges.
_FEW_NEIGHBOURS = 1.5
# Groups are unsteady if nodes change them this share as often as in shuffled slices.
_NEARLY_CHANCE = 0.75


def temporal_communities(
    graphs: Networks,
    coupling: float | None = None,
    *,
    time: str | int | None = None,
    window: str | float | timedelta | None = None,
    resolution: float = 1.0,
    effort: str = "default",
    truth: PartsLike | None = None,
    seed: Seed = DEFAULT_SEED,
    threads: int | None = None,
    **reading: Any,
) -> Timeline:
    """Follow groups through time, by maximising multislice modularity with the Leiden method.

    A node has a copy in each slice that it is in, and an edge of weight `coupling` ties each copy
    to the node's next one, across any slices in which it is silent. Each slice has its own null
    model, so with mₛ the weight of slice s and μ that of all slices and ties:

    Q = Σ (inner weight of A − resolution · Σₛ volₛ(A)² / 4mₛ) / μ over the groups A.

    Direction, two kinds of node and negative weights count as in `modularity`.

    Args:
        graphs: A graph for each slice, in a list or a dict; or one table of edges with their times,
            as a path or a data frame. Nodes may come and go.
        coupling: What a change of group costs a node, in the unit of the weights. Higher gives
            steadier groups. By default a trial run chooses it, whatever that unit is.
        time: The table's column of numbers, Unix times or dates, by name or number from 1.
        window: The length of a slice: a number in the column's unit, a duration such as "20min" or
            "1h", or a calendar unit such as "month". Empty windows are skipped.
        resolution: Higher gives smaller groups.
        effort: "fast", "default" or "strong".
        truth: Known labels of the nodes, in any form that `score` takes, to judge each slice by.
        seed: The seed of all random choices. `None` draws a fresh one.
        threads: A cap on the threads, which never changes the result.
        **reading: The keywords of `read_graph`, such as `weight` and `directed`.

    Returns:
        The groups of each slice, and what becomes of them.

    Examples:
        >>> import graphcut, networkx as nx
        >>> apart, together = nx.barbell_graph(4, 0), nx.complete_graph(8)
        >>> t = graphcut.temporal_communities([apart, apart, together, together], coupling=0.1)
        >>> [slice.k for slice in t]
        [2, 2, 1, 1]
        >>> t.events.select("slice", "event").rows()
        [(2, 'merge')]

    References:
        - Mucha, Richardson, Macon, Porter and Onnela (2010). Community structure in time-dependent,
          multiscale, and multiplex networks.
    """
    with notebook_progress(), limit_threads(threads):
        layers = read_slices(graphs, time=time, window=window, **reading)
        return find_timeline(layers, coupling, resolution, effort, truth, seed)


def find_timeline(
    layers: Layers,
    coupling: float | None = None,
    resolution: float = 1.0,
    effort: str = "default",
    truth: PartsLike | None = None,
    seed: Seed = DEFAULT_SEED,
) -> Timeline:
    """`temporal_communities`, for slices that are read already."""
    if not layers.copies.n_nodes:
        raise GraphcutError("no slice has a node, so there is nothing to split")
    resolution = require_number("resolution", resolution, 0)
    effort = require_choice("effort", effort, LEIDEN)
    known = None if truth is None else known_labels(layers.nodes, truth).codes
    fixed_seed, doubts, start = resolve_seed(seed), _doubts(layers), perf_counter()

    if coupling is None:
        trial = Trial.of(layers, resolution, fixed_seed)
        coupling, doubts = trial.coupling(layers), _doubts(layers, trial)
    coupling = require_weight("coupling", coupling)
    labels = follow_communities(layers, coupling, resolution, effort, fixed_seed)
    parts = by_first_slice(labels.astype(np.int64), layers)
    return Timeline(layers, parts, known, coupling, fixed_seed, perf_counter() - start, doubts)


def _doubts(layers: Layers, trial: Trial | None = None) -> tuple[str, ...]:
    """Why the groups or their continuity may not be real."""
    lengths = layers.copies.row_lengths
    neighbours = lengths.sum() / max(np.count_nonzero(lengths), 1)
    doubts = {
        f"a node has only {neighbours:.1f} neighbours in a slice, on average, so many groups and "
        "events are chance; take longer slices": 0 < neighbours < _FEW_NEIGHBOURS,
        "the groups are hardly steadier than in shuffled slices, so their continuity rests on the "
        "coupling": trial and trial.changes > _NEARLY_CHANCE * trial.changes_by_chance,
    }
    return tuple(Caveat(text) for text, holds in doubts.items() if holds)


def multiplex_communities(
    graphs: Networks,
    layer_weights: LayerWeights | None = None,
    *,
    layer: str | int | None = None,
    k: int | None = None,
    method: str = "leiden",
    objective: str | None = None,
    resolution: float | None = None,
    min_size: int | None = None,
    max_size: int | None = None,
    initial: PartsLike | None = None,
    effort: str | None = None,
    truth: PartsLike | None = None,
    seed: Seed = DEFAULT_SEED,
    threads: int | None = None,
    **reading: Any,
) -> Partition:
    """Find one partition for several kinds of tie, each of which has its own null model.

    It maximises Σ λ·m·Q / Σ λ·m over the layers, where λ is a layer's weight, m the weight of its
    edges and Q its `modularity`.

    Args:
        graphs: A graph for each layer, in a list or a dict; one table of edges, as a path or a data
            frame; or a Pajek file with several relations. A layer need not have every node.
        layer_weights: What multiplies each layer's edge weights: a list, or a dict by the layers'
            names. 0 leaves a layer out, and a negative number makes its edges repel. By default
            each layer's edges get a mean weight of 1, so that no layer's unit matters.
        layer: The table's column that names each edge's layer, by name or number from 1.
        k: Exactly this many communities.
        method: "leiden" or "louvain". Any other sees only the sum of the layers.
        objective: "modularity", the default, or "cpm", which sees only that sum.
        resolution: Higher gives smaller groups.
        min_size: The fewest nodes in a community.
        max_size: The most nodes in a community.
        initial: An earlier partition to improve.
        effort: "fast", "default" or "strong".
        truth: Known labels, in any form that `score` takes.
        seed: The seed of all random choices. `None` draws a fresh one.
        threads: A cap on the threads, which never changes the result.
        **reading: The keywords of `read_graph`, such as `weight` and `directed`.

    Returns:
        The communities, with the `modularity` above. Their `graph` is the weighted sum of the
        layers, and remembers them: `score(p.graph, parts)` judges other parts in the same way.

    Examples:
        >>> import graphcut, networkx as nx
        >>> work, lunch = nx.Graph(["ab", "de", "cd"]), nx.Graph(["bc", "ac", "ef", "df"])
        >>> [sorted(part) for part in graphcut.multiplex_communities([work, lunch])]
        [['a', 'b', 'c'], ['d', 'e', 'f']]

    References:
        - Mucha, Richardson, Macon, Porter and Onnela (2010). Community structure in time-dependent,
          multiscale, and multiplex networks.
    """
    with notebook_progress(), limit_threads(threads):
        graph = multiplex_graph(read_layers(graphs, layer=layer, **reading), layer_weights)
    return communities(
        graph,
        k,
        method=method,
        objective=objective,
        resolution=resolution,
        min_size=min_size,
        max_size=max_size,
        initial=initial,
        effort=effort,
        truth=truth,
        seed=seed,
        threads=threads,
    )


def multiplex_graph(layers: Layers, layer_weights: LayerWeights | None) -> Graph:
    """The weighted sum of the layers, with a note of what each adds to it."""
    sources, _, weights = layers.copies.edge_arrays()
    layer_of = layers.layer_of[sources]
    totals = np.bincount(layer_of, np.abs(weights), len(layers))
    if layer_weights is None:
        factors = adjacency.quotients(
            np.bincount(layer_of, minlength=len(layers)).astype(float), totals
        )
    else:
        factors = _checked_weights(layer_weights, layers.titles.tolist())
    shares = np.abs(factors) * totals / (np.abs(factors) @ totals or 1)
    largest = np.argsort(-shares, kind="stable")[:8]
    listed = [f"{first_names([layers.titles[at]], 1)} {shares[at]:.0%}" for at in largest]
    note = f"the layers' shares of the weight: {', '.join(listed + ['…'] * (len(layers) > 8))}"
    return layers.weighted(factors).summed(note)


def _checked_weights(given: LayerWeights, titles: list[Any]) -> Floats:
    names = first_names(titles[:8], len(titles))
    if hasattr(given, "items"):  # a dict, or a Series
        by_text = {str(name): value for name, value in given.items()}
        for name in sorted(by_text.keys() ^ set(map(str, titles)))[:1]:
            problem = f"names {name!r}, which is no layer" if name in by_text else f"lacks {name!r}"
            raise GraphcutError(f"layer_weights {problem}; give a weight for each of: {names}")
        given = [by_text[str(title)] for title in titles]
    values = list(given) if isinstance(given, Iterable) and not isinstance(given, str | Set) else []
    if len(values) != len(titles):
        raise GraphcutError(f"layer_weights needs a number for each layer, in this order: {names}")
    factors = np.array([require_weight("a layer's weight", at, signed=True) for at in values])
    if not factors.any():
        raise GraphcutError("every layer has the weight 0; give at least one another weight")
    return factors
