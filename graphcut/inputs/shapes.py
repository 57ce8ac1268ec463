"""Tell matrices and adjacency lists from lists of edges."""

from itertools import pairwise

import numpy as np
import polars as pl

from graphcut.inputs import conventions
from graphcut.inputs.edges import Edges
from graphcut.inputs.evidence import ENOUGH_ROWS
from graphcut.inputs.matrix_tables import has_corner, laid_out_as_matrix
from graphcut.inputs.options import ReadOptions
from graphcut.inputs.questions import Keywords, question
from graphcut.inputs.tables import Table
from graphcut.inputs.tables.layout import Layout
from graphcut.inputs.tables.table import is_missing

_DOUBT, _EDGES = "cannot tell what its rows are", "An edge in each row"
_FIRST_TWO: dict[str, int | None] = {"source": 1, "target": 2, "weight": None}


def shape_of(table: Table, options: ReadOptions) -> str:
    """The table's format: "matrix", "adjlist" or "edgelist"."""
    frame = table.frame
    is_plain = not any(dtype == pl.Object or dtype.is_nested() for dtype in frame.dtypes)
    if len(frame) < 2 or frame.width < 3 or not is_plain:
        return "edgelist"
    if _is_matrix(laid_out_as_matrix(table, options)):
        return "matrix"
    return "adjlist" if _is_padded(table) else "edgelist"


def _is_matrix(table: Table) -> bool:
    """Rows named as the columns are; a square of numbers; or named rows with many zeros."""
    frame, size, head = table.frame, len(table.frame), table.frame.columns[0]
    is_indexed_list = frame.columns[1:] == ["0", "1", "2"] and size > 3  # from pandas
    if table.has_header and size < 2 * frame.width and not is_indexed_list:
        headed = set(map(str, frame[head])) & set(frame.columns[1:])
        if 2 * len(headed) > max(frame.width - 1, 4) or len(headed) == size == frame.width - 1:
            return True
    labelled = frame.width != size or has_corner(table)
    cells = frame.columns[labelled:]
    is_square = len(cells) == size > 2
    if not (is_square or (table.has_header and len(cells) > 3)):
        return False
    if conventions.named_ends([name for name in frame.columns[:5] if name[1:] or size < 5]):
        return False
    if not all(table.is_numeric(name) or is_missing(frame[name]).all() for name in cells[:20]):
        return False
    if not is_square:
        texts = pl.concat(column.cast(pl.String).str.strip_suffix(".0") for column in frame[:, 1:])
        # The gaps of a list of neighbours are all at the ends of its rows.
        has_holes = any((frame[a].is_null() > frame[b].is_null()).any() for a, b in pairwise(cells))
        empty = (texts == "0").fill_null(has_holes).sum() / len(texts)
        is_numbered = empty > 0.5 and all(map(str.isdecimal, cells))
        is_sparse = is_numbered if table.is_numeric(head) else empty > 0.25
        return (is_sparse or texts.is_in(["0", "1", "NA"]).all()) and frame[head].is_unique().all()
    if size > 4 or (labelled and table.is_numeric(head)):
        return size > 4
    # So small a square may as well list weighted edges.
    values = np.nan_to_num([table.numbers(name) for name in cells])
    signs = sum([(values == values.T).all(), not values.diagonal().any(), 2 * (values.max() == 1)])
    if signs == 1 and not labelled and not table.has_header:
        readings: dict[str, Keywords] = {
            "A matrix": {"format": "matrix"},
            _EDGES: {**_FIRST_TWO, "weight": 3},
        }
        raise question(table.name, _DOUBT, readings, table.first_rows(), is_file=table.is_file)
    return bool(signs)


def _is_padded(table: Table) -> bool:
    """A row per node, with its neighbours in columns such as friend1, friend2 and friend3."""
    frame, (head, *others) = table.frame, table.frame.columns
    numbered = conventions.numbered_like(others[0], frame.columns)
    is_named = table.has_header and not has_corner(table) and head not in numbered
    if numbered[-len(others) :] != others or not (is_named or others[2:]):
        return False
    has_gaps = is_missing(frame[:1000, -1]).any() or frame[:, -1].has_nulls()
    if not (others[2:] or has_gaps) or frame[:1000, 0].is_duplicated().any():
        return False
    heads, *columns = (column.cast(pl.String).str.strip_suffix(".0") for column in frame)
    known = pl.concat(cells.filter(~is_missing(cells)) for cells in columns).is_in(heads.implode())
    is_full = len(frame) >= ENOUGH_ROWS and all(3 * c.n_unique() > len(c) for c in columns)
    is_list = is_named or has_gaps or (is_full and known.all())
    return bool(is_list and 2 * known.sum() > len(known) and heads.is_unique().all())


def is_ragged(layout: Layout) -> bool:
    """Whether each line of a text starts with another name, and they vary in length."""
    heads, lengths = {row[0] for row in layout.rows}, set(map(len, layout.rows))
    if len(heads) < len(layout.rows) or len(heads) < 2:
        return False
    if layout.header:
        return len(lengths) > 2 and (layout.separator == " " or max(lengths) > layout.width)
    return len(lengths) > 2 or all(head.endswith(":") for head in heads)


def unless_doubtful(edges: Edges, name: str, layout: Layout) -> Edges:
    """In an adjacency list, most neighbours start a line too. Else they may be remarks."""
    is_marked = min(map(len, layout.rows)) < 2 or layout.rows[0][0].endswith(":")
    if is_marked or 2 * np.isin(edges.targets, edges.sources).sum() >= len(edges.targets):
        return edges
    readings: dict[str, Keywords] = {
        "A node and its neighbours in each row": {"format": "adjlist"},
        _EDGES: _FIRST_TWO,
    }
    raise question(name, _DOUBT, readings, layout.rows)
