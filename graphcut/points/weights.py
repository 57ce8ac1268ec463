"""Kernels: the weight of the edge between two points."""

from typing import NamedTuple

import numpy as np

from graphcut._kernels.csr import Floats, Indices
from graphcut._runtime.limits import MAX_WEIGHT
from graphcut._runtime.parallel import parallel_map, runs
from graphcut.errors import GraphcutError
from graphcut.points.cloud import Cloud
from graphcut.points.neighbourhoods import Neighbourhoods

# Outliers hang on by this weight; by much less, each would be a cluster of its own.
FLOOR = 1e-4

_POINTS_PER_BLOCK, _PAIRS_PER_BLOCK = 8192, 20_000


class Pairs(NamedTuple):
    """The points to join, with rising `sources`, and the distance of each pair."""

    sources: Indices
    targets: Indices
    lengths: Floats


def distance_weights(pairs: Pairs, kernel: str, sigma: float, widths: Floats) -> Floats:
    sources, targets, lengths = pairs
    if kernel == "binary":
        return np.ones(len(lengths))
    if kernel == "gaussian":
        return np.exp(-((lengths / sigma) ** 2) / 2)
    return np.exp(-lengths / widths[sources] * lengths / widths[targets])


def overlap_weights(near: Neighbourhoods, *, by_density: bool) -> Floats:
    """J·exp(−2d² / sᵢsⱼ) to each neighbour, J being the neighbourhoods' Jaccard index.

    Both ends scale it by the root of their copies, and `by_density` by min(1, median s / s)².
    """
    strength = np.sqrt(near.copies) * (near.densities**2 if by_density else 1)
    weights, overlaps, widths = np.empty(near.indices.shape), near.overlaps, near.widths

    def weigh(own: slice) -> None:
        lengths, others = near.lengths[own], near.indices[own]
        heat = np.exp(lengths * (-2 / widths[own, None]) * lengths / widths.take(others))
        heat *= overlaps[own] * strength[own, None] * strength.take(others)
        np.maximum(heat, FLOOR * (overlaps[own] > 0), out=weights[own])

    parallel_map(weigh, runs(len(weights), _POINTS_PER_BLOCK))
    return weights


def rank_weights(near: Neighbourhoods) -> Floats:
    """1 / (r + 1) to the r-th nearest. Both ends scale it by the root of their copies.

    Ranks mean the same in any dimension. A hub, which is near to many that are not near to it,
    gets only one of an edge's two terms.
    """
    weights = near.is_near / (np.arange(near.indices.shape[1]) + 2)
    if near.copies.max() > 1:
        strength = np.sqrt(near.copies)
        weights *= strength[:, None] * strength.take(near.indices)
    return np.asarray(np.maximum(weights, FLOOR, out=weights))


def product_weights(
    cloud: Cloud,
    pairs: Pairs,
    kernel: str,
    gamma: float | None,
    coef0: float | None,
    degree: int | None,
) -> Floats:
    """The kernels of x·y, with scikit-learn's defaults."""
    if cloud.space.metric == "precomputed":
        raise GraphcutError(f"the kernel {kernel!r} needs coordinates; choose 'gaussian'")
    rows, (sources, targets, _) = cloud.space.rows, pairs
    products = np.empty(len(sources))
    for block in runs(len(sources), _PAIRS_PER_BLOCK):
        products[block] = (rows[sources[block]] * rows[targets[block]]).sum(axis=1)
    if kernel == "cosine":
        norms = np.sqrt((rows**2).sum(axis=1))
        weights: Floats = products / np.where(products, norms[sources] * norms[targets], 1)
    else:
        products *= 1 / rows.shape[1] if gamma is None else gamma
        products += 1 if coef0 is None else coef0
        with np.errstate(over="ignore"):
            weights = np.tanh(products) if kernel == "sigmoid" else products ** (degree or 3)
    for pair in np.flatnonzero((weights < 0) | (weights >= MAX_WEIGHT))[:1]:
        first, second = cloud.first_row[[sources[pair], targets[pair]]]
        raise GraphcutError(
            f"the kernel {kernel!r} gives rows {first} and {second} the "
            f"{'negative' if weights[pair] < 0 else 'huge'} weight {weights[pair]:.3g}; "
            "choose 'gaussian', or other settings for this kernel"
        )
    return weights
