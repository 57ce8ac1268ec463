"""Solves with a Cholesky factor, and an approximate factor for any graph."""

from collections.abc import Iterator
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from graphcut._kernels.csr import Floats, Indices
from graphcut._kernels.elimination import (
    NONE,
    Factor,
    Multigraph,
    Star,
    compact_edges,
    eliminate,
    link_edges,
    solve_factored,
)
from graphcut._kernels.lanes import random_panel
from graphcut._runtime.parallel import parallel_map
from graphcut.spectral.operator import Operator

# Added to the diagonal, so that the factor is regular and cannot blow up rounding noise.
_SHIFT = 1e-14
_NOISE_TRACE = 1e-7  # keeps the vectors independent where one eigenvalue lies far below the rest
_SHARE_PER_ROUND = 0.25  # of the remaining nodes, those of lowest degree, are eliminated together
_DEGREE_SAMPLE = 1000  # nodes, from which that quantile is estimated
_FILL = 5  # entries per edge that a factor seldom passes


class CholeskyPreconditioner:
    """Turns each residual r into roughly A⁻¹r, at a cost that does not grow as A's gaps shrink."""

    def __init__(self, operator: Operator, factor: Factor) -> None:
        root = operator.root_mass
        self._solve = partial(solve_factored, factor, root, operator.nullity / float(root @ root))

    @classmethod
    def approximate(cls, operator: Operator, rng: np.random.Generator, samples: int = 2) -> Self:
        """Two `samples` of the fill instead of one halve the rounds, but make it far dearer."""
        shifts = _SHIFT * np.maximum(operator.matrix.diagonal, _SHIFT)
        factor = factorize(operator, operator.ground + shifts * operator.root_mass**2, rng, samples)
        if operator.nullity:  # ground the last node, or noise along the null vector explodes
            factor.pivots[-1] = np.inf
        return cls(operator, factor)

    def fill_with_smooth_noise(self, panels: Floats, rng: np.random.Generator) -> None:
        """Fill `panels` with random vectors, smoothed by one step of inverse iteration."""

        def fill(task: tuple[Floats, np.random.Generator]) -> None:
            panel, stream = task
            panel[:] = noise = random_panel(panel.shape, stream)
            self.apply(panel[None])
            typical = np.linalg.norm(panel) / panel.size**0.5
            panel += np.float32(_NOISE_TRACE * typical) * noise[::-1]

        parallel_map(fill, zip(panels, rng.spawn(len(panels)), strict=True))

    def apply(self, panels: Floats) -> Floats:
        """Replace each residual r in `panels`, and return rᵀA⁻¹r for each."""
        energies = np.zeros((len(panels), 1, panels.shape[2]))
        parallel_map(lambda task: self._solve(*task), zip(panels, panels, energies, strict=True))
        return energies.ravel()

    def solve(self, residuals: Floats, out: Floats) -> None:
        """Write the corrections of one panel, or of one vector, to `out`."""
        self._solve(residuals, out, np.zeros((1, *out.shape[1:])))


def _as_multigraph(operator: Operator, ground: Floats) -> tuple[Multigraph, int]:
    matrix, halves = operator.matrix, 2 * len(operator.matrix.indices)  # with room for fill
    graph = Multigraph(
        head=np.full(operator.size, NONE, np.uint32),
        following=np.empty(halves, np.uint32),
        target=np.empty(halves, np.uint32),
        weight=np.empty(halves // 2),
        degree=np.zeros(operator.size, np.uint32),
        ground=ground,
    )
    return graph, link_edges(matrix, operator.root_mass, graph)


def factorize(operator: Operator, ground: Floats, rng: np.random.Generator, samples: int) -> Factor:
    """An approximate factor of the graph's L + diag(`ground`), which is overwritten."""
    (graph, edges), size = _as_multigraph(operator, ground), operator.size
    slots, ends = np.full(size, NONE, np.uint32), np.empty(size, np.uint32)
    star = Star(slots, ends, np.empty(size), np.empty(size), samples)
    nodes, pivots, indptr = np.empty(size, np.uint32), np.empty(size), np.zeros(size + 1, np.uint64)
    # Pages that stay untouched cost nothing, whereas growing an array writes all of it.
    indices, shares, done = np.empty(_FILL * edges, np.uint32), np.empty(_FILL * edges), 0
    for batch, max_degree in _lowest_degrees(graph):
        spokes = len(batch) * min(max_degree, size - done)
        if edges + samples * spokes > len(graph.weight):
            edges = compact_edges(graph, edges)
            room = edges + edges // 4 + samples * spokes
            _grow(room, graph.weight)
            _grow(2 * room, graph.following, graph.target)
        _grow(int(indptr[done]) + spokes, indices, shares)
        rest = Factor(nodes[done:], pivots[done:], indptr[done:], indices, shares)
        draws = rng.random(len(batch))
        count, edges = eliminate(graph, edges, batch, max_degree, draws, star, rest)
        done += count
    return Factor(nodes, pivots, indptr, indices, shares)


def _lowest_degrees(graph: Multigraph) -> Iterator[tuple[Indices, int]]:
    """Batches of the remaining nodes, with their degrees' bound. Trees and chains go first."""
    left = np.arange(len(graph.head), dtype=np.uint32)
    while len(left):
        degrees = graph.degree.take(left)
        sample = np.sort(degrees[:: len(left) // _DEGREE_SAMPLE | 1])
        max_degree = max(2, int(sample[int(_SHARE_PER_ROUND * len(sample))]))
        yield left[degrees <= max_degree], max_degree
        left = left[graph.degree[left] != NONE]


def _grow(size: int, *arrays: NDArray[Any]) -> None:
    for array in arrays:
        array.resize(max(size, len(array)), refcheck=False)
