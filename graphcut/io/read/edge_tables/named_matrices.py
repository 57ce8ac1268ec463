"""Which nodes the names of a matrix's rows and columns stand for."""

import re
from collections.abc import Hashable, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphcut._kernels.csr import Indices
from graphcut.io.read.edge_tables.conventions import id_spaces, named_ends
from graphcut.io.read.edges import Edges, object_array
from graphcut.io.read.objects.matrices import Matrix, one_mode_edges, refuse_points, two_mode_edges
from graphcut.io.read.options import ReadOptions
from graphcut.io.read.questions import Keywords, Question, question
from graphcut.io.read.sides import UNNAMED

Ids = list[Hashable]

# Up to this many rows, a matrix may be symmetric, or have an empty diagonal, by chance.
_CHANCE_ROWS = 4
_READINGS: dict[str, Keywords] = {
    "The rows and the columns are one kind of node": {"bipartite": False},
    "They are two kinds of node, such as people and events": {"bipartite": True},
}


@dataclass(frozen=True, kw_only=True)
class NamedMatrix(Matrix):
    """A dense matrix with distinct ids on each side. `axes` say what the sides are, if known.

    The nodes of a file are sorted, and those of a frame keep its order.
    """

    rows: Ids
    columns: Ids
    axes: tuple[Hashable, Hashable] = (None, None)

    @property
    def is_crosstab(self) -> bool:
        return None not in self.axes and self.axes[0] != self.axes[1]

    def question(self, doubt: str, readings: Mapping[str, Keywords]) -> Question:
        corner = zip(self.rows, self.cells[:5, :8], strict=False)
        rows = [[name, *(f"{cell:g}" for cell in row)] for name, row in corner]
        shown = [[self.axes[0], *self.columns[:8]], *rows]
        return question(self.where, doubt, readings, shown, is_file=self.is_file)


def named_matrix_edges(matrix: NamedMatrix, options: ReadOptions) -> Edges:
    matrix, notes = _without_totals(matrix)
    if not options.bipartite:
        matrix = replace(matrix, columns=_columns_as_rows(matrix, options))
    if _has_two_modes(matrix) if options.bipartite is None else options.bipartite:
        edges = _two_mode_edges(matrix, options)
    else:
        names, places = _numbered([*matrix.rows, *matrix.columns], matrix.is_file)
        height = len(matrix.rows)
        edges = one_mode_edges(matrix, names, options, (places[:height], places[height:]))
    edges.notes[:0] = notes
    return edges


def _two_mode_edges(matrix: NamedMatrix, options: ReadOptions) -> Edges:
    if not matrix.is_crosstab:
        refuse_points(matrix, options)
    rows, row_places = _numbered(matrix.rows, matrix.is_file)
    columns, column_places = _numbered(matrix.columns, matrix.is_file)
    cells = matrix.cells[np.ix_(row_places.argsort(), column_places.argsort())]
    kinds = matrix.axes if matrix.is_crosstab else UNNAMED
    return two_mode_edges(Matrix(cells), rows, columns, kinds, options)


def _numbered(ids: Ids, in_order: bool) -> tuple[NDArray[Any], Indices]:
    names: list[Any] = list(dict.fromkeys(ids))
    if in_order:
        with suppress(TypeError):
            names = sorted(names)
    position = {name: at for at, name in enumerate(names)}
    places = np.fromiter(map(position.__getitem__, ids), np.uint32, len(ids))
    are_integers = all(type(name) is int and abs(name) < 2**63 for name in names)
    return np.array(names, np.int64) if are_integers else object_array(names), places


def _without_totals(matrix: NamedMatrix) -> tuple[NamedMatrix, list[str]]:
    """A last row and column of sums, as `margins=True` adds, would be the hubs of the graph."""
    cells, rows, columns, notes = matrix.cells, matrix.rows, matrix.columns, []
    in_row, in_column = _ends_in_sums(cells, rows), _ends_in_sums(cells.T, columns)
    in_both = in_row and in_column and rows[-1] == columns[-1]
    if in_both or (in_row and _has_many_terms(cells)):
        notes.append(f"skipped the row {rows[-1]!r}")
        matrix = replace(matrix, cells=matrix.cells[:-1], rows=rows[:-1])
    if in_both or (in_column and _has_many_terms(cells.T)):
        notes.append(f"skipped the column {columns[-1]!r}")
        matrix = replace(matrix, cells=matrix.cells[:, :-1], columns=columns[:-1])
    return matrix, notes


def _ends_in_sums(cells: NDArray[Any], ids: Ids) -> bool:
    if len(ids) < 3 or not isinstance(ids[-1], str) or not cells[-1].any():
        return False
    return np.allclose(cells[:-1].sum(axis=0), cells[-1], atol=0)


def _has_many_terms(cells: NDArray[Any]) -> bool:
    """Whether so many cells add up to the last row that it is no chance."""
    return len(cells) > _CHANCE_ROWS and int((np.count_nonzero(cells[:-1], axis=0) > 1).sum()) > 1


def _columns_as_rows(matrix: NamedMatrix, options: ReadOptions) -> Ids:
    """The columns' ids, with a row's id for each heading that only spells it another way."""
    rows, columns = matrix.rows, matrix.columns
    known, by_text = set(rows), {str(row): row for row in rows}
    if known.issuperset(columns):
        return columns
    if len(rows) == len(columns) and not matrix.is_crosstab:
        if list(map(_as_in_r, rows)) == list(map(_as_in_r, columns)):
            return rows
        if set(by_text) != set(map(str, columns)) and _stand_for_rows(matrix, options):
            return rows
    return [at if at in known else by_text.get(str(at), at) for at in columns]


def _as_in_r(name: Hashable) -> str:
    """R heads the column of "Ann Lee" with Ann.Lee, and that of 7 with X7."""
    return re.sub(r"^X(?=\d)|\W", "", str(name))


def _stand_for_rows(matrix: NamedMatrix, options: ReadOptions) -> bool:
    """Whether the headings of a square matrix only number or abbreviate its rows, in order."""
    cells, headings = matrix.cells, list(map(str, matrix.columns))
    is_symmetric, is_large = np.allclose(cells, cells.T, atol=0), len(cells) > _CHANCE_ROWS
    is_adjacency = is_symmetric or not cells.diagonal().any() or options.bipartite is False
    if not _count_up(headings, "(?:[XV]|Var)?"):
        if not set(headings).isdisjoint(map(str, matrix.rows)):
            return False
        return is_large and (is_symmetric or (is_adjacency and _count_up(headings, r"\D*")))
    if not is_adjacency:
        raise matrix.question("do its numbered columns stand for its rows, in order?", _READINGS)
    return True


def _count_up(headings: Sequence[str], prefix: str) -> bool:
    return any(
        all(re.fullmatch(f"{prefix}{at}", name) for at, name in enumerate(headings, first))
        for first in (0, 1)
    )


def _has_two_modes(matrix: NamedMatrix) -> bool:
    """Sides without a common id are two kinds of node. Numbers may be common by chance."""
    rows, columns = set(matrix.rows), set(matrix.columns)
    common, odd = rows & columns, rows ^ columns
    if not common:
        return True
    first, second = matrix.axes
    ends = str(first), "target" if second is None else str(second)
    if named_ends(ends) and id_spaces(ends) == ("", ""):
        return False
    is_square = len(rows) == len(columns)
    if not any(isinstance(name, str) for name in common):
        if not is_square:
            return True
        if not matrix.is_crosstab or (not odd and np.array_equal(matrix.cells, matrix.cells.T)):
            return False
        raise matrix.question(f"are {first!r} and {second!r} the same nodes?", _READINGS)
    if 2 * len(common) < min(len(rows), len(columns)):
        raise matrix.question(f"{min(map(repr, common))} heads a row and a column", _READINGS)
    # A few headings match no row. Suspect a typo if all the others are in their places, and a
    # column of notes if the matrix is not square.
    in_place = sum(a == b for a, b in zip(matrix.rows, matrix.columns, strict=False))
    is_typo = 0 < len(odd) < len(common) and (in_place == len(common) or not is_square)
    if is_typo and not matrix.is_crosstab:
        doubt = f"{min(map(repr, odd))} heads a row or a column but not both; fix it, or choose"
        raise matrix.question(doubt, _READINGS)
    return False
