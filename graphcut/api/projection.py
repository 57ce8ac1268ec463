"""One side of a two-mode graph as a graph of its own."""

from collections.abc import Hashable
from typing import Any, NoReturn, cast

import numpy as np

from graphcut._kernels.csr import Flags
from graphcut._runtime import limits
from graphcut._runtime.instances import is_a
from graphcut.errors import GraphcutError
from graphcut.graph import SIDE, Graph, adjacency, naming
from graphcut.graph.projection import projected
from graphcut.io.read import GraphLike, as_graph


def project(
    graph: GraphLike, side: Hashable, *, weight: str | None = "weight", bipartite: bool = True
) -> Graph:
    """Join the nodes of one kind by the neighbours that they share in a two-mode graph.

    The edge between u and v weighs Σₓ w(u, x)·w(v, x). Without weights that is the number of shared
    neighbours, as in NetworkX's `weighted_projected_graph`. Direction is dropped. A node with d
    neighbours joins d(d − 1)/2 pairs, so a result of over 50 million edges is refused.

    Args:
        graph: A two-mode `Graph`, or anything that `as_graph` takes. A NetworkX graph needs the
            node attribute `bipartite`.
        side: The nodes to keep: 0 for the first column or a matrix's rows, 1 for the others, or the
            name of their kind.
        weight: The edge attribute or column with the weights, or `None` to ignore them.
        bipartite: As in `as_graph`. Only two modes have a projection, so `False` is an error.

    Returns:
        A graph without loops, with all nodes of that side under their own ids, and their
        attributes.

    Examples:
        >>> import graphcut
        >>> visits = [("ann", "gym"), ("bo", "gym"), ("ann", "zoo"), ("bo", "zoo"), ("cy", "zoo")]
        >>> list(graphcut.project(visits, 0).to_networkx().edges(data="weight"))
        [('ann', 'bo', 2.0), ('ann', 'cy', 1.0), ('bo', 'cy', 1.0)]

    References:
        - Breiger (1974). The duality of persons and groups.
    """
    whole = _two_modes(graph, weight, bipartite)
    assert whole.kinds is not None
    number = _side_number(whole, side)
    keep = whole.attributes[SIDE] == number
    ties = adjacency.to_scipy(whole.csr)[keep][:, ~keep]
    csr = projected(ties, limits.MAX_PROJECTED_EDGES) or _refuse_size(whole, keep)
    if not (np.abs(csr.weights) < limits.MAX_WEIGHT).all():
        raise GraphcutError(
            f"the products of these weights pass {limits.MAX_WEIGHT:g}; scale them down, or pass "
            "weight=None (--weight none)"
        )
    attributes = {name: at[keep] for name, at in whole.attributes.items() if name != SIDE}
    # Those of the other side are empty here.
    attributes = {name: at for name, at in attributes.items() if any(v is not None for v in at)}
    note = f"projected onto side {whole.kinds[number]!r}"
    if naming.has_paired_names(whole):
        note += ", taking equal ids on the two sides for different nodes"
    return Graph(
        csr,
        naming.own_ids(whole)[keep],
        (*whole.notes, note),
        attributes,
        path=whole.path,
        joined_names=tuple(filter(attributes.__contains__, whole.joined_names)),
        label_name=whole.label_name if whole.label_name in attributes else None,
    )


def _two_modes(graph: GraphLike, weight: str | None, bipartite: bool) -> Graph:
    """The ends of a graph's edges stand in no order, so only an attribute can tell its sides."""
    has_sides = not isinstance(graph, Graph) or SIDE in graph.attributes
    if is_a(graph, "networkx", "Graph"):
        has_sides = any(SIDE in record for record in cast(Any, graph).nodes.values())
    whole = as_graph(graph, weight=weight, bipartite=has_sides and bipartite)
    if not whole.bipartite:
        raise GraphcutError(
            "a projection needs two kinds of node; read the edges with bipartite=True "
            f"(--bipartite), or give each node the attribute {SIDE!r}, 0 or 1"
        )
    return whole


def _side_number(graph: Graph, side: Hashable) -> int:
    """A kind's name goes before a side's number, which the command line passes as text."""
    assert graph.kinds is not None
    if isinstance(side, str) and (named := naming.side_named(side, graph)) is not None:
        return named
    if str(side) in ("0", "1"):
        return int(str(side))
    if side in graph.kinds:
        return graph.kinds.index(side)
    choices = ", ".join(map(repr, dict.fromkeys((0, 1, *graph.kinds))))
    raise GraphcutError(f"there is no side {side!r}; choose from {choices}")


def _refuse_size(graph: Graph, keep: Flags) -> NoReturn:
    sizes = np.where(keep, 0, graph.row_lengths)
    hub = int(sizes.argmax())
    size = int(sizes[hub])
    raise GraphcutError(
        f"the projection is past the limit of {limits.MAX_PROJECTED_EDGES:,} edges: the largest "
        f"hub, {naming.shown_ids(graph)[hub : hub + 1].item()!r}, has {size:,} neighbours, which "
        f"make {size * (size - 1) // 2:,} pairs; remove the hubs, or split the two-mode graph "
        "itself with `communities`, which needs no projection"
    )
