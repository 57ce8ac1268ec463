"""Choose the writer by the file's extension."""

import os
import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from numpy.typing import NDArray

from graphcut._forks import uses_polars
from graphcut.errors import GraphcutError
from graphcut.graph import Graph
from graphcut.inputs import GraphLike, as_graph
from graphcut.outputs.files import PathLike, written_whole

TABLES = ("csv", "tsv", "txt", "parquet")
MARKUP = ("graphml", "gexf")
FORMATS = {
    "labels": (*TABLES, "json", "part", *MARKUP),
    "table": (*TABLES, "json"),
    "graph": (*TABLES, "edges", "json", *MARKUP, "graph", "metis", "mtx"),
}


def output_format(path: PathLike, content: str) -> str:
    """The extension, without `.gz` or the k of METIS's `.part.8`; CSV where there is none."""
    found = re.search(r"(?:\.(part)\.\d+|\.(\w+?))?(?:\.gz)?$", os.fspath(path).lower())
    kind = (found and (found[1] or found[2])) or "csv"
    if kind not in (choices := FORMATS[content]):
        raise GraphcutError(f"cannot write a .{kind} file; end {path} with .{', .'.join(choices)}")
    return kind


@uses_polars
def write_labels(
    graph: Graph,
    labels: NDArray[Any],
    path: PathLike,
    *,
    raw_names: bool = False,
) -> None:
    """Write each node's part: as a table, as a METIS partition, or on the graph itself.

    In CSV and TSV, a name that a spreadsheet would run as a formula gets an apostrophe before it,
    unless `raw_names` is set. The file that the graph was read from is never overwritten.
    """
    from graphcut.outputs import tables

    kind = output_format(path, "labels")
    if len(labels) != graph.n_nodes:
        raise GraphcutError(f"there are {len(labels):,} labels for {graph.n_nodes:,} nodes")
    if kind in MARKUP:
        attributes = _with_parts(graph.attributes, labels)
        write_graph(replace(graph, attributes=attributes), path)
        return
    columns = {"part": labels} if kind == "part" else {"node": graph.names, "part": labels}
    with written_whole(path, [graph.path]) as stream:
        tables.write_columns(columns, stream, kind, raw_names=raw_names)


@uses_polars
def write_graph(
    graph: GraphLike,
    path: PathLike,
    *,
    raw_names: bool = False,
) -> None:
    """Write a graph as an edge table, node-link JSON, GraphML, GEXF, METIS or Matrix Market.

    >>> import networkx as nx, graphcut, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     write_graph(nx.karate_club_graph(), f"{folder}/karate.gexf")
    ...     graphcut.read_graph(f"{folder}/karate.gexf")
    Graph(34 nodes, 78 edges)
    """
    from graphcut.outputs import documents, tables

    kind, graph = output_format(path, "graph"), as_graph(graph)
    with written_whole(path, [graph.path]) as stream:
        if kind in documents.WRITERS:
            stream.writelines(text.encode() for text in documents.WRITERS[kind](graph))
        elif kind in ("graph", "metis"):
            tables.write_metis(graph, stream)
        elif kind == "mtx":
            tables.write_matrix_market(graph, stream)
        else:
            tables.write_edges(graph, stream, kind, raw_names=raw_names)


def _with_parts(
    attributes: Mapping[str, NDArray[Any]], labels: NDArray[Any]
) -> dict[str, NDArray[Any]]:
    """The attributes with `part`; an earlier one of that name moves aside."""
    former = "part"
    while former in attributes:
        former = f"previous_{former}"
    kept = {former if name == "part" else name: values for name, values in attributes.items()}
    return {**kept, "part": labels}
