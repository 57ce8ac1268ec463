"""Running on, with a warning, under a Numba whose internals have changed."""

import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import numba

WITHOUT_CACHE = "kernels are compiled again in every process"

_warned_of: set[str] = set()


@contextmanager
def optional_internals(consequence: str) -> Iterator[None]:
    """Skip the rest of the block if it fails, and say once what follows from that."""
    try:
        yield
    except Exception as error:
        if consequence not in _warned_of:
            _warned_of.add(consequence)
            warnings.warn(
                f"graphcut does not know the internals of Numba {numba.__version__} ({error!r}), "
                f"so {consequence}; upgrade graphcut, or install an earlier Numba",
                RuntimeWarning,
                stacklevel=3,
            )
