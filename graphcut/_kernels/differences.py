"""Operations on potentials, one column per vector, that keep equal rows equal to the last bit.

Across an edge of weight 1e40, one bit of difference would outweigh the rest of the graph.
"""

import numpy as np

from graphcut._kernels.csr import CSR, Floats
from graphcut._kernels.elimination import Factor
from graphcut._kernels.jit import kernel


@kernel
def net_flows(graph: CSR, potentials: Floats, out: Floats, rows: tuple[int, int]) -> None:
    """Add these `rows` of L·potentials to `out`, as Σ wᵢⱼ(fᵢ − fⱼ)."""
    for row in range(np.uint64(rows[0]), np.uint64(rows[1])):
        for edge in range(graph.indptr[row], graph.indptr[row + np.uint64(1)]):
            weight, neighbour = graph.weights[edge], graph.indices[edge]
            for column in range(out.shape[1]):
                difference = potentials[row, column] - potentials[neighbour, column]
                out[row, column] += weight * difference


@kernel
def add_product(left: Floats, right: Floats, out: Floats, rows: tuple[int, int]) -> None:
    """Add these `rows` of left·right to `out`. BLAS may round two equal rows differently."""
    for row in range(np.uint64(rows[0]), np.uint64(rows[1])):
        for inner in range(len(right)):
            factor = left[row, inner]
            for column in range(out.shape[1]):
                out[row, column] += factor * right[inner, column]


@kernel
def solve_grounded(factor: Factor, ground: Floats, loads: Floats) -> None:
    """Overwrite each column of `loads` with roughly (L + diag(its `ground`))⁻¹ times it.

    The factor is that of L alone. `ground` is overwritten.
    """
    width = loads.shape[1]
    passed_load, passed_ground, offset = np.empty(width), np.empty(width), np.empty(width)
    for step in range(len(loads)):
        node, pivot = factor.nodes[step], factor.pivots[step]
        for column in range(width):
            total = pivot + ground[node, column]
            onward = pivot / total  # the share that goes on to the neighbours
            passed_load[column] = onward * loads[node, column]
            passed_ground[column] = onward * ground[node, column]
            loads[node, column] /= total
            ground[node, column] = onward
        for slot in range(factor.indptr[step], factor.indptr[step + 1]):
            later, share = factor.indices[slot], factor.shares[slot]
            for column in range(width):
                loads[later, column] += share * passed_load[column]
                ground[later, column] += share * passed_ground[column]
    # Back substitution, in differences from the heaviest neighbour.
    for step in range(len(loads) - 2, -1, -1):
        node, last = factor.nodes[step], np.int64(factor.indptr[step + 1]) - 1
        heaviest = factor.indices[last]
        for column in range(width):
            offset[column] = 0
        for slot in range(np.int64(factor.indptr[step]), last):
            later, share = factor.indices[slot], factor.shares[slot]
            for column in range(width):
                offset[column] += share * (loads[later, column] - loads[heaviest, column])
        for column in range(width):
            loads[node, column] += ground[node, column] * (loads[heaviest, column] + offset[column])
