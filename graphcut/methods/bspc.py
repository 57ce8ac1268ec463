"""Balanced spectral clustering (after Su and Hu), for classes of very unequal sizes."""

from typing import Any, NamedTuple

import numpy as np

from graphcut._kernels.csr import Floats
from graphcut._runtime.blas import serial_blas
from graphcut.errors import require_choice, require_number
from graphcut.graph import Graph, adjacency
from graphcut.methods import Solution
from graphcut.methods.soft import has_settled, label_memberships, starting_memberships
from graphcut.results.details import Details
from graphcut.spectral import ROUGH, smallest_eigenpairs

_MAX_STEPS = {"spectral": 500, "random": 1000}
_MAX_HALVINGS = 20
_SUFFICIENT, _STALLED, _SETTLED = 1e-4, 1e-6, 1e-5


class _Point(NamedTuple):
    """Memberships F, with the objective, the gradient over c, and B = cFᵀF there."""

    rows: Floats
    value: float
    gradient: Floats
    gram: Floats


def bspc(
    graph: Graph,
    k: int,
    *,
    rng: np.random.Generator,
    start: str = "spectral",
    mu: float | None = None,
) -> Solution:
    """Minimise c·tr(FᵀLF) / 2μ + ‖cFᵀF − I‖² / 4 over F with rows on the simplex, for c = k / n.

    This trace penalty (Wen, Yang, Liu and Zhang 2016) falls by projected Gauss-Newton steps.
    A large `mu` forces equal sizes; by default it lies just above L's k-th eigenvalue.
    """
    from scipy.sparse import diags_array

    steps = _MAX_STEPS[require_choice("start", start, _MAX_STEPS)]
    weights = adjacency.to_scipy(graph.csr)
    degrees = weights.sum(axis=1)
    unit = float(degrees.mean()) or 1.0
    mu = _choose_mu(graph, k, unit, rng) if mu is None else require_number("mu", mu, 1e-8)
    rows = rng.dirichlet(np.ones(k), graph.n_nodes)
    if start == "spectral":
        rows = 0.8 * starting_memberships(graph, k, rng) + 0.2 * rows
    with serial_blas:
        rows, history = _descend((diags_array(degrees) - weights) / (unit * mu), rows, steps)
    labels = label_memberships(graph, rows, rng)
    return Solution(labels, details=Details(memberships=rows, history=np.array(history)))


def _choose_mu(graph: Graph, k: int, unit: float, rng: np.random.Generator) -> float:
    mass = np.full(graph.n_nodes, unit)
    values = smallest_eigenpairs(graph.csr, min(k + 1, graph.n_nodes), mass, rng, ROUGH).values
    return float(max(1e-8, values[k - 1] + 0.15 * (values[-1] - values[k - 1])))


def _descend(laplacian: Any, rows: Floats, max_steps: int) -> tuple[Floats, list[float]]:
    here, newton_pace, plain_pace = _evaluate(laplacian, rows), 1.0, 1.0
    history = [here.value]
    while len(history) <= max_steps and not has_settled(history, _SETTLED * here.value):
        best, newton_pace = _line_search(laplacian, here, _gauss_newton(here), newton_pace)
        if here.value - best.value <= _STALLED * here.value:  # the projection can spoil descent
            other, plain_pace = _line_search(laplacian, here, -here.gradient, plain_pace)
            best = min(best, other, key=lambda point: point.value)
        if best is here:
            break
        here = best
        history.append(here.value)
    return here.rows, history


def _evaluate(laplacian: Any, rows: Floats) -> _Point:
    n, k = rows.shape
    product, gram = laplacian @ rows, k / n * (rows.T @ rows)
    excess = gram - np.eye(k)
    value = k / n * np.vdot(rows, product) / 2 + np.vdot(excess, excess) / 4
    return _Point(rows, float(value), product + rows @ excess, gram)


def _gauss_newton(here: _Point) -> Floats:
    """The direction of Liu, Wen and Zhang (2015) for a symmetric low-rank product."""
    n, k = here.rows.shape
    inverse = np.linalg.inv(here.gram + 1e-8 * np.eye(k))
    scaled = here.gradient @ -inverse
    return np.asarray(scaled - here.rows @ (k / n / 2 * inverse @ (here.rows.T @ scaled)))


def _line_search(
    laplacian: Any, here: _Point, direction: Floats, pace: float
) -> tuple[_Point, float]:
    """Halve twice the last `pace` until Armijo's condition holds. If it never does, stay `here`."""
    n, k = here.rows.shape
    for length in min(1, 2 * pace) * 0.5 ** np.arange(_MAX_HALVINGS + 1):
        rows = onto_simplex(here.rows + length * direction)
        slope = k / n * np.vdot(here.gradient, rows - here.rows)
        if (
            slope < 0
            and (there := _evaluate(laplacian, rows)).value <= here.value + _SUFFICIENT * slope
        ):
            return there, length
    return here, pace


def onto_simplex(rows: Floats) -> Floats:
    """For each row the nearest one that is nonnegative and sums to 1."""
    # Columns, as NumPy is slow along short rows.
    falling = np.sort(rows).T[::-1].copy()
    shifts = (falling.cumsum(axis=0) - 1) / np.arange(1, len(falling) + 1)[:, None]
    return np.asarray(np.maximum(rows - shifts.max(axis=0)[:, None], 0))
