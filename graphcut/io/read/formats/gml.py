"""GML. NetworkX's reader refuses repeated edges, repeated labels and any text beyond ASCII."""

import numpy as np

from graphcut._kernels.csr import Indices
from graphcut.io.read.edges import Edges
from graphcut.io.read.formats.choice import chosen_network
from graphcut.io.read.formats.columns import Column, TextColumn
from graphcut.io.read.formats.records import named_by_labels
from graphcut.io.read.formats.tree import DOCUMENT, Children, Fields, Tree, unescaped
from graphcut.io.read.formats.two_modes import with_marked_sides
from graphcut.io.read.options import ReadOptions
from graphcut.io.read.tables import Source


def read_gml(source: Source, options: ReadOptions) -> Edges:
    tree = Tree(source, "GML", _values)
    graphs = _in_any_case(tree.fields(DOCUMENT), "graph").entries
    if not len(graphs):
        raise source.error("a GML file holds a 'graph [ … ]'; fix it, or pass --format")
    fields = tree.fields(graphs)
    names, labels = (tree.spread(fields[key], len(graphs)) for key in ("@name", "@label"))
    titles = [str(name or label) for name, label in zip(names, labels, strict=True)]
    # Ids are a graph's own, so several graphs cannot be added up.
    if len(graphs) > 1 or options.network is not None:
        fields = tree.fields(
            graphs[[chosen_network(source, options, titles, may_add_up=False) or 0]]
        )
    nodes, edges = (_in_any_case(fields, key).entries for key in ("node", "edge"))
    described, of_nodes, of_edges = tree.description(nodes, edges)
    described.node_columns = _columns(tree, of_nodes, np.arange(len(nodes), dtype=np.uint32))
    described.edge_columns = _columns(tree, of_edges, np.arange(len(edges), dtype=np.uint32))
    described.directed, described.multigraph = (
        tree.spread(_in_any_case(fields, key), 1)[0] in (1, "1", "true", "True")
        for key in ("@directed", "@multigraph")
    )
    return with_marked_sides(named_by_labels(described.edges(options), "label", "name"), options)


def _in_any_case(fields: Fields, key: str) -> Children:
    found = [children for name, children in fields.items() if name.lower() == key] or [Children()]
    return found[0] if len(found) == 1 else Children(*np.sort(np.concatenate(found, axis=1)))


def _columns(tree: Tree, fields: Fields, owners: Indices) -> list[Column]:
    """`graphics [ x 1 ]` becomes the attribute `x`, unless the record has its own."""
    inner: list[Column] = []
    own: list[Column] = []
    for name, (rows, entries) in fields.items():
        if name.startswith("@"):
            own.append(TextColumn(name[1:], owners[rows], tree.raw_texts(entries), _values))
        else:
            inner = _columns(tree, tree.fields(entries), owners[rows]) + inner
    return inner + own


def _values(raw: bytes) -> list[str | int | float]:
    return list(map(_value, raw.decode().split("\0")[:-1]))


def _value(token: str) -> str | int | float:
    if token[0] == '"':
        return unescaped(token[1:-1])
    try:
        return int(token) if token.lstrip("+-").isdecimal() else float(token)
    except ValueError:
        return token
