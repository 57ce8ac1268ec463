"""The experiments of the articles on density peaks, NMFSC and BSPC, at one setting for all sets."""

from collections.abc import Iterator
from functools import partial

import numpy as np

import graphcut
from benchmarks.harness import Settings
from benchmarks.point_sets import load, shared_names
from benchmarks.tables import header, row, table

PEAK_SETS = (
    *("dermatology", "credit-approval", "german-credit", "wine", "ionosphere", "flame", "jain"),
    *("smile1", "smile2", "smile3", "aggregation", "spiral"),
)
PLAIN = {"method": "spectral", "kind": "symmetric", "polish": False}
STARTS = 30


def density_peaks(settings: Settings) -> Iterator[str]:
    yield from header("set", "classes", "clusters found", "accuracy", "accuracy with k given")
    for name in PEAK_SETS:
        points, truth = load(name)
        free, held = (
            graphcut.cluster(points, k, method="density-peaks", truth=truth)
            for k in (None, truth.max() + 1)
        )
        yield row(name, held.k, free.k, *(f"{at.agreement.accuracy:.3f}" for at in (free, held)))


def nmfsc(settings: Settings) -> Iterator[str]:
    methods = {
        "plain spectral": PLAIN,
        "NMFSC, the article's form": {"method": "nmfsc", "form": "article"},
        "NMFSC": {"method": "nmfsc"},
        "self-tuning": {},
    }
    yield from header("ARI", *methods)
    scores = []
    for name in shared_names():
        scores.append([found.ari for found in _agreements(*load(name), methods)])
        yield row(name, *(f"{ari:z.2f}" for ari in scores[-1]))
    yield row("mean", *(f"{ari:.2f}" for ari in np.mean(scores, axis=0)))


def bspc(settings: Settings) -> Iterator[str]:
    """Each start has a new sample."""
    methods = {
        "plain spectral": PLAIN,
        "BSPC, random start": {"method": "bspc", "start": "random"},
        "BSPC": {"method": "bspc"},
    }
    samplers = {f"Gaussians {n}:{10 - n}": partial(_gaussians, 30 * n) for n in (9, 8, 7, 6)}
    samplers |= {"chessboard": _chessboard, "spiral": partial(_thinned, "spiral", 2)}
    for name in "glass", "heart-statlog", "breast-cancer-wisconsin", "cmc":
        samplers[name] = partial(_thinned, name, 4)
    figures = {"Mean purity:": [], "Standard deviation of the purity:": [], "Mean ARI:": []}
    for name, sample in samplers.items():
        runs = [
            _agreements(*sample(np.random.default_rng(seed)), methods, seed)
            for seed in range(STARTS)
        ]
        purity, ari = np.array([[(at.purity, at.ari) for at in run] for run in runs]).T
        columns = purity.mean(axis=1), purity.std(axis=1), ari.mean(axis=1)
        for rows, values in zip(figures.values(), columns, strict=True):
            rows.append([name, *(f"{value:z.3f}" for value in values)])
    for caption, rows in figures.items():
        yield from table(caption, ["set", *methods], rows)


def _agreements(points, truth, methods, seed=0):
    graph, k = graphcut.from_points(points), truth.max() + 1
    return [
        graphcut.cluster(graph, k, truth=truth, seed=seed, **options).agreement
        for options in methods.values()
    ]


def _gaussians(majority, rng):
    truth = (np.arange(300) >= majority).astype(int)
    return rng.standard_normal((300, 2)) + np.outer(truth, [4, 0]), truth


def _chessboard(rng):
    truth = np.repeat(np.arange(4), [160, 40, 40, 160])
    return np.column_stack(divmod(truth, 2)) + rng.uniform(0.05, 0.95, (400, 2)), truth


def _thinned(name, ratio, rng):
    """The largest class whole, and of each other at most 1 / `ratio` as many."""
    points, truth = load(name)
    sizes = np.bincount(truth)
    quotas = np.where(np.arange(len(sizes)) == sizes.argmax(), sizes, sizes.max() // ratio)
    members = (rng.permutation(np.flatnonzero(truth == at)) for at in range(len(sizes)))
    kept = np.concatenate([rows[:quota] for rows, quota in zip(members, quotas, strict=True)])
    return points[kept], truth[kept]
