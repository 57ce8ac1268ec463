"""Files that give each node a label: our own output, known classes, METIS partitions."""

import re
import unicodedata
from collections.abc import Hashable, Sequence
from functools import partial
from typing import Any

import polars as pl

from graphcut._forks import uses_polars
from graphcut._spreadsheet import unguarded
from graphcut.graph import Graph
from graphcut.inputs import vocabulary
from graphcut.inputs.graphs import read_graph
from graphcut.inputs.member_lists import membership_table
from graphcut.inputs.networks import attribute_columns
from graphcut.inputs.options import TableOptions
from graphcut.inputs.tables import Source, Table, open_sources, read_table
from graphcut.inputs.tables.headers import is_number
from graphcut.inputs.tables.reading import frame_table
from graphcut.inputs.tables.table import NUMBER, listed, narrowed

# In falling order of certainty.
_LABEL_NAMES = (
    "part|partition",
    "community|cluster|membership|modularity class|block|truth|ground truth",
    "class|group|category|target|ml target",
    "label|value",
)
_WEIGHT_NAMES = ("(node |vertex )?weight", "load|cost|size|mass|population")


@uses_polars
def file_labels(
    path: str, graph: Graph, column: str | None, layout: TableOptions, weights: bool
) -> dict[Hashable, Any]:
    wanted = _WEIGHT_NAMES if weights else _LABEL_NAMES
    if re.search(r"(?i)\.(graphml|gexf|gml)(\.gz)?$", path):
        labelled = read_graph(path, weight=None, encoding=layout.encoding)
        found = _label_columns(list(labelled.attributes), wanted)
        return _from_attribute(
            labelled, graph, column or [*found, "weight" if weights else "part"][0]
        )
    sources = open_sources(path, layout.encoding)
    if sources[0].suffix in (".json", ".jsonl", ".ndjson"):
        table = _json_table(sources[0])
    else:
        may_list_members = len(sources) == 1 and column is None and not weights
        members = membership_table(sources[0], layout, graph) if may_list_members else None
        table = members or read_table(sources, layout, partial(_is_header, graph))
    if table.frame.width == 1:
        return _by_position(table, graph)
    names, labels = _columns(table, graph, column, wanted)
    table.refuse(table.frame[names].is_null(), names, "this row names no node; fill or remove it")

    nodes = _matched(table.frame[names], graph)
    label_of = dict(zip(nodes, values := _labels(table, labels), strict=True))
    if len(label_of) < len(nodes):
        first_row: dict[Hashable, int] = {}
        row = next(row for row, node in enumerate(nodes) if first_row.setdefault(node, row) < row)
        raise table.error(f"node {nodes[row]!r} is named twice; give each node one label", row)
    if None not in values:
        return label_of
    return {node: label for node, label in label_of.items() if label is not None}


def _from_attribute(labelled: Graph, graph: Graph, name: str) -> dict[Hashable, Any]:
    labels = labelled.attribute(name)
    nodes = _matched(pl.Series(labelled.nodes, dtype=pl.Object), graph)
    return {node: label for node, label in zip(nodes, labels, strict=True) if label is not None}


def _is_header(graph: Graph, row: list[str], below: Sequence[list[str]]) -> bool:
    """Whether a row names the columns: by its words, or as the only row that names no node."""
    if vocabulary.names_node(row[0]) and _label_columns(row[1:2]):
        return True
    if any(map(is_number, row)) or any(cell in graph.positions for cell in row):
        return False
    if set(filter(None, row)) & {cell for cells in below for cell in cells}:
        return False
    familiar = any(map(vocabulary.names_node, row)) or bool(_label_columns(row))
    plain = all(re.fullmatch(r"[\w ]*", cell) for cell in row) and len(below) > 9
    return familiar or (plain and any(cell in graph.positions for cell in below[0]))


def _label_columns(names: Sequence[str], wanted: Sequence[str] = _LABEL_NAMES) -> list[str]:
    spoken = {name: " ".join(vocabulary.words(name)) for name in names}
    tiers = (
        [name for name in names if re.fullmatch(f"({pattern})( id)?", spoken[name])]
        for pattern in wanted
    )
    return next(filter(None, tiers), [])


def _columns(
    table: Table, graph: Graph, column: str | None, wanted: Sequence[str]
) -> tuple[str, str]:
    """The column of nodes and the column of labels."""
    frame = table.frame
    names = [c.name for c in frame if c.null_count() < len(c) and not c.dtype.is_nested()]
    if len(names) < 2:
        raise table.error("a labels file needs a column of nodes and a column of labels")
    chosen = column and table.column(column, "the label column")

    def fit(name: str) -> tuple[bool, bool]:
        found = set(_matched(frame[name].head(1000).drop_nulls(), graph)) & graph.positions.keys()
        return bool(found) and _label_columns(names, wanted) != [name], vocabulary.names_node(name)

    nodes = max((name for name in names if name != chosen), key=fit)
    others = [name for name in names if name != nodes]
    # Where each row has its own text, as under Gephi's "Label", the column holds more names.
    texts = [name for name in others if frame[name].dtype == pl.String and len(frame) > 9]
    others = [n for n in others if n not in texts or not frame[n].is_unique().all()] or others
    candidates = [chosen] if chosen else _label_columns(others, wanted) or others
    if len(candidates) > 1:
        remedy = "pass --label-column, or for the truth --truth-column"
        raise table.error(f"the labels may be any of {listed(candidates)}; {remedy}")
    return nodes, candidates[0]


def _matched(cells: pl.Series, graph: Graph) -> list[Hashable]:
    """Each cell as the node that it stands for, or as itself."""
    names, known = cells.to_list(), graph.positions
    if cells.dtype == pl.String and not (bare := unguarded(cells)).equals(cells):
        names = max(bare.to_list(), names, key=lambda names: sum(map(known.__contains__, names)))
    if all(map(known.__contains__, names)):
        return names
    node_of = {_spelling(node): node for node in graph.nodes}
    if not any(_spelling(name) in node_of for name in names) and "id" in graph.attributes:
        node_of = dict(zip(map(str, graph.attributes["id"]), graph.nodes, strict=True))
    texts = (re.sub(r"^(\d+)\.0$", r"\1", _spelling(name)) for name in names)
    return [n if n in known else node_of.get(t, n) for n, t in zip(names, texts, strict=True)]


def _spelling(name: object) -> str:
    return unicodedata.normalize("NFKC", str(name)).strip()


def _labels(table: Table, column: str) -> list[Any]:
    """Numbers where that keeps all labels apart (1.10 is not 1.1), else the cells as they are."""
    cells = table.frame[column]
    if cells.dtype != pl.String:
        return cells.to_list()
    cells = narrowed(cells.replace(["NA", "NaN", "nan", "#N/A"], None))
    if cells.dtype == pl.String and cells.str.contains(f"^{NUMBER}$").all():
        numbers = pl.Series(table.numbers(column), nan_to_null=True)
        if numbers.n_unique() == cells.n_unique():
            whole = (numbers % 1 == 0).all() and (numbers.abs() < 2**53).all()
            return (numbers.cast(pl.Int64) if whole else numbers).to_list()
    return cells.to_list()


def _by_position(table: Table, graph: Graph) -> dict[Hashable, Any]:
    """One label per line, as METIS and Pajek write them, in the order of the nodes."""
    if len(table.frame) != graph.n_nodes or not graph.n_nodes:
        raise table.error(
            f"it has {len(table.frame):,} labels for {graph.n_nodes:,} nodes; "
            "give one per node, or add a column that names the nodes"
        )
    nodes = graph.nodes
    if table.name.lower().endswith(".clu") and "id" in graph.attributes:  # Pajek's own numbers
        nodes = graph.names[graph.attributes["id"].argsort()].tolist()
    elif isinstance(nodes[0], str) and not re.search(r"\.part\b", table.name):
        raise table.error("it does not say which label is whose; add a column that names the nodes")
    return dict(zip(nodes, _labels(table, table.frame.columns[0]), strict=True))


def _json_table(source: Source) -> Table:
    """A list of records, a node-to-label object, or a list of labels."""
    from graphcut.inputs.formats.node_link import load_json, node_name

    content = load_json(source)
    if isinstance(content, dict) and isinstance(content.get("nodes"), list):
        content = content["nodes"]
    if isinstance(content, dict):
        content = [{"node": node, "part": part} for node, part in content.items()]
    if not isinstance(content, list):
        raise source.error("it holds no labels; save a list of objects with 'node' and 'part'")
    records = [item if isinstance(item, dict) else {"part": item} for item in content]
    columns = {
        key: pl.Series([node_name(source, value) for value in values], dtype=pl.Object)
        for key, values in attribute_columns(records).items()
    }
    return frame_table(pl.DataFrame(columns), source.name)
