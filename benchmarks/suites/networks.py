"""Communities in directed, two-mode and changing networks."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property, partial

import igraph
import numpy as np
import polars as pl
from scipy import sparse

import graphcut
from benchmarks import graphs
from benchmarks.harness import MODULARITY, Quality, Settings, measurements, side_by_side
from benchmarks.measuring import Case, measure
from graphcut.graph import SIDE
from graphcut.io.read import read_slices
from graphcut.objectives.modularity import modularity

Call = Callable[[], object]

REAL = {
    "directed": ("cora", "polblogs", "wiki", "enwiki-math"),
    "bipartite": ("southern-women", "pollinators", "classic3"),
    "temporal": ("primary-school", "hospital", "highschool-2012"),
}
GENERATED = "lfr-100k", "rmat-100k", "knn-100k"
_MUTUAL_SHARE, _HOUR = 0.2, 3600
_SCALE_CASES = (None, 10), (20, 10), (None, 4), (None, 2)


def _path(kind: str, name: str):
    return graphs.SHARED / kind / f"{name}.edges.gz"


def _names(settings: Settings, kind: str, generated: tuple[str, ...]) -> list[str]:
    own = [*REAL[kind], *generated]
    return settings.names(own, lambda name: name in REAL[kind] and not _path(kind, name).exists())


@dataclass(frozen=True)
class Oriented(Case):
    """A generated graph's edges point mostly to the end of higher degree, and some are mutual."""

    kind: str = "directed"

    def prepare(self) -> None:
        if self.name not in REAL[self.kind]:
            super().prepare()

    @cached_property
    def graph(self) -> graphcut.Graph:
        if self.name in REAL[self.kind]:
            rows = np.loadtxt(_path(self.kind, self.name), np.int64)
            sources, targets, weights = *rows.T[:2], rows[:, 2] if rows.shape[1] > 2 else 1
        else:
            plain, rng = graphs.load(self.name), np.random.default_rng(0)
            ends = np.array(plain.edge_arrays()[:2], np.int64)
            pull = plain.degrees[ends] * rng.random(ends.shape)
            ends = np.where(pull[0] < pull[1], ends, ends[::-1])
            mutual = ends[::-1, rng.random(ends.shape[1]) < _MUTUAL_SHARE]
            (sources, targets), weights = np.hstack([ends, mutual]), 1
        shape = (max(sources.max(), targets.max()) + 1,) * 2 if self.kind == "directed" else None
        matrix = sparse.csr_array((weights * np.ones(len(sources)), (sources, targets)), shape)
        return graphcut.as_graph(matrix, **{self.kind: True})


def _arcs(graph: graphcut.Graph) -> tuple[igraph.Graph, list[float] | None]:
    """Peers get two modes as arcs from the first to the second, for which they have Barber's Q."""
    *ends, weights = graph.edge_arrays()
    if graph.bipartite:
        ends = np.where(graph.attributes[SIDE][ends[0]], ends[::-1], ends)
    network = igraph.Graph(graph.n_nodes, np.column_stack(ends), directed=True)
    return network, weights.tolist() if graph.is_weighted else None


def _ours(case: Case, **folding: bool) -> Call:
    """Each call gets a new `Graph`, so that it adds up opposite arcs on the clock."""
    graph = graphcut.as_graph(case.graph, **folding)
    return lambda: graphcut.communities(replace(graph)).labels


def _leidenalg(case: Case, iterations: int = 2) -> Call:
    import leidenalg

    (network, weights), kind = _arcs(case.graph), leidenalg.ModularityVertexPartition
    options = {"weights": weights, "n_iterations": iterations, "seed": 0}
    return lambda: leidenalg.find_partition(network, kind, **options).membership


def _igraph(case: Case) -> Call:
    network, weights = _arcs(case.graph)
    return lambda: network.community_leiden("modularity", weights).membership


def oriented(settings: Settings) -> Iterator[str]:
    others = {
        "leidenalg": _leidenalg,
        "leidenalg, until stable": partial(_leidenalg, iterations=-1),
        "igraph Leiden": _igraph,
        "graphcut, folded": partial(_ours, directed=False, bipartite=False),
    }
    groups = {name: [name] for name in others}
    for kind, title in ("directed", "Directed."), ("bipartite", "Two-mode."):
        cases = [Oriented(name, kind=kind) for name in _names(settings, kind, GENERATED)]
        own = {"graphcut": _ours}
        yield from side_by_side(settings, cases, own, others, MODULARITY, groups, title)


def drifting(n_edges: int, n_slices: int, degree: int) -> pl.DataFrame:
    """Groups of about 100 that keep 70% of their edges. In each slice 3% of the nodes move."""
    rng, per_slice = np.random.default_rng(0), n_edges // n_slices
    n = 2 * per_slice // degree
    k, frames = max(n // 100, 4), []
    groups = rng.integers(k, size=n)
    for time in range(n_slices):
        groups = np.where(rng.random(n) < 0.03, rng.integers(k, size=n), groups)
        members, sizes = groups.argsort(kind="stable"), np.bincount(groups, minlength=k)
        sources, strangers = rng.integers(n, size=(2, per_slice))
        own = groups[sources]
        friends = members[sizes.cumsum()[own] - 1 - rng.integers(sizes[own])]
        targets = np.where(rng.random(per_slice) < 0.7, friends, strangers)
        frames.append(pl.DataFrame({"time": time * _HOUR, "source": sources, "target": targets}))
    return pl.concat(frames).filter(pl.col("source") != pl.col("target"))


@dataclass(frozen=True)
class Timed(Case):
    """Contacts in hourly slices. Any name but a real one's stands for 20 drifting slices."""

    coupling: float | None = None
    degree: int = 10

    def prepare(self) -> None:
        pass

    @cached_property
    def table(self) -> pl.DataFrame:
        if self.name == "drifting-10m":
            return drifting(10**7, 100, self.degree)
        if self.name not in REAL["temporal"]:
            return drifting(20_000, 20, self.degree)
        rows = np.loadtxt(_path("temporal", self.name), np.int64)
        return pl.DataFrame(rows, ["time", "source", "target"], orient="row")

    @cached_property
    def slices(self) -> list[graphcut.Graph]:
        layers = read_slices(self.table, time="time", window=_HOUR)
        return [layers.graph(at) for at in range(len(layers))]


def _multislice(case: Timed, parts: list[dict[int, int]]) -> float:
    layers = read_slices(case.slices)
    names = layers.nodes.names[layers.node_of].tolist()
    labels = [parts[at][name] for at, name in zip(layers.layer_of, names, strict=True)]
    return modularity(layers.coupled(case.coupling), np.array(labels, np.uint32))


def _ours_over_time(case: Timed) -> Call:
    def call() -> Call:
        timeline = graphcut.temporal_communities(case.slices, case.coupling)
        return lambda: [result.to_dict() for result in timeline]

    assert case.slices
    return call


def _leidenalg_over_time(case: Timed) -> Call:
    """It ties only consecutive slices, so every slice has every node."""
    import leidenalg

    names, networks = np.unique(case.table["source", "target"].to_numpy()), []
    for graph in case.slices:
        *ends, weights = graph.edge_arrays()
        edges = names.searchsorted(graph.names[np.column_stack(ends)])
        attributes = {"vertex_attrs": {"id": names.tolist()}, "edge_attrs": {"weight": weights}}
        networks.append(igraph.Graph(len(names), edges, **attributes))

    def call() -> Call:
        kind = leidenalg.RBConfigurationVertexPartition
        found, _ = leidenalg.find_partition_temporal(networks, kind, case.coupling, seed=0)
        return lambda: [dict(zip(names.tolist(), labels, strict=True)) for labels in found]

    return call


def temporal(settings: Settings) -> Iterator[str]:
    quality = Quality("multislice modularity", _multislice, higher_is_better=True)
    own, peers = {"graphcut": _ours_over_time}, {"leidenalg": _leidenalg_over_time}
    for coupling in 1, 5, 20:
        names = _names(settings, "temporal", ("drifting-20k",))
        cases = [Timed(name, coupling=coupling) for name in names]
        yield from side_by_side(settings, cases, own, peers, quality, title=f"Coupling {coupling}.")


def temporal_scale(settings: Settings) -> Iterator[str]:
    def from_table(case: Timed) -> Call:
        options = {"time": "time", "window": _HOUR}
        return partial(graphcut.temporal_communities, case.table, case.coupling, **options)

    cases = [Timed("drifting-10m", coupling=at, degree=degree) for at, degree in _SCALE_CASES]
    rows = {
        (case.degree, case.coupling or "default"): {"graphcut": measure(from_table, case, None, 1)}
        for case in cases
    }
    return measurements(["Mean degree in a slice", "Coupling"], rows, None)
