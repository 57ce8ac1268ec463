"""The driver's own promises, with phases that are simple enough to check by hand."""

import networkx as nx
import numpy as np
import pytest

import graphcut
from graphcut.multilevel import local_moving
from graphcut.multilevel.community.leiden import LEIDEN
from graphcut.multilevel.community.problem import community_level
from graphcut.multilevel.context import Context, Preset
from graphcut.multilevel.driver import search, v_cycle
from graphcut.multilevel.level import Parts, overlay


def path_level(n):
    return community_level(graphcut.as_graph(nx.path_graph(n)), "modularity")


def pairs(level, context):
    return level.parts(np.arange(level.n_nodes, dtype=np.uint32) // 2)


def test_shared_levels_are_visited_once_and_the_others_by_every_run():
    refined = []

    def refine(parts, context):
        refined.append(parts.level.n_nodes)
        return parts

    work = {"runs": (3, 3), "shared_arcs": 40, "coarsest_nodes": 4}
    preset = Preset(pairs, starts=(pairs,), refine=refine, portfolio=(v_cycle,), **work)
    parts = search(path_level(64), Context(preset, np.random.default_rng(0)))
    assert refined == [4, 8, 16] * 3 + [32, 64]
    assert parts.labels.tolist() == [0] * 32 + [1] * 32


def test_no_depth_of_hierarchy_is_too_much():
    def merge_one(level, context):
        return level.parts(np.arange(level.n_nodes, dtype=np.uint32).clip(1))

    preset = Preset(merge_one, (pairs,), refine=lambda parts, _: parts, coarsest_nodes=4)
    parts = v_cycle(path_level(1500), Context(preset, np.random.default_rng(0)))
    assert parts.sizes().tolist() == [1498, 2]


@pytest.mark.parametrize("count", [3, 400])
def test_an_overlay_keeps_together_what_both_labellings_do(count):
    first, second = np.random.default_rng(0).integers(count, size=(2, 900), dtype=np.uint32)
    labels = overlay(first, second)
    assert len(set(zip(first, second, labels, strict=True))) == labels.max() + 1
    assert len(set(zip(first, second, strict=True))) == labels.max() + 1


@pytest.mark.parametrize("objective", ["modularity", "cpm"])
def test_margins_never_exceed_what_a_move_costs(objective, monkeypatch):
    monkeypatch.setattr(local_moving, "_MARGIN_ARCS", 0)
    graph = nx.les_miserables_graph()
    graph.add_edge("Valjean", "Valjean", weight=9)
    level = community_level(graphcut.as_graph(graph), objective)
    context = Context(LEIDEN["fast"], np.random.default_rng(0))
    parts = local_moving.move_nodes(level.singletons(), context, 0.3)
    margins, cost = local_moving._margins(parts), parts.costs().sum()
    assert (margins > 0).sum() > 20
    for node, part in np.ndindex(77, parts.count + 1):
        if part != parts.labels[node]:
            labels = parts.labels.copy()
            labels[node] = part
            assert (
                Parts(level, labels, parts.count + 1).costs().sum() - cost >= margins[node] - 1e-9
            )
