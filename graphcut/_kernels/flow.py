"""A random walker's flow, and the terms of its code's length."""

import math

import numpy as np

from graphcut._kernels.csr import CSR, Floats
from graphcut._kernels.jit import inlined, lean_kernel

# A float is a power of two times a mantissa, which lies within 2⁻⁹ of one of these anchors.
_ANCHORS = 1 + np.arange(257) / 256
_INVERSES, _LOGS, _LOG_2 = 1 / _ANCHORS, np.log(_ANCHORS), math.log(2)
_MANTISSA, _ONE = np.uint64(2**52 - 1), np.float64(1).view(np.uint64)


@inlined
def plogp(x: float) -> float:
    """x · ln(x), to 14 digits, or about 0 where rounding has left x below 0."""
    x = max(x, 1e-300)
    bits = np.float64(x).view(np.uint64)
    anchor = ((bits & _MANTISSA) + np.uint64(2**43)) >> np.uint64(44)
    r = np.uint64(bits & _MANTISSA | _ONE).view(np.float64) * _INVERSES[anchor] - 1
    whole = (np.int64(bits >> np.uint64(52)) - 1023) * _LOG_2 + _LOGS[anchor]
    square = r * r
    return float(x * (whole + r + square * (r * (1 / 3) - 0.5 - square * 0.25)))


@inlined
def module_term(flow: float, cut: float, surplus: float, is_directed: bool) -> float:
    """The terms of the map equation that belong to one module alone."""
    if is_directed:
        return plogp(flow + cut + surplus) - plogp(cut + surplus) - plogp(cut - surplus)
    return plogp(flow + cut) - 2 * plogp(cut)


@lean_kernel
def fill_terms(
    flow: Floats, cut: Floats, surplus: Floats, is_directed: bool, terms: Floats, index: Floats
) -> None:
    """Each module's `module_term`; and in `index` the flow between modules, and its `plogp`."""
    for part in range(len(flow)):
        if flow[part] or cut[part]:
            terms[part] = module_term(flow[part], cut[part], surplus[part], is_directed)
            index[0] += cut[part]
    index[1] = plogp(index[0])


@lean_kernel
def push_flow(arcs: CSR, out: Floats, damping: float, rates: Floats, residual: Floats) -> float:
    """One Gauss–Seidel sweep towards out · rates = out + damping · Wᵀ rates, which is PageRank.

    `residual` is what the left side still lacks at each node. Returns its share of `out`.
    """
    for node in range(np.uint64(len(out))):
        if out[node]:
            step = residual[node] / (out[node] - damping * arcs.loops[node])
            rates[node] += step
            residual[node], step = 0, damping * step
            for arc in range(arcs.indptr[node], arcs.indptr[node + np.uint64(1)]):
                residual[arcs.indices[arc]] += step * arcs.weights[arc]
    total = lacking = size = 0.0
    for node in range(len(out)):
        total += out[node]
        lacking += residual[node] * (out[node] > 0)  # what reaches a dead end goes no further
    # Most of the error is a common factor. Taking it out saves two sweeps in three.
    factor = total / (total - lacking)
    for node in range(len(out)):
        rates[node] *= factor
        residual[node] = (factor * residual[node] - (factor - 1) * out[node]) * (out[node] > 0)
        size += abs(residual[node])
    return size / total
