"""Agreement with known labels, against scikit-learn and brute force."""

from itertools import permutations

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linear_sum_assignment
from scipy.sparse import csr_array
from sklearn import metrics as reference

import graphcut
from graphcut.labels.agreement import agreement
from graphcut.labels.matching import best_match

label_pairs = st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4)), min_size=1, max_size=40)


def assert_matches_scikit_learn(labels, truth):
    found = agreement(labels, truth)
    # Where each node stands alone in both, AMI is 0/0, and scikit-learn's versions disagree.
    alone = len(set(labels)) == len(set(truth)) == len(labels)
    ami = 1 if alone else reference.adjusted_mutual_info_score(truth, labels)
    assert found.ami == pytest.approx(ami, abs=1e-8)
    assert found.nmi == pytest.approx(reference.normalized_mutual_info_score(truth, labels))
    assert found.ari == pytest.approx(reference.adjusted_rand_score(truth, labels))


@given(label_pairs)
def test_small_labellings_match_scikit_learn(pairs):
    assert_matches_scikit_learn(*np.array(pairs).T)


@pytest.mark.parametrize(("parts", "classes"), [(2, 3), (300, 7), (40, 200)])
def test_large_labellings_match_scikit_learn(parts, classes):
    rng = np.random.default_rng(0)
    truth = (classes * rng.random(20_000) ** 3).astype(int)
    noise = rng.integers(parts, size=len(truth))
    assert_matches_scikit_learn(np.where(rng.random(len(truth)) < 0.5, truth % parts, noise), truth)


@given(label_pairs)
def test_purity_and_accuracy_match_brute_force(pairs):
    labels, truth = np.array(pairs).T
    found = agreement(labels, truth)
    commonest = sum(np.bincount(truth[labels == part]).max() for part in set(labels))
    assert found.purity == commonest / len(pairs)
    matches = np.array(list(permutations(range(5))))
    assert found.accuracy == pytest.approx((matches[:, labels] == truth).mean(axis=1).max())


@pytest.mark.parametrize(
    "truth", ["side", {0: "a", 1: "a", 3: "b", 4: "b", 99: "c"}, ["a", "a", None, "b", "b", np.nan]]
)
def test_unlabelled_nodes_are_left_out_and_counted(truth):
    graph = nx.barbell_graph(3, 0)
    nx.set_node_attributes(graph, {0: "a", 1: "a", 3: "b", 4: "b"}, "side")
    for result in (
        graphcut.communities(graph, truth=truth),
        graphcut.partition(graph, 2, truth=truth),
        graphcut.score(graph, [0, 0, 1, 1, 1, 0], truth=truth),
        graphcut.communities(graph).against(truth),
    ):
        assert result.agreement == (1, 1, 1, 1, 1, 4, 2)
        assert result.figures()["unlabeled"] == 2


@pytest.mark.parametrize("scale", [1, 0.37])
def test_the_best_match_equals_the_dense_solvers(scale):
    rng = np.random.default_rng(0)
    for _ in range(150):
        shape = rng.integers(1, 9, 2)
        table = scale * rng.integers(1, 4, shape) ** 3 * (rng.random(shape) < rng.random())
        table[0, 0] += 1
        rows, columns = best_match(csr_array(table))
        assert len(set(rows)) == len(set(columns)) == np.count_nonzero(table[rows, columns])
        best = table[linear_sum_assignment(table, maximize=True)].sum()
        assert table[rows, columns].sum() == pytest.approx(best)


@pytest.mark.parametrize("shape", [(40, 900), (900, 700), (800, 800), (70, 70)])
@pytest.mark.parametrize("skew", [1, 3])
def test_the_best_match_of_many_classes_equals_the_dense_solvers(shape, skew):
    """Unrelated labels tie everywhere and need long paths. These tables take the compiled route."""
    rng = np.random.default_rng(0)
    table = np.zeros(shape, np.int64)
    np.add.at(table, tuple((size * rng.random(6000) ** skew).astype(int) for size in shape), 1)
    rows, columns = best_match(csr_array(table))
    assert len(set(rows)) == len(set(columns)) == np.count_nonzero(table[rows, columns])
    assert table[rows, columns].sum() == table[linear_sum_assignment(table, maximize=True)].sum()
