"""Split graphs: normalised cuts, balanced cuts, spectral partitions and communities."""

import lazy_loader

# It must hear of a fork that precedes the first call.
from graphcut._runtime import forks as _forks  # noqa: F401

__version__ = "0.2.0"

# The public names stand in __init__.pyi. Each loads on first use, so importing costs nothing.
_load, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> object:
    if name in __all__:
        # Waits for another thread's import, which `from numpy.typing import ...` would break.
        import numpy  # noqa: F401
    return _load(name)
