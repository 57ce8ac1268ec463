"""Rough counts of eigenvalues, by the kernel polynomial method (Weiße et al. 2006)."""

import numpy as np
from scipy.sparse import diags_array

from graphcut._kernels.csr import CSR, Floats
from graphcut.graph import adjacency

# These many random vectors give a count k to within √k / 2, and these many terms blur it over
# about 0.05 of the spectrum.
_PROBES, _TERMS = 8, 64
_GAP_WIDTH = 0.08
_LAST_GAP = 0.8  # the eigenvalues that stand for groups lie below this
# Eigenvalues in a gap are at most this dense, beside those below it. On a path they are half.
_GAP_DENSITY = 0.25


def count_below(graph: CSR, mass: Floats, value: float, rng: np.random.Generator) -> int:
    """About how many eigenvalues of I − M^-½ W M^-½ lie clearly below `value`."""
    place = np.array([value - _GAP_WIDTH / 2])
    return round(float(_count_below(place, _moments(graph, mass, rng))[0]))


def count_below_gap(graph: CSR, mass: Floats, least: int, rng: np.random.Generator) -> int:
    """About how many lie below the emptiest stretch that follows the first `least`.

    It is 0 if no such stretch is a gap.
    """
    places = np.linspace(0, _LAST_GAP, 40)
    moments = _moments(graph, mass, rng)
    below, above = (_count_below(places + side * _GAP_WIDTH / 2, moments) for side in (-1, 1))
    density = (above - below) / _GAP_WIDTH / np.maximum(below, 1) * places
    best = np.argmin(np.where(below > least, density, np.inf))
    return round(above[best]) if below[best] > least and density[best] < _GAP_DENSITY else 0


def _moments(graph: CSR, mass: Floats, rng: np.random.Generator) -> Floats:
    """The traces of the Chebyshev polynomials of M^-½ W M^-½. Each product gives two."""
    scale = diags_array(adjacency.quotients(1.0, np.sqrt(mass)))
    links = adjacency.to_scipy(graph) + diags_array(2 * graph.loops)
    matrix = (scale @ links @ scale).astype(np.float32)
    older = rng.choice(np.array([-1, 1], np.float32), (graph.n_nodes, _PROBES))
    newer, moments = matrix @ older, np.empty(_TERMS)
    for term in range(0, _TERMS, 2):
        moments[term : term + 2] = [(older * at).sum(dtype=float) for at in (older, newer)]
        older, newer = newer, 2 * (matrix @ newer) - older
    moments[2:] = 2 * moments[2:] - np.tile(moments[:2], _TERMS // 2 - 1)
    return moments / _PROBES


def _count_below(values: Floats, moments: Floats) -> Floats:
    """The series of a step at each value, with Jackson's damping against ripples."""
    terms, step = np.arange(1, _TERMS), np.pi / (_TERMS + 1)
    damping = (_TERMS + 1 - terms) * np.cos(terms * step) + np.sin(terms * step) / np.tan(step)
    angles = np.arccos(np.clip(1 - values, -1, 1))
    waves = np.sin(np.outer(angles, terms)) / terms * damping / (_TERMS + 1)
    return np.asarray((angles * moments[0] + 2 * waves @ moments[1:]) / np.pi)
