"""Every kind of input to a `Graph`."""

import os
import sys
from collections.abc import Hashable
from dataclasses import replace
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any, TypeAlias, cast

import numpy as np

from graphcut import adjacency
from graphcut._progress import announce, notebook_progress
from graphcut.errors import GraphcutError, require_choice
from graphcut.graph import Graph
from graphcut.inputs.edges import REPEATS, build_graph, counted
from graphcut.inputs.matrices import matrix_edges, ready_graph, refuse_weight_name
from graphcut.inputs.networks import network_edges

if TYPE_CHECKING:
    import networkx as nx
    import pandas as pd
    import polars as pl
    from numpy.typing import NDArray
    from scipy.sparse import sparray, spmatrix

PathLike: TypeAlias = str | os.PathLike[str]
GraphLike: TypeAlias = (
    "Graph | nx.Graph | sparray | spmatrix | NDArray[Any] | pd.DataFrame | pl.DataFrame | PathLike"
)


def as_graph(graph: GraphLike, *, weight: str | None = "weight", repeats: str = "merge") -> Graph:
    """Convert a NetworkX graph, a square matrix, a data frame of edges or a path to a `Graph`.

    `weight` names the edge attribute or column that holds the weights; `None` ignores weights.
    A matrix has no such names, and a `Graph` only the one that it was read with.
    Edges lose their direction. Without weights an edge is present or not, unless `repeats` is
    "sum", which counts its rows. With weights rows add up, except that input which mirrors every
    edge with an equal weight is one undirected listing. The input is never changed. The edges of
    a Dask data frame stay on the cluster of the current client.

    >>> import networkx as nx
    >>> as_graph(nx.karate_club_graph())
    Graph(34 nodes, 78 edges)
    """
    require_choice("repeats", repeats, REPEATS)
    if isinstance(graph, Graph):
        _require_read_with(graph, weight, repeats)
        return graph.without_weights() if weight is None else graph
    if isinstance(graph, str | os.PathLike):
        return read_graph(graph, weight=weight, repeats=repeats)
    if is_a(graph, "networkx", "Graph"):
        return build_graph(network_edges(graph, weight), repeats)
    if is_a(graph, "dask.dataframe", "DataFrame"):
        on_dask = resolve_name("graphcut.distributed.reading:frame_graph")
        return cast(Graph, on_dask(graph, weight, repeats))
    is_sparse = is_a(graph, "scipy.sparse", "sparray", "spmatrix")
    if is_sparse or isinstance(graph, np.ndarray):
        refuse_weight_name(weight)
    if is_sparse and (ready := ready_graph(graph, weighted=weight is not None)) is not None:
        return ready if repeats == ready.repeats else replace(ready, repeats=repeats)
    if isinstance(graph, np.ndarray) or is_sparse:
        edges = matrix_edges(graph, weighted=weight is not None)
    elif is_a(graph, "pandas", "DataFrame") or is_a(graph, "polars", "DataFrame"):
        from graphcut.inputs.files import frame_edges

        edges = frame_edges(graph, weight)
    else:
        raise GraphcutError(
            f"cannot make a graph of a {type(graph).__name__}; pass a NetworkX graph, a square "
            "NumPy or SciPy matrix, a data frame of edges or the path of a file"
        )
    return build_graph(edges, repeats)


def _require_read_with(graph: Graph, weight: str | None, repeats: str) -> None:
    """A `Graph` has one weight per edge, which was chosen when it was read."""
    if (
        weight not in ("weight", None)
        and str(weight).lower() != str(graph.weight_name or "").lower()
    ):
        keyword = f"weight={weight!r}"
    elif repeats not in ("merge", graph.repeats):
        keyword = f"repeats={repeats!r}"
    else:
        return
    origin = f" from {graph.weight_name!r}" if graph.weight_name and graph.is_weighted else ""
    raise GraphcutError(
        f"this Graph has its weights already{origin}; pass {keyword} where you make it, as in "
        f"read_graph(path, {keyword}) or as_graph(edges, {keyword})"
    )


def bare_graph(graph: GraphLike, weight: str | None) -> Graph:
    """`as_graph` for a caller that needs no attributes."""
    if is_a(graph, "networkx", "Graph"):
        return build_graph(network_edges(graph, weight, bare=True))
    return as_graph(graph, weight=weight)


@notebook_progress()
def read_graph(
    path: PathLike,
    *,
    weight: str | int | None = "weight",
    repeats: str = "merge",
    source: str | int | None = None,
    target: str | int | None = None,
    format: str | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
    sheet: str | None = None,
) -> Graph:
    """Read a graph from a file, an archive, a folder of shards, or standard input ("-").

    The format, the layout and the meaning of the columns are worked out from the file, and the
    graph's `notes` say what was understood. Where that is ambiguous, the error names the argument
    that settles it. `source`, `target` and `weight` take a column's name, or its number from 1;
    `weight=None` ignores weights. `repeats` is as in `as_graph`.

    >>> import pathlib, tempfile
    >>> with tempfile.TemporaryDirectory() as folder:
    ...     file = pathlib.Path(folder, "calls.csv")
    ...     _ = file.write_text("Year;From;To;Calls\\n2024;Ann;Bo;3\\n2024;Bo;Cy;1")
    ...     read_graph(file).notes
    ("ends from 'From' and 'To'", "weights from 'Calls'")
    """
    from graphcut.inputs.files import file_edges
    from graphcut.inputs.options import ReadOptions

    require_choice("repeats", repeats, REPEATS)
    if not isinstance(path, str | os.PathLike):
        raise GraphcutError(
            f"read_graph takes a path, not a {type(path).__name__}; pass the name of the file, "
            "or give a graph, matrix or data frame to as_graph"
        )
    options = ReadOptions(
        weight=weight,
        source=source,
        target=target,
        format=format,
        encoding=encoding,
        separator=separator,
        decimal=decimal,
        header=header,
        sheet=sheet,
    )
    announce("reading")
    graph = build_graph(file_edges(os.fspath(path), options), repeats)
    return replace(graph, path="-" if path == "-" else str(Path(path).expanduser().absolute()))


def read_labels(
    path: PathLike,
    graph: Graph,
    *,
    column: str | None = None,
    weights: bool = False,
    **options: Any,
) -> dict[Hashable, Any]:
    """A node-to-label dict from a table of nodes and labels, JSON, or one label per line.

    Names are matched with the nodes of `graph` as text. A name that matches none is kept, for the
    caller to judge; a node with an empty label is left out. `column` names the labels where the
    table has several candidates; with `weights`, one named for node weights is taken. `options`
    are `encoding`, `separator`, `header` and `sheet`.
    """
    from graphcut.inputs.labels import file_labels
    from graphcut.inputs.tables import TableOptions

    return file_labels(os.fspath(path), graph, column, TableOptions(**options), weights)


def largest_component(graph: GraphLike, *, weight: str | None = "weight") -> Graph:
    """The connected component with the most nodes; of equals, the one with the first node.

    >>> import networkx as nx
    >>> largest_component(nx.Graph(["ab", "cd", "de"])).nodes
    ['c', 'd', 'e']
    """
    whole = as_graph(graph, weight=weight)
    component, count = adjacency.components(whole.csr)
    if count <= 1:
        return whole
    keep = component == np.bincount(component).argmax()
    dropped = counted(whole.n_nodes - int(keep.sum()), "node")
    return whole.subgraph(keep, f"kept the largest of {count:,} components, without {dropped}")


def is_a(value: object, module: str, *classes: str) -> bool:
    """`isinstance` without the import: a library that is not loaded has made no objects."""
    library = sys.modules.get(module)
    return isinstance(value, tuple([getattr(library, name, ()) for name in classes]))
