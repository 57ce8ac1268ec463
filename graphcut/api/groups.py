"""Describe the groups of any `Partition`."""

from typing import TYPE_CHECKING

from graphcut._runtime.forks import uses_polars
from graphcut.errors import GraphcutError, require_integer
from graphcut.graph import naming
from graphcut.results import tables
from graphcut.results.cover import Cover
from graphcut.results.cover_table import group_columns
from graphcut.results.hubs import hubs, ranked_hubs
from graphcut.results.partition import Partition

if TYPE_CHECKING:
    import networkx as nx
    import polars as pl


def community_table(partition: Partition | Cover, *, top: int = 5) -> "pl.DataFrame":
    """Describe each community in a row of a table.

    Args:
        partition: The result of `communities`, `partition`, `score` or any other split, or a
            `Cover`.
        top: How many `top_members` to list.

    Returns:
        A polars frame. `inner_weight` and `outer_weight` are of the edges within a `part` and of
        those that leave it. `density` is the share of its pairs of members that are neighbours, and
        `weight_per_pair` is `inner_weight` / pairs. `top_members` have the most weight to the
        others, and go by their labels if a node table gave any. A signed graph has no
        `conductance`. On a directed graph, `out_weight` and `in_weight` are the flow to and from
        other parts, and pairs are ordered. With two kinds of node, `size_` and a kind's name counts
        that kind, and a pair has one of each. A cover has no flows, but the number of members
        that are `shared` with other groups.

    Examples:
        >>> import graphcut, networkx as nx
        >>> groups = graphcut.communities(nx.barbell_graph(3, 0))
        >>> graphcut.community_table(groups, top=2).row(0)
        (0, 3, 3.0, 1.0, 1.0, 1.0, 0.14285714285714285, [0, 1])
    """
    import polars as pl

    graph = (partition if isinstance(partition, Cover) else _checked(partition)).graph
    top, names = require_integer("top", top, 1), naming.shown_names(graph)
    nodes = naming.as_frame({"node": names})["node"]
    if isinstance(partition, Cover):
        dtype = pl.Object if nodes.dtype == pl.Object else pl.List(nodes.dtype)
        members = pl.Series([names[group].tolist() for group in partition.hubs(top)], dtype=dtype)
        return pl.DataFrame({**group_columns(partition), "top_members": members})
    if nodes.dtype == pl.Object:  # polars has no lists of arbitrary objects
        groups = hubs(partition.graph, partition.labels, top)
        members = pl.Series([names[group].tolist() for group in groups], dtype=pl.Object)
    else:
        positions = ranked_hubs(partition.graph, partition.labels, top)
        rows = pl.DataFrame({"part": partition.labels[positions], "node": nodes.gather(positions)})
        members = _nodes_by_part(rows)
    return pl.DataFrame({**tables.part_columns(partition), "top_members": members})


def node_table(partition: Partition) -> "pl.DataFrame":
    """Describe each node in a row of a table: its community, and how its edges are spread.

    Args:
        partition: The result of `communities`, `partition`, `score` or any other split.

    Returns:
        A polars frame. `inside_share` is the share of a node's weight within its `part`.
        `participation` is 1 − Σ (its share in c)² over the communities c, which is high for
        brokers.

    Examples:
        >>> import graphcut, networkx as nx
        >>> groups = graphcut.communities(nx.barbell_graph(4, 0))
        >>> graphcut.node_table(groups).row(3)
        (3, 0, 4.0, 0.75, 0.375)

    References:
        - Guimerà and Amaral (2005). Functional cartography of complex metabolic networks.
    """
    return naming.as_frame(tables.node_columns(_checked(partition)))


def community_graph(partition: Partition) -> "nx.Graph":
    """Contract each community to one node: the quotient graph.

    Args:
        partition: The result of `communities`, `partition`, `score` or any other split.

    Returns:
        A NetworkX graph. Its nodes carry the figures of `community_table`, and the `weight` of an
        edge is the total between two communities. For a directed graph it is a `DiGraph`, whose
        arcs give the flow from one to another.

    Examples:
        >>> import graphcut, networkx as nx
        >>> groups = graphcut.community_graph(graphcut.communities(nx.barbell_graph(3, 0)))
        >>> groups.nodes[0]["size"], groups.edges[0, 1]
        (3, {'weight': 1.0})
    """
    parts = tables.part_graph(_checked(partition))
    network = parts.to_networkx()
    if not parts.is_weighted:
        for *_, attributes in network.edges(data=True):
            attributes["weight"] = 1.0
    return network


@uses_polars
def _nodes_by_part(rows: "pl.DataFrame") -> "pl.Series":
    return rows.group_by("part", maintain_order=True).agg("node")["node"]


def _checked(partition: object) -> Partition:
    if not isinstance(partition, Partition):
        raise GraphcutError(
            f"expected a Partition, not {type(partition).__name__}; "
            "get one from communities(graph), score(graph, parts) or a Cover's to_partition()"
        )
    return partition
