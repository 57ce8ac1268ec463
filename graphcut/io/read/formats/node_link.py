"""Node-link JSON, as NetworkX, d3, Cytoscape, vis.js, graphology and VOSviewer write it."""

import json
import re
from collections.abc import Hashable
from typing import Any

import numpy as np

from graphcut._runtime import limits
from graphcut.io.read.edge_tables import conventions
from graphcut.io.read.edges import Edges
from graphcut.io.read.formats.choice import chosen_network
from graphcut.io.read.formats.records import Document, Record, named_by_labels
from graphcut.io.read.formats.two_modes import with_marked_sides
from graphcut.io.read.objects.networks import attribute_columns
from graphcut.io.read.options import ReadOptions
from graphcut.io.read.sides import two_mode
from graphcut.io.read.tables import Source
from graphcut.io.read.tables.table import listed

_OWN_KEYS = "nodes", "links", "edges"  # beside these, `graph` and `data` only describe the graph


def load_json(source: Source) -> Any:
    """The value in a JSON file, or the list of values in a JSON Lines file."""
    text = source.text().decode()
    try:
        if source.suffix in (".jsonl", ".ndjson"):
            text = "[" + re.sub(r"(?<=[\]}])(?=[ \t]*\n\s*\S)", ",", text) + "]"
        return json.loads(text)
    except RecursionError:
        raise source.error("its nesting is past the limit; check the file") from None
    except ValueError as error:
        problem = f"broken JSON ({getattr(error, 'msg', error)}); fix it, or pass --format"
        raise source.error(problem, getattr(error, "lineno", None)) from None


def node_name(source: Source, value: Any, depth: int = 0) -> Hashable:
    """JSON writes a tuple as a list, and d3 puts the whole node in place of its id."""
    if type(value) is int or (type(value) is str and value.isascii()):
        return value
    limits.require_within(depth, limits.MAX_NESTING, "levels", source.name)
    if isinstance(value, list):
        return tuple(node_name(source, item, depth + 1) for item in value)
    if isinstance(value, dict):
        return node_name(source, value.get("id", value.get("name")), depth + 1)
    if isinstance(value, str) and re.search("[\ud800-\udfff]", value):
        raise source.error(f"the name {value!r} holds half a character; fix it")
    return value  # type: ignore[no-any-return]


def read_node_link(source: Source, options: ReadOptions) -> Edges:
    content, settings = _unwrapped(source, load_json(source), options)
    document = Document(
        source, multigraph=settings.get("multigraph", settings.get("multi")) is True
    )
    nodes, links = _nodes_and_links(document, content)
    ends = _end_keys(source, links, options)
    for link in links:
        first, second = link.pop(ends[0], None), link.pop(ends[1], None)
        document.add_edge(node_name(source, first), node_name(source, second), link)
    key = _naming_key(nodes, by_number=all(type(end) is int for end in document.sources))
    for position, node in enumerate(nodes):
        document.add_node(node_name(source, node.pop(key, None)) if key else position, node)
    _resolve_ends(document, by_networkx="multigraph" in settings)
    _set_direction(document, settings)
    edges = document.edges(options, typed=True)
    if options.bipartite and not nodes:  # a mere table of edges
        return two_mode(edges)
    is_vosviewer = isinstance(content, dict) and {"items", "links"} <= content.keys()
    return with_marked_sides(named_by_labels(edges, "label") if is_vosviewer else edges, options)


def _unwrapped(source: Source, content: Any, options: ReadOptions) -> tuple[Any, Record]:
    """What holds the nodes and edges, and all that is said in and around it."""
    graphs = content.get("graphs") if isinstance(content, dict) else None  # JSON Graph Format
    if not (graphs and isinstance(graphs, list) and all(type(g) is dict for g in graphs)):
        graphs = [content]
    named = [graph if isinstance(graph, dict) else {} for graph in graphs]
    titles = [str(graph.get("id") or graph.get("label") or "")[:100] for graph in named]
    content = graphs[chosen_network(source, options, titles, may_add_up=False) or 0]
    settings: Record = {}
    for wrapper in ("network", "graph", "elements", "data", None):
        if not isinstance(content, dict):
            break
        settings |= {key.lower(): value for key, value in content.items()}
        inner = content.get(wrapper)
        parts = inner.values() if isinstance(inner, dict) else inner if type(inner) is list else ()
        # In a dict of neighbours, a node may be called `graph` or `data`. Its list is flat.
        is_nested = any(isinstance(part, dict | list) for part in parts)
        if is_nested and content.keys().isdisjoint(_OWN_KEYS):
            content = inner
    return content, settings | (own if type(own := settings.get("options")) is dict else {})


def _end_keys(source: Source, links: list[Record], options: ReadOptions) -> tuple[str, str]:
    keys = list(links[0]) if links else ["source", "target"]
    ends = [*conventions.named_ends(keys), ("source", "target")][0]
    ends = str(options.source or ends[0]), str(options.target or ends[1])
    if not set(ends) <= set(keys):
        raise source.error(f"its edges have {listed(keys)}; pass --source and --target")
    return ends


def _set_direction(document: Document, settings: Record) -> None:
    """An edge may differ from its graph by `directed`, or in graphology by `undirected`.

    To NetworkX, whose files say `multigraph`, these are attributes like any other.
    """
    is_graphology = "multi" in settings and settings.get("type") in ("directed", "mixed")
    document.directed = default = settings.get("directed") is True or is_graphology
    flag, arc = ("undirected", False) if is_graphology else ("directed", True)
    said = [link.get(flag) for link in document.links]
    if bool in set(map(type, said)) and "multigraph" not in settings:
        are_arcs = np.array([value is arc if type(value) is bool else default for value in said])
        document.directed, document.two_way = bool(are_arcs.any()), ~are_arcs


def _naming_key(nodes: list[Record], by_number: bool) -> str | None:
    """Where edges go by position, two nodes may share a name, which then names neither."""
    for key in ("id", "key", "name", "label"):
        if all(key in node for node in nodes):
            is_shared = len({str(node[key]) for node in nodes}) < len(nodes)
            if not (by_number and is_shared and isinstance(nodes[0][key], str)):
                return key
    return "id" if 0 < sum("id" in node for node in nodes) < len(nodes) else None


def _nodes_and_links(document: Document, content: Any) -> tuple[list[Record], list[Record]]:
    if isinstance(content, dict) and _is_columns(content):
        content = [
            dict(zip(content, row, strict=True)) for row in zip(*content.values(), strict=True)
        ]
    if isinstance(content, list):
        records = _records(document, content, ("source", "target", "weight"))
        is_node = [record.keys().isdisjoint(("source", "from")) for record in records]
        if all(is_node) or not all("id" in r for r, n in zip(records, is_node, strict=True) if n):
            return [], records
        nodes = [record for record, flag in zip(records, is_node, strict=True) if flag]
        return nodes, [record for record, flag in zip(records, is_node, strict=True) if not flag]
    parts = {key.lower(): value for key, value in content.items()} if type(content) is dict else {}
    links = parts.get("links", parts.get("edges"))
    items = parts.get("items", []) if links is not None else []
    nodes = _records(document, parts.get("nodes", parts.get("vertices", items)), ("id",))
    if links is None and not nodes and parts:  # each node with its neighbours
        nodes, parts["adjacency"] = [{"id": node} for node in content], list(content.values())
    if (
        links is None
        and isinstance(rows := parts.get("adjacency"), list)
        and len(rows) == len(nodes)
    ):
        links = [
            {**link, "source": node.get("id"), "target": link.pop("id", None), "id": None}
            for node, row in zip(nodes, rows, strict=True)
            for link in _records(document, row, ("id",))
        ]
    return nodes, _records(document, links, ("source", "target", "weight"))


def _is_columns(content: Record) -> bool:
    """A table of edges as one list per column."""
    lengths = {len(values) if isinstance(values, list) else 0 for values in content.values()}
    is_table = len(lengths) == 1 and 0 not in lengths and len(content) < min(lengths)
    return is_table and bool(conventions.named_ends(list(content)))


def _records(document: Document, items: Any, fields: tuple[str, ...]) -> list[Record]:
    """Items as flat dicts. A bare value or list fills `fields` in order."""
    if isinstance(items, dict) and all(isinstance(item, dict) for item in items.values()):
        items = [{"id": key, **item} for key, item in items.items()]
    if not isinstance(items, list):
        raise document.source.error(
            "it has no lists of 'nodes' and 'links'; save it as node-link JSON"
        )
    records = []
    for item in items:
        if not isinstance(item, dict):
            values = item if isinstance(item, list) and len(fields) > 1 else [item]
            if len(values) > len(fields):
                raise document.source.error(f"{str(item)[:60]} is no edge; save node-link JSON")
            item = dict(zip(fields, values, strict=False))
        for wrapper in ("data", "attributes", "metadata", "weight"):
            if isinstance(item.get(wrapper), dict):
                item = item.pop(wrapper) | item
        records.append(item)
    return records


def _resolve_ends(document: Document, by_networkx: bool) -> None:
    """Ends that are no ids may be ids as text ("7" for 7), another attribute, or positions.

    Where most ends are ids, all are; only NetworkX 1 wrote positions beside any ids.
    """
    ends, ids = {*document.sources, *document.targets}, document.ids
    if ends <= set(ids):
        return
    id_of = dict(zip(map(str, ids), ids, strict=True))
    lookups = [id_of]
    if by_networkx or 2 * sum(str(end) in id_of for end in ends) < len(ends):
        attributes = [values.tolist() for values in attribute_columns(document.nodes).values()]
        for aliases in (*attributes, range(len(ids))):
            lookups.append(dict(zip(map(str, aliases), ids, strict=True)))
    lookups = [lookup for lookup in lookups if len(lookup) == len(set(ids))]
    complete = (lookup for lookup in lookups if all(str(end) in lookup for end in ends))
    lookup = next(complete, id_of if len(id_of) == len(set(ids)) else {})
    document.sources = [lookup.get(str(end), end) for end in document.sources]
    document.targets = [lookup.get(str(end), end) for end in document.targets]
