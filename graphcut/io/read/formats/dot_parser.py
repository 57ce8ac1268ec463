"""A script that turns the DOT on standard input into JSON. It imports nothing of graphcut."""

import json
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from functools import partial
from typing import Any

_NODE, _EDGE = 1, 2


def main() -> None:
    from pygraphviz import graphviz

    try:
        graph = graphviz.agread(sys.stdin, None)
    except ValueError:
        sys.exit(1)  # the parser has printed the cause
    sys.stdout.write(json.dumps(_described(graphviz, graph)))


def _described(gv: Any, graph: Any) -> dict[str, Any]:
    nodes = list(_nodes(gv, graph))
    position = {int(node): at for at, node in enumerate(nodes)}
    edges: list[Any] = []
    ends: list[int] = []
    for at, node in enumerate(nodes):
        for edge in _walk(partial(gv.agfstout, graph, node), partial(gv.agnxtout, graph)):
            edges.append(edge)
            ends += at, position[int(gv.aghead(edge))]
    clusters, subgraphs = [""] * len(nodes), [graph]
    for parent in subgraphs:  # outer ones first, so that a node is left with its innermost
        for subgraph in _walk(partial(gv.agfstsubg, parent), gv.agnxtsubg):
            subgraphs.append(subgraph)
            if (name := _text(gv.agnameof(subgraph))).startswith("cluster"):
                for node in _nodes(gv, subgraph):
                    clusters[position[int(node)]] = name
    return {
        "directed": bool(gv.agisdirected(graph)),
        "nodes": [_text(gv.agnameof(node)) for node in nodes],
        "ends": ends,
        "node_values": {"cluster": clusters} | _values(gv, graph, _NODE, nodes),
        "edge_values": _values(gv, graph, _EDGE, edges),
    }


def _nodes(gv: Any, graph: Any) -> Iterator[Any]:
    return _walk(partial(gv.agfstnode, graph), partial(gv.agnxtnode, graph))


def _values(gv: Any, graph: Any, kind: int, items: list[Any]) -> dict[str, list[str]]:
    following = partial(gv.agnxtattr, graph, kind)
    return {
        _text(gv.agattrname(key)): [_text(gv.agxget(item, key)) for item in items]
        for key in _walk(partial(following, None), following)
    }


def _walk(first: Callable[[], Any], following: Callable[[Any], Any]) -> Iterator[Any]:
    with suppress(StopIteration):
        item = first()
        while item is not None:
            yield item
            item = following(item)


def _text(value: bytes | str | None) -> str:
    return value.decode() if isinstance(value, bytes) else value or ""


if __name__ == "__main__":
    main()
