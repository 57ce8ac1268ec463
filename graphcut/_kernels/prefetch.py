"""Ask the processor for memory a little before it is needed."""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from graphcut._kernels.csr import CSR, Floats, Indices
from graphcut._kernels.jit import inlined

# How many visits ahead a row is asked for.
LOOKAHEAD = np.uint64(4)
# The same for a loop that only scatters, and so does little between two waits for memory.
FAR_AHEAD = 32


@intrinsic  # type: ignore[untyped-decorator]
def prefetch(typing: Any, array: Any, index: Any) -> Any:
    """Start loading `array[index]`."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        data = context.make_array(array)(context, builder, arguments[0]).data
        address = builder.bitcast(builder.gep(data, [arguments[1]]), cgutils.voidptr_t)
        for_reading_data = [cgutils.int32_t(flag) for flag in (0, 3, 1)]
        shape = ir.FunctionType(ir.VoidType(), [address.type, *[cgutils.int32_t] * 3])
        function = cgutils.get_or_insert_function(builder.module, shape, "llvm.prefetch.p0")
        builder.call(function, [address, *for_reading_data])

    return types.void(array, types.uint64), emit


@inlined
def prefetch_row(graph: CSR, node: int) -> None:
    """Start loading the first neighbours of `node`. Reaching past the end does no harm."""
    start = graph.indptr[node]
    prefetch(graph.indices, start)
    prefetch(graph.indices, start + np.uint64(16))
    prefetch(graph.weights, start * np.uint64(graph.weights.strides[0] > 0))


@inlined
def prefetch_neighbours(graph: CSR, node: int, values: NDArray[Any]) -> None:
    """Start loading the value of each neighbour."""
    for edge in range(graph.indptr[node], graph.indptr[node + 1]):
        prefetch(values, np.uint64(graph.indices[edge]))


@inlined
def prefetch_parts(graph: CSR, node: int, labels: Indices, link: Floats, mass: Floats) -> None:
    """Start loading the sums of each neighbour's part."""
    for edge in range(graph.indptr[node], graph.indptr[node + 1]):
        part = np.uint64(labels[graph.indices[edge]])
        prefetch(link, part)
        prefetch(mass, part)


@inlined
def prefetch_ahead(indices: Indices, edge: int, values: NDArray[Any], width: int) -> None:
    """In a scan of all rows in order, start loading the `width` values of a later neighbour."""
    later = min(edge + np.uint64(32), np.uint64(len(indices) - 1))
    prefetch(values, np.uint64(indices[later]) * np.uint64(width))
