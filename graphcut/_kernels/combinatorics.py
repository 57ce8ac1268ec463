"""The logarithms of factorials and of restricted partitions, for counts of any size."""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from graphcut._kernels.csr import Floats
from graphcut._kernels.jit import lean_kernel, record

_FACTORIALS, _EXACT = 1 << 16, 512  # smaller counts are looked up
# Szekeres's formula is tabulated over ln(parts / √total). Counts below 2^53 need nothing lower, and
# more parts than the highest add nothing.
_LOWEST, _HIGHEST, _STEPS_PER_UNIT = -10.0, 4.0, 1024
_MOST_PARTS = math.exp(_HIGHEST)
_STIRLING = math.log(2 * math.pi) / 2


@record
class Logarithms(NamedTuple):
    """Tables whose size does not depend on the counts. Counts are whole numbers held in floats."""

    factorials: Floats
    exact_partitions: Floats  # a row for each total, a column for each number of parts
    prefactors: Floats  # Szekeres's ln f(u)
    exponents: Floats  # and his g(u) / u

    def log_factorial(self, count: float) -> float:
        if count < _FACTORIALS:
            return float(self.factorials[np.uint32(count)])
        return (count + 0.5) * math.log(count) - count + _STIRLING + 1 / (12 * count)

    def log_count(self, count: float) -> float:
        if count < _FACTORIALS:
            return float(self.factorials[np.uint32(count)] - self.factorials[np.uint32(count - 1)])
        return math.log(count)

    def log_partitions(self, total: float, parts: float) -> float:
        """ln q(total, parts): the ways to write `total` as a sum of at most `parts` terms."""
        parts = min(parts, total)
        if total < _EXACT:
            return float(self.exact_partitions[np.uint32(total * _EXACT + parts)])
        if parts * parts * parts * parts < total:  # hardly any two terms are equal
            ordered = (parts - 1) * math.log(total + parts * (parts + 1) / 4)
            return ordered - self.log_factorial(parts) - self.log_factorial(parts - 1)
        parts = min(parts, np.floor(_MOST_PARTS * math.sqrt(total)))
        log_total = self.log_count(total)
        place = (self.log_count(parts) - log_total / 2 - _LOWEST) * _STEPS_PER_UNIT
        at = np.uint32(place)
        exponent = self.exponents[at] + (place - at) * (self.exponents[at + 1] - self.exponents[at])
        prefactor = self.prefactors[at] + (place - at) * (
            self.prefactors[at + 1] - self.prefactors[at]
        )
        return float(prefactor - log_total + parts * exponent)


@cache
def logarithms() -> Logarithms:
    factorials = np.append(0, np.log(np.arange(1, _FACTORIALS)).cumsum())
    return Logarithms(factorials, _exact_partitions(), *_szekeres())


def _exact_partitions() -> Floats:
    ways = np.zeros((_EXACT, _EXACT))
    ways[0] = 1
    for total in range(1, _EXACT):
        # Take 1 from each of exactly k terms, and at most k terms remain.
        terms = np.arange(1, total + 1)
        ways[total, 1 : total + 1] = ways[total - terms, terms].cumsum()
        ways[total, total:] = ways[total, total]
    return np.log(np.maximum(ways, 1)).ravel()


def _szekeres() -> tuple[Floats, Floats]:
    """q(m, n) ≈ f(u)·exp(√m·g(u)) / m at u = n / √m, where v solves u²·∫₀ᵛ t / (eᵗ − 1) dt = v²."""
    log_v, step = np.linspace(2 * _LOWEST - 1, _HIGHEST + 1, 30_000, retstep=True)
    v = np.exp(log_v)
    slopes = v * v / np.expm1(v)
    u = v / np.sqrt(v[0] + step * (slopes.cumsum() - (slopes + slopes[0]) / 2))
    rest = -np.expm1(-v)
    prefactors = np.log(v / (8**0.5 * np.pi * u)) - np.log(rest - np.exp(-v) * u * u / 2) / 2
    exponents = 2 * v / (u * u) - np.log(rest)
    grid = _LOWEST + np.arange((_HIGHEST - _LOWEST) * _STEPS_PER_UNIT + 2) / _STEPS_PER_UNIT
    return np.interp(grid, np.log(u), prefactors), np.interp(grid, np.log(u), exponents)


@lean_kernel
def sum_log_factorials(logs: Logarithms, counts: Floats) -> float:
    total = 0.0
    for at in range(len(counts)):
        total += logs.log_factorial(counts[at])
    return total


@lean_kernel
def sum_log_partitions(logs: Logarithms, totals: Floats, parts: Floats) -> float:
    total = 0.0
    for at in range(len(totals)):
        total += logs.log_partitions(totals[at], parts[at])
    return total
