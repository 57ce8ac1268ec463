"""Pajek networks and projects. NetworkX's reader lacks `*Edgeslist` and unlisted vertices."""

import re
from dataclasses import dataclass, field
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from graphcut._kernels.csr import Flags, Floats, Indices
from graphcut.graph import SIDE
from graphcut.io.read.edges import Edges, object_array
from graphcut.io.read.formats.choice import chosen_network
from graphcut.io.read.formats.mixed import mixed_graph
from graphcut.io.read.formats.numbered import NumberRows, declared_nodes, number_rows
from graphcut.io.read.formats.records import named_by_labels
from graphcut.io.read.options import ReadOptions
from graphcut.io.read.sides import UNNAMED
from graphcut.io.read.tables import Source
from graphcut.objectives import integers_if_whole

_LINKS = "arcs", "edges", "arcslist", "edgeslist", "matrix"
_VECTORS = "partition", "vector", "permutation"
_ALL_RELATIONS = -1
_HEADING = re.compile(r"\*\s*([a-zA-Z]*)\s*(?::\s*(\d{1,9}))?\s*(.*)")
_VERTEX = re.compile(r'\S+\s*(?:"((?:[^"]|"")*)"(?!\S)|(\S*))\s*(\S*)\s*(\S*)')
# What may stand in place of a weight: a parameter of the drawing, as in `c Blue`, or times.
_STYLE = re.compile(r"(?i)[acklpsw]|[ahk][12]|ap|l[acpr]|lphi|fo[sn]t?|\[.*")


class _Section(NamedTuple):
    kind: str
    relation: int
    title: str
    heading: NumberRows
    rows: NumberRows


class _Links(NamedTuple):
    sources: Indices
    targets: Indices
    weights: Floats  # NaN where none is given
    are_arcs: Flags


@dataclass
class _Network:
    title: str
    vertices: _Section
    links: list[_Section] = field(default_factory=list)
    relations: dict[int, str] = field(default_factory=dict)  # the titles, by number


def read_pajek(source: Source, options: ReadOptions) -> Edges:
    networks, vectors = _project(source)
    network, sections = _chosen(source, networks, options)
    vertices = network.vertices
    if not (sizes := re.match(r"([0-9]{1,18})(?:\s+([0-9]{1,18}))?(?!\S)", vertices.title)):
        raise vertices.heading.error(0, "it should count the vertices, as in '*Vertices 34'")
    count, first_mode = int(sizes[1]), int(sizes[2] or 0)
    vertices.heading.refuse(np.array([first_mode > count]), "has a mode larger than the network")
    first_mode *= first_mode < count
    names, attributes = declared_nodes(source, count), _vertex_attributes(vertices.rows, count)
    for title, rows in vectors.items():
        if len(rows) == count:
            attributes[title] = integers_if_whole(rows.numbers(rows.firsts))

    links = [_links(section, count, first_mode, options) for section in sections]
    none = _Links(np.empty(0, np.uint32), np.empty(0, np.uint32), np.empty(0), np.empty(0, bool))
    sources, targets, weights, are_arcs = map(np.concatenate, zip(none, *links, strict=True))
    edges = Edges(names, sources, targets, attributes=attributes, notes=source.notes)
    if first_mode:
        attributes[SIDE], edges.kinds = (names > first_mode).astype(np.int64), UNNAMED
    if options.weight is not None and not np.isnan(weights).all():
        edges.weights = np.nan_to_num(weights, nan=1)
        edges.notes.append("weights from column 3")
    edges = mixed_graph(edges, ~are_arcs, options) if are_arcs.any() else edges
    return named_by_labels(edges, "label")


def _project(source: Source) -> tuple[list[_Network], dict[str, NumberRows]]:
    """The networks, and the partitions and vectors. Text before the first heading is a title."""
    rows = number_rows(source, source.text()).filled()
    networks: list[_Network] = []
    vectors: dict[str, NumberRows] = {}
    holder, name = "network", ""
    for start, end in pairwise([*np.flatnonzero(rows.initials() == ord("*")), len(rows)]):
        heading, body = rows[start : start + 1], rows[start + 1 : end]
        kind, relation, title = _HEADING.findall(heading.lines()[0])[0]
        kind, title = kind.lower(), title.strip('"')
        section = _Section(kind, int(relation or 0), title, heading, body)
        if kind in ("network", *_VECTORS, "cluster", "hierarchy"):
            holder, name = kind, title
        elif kind == "vertices" and holder == "network":
            networks.append(_Network(name, section))
            name = ""
        elif kind == "vertices" and holder in _VECTORS:
            vectors[name or holder] = body
            holder, name = "network", ""
        elif kind in _LINKS and networks:
            _add_links(networks[-1], section)
        elif holder not in ("cluster", "hierarchy") and kind != "end":
            raise heading.error(0, f"cannot read *{kind} here; save the network by itself")
    if not networks:
        raise source.error("a Pajek network has a line such as '*Vertices 34'; pass --format")
    return networks, vectors


def _add_links(network: _Network, section: _Section) -> None:
    """A row that starts like `2: 1 3` belongs to the relation 2, whatever its section's is."""
    rows, titles = section.rows, network.relations
    if section.relation and section.title:
        titles[section.relation] = section.title
    is_prefixed = np.isnan(rows.values[rows.firsts])
    if not is_prefixed.any():
        network.links += [section] * bool(len(rows))
        return
    relations = np.full(len(rows), section.relation)
    words = rows.words(rows.firsts[is_prefixed])
    relations[is_prefixed] = [int(w[:-1]) if re.fullmatch("[0-9]{1,9}:", w) else -1 for w in words]
    rows = rows.without_first(is_prefixed & (relations >= 0))
    relations[relations < 0] = section.relation
    for relation in np.unique(relations).tolist():
        network.links.append(section._replace(relation=relation, rows=rows[relations == relation]))


def _chosen(
    source: Source, networks: list[_Network], options: ReadOptions
) -> tuple[_Network, list[_Section]]:
    titles, choices = [], []
    for number, network in enumerate(networks, 1):
        relations = sorted({section.relation for section in network.links})
        if len(networks) > 1 or len(relations) < 2:
            title = network.title or "".join(network.relations.values()) * (len(networks) == 1)
            titles.append(title)
            choices.append((network, _ALL_RELATIONS))
        for relation in relations * (len(relations) > 1):
            prefix = f"{network.title or number}: " * (len(networks) > 1)
            titles.append(prefix + network.relations.get(relation, str(relation)))
            choices.append((network, relation))
    # Networks number their vertices each in its own way, so only relations can be added up.
    choice = chosen_network(source, options, titles, may_add_up=len(networks) == 1)
    network, relation = (networks[0], _ALL_RELATIONS) if choice is None else choices[choice]
    return network, [s for s in network.links if relation in (_ALL_RELATIONS, s.relation)]


def _vertex_attributes(rows: NumberRows, count: int) -> dict[str, np.ndarray]:
    listed, attributes = rows.positions(rows.firsts, count), {}
    found = [_VERTEX.findall(line)[0] for line in rows.lines()]
    unclosed = np.array([bare.count('"') == 1 and bare[0] == '"' for _, bare, *_ in found], bool)
    rows.refuse(unclosed, "opens a quote that it never closes; fix that line")
    columns = {
        "label": [quoted.replace('""', '"') or bare or None for quoted, bare, _, _ in found],
        "x": [_coordinate(x) for _, _, x, _ in found],
        "y": [_coordinate(y) for _, _, _, y in found],
    }
    for name, values in columns.items():
        if values.count(None) < len(values):
            attributes[name] = np.full(count, None)
            attributes[name][listed] = object_array(values)
    return attributes


def _coordinate(word: str) -> float | None:
    try:
        return float(word) if word else None
    except ValueError:
        return None


def _links(section: _Section, count: int, first_mode: int, options: ReadOptions) -> _Links:
    rows, are_arcs = section.rows, not section.kind.startswith("edges")
    if section.kind == "matrix":
        cells, width = rows.cells()[1], count - first_mode
        if len(cells) != (first_mode or count) * width:
            raise section.heading.error(
                0, "this *Matrix does not fit the *Vertices; is it cut short?"
            )
        values = rows.numbers(cells)
        filled = np.flatnonzero(values)
        sources, targets = np.array(np.divmod(filled, width), np.uint32)
        weights = values[filled] if (values[filled] != 1).any() else np.full(len(filled), np.nan)
        flags = np.full(len(filled), not first_mode)
        return _Links(sources, targets + np.uint32(first_mode), weights, flags)
    is_list = section.kind.endswith("list")
    rows.refuse(rows.lengths() < 2 - is_list, "lacks an end; fix that line")
    owners, cells = rows.without_first(1).cells() if is_list else (slice(None), rows.firsts + 1)
    sources, targets = rows.positions(rows.firsts, count)[owners], rows.positions(cells, count)
    if first_mode and options.bipartite is not False:
        is_inside = np.zeros(len(rows), bool)
        is_inside[
            np.arange(len(rows))[owners][(sources < first_mode) == (targets < first_mode)]
        ] = True
        rows.refuse(is_inside, "joins two vertices of one mode; fix it, or pass --no-bipartite")
    weights = np.full(len(sources), np.nan)
    if not is_list and options.weight is not None:
        is_given, cells = rows.lengths() > 2, rows.firsts + 2
        if len(unread := np.flatnonzero(is_given)[np.isnan(rows.values[cells[is_given]])]):
            is_given[unread] = [not _STYLE.fullmatch(word) for word in rows.words(cells[unread])]
        weights[is_given] = rows.numbers(cells[is_given])
    return _Links(sources, targets, weights, np.full(len(sources), are_arcs))
