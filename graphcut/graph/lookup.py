"""Find the nodes that a user names, and suggest near names for those that the graph lacks."""

import re
from collections.abc import Hashable, Iterable
from difflib import get_close_matches
from itertools import islice
from typing import Any

import numpy as np

from graphcut._text.summary import first_names
from graphcut.errors import GraphcutError
from graphcut.graph import Graph
from graphcut.graph.naming import own_ids, shown_ids, shown_names, spelling

_MOST_COMPARED = 20_000  # difflib takes a second for about five times as many names


def positions_of(graph: Graph, nodes: Any) -> list[int]:
    """Of one node or of several, without repeats."""
    is_one = isinstance(nodes, str | bytes) or not np.iterable(nodes) or _has(graph, nodes)
    names = [nodes] if is_one else list(nodes)
    for name in names:
        if not _has(graph, name):
            raise _unknown(graph, name)
    return [*dict.fromkeys(map(graph.positions.__getitem__, names))]


def nodes_spelled(graph: Graph, texts: Iterable[str]) -> list[Hashable]:
    """The node that each text stands for: by its id, as `id (kind)`, or else by its label."""
    return [_node_spelled(graph, text) for text in texts]


def _node_spelled(graph: Graph, text: str) -> Hashable:
    for name in text, int(text) if re.fullmatch(r"\d{1,19}", text) else text:
        if name in graph.positions:  # the usual case needs no pass over the names
            return name
    wanted = spelling(text)
    for naming in own_ids, shown_ids, shown_names:
        found = [at for at, name in enumerate(naming(graph).tolist()) if spelling(name) == wanted]
        if len(found) > 1:
            ids = first_names(shown_ids(graph)[found[:5]].tolist(), len(found))
            raise GraphcutError(f"{text!r} fits {len(found):,} nodes; name one of: {ids}")
        if found:
            return graph.nodes[found[0]]
    raise _unknown(graph, text)


def _has(graph: Graph, name: Any) -> bool:
    try:
        return name in graph.positions
    except TypeError:  # it cannot be hashed
        return False


def _unknown(graph: Graph, name: object) -> GraphcutError:
    nodes, wanted = graph.nodes, spelling(name).casefold()
    known: dict[str, list[int]] = {}
    labelled = [] if graph.label_name is None else [shown_names(graph)]
    for names in own_ids(graph), *labelled:
        for position, text in enumerate(map(str, names.tolist())):
            known.setdefault(text.casefold(), []).append(position)
    is_large = len(known) > _MOST_COMPARED
    compared = islice((at for at in known if not is_large or at[:2] == wanted[:2]), _MOST_COMPARED)
    close = [wanted] if wanted in known else get_close_matches(wanted, [*compared])
    close = close or [*islice((text for text in known if wanted and wanted in text), 3)]
    near = [*dict.fromkeys(position for text in close for position in known[text])][:3]
    shown = [
        repr(nodes[at]) + "".join(f" ({labels[at]})" for labels in labelled)
        for at in near or range(min(3, len(nodes)))
    ]
    advice = (
        f"did you mean {' or '.join(shown)}?" if near else f"its nodes include {', '.join(shown)}"
    )
    return GraphcutError(f"the graph has no node {name!r}; {advice if shown else 'it is empty'}")
