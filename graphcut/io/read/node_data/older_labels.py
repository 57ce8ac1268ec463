"""Labels that graphcut 0.1.0 wrote for a two-mode graph.

Where the sides shared an id, it raised the ids of the second above those of the first. Otherwise
it sorted both sides together, which gave a `.part` file another order.
"""

from contextlib import suppress
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphcut._text.summary import Caveat
from graphcut.graph import SIDE, Graph
from graphcut.io.read.node_data.id_column import NodeIndex, Positions
from graphcut.io.read.tables import Table

_REWRITE = "graphcut score GRAPH LABELS -o NEW.csv"
# How many standard deviations by which another order must fit the edges better.
_DOUBTFUL, _CERTAIN = 2, 4


def unshifted(table: Table, column: str, index: NodeIndex) -> tuple[Positions, str]:
    """The rows' nodes and a note, if the ids are the first side's and then the second's, raised."""
    graph, cells = index.graph, table.frame[column]
    assert graph.kinds is not None
    first, second = graph.kinds
    if (
        column == "node"
        and cells.dtype.is_integer()
        and set(map(type, index.ids.tolist())) == {int}
    ):
        choices = [np.arange(len(index.ids))]
        # Most readers of 0.1.0 left out nodes without edges.
        if isinstance(graph, Graph):
            choices.append(np.flatnonzero(graph.row_lengths))
        for nodes in choices:
            nodes = np.array(sorted(nodes.tolist(), key=lambda at: _side_and_id(index, at)))
            if shift := _shift(cells.to_numpy(), index, nodes):
                _require_same_sides(table, index, nodes)
                return nodes, Caveat(
                    f"{table.name} is from graphcut 0.1.0, which raised the ids of kind {second!r} "
                    f"by {shift:,}; that is undone, and `{_REWRITE}` rewrites the file"
                )
    raise table.error(
        f"the graph has nodes of kind {first!r} and of kind {second!r} with the same id, and this "
        f"table does not say which it means; add a column 'kind' with {first} or {second} in each "
        f"row. If graphcut 0.1.0 wrote it, the ids of kind {second!r} are raised: convert the "
        f"whole file by `{_REWRITE}`, with the flags that the graph was read with then"
    )


def _side_and_id(index: NodeIndex, node: int) -> tuple[int, int]:
    return index.graph.attributes[SIDE][node], index.ids[node]


def _shift(written: NDArray[Any], index: NodeIndex, nodes: Positions) -> int:
    """By how much the second side's ids are raised, if `written` are exactly these nodes; or 0."""
    sides = index.graph.attributes[SIDE][nodes] if len(nodes) == len(written) else np.empty(0)
    if not sides.any() or sides.all():
        return 0
    ids = np.array(index.ids[nodes].tolist())
    shift = int(written[-1] - ids[-1])
    least = ids[sides == 0].max() + 1 - min(ids[sides == 1].min(), 1)
    return shift if shift >= least and np.array_equal(written, ids + shift * sides) else 0


def _require_same_sides(table: Table, index: NodeIndex, nodes: Positions) -> None:
    """Ids 1 to n look the same whichever side came first, so only the edges can tell."""
    graph = index.graph
    if not isinstance(graph, Graph) or "part" not in table.frame.columns:
        return
    swapped = np.roll(nodes, np.count_nonzero(graph.attributes[SIDE][nodes]))
    if _advantage(graph, table.frame["part"].to_list(), swapped, nodes) > _DOUBTFUL:
        raise table.error(
            "it has the ids of graphcut 0.1.0, but its parts fit the graph only with the two kinds "
            f"swapped; convert it by `{_REWRITE}`, with --source and --target as they were then"
        )


def line_order(table: Table, labels: list[Any], graph: Graph) -> tuple[Positions, tuple[str, ...]]:
    """The nodes of a two-mode graph's lines of labels, and a note if they are in the old order."""
    order = former = np.arange(graph.n_nodes)
    # 0.1.0 sorted the ids, unless their types were mixed.
    with suppress(TypeError):
        former = graph.names.argsort() if not isinstance(graph.names[0], tuple) else order
    advantage = 0 if np.array_equal(order, former) else _advantage(graph, labels, former, order)
    if advantage <= _DOUBTFUL:
        return order, ()
    problem = "follow the order of graphcut 0.1.0, which sorted both kinds of node together"
    if advantage < _CERTAIN:
        raise table.error(
            f"its lines seem to {problem}; if so, convert it by `{_REWRITE} --no-bipartite`, "
            "and otherwise add a column that names the nodes"
        )
    return former, (Caveat(f"the lines of {table.name} {problem}; `{_REWRITE}` rewrites it"),)


def _advantage(graph: Graph, labels: list[Any], rival: Positions, order: Positions) -> float:
    """McNemar's z for the edges that the labels keep within a part in only one of two orders."""
    codes = np.unique(list(map(str, labels)), return_inverse=True)[1]
    parts = np.zeros((2, graph.n_nodes), np.int64)
    parts[0, rival], parts[1, order] = codes, codes
    both = np.unique(parts[0] * len(codes) + parts[1], return_inverse=True)[1]
    tallies = [graph.tally(at.astype(np.uint32), 1) for at in (*parts, both)]
    mean_weight = tallies[0][0].sum() / graph.n_edges if tallies[0][0].any() else 1
    rival_cut, own_cut, either = (leaving.sum() / mean_weight for _, leaving in tallies)
    return float((own_cut - rival_cut) / np.sqrt(max(2 * either - own_cut - rival_cut, 1)))
