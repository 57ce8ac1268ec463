"""Community detection against igraph, NetworKit and python-louvain."""

import random
from collections.abc import Callable, Iterator
from functools import partial
from statistics import geometric_mean, mean

import igraph
import networkit
import numpy as np
from community import best_partition

import graphcut
from benchmarks.graphs import MESHES, ROADS, SHARED, SOCIAL
from benchmarks.harness import (
    MODULARITY,
    Settings,
    duration,
    growth_table,
    header,
    row,
    side_by_side,
)
from benchmarks.measuring import Case, measure
from benchmarks.suites.cuts import metis, normalised_eigsh
from graphcut._runtime.parallel import thread_count

GRAPHS = (*MESHES, *ROADS, *SOCIAL, "lfr-100k", "lfr-1m")
LABELLED = (
    *("dolphins", "football", "polblogs", "cora"),
    *("lastfm-asia", "github-musae", "fb100-cornell"),
)

Call = Callable[[], object]


def ours(case: Case, **options: object) -> Call:
    """As each peer does, it starts from a graph of its own type."""
    graph = case.graph
    return lambda: graphcut.communities(graph, case.k, **options).labels


def with_igraph(case: Case, method: str, **options: object) -> Call:
    ends = np.column_stack(case.graph.edge_arrays()[:2])
    find = getattr(igraph.Graph(case.graph.n_nodes, ends), method)
    random.seed(0)
    return lambda: find(**options).membership


def with_networkit(case: Case, method: str, **options: object) -> Call:
    networkit.setNumberOfThreads(thread_count())
    sources, targets, weights = case.graph.edge_arrays()
    ends, weighted = (sources.astype(np.uint64), targets.astype(np.uint64)), (weights != 1).any()
    graph = networkit.Graph(case.graph.n_nodes, weighted=bool(weighted))
    graph.addEdges((np.array(weights), ends) if weighted else ends)
    find = getattr(networkit.community, method)
    return lambda: find(graph, **options).run().getPartition().getVector()


igraph_leiden = partial(
    with_igraph, method="community_leiden", objective_function="modularity", n_iterations=2
)


def leiden(settings: Settings) -> Iterator[str]:
    plm = partial(with_networkit, method="PLM", refine=True)
    peers = {"igraph Leiden": igraph_leiden, "NetworKit PLM": plm}
    cases = settings.cases(GRAPHS, whole=True)
    return side_by_side(settings, cases, {"graphcut": ours}, peers, MODULARITY)


def label_propagation(settings: Settings) -> Iterator[str]:
    peers = {
        "igraph": partial(with_igraph, method="community_label_propagation"),
        "NetworKit PLP": partial(with_networkit, method="PLP"),
    }
    own = {"graphcut": partial(ours, method="label-propagation")}
    return side_by_side(settings, settings.cases(GRAPHS, whole=True), own, peers, MODULARITY)


def from_networkx(settings: Settings) -> Iterator[str]:
    own = {"graphcut": lambda case: partial(graphcut.communities, case.graph.to_networkx())}
    peers = {"python-louvain": lambda case: partial(best_partition, case.graph.to_networkx())}
    graphs = "cora", "lastfm-asia", "ego-facebook", "astro-ph", "email-enron", "lfr-100k"
    return side_by_side(settings, settings.cases(graphs, whole=True), own, peers, MODULARITY)


def known_labels(name: str) -> dict[int, int]:
    return dict(np.loadtxt(SHARED / "graphs" / f"{name}.labels.gz", int).tolist())


def ami(case: Case, parts: object) -> float:
    return graphcut.score(case.graph, parts, truth=known_labels(case.name)).agreement.ami


def recovery(settings: Settings) -> Iterator[str]:
    yield "AMI with the known classes, on whole graphs. k is the number of classes.\n"
    contenders = {
        "graphcut": ours,
        "spectral": normalised_eigsh,
        "METIS": partial(metis, by_degree=False),
        "igraph Leiden": igraph_leiden,
    }
    yield from header("graph", "k", *contenders)
    table = []
    for name in settings.graphs or LABELLED:
        case = Case(name, len(set(known_labels(name).values())), whole=True)
        results = [measure(run, case, ami, 1, settings.cap) for run in contenders.values()]
        table.append([result.quality or 0 for result in results])
        yield row(name, case.k, *(result.failure or f"{result.quality:.3f}" for result in results))
    yield row("mean", "", *(f"{mean(column):.3f}" for column in zip(*table, strict=True)))


def size_floor(settings: Settings) -> Iterator[str]:
    yield "`partition` at k = the number of classes: AMI on whole graphs, and time on the largest"
    yield "component, where the pure minimum has to search too.\n"
    yield from header("graph", "k", "AMI", "AMI, pure", "time", "time, pure", "time ratio")

    def cut(case: Case, min_size: int | None) -> Call:
        return lambda: graphcut.partition(case.graph, case.k, min_size=min_size).labels

    contenders, table = [partial(cut, min_size=min_size) for min_size in (None, 1)], []
    for name in settings.graphs or LABELLED:
        k = len(set(known_labels(name).values()))
        scores = [measure(run, Case(name, k, whole=True), ami, 1).quality for run in contenders]
        times = [measure(run, Case(name, k), None, settings.repeats).seconds for run in contenders]
        table.append([*scores, ratio := times[0] / times[1]])
        yield row(name, k, *(f"{at:.3f}" for at in scores), *map(duration, times), f"{ratio:.2f}")
    *scores, ratios = zip(*table, strict=True)
    means = (f"{mean(column):.3f}" for column in scores)
    yield row("mean", "", *means, "", "", f"{geometric_mean(ratios):.2f}")


def growth(settings: Settings) -> Iterator[str]:
    return growth_table(settings, ours)
