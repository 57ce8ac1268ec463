"""The length of a slice of time, as a user may write it."""

import re
from contextlib import suppress
from datetime import timedelta
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from graphcut.errors import GraphcutError

SECOND, DAY = 10**6, 86_400 * 10**6
_MICROSECONDS = {
    "us|µs|microseconds?": 1,
    "ms|milliseconds?": 1000,
    "s|secs?|seconds?": SECOND,
    "m|mins?|minutes?": 60 * SECOND,
    "h|hrs?|hours?|hourly": 3600 * SECOND,
    "d|days?|daily": DAY,
    "w|wks?|weeks?|weekly": 7 * DAY,
}
_MONTHS = {
    "mo|months?|monthly": 1,
    "q|quarters?|quarterly": 3,
    "y|yrs?|years?|yearly": 12,
    "decades?": 120,
}
_MOST_YEARS = 10_000
_TERM = r"\s*([-+]?[0-9]{0,20}\.?[0-9]{1,20})?\s*([^\W\d_]++)\s*"


class Duration(NamedTuple):
    """One of the two is 0, since months differ in length."""

    microseconds: int
    months: int

    @property
    def every(self) -> str:
        """For polars, whose weeks begin on Monday, and whose days follow the clock's changes."""
        for unit, length in ("w", 7 * DAY), ("d", DAY):
            if self.microseconds and not self.microseconds % length:
                return f"{self.microseconds // length}{unit}"
        return f"{self.months}mo" if self.months else f"{self.microseconds}us"


def parse_window(window: Any) -> Duration | float | None:
    """A duration, or a number in the unit of the times."""
    if window is None:
        return None
    given = window
    if isinstance(window, str):
        with suppress(ValueError):
            window = float(window)
    if isinstance(window, np.timedelta64):
        window = str(window)  # such as "90 minutes"
    elif isinstance(window, np.generic):
        window = window.item()
    if isinstance(window, timedelta):
        return _duration(given, window // timedelta(microseconds=1), 0)
    if isinstance(window, str) and re.fullmatch(f"(?:{_TERM})++", window):
        return _duration(given, *map(sum, zip(*map(_term, re.findall(_TERM, window)), strict=True)))
    if not isinstance(window, int | float) or isinstance(window, bool):
        raise _unreadable(given)
    if not 1e-100 < window < 1e100:
        raise GraphcutError(f"window must be finite and above 0, not {given!r}")
    return int(window) if window % 1 == 0 and window < 2**62 else float(window)


def _term(term: tuple[str, str]) -> tuple[Fraction, Fraction]:
    count, unit = term
    if unit in ("M", "MS"):  # months in pandas, and not in polars
        raise GraphcutError(
            f"window {count + unit!r} is ambiguous; write '{count}mo' for months, or "
            f"'{count}min' for minutes"
        )
    microseconds, months = (
        sum(length for names, length in units.items() if re.fullmatch(names, unit.lower()))
        for units in (_MICROSECONDS, _MONTHS)
    )
    if not (microseconds or months):
        raise _unreadable(count + unit)
    return Fraction(count or 1) * microseconds, Fraction(count or 1) * months


def _duration(given: Any, microseconds: Any, months: Any) -> Duration:
    years = microseconds / (365 * DAY) + months / 12
    if not 0 < years <= _MOST_YEARS:
        raise GraphcutError(
            f"window must be above 0 and at most {_MOST_YEARS:,} years, not {given!r}"
        )
    if months % 1 or microseconds % 1 or (months and microseconds):
        raise GraphcutError(
            f"window {given!r} is no whole number of months or of microseconds; write it in "
            "days or seconds"
        )
    return Duration(int(microseconds), int(months))


def _unreadable(window: Any) -> GraphcutError:
    return GraphcutError(
        f"cannot read the window {window!r}; pass a number in the unit of the times, or a duration "
        "such as '30s', '15min', '1h', '1d', '1w', '1mo' or '1y'"
    )
