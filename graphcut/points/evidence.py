"""The one criterion by which clusterings of points are compared, whatever their k."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from graphcut._kernels import borders
from graphcut._kernels.csr import Floats, Indices
from graphcut.graph.adjacency import quotients
from graphcut.points.cloud import Cloud
from graphcut.points.neighbourhoods import Neighbourhoods
from graphcut.points.silhouette import QuickSilhouette

# The weights below were fitted to labelled sets, from curves in the plane to embedded text.
# A border is real where its links are less close than those within, by more than chance explains.
_EVEN_RATIO = 0.76
# Chance leaves wider gaps in few dimensions, where neighbourhoods overlap much, and among more
# points than a thousand. But next to no link across is always real.
_PER_OVERLAP, _PER_LOG_SIZE, _USUAL_SIZE, _MOST_OVERLAP, _LEAST_RATIO = 0.83, 0.2, 1000, 0.7, 0.07
# In many dimensions a cut through one blob has no silhouette, so there any speaks for the border.
_PER_SILHOUETTE, _OVERLAP_ON_A_LINE = 3.4, 0.6
# Whoever gives k knows that there are borders, so fainter ones are believed.
_BENEFIT_OF_DOUBT = 1.13
_DOUBT_LINKS = 15  # fewer missing links than about these prove nothing
_LUCK_PER_OVERLAP = 0.4
_STEEPNESS, _COMPACTNESS = 1.5, 1.5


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
    leniency: float

    @classmethod
    def of(cls, cloud: Cloud, count: int, *, k_is_given: bool) -> "Judge":
        """The links lead from each point to its `count` nearest."""
        near = cloud.neighbourhoods(count)
        strength = near.densities * near.copies**0.25
        closeness = near.overlaps * strength[:, None] * strength.take(near.indices)
        leniency = _BENEFIT_OF_DOUBT if k_is_given else 1
        return cls(near, closeness, QuickSilhouette(cloud.space), leniency)

    def weigh(self, labels: Indices) -> Clustering:
        """These labels, which have no gaps, with their evidence."""
        k = int(labels.max()) + 1
        return Clustering(self._evidence(labels, k) if k > 1 else 0.0, k, labels)

    def against(self, best: Clustering) -> Clustering:
        """A single cluster, with the evidence that the best of many cuts reaches by chance."""
        shares = np.bincount(best.labels) / len(best.labels)
        luck = _LUCK_PER_OVERLAP * self.near.overlaps.mean()
        return Clustering(float(luck * (shares @ -np.log(shares))), 1, np.zeros_like(best.labels))

    def _evidence(self, labels: Indices, k: int) -> float:
        """How much the clusters tell about the points, as far as their borders are real."""
        shares, silhouette = np.bincount(labels) / len(labels), self.silhouette.of(labels)
        ratios, overlaps = self._borders(labels, k)
        margins = 1 - ratios / _chance_ratios(overlaps, silhouette, len(labels)) / self.leniency
        information = -(shares * np.log(shares)) @ np.tanh(_STEEPNESS * margins)
        compactness = np.exp(_COMPACTNESS * silhouette * np.sign(information))
        return float(information * compactness - k / len(labels))

    def _borders(self, labels: Indices, k: int) -> tuple[Floats, Floats]:
        """For each cluster, its border links' mean closeness over that within, and its overlap."""
        near, sums = self.near, np.zeros((k, 6))
        borders.sum_links(near.indices, near.sizes, near.overlaps, self.closeness, labels, sums)
        inner, overlap, inner_closeness, border, border_closeness, short = sums.T
        ratios = quotients(border_closeness * inner, border * inner_closeness)
        # Between curves that run side by side many links cross, but no short ones.
        expected = border * borders.SHORT_LINKS / near.indices.shape[1]
        ratios = np.minimum(ratios, (2 * short + _DOUBT_LINKS) / (expected + _DOUBT_LINKS))
        return np.where(inner_closeness > 0, ratios, 1), quotients(overlap, inner)


def _chance_ratios(overlaps: Floats, silhouette: float, n: int) -> Floats:
    """The lowest ratio of closeness that a cut through a single cluster reaches."""
    overlaps = np.minimum(overlaps, _MOST_OVERLAP)
    gaps = overlaps * (_PER_OVERLAP + _PER_LOG_SIZE * overlaps * np.log(n / _USUAL_SIZE))
    support = _PER_SILHOUETTE * silhouette * np.maximum(_OVERLAP_ON_A_LINE - overlaps, 0)
    return np.asarray(np.maximum(_EVEN_RATIO - gaps + support, _LEAST_RATIO))
