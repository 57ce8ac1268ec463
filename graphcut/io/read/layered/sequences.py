"""Several graphs as layers, with their nodes matched by name."""

import os
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import chain
from numbers import Number
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphcut._kernels.csr import Indices
from graphcut._runtime import limits
from graphcut._text.summary import Caveat
from graphcut.errors import GraphcutError
from graphcut.graph import SIDE, Graph
from graphcut.graph.naming import has_paired_names, own_ids
from graphcut.io.read.edges import Edges, Layering, object_array
from graphcut.io.read.graphs import as_graph
from graphcut.io.read.layered.split import Split
from graphcut.io.read.options import ReadOptions
from graphcut.io.read.sides import UNNAMED, between_sides

_MOST_CAVEATS = 3
_NO_ROWS = np.empty(0, np.uint32)


def sequence_edges(given: Iterable[Any], split: Split, options: ReadOptions) -> Edges:
    """The rows of a list of graphs, or of a dict from title to graph."""
    graphs: list[Graph] = []
    for title, item in given.items() if isinstance(given, Mapping) else enumerate(given):
        if _is_part_of_a_graph(item):
            raise GraphcutError(f"{item!r:.60} is no graph; {split.way_out}")
        for name, value in (split.keyword, split.column), ("window", split.window):
            if value is not None:
                raise GraphcutError(
                    f"each of these graphs is a {split.noun}, so {name}= does not apply; leave it "
                    "out, or pass one table"
                )
        limits.require_within(len(graphs) + 1, limits.MAX_LAYERS, f"{split.noun}s", "the input")
        graphs.append(_converted(item, f"{split.noun} {title!r}", options))
    if not graphs:
        raise GraphcutError(f"there is no {split.noun}; {split.way_out}")
    titles = object_array([*given]) if isinstance(given, Mapping) else np.arange(len(graphs))
    return side_by_side(graphs, titles, split.noun)


def _is_part_of_a_graph(item: Any) -> bool:
    """Whether it is an edge, a row of a matrix, a node or a weight."""
    if isinstance(item, tuple) and len(item) in (2, 3):
        return True
    if isinstance(item, list | tuple | np.ndarray) and len(item):
        return isinstance(item[0], str | Number)
    return isinstance(item, Number)


def _converted(item: Any, where: str, options: ReadOptions) -> Graph:
    """A node table is joined later, since it would put all its nodes into each layer."""
    if isinstance(options.nodes, str | os.PathLike) and not isinstance(item, str | os.PathLike):
        options = replace(options, encoding=None)
    if options.nodes is not None:
        options = replace(options, nodes="none")
    try:
        return as_graph(item, **vars(options))
    except GraphcutError as error:
        error.args = (f"{where}: {error}",)
        raise


def side_by_side(graphs: Sequence[Graph], titles: NDArray[Any], noun: str) -> Edges:
    places = [f"{noun} {title!r}" for title in titles.tolist()]
    notes = _notes(graphs, places)
    if any(graph.bipartite for graph in graphs):
        edges, members = _two_mode_nodes(graphs, places, notes)
    else:
        names, members = _matched([graph.names for graph in graphs], notes)
        edges = Edges(names, _NO_ROWS, _NO_ROWS)
    edges.attributes = _attributes(graphs, members, len(edges.names)) | dict(edges.attributes)
    edges.joined_names = tuple(dict.fromkeys(chain(*(graph.joined_names for graph in graphs))))
    for field in "label_name", "weight_name":
        setattr(edges, field, next(filter(None, (getattr(graph, field) for graph in graphs)), None))

    edges.directed = any(graph.directed for graph in graphs)
    if edges.directed and any(graph.n_half_edges and not graph.directed for graph in graphs):
        notes.append(f"an edge of an undirected {noun} is an arc each way")
    rows = [_rows(*layer, edges.directed) for layer in zip(graphs, members, strict=True)]
    edges.sources, edges.targets, weights = map(np.concatenate, zip(*rows, strict=True))
    edges.weights = weights if (weights != 1).any() else None
    of_row = np.arange(len(graphs), dtype=np.uint32).repeat([len(ends) for ends, _, _ in rows])
    edges.notes, edges.layering = notes, Layering(of_row, titles, members)
    return edges


def _rows(graph: Graph, members: Indices, as_arcs: bool) -> tuple[NDArray[Any], ...]:
    if as_arcs and not graph.directed:
        graph = replace(graph, arcs=graph.csr)
    sources, targets, weights = graph.edge_arrays()
    return members[sources], members[targets], weights


def _notes(graphs: Sequence[Graph], places: list[str]) -> list[str]:
    """What holds for all graphs, and the first caveats that hold for some."""
    shared = [note for note in graphs[0].notes if all(note in graph.notes for graph in graphs)]
    caveats = [
        Caveat(f"{place}: {note}")
        for graph, place in zip(graphs, places, strict=True)
        for note in graph.notes
        if isinstance(note, Caveat) and note not in shared
    ]
    return [*shared, *caveats[:_MOST_CAVEATS]]


def _matched(layers: list[NDArray[Any]], notes: list[str]) -> tuple[NDArray[Any], list[Indices]]:
    """All names, and the positions of each layer's.

    They are in the first layer's order if that has them all, and else sorted if they can be.
    """
    names = list(dict.fromkeys(chain.from_iterable(ids.tolist() for ids in layers)))
    texts = {name for name in names if isinstance(name, str)}
    twins = (
        [name for name in names if isinstance(name, Number) and str(name) in texts] if texts else []
    )
    if twins:
        spelt = [
            [str(at) if isinstance(at, Number) else at for at in ids.tolist()] for ids in layers
        ]
        both = f"ids such as {twins[0]} and {str(twins[0])!r}"
        if all(len(set(ids)) == len(ids) for ids in spelt):
            notes.append(f"{both} are one node, so all numbers became text")
            return _matched(list(map(object_array, spelt)), notes)
        notes.append(Caveat(f"{both} are two nodes, since one graph has such a pair"))
    if len(names) > len(layers[0]):
        with suppress(TypeError):
            names = sorted(names)
    position = dict(zip(names, range(len(names)), strict=True)).__getitem__
    members = [np.fromiter(map(position, ids.tolist()), np.uint32, len(ids)) for ids in layers]
    return object_array(names).astype(_shared_type(layers), copy=False), members


def _shared_type(arrays: Iterable[NDArray[Any]]) -> Any:
    types = {array.dtype for array in arrays if len(array)}
    return types.pop() if len(types) == 1 else object


def _two_mode_nodes(
    graphs: Sequence[Graph], places: list[str], notes: list[str]
) -> tuple[Edges, list[Indices]]:
    """Each side is matched by its own ids, whether or not a layer pairs them with their kind."""
    kinds = next((graph.kinds for graph in graphs if graph.kinds not in (None, UNNAMED)), None)
    kinds, are_second = kinds or UNNAMED, []
    for graph, place in zip(graphs, places, strict=True):
        if graph.n_nodes and not graph.bipartite:
            raise GraphcutError(
                f"{place} has one kind of node, and others have two; pass bipartite=True or "
                "bipartite=False to read them all alike"
            )
        sides = graph.attributes.get(SIDE, _NO_ROWS)
        are_second.append(sides == (0 if graph.kinds == kinds[::-1] else 1))
    layers = list(zip(map(own_ids, graphs), are_second, strict=True))
    first, among_first = _matched([ids[~is_second] for ids, is_second in layers], notes)
    second, among_second = _matched([ids[is_second] for ids, is_second in layers], notes)
    edges, members = between_sides(first, second, _NO_ROWS, _NO_ROWS, kinds), []
    for is_second, firsts, seconds in zip(are_second, among_first, among_second, strict=True):
        members.append(positions := np.empty(len(is_second), np.uint32))
        positions[~is_second], positions[is_second] = firsts, seconds + len(first)
    if has_paired_names(edges) and not any(map(has_paired_names, graphs)):
        notes.append(Caveat("an id that changes sides between the graphs is two nodes"))
    return edges, members


def _attributes(
    graphs: Sequence[Graph], members: list[Indices], count: int
) -> dict[Any, NDArray[Any]]:
    """A node has each attribute from the last layer that gives it one."""
    pieces: dict[Any, list[tuple[Indices, NDArray[Any]]]] = {}
    for graph, positions in zip(graphs, members, strict=True):
        for name, values in graph.attributes.items():
            pieces.setdefault(name, []).append((positions, values))
    attributes = {}
    for name, found in pieces.items():
        merged, is_filled = np.full(count, None), np.zeros(count, bool)
        for positions, values in found:
            is_given = np.array([value is not None for value in values.tolist()], bool)
            merged[positions[is_given]], is_filled[positions[is_given]] = values[is_given], True
        kind = _shared_type(values for _, values in found) if is_filled.all() else object
        attributes[name] = merged.astype(kind, copy=False)
    return attributes
