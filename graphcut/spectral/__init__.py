"""The one eigensolver: the smallest eigenpairs of a graph's Laplacians."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
