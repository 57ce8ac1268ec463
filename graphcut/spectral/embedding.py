"""One embedding from the eigenmaps of a graph's components."""

from collections.abc import Callable
from math import ceil

import numpy as np

from graphcut._kernels.csr import Flags, Floats, Indices, Integers

# A small component has under this share of the largest one's nodes, and also under this many.
_SMALL_SHARE, _SMALL_NODES = 0.1, 100
_SPACING = 5  # between the centres of components, in radii of the largest


def embed_components(
    component: Indices, dimensions: int, eigenmap: Callable[[Flags, int], Floats]
) -> Floats:
    """Each large component in its own eigenmap, side by side, and the small ones at the origin.

    The whole graph's first eigenvectors would put each component on a single point.
    `eigenmap(keep, count)` gives the `count` nontrivial eigenvectors of the nodes in `keep`.
    """
    sizes, points = np.bincount(component), np.zeros((len(component), dimensions))
    large = np.flatnonzero(is_large(sizes))
    side = max(2, ceil(len(large) ** (1 / dimensions)))
    for place, number in enumerate(large[np.argsort(-sizes[large], kind="stable")].tolist()):
        keep, count = component == number, min(dimensions, int(sizes[number]) - 1)
        own = eigenmap(keep, count)
        if len(large) == 1:
            points[keep, :count] = own
            return points
        radius = np.sqrt(sizes[number] / sizes.max())
        points[keep, :count] = own * radius / np.linalg.norm(own, axis=1).max()
        points[keep] += [_SPACING * (place // side**axis % side) for axis in range(dimensions)]
    if len(large):
        placed = np.isin(component, large)
        points[placed] -= points[placed].mean(axis=0)
        points /= np.linalg.norm(points, axis=0).max()
    return points


def is_large(sizes: Integers) -> Flags:
    """Which of the components of these sizes get an eigenmap."""
    return np.asarray((sizes > 1) & (sizes >= min(_SMALL_SHARE * sizes.max(), _SMALL_NODES)))
