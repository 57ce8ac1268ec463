"""How near each kind of community comes to known classes, with and without their number."""

from collections.abc import Iterator
from functools import partial
from statistics import mean
from timeit import repeat

import networkx as nx
import numpy as np

import graphcut
from benchmarks import graphs
from benchmarks.harness import Settings
from benchmarks.suites.community import LABELLED
from benchmarks.tables import table

# The folder of each, and how it is read.
OTHER_KINDS = {
    "wiki": ("directed", {"directed": True}),
    "classic3": ("bipartite", {"bipartite": True}),
    **dict.fromkeys(
        ("primary-school", "highschool-2012", "hospital"),
        ("temporal", {"source": 2, "target": 3, "weight": None}),
    ),
}
NEIGHBOUR_GRAPHS = "coil20", "mnist-5k", "stackoverflow-embedded"
WITHOUT_K = {
    "Leiden": {},
    '"auto"': {"resolution": "auto"},
    "Infomap": {"method": "infomap"},
    "Block model": {"method": "block-model"},
}
WITH_K = {"Leiden, k": {}, "Block model, k": {"method": "block-model"}}
_SEEDS = 3


def _labelled(name: str) -> tuple[graphcut.Graph, dict]:
    if name == "karate":
        club = nx.karate_club_graph()
        return graphcut.as_graph(club, weight=None), dict(club.nodes(data="club"))
    if name in NEIGHBOUR_GRAPHS:
        with np.load(graphs.SHARED / "wide" / f"{name}.npz") as arrays:
            similar = graphcut.from_points(arrays["X"]).to_scipy()
            return graphcut.as_graph(similar, weight=None), dict(enumerate(arrays["y"].tolist()))
    folder, reading = OTHER_KINDS.get(name, ("graphs", {}))
    graph = graphcut.read_graph(graphs.SHARED / folder / f"{name}.edges.gz", **reading)
    rows = np.loadtxt(graphs.SHARED / folder / f"{name}.labels.gz", int).tolist()
    return graph, {(0, node) if graph.bipartite else node: label for node, label in rows}


def _row(name: str, repeats: int) -> tuple[list[object], list[float]]:
    graph, truth = _labelled(name)
    k, find = len(set(truth.values())), partial(graphcut.communities, graph)
    calls = [*WITHOUT_K.values(), *({"k": k} | options for options in WITH_K.values())]
    seeds = range(_SEEDS if graph.n_edges < 100_000 else 1)
    scores = [
        mean(find(seed=at, truth=truth, **options).agreement.ami for at in seeds)
        for options in calls
    ]
    plain, auto = (
        min(repeat(partial(find, resolution=at), number=1, repeat=repeats)) for at in (1, "auto")
    )
    return [name, k, f"{find(resolution='auto').resolution:g}", f"{auto / plain:.1f}"], scores


def recovery(settings: Settings) -> Iterator[str]:
    titles = [
        "Graph",
        "Classes",
        *WITHOUT_K,
        *WITH_K,
        'Resolution of "auto"',
        "Its time over Leiden's",
    ]
    chosen = settings.names(
        ["karate", *LABELLED, *OTHER_KINDS, *NEIGHBOUR_GRAPHS],
        lambda name: name != "karate" and not graphs.SHARED.exists(),
    )
    for caption, is_held_out in ("AMI on networks:", False), ("AMI on neighbour graphs:", True):
        names = [name for name in chosen if (name in NEIGHBOUR_GRAPHS) == is_held_out]
        found = [_row(name, settings.repeats) for name in names]
        means = list(map(mean, zip(*(scores for _, scores in found), strict=True)))
        rows = [*found, *[(["mean", "", "", ""], means)] * bool(found)]
        cells = [[*at[:2], *(f"{score:z.3f}" for score in scores), *at[2:]] for at, scores in rows]
        yield from table(caption, titles, cells)
