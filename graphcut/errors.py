"""The one error that users can cause, and the checks that most arguments need."""

import math
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from numbers import Integral, Real


class GraphcutError(ValueError):
    """Input that graphcut cannot use. The message names the cause and the way out.

    Examples:
        >>> import graphcut
        >>> graphcut.partition([("ann", "bo")], 3)
        Traceback (most recent call last):
        graphcut.errors.GraphcutError: cannot make 3 non-empty parts of 2 nodes; lower k
    """


class MissingExtra(GraphcutError, ImportError):
    """A feature's optional library is not installed."""


@contextmanager
def needs_extra(extra: str, feature: str) -> Iterator[None]:
    """If an enclosed import fails, give the command that installs `extra`."""
    try:
        yield
    except ImportError as error:
        raise MissingExtra(f"{feature} needs an extra: pip install 'graphcut[{extra}]'") from error


def require_integer(name: str, value: object, minimum: int) -> int:
    """Return `value` as an `int`, if it is a whole number of at least `minimum`."""
    if isinstance(value, bool) or not isinstance(value, (int, Integral)) or int(value) < minimum:
        raise GraphcutError(f"{name} must be a whole number of at least {minimum}, not {value!r}")
    return int(value)


def require_number(name: str, value: object, minimum: float) -> float:
    """Return `value` as a `float`, if it is a finite number of at least `minimum`."""
    if (
        isinstance(value, bool)
        or not isinstance(value, (float, Real))
        or not minimum <= float(value) < math.inf
    ):
        raise GraphcutError(f"{name} must be a finite number of at least {minimum}, not {value!r}")
    return float(value)


def require_choice(name: str, value: object, choices: Collection[str]) -> str:
    """Return `value`, if it is one of `choices`."""
    if not isinstance(value, str) or value not in choices:
        raise GraphcutError(f"unknown {name} {value!r}; choose from {', '.join(choices)}")
    return value
