"""Ncut and RatioCut against spectral clustering and METIS."""

from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

import graphcut
from benchmarks.graphs import HELD_OUT, HELD_OUT_FAMILIES, generated
from benchmarks.harness import Quality, Settings, side_by_side
from benchmarks.measuring import Case, Contender
from benchmarks.peers.eigensolvers import SCIKIT_LEARN, slower_with_k, spectral_routes
from benchmarks.peers.partitioners import metis

KS = (2, 8, 32)
FAMILIES = "ternary", "cubic", "groups", "grid", "geometric", "lfr", "hubs", *HELD_OUT_FAMILIES
SEEDS = range(3)

Call = Callable[[], object]


def ours(case: Case, min_size: int | None = 1, **options: object) -> Call:
    """The pure minimum, as the peers seek. It starts from their SciPy matrix, on our clock."""
    matrix = case.graph.to_scipy()
    return lambda: graphcut.partition(matrix, case.k, min_size=min_size, **options).labels


def k_way(name: str, score: Callable[..., float]) -> Quality:
    """A cut score that refuses an answer with fewer parts than were asked for."""

    def judge(case: Case, labels: np.ndarray) -> float:
        if (found := len(np.unique(labels))) != case.k:
            raise ValueError(f"{found} parts")
        return score(case.graph, np.asarray(labels))

    return Quality(name, judge)


NCUT, RATIO_CUT = k_way("Ncut", graphcut.ncut), k_way("RatioCut", graphcut.ratio_cut)


def ncut(settings: Settings) -> Iterator[str]:
    spectral = spectral_routes(normalise=True) | SCIKIT_LEARN
    return _held_out(settings, "ncut", NCUT, "SciPy and scikit-learn", spectral)


def ratio_cut(settings: Settings) -> Iterator[str]:
    return _held_out(settings, "ratio_cut", RATIO_CUT, "SciPy", spectral_routes(normalise=False))


def families(settings: Settings) -> Iterator[str]:
    """Regular shapes, where eigenvectors are at their best. Shift-invert finds them on all."""
    cases = settings.cases(generated("10k", families=FAMILIES), KS)
    for objective, quality in ("ncut", NCUT), ("ratio_cut", RATIO_CUT):
        own = {f"seed {seed}": partial(ours, objective=objective, seed=seed) for seed in SEEDS}
        routes = spectral_routes(normalise=quality is NCUT)
        peers = {name: route for name, route in routes.items() if name.startswith("shift-invert")}
        peers |= metis(by_degree=quality is NCUT)
        title = f"{quality.name}."
        yield from side_by_side(settings, cases, own, peers, quality, title=title, each_peer=False)


def _held_out(
    settings: Settings, objective: str, quality: Quality, title: str, spectral: dict[str, Contender]
) -> Iterator[str]:
    own = {"graphcut": partial(ours, objective=objective)}
    peers = spectral | metis(by_degree=quality is NCUT)
    cases, groups = settings.cases(HELD_OUT, KS), {"all peers": peers, title: spectral}
    return side_by_side(
        settings, cases, own, peers, quality, groups, slower_with_k=slower_with_k(spectral)
    )
