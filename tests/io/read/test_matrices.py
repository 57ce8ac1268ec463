"""Matrices as arrays, frames and files: names, two modes and the diagonal."""

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse

from graphcut import GraphcutError, as_graph, communities, read_graph
from graphcut.io.read.questions import Question
from tests.reading import edges_of

CALLS = pd.DataFrame({"source": list("aabcc"), "target": list("bbcda")})
VISITS = pd.DataFrame({"person": ["ann", "ann", "bo", "cy"], "event": ["e1", "e2", "e2", "e3"]})
BLOCKS = np.kron(np.eye(2), np.full((3, 3), 3)) + 1 + np.diag([56, 46, 36] * 2)
ABC = list("abcdef")
RATINGS = pd.DataFrame(
    np.where(np.eye(7, 5) + np.eye(7, 5, -2), 3, np.nan),
    pd.Index([1, 2, 3, 4, 5, 6, 9], name="user_id"),
    pd.Index(range(1, 6), name="movie_id"),
)


def ties(graph):
    return {frozenset(pair): weight for pair, weight in edges_of(graph).items()}


def saved(frame, folder):
    frame.to_csv(folder / "m.csv")
    frame.rename(columns=str).to_parquet(folder / "m.parquet")
    frame.to_excel(folder / "m.xlsx", engine="xlsxwriter")
    return [folder / f"m.{suffix}" for suffix in ("csv", "parquet", "xlsx")]


def test_columns_in_another_order_are_matched_by_name():
    network = nx.les_miserables_graph()
    frame = nx.to_pandas_adjacency(network)
    graph = as_graph(frame[sorted(frame)])
    assert (graph.nodes, ties(graph)) == (list(network), ties(as_graph(network)))
    numbered = nx.to_pandas_adjacency(nx.path_graph([3, 1, 2, 7])).rename(columns=str)
    assert edges_of(as_graph(numbered)) == {(3, 1): 1, (1, 2): 1, (2, 7): 1}


@pytest.mark.parametrize("calls", [CALLS, CALLS[:3], CALLS.map(ord), CALLS[2:].map(ord)])
@pytest.mark.parametrize("margins", [False, True])
def test_a_crosstab_of_two_ends_is_the_graph_of_its_rows(calls, margins):
    frame = pd.crosstab(calls.source, calls.target, margins=margins)
    for directed in False, True:
        found, rows = (as_graph(source, directed=directed) for source in (frame, calls))
        assert (set(found.nodes), found.bipartite) == (set(rows.nodes), False)
        assert (edges_of(found) == edges_of(rows)) if directed else (ties(found) == ties(rows))


def test_a_crosstab_of_two_kinds_has_two_modes_even_if_square():
    graph = as_graph(pd.crosstab(VISITS.person, VISITS.event))
    assert (graph.kinds, graph.nodes) == (
        ("person", "event"),
        ["ann", "bo", "cy", "e1", "e2", "e3"],
    )
    assert list(edges_of(graph)) == list(VISITS.itertuples(index=False))


def test_a_pivot_keeps_its_ids_and_its_gaps_are_no_edges():
    rows = pd.DataFrame({"user": [1, 1, 2, 5], "film": [1, 2, 2, 2], "stars": [4, 2.5, 3, np.nan]})
    assert as_graph(RATINGS).kinds == ("user_id", "movie_id")
    graph = as_graph(rows.pivot(index="user", columns="film", values="stars"))
    assert graph.nodes == [("user", 1), ("user", 2), ("user", 5), ("film", 1), ("film", 2)]
    assert edges_of(graph) == {
        (("user", 1), ("film", 1)): 4,
        (("user", 1), ("film", 2)): 2.5,
        (("user", 2), ("film", 2)): 3,
    }


@pytest.mark.parametrize("kind", [np.asarray, scipy.sparse.csr_array, scipy.sparse.coo_matrix])
@pytest.mark.parametrize(("shape", "options"), [((6, 4), {}), ((5, 5), {"bipartite": True})])
def test_rows_and_columns_as_two_modes(kind, shape, options):
    cells = np.random.default_rng(0).poisson(0.7, shape)
    cells[2] = 0
    graph = as_graph(kind(cells), **options)
    assert graph.nodes == [(side, at) for side in (0, 1) for at in range(shape[side])]
    assert np.array_equal(graph.to_scipy().toarray()[: shape[0], shape[0] :], cells)
    assert graph.n_edges == np.count_nonzero(cells)


def test_a_dominant_diagonal_is_self_similarity():
    assert communities(BLOCKS, seed=0).labels.tolist() == [0, 0, 0, 1, 1, 1]
    assert "diagonal" in as_graph(BLOCKS).notes[0]
    assert as_graph(BLOCKS, loops="keep").loops.tolist() == [60, 50, 40] * 2
    assert as_graph(scipy.sparse.csr_array(BLOCKS)).loops.all()
    features = pd.DataFrame(np.random.default_rng(0).normal(size=(30, 6)), columns=ABC).assign(f=1)
    graph = as_graph(features.corr())
    assert (graph.nodes, graph.n_edges) == (ABC, 10)


@pytest.mark.parametrize("first", [0, 3])
def test_any_other_diagonal_holds_loops(first):
    cells = BLOCKS.copy()
    cells[0, 0] = first
    assert as_graph(cells).loops.tolist() == cells.diagonal().tolist()


@pytest.mark.parametrize(
    ("frame", "options"),
    [
        (pd.DataFrame(BLOCKS, ABC, ABC), {}),
        (pd.DataFrame(BLOCKS, ABC, ABC)[ABC[::-1]], {"loops": "keep"}),
        (pd.DataFrame(np.tril(BLOCKS, -1) + np.eye(6, k=1), ABC, ABC), {"directed": True}),
        (pd.DataFrame(np.triu(BLOCKS, 1), ABC, ABC).replace(0, np.nan), {}),
        (pd.DataFrame(BLOCKS > 2, ABC, ABC), {}),
        (RATINGS.rename_axis(columns=None), {}),
        (pd.DataFrame(BLOCKS, range(1, 7), range(1, 7)), {}),
        (pd.DataFrame(BLOCKS, ABC, ABC), {"bipartite": True}),
        (pd.DataFrame(np.eye(6, 5, 1, int), ABC, list("vwxyz")), {}),
        (pd.DataFrame(np.eye(6, 6, 1, int) + np.eye(6, 6, 0, int), ABC, list("uvwxyz")), {}),
    ],
)
def test_one_matrix_one_graph(frame, options, tmp_path):
    expected = as_graph(frame, **options)
    for path in saved(frame, tmp_path):
        graph = read_graph(path, **options)
        assert (graph.nodes, edges_of(graph)) == (expected.nodes, edges_of(expected)), path
        assert (graph.bipartite, graph.directed) == (expected.bipartite, expected.directed)


@pytest.mark.parametrize(
    ("source", "doubt"),
    [
        (np.random.default_rng(0).normal(size=(40, 2)), "points"),
        (np.random.default_rng(0).integers(1, 99, (80, 5)), "points"),
        (pd.DataFrame(BLOCKS[:, :4] / 7, ABC, list("wxyz")), "points"),
        (pd.DataFrame(BLOCKS, ABC, list("abcdeF")), "'F' heads a row or a column but not both"),
        (pd.crosstab([1, 1, 2, 3], [1, 2, 3, 3], rownames=["user"], colnames=["film"]), "same"),
    ],
)
def test_a_doubtful_matrix_asks(source, doubt):
    with pytest.raises(Question, match=doubt) as asked:
        as_graph(source)
    for reading in asked.value.readings:
        assert as_graph(source, **reading).bipartite == reading["bipartite"]


def test_edges_with_names_in_the_index_are_no_matrix():
    frame = pd.DataFrame(nx.cycle_graph(9).edges, list("abcdefghi"), ["source", "target"])
    assert as_graph(frame.assign(year=1, month=2, day=3), weight=None).nodes == list(range(9))
    frame.columns = ["one", "other"]
    with pytest.raises(Question) as asked:
        as_graph(frame)
    assert [as_graph(frame, **reading).n_nodes for reading in asked.value.readings] == [11, 9]


def test_a_name_that_heads_two_rows_is_refused():
    with pytest.raises(GraphcutError, match="'a' heads two"):
        as_graph(pd.DataFrame(BLOCKS, list("aacdef"), ABC), format="matrix")
