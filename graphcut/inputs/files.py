"""Tell a file's format from its content and its name, and hand it to its reader."""

import re
from collections.abc import Callable
from dataclasses import replace
from importlib import import_module
from typing import Any

from graphcut._forks import uses_polars
from graphcut.errors import GraphcutError, require_choice
from graphcut.inputs.edges import Edges, object_array
from graphcut.inputs.formats import FORMATS, READERS, adjacency
from graphcut.inputs.formats.numbered import is_metis, read_metis
from graphcut.inputs.frames import table_edges
from graphcut.inputs.matrices import matrix_edges, refuse_weight_name
from graphcut.inputs.options import AUTOMATIC, ReadOptions
from graphcut.inputs.tables import Source, Table, open_sources, read_table
from graphcut.inputs.tables.delimited import delimited_table
from graphcut.inputs.tables.layout import find_layout
from graphcut.inputs.tables.reading import as_text, frame_table, is_parquet
from graphcut.inputs.vocabulary import names_edge_columns

# How each format begins, once blank lines and comments are passed.
_OPENINGS = {
    "graphml": r"<(?s:.*?)\bgraphml\b",
    "gexf": r"<(?s:.*?)\bgexf\b",
    "json": r'(\[\s*)?\{\s*"|\[\s*\[',
    "pajek": r"\*(vertices|network)\s",
    "dimacs": r"(c\b.*\n\s*)*+p[ \t]+[a-z]+[ \t]+\d+[ \t]+\d+\s",
    "gml": r"(\w+\s+(\"[^\"]*\"|[\d.]+)\s+)*+graph\s*\[",
}
_SUFFIXES = {
    **{f".{name}": name for name in FORMATS if name not in ("edgelist", "matrix")},
    **dict.fromkeys((".graph", ".chaco"), "metis"),
    **dict.fromkeys((".jsonl", ".ndjson", ".cyjs"), "json"),
    ".xml": "graphml",
}
_TEXT_OPTIONS = "separator", "header", "sheet"
# The options that mean something in each format. An edge list uses all.
_USED_OPTIONS = {
    **dict.fromkeys(("adjlist", "sif"), _TEXT_OPTIONS),
    **dict.fromkeys(("metis", "dimacs", "pajek"), ()),
    **dict.fromkeys(("gml", "graphml", "gexf"), ("weight",)),
    "json": ("weight", "source", "target"),
    "matrix": (*_TEXT_OPTIONS, "decimal"),
    "mtx": ("decimal",),
}
_FOREIGN_SUFFIX = re.compile(
    r"\.(dot|gv|dl|gdf|tgf|lgl|g?pickle|pkl|np[yz]|mat|rds|rdata|gephi|g6)"
)
_FOREIGN_OPENING = r"(strict\s+)?(di)?graph\s[^\n{]*\{\s|dl[\s,]+n\s*=|nodedef>|<(!doctype )?html"
_FOREIGN = (
    "graphcut does not read this format; save it as CSV, GraphML or one of the other --format"
)


@uses_polars
def file_edges(path: str, options: ReadOptions) -> Edges:
    if options.format is not None:
        require_choice("format", options.format, FORMATS)
    # Only the cells outlive `_parsed`, so the text is freed before the nodes are numbered.
    found = _parsed(open_sources(path, options.encoding), options)
    return found if isinstance(found, Edges) else _cell_edges(found, options)


def shard_table(sources: list[Source], options: ReadOptions) -> Table:
    """The rows of some or all shards of an edge list."""
    if (options.format or _format_of(sources[0])) not in (None, "edgelist"):
        raise sources[-1].error(
            "only edge lists can be shards of one graph; name one file, and read it without Dask"
        )
    return read_table(sources, options, names_edge_columns)


def _parsed(sources: list[Source], options: ReadOptions) -> Edges | Table:
    if len(sources) > 1:
        return shard_table(sources, options)
    kind = options.format or _format_of(sources[0])
    if kind not in READERS:
        return _parsed_rows(sources[0], kind, options)
    module, function = READERS[kind].split(":")
    reader = import_module(f"graphcut.inputs.formats.{module}")
    read: Callable[[Source, ReadOptions], Edges] = getattr(reader, function)
    _refuse_unused(sources[0].name, kind, options)
    return read(sources[0], options)


def _refuse_unused(name: str, kind: str, options: ReadOptions) -> None:
    used = _USED_OPTIONS[kind]
    if "weight" not in used and options.weight not in (AUTOMATIC, None):
        raise GraphcutError(f"{name}: {kind} files have no named weights; --weight takes only none")
    others = ("network", "source", "target", "decimal", *_TEXT_OPTIONS)
    options.refuse(name, f"{kind} files", *(option for option in others if option not in used))


@uses_polars
def frame_edges(frame: Any, options: ReadOptions) -> Edges:
    """A data frame of edges, or an adjacency matrix with the same names on both sides."""
    options.refuse_layout("as_graph", "a data frame", but=("format", "source", "target", "decimal"))
    weight = options.weight
    index = getattr(frame, "index", None)
    is_square = index is not None and index.is_unique and index.equals(frame.columns)
    if is_square and (len(frame) > 3 or list(frame) != list(range(len(frame)))):
        refuse_weight_name(weight)
        edges = matrix_edges(frame.to_numpy(), weighted=weight is not None)
        return replace(edges, names=object_array(list(frame)))
    return _cell_edges(frame_table(frame), options)


def _format_of(source: Source) -> str | None:
    """`None` stands for a table, whose kind shows only in its cells."""
    head = (source.text() if source.encoding else source.data)[: 2**16].decode(errors="replace")
    head = head.lstrip("\ufeff").replace("\r", "\n").lower()
    body = re.sub(r"\A(\s|[#%].*)*+", "", head)
    if re.match(r"\s*%+\s*matrixmarket", head) or source.suffix == ".mtx":
        # Network Repository has edge lists under this banner, without the line of sizes.
        return None if re.match(r"(\d+[ \t,]+\d+\s*\n){3}", body) else "mtx"
    if _FOREIGN_SUFFIX.fullmatch(source.suffix) or re.match(_FOREIGN_OPENING, body):
        raise source.error(_FOREIGN)
    if body.startswith("version https://git-lfs"):
        raise source.error("this is a Git LFS pointer, not the data; run git lfs pull")
    opened = (name for name, opening in _OPENINGS.items() if re.match(opening, body))
    return next(opened, _SUFFIXES.get(source.suffix))


def _parsed_rows(source: Source, kind: str | None, options: ReadOptions) -> Edges | Table:
    if is_parquet(source):
        if kind in ("adjlist", "sif"):
            raise source.error(f"a Parquet file is no {kind} file; leave out --format")
        return read_table([source], options, names_edge_columns)
    source, for_text = as_text(source, options)
    text = source.text()
    layout = find_layout(source, text, for_text, names_edge_columns)
    is_open = kind is None and options.source is None and options.target is None
    if is_open and len(set(map(len, layout.rows))) > 1 and is_metis(text):
        _refuse_unused(source.name, "metis", options)
        return read_metis(source, options)
    if kind in ("adjlist", "sif") or (is_open and adjacency.is_adjacency_list(layout)):
        _refuse_unused(source.name, kind or "adjlist", options)
        return adjacency.adjacency_list_edges(source, text, layout, skip=kind == "sif")
    return delimited_table(source, text, layout, options.decimal)


def _cell_edges(table: Table, options: ReadOptions) -> Edges:
    is_open = options.format is None and options.source is None and options.target is None
    if options.format == "matrix" or (is_open and adjacency.is_matrix(table)):
        _refuse_unused(table.name, "matrix", options)
        return adjacency.matrix_table_edges(table, options)
    if is_open and (packed := adjacency.packed_list_edges(table)):
        _refuse_unused(table.name, "adjlist", options)
        return packed
    return table_edges(table, options)
