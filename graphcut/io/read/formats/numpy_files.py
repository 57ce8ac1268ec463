"""NumPy's `.npy`, and `.npz` archives of dense or SciPy's sparse arrays. Nothing is unpickled."""

import math
import re
import sys
from dataclasses import replace
from io import BytesIO
from tokenize import TokenError
from typing import Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from graphcut._runtime import limits
from graphcut.errors import GraphcutError
from graphcut.io.read.edges import Edges
from graphcut.io.read.formats.choice import chosen_network
from graphcut.io.read.objects.arrays import array_edges
from graphcut.io.read.objects.matrices import Matrix
from graphcut.io.read.options import ARRAY_FORMATS, ReadOptions
from graphcut.io.read.tables.sources import Bundle, Source, reading

Arrays = dict[str, Any]

_LONE = "matrix"  # the name of an array that has none
# `save_npz` gives these parts no prefix; collections of graphs put one such as "adj_" in front.
_SPARSE_PART = re.compile(r"(.*?)(data|indices|indptr|row|col|coords|offsets|shape|format)")


def read_arrays(opened: Source | Bundle, options: ReadOptions) -> Edges:
    arrays = load_arrays(opened)
    names = [name for name, array in arrays.items() if array.ndim == 2]
    if not names:
        raise GraphcutError(f"{opened.name} holds no array with two axes; save a matrix or edges")
    source = Source(opened.name, b"")
    name = names[chosen_network(source, options, names, may_add_up=False) or 0]
    options = replace(options, format=options.format if options.format in ARRAY_FORMATS else None)
    edges = array_edges(Matrix(arrays[name], opened.name, is_file=True), options)
    edges.notes[:0] = [f"read the array {name!r}"] * (len(arrays) > 1)
    if np.array_equal(edges.names, np.arange(len(edges.names))):
        edges.attributes = {**row_attributes(arrays, len(edges.names)), **edges.attributes}
    return edges


def row_attributes(arrays: Arrays, count: int) -> dict[str, NDArray[Any]]:
    """The arrays with one value per row, such as labels."""
    return {name: array for name, array in arrays.items() if array.shape == (count,)}


def load_arrays(opened: Source | Bundle, skip: str | None = None) -> Arrays:
    """Each array by its name. In an archive, those of Python objects are passed over.

    So are those whose names hold `skip`.
    """
    if isinstance(opened, Source):
        if (array := _array(opened)) is None:
            raise opened.error(
                "it holds Python objects, which graphcut never unpickles; save numbers or text, or "
                "a sparse matrix with scipy.sparse.save_npz"
            )
        return {_LONE: array}
    wanted = [name for name in opened.visible() if not skip or skip not in name]
    with reading(opened.name):
        sources = [Source(name, opened.members[name]()) for name in wanted]
    size = sum(len(source.data) for source in sources)
    loaded = {at.name[:-4]: _array(replace(at, name=f"{opened.name}/{at.name}")) for at in sources}
    arrays = {name: array for name, array in loaded.items() if array is not None}
    parts = list(filter(None, map(_SPARSE_PART.fullmatch, arrays)))
    for prefix in dict.fromkeys(part[1] for part in parts):
        names = {part[2]: part[0] for part in parts if part[1] == prefix}
        if {"data", "shape"} < names.keys():
            found = {role: arrays.pop(name) for role, name in names.items()}
            arrays[prefix.rstrip("_.") or _LONE] = _sparse(opened.name, found, size)
    return arrays


def _array(source: Source) -> NDArray[Any] | None:
    """A view of the file's own bytes, so that no header can claim more memory."""
    stream = BytesIO(source.data)
    with reading(source.name, SyntaxError, TokenError, TypeError):
        is_first = npy.read_magic(stream) == (1, 0)
        read_header = npy.read_array_header_1_0 if is_first else npy.read_array_header_2_0
        shape, is_fortran, dtype = read_header(stream)
        if dtype.hasobject:
            return None
        count, size = math.prod(shape), len(source.data) - stream.tell()
        if min(shape, default=0) < 0 or count * max(dtype.itemsize, 1) > size:
            raise source.error(
                f"its header declares the shape {shape}, but only {size:,} bytes follow; it is cut "
                "short or damaged"
            )
        _require_listed(max(shape, default=0), size, source.name)
        cells = np.frombuffer(source.data, dtype, count, stream.tell())
        cells = cells.astype(dtype.newbyteorder("="), copy=False)
        if dtype.kind == "U" and cells.view(np.uint32).max(initial=0) > sys.maxunicode:
            raise ValueError("its text is no Unicode")
        return cells.reshape(shape, order="F" if is_fortran else "C")


def _sparse(where: str, parts: Arrays, size: int) -> Any:
    """As `load_npz`, but every index is checked, since SciPy's loops trust them."""
    from scipy import sparse

    with reading(where, KeyError, TypeError, IndexError, OverflowError):
        height, width = shape = tuple(map(int, parts["shape"]))
        _require_listed(max(height, width), size, where)
        values = parts["data"]
        if "offsets" in parts:
            return sparse.dia_array((values, parts["offsets"]), shape, copy=True).tocsr()
        if "indptr" not in parts:
            ends = parts["coords"] if "coords" in parts else (parts["row"], parts["col"])
            return sparse.coo_array((values, tuple(ends)), shape).tocsr()
        kinds = {"csr": sparse.csr_array, "csc": sparse.csc_array, "bsr": sparse.bsr_array}
        kind = kinds[parts["format"].astype(str).item() if "format" in parts else "csr"]
        matrix = kind((values, parts["indices"], parts["indptr"]), shape, copy=True)
        if (np.diff(matrix.indptr) < 0).any():
            raise ValueError("indptr must not fall")
        matrix.check_format(full_check=True)
        return matrix.tocsr()


def _require_listed(count: int, size: int, where: str) -> None:
    limit = limits.max_declared_nodes(size)
    limits.require_within(count, limit, "rows or columns for a file of its size", where)
