"""igraph, leidenalg and NetworKit. Each starts from a graph of its own type, with the weights."""

import random
from collections.abc import Callable
from functools import partial

import igraph
import numpy as np

from benchmarks.measuring import Case
from graphcut._runtime.parallel import thread_count


def with_igraph(case: Case, method: str, **options: object) -> Callable[[], object]:
    graph, weights = _igraph(case)
    random.seed(0)
    return lambda: getattr(graph, method)(weights=weights, **options).membership


def networkit_graph(case: Case) -> object:
    import networkit

    sources, targets, weights = case.graph.edge_arrays()
    ends, weighted = (sources.astype(np.uint64), targets.astype(np.uint64)), case.graph.is_weighted
    graph = networkit.Graph(case.graph.n_nodes, weighted=weighted)
    graph.addEdges((np.array(weights), ends) if weighted else ends)
    return graph


def with_networkit(case: Case, method: str, **options: object) -> Callable[[], object]:
    import networkit

    networkit.setNumberOfThreads(thread_count())
    graph, find = networkit_graph(case), getattr(networkit.community, method)
    return lambda: find(graph, **options).run().getPartition().getVector


def _leidenalg(case: Case) -> Callable[[], object]:
    import leidenalg

    graph, weights = _igraph(case)
    kind = leidenalg.ModularityVertexPartition
    return lambda: leidenalg.find_partition(graph, kind, weights=weights, seed=0).membership


def _igraph(case: Case) -> tuple[igraph.Graph, list[float] | None]:
    *ends, weights = case.graph.edge_arrays()
    graph = igraph.Graph(case.graph.n_nodes, np.column_stack(ends))
    return graph, weights.tolist() if case.graph.is_weighted else None


# The first is the faster, and the second reaches the higher modularity.
PLM = {
    "PLM": partial(with_networkit, method="PLM"),
    "PLM, refined": partial(with_networkit, method="PLM", refine=True),
}
# Both make two iterations by default.
LEIDEN = {
    "igraph Leiden": partial(
        with_igraph, method="community_leiden", objective_function="modularity"
    ),
    "leidenalg": _leidenalg,
}
