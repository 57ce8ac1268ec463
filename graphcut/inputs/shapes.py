"""Tell matrices and adjacency lists from lists of edges."""

import numpy as np
import polars as pl

from graphcut.inputs import conventions
from graphcut.inputs.edges import Edges
from graphcut.inputs.evidence import ENOUGH_ROWS, Evidence
from graphcut.inputs.matrix_tables import has_corner
from graphcut.inputs.questions import question
from graphcut.inputs.tables import Table
from graphcut.inputs.tables.layout import Layout
from graphcut.inputs.tables.table import is_missing


def shape_of(table: Table) -> str:
    """The table's format: "matrix", "adjlist" or "edgelist"."""
    frame, names = table.frame, table.frame.columns
    is_plain = not any(dtype == pl.Object or dtype.is_nested() for dtype in frame.dtypes)
    if len(frame) < 2 or frame.width < 3 or not is_plain:
        return "edgelist"
    return "matrix" if _is_matrix(table) else "adjlist" if _is_padded(table, names) else "edgelist"


def _is_matrix(table: Table) -> bool:
    """Rows named as the columns are; a square of numbers; or named rows that are mostly zeros."""
    frame, size = table.frame, len(table.frame)
    is_indexed_list = frame.columns[1:] == ["0", "1", "2"] and size > 3  # from pandas
    if table.has_header and size < 2 * frame.width and not is_indexed_list:
        headed = set(map(str, frame[:, 0])) & set(frame.columns[1:])
        if 2 * len(headed) > max(frame.width - 1, 4) or len(headed) == size == frame.width - 1:
            return True
    ends = conventions.named_ends(frame.columns[:5]) if table.has_header else []
    labelled = frame.width != size or has_corner(table)
    cells = frame.columns[labelled:]
    is_square = len(cells) == size > 2
    if ends or not (is_square or (table.has_header and len(cells) > 3)):
        return False
    if not all(table.is_numeric(name) or is_missing(frame[name]).all() for name in cells[:20]):
        return False
    if is_square and size > 4:
        return True
    if not is_square:
        texts = pl.concat(column.cast(pl.String).str.strip_suffix(".0") for column in frame[:, 1:])
        are_counts = 2 * (texts == "0").sum() > len(texts) and not table.is_numeric(
            frame.columns[0]
        )
        return (
            bool(are_counts or texts.is_in(["0", "1", "NA"]).all())
            and frame[:, 0].is_unique().all()
        )
    if labelled and table.is_numeric(frame.columns[0]):
        return False
    # So small a square may as well list weighted edges.
    values = np.nan_to_num([table.numbers(name) for name in cells])
    signs = sum([(values == values.T).all(), not values.diagonal().any(), 2 * (values.max() == 1)])
    if signs == 1 and not labelled and not table.has_header:
        readings = {
            "A matrix": {"format": "matrix"},
            "An edge in each row": {"source": 1, "target": 2, "weight": 3},
        }
        doubt = "cannot tell whether this is a matrix or a list of edges"
        raise question(table.name, doubt, readings, table.first_rows(), is_file=table.is_file)
    return bool(signs)


def _is_padded(table: Table, names: list[str]) -> bool:
    """A row per node, with its neighbours in columns such as friend1, friend2 and friend3."""
    frame, (head, *others) = table.frame, names
    if table.has_header and conventions.numbered_like(others[0], others) != others:
        return False
    has_gaps = is_missing(frame[:, -1]).any() if table.has_header or others[2:] else False
    if (not others[2:] and not has_gaps) or frame[:1000, 0].is_duplicated().any():
        return False
    heads = frame[head].cast(pl.String)
    cells = pl.concat(frame[name].cast(pl.String).str.strip_suffix(".0") for name in others)
    known = cells.filter(~is_missing(cells)).is_in(heads.implode())
    if heads.is_duplicated().any() or 2 * known.sum() <= len(known):
        return False
    if (
        table.has_header
        and not has_corner(table)
        and head not in conventions.numbered_like(others[0], names)
    ):
        return True
    is_varied = all(3 * count > len(frame) for count in map(Evidence(table).count, others))
    return bool(has_gaps or (known.all() and is_varied and len(frame) >= ENOUGH_ROWS))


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
    if (
        2 * np.isin(edges.targets, edges.sources).sum() >= len(edges.targets)
        or ":" in layout.rows[0][0]
        or min(map(len, layout.rows)) < 2
    ):
        return edges
    readings = {
        "A node and its neighbours in each row": {"format": "adjlist"},
        "An edge in each row": {"source": 1, "target": 2, "weight": None},
    }
    raise question(name, "its rows differ in length", readings, layout.rows)
