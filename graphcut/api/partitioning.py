"""Cut a graph into k parts, or improve a cut."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import replace
from time import perf_counter
from typing import TYPE_CHECKING, Any

import numpy as np

import graphcut
from graphcut._kernels.csr import Indices
from graphcut._runtime.parallel import limit_threads
from graphcut._runtime.progress import notebook_progress
from graphcut._runtime.randomness import DEFAULT_SEED, Seed, resolve_seed
from graphcut.api.constraints import NodeWeight, as_node_weights, as_pins, as_shares
from graphcut.errors import GraphcutError, require_number
from graphcut.graph import Graph
from graphcut.io.read import GraphLike, as_graph
from graphcut.labels.parts import PartsLike, as_labels
from graphcut.methods.registry import find_method
from graphcut.multilevel.coarsen import FREE
from graphcut.multilevel.floor import small_components
from graphcut.multilevel.small_components import FEW_NODES, Components
from graphcut.results.partition import Partition

if TYPE_CHECKING:
    from graphcut.spectral.counting import Estimate

_COMPONENTS_ESTIMATED = 50


@notebook_progress()
def partition(
    graph: GraphLike,
    k: int | None = None,
    *,
    method: str = "multilevel",
    objective: str | None = None,
    effort: str | None = None,
    imbalance: float | None = None,
    min_size: float | None = None,
    max_size: float | None = None,
    node_weight: NodeWeight | None = None,
    shares: Sequence[float] | None = None,
    fixed: Mapping[Hashable, int] | None = None,
    initial: PartsLike | None = None,
    truth: PartsLike | None = None,
    weight: str | None = "weight",
    seed: Seed = DEFAULT_SEED,
    threads: int | None = None,
    **options: Any,
) -> Partition:
    """Split a graph into exactly `k` non-empty parts that minimise a cut objective.

    `shares` or `initial` can stand in for `k`. With none of them it is estimated, as a note says.
    A control that the method cannot honour is an error. `options` go to the method.

    - `objective`: "ncut" (the default), "ratio_cut", or "cut", which keeps the parts balanced.
    - `effort`: "fast", "default" or "strong".
    - `imbalance`: each part lies within this fraction of its share, above and below, as far as
      whole nodes allow. It is 0.03 for "cut", unless `max_size` sets the bound.
    - `min_size`, `max_size`: bounds on the weight of each part. By default no part is under a
      tenth of the mean, and small components take none for themselves. That floor gives way where
      the graph has no real split above it, and rises where it leaves a giant and scraps.
      `min_size=1` asks for the pure minimum or, in a balanced cut, for the bound from above alone.
    - `node_weight`: what the bounds count, as an attribute's name, a file, a dict or an array.
      By default each node weighs 1, or in a balanced cut what its METIS file says, unless this
      is "none".
    - `shares`: the target share of each part, such as `[2, 1, 1]`, in place of 1 / k.
    - `fixed`: a dict from some nodes to the parts, 0 to k − 1, in which they must lie.
    - `initial`: a partition to improve; see `refine`.
    - `truth`: known labels, as a dict, an array, a file or an attribute's name. See
      `Partition.agreement`.

    >>> import networkx as nx
    >>> partition(nx.barbell_graph(3, 0), 2).communities()
    [{0, 1, 2}, {3, 4, 5}]
    >>> p = partition(nx.grid_2d_graph(8, 8), 4, objective="cut", imbalance=0)
    >>> p.sizes.tolist(), p.cut
    ([16, 16, 16, 16], 16.0)
    """
    chosen = find_method("partition", method)
    if objective is None and options.get("kind") == "unnormalized":
        objective = "ratio_cut"  # the objective that this Laplacian relaxes
    objective, seed = chosen.choose_objective("partition", objective), resolve_seed(seed)
    graph = as_graph(graph, weight=weight)
    graph.require_unsigned("a cut")
    began = perf_counter()
    start = None if initial is None else as_labels(graph, initial)
    bounds = {"imbalance": imbalance, "min_size": min_size, "max_size": max_size}
    bounds = {name: require_number(name, at, 0) for name, at in bounds.items() if at is not None}
    if imbalance is not None and imbalance >= 1:  # other tools count it in percent or per mille
        raise GraphcutError(
            f"imbalance is a fraction below 1, not {imbalance:g}: for 3%, pass 0.03. "
            "To allow parts of over twice their share, pass max_size (--max-size) instead"
        )
    balances = objective == "cut" or imbalance is not None or shares is not None
    loads = as_node_weights(graph, node_weight) if balances or node_weight is not None else None
    if objective == "cut" and loads is not None and "node_weight" not in chosen.controls:
        raise GraphcutError(
            f"method {method!r} cannot honour node_weight; choose another, or have it count the "
            "nodes with node_weight='none' (--node-weight none)"
        )
    with limit_threads(threads):
        k, remarks = _choose_k(graph, k, start, shares, seed)
    controls: dict[str, Any] = {
        "effort": effort,
        **bounds,
        "node_weight": loads,
        "shares": None if shares is None else as_shares(shares, k),
        "fixed": None if fixed is None else as_pins(graph, fixed, k),
        "initial": start,
    }
    if start is not None and fixed is not None:
        _require_fixed_in_place(graph, start, controls["fixed"])
    solution = chosen.run(graph, k, objective, seed, threads, controls | options)
    return Partition.from_labels(
        graph,
        solution.labels,
        method=method,
        objective=objective,
        seed=seed,
        seconds=perf_counter() - began,
        notes=(*remarks, *solution.notes),
        keep_order=any(controls[name] is not None for name in ("shares", "fixed", "initial")),
        node_weights=loads,
        shares=controls["shares"],
        details=solution.details,
        settings={"method": method, "k": k} | controls | options,
    ).against(truth)


def refine(graph: GraphLike, parts: PartsLike, **options: Any) -> Partition:
    """Improve any partition. The parts keep their order, and the objective never gets worse.

    It takes the options of `partition`. Size bounds that you set come first: if `parts` break
    them, the result meets them even at a higher cut.

    >>> import networkx as nx
    >>> refine(nx.barbell_graph(3, 0), [{0, 1}, {2, 3, 4, 5}]).communities()
    [{0, 1, 2}, {3, 4, 5}]
    """
    return partition(graph, initial=parts, **options)


def estimate_parts(graph: Graph, seed: int) -> "Estimate":
    """`estimate_k` for `partition`: each large component has its parts, and the small ones none."""
    components = Components.of(graph.components()[0], 1, FEW_NODES)
    large = graph.subgraph(components.large_nodes) if components.small.any() else graph
    estimate = graphcut.estimate_k(large, seed=seed)
    if np.count_nonzero(~components.small) == 1:
        return estimate
    # A sparse component shows in no eigenvalue, but would take a part from another group.
    components = small_components(graph, estimate.k)
    if not 1 < len(numbers := np.flatnonzero(~components.small)) <= _COMPONENTS_ESTIMATED:
        return estimate
    k = 0
    for component in (graph.subgraph(components.labels == number) for number in numbers):
        k += min(graphcut.estimate_k(component, seed=seed).k, component.n_nodes // FEW_NODES or 1)
    return replace(
        estimate, k=k, reason=f"the {len(numbers)} large components have {k} groups in all"
    )


def _choose_k(
    graph: Graph, k: int | None, start: Indices | None, shares: Any, seed: int
) -> tuple[int, tuple[str, ...]]:
    if not graph.n_nodes:
        raise GraphcutError("the graph has no nodes, so there is nothing to split")
    given = None if start is None else int(start.max()) + 1
    if k is None and not (k := given or (shares is not None and np.size(shares))):
        if graph.on_dask:
            raise GraphcutError("the number of parts is not estimated on Dask; pass k")
        estimate = estimate_parts(graph, seed)
        return estimate.k, (estimate.note,)
    k = graph.require_parts(k)
    if given not in (None, k):
        raise GraphcutError(f"initial has {given} parts, but k is {k}; leave k out")
    return k, ()


def _require_fixed_in_place(graph: Graph, start: Indices, pins: Indices) -> None:
    for position in np.flatnonzero((pins != FREE) & (pins != start))[:1]:
        raise GraphcutError(
            f"node {graph.nodes[position]!r} is fixed to part {pins[position]}, but initial has it "
            f"in part {start[position]}; make the two agree"
        )
