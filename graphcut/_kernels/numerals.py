"""Text to rows of numbers."""

from fractions import Fraction

import numpy as np
from numpy.typing import NDArray

from graphcut._kernels.csr import Floats, Integers
from graphcut._kernels.jit import inlined, kernel

Text = NDArray[np.uint8]

NEWLINE, SPACE = b"\n "
_ZERO, _POINT, _PLUS, _MINUS, _SMALL_E, _CAPITAL_E, _PERCENT, _HASH = b"0.+-eE%#"
_MAX_DIGITS, _MAX_EXPONENT = 19, 60
_EXACT_POWERS = [Fraction(10) ** power for power in range(-_MAX_EXPONENT, _MAX_EXPONENT + 1)]
# Each power of ten as the nearest float, and what that lacks.
_POWERS = np.array([float(power) for power in _EXACT_POWERS])
_REMAINDERS = np.array([float(power - Fraction(float(power))) for power in _EXACT_POWERS])


@inlined
def byte(text: Text, at: int) -> int:
    """An unsigned index needs no check for negative positions."""
    return np.int64(text[np.uint64(at)])  # type: ignore[return-value]


@inlined
def _upper_half(value: float) -> float:
    spread = value * (2.0**27 + 1)
    return spread - (spread - value)


@inlined
def _scaled(digits: np.uint64, exponent: int) -> float:
    """The float nearest to digits × 10^exponent, or NaN if twice the precision cannot tell."""
    if not -_MAX_EXPONENT <= exponent <= _MAX_EXPONENT:
        return np.nan
    whole, power = float(digits), _POWERS[exponent + _MAX_EXPONENT]
    a, b, product = _upper_half(whole), _upper_half(power), whole * power
    # Dekker's exact error of the product, then what the two factors lack.
    error = a * b - product + a * (power - b) + (whole - a) * b + (whole - a) * (power - b)
    error += whole * _REMAINDERS[exponent + _MAX_EXPONENT]
    error += np.int64(digits - np.uint64(whole)) * power
    doubt = product * 2.0**-90
    nearest = product + (error - doubt)
    return float(nearest) if nearest == product + (error + doubt) else np.nan


@inlined
def _number(text: Text, at: int) -> tuple[float, int]:
    """The number that starts here, or NaN, and the place after it."""
    sign = byte(text, at)
    at += sign in (_PLUS, _MINUS)
    start, point, digits = at, -1, np.uint64(0)
    while True:
        while np.uint64(byte(text, at) - _ZERO) < np.uint64(10):
            digits = digits * np.uint64(10) + np.uint64(byte(text, at) - _ZERO)
            at += 1
        if point >= 0 or byte(text, at) != _POINT:
            break
        at += 1
        point = at
    count, exponent = at - start - (point >= 0), point - at if point >= 0 else 0
    while count > _MAX_DIGITS and byte(text, start) in (_ZERO, _POINT):
        count -= byte(text, start) == _ZERO
        start += 1
    if not 0 < count <= _MAX_DIGITS:
        return np.nan, at
    if byte(text, at) in (_SMALL_E, _CAPITAL_E):
        is_negative, power = byte(text, at + 1) == _MINUS, 0
        at = start = at + 1 + (byte(text, at + 1) in (_PLUS, _MINUS))
        while np.uint64(byte(text, at) - _ZERO) < np.uint64(10) and at < start + 4:
            power, at = 10 * power + byte(text, at) - _ZERO, at + 1
        if at == start:
            return np.nan, at
        exponent += -power if is_negative else power
    value = _scaled(digits, exponent) if exponent else float(digits)
    return -value if sign == _MINUS else value, at


@kernel
def scan_numbers(
    text: Text, row_end: int, values: Floats, indptr: Integers, starts: Integers
) -> int:
    """Split text that ends with `row_end` into rows of words, and return their number.

    Each word gets a value, NaN unless it is a plain number, and each row the place of its first
    word. Lines that start with % or # are no rows. Returns -1 if the arrays are too short.
    """
    at = rows = count = indptr[0] = 0
    while at < len(text):
        if rows + 1 == len(indptr):
            return -1
        while byte(text, at) <= SPACE and byte(text, at) != row_end:
            at += 1
        starts[rows] = at
        is_comment = row_end == NEWLINE and byte(text, at) in (_PERCENT, _HASH)
        while byte(text, at) != row_end:
            if byte(text, at) <= SPACE or is_comment:
                at += 1
                continue
            if count == len(values):
                return -1
            value, at = _number(text, at)
            while byte(text, at) > SPACE:
                value, at = np.nan, at + 1
            values[np.uint64(count)] = value
            count += 1
        at += 1
        rows += not is_comment
        indptr[rows] = count
    return rows
