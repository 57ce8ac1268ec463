"""`from_points`: columns, neighbours and weights, against scikit-learn and brute force."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array, random_array
from scipy.spatial.distance import cdist
from sklearn.metrics import pairwise
from sklearn.neighbors import kneighbors_graph

import graphcut
from graphcut import GraphcutError, from_points
from graphcut.points import cells, size
from graphcut.points.neighbours import Space

POINTS = np.random.default_rng(0).random((60, 3))
ROWS = ["a,1.5,red,10", "b,,red,20", "c,2.5,blue,30", "d,9.5,,45", "e,8.5,blue,55"]
TABLE = "\n".join(["id,size,colour,price", *ROWS])


def matrix(points, **options):
    return from_points(points, **options).to_scipy().toarray()


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine"])
@pytest.mark.parametrize("shape", [(80, 2), (80, 20), (1200, 20)], ids=["tree", "scan", "cells"])
def test_knn_graphs_match_scikit_learn(metric, shape):
    points = np.random.default_rng(1).standard_normal(shape)
    arcs = kneighbors_graph(points, 5, metric=metric).toarray()
    options = {"kernel": "binary", "neighbors": 5, "metric": metric, "scale": "none"}
    assert (matrix(points, **options) == np.maximum(arcs, arcs.T)).all()
    assert (matrix(points, graph="mutual-knn", **options) == np.minimum(arcs, arcs.T)).all()


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine"])
def test_sparse_and_precomputed_points_give_the_dense_graph(metric):
    sparse = random_array((50, 30), density=0.4, random_state=0)
    dense = matrix(sparse.toarray(), metric=metric, scale="none")
    distances = pairwise.pairwise_distances(sparse.toarray(), metric=metric)
    distances = np.sqrt(2 * distances) if metric == "cosine" else distances  # the chords
    assert matrix(sparse, metric=metric) == pytest.approx(dense)
    assert matrix(distances, metric="precomputed") == pytest.approx(dense)


@pytest.mark.parametrize("axes", [3, 12])
def test_an_epsilon_graph_is_in_the_users_units(axes):
    points = np.random.default_rng(2).random((70, axes)) * np.geomspace(1, 50, axes)
    assert (matrix(points, epsilon=9) == (cdist(points, points) <= 9) - np.eye(70)).all()


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({"sigma": 0.5}, pairwise.rbf_kernel(POINTS, gamma=2)),
        ({"kernel": "cosine"}, pairwise.cosine_similarity(POINTS)),
        ({"kernel": "polynomial", "degree": 2}, pairwise.polynomial_kernel(POINTS, degree=2)),
        ({"kernel": "sigmoid", "coef0": 0}, pairwise.sigmoid_kernel(POINTS, coef0=0)),
    ],
)
def test_kernels_match_scikit_learn(options, expected):
    assert matrix(POINTS, graph="full", **options) == pytest.approx(expected * (1 - np.eye(60)))


def test_the_default_weights_follow_their_formula():
    distances = cdist(POINTS, POINTS)
    near = distances <= np.sort(distances)[:, 10:11]
    widths = (distances * near).sum(axis=1) / 10
    shared = near.astype(int) @ near.T
    weights = shared / (22 - shared) * np.exp(-2 * distances**2 / np.outer(widths, widths))
    density = np.minimum(1, np.median(widths) / widths) ** 2
    expected = np.maximum(weights * np.outer(density, density), 1e-4) * (near | near.T)
    assert matrix(POINTS) == pytest.approx(expected * (1 - np.eye(60)))


def test_neighbours_are_exact_in_tight_clusters_far_apart():
    rng = np.random.default_rng(3)
    points = rng.standard_normal((1600, 12)) + 1e6 * rng.integers(2, size=(1600, 1))
    expected = np.sort(cdist(points, points))[:, 1:6]
    assert Space(points).neighbours(5).distances == pytest.approx(expected)


def test_most_neighbours_are_found_past_the_exact_size(monkeypatch):
    monkeypatch.setattr(cells, "MAX_EXACT", 100)
    monkeypatch.setattr(cells, "CANDIDATES", 1000)
    rng = np.random.default_rng(4)
    points = rng.standard_normal((3000, 16)) + 3 * rng.standard_normal((6, 16)).repeat(500, 0)
    expected = np.sort(cdist(points, points))[:, 1:6]
    assert np.isclose(Space(points).neighbours(5).distances, expected).mean() > 0.95


@given(st.permutations(range(40)))
def test_the_order_of_rows_changes_nothing(order):
    grid = np.indices((8, 5)).reshape(2, -1).T  # full of ties
    assert (matrix(grid[order]) == matrix(grid)[np.ix_(order, order)]).all()


def test_a_table_says_how_its_columns_were_treated(save):
    graph = from_points(save(TABLE, "shop.csv"))
    assert graph.nodes == list("abcde")
    assert graph.notes[:4] == (
        "left out (an id): 'id'",
        "numbers, rescaled: 'size', 'price'",
        "1 gap filled with the median: 'size'",
        "categories, one-hot: 'colour'",
    )


@pytest.mark.parametrize(
    "text",
    [
        TABLE.replace(",", ";").replace(".", ","),
        "\ufeff" + TABLE.replace("\n", "\r\n"),
        TABLE.replace(",", "\t"),
        TABLE.replace(",,", ",NA,"),
        TABLE.replace(",,", ",?,"),
        TABLE.replace("price\n", "price\n,(cm),,[$]\n"),
        TABLE.replace("price\n", "price\n-,-,-,-\n"),
        TABLE + "\nTotal,22,,160",
        TABLE.replace("0\n", "0 kg\n"),
        "Prices in May\n\n" + TABLE,
        "\n".join(ROWS),
    ],
)
def test_a_file_as_people_save_it_gives_the_clean_result(save, text):
    assert (matrix(save(text, "saved.csv")) == matrix(save(TABLE, "clean.csv"))).all()


def test_frames_give_the_result_of_their_file(save):
    path = save(TABLE, "shop.csv")
    for frame in pd.read_csv(path), pd.read_csv(path, index_col=0), pl.read_csv(path):
        assert (matrix(frame) == matrix(path)).all()
        assert from_points(frame).nodes == list("abcde")


def test_ids_and_truth_are_never_features():
    frame = pd.DataFrame(POINTS, columns=list("xyz"))
    frame.insert(0, "no", range(1, 61))
    frame = frame.assign(patient_id=range(900, 840, -1), kind=["+", "-"] * 30, same=7)
    graph = from_points(frame, truth="Kind")
    assert graph.to_scipy().toarray() == pytest.approx(matrix(POINTS))
    assert graph.attributes["kind"][:2].tolist() == ["+", "-"]
    assert (matrix(frame, columns=["x", 3]) == matrix(POINTS[:, :2])).all()
    assert (matrix(POINTS, ignore=3) == matrix(POINTS[:, :2])).all()


def test_new_rows_get_the_fitted_treatment(save):
    frame = pl.read_csv(save(TABLE, "shop.csv"))
    found = from_points(frame).cloud.locate(frame[[3, 1]], 1)
    assert found.indices.ravel().tolist() == [3, 1]
    assert not found.distances.any()


def test_a_point_graph_serves_the_other_verbs_and_leaves_its_input_alone():
    points = np.vstack([POINTS, POINTS + 9, POINTS[:5]])
    points[3, 1] = np.nan
    before, graph = points.copy(), from_points(points, scale="none")
    assert np.array_equal(points, before, equal_nan=True)
    for method in "multilevel", "nmfsc":
        assert graphcut.partition(graph, 2, method=method).sizes.tolist() == [65, 60]
    assert graphcut.largest_component(from_points(points, epsilon=1)).n_nodes < 125


@pytest.mark.parametrize(
    ("points", "options", "message"),
    [
        (POINTS - 0.5, {"kernel": "cosine", "graph": "full"}, "negative weight"),
        (POINTS, {"kernel": "sigmoid", "coef0": -5}, "negative weight"),
        (POINTS, {"kernel": "binary", "sigma": 1}, "takes no sigma"),
        (POINTS, {"graph": "knn", "epsilon": 1}, "takes no epsilon"),
        (POINTS, {"metric": "precomputed"}, "square"),
        (np.ones((3, 3)), {"metric": "precomputed"}, "diagonal"),
        (POINTS, {"columns": ["size"]}, "names no column"),
        (csr_array(POINTS), {"scale": "range"}, "never rescaled"),
        ([[1, 2], [3]], {}, "differ in length"),
        ([[1, np.inf], [3, 4]], {}, "finite"),
        (np.zeros((0, 2)), {}, "no points"),
        (None, {}, "cannot make points"),
        (pl.DataFrame({"x": ["1", "2", "3", "oops"]}), {}, "row 4: 'oops' is no number"),
        (pl.DataFrame({"x": [1, 2], "n": [5, 5]}), {"id": "n"}, "does not tell this row apart"),
    ],
)
def test_bad_input_names_its_cause(points, options, message):
    with pytest.raises(GraphcutError, match=message):
        from_points(points, **options)


def test_graphs_past_their_limits_are_refused(monkeypatch):
    with pytest.raises(GraphcutError, match="nearest neighbours"):
        from_points(np.arange(10_001), graph="full")
    monkeypatch.setattr(size, "MAX_PAIRS", 1000)
    with pytest.raises(GraphcutError, match="lower epsilon"):
        from_points(POINTS, epsilon=5)


def test_a_wide_radius_is_refused_before_any_search(monkeypatch):
    monkeypatch.delattr(Space, "nearest")
    with pytest.raises(GraphcutError, match=r"lower epsilon, which gives each point about 49,\d+"):
        from_points(np.random.default_rng(0).normal(size=(50_000, 2)), epsilon=5)


@pytest.mark.parametrize("metric", ["euclidean", "manhattan", "cosine", "precomputed"])
@pytest.mark.parametrize("sparse", [False, True])
def test_the_sample_refuses_no_graph_within_the_limit(monkeypatch, metric, sparse):
    points = np.random.default_rng(0).random((400, 3))
    distances = cdist(
        points, points, {"manhattan": "cityblock", "cosine": metric}.get(metric, "eu")
    )
    given = distances if metric == "precomputed" else csr_array(points) if sparse else points
    epsilon = np.quantile(distances, 0.3) * (1 + 1e-9)
    arcs = np.count_nonzero(distances <= epsilon) - len(points)
    monkeypatch.setattr(size, "MAX_PAIRS", arcs)
    assert from_points(given, metric=metric, epsilon=epsilon).n_half_edges == arcs
    for limit, message in (arcs - 1, "lower epsilon$"), (arcs // 2, "each point about 1[12].$"):
        monkeypatch.setattr(size, "MAX_PAIRS", limit)
        with pytest.raises(GraphcutError, match=message):
            from_points(given, metric=metric, epsilon=epsilon)


@pytest.mark.parametrize("labels", [np.arange(60) % 2, ["a", "b"] * 30])
def test_a_column_of_labels_is_a_feature_only_on_request(labels):
    frame = pl.DataFrame({"x": POINTS[:, 0], "Class": labels})
    graph = from_points(frame)
    assert (graph.to_scipy() != from_points(frame.drop("Class")).to_scipy()).nnz == 0
    assert graph.attribute("Class").tolist() == list(labels)
    assert (graph.to_scipy() != from_points(frame, columns=["x", "Class"]).to_scipy()).nnz
