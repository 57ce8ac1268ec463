"""One cache line of floats as a single SIMD value, with `+`, `-` and `*`.

A panel is 8 double or 16 single vectors, stored row by row. Each edge of a sparse product then
fetches one line and serves them all at once. Numba's vectoriser does not find this by itself.
LLVM splits the lanes to suit processors with narrower registers.
"""

import operator
from collections.abc import Callable
from math import prod
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable
from numpy.typing import DTypeLike, NDArray

LINE_BYTES = 64
DOUBLE_LANES = LINE_BYTES // 8
SINGLE_LANES = LINE_BYTES // 4

Singles = NDArray[np.float32]


def aligned_empty(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    """An array that starts on a cache line, so that no load straddles two."""
    size = prod(shape) * np.dtype(dtype).itemsize
    memory = np.empty(size + LINE_BYTES, np.uint8)
    start = -memory.ctypes.data % LINE_BYTES
    return memory[start : start + size].view(dtype).reshape(shape)


def aligned_zeros(shape: tuple[int, ...], dtype: DTypeLike) -> NDArray[Any]:
    array = aligned_empty(shape, dtype)
    array.fill(0)
    return array


def random_panel(shape: tuple[int, ...], rng: np.random.Generator) -> NDArray[np.int8]:
    """Random bytes, which are many times cheaper than random floats."""
    return np.asarray(rng.bit_generator.random_raw(prod(shape) // 8)).view(np.int8).reshape(shape)


class Lanes(types.Type):  # type: ignore[misc]
    def __init__(self, dtype: Any) -> None:
        self.dtype = dtype
        self.count = LINE_BYTES * 8 // dtype.bitwidth
        super().__init__(f"Lanes({dtype})")


@register_model(Lanes)
class _LanesModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, lanes: Lanes) -> None:
        element = manager.lookup(lanes.dtype).get_value_type()
        super().__init__(manager, lanes, ir.VectorType(element, lanes.count))


def _line(panel: Any) -> Any:
    """A flat array is a panel of one vector, whose lines are plain numbers."""
    return Lanes(panel.dtype) if panel.ndim == 2 else panel.dtype


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    panel_type = signature.args[0]
    panel = context.make_array(panel_type)(context, builder, arguments[0])
    row = context.cast(builder, arguments[1], signature.args[1], types.intp)
    position = [row, row.type(0)][: panel_type.ndim]
    first = cgutils.get_item_pointer(context, builder, panel_type, panel, position)
    return builder.bitcast(first, context.get_value_type(_line(panel_type)).as_pointer())


@intrinsic  # type: ignore[untyped-decorator]
def load(typing: Any, panel: Any, row: Any) -> Any:
    """`load(panel, row)` is the line `panel[row]`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=1)

    return _line(panel)(panel, row), generate


@intrinsic  # type: ignore[untyped-decorator]
def store(typing: Any, panel: Any, row: Any, lanes: Any) -> Any:
    """`store(panel, row, lanes)` writes the line `panel[row]`."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=1)

    return types.none(panel, row, _line(panel)), generate


def _define(operation: Callable[..., Any], instruction: str) -> None:
    """Define `lanes ∘ lanes` and `number ∘ lanes`."""

    def result_type(left: Any, right: Any) -> Lanes | None:
        fits = isinstance(right, Lanes) and (left == right or isinstance(left, types.Float))
        return right if fits else None

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        (left, right), (left_type, lanes) = arguments, signature.args
        if left_type != lanes:
            number = context.cast(builder, left, left_type, lanes.dtype)
            left = ir.Constant(right.type, ir.Undefined)
            for lane in range(lanes.count):
                left = builder.insert_element(left, number, ir.IntType(32)(lane))
        return getattr(builder, instruction)(left, right, flags=("contract",))

    type_callable(operation)(lambda context: result_type)
    lower_builtin(operation, Lanes, Lanes)(generate)
    lower_builtin(operation, types.Float, Lanes)(generate)


_define(operator.add, "fadd")
_define(operator.sub, "fsub")
_define(operator.mul, "fmul")
