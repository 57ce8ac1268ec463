"""One community around a node, against NetworKit's local methods."""

import gzip
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial
from statistics import fmean, median
from time import perf_counter

import numpy as np
from scipy import sparse

import graphcut
from benchmarks import graphs
from benchmarks.harness import Settings
from benchmarks.measuring import Case, measure
from benchmarks.peers.communities import networkit_graph
from benchmarks.tables import duration, ratio, table

TUNED = "fb-1912", "fb-348", "planted-3", "football", "lastfm-asia"
HELD_OUT = "amazon-sample", "dblp-sample", "planted-2", "yeast-collins"
_GROWTH = "lfr-100k", "lfr-5m"
_QUERIES = 100

Query = Callable[[int], set[int]]


def _path(name: str, kind: str = "edges"):
    folder = "graphs" if name in ("football", "lastfm-asia") else "overlapping"
    return graphs.SHARED / folder / f"{name}.{kind}.gz"


@dataclass(frozen=True)
class Seeded(Case):
    """Nodes go by their positions. A generated graph's seeds are any nodes, and have no groups."""

    def prepare(self) -> None:
        if not _path(self.name).exists():
            super().prepare()

    @cached_property
    def graph(self) -> graphcut.Graph:
        if not _path(self.name).exists():
            csr = graphs.load(self.name).csr
            return graphcut.Graph(csr, np.arange(csr.n_nodes))
        pairs = np.loadtxt(_path(self.name), np.int64)
        entries, shape = (np.ones(len(pairs)), pairs.T), (pairs.max() + 1,) * 2
        return graphcut.as_graph(sparse.coo_array(entries, shape), weight=None)

    @cached_property
    def groups(self) -> list[set[int]]:
        if _path(self.name, "groups").exists():
            with gzip.open(_path(self.name, "groups"), "rt") as lines:
                return [set(map(int, line.split())) for line in lines]
        if not _path(self.name, "labels").exists():
            return [set(range(self.graph.n_nodes))]
        nodes, labels = np.loadtxt(_path(self.name, "labels"), int).T
        return [set(nodes[labels == label].tolist()) for label in np.unique(labels)]

    @cached_property
    def seeds(self) -> list[int]:
        rng, groups = np.random.default_rng(0), [np.array(sorted(at)) for at in self.groups]
        return [int(rng.choice(groups[rng.integers(len(groups))])) for _ in range(_QUERIES)]

    def mean_f1(self, answers: list[set[int]]) -> float:
        known = set().union(*self.groups)
        return fmean(
            max(
                2 * len(found & group) / (len(found & known) + len(group))
                for group in self.groups
                if seed in group
            )
            for seed, found in zip(self.seeds, answers, strict=True)
        )


def _ours(case: Seeded) -> Query:
    return lambda seed: graphcut.local_community(case.graph, seed).members


def _networkit(case: Seeded, method: str, *arguments: object, clique: bool = False) -> Query:
    from networkit import scd

    network = networkit_graph(case)
    expand = getattr(scd, method)(network, *arguments).expandOneCommunity
    start = scd.CliqueDetect(network).expandOneCommunity if clique else int
    return lambda seed: set(expand(start(seed)))


_GROWERS = {"GCE": ("GCE", "M"), "TCE": ("TCE",), "LTE": ("LocalTightnessExpansion",)}
_CONTENDERS: dict[str, Callable[[Seeded], Query]] = {
    "graphcut": _ours,
    "PageRankNibble": lambda case: _networkit(case, "PageRankNibble", 0.1, 1e-3),
    **{
        "clique + " * clique + name: lambda case, at=at, clique=clique: _networkit(
            case, *at, clique=clique
        )
        for clique in (False, True)
        for name, at in _GROWERS.items()
    },
}


def _all_queries(contender: Callable[[Seeded], Query], case: Seeded) -> Callable[[], object]:
    query, seeds = contender(case), case.seeds
    return lambda: [query(seed) for seed in seeds]


def _median_time(query: Query, seeds: list[int]) -> float:
    times = []
    for seed in seeds[:1] + seeds:  # the first call prepares the graph
        began = perf_counter()
        query(seed)
        times.append(perf_counter() - began)
    return median(times[1:])


def local(settings: Settings) -> Iterator[str]:
    names = settings.names([*TUNED, *HELD_OUT], lambda name: not _path(name).exists())
    scores, score_rows, time_rows = [], [], []
    for case in map(Seeded, names):
        found = {
            name: measure(partial(_all_queries, at), case, Seeded.mean_f1, 1, settings.cap)
            for name, at in _CONTENDERS.items()
        }
        own = [
            found[name.removeprefix("clique + ")] if at.failure else at
            for name, at in found.items()
        ]
        scores.append([at.quality or 0 for at in own])
        title = case.name + " \\*" * (case.name in TUNED)
        score_rows.append([title, *(at.failure or ratio(at.quality) for at in found.values())])
        means = [at.failure or duration(at.seconds / _QUERIES) for at in found.values()]
        time_rows.append([title, *means, duration(_median_time(_ours(case), case.seeds))])
    if scores:
        score_rows.append(["mean", *map(ratio, np.mean(scores, axis=0))])
    yield from table("F1:", ["Graph", *_CONTENDERS], score_rows)
    yield from table("Mean time of a query:", ["Graph", *_CONTENDERS, "Our median"], time_rows)
    if not settings.graphs:
        small, large = (_median_time(_ours(case), case.seeds) for case in map(Seeded, _GROWTH))
        row = [duration(small), duration(large), ratio(large / small)]
        yield from table("Median time of a query as the graph grows:", [*_GROWTH, "Factor"], [row])
