"""Labels and weights reach the right rows and nodes, however they are held."""

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest

import graphcut
from graphcut import GraphcutError

N = 60


def table(ids):
    rng = np.random.default_rng(0)
    kind = rng.permutation(N) % 3
    x, y = rng.normal(size=(2, N)) + 30 * kind
    return pd.DataFrame({"id": ids, "x": x, "y": y, "kind": kind, "load": 1.0 + 9 * (kind == 0)})


IDS = {
    "shuffled": np.random.default_rng(1).permutation(N),
    "from 1": np.arange(1, N + 1),
    "text": [f"p{number}" for number in range(N)],
}
FRAMES = {
    "plain": lambda frame: frame,
    "shuffled": lambda frame: frame.sample(frac=1, random_state=2),
    "filtered": lambda frame: frame[frame.index % 5 > 0],
    "sliced": lambda frame: frame[::-2],
    "text index": lambda frame: frame.set_axis([f"row {number}" for number in range(N)]),
    "repeated index": lambda frame: frame.set_axis(np.arange(N) % 7),
    "two levels": lambda frame: frame.set_index([np.arange(N) % 2, np.arange(N) // 2]),
}
POINTS = {
    "frame": lambda frame: graphcut.from_points(frame[["id", "x", "y"]]),
    "named id": lambda frame: graphcut.from_points(frame[["id", "x", "y"]], id="id"),
    "array": lambda frame: graphcut.from_points(frame[["x", "y"]].to_numpy()),
}


@pytest.mark.parametrize("points", POINTS)
@pytest.mark.parametrize("shape", FRAMES)
@pytest.mark.parametrize("ids", IDS)
def test_a_column_is_matched_row_by_row(ids, shape, points):
    frame = FRAMES[shape](table(IDS[ids]))
    graph = POINTS[points](frame)
    for kinds in frame["kind"], pl.Series(frame["kind"].to_numpy()):
        assert graphcut.score(graph, kinds).against(frame["kind"].to_numpy()).agreement.ari == 1


def test_every_argument_by_row():
    frame = table(IDS["shuffled"])
    points, kinds = frame[["id", "x", "y"]], frame["kind"]
    found = graphcut.cluster(points, 3, truth=kinds)
    assert found.agreement.ari == found.against(kinds).agreement.ari == 1
    race = graphcut.compare(points, 3, kinds, points=True, methods={"given": kinds.to_numpy()})
    assert race["given"].agreement.ari == 1
    for method, name, column in (
        ("multilevel", "node_weight", "load"),
        ("leiden", "initial", "kind"),
    ):
        options = {"k": 2, "objective": "cut"} if name == "node_weight" else {}
        by_series, by_array = (
            graphcut.cluster(points, method=method, **options, **{name: values}).labels.tolist()
            for values in (frame[column], frame[column].to_numpy())
        )
        assert by_series == by_array


@pytest.mark.parametrize("ids", IDS)
def test_an_index_that_names_the_rows_is_followed(ids, tmp_path):
    frame = table(IDS[ids])
    points = frame[["id", "x", "y"]]
    points.to_csv(tmp_path / "points.csv", index=False)
    by_id = frame.set_index("id")["kind"]
    for source in points, tmp_path / "points.csv", pl.DataFrame(points.to_dict("list")):
        found = graphcut.cluster(source, 3)
        for truth in frame["kind"], by_id, by_id.sort_index(), by_id[::-1], by_id.iloc[:20]:
            assert found.against(truth).agreement.ari == 1
        assert found.against(pd.Series(by_id.to_dict())).agreement.ari == 1


@pytest.mark.parametrize("shape", ["plain", "shuffled", "filtered"])
def test_rows_of_one_frame_are_aligned_as_in_pandas(shape):
    frame = table(IDS["shuffled"])
    found = graphcut.cluster(FRAMES[shape](frame)[["id", "x", "y"]], 3, id="id")
    for truth in frame["kind"], frame["kind"].sort_values():
        assert found.against(truth).agreement.ari == 1
    some = FRAMES[shape](frame)["kind"].iloc[::2]
    assert found.against(some).agreement[2:6] == (1, 1, 1, len(some))


def test_beside_a_graph_the_index_names_nodes():
    graph = nx.Graph([(3, 2), (2, 1), (1, 0)])
    assert graphcut.cut(graph, pd.Series([0, 0, 1, 1], index=[0, 2, 1, 3])) == 3
    assert graphcut.score(graph, pd.Series([0, 1, 1, 1])).communities() == [{0}, {1, 2, 3}]
    with pytest.raises(GraphcutError, match="2 twice"):
        graphcut.cut(graph, pd.Series([0, 0, 1, 1, 1], index=[0, 1, 2, 3, 2]))


def test_equal_sets_are_one_label():
    graph = nx.LFR_benchmark_graph(250, 3, 1.5, 0.1, average_degree=5, min_community=20, seed=10)
    sets = dict(graph.nodes(data="community"))
    numbers = {node: min(members) for node, members in sets.items()}
    copies = [set(members) for members in sets.values()]
    expected = graphcut.communities(graph, truth=numbers).agreement
    for labels in "community", sets, copies, list(map(frozenset, copies)), pd.Series(sets):
        assert graphcut.communities(graph, truth=labels).agreement == pytest.approx(expected)
        assert graphcut.cut(graph, labels) == graphcut.cut(graph, numbers)
        assert graphcut.communities(graph, initial=labels).k >= len(set(numbers.values()))


def test_overlapping_sets_are_refused():
    graph = nx.path_graph(4)
    with pytest.raises(GraphcutError, match="overlap: 2 different ones hold 'a'"):
        graphcut.cut(graph, {0: {"a"}, 1: {"a"}, 2: {"a", "b"}, 3: {"c"}})
    with pytest.raises(GraphcutError, match="node 1 twice"):
        graphcut.cut(graph, [{0, 1}, {1, 2, 3}])
