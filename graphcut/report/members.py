"""The parts of a report, and the index behind its search for a node."""

import base64
import gzip
import json
from typing import Any, NamedTuple

import numpy as np
from matplotlib.colors import to_hex
from numpy.typing import NDArray

from graphcut.evaluation.validation.stability import Stability
from graphcut.graph import Graph
from graphcut.graph.naming import shown_ids, shown_names
from graphcut.plot.style import part_colours
from graphcut.results import tables
from graphcut.results.hubs import hubs
from graphcut.results.partition import Partition

MAX_PARTS = 100
# With the pictures and base64's overhead, this keeps a report under 5 MB.
MAX_INDEX_BYTES = 2_200_000


class Index(NamedTuple):
    packed: str  # JSON, through gzip and base64
    size: int


def part_rows(result: Partition, stability: Stability | None) -> list[dict[str, Any]]:
    """The figures, colour and best-linked members of each of the largest parts."""
    columns, top = tables.part_columns(result), hubs(result.graph, result.labels, 5)
    if stability is not None:
        columns["stability"] = stability.per_part
    names = shown_names(result.graph)
    shown = np.argsort(-result.sizes, kind="stable")[:MAX_PARTS]
    return [
        {name: values[part].item() for name, values in columns.items()}
        | {"colour": to_hex(tuple(colour)), "hubs": names[top[part]].tolist()}
        for part, colour in zip(shown, part_colours(result)[shown], strict=True)
    ]


def node_index(result: Partition, stability: Stability | None) -> Index:
    """Each node's name, part and stability. Where that is too much, the best-linked nodes'."""
    ranking, count = np.argsort(-result.graph.degrees, kind="stable"), result.graph.n_nodes
    texts = _search_texts(result.graph)
    while True:
        kept = np.sort(ranking[:count])
        columns = {
            "names": texts[kept].tolist(),
            "parts": result.numbers[result.labels[kept]].tolist(),
            "stability": stability and np.rint(100 * stability.per_node[kept]).astype(int).tolist(),
        }
        packed = gzip.compress(json.dumps(columns, separators=(",", ":")).encode(), 5, mtime=0)
        if len(packed) <= MAX_INDEX_BYTES:
            return Index(base64.b64encode(packed).decode(), count)
        count = int(0.9 * count * MAX_INDEX_BYTES / len(packed))


def _search_texts(graph: Graph) -> NDArray[Any]:
    """A label is followed by its id, since labels may repeat and either may be searched for."""
    names, ids = (map(str, shown(graph).tolist()) for shown in (shown_names, shown_ids))
    pairs = zip(names, ids, strict=True)
    return np.array([name if name == at else f"{name} · {at}" for name, at in pairs], object)
