"""How often the default finds the true optimum of a tiny graph."""

from collections.abc import Iterator
from functools import cache

import numpy as np

import graphcut
from benchmarks.harness import Settings
from benchmarks.tables import header, row

TRIALS = 300


def optima(settings: Settings) -> Iterator[str]:
    yield f"{TRIALS} random weighted graphs of up to 10 nodes per row, against brute force.\n"
    yield from header("objective", "k", "optimal", "worst ratio")
    for objective in "ncut", "ratio_cut":
        for k in settings.ks or (2, 3, 4):
            rng = np.random.default_rng(k)
            ratios = np.array([_ratio(_random_graph(rng, k), k, objective) for _ in range(TRIALS)])
            yield row(objective, k, f"{np.mean(ratios < 1 + 1e-9):.1%}", f"{ratios.max():.3f}")


def _random_graph(rng: np.random.Generator, k: int) -> np.ndarray:
    n = rng.integers(max(4, k + 1), 11)
    upper = np.triu(rng.uniform(0.1, 5, (n, n)) * (rng.random((n, n)) < rng.uniform(0.3, 0.9)), 1)
    return upper + upper.T


def _ratio(matrix: np.ndarray, k: int, objective: str) -> float:
    n = len(matrix)
    subsets = np.arange(2**n)[:, None] >> np.arange(n) & 1
    leaving = (subsets @ matrix * (1 - subsets)).sum(axis=1)
    mass = subsets @ (matrix.sum(axis=1) if objective == "ncut" else np.ones(n))
    best = (leaving / np.where(mass > 0, mass, 1))[_splits(n, k)].sum(axis=1).min()
    found = getattr(graphcut.partition(matrix, k, objective=objective, min_size=1), objective)
    return (found + 1e-12) / (best + 1e-12)


@cache
def _splits(n: int, k: int) -> np.ndarray:
    """Every split of n nodes into k parts, each part as a bit mask."""
    splits = [()]
    for bit in 2 ** np.arange(n):
        joined = [(*s[:i], s[i] | bit, *s[i + 1 :]) for s in splits for i in range(len(s))]
        splits = joined + [(*split, bit) for split in splits if len(split) < k]
    return np.array([split for split in splits if len(split) == k])
