"""Files, NetworkX graphs, matrices and data frames, turned into a `Graph`."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
