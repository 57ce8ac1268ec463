"""Nothing that a result hands out, and nothing that went into it, can change it."""

import copy
import heapq
import inspect
import json
import pickle
from collections.abc import Iterator
from contextlib import suppress

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.sparse import issparse

import graphcut

POINTS = np.random.default_rng(0).normal(size=(30, 2)) + 9 * (np.arange(30) % 2)[:, None]


def network():
    graph = nx.relabel_nodes(nx.karate_club_graph(), lambda node: f"n{node * 7 % 34}")
    nx.set_edge_attributes(graph, "friend", "tie")
    graph.add_edge("n0", "n0")
    return graph


RESULTS = {
    "graph": lambda: graphcut.as_graph(network()),
    "component": lambda: graphcut.largest_component(nx.union(network(), nx.path_graph("ab"))),
    "cut": lambda: graphcut.partition(
        network(), objective="cut", shares=[1, 2], node_weight=np.ones(34), truth="club"
    ),
    "communities": lambda: graphcut.communities(network(), initial="club"),
    "memberships": lambda: graphcut.cluster(POINTS, 2, method="nmfsc"),
    "peaks": lambda: graphcut.cluster(POINTS, 2, method="density-peaks"),
    "comparison": lambda: graphcut.compare(network(), 2, methods=["multilevel"], seeds=2),
    "stability": lambda: graphcut.stability(graphcut.partition(network(), shares=[1, 2])),
    "estimate": lambda: graphcut.estimate_k(network()),
}
COPIES = [lambda result: result, copy.deepcopy, lambda result: pickle.loads(pickle.dumps(result))]


def is_ours(value):
    return type(value).__module__.startswith("graphcut") and not isinstance(value, list | dict)


def offered(result):
    """Each public attribute, and what each public method returns if it needs no argument."""
    for name in dir(result):
        # The `cloud` of a similarity graph is the engines' working state, and not documented.
        if not name.startswith("_") and name != "cloud":
            value = getattr(result, name)
            if inspect.isroutine(value):
                try:
                    inspect.signature(value).bind()
                except (TypeError, ValueError):
                    continue
                value = value()
            yield name, list(value) if isinstance(value, Iterator) else value


def walk(value, seen):
    """The value, and all that can be reached from it."""
    if is_ours(value):
        if type(value) in seen:  # also since some methods return another of the same type
            return
        seen = seen | {type(value)}
        inner = [member for _, member in offered(value)]
    elif isinstance(value, nx.Graph):
        inner = [*value.nodes.values(), *value.edges.values()]
    elif issparse(value):
        inner = [value.data, value.indices]
    elif isinstance(value, dict):
        inner = list(value.values())
    else:
        inner = list(value) if isinstance(value, list | tuple) else []
    for member in inner:
        yield from walk(member, seen)
    yield value


def state(result):
    plain = np.ndarray, pl.DataFrame, list, dict, set, str, int, float
    return [repr(value) for value in walk(result, set()) if isinstance(value, plain)]


def spoil(value):
    with suppress(TypeError, ValueError):
        if isinstance(value, np.ndarray):
            value[...] = np.logical_not(value)
        elif isinstance(value, list | dict | set):
            value.clear()


@pytest.mark.parametrize("copied", COPIES, ids=["itself", "copy", "pickle"])
@pytest.mark.parametrize("name", RESULTS)
def test_nothing_that_a_result_hands_out_changes_it(name, copied):
    original = RESULTS[name]()
    state(original)  # what is computed on first use is copied too
    result = copied(original)
    before = state(result)
    for value in list(walk(result, set())):
        spoil(value)
    assert state(result) == before


def test_sorting_the_nodes_sorts_only_that_list():
    p = graphcut.communities(graph := nx.les_miserables_graph())
    parts, earlier, nodes = p.to_dict(), p.nodes, p.nodes
    nodes.sort()
    p.nodes.sort()
    assert nodes == sorted(graph)
    assert p.nodes == earlier == json.loads(json.dumps(p.nodes)) == list(graph)
    assert p.to_dict() == parts == graphcut.communities(p.graph).to_dict()


def test_the_nodes_are_a_plain_list_of_the_callers_own():
    p = graphcut.communities(nx.les_miserables_graph())
    heapq.heapify(p.nodes)
    assert type(p.nodes) is list
    assert dict(zip(p.nodes, p.labels, strict=True)) == p.to_dict()


def test_changing_the_input_afterwards_changes_no_result():
    graph, loads, shares, points = network(), np.ones(34), np.array([1.0, 2.0]), POINTS.copy()
    sparse = nx.to_scipy_sparse_array(graph, dtype=float)
    dense, labels = sparse.toarray(), np.arange(34) % 2
    edges = pd.DataFrame({"source": [1, 2], "target": [2, 3], "weight": 2.0, "year": [1990, 1991]})
    rows = pd.DataFrame({"x": points[:, 0], "kind": np.arange(30) % 2}, index=np.arange(30) * 2)
    results = [
        graphcut.partition(graph, objective="cut", node_weight=loads, shares=shares),
        graphcut.score(sparse, labels),
        graphcut.refine(dense, labels),
        graphcut.as_graph(edges),
        graphcut.cluster(points, method="multilevel", shares=shares, scale="none"),
        graphcut.cluster(rows, 2, truth="kind"),
    ]
    before = list(map(state, copy.deepcopy(results)))
    for array in loads, shares, points, sparse.data, sparse.indices, dense, labels:
        array[...] = 0
    edges.iloc[:, :] = rows.iloc[:, :] = 0
    for record in [*graph.nodes.values(), *graph.edges.values()]:
        record.clear()
    assert list(map(state, results)) == before
