"""GraphML. NetworkX's reader expands entities, and refuses mixed graphs."""

import re

import numpy as np

from graphcut._kernels.csr import Flags, Indices
from graphcut.io.read.edges import Edges
from graphcut.io.read.formats import markup
from graphcut.io.read.formats.choice import chosen_network
from graphcut.io.read.formats.columns import Column
from graphcut.io.read.formats.markup import Key
from graphcut.io.read.formats.records import named_by_labels
from graphcut.io.read.formats.side_ids import with_ids_typed_by_side
from graphcut.io.read.formats.tree import Children, Fields, Tree
from graphcut.io.read.formats.two_modes import with_marked_sides
from graphcut.io.read.options import ReadOptions
from graphcut.io.read.tables import Source

_GENERATED_ID = re.compile(r"n\d+(::n\d+)*")
_BOOLEANS = {"true": True, "1": True, "false": False, "0": False}


def read_graphml(source: Source, options: ReadOptions) -> Edges:
    tree, top = markup.xml_tree(source, "graphml")
    graphs = top["graph"].entries
    if not len(graphs):
        raise source.error("it holds no <graph>; check the file")
    titles, defaults, _ = zip(
        *markup.attribute_rows(tree, graphs, "id", "edgedefault"), strict=True
    )
    choice = chosen_network(source, options, titles)
    span = (0, None) if choice is None else [*graphs.tolist(), None][choice : choice + 2]
    for hyperedge in tree.named("hyperedge", *span)[:1]:
        raise tree.error(hyperedge, "it has hyperedges; save it with an edge for each pair")
    nodes, edges = tree.named("node", *span), tree.named("edge", *span)
    described, of_nodes, of_edges = tree.description(nodes, edges)
    keys = markup.attribute_rows(tree, tree.named("key"), "id", "for", "attr.name", "attr.type")
    described.node_columns = _drawn_labels(tree, nodes) + _data(tree, keys, "node", nodes, of_nodes)
    described.edge_columns = _data(tree, keys, "edge", edges, of_edges)
    are_arcs = markup.with_flags(tree, _default_arcs(tree, edges), of_edges["@directed"], _BOOLEANS)
    described.directed = bool(are_arcs.any()) if len(edges) else defaults[choice or 0] == "directed"
    described.two_way, described.may_repeat_nodes = ~are_arcs, choice is None

    found = described.edges(options)
    is_labelled = not found.attributes.keys().isdisjoint(("name", "label"))
    is_labelled &= not markup.is_ours(tree, top["desc"])
    if is_labelled and all(map(_GENERATED_ID.fullmatch, map(str, found.names.tolist()))):
        found = named_by_labels(found, "name", "label")
    return with_ids_typed_by_side(with_marked_sides(found, options))


def _data(
    tree: Tree, declared: list[tuple[str, ...]], kind: str, owners: Indices, fields: Fields
) -> list[Column]:
    keys = {
        key: Key(name or key, *rest)  # type: ignore[arg-type]
        for key, domain, name, *rest in declared
        if domain in (kind, "all", "")
    }
    rows, data = fields["data"]
    keyed, ids = tree.fields(data)["@key"] if len(data) else Children()
    values = Children(rows[keyed], data[keyed])
    return markup.default_columns(keys, len(owners)) + markup.keyed_columns(tree, keys, ids, values)


def _default_arcs(tree: Tree, edges: Indices) -> Flags:
    """Whether each edge's graph is directed. A nested one may leave that to its outer one."""
    graphs, parents = tree.named("graph"), tree.tape.parents
    is_directed = np.zeros(len(parents), bool)
    defaults = tree.spread(tree.fields(graphs)["@edgedefault"], len(graphs))
    for graph, default in zip(graphs.tolist(), defaults, strict=True):
        inherited = is_directed[parents[parents[graph]]]
        is_directed[graph] = default.lower() == "directed" if default else inherited
    return is_directed[parents[edges]]


def _drawn_labels(tree: Tree, nodes: Indices) -> list[Column]:
    """The first text that yEd draws on each node."""
    labels = tree.named("NodeLabel")
    if not (len(labels) and len(nodes)):
        return []
    owners = labels = tree.filled(Children(labels, labels)).entries
    while (is_inner := (owners > 0) & ~np.isin(owners, nodes)).any():
        owners = np.where(is_inner, tree.tape.parents[owners], owners)
    rows, firsts = np.unique(nodes.searchsorted(owners[owners > 0]), return_index=True)
    return markup.text_column(
        tree, Key("label"), Children(rows.astype(np.uint32), labels[owners > 0][firsts])
    )
