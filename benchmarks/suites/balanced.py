"""Balanced cuts against METIS, KaMinPar, Mt-KaHyPar and NetworkX's Kernighan-Lin."""

import math
from collections.abc import Callable, Iterator
from functools import partial

import networkx as nx
import numpy as np

import graphcut
from benchmarks.graphs import HELD_OUT, MESHES, ROADS, SOCIAL, generated
from benchmarks.harness import CUT, Quality, Settings, side_by_side
from benchmarks.measuring import Case
from benchmarks.peers.partitioners import IMBALANCE, kaminpar, metis, mt_kahypar

KS = (2, 8, 32)
# METIS can overshoot the bound by a node or two. To refuse that would flatter graphcut.
LEEWAY = 0.01
# The strong presets take seconds on these already.
STRONG = ("ca-grqc", "hep-th", "pollinators", "dblp-sample", *generated("30k"))


def ours(case: Case, effort: str, min_size: int | None = None) -> Callable[[], object]:
    """Balanced both ways, which the peers are not, unless `min_size` is 1."""
    options = {"objective": "cut", "imbalance": IMBALANCE, "effort": effort, "min_size": min_size}
    return lambda: graphcut.partition(case.graph, case.k, **options).labels


def cut_and_balance(case: Case, labels: object) -> tuple[float, float]:
    """The balance is the largest part over ⌈n / k⌉."""
    labels = np.asarray(labels)
    sizes = np.unique(labels, return_counts=True)[1]
    share = math.ceil(case.graph.n_nodes / case.k)
    if len(sizes) > case.k:
        raise ValueError(f"{len(sizes)} parts")
    if sizes.max() > math.ceil((1 + IMBALANCE + LEEWAY) * share):
        raise ValueError(f"balance {sizes.max() / share:.3f}")
    return graphcut.cut(case.graph, labels), sizes.max() / share


BALANCED_CUT = Quality("cut", cut_and_balance, balance_bound=1 + IMBALANCE)
EFFORTS = {effort: partial(ours, effort=effort) for effort in ("default", "fast")}
METIS = {"METIS": metis()}


def against_metis(settings: Settings) -> Iterator[str]:
    peers = metis() | {
        "KaMinPar default": partial(kaminpar, preset="default"),
        "Mt-KaHyPar default": partial(mt_kahypar, preset="default"),
        "Mt-KaHyPar deterministic": partial(mt_kahypar, preset="deterministic"),
    }
    cases = settings.cases([*HELD_OUT, "delaunay-1m", "knn-1m"], KS)
    return side_by_side(settings, cases, EFFORTS, peers, BALANCED_CUT, METIS)


def strong(settings: Settings) -> Iterator[str]:
    own = {"strong": partial(ours, effort="strong", min_size=1)}
    peers = {
        "KaMinPar strong": partial(kaminpar, preset="strong"),
        "Mt-KaHyPar quality": partial(mt_kahypar, preset="quality"),
        "Mt-KaHyPar highest quality": partial(mt_kahypar, preset="highest_quality"),
    }
    return side_by_side(settings, settings.cases(STRONG, KS), own, peers, BALANCED_CUT)


def kernighan_lin(settings: Settings) -> Iterator[str]:
    """Both start from the NetworkX graph."""

    def own(case: Case) -> Callable[[], object]:
        return partial(graphcut.partition, case.graph.to_networkx(), 2, method="kernighan-lin")

    def peer(case: Case) -> Callable[[], object]:
        return partial(nx.community.kernighan_lin_bisection, case.graph.to_networkx(), seed=0)

    names = [name for name in MESHES + ROADS + SOCIAL if name not in ("mdual", "fb100-cornell")]
    return side_by_side(settings, settings.cases(names), {"graphcut": own}, {"NetworkX": peer}, CUT)


def large_k(settings: Settings) -> Iterator[str]:
    cases = settings.cases(generated("1m", families=("grid", "geometric", "blocks")), (32, 1024))
    own = {"default": EFFORTS["default"]}
    return side_by_side(settings, cases, own, metis(), BALANCED_CUT, METIS)
