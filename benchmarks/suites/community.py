"""Community detection against igraph, leidenalg, NetworKit and python-louvain."""

from collections.abc import Callable, Iterator
from functools import partial
from statistics import geometric_mean, mean

import numpy as np
from community import best_partition

import graphcut
from benchmarks.graphs import HELD_OUT_LARGE, MESHES, ROADS, SOCIAL, generated, known_labels
from benchmarks.harness import MODULARITY, Settings, side_by_side
from benchmarks.measuring import Case, measure
from benchmarks.peers.communities import LEIDEN, PLM, with_igraph, with_networkit
from benchmarks.peers.eigensolvers import spectral_routes
from benchmarks.peers.partitioners import metis
from benchmarks.tables import duration, header, row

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


def leiden(settings: Settings) -> Iterator[str]:
    cases = settings.cases([*HELD_OUT_LARGE, *generated("200k", "1m")], whole=True)
    return side_by_side(settings, cases, {"graphcut": ours}, PLM | LEIDEN, MODULARITY)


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


def ami(case: Case, parts: object) -> float:
    return graphcut.score(
        case.graph, np.asarray(parts), truth=known_labels(case.name)
    ).agreement.ami


def recovery(settings: Settings) -> Iterator[str]:
    """A contender that failed anywhere has no mean."""
    spectral = spectral_routes(normalise=True)
    peers = {name: spectral[name] for name in ("eigsh, QR", "eigsh, k-means")} | metis() | LEIDEN
    contenders = {"graphcut": ours} | peers
    yield "AMI with the known classes:\n"
    yield from header("Graph", "k", *contenders)
    table = []
    for name in settings.names([*LABELLED, "wiki"]):
        case = Case(name, len(set(known_labels(name).values())), whole=True)
        results = [measure(run, case, ami, 1, settings.cap) for run in contenders.values()]
        table.append([result.quality for result in results])
        yield row(name, case.k, *(result.failure or f"{result.quality:z.3f}" for result in results))
    columns = zip(*table, strict=True)
    yield row("mean", "", *("" if None in at else f"{mean(at):.3f}" for at in columns))


def size_floor(settings: Settings) -> Iterator[str]:
    yield from header("graph", "k", "AMI", "AMI, pure", "time", "time, pure", "time ratio")

    def cut(case: Case, min_size: int | None) -> Call:
        return lambda: graphcut.partition(case.graph, case.k, min_size=min_size).labels

    contenders, table = [partial(cut, min_size=min_size) for min_size in (None, 1)], []
    for name in settings.names(LABELLED):
        k = len(set(known_labels(name).values()))
        scores = [measure(run, Case(name, k, whole=True), ami, 1).quality for run in contenders]
        times = [measure(run, Case(name, k), None, settings.repeats).seconds for run in contenders]
        table.append([*scores, ratio := times[0] / times[1]])
        yield row(name, k, *(f"{at:.3f}" for at in scores), *map(duration, times), f"{ratio:.2f}")
    *scores, ratios = zip(*table, strict=True)
    means = (f"{mean(column):.3f}" for column in scores)
    yield row("mean", "", *means, "", "", f"{geometric_mean(ratios):.2f}")
