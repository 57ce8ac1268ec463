"""Eigenvalues that lie below the matrix's rounding error, each to digits of its own.

This is LOBPCG on Lf = λMf for graded matrices, whose entries span many decades. No small quantity
is the difference of large ones: products come from differences across edges, the factor only adds
positive numbers, and the projected problem goes to Jacobi's method (Drmač and Veselić 2008).
"""

from functools import partial

import numpy as np

from graphcut._kernels.csr import CSR, Floats
from graphcut._kernels.differences import add_product, net_flows, solve_grounded
from graphcut._runtime.blas import serial_blas
from graphcut._runtime.parallel import even_ranges, parallel_map
from graphcut.errors import GraphcutError
from graphcut.spectral.accuracy import Accuracy, Eigenpairs, walk_ratios
from graphcut.spectral.cholesky import factorize
from graphcut.spectral.operator import Operator

# Shifts, as shares of each vector's own value. They keep lower vectors from drowning it.
_START_SHIFT, _SHIFT = 1e-3, 0.05
_SETTLED = 0.05  # values that keep this share in a round have reached their order of magnitude
_DEPENDENT = 1e-11  # a vector is dropped once no more than this share of its terms' squares is left
# Shares of a vector below these are not projected out, and not mixed in.
_NEGLIGIBLE_OVERLAP, _NEGLIGIBLE_TERM = 1e-10, 1e-12
_LOCKED = 0.1  # a vector gets no more corrections below this share of its allowed error
_NOISE = 1e-6  # below this relative error a correction is mostly rounding
_SMALLEST = 1e-295  # leaves room above the smallest float for the shifts and the errors
_LEAST_SQUARE = 1e-14  # keeps a nearly singular projection positive definite
_MAX_ROUNDS = 500
_STALLED = "the eigenvectors stalled; ask for fewer or more of them"


def solve_graded(
    operator: Operator, count: int, accuracy: Accuracy, rng: np.random.Generator
) -> Eigenpairs:
    """The `count` smallest pairs above the null vector."""
    pencil = _Pencil(operator, rng)
    width = min(count + max(3, count // 4), operator.size - 1)  # with guard vectors
    block = _inverse_iteration(pencil, width, rng)
    directions: list[Floats] = []
    for _ in range(_MAX_ROUNDS):
        values, residuals = pencil.residuals(block)
        corrections = pencil.orthogonalise(pencil.solve(residuals.copy(), _SHIFT * values), block)
        errors = accuracy.energy_errors(values, np.einsum("ij,ij->j", residuals, corrections))
        if accuracy.walk:
            moves, vectors = (at[None] * operator.root_mass[:, None] for at in (corrections, block))
            walk = values * walk_ratios(operator, moves, vectors)
            errors = np.where(errors > _NOISE * values, np.maximum(errors, walk), errors)
        if (errors[:count] <= accuracy.bounds(values[:count])).all():
            # Dropping nearly dependent vectors costs orthogonality, which one more step restores.
            values, rotation = pencil.ritz(block, count)
            vectors = (pencil.combine(block, rotation) * operator.root_mass[:, None]).T
            norms = np.linalg.norm(residuals / operator.root_mass[:, None], axis=0)
            return Eigenpairs(values, vectors, norms[:count], errors[:count])
        active = errors > _LOCKED * accuracy.relative * values
        extra = np.hstack([part.compress(active, axis=1) for part in (corrections, *directions)])
        rotation = pencil.ritz(basis := np.hstack([block, extra]), width)[1]
        if rotation.shape[1] < width:
            break
        block = pencil.combine(basis, rotation)
        directions = [pencil.orthogonalise(pencil.combine(extra, rotation[width:]), block)]
    raise GraphcutError(_STALLED)


def _inverse_iteration(pencil: "_Pencil", width: int, rng: np.random.Generator) -> Floats:
    """Inverse iteration with the factor alone, until the values stop falling by decades."""
    block, before = np.empty((len(pencil.mass), 0)), np.full(width, np.inf)
    for _ in range(_MAX_ROUNDS):
        if missing := width - block.shape[1]:  # at first, and where a dependent vector was dropped
            noise = rng.standard_normal((len(block), missing)) / np.sqrt(pencil.mass)
            block = np.hstack([block, pencil.centre(noise)])
        values, rotation = pencil.ritz(block, width)
        block = pencil.combine(block, rotation)
        if not min(values[0], values[0] * pencil.mass.max()) > _SMALLEST:
            raise GraphcutError(
                "the smallest eigenvalues are too small for floating-point numbers; "
                "drop the weights below 1e-250 of the largest"
            )
        if len(values) == len(before) == width and (values > _SETTLED * before).all():
            return block
        block, before = pencil.solve(pencil.mass * block * values, _START_SHIFT * values), values
    raise GraphcutError(_STALLED)


class _Pencil:
    """L and M, on blocks of potentials (vectors f), one in each column."""

    def __init__(self, operator: Operator, rng: np.random.Generator) -> None:
        (indptr, indices, entries, _), root = operator.matrix, operator.root_mass
        weights = root[operator.entry_rows()] * entries * root[indices]
        self._graph = CSR(indptr, indices, weights, np.zeros(operator.size))
        self._factor = factorize(operator, np.zeros(operator.size), rng, samples=2)
        self._ranges = even_ranges(indptr)
        self.mass = root[:, None] ** 2

    def centre(self, block: Floats) -> Floats:
        """Take the constant vector out, in place."""
        block -= self.mass.T @ block / self.mass.sum()
        return block

    def solve(self, loads: Floats, shifts: Floats) -> Floats:
        """Roughly (L + shift·M)⁻¹ times each column, in place."""
        solve_grounded(self._factor, self.mass * shifts, loads)
        return self.centre(loads)

    def combine(self, block: Floats, coefficients: Floats) -> Floats:
        out = np.zeros((len(block), coefficients.shape[1]))
        parallel_map(partial(add_product, block, coefficients, out), self._ranges)
        return out

    def orthogonalise(self, extra: Floats, block: Floats) -> Floats:
        """`extra` less their projections on the orthonormal `block`, or 0 where noise is left.

        A negligible one stays: taking it out would bring in the energy of a far higher vector.
        """
        overlaps = (self.mass * block).T @ extra
        negligible = _NEGLIGIBLE_OVERLAP * self._lengths(extra)
        rests = self.centre(extra - self.combine(block, overlaps * (abs(overlaps) > negligible)))
        return np.where(self._lengths(rests) > negligible, rests, 0)

    def residuals(self, block: Floats) -> tuple[Floats, Floats]:
        """The Rayleigh quotient of each unit vector, and Lf − λMf."""
        flows = self._flows(block)
        values = np.einsum("ij,ij->j", block, flows)
        flows -= self.mass * block * values
        return values, flows

    def ritz(self, basis: Floats, width: int) -> tuple[Floats, Floats]:
        """The lowest Ritz values in the span of `basis`, and their vectors' coefficients."""
        from scipy.linalg.lapack import dgejsv

        gram, energy = (self.mass * basis).T @ basis, basis.T @ self._flows(basis)
        live = np.flatnonzero(energy.diagonal() > 0)
        order = live[np.argsort(energy.diagonal()[live] / gram.diagonal()[live])]
        # Of two vectors, the flows of the lower one carry the smaller rounding error.
        energy = np.tril(energy[np.ix_(order, order)])
        energy += np.tril(energy, -1).T
        orthonormal = _orthonormalise_in_order(gram[np.ix_(order, order)])
        scales = np.sqrt(energy.diagonal())
        squares, axes = np.linalg.eigh(energy / scales / scales[:, None])
        half = np.sqrt(np.maximum(squares, _LEAST_SQUARE))[:, None] * axes.T * scales
        with serial_blas:  # SciPy's own BLAS may have loaded only now
            singular, _, right, (up, down, *_), _, _ = dgejsv(half @ orthonormal, 2, 0, 0, 0)
        lowest = np.argsort(singular)[:width]
        roots, shares = singular[lowest] * (up / down), orthonormal @ right[:, lowest]
        # Even a negligible term of a far higher vector would add rounding noise to a low one.
        sizes = np.maximum(scales[:, None] / roots, np.sqrt(gram.diagonal()[order, None]))
        coefficients = np.zeros((basis.shape[1], len(lowest)))
        coefficients[order] = shares * (np.abs(shares) * sizes > _NEGLIGIBLE_TERM)
        return roots**2, coefficients

    def _lengths(self, block: Floats) -> Floats:
        lengths: Floats = np.sqrt(np.einsum("ij,ij->j", self.mass * block, block))
        return lengths

    def _flows(self, block: Floats) -> Floats:
        out = np.zeros(block.shape)
        parallel_map(partial(net_flows, self._graph, block, out), self._ranges)
        return out


def _orthonormalise_in_order(gram: Floats) -> Floats:
    """Gram-Schmidt, as coefficients: no vector takes on a trace of a later, higher one."""
    columns = np.zeros((len(gram), 0))
    for column in np.diag(gram.diagonal() ** -0.5):
        for _ in range(2):
            column = column - columns @ (columns.T @ (gram @ column))
        if (square := column @ gram @ column) > _DEPENDENT * column**2 @ gram.diagonal():
            columns = np.column_stack([columns, column / np.sqrt(square)])
    return columns
