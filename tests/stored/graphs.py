"""The made-up graphs whose files are kept in this folder, as each release understood them."""

import networkx as nx


def _network(edges, isolated=()):
    network = nx.empty_graph(isolated)
    network.add_weighted_edges_from((*edge, 1)[:3] for edge in edges)
    return network


_TRIANGLES = [(1, 2), (1, 3), (2, 3), (3, 4), (4, 5), (4, 6), (5, 6)]
_AWKWARD = ["Smith, Ann", 'the "Boss"', "# note", "NA", "007", "7", "1.0", " pad ", "a\nb", "é;<&>"]
_FORMULAS = ["=1+1", "'=1+1", "+x", "@ann", "-1", "-a", "'quoted"]
_NAMES = ["Ann", "Bo", "Cy", "Di", "Ed", "Flo"]

GRAPHS = {
    "integers": _network(_TRIANGLES),
    "one-edge": _network([(0, 1)]),
    "far-integers": _network([(-5, 0), (0, 2**40), (20240101, 2**40), (20240101, 20240102)]),
    "text": _network((_NAMES[u - 1], _NAMES[v - 1]) for u, v in _TRIANGLES),
    "awkward": _network(nx.utils.pairwise(_AWKWARD)),
    "guarded": _network(nx.utils.pairwise(_FORMULAS)),
    "headings": _network([("source", "weight"), ("node", "part"), ("node", "target")]),
    "isolated": _network(_TRIANGLES, [0, 7, 9]),
    "loops": _network([("a", "a"), ("a", "b"), ("b", "b"), ("b", "c"), ("c", "c"), ("d", "d")]),
    "years": _network((u, v, 2015 + u + v) for u, v in _TRIANGLES),
    "fractions": _network([("a", "b", 0.1), ("b", "c", 1.234), ("c", "c", 1e-12)], ["z"]),
    "signed": _network([(1, 2, -1), (2, 3, 1), (1, 3, -2.5), (3, 4, 1)]),
    "attributes": _network([("a", "b", 2), ("b", "c", 3), ("c", "d", 1)]),
    "was-directed": _network([("a", "b", 5), ("b", "c", 1), ("a", "c", 4)]),
    "was-two-mode": _network([(1, 4, 5), (1, 5, 3), (2, 4, 4), (3, 5, 1), (3, 6, 2)]),
}
for name, values in {
    "club": {"a": "x", "b": "x", "c": "y"},
    "kind": {"a": "cat", "b": "dog", "c": "cat", "d": "dog"},
    "weight": {"a": 3, "b": 1, "c": 1, "d": 2},
    "paid": {"a": True, "d": False},
    "height": {"a": 1.5, "b": float("nan"), "c": float("inf")},
}.items():
    nx.set_node_attributes(GRAPHS["attributes"], values, name)
nx.set_edge_attributes(GRAPHS["attributes"], {("a", "b"): 1999}, "since")
nx.set_node_attributes(GRAPHS["was-two-mode"], {n: int(n > 3) for n in range(1, 7)}, "bipartite")

# What was read for the last two. 0.1.0 folded the arcs, and raised the movies' ids by 3.
ARCS = [("a", "b", 2), ("b", "a", 3), ("b", "c", 1), ("c", "a", 4)]
RATINGS = "user_id,movie_id,rating\n1,1,5\n1,2,3\n2,1,4\n3,2,1\n3,3,2\n"


def in_order(network):
    """The same graph with its nodes sorted, as after reading a file."""
    ordered = nx.Graph()
    ordered.add_nodes_from(sorted(network.nodes(data=True)))
    ordered.add_edges_from(network.edges(data=True))
    return ordered


def parts_of(network):
    return {node: at % 2 for at, node in enumerate(sorted(network))}
