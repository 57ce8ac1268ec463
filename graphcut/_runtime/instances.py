"""Recognise the objects of other libraries without importing those."""

import sys


def is_a(value: object, module: str, *classes: str) -> bool:
    """`isinstance` without the import: a library that is not loaded has made no objects."""
    library = sys.modules.get(module)
    return isinstance(value, tuple([getattr(library, name, ()) for name in classes]))


def is_frame(source: object) -> bool:
    return is_a(source, "pandas", "DataFrame") or is_a(source, "polars", "DataFrame")
