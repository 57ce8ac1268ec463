"""The scores between covers equal their definitions, and every form of truth means the same."""

import json
from collections import Counter
from itertools import combinations
from math import log

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array
from sklearn.metrics import adjusted_rand_score

import graphcut
from graphcut import GraphcutError
from graphcut.labels.cover_agreement import cover_agreement
from graphcut.labels.groups import incidence, label_incidence

GROUPS = [{0, 1, 2, 3}, {3, 4, 5, 6}, {0, 6, 7}]
BY_NODE = {v: {name for name, at in zip("abc", GROUPS, strict=True) if v in at} for v in range(9)}
PARTS = [0, 0, 0, 1, 1, 1, 2, 2, 2]


def slow_onmi(first, second, n):
    def h(*counts):
        return sum(-count / n * log(count / n) for count in counts if count)

    def entropy(group):
        return h(len(group), n - len(group))

    def given(x, y):
        alike, unlike = h(len(x & y), n - len(x | y)), h(len(x - y), len(y - x))
        return alike + unlike - entropy(y) if alike >= unlike else entropy(x)

    own = [sum(map(entropy, side)) for side in (first, second)]
    sides = (first, second), (second, first)
    left = [sum(min(given(x, y) for y in ys) for x in xs) for xs, ys in sides]
    return (sum(own) - sum(left)) / 2 / max(own)


def slow_omega(first, second, nodes):
    pairs = list(combinations(nodes, 2))
    a, b = ([sum(u in at and v in at for at in side) for u, v in pairs] for side in (first, second))
    observed, others = np.mean(np.equal(a, b)), Counter(b)
    chance = sum(count * others[at] for at, count in Counter(a).items()) / len(pairs) ** 2
    return (observed - chance) / (1 - chance)


def slow_f1(first, second):
    table = np.array([[2 * len(x & y) / (len(x) + len(y)) for y in second] for x in first])
    return (table.max(0).mean() + table.max(1).mean()) / 2


@pytest.mark.parametrize("seed", range(4))
@pytest.mark.parametrize(("k", "density"), [(4, 0.4), (30, 0.05), (12, 0.25), (40, 0.9), (6, None)])
def test_the_scores_equal_their_definitions(k, density, seed):
    rng = np.random.default_rng(seed)
    densities = density or np.array([0.03, 0.03, 0.05, 0.3, 0.6, 0.7])
    found, truth = rng.random((2, 150, k)) < densities
    truth[:3], found[:, : k // 3] = True, truth[:, : k // 3]
    first, second = ([set(np.flatnonzero(at)) for at in side.T] for side in (found, truth))
    covered = set().union(*second)
    first = [at & covered for at in first if len(at & covered) >= 3]
    scores = slow_onmi(first, second, len(covered)), slow_omega(first, second, covered)
    expected = *scores, slow_f1(first, second), len(covered), 150 - len(covered)
    assert cover_agreement(csr_array(found * 1), csr_array(truth * 1)) == pytest.approx(expected)


def test_omega_is_the_ari_between_partitions():
    first = np.random.default_rng(0).integers(5, size=300)
    second = np.where(np.arange(300) < 200, first, 0)
    omega = cover_agreement(label_incidence(first), label_incidence(second)).omega
    assert omega == pytest.approx(adjusted_rand_score(first, second))


def test_giant_groups_among_many_small_ones_need_no_list_of_pairs():
    nodes = np.arange(100_000)
    groups = [nodes % 2, 2 + nodes % 3, 5 + nodes // 4]
    members = incidence(np.tile(nodes, 3), np.concatenate(groups), len(nodes))
    assert cover_agreement(members, members)[:3] == pytest.approx((1, 1, 1))


def test_every_form_of_overlapping_truth_means_the_same():
    graph = nx.path_graph(9)
    nx.set_node_attributes(graph, BY_NODE, "circles")
    expected = graphcut.score(graph, PARTS, truth=GROUPS).agreement
    assert (expected.labeled, expected.unlabeled) == (8, 1)
    lists = {node: sorted(names) for node, names in BY_NODE.items()}
    rows = [(node, name) for node, names in BY_NODE.items() for name in names]
    for truth in (
        *("circles", BY_NODE, lists, [*BY_NODE.values()], pd.Series(BY_NODE)),
        *(iter(GROUPS), list(map(list, GROUPS)), dict(zip("abc", GROUPS, strict=True))),
        *(dict(enumerate(GROUPS)), graph.nodes(data="circles")),
        pd.DataFrame(rows, columns=["node", "part"]),
    ):
        assert graphcut.score(graph, PARTS, truth=truth).agreement == pytest.approx(expected)


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("0.circles", "circle0\t0\t1\t2\t3\ncircle1\t3\t4\t5\t6\ncircle2\t0\t6\t7\n"),
        ("top.cmty.txt", "0\t1\t2\t3\n3\t4\t5\t6\n0\t6\t7\n"),
        ("truth.txt", "0 1 2 3\n3 4 5 6\n0 6 7"),
    ],
)
def test_files_of_groups_are_truth_but_no_parts(tmp_path, name, text):
    (path := tmp_path / name).write_text(text)
    result = graphcut.score(nx.path_graph(9), PARTS, truth=path)
    assert result.agreement == pytest.approx(result.against(GROUPS).agreement)
    assert "ONMI" in result.summary()
    with pytest.raises(GraphcutError, match="is in several"):
        graphcut.score(nx.path_graph(9), path)


def test_a_dict_of_groups_is_told_from_a_dict_of_nodes(tmp_path):
    halves = [0, 1, 2, 3, 4], [5, 6, 7, 8, 9]
    result = graphcut.score(nx.barbell_graph(5, 0), halves)
    for truth in dict(enumerate(halves)), dict(zip("ab", map(set, halves), strict=True)):
        assert result.against(truth).agreement == result.against(halves).agreement
    twice = [*halves, halves[1]]
    assert result.against(dict(enumerate(twice))).agreement == result.against(twice).agreement
    by_node = {node: [node // 5] + [1] * (node == 4) for node in range(10)}
    (path := tmp_path / "truth.json").write_text(json.dumps(by_node))
    expected = result.against([halves[0], [4, *halves[1]]]).agreement
    for truth in by_node, path, {node: frozenset(at) for node, at in by_node.items()}:
        assert result.against(truth).agreement == expected
    assert result.against({node: tuple(at) for node, at in by_node.items()}).agreement.ami < 1
    with pytest.raises(GraphcutError, match="may be groups or nodes"):
        result.against({0: {0, 1}, 1: {1, 2}, 2: {0}})


def test_truth_about_other_nodes_is_noted_or_refused():
    result = graphcut.score(nx.path_graph(9), PARTS, truth=[*GROUPS, {"x"}])
    assert "truth names 1 node (x)" in repr(result)
    with pytest.raises(GraphcutError, match="none of the graph's nodes"):
        result.against([{"x", "y"}, {"y", "z"}])
