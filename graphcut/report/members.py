"""The parts of a report, and the index behind its search for a node."""

import base64
import gzip
import json
from typing import Any, NamedTuple

import numpy as np
from matplotlib.colors import to_hex

from graphcut import tables
from graphcut.plot.style import part_colours
from graphcut.result import Partition
from graphcut.trust.repeats import Stability

MAX_PARTS = 100
# With the pictures and base64's overhead, this keeps a report under 5 MB.
MAX_INDEX_BYTES = 2_200_000


class Index(NamedTuple):
    packed: str  # JSON, through gzip and base64
    size: int


def part_rows(result: Partition, stability: Stability | None) -> list[dict[str, Any]]:
    """The figures, colour and best-linked members of each of the largest parts."""
    columns, hubs = tables.part_columns(result), tables.hubs(result, 5)
    if stability is not None:
        columns["stability"] = stability.per_part
    shown = np.argsort(-result.sizes, kind="stable")[:MAX_PARTS]
    return [
        {name: values[part].item() for name, values in columns.items()}
        | {"colour": to_hex(tuple(colour)), "hubs": result.graph.names[hubs[part]].tolist()}
        for part, colour in zip(shown, part_colours(result)[shown], strict=True)
    ]


def node_index(result: Partition, stability: Stability | None) -> Index:
    """Each node's name, part and stability. Where that is too much, the best-linked nodes'."""
    ranking, count = np.argsort(-result.graph.degrees, kind="stable"), result.graph.n_nodes
    while True:
        kept = np.sort(ranking[:count])
        columns = {
            "names": list(map(str, result.graph.names[kept].tolist())),
            "parts": result.labels[kept].tolist(),
            "stability": stability and np.rint(100 * stability.per_node[kept]).astype(int).tolist(),
        }
        packed = gzip.compress(json.dumps(columns, separators=(",", ":")).encode(), 5, mtime=0)
        if len(packed) <= MAX_INDEX_BYTES:
            return Index(base64.b64encode(packed).decode(), count)
        count = int(0.9 * count * MAX_INDEX_BYTES / len(packed))
