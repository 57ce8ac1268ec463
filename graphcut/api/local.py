"""Find the one community around a few nodes."""

from collections.abc import Hashable, Iterable
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from graphcut._kernels.csr import Indices
from graphcut._text.summary import Caveat, counted, first_names
from graphcut.errors import GraphcutError, require_integer
from graphcut.graph import Graph
from graphcut.graph.lookup import positions_of
from graphcut.io.read import GraphLike, as_graph
from graphcut.local.index import Index
from graphcut.local.search import Group, connected_start, find_group
from graphcut.results.local import LocalCommunity

# For each `Graph` and way of reading it: what it became, if anything else, and the index of that.
_PREPARED: WeakKeyDictionary[Graph, dict[str, tuple[Graph | None, Index]]] = WeakKeyDictionary()
_ONE_BY_ONE = "ask for the community of each by itself"


def local_community(
    graph: GraphLike,
    nodes: Hashable | Iterable[Hashable],
    *,
    min_size: int | None = None,
    max_size: int | None = None,
    weight: str | None = "weight",
    directed: bool | None = None,
    bipartite: bool | None = None,
) -> LocalCommunity:
    """Find a connected group around one node or a few, from their neighbourhood alone.

    It grows a group from a clique beside the nodes, always by the neighbour that is most tied to
    it, and keeps the stage A that maximises (W(A, A) / vol(A) − vol(A) / vol(V)) / vol(A)^0.04:
    the share of its weight that stays inside, beyond chance, with a slight preference for small
    groups. Neighbours with too many ties to it for chance then join. The search counts the
    square root of each weight, so that a few heavy edges do not decide it. Nothing is random.

    The first call on a `Graph` makes a pass over it. Later ones do not, and may come from many
    threads at once. So for several queries, convert any other input once with `as_graph`.
    Direction is ignored, as in `conductance`, and a two-mode graph's group has both kinds of node.

    Args:
        graph: A `Graph`, or anything that `as_graph` takes. No weight may be negative.
        nodes: A node, or several of one component. Paths between them become part of the group.
        min_size: The fewest members.
        max_size: The most members.
        weight: The edge attribute or column with the weights, or `None` to ignore them.
        directed: As in `as_graph`. Arcs are folded into edges in any case.
        bipartite: As in `as_graph`: `True` says that edges join two kinds of node.

    Returns:
        The group, with its members ranked by closeness to the nodes.

    Examples:
        >>> import graphcut, networkx as nx
        >>> group = graphcut.local_community(nx.ring_of_cliques(30, 5), [7])
        >>> group.members, round(group.conductance, 2)
        ({5, 6, 7, 8, 9}, 0.09)

    References:
        - Hamann, Röhrs and Wagner (2017). Local community detection based on small cliques.
    """
    graph, index = _prepared(graph, weight=weight, directed=directed, bipartite=bipartite)
    seeds = np.array(positions_of(graph, nodes), np.uint32)
    start = _start(graph, index, seeds)
    least, most = _size_bounds(index, start, len(seeds), min_size, max_size)
    group = find_group(index, start, len(seeds), least, most)
    return LocalCommunity(
        graph,
        graph.names[seeds].tolist(),
        group.members,
        group.closeness,
        group.inside_shares,
        group.cut,
        group.volume,
        group.conductance,
        graph.notes + _notes(graph, group, len(seeds), len(start) - len(seeds)),
    )


def _prepared(source: GraphLike, **reading: Any) -> tuple[Graph, Index]:
    known = _PREPARED.setdefault(source, {}) if isinstance(source, Graph) else {}
    if (key := repr(reading)) not in known:
        graph = as_graph(source, **reading)
        # An entry that held its own key would keep the graph alive for ever.
        known[key] = None if graph is source else graph, Index.of(graph)
    converted, index = known[key]
    return converted or source, index  # type: ignore[return-value]


def _start(graph: Graph, index: Index, seeds: Indices) -> Indices:
    if not len(seeds):
        raise GraphcutError("nodes is empty; name at least one node to search around")
    components = index.components[seeds]
    if stranger := (components != components[0]).argmax():
        first, other = graph.names[seeds[[0, stranger]]].tolist()
        raise GraphcutError(
            f"no path joins {first!r} and {other!r}, so no group holds both; {_ONE_BY_ONE}"
        )
    if (start := connected_start(index, seeds)) is None:
        names = first_names(graph.names[seeds[:5]].tolist(), len(seeds))
        raise GraphcutError(
            f"the nodes {names} lie too far apart for a local search; {_ONE_BY_ONE}"
        )
    return start


def _size_bounds(
    index: Index, start: Indices, n_seeds: int, min_size: int | None, max_size: int | None
) -> tuple[int, int]:
    reachable = int(index.component_sizes[index.components[start[0]]])
    least = 1 if min_size is None else require_integer("min_size", min_size, 1)
    most = reachable if max_size is None else require_integer("max_size", max_size, 1)
    if least > reachable:
        raise GraphcutError(
            f"min_size is {least:,}, but the component has only {counted(reachable, 'node')}; "
            "lower min_size"
        )
    if least > most:
        raise GraphcutError(f"min_size {least:,} is above max_size {most:,}; change one of them")
    if len(start) > most:
        raise GraphcutError(
            f"max_size is {most:,}, but the {n_seeds:,} nodes and the paths found between them "
            f"make {len(start):,}; raise max_size, or name fewer nodes"
        )
    most = min(most, reachable)
    return min(max(least, 2), most), most  # one node alone is no group


def _notes(graph: Graph, group: Group, n_seeds: int, n_between: int) -> tuple[str, ...]:
    notes = ["a local community ignores the arcs' direction"] * graph.directed
    if n_between > 2 * (n_seeds - 1):
        between = f"it took {counted(n_between, 'other node')} to join them"
        notes.append(Caveat(f"the nodes may not share a community: {between}"))
    if not group.volume:
        notes.append(Caveat("the node has no neighbours"))
    if group.may_be_chance:
        notes.append(Caveat("the group may be chance: a random graph could have one as distinct"))
    if group.is_cut_short:
        notes.append(Caveat("the search ended at its limit; min_size asks for a larger group"))
    return tuple(notes)
