"""The two forces of a layout: springs along the edges, and repulsion between all nodes.

A point is the complex number x + iy, so that a charge q at z pushes a unit charge at w with the
conjugate of q / (w - z). The repulsion is summed in linear time by Dehnen's method (2002): as in
Barnes-Hut, a far cell of a tree acts as one charge, but on a whole cell at once.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphcut._kernels.csr import Floats, Indices
from graphcut._kernels.jit import inlined, kernel, record

Points = NDArray[np.complex128]

_LEAF = 12
# Two cells are far apart if their radii add up to less than this share of their distance.
_OPENING = 0.75
# Added to squared distances, so that coinciding points feel a finite force.
_SOFTENING = 1e-14


@record
class Tree(NamedTuple):
    """A k-d tree per component. Cell c holds `order[start[c]:stop[c]]`; the roots come first."""

    order: Indices
    start: Indices
    stop: Indices
    child: Indices  # the first of two adjacent cells, or 0 for a leaf


@inlined
def _square(z: complex) -> float:
    return z.real * z.real + z.imag * z.imag


@inlined
def _times(factor: float, z: complex) -> complex:
    """Numba would turn `factor` into a complex number, and multiply four times."""
    return complex(factor * z.real, factor * z.imag)


@kernel
def split_cells(points: Points, tree: Tree, roots: int) -> int:
    """Halve each cell across its longer side until all are leaves. Returns the number of cells.

    `points` are sorted into the tree's order.
    """
    order, start, stop, child = tree
    cell, count = 0, roots
    while cell < count:
        low, high = np.intp(start[cell]), np.intp(stop[cell])
        child[cell] = 0
        if high - low > _LEAF:
            left, right, bottom, top = np.inf, -np.inf, np.inf, -np.inf
            for slot in range(low, high):
                point = points[slot]
                left, right = min(left, point.real), max(right, point.real)
                bottom, top = min(bottom, point.imag), max(top, point.imag)
            wide, middle = right - left > top - bottom, low
            for slot in range(low, high):
                offset = points[slot] - complex((left + right) / 2, (bottom + top) / 2)
                points[slot], points[middle] = points[middle], points[slot]
                order[slot], order[middle] = order[middle], order[slot]
                middle += (offset.real if wide else offset.imag) < 0
            if not low < middle < high:  # the points coincide
                middle = (low + high) // 2
            child[cell] = count
            start[count], stop[count], start[count + 1], stop[count + 1] = low, middle, middle, high
            count += 2
        cell += 1
    return count


@record
class Cells(NamedTuple):
    """What each cell of a tree exerts, and the Taylor series of the far cells' field in it."""

    charge: Floats
    centre: Points
    radius: Floats
    value: Points
    slope: Points


@kernel
def summarise_cells(points: Points, charges: Floats, tree: Tree, cells: Cells) -> None:
    """Find each cell's charge, centre and radius. `points` and `charges` are in tree order."""
    for cell in range(len(cells.charge) - 1, -1, -1):
        first, total, moment, radius = tree.child[cell], 0.0, 0j, 0.0
        if first:
            for half in range(first, first + 2):
                total += cells.charge[half]
                moment += _times(cells.charge[half], cells.centre[half])
        else:
            for slot in range(tree.start[cell], tree.stop[cell]):
                total += charges[slot]
                moment += _times(charges[slot], points[slot])
        centre = _times(1 / total, moment)
        for slot in range(tree.start[cell], tree.stop[cell]):
            radius = max(radius, _square(points[slot] - centre))
        cells.charge[cell], cells.centre[cell], cells.radius[cell] = total, centre, radius**0.5


@kernel
def add_repulsion(
    points: Points, charges: Floats, tree: Tree, roots: int, cells: Cells, field: Points
) -> None:
    """Add Σ charge / distance, pointing away from each other node of the same component."""
    _, start, stop, child = tree
    charge, centre, radius, value, slope = cells
    for root in range(roots):
        pairs = [(root, root)]
        while pairs:
            a, b = pairs.pop()
            gap = centre[a] - centre[b]
            if (radius[a] + radius[b]) ** 2 < _OPENING**2 * _square(gap):
                inverse = _times(1 / (_square(gap) + _SOFTENING), gap.conjugate())
                value[a] += _times(charge[b], inverse)
                value[b] -= _times(charge[a], inverse)
                slope[a] -= _times(charge[b], inverse * inverse)
                slope[b] -= _times(charge[a], inverse * inverse)
            elif not child[a] and not child[b]:
                for u in range(start[a], stop[a]):
                    point, own, total = points[u], charges[u], 0j
                    for v in range(start[b], np.uint32(u) if a == b else stop[b]):
                        gap = point - points[v]
                        push = _times(1 / (_square(gap) + _SOFTENING), gap)
                        total += _times(charges[v], push)
                        field[v] -= _times(own, push)
                    field[u] += total
            else:
                if not child[a] or (child[b] and radius[b] > radius[a]):
                    a, b = b, a
                half = int(np.intp(child[a]))
                if a == b:
                    pairs.append((half, half))
                    b = half + 1
                pairs.append((half, b))
                pairs.append((half + 1, b))
    for cell in range(len(charge)):
        if child[cell]:
            for half in range(child[cell], child[cell] + 2):
                value[half] += value[cell] + slope[cell] * (centre[half] - centre[cell])
                slope[half] += slope[cell]
        else:
            for u in range(start[cell], stop[cell]):
                field[u] += (value[cell] + slope[cell] * (points[u] - centre[cell])).conjugate()


@kernel
def add_springs(
    points: Points,
    sources: Indices,
    targets: Indices,
    weights: Floats,
    reach: float,
    force: Points,
    stiffness: Floats,
) -> None:
    """Add each edge's pull to `force`, and its pull per length to `stiffness`.

    The pull grows with the length up to about `reach`, and beyond that with its square root.
    """
    for edge in range(len(weights)):
        u, v = sources[edge], targets[edge]
        gap = points[v] - points[u]
        rate = weights[edge] / np.sqrt(np.sqrt(_square(gap) + reach * reach))
        force[u] += _times(rate, gap)
        force[v] -= _times(rate, gap)
        stiffness[u] += rate
        stiffness[v] += rate
