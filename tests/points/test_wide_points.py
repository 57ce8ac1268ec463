"""Embeddings, text and pixels: how their columns and rows are treated, and what is found."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse import csr_array, load_npz
from scipy.spatial.distance import cdist, pdist
from sklearn.datasets import load_breast_cancer, load_digits, load_wine
from sklearn.decomposition import PCA

from graphcut import GraphcutError, cluster, from_points


def texts(n_empty=0):
    """Word counts of 600 texts of very different lengths, on six topics."""
    rng, topics = np.random.default_rng(0), np.arange(600) % 6
    rates = 0.004 + 0.08 * (np.arange(900) // 150 == topics[:, None])
    counts = rng.poisson(rates * rng.uniform(0.7, 6, (600, 1)))
    counts[:n_empty] = 0
    return csr_array(counts), topics


def mixture(n, k, columns, noise):
    rng, truth = np.random.default_rng(0), np.arange(n) % k
    return rng.normal(size=(k, columns))[truth] + rng.normal(0, noise, (n, columns)), truth


@pytest.mark.parametrize(
    "options", [{}, {"k": 6}, {"k": 6, "reduce": 0}, {"k": 6, "method": "k-means"}]
)
def test_texts_are_grouped_by_topic_whatever_their_length(options):
    counts, topics = texts(n_empty=8)
    result = cluster(counts, **options)
    assert result.against(np.where(np.arange(600) < 8, None, topics)).agreement.ari > 0.9
    assert "8 empty rows, near to no other" in result.notes


@pytest.mark.parametrize("options", [{}, {"kernel": "binary"}, {"metric": "cosine", "reduce": 0}])
def test_an_empty_row_is_no_one_s_neighbour(options):
    cloud = from_points(texts(n_empty=1)[0], **options).cloud
    assert cloud.point_of[0] not in cloud.neighbours(10).indices[:, :10]


@pytest.mark.parametrize("reduce", [None, 0])
def test_k_means_takes_sparse_rows(reduce):
    points, truth = mixture(90, 3, 20, 0.2)
    found = cluster(csr_array(points.clip(0)), 3, method="k-means", reduce=reduce, truth=truth)
    assert found.agreement.ari == 1


def test_one_column_has_two_directions():
    with pytest.raises(GraphcutError, match="4 clusters of 2 distinct rows"):
        cluster(np.random.default_rng(0).normal(size=50), 4, method="k-means", metric="cosine")


DIGITS = load_digits().data
COMPONENTS = PCA(20, random_state=0).fit_transform(DIGITS)


@pytest.mark.parametrize(
    ("points", "treatment"),
    [
        (DIGITS, "as they are"),
        (COMPONENTS, "as they are"),
        (COMPONENTS[::7, :6], "as they are"),
        (PCA(30, random_state=0).fit_transform(mixture(500, 4, 60, 0.1)[0]), "as they are"),
        (mixture(200, 4, 384, 1)[0], "as they are"),
        (load_wine().data, "rescaled"),
        (load_breast_cancer().data, "rescaled"),
        (mixture(200, 4, 60, 1)[0] * np.geomspace(1, 1e6, 60), "rescaled"),
    ],
)
def test_columns_of_one_kind_are_not_rescaled(points, treatment):
    assert from_points(points).notes[0].startswith(f"numbers, {treatment}")


@pytest.mark.parametrize("unit", [1e-30, 1, 1e30])
def test_a_projection_keeps_the_distances_of_rows_that_it_can_hold(unit):
    rng = np.random.default_rng(0)
    points = (rng.normal(size=(300, 8)) @ rng.normal(size=(8, 200)) + 50) * unit
    cloud = from_points(points, reduce=12).cloud
    assert pdist(cloud.space.rows[cloud.point_of]) / unit == pytest.approx(
        pdist(points) / unit, 1e-3
    )


@pytest.mark.parametrize(
    ("shape", "noise", "axes"), [((900, 4, 1000), 5, {16, 32}), ((3000, 300, 400), 1.5, {256, 400})]
)
def test_the_axes_follow_the_signal(shape, noise, axes):
    points, truth = mixture(*shape, noise)
    result = cluster(points, truth=truth)
    assert result.graph.cloud.space.rows.shape[1] in axes and result.agreement.ari > 0.95


@pytest.mark.parametrize("seed", range(6))
def test_a_faint_signal_on_all_axes_loses_none_to_noise(seed):
    rng = np.random.default_rng(seed)
    points = rng.normal(size=(700, 128))[np.arange(2800) % 700] + rng.normal(0, 1.3, (2800, 128))
    assert from_points(points, neighbors=1).cloud.space.rows.shape[1] >= 64


def test_textbook_graphs_keep_every_column():
    points = mixture(300, 4, 100, 1)[0]
    for options in {"kernel": "binary"}, {"metric": "manhattan"}, {"reduce": 0}:
        assert from_points(points, **options).cloud.space.rows.shape[1] == 100
    with pytest.raises(GraphcutError, match="leave reduce out"):
        from_points(points, metric="manhattan", reduce=5)


@pytest.mark.parametrize(
    ("points", "options"),
    [
        (texts(n_empty=1)[0], {}),
        (mixture(300, 4, 100, 1)[0], {}),
        (mixture(300, 4, 100, 1)[0], {"metric": "cosine"}),
        (400 * np.linalg.qr(mixture(300, 4, 300, 1)[0])[0], {}),
    ],
)
def test_a_new_row_that_equals_an_old_one_is_found(points, options):
    found = from_points(points, **options).cloud.locate(points[:20], 1)
    assert found.indices.ravel().tolist() == list(range(20))


@given(st.integers(0, 99), st.integers(1, 4), st.sampled_from(["knn", "mutual-knn"]))
def test_rank_weights_follow_their_formula(seed, count, graph):
    points = np.random.default_rng(seed).random((25, 2))
    ranks = cdist(points, points).argsort(axis=1).argsort(axis=1)
    arcs = ((ranks > 0) & (ranks <= count)) / (ranks + 1)
    expected = (arcs + arcs.T) * ((arcs * arcs.T > 0) | (graph == "knn"))
    found = from_points(points, graph=graph, kernel="rank", neighbors=count).to_scipy().toarray()
    assert found == pytest.approx(expected, abs=1.1e-4)  # but for the faint bridges


@pytest.mark.parametrize(
    ("name", "without_k", "with_k"),
    [("coil20", 0.65, 0.7), ("mnist-5k", 0.6, 0.6), ("stackoverflow-embedded", 0.57, 0.57)],
)
def test_real_sets(shared_data, name, without_k, with_k):
    arrays = np.load(shared_data / f"wide/{name}.npz")
    graph, truth = from_points(arrays["X"]), arrays["y"]
    assert cluster(graph, truth=truth).agreement.ari > without_k
    assert cluster(graph, len(set(truth)), truth=truth).agreement.ari > with_k


def test_real_tf_idf(shared_data):
    path = shared_data / "wide/stackoverflow-tfidf.npz"
    result = cluster(load_npz(path), 20, truth=np.load(path)["y"])
    assert result.sizes[0] < 0.3 * 20_000 and result.agreement.ari > 0.3


def test_word_counts_give_one_result_however_they_are_stored():
    counts = csr_array(texts()[0].toarray() * (np.arange(600) % 4 == np.arange(900)[:, None] % 4).T)
    assert (cluster(counts.toarray()).labels == cluster(counts, scale="none").labels).all()


@pytest.mark.parametrize("library", [pd, pl])
def test_a_column_of_vectors_is_taken_alone_and_never_left_out_unseen(library):
    points, truth = mixture(90, 3, 48, 0.3)
    frame = library.DataFrame({"size": points[:, 0], "vector": points.tolist()})
    assert cluster(frame["vector"], truth=truth).agreement.ari == 1
    with pytest.raises(GraphcutError, match="'vector' holds a vector in each row"):
        cluster(frame)
    assert cluster(frame, 2, ignore="vector").k == 2


def test_k_means_takes_a_matrix_of_zeros():
    assert cluster(csr_array((5, 3)), method="k-means").k == 1


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("method", ["self-tuning", "spectral", "density-peaks"])
def test_points_that_no_mutual_edge_reaches_get_a_cluster(method):
    points = np.random.default_rng(0).normal(size=(140, 40))
    result = cluster(points, method=method, graph="mutual-knn", neighbors=5)
    assert any("no edge reaches" in note for note in result.notes) and result.sizes.sum() == 140
