"""The description length against its definition, and against graph-tool's values."""

import math
from collections import Counter
from fractions import Fraction
from itertools import combinations_with_replacement, permutations, product

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import graphcut
from graphcut._kernels.combinatorics import logarithms


def multigraph(n, edges, directed):
    network = nx.empty_graph(n, nx.DiGraph if directed else nx.Graph)
    pairs = Counter(edge if directed else tuple(sorted(edge)) for edge in edges)
    network.add_weighted_edges_from((*pair, count) for pair, count in pairs.items())
    return network


def pairings(stubs):
    if not stubs:
        yield []
    for at in range(1, len(stubs)):
        for rest in pairings(stubs[1:at] + stubs[at + 1 :]):
            yield [(stubs[0], stubs[at]), *rest]


def counted_length(n, edges, labels, directed):
    """−ln of the probability, from lists of all that the model could have drawn instead."""

    def tally(pairs, name=lambda node: node):
        named = ((name(u), name(v)) for u, v in pairs)
        return Counter(pair if directed else tuple(sorted(pair)) for pair in named)

    tails, heads = [u for u, _ in edges], [v for _, v in edges]
    if directed:
        wirings = [list(zip(tails, order, strict=True)) for order in permutations(heads)]
    else:
        wirings = list(pairings(tails + heads))
    between = tally(edges, labels.__getitem__)
    allowed = [pairs for pairs in wirings if tally(pairs, labels.__getitem__) == between]
    odds = Fraction(len(allowed), sum(tally(pairs) == tally(edges) for pairs in allowed))

    ends = (tails, heads) if directed else (tails + heads,)
    blocks = [[node for node in range(n) if labels[node] == label] for label in set(labels)]
    for block, side in product(blocks, ends):
        degrees = [side.count(node) for node in block]
        histograms = combinations_with_replacement(range(sum(degrees) + 1), len(block))
        odds *= sum(sum(histogram) == sum(degrees) for histogram in histograms)
        odds *= len(set(permutations(degrees)))
    cells = len(tally(product(set(labels), repeat=2)))
    odds *= math.comb(cells + len(edges) - 1, len(edges))
    odds *= n * math.comb(n - 1, len(blocks) - 1) * len(set(permutations(labels)))
    return math.log(odds)


@given(st.data(), st.integers(1, 5), st.booleans())
def test_tiny_multigraphs_match_a_count_of_all_outcomes(data, n, directed):
    nodes = st.integers(0, n - 1)
    edges = data.draw(st.lists(st.tuples(nodes, nodes), max_size=4))
    labels = data.draw(st.lists(nodes, min_size=n, max_size=n))
    length = graphcut.description_length(multigraph(n, edges, directed), labels)
    assert length == pytest.approx(counted_length(n, edges, labels, directed), abs=1e-9)


@pytest.mark.parametrize(
    ("n", "m", "k", "directed", "expected"),
    [  # BlockState(g, b).entropy() in graph-tool 2.98
        (30, 100, 3, False, 294.673),
        (30, 100, 3, True, 348.932),
        (2000, 30000, 7, False, 139100.89),
        (2000, 30000, 40, True, 145956.581),
        (6, 40000, 3, False, 1192.307),
    ],
)
def test_it_equals_graph_tool(n, m, k, directed, expected):
    edges = [(i * i // 7 % n, (i**3 // 11 + i // 3) % (1 + i % n)) for i in range(m)]
    length = graphcut.description_length(multigraph(n, edges, directed), np.arange(n) % k)
    assert length == pytest.approx(expected, rel=1e-4)


def test_restricted_partitions_are_near_their_exact_number():
    total = 700
    ways = [1] + [0] * total
    for parts in range(1, total + 1):
        for value in range(parts, total + 1):
            ways[value] += ways[value - parts]
        for value, tolerance in (511, 1e-9), (512, 0.04), (total, 0.04):
            found = logarithms().log_partitions(value, parts)
            assert found == pytest.approx(math.log(ways[value]), abs=tolerance)


@pytest.mark.parametrize("weight", [0.5, -1, 1e30])
def test_weights_that_are_not_counts_name_the_way_out(weight):
    edges = [(0, 1, weight), (1, 2, 2)]
    with pytest.raises(graphcut.GraphcutError, match="weight=None"):
        graphcut.description_length(edges, [0, 0, 1])
    assert graphcut.description_length(edges, [0, 0, 1], weight=None) > 0


def test_two_modes_count_as_undirected():
    network = nx.davis_southern_women_graph()
    labels = np.arange(len(network)) % 3
    assert graphcut.description_length(network, labels, bipartite=True) == pytest.approx(
        graphcut.description_length(network, labels)
    )
