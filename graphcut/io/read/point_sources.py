"""Every kind of input to `Points`: the features of each row, as they were given."""

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from graphcut._runtime import limits
from graphcut._runtime.instances import is_a, is_frame
from graphcut.errors import GraphcutError
from graphcut.io.read.objects import annotated
from graphcut.io.read.points import Choice, Points, PointsLike

_NUMPY_FILE = re.compile(r"(?i)\.np[yz](\.(gz|bz2|xz|zst))?$")


def as_points(source: PointsLike, choice: Choice, reading: Mapping[str, Any]) -> Points:
    """`reading` has the options of a table file, such as its separator."""
    if isinstance(source, str | os.PathLike) and _NUMPY_FILE.search(os.fspath(source)):
        for name in sorted(reading):
            raise GraphcutError(f"--{name} does not apply to NumPy's files; leave it out")
        return _numpy_points(os.fspath(source), choice)
    if isinstance(source, str | os.PathLike):
        from graphcut.io.read.point_tables import file_points

        return file_points(os.fspath(source), choice, reading)
    for name in sorted(reading.keys() - {"decimal"}):
        raise GraphcutError(f"{name} applies to files only; leave it out")
    if annotated.is_annotated(source):
        return _annotated_points(source, choice)
    if not is_frame(source):
        source = _as_matrix(source)
        if source.dtype.kind in "biuf" and choice == Choice():
            return _matrix_points(source)
    from graphcut.io.read.point_tables import frame_points

    return frame_points(source, choice, reading.get("decimal"))


def _annotated_points(data: Any, choice: Choice) -> Points:
    names, attributes, notes = annotated.observations(data)
    cells, key = annotated.features(data)
    points = _described_points(cells, attributes, choice)
    notes = [f"features from {key}", *notes, *points.notes]
    points = replace(points, notes=tuple(notes), has_one_unit=key != "X")
    return replace(points, names=names if choice.id is None else points.names)


def _numpy_points(path: str, choice: Choice) -> Points:
    from graphcut.io.read.formats.numpy_files import load_arrays, row_attributes
    from graphcut.io.read.tables.sources import open_path

    arrays = load_arrays(open_path(path))
    names = [name for name, array in arrays.items() if array.ndim == 2] or list(arrays)
    if len(names) != 1:
        found = ", ".join(map(repr, names)) or "no array of numbers"
        raise GraphcutError(f"{path} holds {found}; save the points alone, with numpy.save")
    cells = _as_matrix(arrays.pop(names[0]))
    cells = cells.copy() if isinstance(cells, np.ndarray) else cells  # a file's view is read-only
    points = _described_points(cells, row_attributes(arrays, cells.shape[0]), choice)
    return replace(points, path=path)


def _described_points(cells: Any, attributes: Mapping[str, Any], choice: Choice) -> Points:
    """Features beside `attributes` of the rows, among which are the `truth` and the `id`."""
    if not attributes:
        return as_points(cells, choice, {})
    for name in choice.truth, choice.id:
        if name is not None and name not in attributes:
            found = ", ".join(map(repr, attributes))
            raise GraphcutError(f"the points have no attribute {name!r}; choose from {found}")
    points = as_points(cells, replace(choice, truth=None, id=None), {})
    names = points.names if choice.id is None else attributes[str(choice.id)]
    if len(set(names.tolist())) < len(names):
        raise GraphcutError(f"{choice.id!r} does not tell the rows apart; leave out id (--id)")
    return replace(points, names=names, attributes={**points.attributes, **attributes})


def _as_matrix(source: Any) -> Any:
    if is_a(source, "scipy.sparse", "sparray", "spmatrix"):
        matrix = source
    elif isinstance(source, np.ma.MaskedArray):
        matrix = np.ma.filled(source.astype(float), np.nan)
    elif (
        is_a(source, "networkx", "Graph")
        or is_a(source, "igraph", "Graph")
        or hasattr(source, "csr")
    ):
        raise GraphcutError("a graph has no features; split it with partition or communities")
    else:
        try:
            matrix = np.asarray(source)
            if matrix.dtype == object and matrix.ndim == 1 and matrix.size and np.ndim(matrix[0]):
                matrix = np.array(matrix.tolist())  # a column that holds a vector in each cell
        except ValueError:
            raise GraphcutError("the rows differ in length; give each the same features") from None
    if matrix.ndim not in (1, 2) or matrix.dtype.kind in "cV":
        raise GraphcutError(
            f"cannot make points of a {type(source).__name__} of shape {matrix.shape} and type "
            f"{matrix.dtype}; pass an array of real numbers with a row per point, a sparse "
            "matrix, a data frame or the path of a table"
        )
    if 0 in matrix.shape:
        raise GraphcutError(f"there are no points in an array of shape {matrix.shape}")
    return matrix.reshape(-1, 1) if matrix.ndim == 1 else matrix


def _matrix_points(matrix: Any) -> Points:
    if isinstance(matrix, np.ndarray):
        values = matrix = matrix if matrix.dtype == np.float32 else matrix.astype(float, copy=False)
        numeric = [f"column {number + 1}" for number in range(matrix.shape[1])]
    else:
        from scipy.sparse import csr_array

        matrix, numeric = csr_array(matrix, dtype=float, copy=True), []
        matrix.sum_duplicates()
        values = np.nan_to_num(matrix.data, copy=False, posinf=np.inf, neginf=-np.inf)
    for extreme in (np.fmin, np.fmax):
        if abs(value := float(extreme.reduce(values, None, initial=0))) >= limits.MAX_WEIGHT:
            raise GraphcutError(
                f"the points hold the value {value}; features must be finite and below "
                f"{limits.MAX_WEIGHT:g}, so fix it, or mark it as missing with NaN"
            )
    return Points(matrix, numeric, np.arange(matrix.shape[0]))
