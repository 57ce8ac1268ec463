"""Find groups that may share nodes."""

from time import perf_counter

import numpy as np

from graphcut._runtime.randomness import DEFAULT_SEED, Seed
from graphcut.api.run import start_run
from graphcut.errors import GraphcutError, require_number
from graphcut.graph import Graph
from graphcut.io.read import GraphLike, as_graph
from graphcut.labels.parts import PartsLike
from graphcut.results.cover import Cover


def overlapping_communities(
    graph: GraphLike,
    *,
    resolution: float = 1.0,
    truth: PartsLike | None = None,
    weight: str | None = "weight",
    directed: bool | None = None,
    bipartite: bool | None = None,
    seed: Seed = DEFAULT_SEED,
    threads: int | None = None,
) -> Cover:
    """Find the natural groups of a graph, where a node may be in several groups or in none.

    It starts from the map equation's modules. Those that hide several groups are split, and sparse
    pieces of one are merged. Each node then joins, one by one, the groups that hold more of its
    unexplained edges than chance would. With n such edges, of which a share p leads into a group
    that has a share q of the volume, a further one of k groups needs n · KL(p ‖ q) > ln k.

    Args:
        graph: A `Graph`, or anything that `as_graph` takes. No weight may be negative.
        resolution: Higher gives smaller groups. At 1 they have the size that the data suggest.
        truth: Known groups: node sets, a `Cover`, a dict or attribute with the set of each node's
            groups, a file such as `.circles` or `.cmty`, or labels in any form that `score` takes.
            The result's `agreement` is with them.
        weight: The edge attribute or column with the weights, or `None` to ignore them.
        directed: As in `as_graph`: `False` folds arcs into edges. By default the input decides.
        bipartite: As in `as_graph`: `True` says that edges join two kinds of node.
        seed: The seed of all random choices. `None` draws a fresh one.
        threads: A cap on the threads, which never changes the result.

    Returns:
        The groups, numbered by falling size.

    Examples:
        >>> import graphcut, networkx as nx
        >>> graphcut.overlapping_communities(nx.windmill_graph(2, 6))
        Cover(k=2, sizes=[6, 6], shared=1, unassigned=0)

    References:
        - Rosvall and Bergstrom (2008). Maps of random walks on complex networks reveal community
          structure.
    """
    from graphcut.methods.overlapping import find_cover

    def convert() -> Graph:
        converted = as_graph(graph, weight=weight, directed=directed, bipartite=bipartite)
        if converted.on_dask:
            raise GraphcutError("overlapping communities do not run on Dask; use `communities`")
        converted.require_unsigned("an overlapping community", in_arcs=True)
        return converted

    scale = require_number("resolution", resolution, 0)
    with start_run(
        "communities",
        convert,
        method="infomap",
        objective=None,
        truth=truth,
        seed=seed,
        threads=threads,
    ) as run:
        cover = Cover.from_members(
            run.graph,
            *find_cover(run.graph, scale, np.random.default_rng(run.seed)),
            method="overlapping",
            resolution=scale,
            seed=run.seed,
            seconds=perf_counter() - run.start_time,
        )
        return cover if run.truth is None else cover.judged_by(run.truth)
