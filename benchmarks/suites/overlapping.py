"""Overlapping communities, against Infomap, NetworKit, CDlib and Karate Club."""

import importlib.util
import runpy
import sys
from collections.abc import Callable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property, partial
from pathlib import Path
from statistics import fmean

import networkx as nx
import numpy as np

import graphcut
from benchmarks import graphs
from benchmarks.harness import Settings, measurements
from benchmarks.measuring import WARM_UP_GRAPH, Case, Measurement, measure
from benchmarks.peers.communities import networkit_graph
from benchmarks.suites.local import Seeded
from benchmarks.tables import duration, ratio, table
from graphcut.labels.cover_agreement import cover_agreement
from graphcut.labels.groups import incidence

Call = Callable[[], object]

TUNED = "amazon-sample", "fb-1912", "yeast-collins", "planted-3"
HELD_OUT = "dblp-sample", "fb-348", "planted-2"
_LARGE = "lfr-10m"
_IN_PYTHON = "CDlib LPANNI", "CDlib SLPA", "ego-splitting"


@dataclass(frozen=True)
class Circles(Seeded):
    """The peers in pure Python would take seconds to warm up on the usual graph."""

    @cached_property
    def graph(self) -> graphcut.Graph:
        if self.name == WARM_UP_GRAPH:
            return graphcut.as_graph(nx.ring_of_cliques(8, 6))
        return Seeded(self.name).graph


def _onmi(case: Circles, found: Iterable[Iterable[int]]) -> float:
    def matrix(groups: Iterable[Iterable[int]]) -> object:
        pairs = np.array([(node, at) for at, group in enumerate(groups) for node in group])
        return incidence(*pairs.T, case.graph.n_nodes)

    return cover_agreement(matrix(found), matrix(case.groups)).onmi


def _groups(memberships: Mapping[int, Iterable[int]]) -> list[list[int]]:
    groups: dict[int, list[int]] = {}
    for node, numbers in memberships.items():
        for number in numbers:
            groups.setdefault(number, []).append(node)
    return list(groups.values())


def _ours(case: Case) -> Call:
    return partial(graphcut.overlapping_communities, case.graph)


def _our_infomap(case: Case) -> Call:
    return partial(graphcut.communities, case.graph, method="infomap")


def _infomap(case: Case) -> Call:
    import infomap

    (network := infomap.Network()).add_links(np.column_stack(case.graph.edge_arrays()))

    def groups(result: infomap.Result) -> list[list[int]]:
        return _groups({node: [module] for node, module in result.modules().items()})

    return lambda: partial(groups, infomap.run(network, two_level=True))


def _lfm(expansion: str, case: Case) -> Call:
    import networkit

    networkit.setSeed(0, False)
    graph = networkit_graph(case)

    def call() -> Call:
        local = getattr(networkit.scd, expansion)(graph)
        cover = networkit.community.LFM(graph, local).run().getCover()
        return lambda: _groups({node: cover.subsetsOf(node) for node in graph.iterNodes()})

    return call


def _cdlib(name: str, case: Case) -> Call:
    from cdlib import algorithms

    network = case.graph.to_networkx()
    return lambda: getattr(algorithms, name)(network).communities


def _ego_splitting(case: Case) -> Call:
    """Karate Club's `__init__` needs old libraries, which this one file does not."""
    spec = importlib.util.find_spec("karateclub")
    sys.modules["karateclub"] = importlib.util.module_from_spec(spec)
    path = Path(spec.origin).parent / "community_detection/overlapping/ego_splitter.py"
    splitter, network = runpy.run_path(str(path))["EgoNetSplitter"], case.graph.to_networkx()

    def call() -> Call:
        (model := splitter()).fit(network)
        return lambda: _groups(model.get_memberships())

    return call


_PEERS = {
    "Infomap": _infomap,
    "NetworKit LFM": partial(_lfm, "LFMLocal"),
    "LFM + TCE": partial(_lfm, "TCE"),
    "LFM + LTE": partial(_lfm, "LocalTightnessExpansion"),
    "CDlib LPANNI": partial(_cdlib, "lpanni"),
    "CDlib SLPA": partial(_cdlib, "slpa"),
    "ego-splitting": _ego_splitting,
}


def overlapping(settings: Settings) -> Iterator[str]:
    def is_absent(name: str) -> bool:
        return not (graphs.SHARED / "overlapping" / f"{name}.edges.gz").exists()

    rows = {}
    for name in settings.names([*TUNED, *HELD_OUT], is_absent):
        run = partial(measure, case=Circles(name), judge=_onmi, repeats=settings.repeats)
        peers = {title: run(peer, cap=settings.cap) for title, peer in _PEERS.items()}
        rows[(name + " *" * (name in TUNED),)] = {"graphcut": run(_ours)} | peers
    yield from measurements(["Graph"], rows, "overlapping NMI", timed_against=_IN_PYTHON)
    real = [results for (name,), results in rows.items() if not name.startswith("planted")]
    means = [_means(title, real) for title in _PEERS]
    titles = ["Peer", "Graphs that it answered", "Its mean", "Our mean there"]
    yield from table("Overlapping NMI on the real graphs:", titles, filter(None, means))
    if not settings.graphs:
        ours, plain = (measure(run, Case(_LARGE), None, 1) for run in (_ours, _our_infomap))
        times = duration(ours.seconds), duration(plain.seconds), ratio(ours.seconds / plain.seconds)
        titles = ["Graph", "Overlapping", '`method="infomap"`', "Ratio"]
        yield from table("A large graph:", titles, [[_LARGE, *times]])


def _means(peer: str, rows: list[dict[str, Measurement]]) -> list[object] | None:
    answered = [results for results in rows if not results[peer].failure]
    if not answered:
        return None
    means = (fmean(results[name].quality for results in answered) for name in (peer, "graphcut"))
    return [peer, len(answered), *(f"{mean:.3f}" for mean in means)]
