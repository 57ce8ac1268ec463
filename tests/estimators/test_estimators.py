import pickle

import numpy as np
import pytest
from scipy.linalg import eigh, subspace_angles
from scipy.sparse import csr_matrix, issparse
from scipy.spatial.distance import cdist
from sklearn import cluster
from sklearn.datasets import make_blobs, make_moons, make_swiss_roll
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import adjusted_rand_score as ari
from sklearn.metrics.pairwise import rbf_kernel
from sklearn.model_selection import GridSearchCV
from sklearn.neighbors import kneighbors_graph
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

import graphcut
from graphcut import GraphcutError
from graphcut._runtime.parallel import limit_threads
from graphcut.estimators import DensityPeaks, LaplacianEigenmaps, Leiden, SpectralClustering

CENTRES = [[5, 5], [11, 5], [5, 11]]
POINTS, TRUTH = make_blobs(450, centers=CENTRES, cluster_std=0.8, random_state=0)
NEW, NEW_TRUTH = make_blobs(90, centers=CENTRES, cluster_std=0.8, random_state=1)


def dense(matrix):
    return matrix.toarray() if issparse(matrix) else matrix


@parametrize_with_checks(
    [
        SpectralClustering(),
        SpectralClustering(affinity="nearest_neighbors"),
        DensityPeaks(),
        Leiden(),
        LaplacianEigenmaps(),
    ]
)
def test_scikit_learn_s_checks(estimator, check):
    check(estimator)


def test_it_has_scikit_learn_s_parameters_and_defaults():
    assert SpectralClustering().get_params() == cluster.SpectralClustering().get_params() | {
        "method": "auto",
        "metric": None,
    }


@pytest.mark.filterwarnings("ignore:Graph is not fully connected", "ignore:Array is not symm")
@pytest.mark.parametrize(
    ("settings", "prepare"),
    [
        ({}, np.array),
        ({"gamma": 0.01, "assign_labels": "discretize", "eigen_tol": 1e-9}, csr_matrix),
        ({"gamma": 9, "assign_labels": "cluster_qr", "n_jobs": 1, "eigen_tol": 0.0}, np.array),
        ({"affinity": "nearest_neighbors", "n_neighbors": 15, "n_init": 2}, np.array),
        ({"affinity": "laplacian", "eigen_solver": "lobpcg"}, np.array),
        ({"affinity": "precomputed"}, rbf_kernel),
        ({"affinity": "precomputed_nearest_neighbors"}, lambda rows: cdist(rows, rows)),
        (
            {"affinity": "precomputed_nearest_neighbors"},
            lambda rows: kneighbors_graph(rows, 20, mode="distance"),
        ),
        (
            {"affinity": lambda a, b, by: by ** -np.abs(a - b).sum(), "kernel_params": {"by": 3}},
            lambda rows: rows[:60],
        ),
    ],
)
def test_changing_the_import_keeps_the_affinity_and_the_clusters(settings, prepare):
    ours, theirs = (
        kind(3, random_state=0, **settings).fit(prepare(POINTS))
        for kind in (SpectralClustering, cluster.SpectralClustering)
    )
    np.testing.assert_allclose(dense(ours.affinity_matrix_), dense(theirs.affinity_matrix_))
    truth = TRUTH[: len(ours.labels_)]
    assert ari(truth, ours.labels_) >= ari(truth, theirs.labels_) - 0.01


@pytest.mark.parametrize("gamma", [0.01, 1, 20, 300])
def test_the_eigenmap_of_wide_and_narrow_kernels_is_a_dense_solver_s(gamma):
    points = make_moons(700, noise=0.15, random_state=0)[0]
    links = rbf_kernel(points, gamma=gamma) * (1 - np.eye(700))
    degrees = np.diag(links.sum(axis=1))
    exact = eigh(degrees - links, degrees, subset_by_index=[1, 3])[1]
    found = LaplacianEigenmaps(3, affinity="rbf", gamma=gamma).fit_transform(points)
    assert subspace_angles(np.sqrt(degrees) @ found, np.sqrt(degrees) @ exact).max() < 0.01
    with limit_threads(1):
        again = LaplacianEigenmaps(3, affinity="rbf", gamma=gamma).fit_transform(points)
    assert np.array_equal(found, again)


@pytest.mark.parametrize(
    "model",
    [
        SpectralClustering(None, random_state=0),
        SpectralClustering("auto", affinity="auto", random_state=0),
        SpectralClustering(None, method="self-tuning", random_state=0),
        SpectralClustering(3, method="spectral", affinity="nearest_neighbors", random_state=0),
        SpectralClustering(3, method="leiden", random_state=0),
        DensityPeaks(),
    ],
    ids=repr,
)
def test_it_finds_the_clusters_and_predicts_new_points(model):
    model = pickle.loads(pickle.dumps(model.fit(POINTS)))
    assert model.n_clusters_ == 3
    assert np.array_equal(model.predict(POINTS), model.labels_)
    assert ari([*TRUTH, *NEW_TRUTH], [*model.labels_, *model.predict(NEW)]) > 0.98
    np.testing.assert_allclose(model.transform([*NEW, [1e9, 1e9]]).sum(axis=1), 1)


@pytest.mark.parametrize(
    ("affinity", "relate"), [("precomputed", rbf_kernel), ("precomputed_nearest_neighbors", cdist)]
)
def test_new_points_come_as_rows_of_a_precomputed_matrix(affinity, relate):
    model = SpectralClustering(None, affinity=affinity, random_state=0).fit(relate(POINTS, POINTS))
    found = [*model.labels_, *model.predict(relate(NEW, POINTS))]
    assert ari([*TRUTH, *NEW_TRUTH], found) > 0.98


def neighbour_links(rows, others):
    return csr_matrix(rbf_kernel(rows, others) * (cdist(rows, others) < 1.5))


@pytest.mark.parametrize("relate", [rbf_kernel, neighbour_links])
def test_training_rows_keep_their_coordinates_and_new_rows_their_scale(relate):
    line = np.linspace(0, 6, 121)[:, None]
    model = LaplacianEigenmaps(affinity="precomputed")
    fitted = model.fit_transform(relate(line, line))
    assert np.array_equal(model.transform(relate(line[::7], line) * (1 + 1e-13)), fitted[::7])
    nearby = model.transform(relate(line + 1e-4, line))
    assert np.abs(nearby - fitted).max() < 0.03 * np.abs(fitted).max()


@pytest.mark.parametrize("kind", [np.array, csr_matrix])
def test_a_new_point_without_links_belongs_nowhere(kind):
    links = rbf_kernel(POINTS)
    rows = kind(np.vstack([np.zeros(450), links[-1]]))
    model = SpectralClustering(3, affinity="precomputed", random_state=0).fit(kind(links))
    assert model.predict(rows).tolist() == [-1, model.labels_[-1]]
    assert model.transform(rows)[0] == pytest.approx([1 / 3] * 3)
    assert not LaplacianEigenmaps(affinity="precomputed").fit(kind(links)).transform(rows)[0].any()
    with pytest.raises(GraphcutError, match="negative"):
        model.predict(-rows)


@pytest.mark.parametrize("kind", [np.array, csr_matrix])
def test_small_components_use_up_no_columns_of_the_eigenmap(kind):
    links = rbf_kernel(np.append(np.linspace(0, 6, 40), [100, 200, 201])[:, None])
    model = LaplacianEigenmaps(affinity="precomputed")
    points = model.fit_transform(kind(links))
    assert np.array_equal(model.transform(kind(links)), points)
    assert np.abs(points[:40]) == pytest.approx(
        np.abs(model.fit_transform(links[:40, :40])), abs=1e-3
    )
    assert not points[40:].any()


@pytest.mark.parametrize(
    ("model", "name"),
    [
        (SpectralClustering(3, method="leiden", assign_labels="discretize"), "assign_labels"),
        (SpectralClustering(3, method="self-tuning", affinity="laplacian"), "affinity"),
        (SpectralClustering(3, affinity="auto", gamma=9), "gamma"),
        (LaplacianEigenmaps(gamma=9), "gamma"),
        (LaplacianEigenmaps(affinity="rbf", n_neighbors=5), "n_neighbors"),
    ],
)
def test_a_parameter_without_effect_is_an_error(model, name):
    with pytest.raises(GraphcutError, match=f"no use for {name}"):
        model.fit(POINTS)


def test_noisy_moons_part_at_the_valley_on_a_graph_of_neighbours():
    points, truth = make_moons(3000, noise=0.1, random_state=0)
    model = SpectralClustering(2, affinity="nearest_neighbors", random_state=0)
    assert ari(truth, model.fit_predict(points)) > 0.97


def test_density_peaks_is_the_method_of_cluster():
    model = DensityPeaks(3).fit(POINTS)
    assert np.array_equal(model.labels_, graphcut.cluster(POINTS, 3, method="density-peaks").labels)
    assert model.labels_[model.cluster_centers_indices_].tolist() == [0, 1, 2]


def test_new_points_lie_along_the_unrolled_manifold():
    points, along = make_swiss_roll(1700, random_state=0)
    model = LaplacianEigenmaps().fit(points[:1500])
    assert abs(np.corrcoef(model.transform(points[1500:])[:, 0], along[1500:])[0, 1]) > 0.97


def test_pipelines_and_grid_searches():
    clusterer = make_pipeline(StandardScaler(), SpectralClustering(random_state=0))
    grid = {"spectralclustering__n_clusters": [2, 3, 5]}
    search = GridSearchCV(clusterer, grid, scoring="adjusted_rand_score", cv=3).fit(POINTS, TRUTH)
    assert search.best_estimator_[-1].n_clusters_ == 3
    classifier = make_pipeline(LaplacianEigenmaps(), StandardScaler(), LogisticRegression())
    assert classifier.fit(POINTS, TRUTH).score(NEW, NEW_TRUTH) > 0.98


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"affinity": "linear"}, "negative"),
        ({"affinity": "precomputed"}, "square"),
        ({"affinity": "near"}, "unknown affinity"),
        ({"assign_labels": "qr"}, "unknown assign_labels"),
        ({"n_clusters": 451}, "lower n_clusters"),
        ({"method": "best"}, "unknown method"),
    ],
)
def test_mistakes_are_named(settings, cause):
    with pytest.raises(graphcut.GraphcutError, match=cause):
        SpectralClustering(**settings).fit(POINTS - 7)


@pytest.mark.parametrize("gamma", [-1, "scale"])
def test_gamma_is_a_number_that_is_not_negative(gamma):
    with pytest.raises(GraphcutError, match="gamma"):
        SpectralClustering(2, gamma=gamma).fit([[0, 0], [0, 1], [4, 4], [4, 5]])


@pytest.mark.parametrize("metric", ["manhattan", "cosine"])
@pytest.mark.parametrize("kind", [SpectralClustering, LaplacianEigenmaps])
def test_the_metric_chooses_the_neighbours(kind, metric):
    points = np.random.default_rng(0).normal(size=(120, 5))
    arcs = kneighbors_graph(points, 10, metric=metric, include_self=True).toarray()
    model = kind(2, affinity="nearest_neighbors", metric=metric).fit(points)
    assert (dense(model.affinity_matrix_) == (arcs + arcs.T) / 2).all()
    with pytest.raises(GraphcutError, match="no use for metric"):
        kind(2, affinity="rbf", metric=metric).fit(points)


def test_a_grid_search_tunes_leiden():
    grid = {"resolution": [0.05, 20], "metric": ["euclidean", "cosine"]}
    search = GridSearchCV(Leiden(), grid, scoring="adjusted_rand_score", cv=2).fit(POINTS, TRUTH)
    assert search.best_params_ == {"resolution": 0.05, "metric": "euclidean"}
    assert ari(NEW_TRUTH, search.predict(NEW)) == 1
