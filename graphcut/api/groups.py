"""Describe the groups of any `Partition`."""

from typing import TYPE_CHECKING

from graphcut._runtime.forks import uses_polars
from graphcut.errors import GraphcutError, require_integer
from graphcut.graph import naming
from graphcut.results import tables
from graphcut.results.hubs import hubs, ranked_hubs
from graphcut.results.partition import Partition

if TYPE_CHECKING:
    import networkx as nx
    import polars as pl


def community_table(partition: Partition, *, top: int = 5) -> "pl.DataFrame":
    """A polars frame with a row per community.

    `inner_weight` and `outer_weight` are of the edges within it and of those that leave it.
    `density` is the share of the pairs of members that an edge joins, and `weight_per_pair` their
    mean weight. `top_members` are the `top` with the most weight to the others, by their labels if
    a node table gave any. A signed graph has no `conductance`.

    >>> import graphcut, networkx as nx
    >>> community_table(graphcut.communities(nx.barbell_graph(3, 0)), top=2).row(0)
    (0, 3, 3.0, 1.0, 1.0, 1.0, 0.14285714285714285, [0, 1])
    """
    import polars as pl

    top, names = require_integer("top", top, 1), naming.shown_names(_checked(partition).graph)
    nodes = naming.as_frame({"node": names})["node"]
    if nodes.dtype == pl.Object:  # polars has no lists of arbitrary objects
        groups = hubs(partition.graph, partition.labels, top)
        members = pl.Series([names[group].tolist() for group in groups], dtype=pl.Object)
    else:
        positions = ranked_hubs(partition.graph, partition.labels, top)
        rows = pl.DataFrame({"part": partition.labels[positions], "node": nodes.gather(positions)})
        members = _nodes_by_part(rows)
    return pl.DataFrame({**tables.part_columns(partition), "top_members": members})


def node_table(partition: Partition) -> "pl.DataFrame":
    """A polars frame with a row per node: its community, and how its edges are spread.

    `inside_share` is the share of its weight within its community. `participation` is
    1 − Σ (share in c)² over the communities c (Guimerà and Amaral 2005): high for brokers.

    >>> import graphcut, networkx as nx
    >>> node_table(graphcut.communities(nx.barbell_graph(4, 0))).row(3)
    (3, 0, 4.0, 0.75, 0.375)
    """
    return naming.as_frame(tables.node_columns(_checked(partition)))


def community_graph(partition: Partition) -> "nx.Graph":
    """A NetworkX graph with a node per community, and the `weight` between communities as edges.

    The nodes carry the figures of `community_table`.

    >>> import graphcut, networkx as nx
    >>> groups = community_graph(graphcut.communities(nx.barbell_graph(3, 0)))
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
            "get one from communities(graph) or score(graph, parts)"
        )
    return partition
