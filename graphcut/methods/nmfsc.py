"""Spectral clustering by nonnegative matrix factorisation (Wang, Fu and Xing 2011)."""

from typing import Any

import numpy as np

from graphcut._kernels.csr import Floats
from graphcut._runtime.blas import serial_blas
from graphcut.errors import require_choice
from graphcut.graph import Graph, adjacency
from graphcut.methods import Solution
from graphcut.methods.soft import has_settled, label_memberships, starting_memberships
from graphcut.results.details import Details
from graphcut.spectral import node_masses
from graphcut.spectral.rounding import unit_rows

_MAX_STEPS, _TOLERANCE = 500, 1e-4
_TINY = 1e-12


def nmfsc(graph: Graph, k: int, *, rng: np.random.Generator, form: str = "normalized") -> Solution:
    """Minimise ‖M − VZᵀ‖² over V, Z ≥ 0, and run k-means on the unit rows of V.

    M is D^-½ W D^-½, and the start is a spectral partition. With `form="article"`, M is W and the
    start is random.
    """
    matrix = adjacency.to_scipy(graph.csr)
    if require_choice("form", form, ("normalized", "article")) == "article":
        matrix.data /= matrix.data.max(initial=0)
        left, right = rng.random((2, graph.n_nodes, k))
    else:
        scale = node_masses(graph.csr, True) ** -0.5
        matrix.data *= scale[adjacency.edge_sources(graph.csr)] * scale[graph.csr.indices]
        # A zero would stay one for good.
        left = starting_memberships(graph, k, rng) + 0.01 * rng.random((graph.n_nodes, k))
        left = right = left / np.linalg.norm(left, axis=0)
    with serial_blas:
        factor, history = _factorise(matrix, left, right)
    totals = factor.sum(axis=1, keepdims=True)
    memberships = np.divide(factor, totals, np.full_like(factor, 1 / k), where=totals > 0)
    labels = label_memberships(graph, unit_rows(memberships), rng)
    return Solution(labels, details=Details(memberships=memberships, history=np.array(history)))


def _factorise(matrix: Any, left: Floats, right: Floats) -> tuple[Floats, list[float]]:
    """Multiplicative updates (Lee and Seung 2001): V with Z's scale, and the error at each step."""
    total = float(matrix.data @ matrix.data)

    def error(left: Floats, right: Floats, product: Floats) -> float:
        return float(total - 2 * np.vdot(left, product) + np.vdot(left.T @ left, right.T @ right))

    history = [error(left, right, matrix @ right)]
    while len(history) <= _MAX_STEPS and not has_settled(
        history, _TOLERANCE * (total - history[-1])
    ):
        new_right = right * (matrix @ left) / (right @ (left.T @ left) + _TINY)
        product = matrix @ new_right
        new_left = left * product / (left @ (new_right.T @ new_right) + _TINY)
        if (value := error(new_left, new_right, product)) >= history[-1]:
            break  # only rounding is left
        # Entries that decay for long enough would turn subnormal, and slow every product.
        left, right = np.maximum(new_left, 1e-100), np.maximum(new_right, 1e-100)
        history.append(value)
    return left * np.linalg.norm(right, axis=0), history
