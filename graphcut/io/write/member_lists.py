"""One group per line, as in SNAP's `.cmty` files."""

import re
from collections.abc import Hashable, Iterable

from graphcut.errors import GraphcutError
from graphcut.graph import Graph
from graphcut.io.write.documents import node_texts
from graphcut.io.write.files import PathLike, written_whole

_PLAIN = re.compile(r"-?\w[\w.-]*")


def write_member_lists(graph: Graph, groups: Iterable[list[Hashable]], path: PathLike) -> None:
    """Tabs part the names. One that a reader could split, or take for a comment, is quoted."""
    cells = dict(zip(graph.nodes, map(_cell, node_texts(graph.nodes)), strict=True))
    with written_whole(path, [graph.path]) as stream:
        stream.writelines(("\t".join(map(cells.__getitem__, at)) + "\n").encode() for at in groups)


def _cell(name: str) -> str:
    if "\n" in name or "\r" in name:
        raise GraphcutError(f"node {name!r} has a line break, which .cmty cannot hold; write .csv")
    return name if _PLAIN.fullmatch(name) else '"{}"'.format(name.replace('"', '""'))
