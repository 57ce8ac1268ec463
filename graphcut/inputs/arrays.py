"""Whether an array is a matrix or lists edges."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphcut.errors import GraphcutError, require_choice
from graphcut.inputs import limits
from graphcut.inputs.edges import Edges
from graphcut.inputs.matrices import POINTS_GO_TO, Matrix, matrix_edges, refuse_weight_name
from graphcut.inputs.options import ReadOptions

READINGS = {
    "matrix": "A matrix",
    "edgelist": "An edge in each row",
    "edge_index": "An edge in each column",
}
# Rows with more loops, or weights of 0, than this share may be counts in a matrix.
_ODD_SHARE = 0.25


def array_edges(array: Matrix, options: ReadOptions, *, is_tensor: bool = False) -> Edges:
    refuse_weight_name(options.weight)
    if options.format is not None:
        require_choice("format", options.format, READINGS)
    cells = array.cells
    if not isinstance(cells, np.ndarray) or cells.ndim != 2:
        if options.format not in (None, "matrix"):
            raise GraphcutError(f"{array.where} is no dense array with two axes; leave out format")
        return matrix_edges(array, options)
    reading, *others = [options.format] if options.format else _readings(cells, is_tensor)
    if others:
        choices = {READINGS[name]: {"format": name} for name in (reading, *others)}
        raise array.question(f"its shape {cells.shape} can be read in several ways", choices)
    if reading == "matrix":
        return matrix_edges(array, options)
    rows = cells.T if reading == "edge_index" else cells
    if rows.shape[1] not in (2, 3) or not _are_ids(rows[:, :2]):
        raise GraphcutError(
            f"{array.where} has the shape {cells.shape} and the type {cells.dtype}, but an edge is "
            f"two ids and perhaps a weight; {POINTS_GO_TO}"
        )
    return _listed_edges(replace(array, cells=rows), reading, options)


def _readings(cells: NDArray[Any], is_tensor: bool) -> list[str]:
    """The plausible ones. Edges are implausible with many loops, or among two nodes."""
    height, width = cells.shape
    shaped = {"edgelist": cells} if width in (2, 3) else {}
    if height == 2 and (width != 2 or is_tensor):
        shaped["edge_index"] = cells.T
        if is_tensor and cells.dtype.kind == "i":  # as PyTorch Geometric has it
            return ["edge_index"]
    listings = {name: rows for name, rows in shaped.items() if _are_ids(rows[:, :2])}
    if not listings or cells.dtype.kind not in "biuf" or not cells.size:
        return [*listings] or ["matrix"]
    if height == width:
        is_mirrored = np.array_equal(cells, cells.T) and (height == 3 or cells[0, 0] == cells[1, 1])
        if is_mirrored or not cells.diagonal().any() or _are_flags(cells):
            return ["matrix"]
        return ["matrix"] if _odd_share(cells) > _ODD_SHARE else ["matrix", *listings]
    if cells.size > 3 and _are_flags(cells):
        return ["matrix"]
    is_doubtful = all(_odd_share(rows) > _ODD_SHARE for rows in listings.values())
    return [*listings, *["matrix"] * is_doubtful]


def _are_ids(ends: NDArray[Any]) -> bool:
    if ends.dtype.kind == "f":
        return bool(((ends == np.floor(ends)) & (np.abs(ends) <= np.float64(2**53))).all())
    return ends.dtype.kind in "iuUSOT"


def _are_flags(cells: NDArray[Any]) -> bool:
    return bool(cells.max() <= 1 and ((cells == 0) | (cells == 1)).all())


def _odd_share(rows: NDArray[Any]) -> float:
    return float(np.mean((rows[:, 0] == rows[:, 1]) | (rows[:, 2:] == 0).any(axis=1)))


def _listed_edges(array: Matrix, reading: str, options: ReadOptions) -> Edges:
    from graphcut.inputs.id_columns import column_edges, third_as_weights

    rows = array.cells.astype(str) if array.cells.dtype.kind == "S" else array.cells
    ends = rows[:, :2].astype(np.int64) if rows.dtype.kind == "f" else rows[:, :2]
    are_places = reading == "edge_index" and ends.dtype.kind in "iu" and not options.bipartite
    count = int(ends.max(initial=0)) + 1 if are_places and ends.size and ends.min() >= 0 else 0
    if 0 < count <= limits.MAX_UNLISTED_NODES + ends.size:
        # The ids are rows of a table of features, so nodes without edges keep their places.
        sources, targets = ends.T.astype(np.uint32, order="C")
        edges = Edges(np.arange(count), sources, targets)
    else:
        edges = column_edges(ends[:, 0], ends[:, 1], options)
    if rows.shape[1] == 3 and options.weight is not None:
        edges.weights = third_as_weights(rows[:, 2], array.where)
    return edges
