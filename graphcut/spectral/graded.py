"""Eigenvalues that lie below the matrix's rounding error, each to digits of its own.

This is LOBPCG on Lf = λMf, arranged so that no small quantity is the difference of large ones.
Products come from the potentials' differences, the factor only adds positive numbers, and the
projected problem goes to Jacobi's method (Drmač and Veselić 2008).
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
_SINKING_SHIFT, _SHIFT = 1e-3, 0.05
_SUNK = 0.05  # values that keep this share in a round have reached their order of magnitude
_DEPENDENT = 1e-11  # a vector is dropped once no more than this share of its terms' squares is left
_TRACE, _NEEDLESS = 1e-10, 1e-12
_NOISE = 1e-6  # below this relative error a correction is mostly rounding
_SMALLEST = 1e-295
_MAX_ROUNDS = 500
_STALLED = "the eigenvectors stalled; ask for fewer or more of them"


def solve_graded(
    operator: Operator, count: int, accuracy: Accuracy, rng: np.random.Generator
) -> Eigenpairs:
    """The `count` smallest pairs above the null vector."""
    pencil = _Pencil(operator, rng)
    width = min(count + max(3, count // 4), operator.size - 1)
    block = _sunken_block(pencil, width, rng)
    steps: list[Floats] = []
    for _ in range(_MAX_ROUNDS):
        values, residuals = pencil.residuals(block)
        corrections = pencil.separate(pencil.solve(residuals.copy(), _SHIFT * values), block)
        errors = accuracy.energy_errors(values, np.einsum("ij,ij->j", residuals, corrections))
        if accuracy.walk:
            moves, vectors = (at[None] * operator.root[:, None] for at in (corrections, block))
            walk = values * walk_ratios(operator, moves, vectors)
            errors = np.where(errors > _NOISE * values, np.maximum(errors, walk), errors)
        if (errors[:count] <= accuracy.bounds(values[:count])).all():
            # Dropping nearly dependent vectors costs orthogonality, which one more step restores.
            values, rotation = pencil.ritz(block, count)
            vectors = (pencil.combine(block, rotation) * operator.root[:, None]).T
            norms = np.linalg.norm(residuals / operator.root[:, None], axis=0)
            return Eigenpairs(values, vectors, norms[:count], errors[:count])
        moving = errors > accuracy.relative / 10 * values
        news = np.hstack([columns.compress(moving, axis=1) for columns in (corrections, *steps)])
        rotation = pencil.ritz(basis := np.hstack([block, news]), width)[1]
        if rotation.shape[1] < width:
            break
        block = pencil.combine(basis, rotation)
        steps = [pencil.separate(pencil.combine(news, rotation[width:]), block)]
    raise GraphcutError(_STALLED)


def _sunken_block(pencil: "_Pencil", width: int, rng: np.random.Generator) -> Floats:
    """Inverse iteration with the factor alone, in which values fall by decades in each round."""
    block, before = np.empty((len(pencil.mass), 0)), np.full(width, np.inf)
    for _ in range(_MAX_ROUNDS):
        if missing := width - block.shape[1]:  # at first, and where a vector was drowned
            noise = rng.standard_normal((len(block), missing)) / np.sqrt(pencil.mass)
            block = np.hstack([block, pencil.centre(noise)])
        values, rotation = pencil.ritz(block, width)
        block = pencil.combine(block, rotation)
        if not min(values[0], values[0] * pencil.mass.max()) > _SMALLEST:
            raise GraphcutError(
                "the smallest eigenvalues are too small for floating-point numbers; "
                "drop the weights below 1e-250 of the largest"
            )
        if len(values) == len(before) == width and (values > _SUNK * before).all():
            return block
        block, before = pencil.solve(pencil.mass * block * values, _SINKING_SHIFT * values), values
    raise GraphcutError(_STALLED)


class _Pencil:
    """L and M, on blocks of potentials with one column each."""

    def __init__(self, operator: Operator, rng: np.random.Generator) -> None:
        (indptr, indices, entries, _), root = operator.matrix, operator.root
        weights = root[operator.entry_rows()] * entries * root[indices]
        self._graph = CSR(indptr, indices, weights, np.zeros(operator.size))
        self._factor = factorize(operator, np.zeros(operator.size), 2, rng)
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

    def separate(self, news: Floats, block: Floats) -> Floats:
        """`news` less their shares of the orthonormal `block`, or 0 where only noise is left.

        A mere trace stays: taking it out would bring in the energy of a far higher vector.
        """
        shares, lengths = (self.mass * block).T @ news, self._lengths(news)
        rests = self.centre(news - self.combine(block, shares * (abs(shares) > _TRACE * lengths)))
        return np.where(self._lengths(rests) > _TRACE * lengths, rests, 0)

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
        half = np.sqrt(np.maximum(squares, 1e-14))[:, None] * axes.T * scales
        with serial_blas:  # SciPy's own BLAS may have loaded only now
            singular, _, right, (up, down, *_), _, _ = dgejsv(half @ orthonormal, 2, 0, 0, 0)
        lowest = np.argsort(singular)[:width]
        roots, shares = singular[lowest] * (up / down), orthonormal @ right[:, lowest]
        # The flows of a needless trace of a far higher vector would drown a low one's in rounding.
        sizes = np.maximum(scales[:, None] / roots, np.sqrt(gram.diagonal()[order, None]))
        coefficients = np.zeros((basis.shape[1], len(lowest)))
        coefficients[order] = shares * (np.abs(shares) * sizes > _NEEDLESS)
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
