"""The map equation, against the Infomap program and NetworKit."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

import graphcut
from benchmarks.graphs import HELD_OUT_MEDIUM, generated, is_absent
from benchmarks.harness import Quality, Settings, side_by_side
from benchmarks.measuring import Case
from benchmarks.peers.communities import with_networkit
from benchmarks.suites.networks import REAL, Oriented

Call = Callable[[], object]

CODELENGTH = Quality("codelength", lambda case, parts: graphcut.codelength(case.graph, parts))
UNDIRECTED = ("yeast-collins", "amazon-sample", *HELD_OUT_MEDIUM, *generated("100k"))
DIRECTED = (*REAL["directed"], "lfr-100k")


def _ours(case: Case) -> Call:
    graph = case.graph
    return lambda: graphcut.communities(graph, method="infomap").labels


def _original(case: Case, trials: int) -> Call:
    import infomap

    graph, network = case.graph, infomap.Network()
    network.add_links(np.column_stack(graph.edge_arrays()))

    def labels(result: infomap.Result) -> list[int]:
        modules = result.modules()  # without the isolated nodes, which cost nothing anywhere
        return [modules.get(node, 0) for node in range(graph.n_nodes)]

    options = {"two_level": True, "directed": graph.directed, "num_trials": trials}
    return lambda: partial(labels, infomap.run(network, **options))


def infomap(settings: Settings) -> Iterator[str]:
    original = {
        "Infomap": partial(_original, trials=1),
        "Infomap, 10 trials": partial(_original, trials=10),
    }
    networkit = partial(
        with_networkit,
        method="LouvainMapEquation",
        hierarchical=True,
        parallelizationStrategy="none",
    )
    plain = settings.cases(UNDIRECTED, whole=True)
    directed = [Oriented(name) for name in settings.names(DIRECTED, is_absent)]
    for title, cases, peers in (
        ("Undirected graphs.", plain, original | {"NetworKit": networkit}),
        ("Directed graphs.", directed, original),
    ):
        groups = {name: [name] for name in peers}
        yield from side_by_side(
            settings, cases, {"graphcut": _ours}, peers, CODELENGTH, groups, title
        )
