"""The one criterion by which clusterings of points are compared, whatever their k.

A link joins a point to one of its nearest. A border is real as far as the links across it are less
close than those within the cluster, beyond what a cut through a single cluster reaches by chance.
The weights in this file were fitted together, to labelled sets from curves to embedded text.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from graphcut._kernels import borders
from graphcut._kernels.csr import Floats, Indices
from graphcut.graph.adjacency import quotients
from graphcut.points.cloud import Cloud
from graphcut.points.neighbourhoods import Neighbourhoods
from graphcut.points.silhouette import QuickSilhouette

_STEEPNESS = 1.5  # of the step from a chance border to a real one
# With k given, the silhouette must also outweigh how little a small, distant cluster tells.
_SILHOUETTE_WEIGHT, _SILHOUETTE_WEIGHT_WITH_K = 1.5, 3
# The best of many cuts looks a little real by luck: this much, times the mean overlap.
_LUCK = 0.4
# Whoever gives k knows that there are borders, so they may be fainter by this share, less luck.
_BENEFIT_OF_DOUBT = 0.18
_FEW_LINKS = 15  # fewer missing links than about these prove nothing


class Clustering(NamedTuple):
    evidence: float
    k: int
    labels: Indices


@dataclass(frozen=True, eq=False)
class Judge:
    """What the evidence for any clustering of a cloud is computed from."""

    near: Neighbourhoods
    closeness: Floats  # of each link: the overlap, lighter where its ends lie sparse
    silhouette: QuickSilhouette
    k_is_given: bool

    @classmethod
    def of(cls, cloud: Cloud, count: int, *, k_is_given: bool) -> "Judge":
        """The links lead from each point to its `count` nearest."""
        near = cloud.neighbourhoods(count)
        strength = near.densities * near.copies**0.25
        closeness = near.overlaps * strength[:, None] * strength.take(near.indices)
        return cls(near, closeness, QuickSilhouette(cloud.space), k_is_given)

    @cached_property
    def _luck(self) -> float:
        return _LUCK * float(self.near.overlaps.mean())

    def weigh(self, labels: Indices) -> Clustering:
        """These labels, which have no gaps, with their evidence."""
        k = int(labels.max()) + 1
        return Clustering(self._evidence(labels, k) if k > 1 else 0.0, k, labels)

    def single_cluster(self, rival: Clustering) -> Clustering:
        """One cluster for all, with the evidence that a `rival` of those sizes reaches by luck."""
        shares = np.bincount(rival.labels) / len(rival.labels)
        luck = self._luck * (shares @ -np.log(shares))
        return Clustering(float(luck), 1, np.zeros_like(rival.labels))

    def _evidence(self, labels: Indices, k: int) -> float:
        """How much the clusters tell about the points, as far as their borders are real."""
        shares, silhouette = np.bincount(labels) / len(labels), self.silhouette.of(labels)
        ratios, overlaps = self._borders(labels, k)
        chance, weight = _chance_ratios(overlaps, silhouette, len(labels)), _SILHOUETTE_WEIGHT
        if self.k_is_given:
            chance, weight = (
                chance * (1 + _BENEFIT_OF_DOUBT - self._luck),
                _SILHOUETTE_WEIGHT_WITH_K,
            )
        margins = 1 - ratios / chance
        information = -(shares * np.log(shares)) @ np.tanh(_STEEPNESS * margins)
        compactness = np.exp(weight * silhouette * np.sign(information))
        return float(information * compactness - k / len(labels))

    def _borders(self, labels: Indices, k: int) -> tuple[Floats, Floats]:
        """For each cluster, its border links' mean closeness over that within, and its overlap."""
        near, sums = self.near, np.zeros((k, 6))
        borders.sum_links(near.indices, near.sizes, near.overlaps, self.closeness, labels, sums)
        inner, overlap, inner_closeness, border, border_closeness, short = sums.T
        ratios = quotients(border_closeness * inner, border * inner_closeness)
        # Between curves that run side by side many links cross, but no short ones.
        expected = border * borders.SHORT_LINKS / near.indices.shape[1]
        ratios = np.minimum(ratios, (2 * short + _FEW_LINKS) / (expected + _FEW_LINKS))
        return np.where(inner_closeness > 0, ratios, 1), quotients(overlap, inner)


def _chance_ratios(overlaps: Floats, silhouette: float, n: int) -> Floats:
    """The lowest ratio of closeness that a cut through a single cluster reaches."""
    # Neighbourhoods overlap by about 0.65 on a line, 0.45 in the plane and 0.1 in 50 dimensions.
    overlaps = np.minimum(overlaps, 0.7)
    # Chance leaves wider gaps in fewer dimensions, and among more points.
    gaps = overlaps * (0.83 + 0.2 * overlaps * np.log(n / 1000))
    # In many dimensions a cut through one cluster has no silhouette, so any speaks for the border.
    support = 3.4 * silhouette * np.maximum(0.6 - overlaps, 0)
    # Next to no link across is always real.
    return np.asarray(np.maximum(0.76 - gaps + support, 0.07))
