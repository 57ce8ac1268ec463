"""The default method's choice of k, and the evidence behind it."""

import pickle
import re

import numpy as np
import pytest
from click.testing import CliRunner
from scipy.sparse import csr_array
from scipy.spatial.distance import cdist
from sklearn.datasets import load_digits, load_iris, make_blobs, make_circles

import graphcut
from graphcut import cluster, from_points
from graphcut._kernels.borders import sum_links
from graphcut.cli import cli
from graphcut.points.neighbours import Space
from graphcut.points.silhouette import QuickSilhouette


def blobs_on_a_grid(k, size, columns):
    """Blobs of σ = 1 that lie 20σ apart."""
    truth = np.arange(k).repeat(size)
    points = np.random.default_rng(0).standard_normal((k * size, columns))
    points[:, :2] += 20 * np.column_stack(np.divmod(truth, int(k**0.5) + 1))
    return points, truth


@pytest.mark.parametrize("columns", [2, 10])
@pytest.mark.parametrize(("k", "size"), [(60, 50), (10, 6), (8, 8), (400, 10)])
def test_many_small_clusters_are_counted(k, size, columns):
    points, truth = blobs_on_a_grid(k, size, columns)
    if columns > 2:
        points[:, 2:] += (
            points.std() * np.random.default_rng(1).normal(size=(k, columns - 2))[truth]
        )
    for asked in None, k:
        assert cluster(points, asked, truth=truth).agreement.ari == 1


@pytest.mark.parametrize("shape", [(300, 2), (3000, 2), (500, 5), (2000, 30), (400, 300)])
def test_one_blob_is_one_cluster(shape):
    for seed in range(4):
        assert cluster(np.random.default_rng(seed).standard_normal(shape)).k == 1


@pytest.mark.parametrize("k", [None, 2])
@pytest.mark.parametrize("columns", [2, 20, 200])
@pytest.mark.parametrize(("many", "few"), [(500, 12), (2000, 12), (2000, 50)])
def test_a_small_distant_cluster_is_found(many, few, columns, k):
    points = np.random.default_rng(0).standard_normal((many + few, columns))
    points[many:, 0] += 30
    assert cluster(points, k).labels.tolist() == [0] * many + [1] * few


@pytest.mark.parametrize("seed", range(4))
def test_the_three_irises_are_told_apart(seed):
    points, truth = load_iris(return_X_y=True)
    assert cluster(points, 3, truth=truth, seed=seed).agreement.ari > 0.7


def test_the_digits_make_about_ten_clusters():
    points, truth = load_digits(return_X_y=True)
    result = cluster(points, truth=truth)
    assert 9 <= result.k <= 15 and result.agreement.ari > 0.8
    assert (cluster(points, threads=1).labels == result.labels).all()
    order = np.random.default_rng(0).permutation(len(points))
    assert cluster(points[order], truth=result.labels[order]).agreement.ari > 0.8


@pytest.mark.parametrize("method", ["self-tuning", "k-means", "spectral"])
def test_the_runners_up_come_with_their_evidence(method):
    result = cluster(blobs_on_a_grid(4, 40, 2)[0], method=method)
    ks, evidence = zip(*result.details.candidates, strict=True)
    assert ks[0] == result.k == 4 and len(set(ks)) == len(ks) > 1
    assert list(evidence) == sorted(evidence, reverse=True)
    assert cluster(result.graph, 4, method=method).details.candidates is None


def test_the_command_prints_the_runners_up(tmp_path):
    np.save(path := tmp_path / "points.npy", blobs_on_a_grid(4, 40, 2)[0])
    printed = CliRunner().invoke(cli, ["cluster", str(path)]).stderr
    assert re.search(r"the evidence for k is [\d.]+ for 4, ", printed)


def test_the_embedding_is_there_on_request_and_after_a_pickle():
    points, truth = blobs_on_a_grid(3, 30, 2)
    result = pickle.loads(pickle.dumps(cluster(np.vstack([points, points[:5]]))))
    places = result.details.embedding
    assert places.shape == (95, 3) and not places.flags.writeable
    assert cluster(places[:90], 3, method="k-means", truth=truth).agreement.ari == 1


@pytest.mark.parametrize(
    "options", [{"graph": "mutual-knn", "neighbors": 8}, {"kernel": "rank"}, {"epsilon": 0.12}]
)
def test_k_is_chosen_on_a_graph_of_the_user(options):
    points, truth = make_circles(500, noise=0.04, factor=0.4, random_state=0)
    points, truth = np.vstack([points, [[0, 1.5], [1.6, 0]]]), np.append(truth, [0, 0])
    assert cluster(points, truth=truth, **options).agreement.ari > 0.98


def test_k_is_chosen_from_distances():
    points, truth = make_blobs(300, 6, centers=5, random_state=0)
    assert cluster(cdist(points, points), metric="precomputed", truth=truth).agreement.ari == 1


def test_the_sums_over_links_are_those_of_the_matrices():
    rng = np.random.default_rng(0)
    near = from_points(rng.random((80, 3))).cloud.neighbourhoods(7)
    labels, closeness = rng.integers(4, size=80, dtype=np.uint32), rng.random((80, 7))
    sum_links(near.indices, near.sizes, near.overlaps, closeness, labels, sums := np.zeros((4, 6)))
    for part, found in enumerate(sums):
        own, other = (labels == part)[:, None], labels[near.indices] == part
        inner, border = own & other & near.is_near, (own ^ other) & near.is_near
        expected = [inner.sum(), near.overlaps[inner].sum(), closeness[inner].sum()]
        expected += [border.sum(), closeness[border].sum(), border[:, :4].sum()]
        assert found == pytest.approx(expected)


@pytest.mark.parametrize("form", ["dense", "sparse", "precomputed"])
def test_the_quick_silhouette_is_that_of_root_mean_square_distances(form):
    points, labels = make_blobs(90, 4, centers=3, cluster_std=4, random_state=0)
    squares, scores = cdist(points, points, "sqeuclidean"), []
    for point, own in enumerate(labels):
        means = [
            np.delete(squares[point], point)[np.delete(labels, point) == at] for at in range(3)
        ]
        lengths = [mean.mean() ** 0.5 for mean in means]
        within, between = lengths.pop(own), min(lengths)
        scores.append((between - within) / max(within, between))
    space = {
        "dense": Space(points + 1e9),
        "sparse": Space(csr_array(points)),
        "precomputed": Space(squares**0.5, "precomputed"),
    }[form]
    assert QuickSilhouette(space).of(labels.astype(np.uint32)) == pytest.approx(np.mean(scores))


def regions(name):
    y, x = np.indices((120, 150))
    return {
        "flag": np.where(np.hypot(y - 60, x - 50) < 30, 2, x > 105),
        "discs": np.where(np.hypot(y % 30 - 15, x % 30 - 15) < 9, 1 + y // 30 * 5 + x // 30, 0),
        "plain": 0 * x,
    }[name]


@pytest.mark.parametrize("name", ["flag", "discs", "plain"])
def test_segment_counts_the_regions(name):
    truth = regions(name)
    image = np.minimum(truth, 2) * 80 + np.random.default_rng(0).normal(0, 4, truth.shape)
    found = graphcut.segment(image)
    assert found.max() == truth.max() == len(np.unique(found * 100 + truth)) - 1


@pytest.mark.parametrize("image", [np.zeros((1, 1)), np.ones((9, 9)), np.indices((90, 90))[0]])
def test_a_picture_without_borders_is_one_segment(image):
    assert not graphcut.segment(image).any()


def test_many_channels_must_be_declared():
    truth = regions("flag")
    bands = np.random.default_rng(0).random((3, 40))[truth]
    with pytest.raises(graphcut.GraphcutError, match=r"may be a volume.*channel_axis=-1"):
        graphcut.segment(bands, 3)
    assert (graphcut.segment(bands, 3, channel_axis=-1) == truth).all()
    assert (graphcut.segment(np.moveaxis(bands, 2, 0), channel_axis=0) == truth).all()
    with pytest.raises(graphcut.GraphcutError, match="no channel_axis"):
        graphcut.segment(truth, channel_axis=0)


@pytest.mark.parametrize(
    ("name", "k"), [("spiral", 3), ("two-spirals", 2), ("jain", 2), ("flame", 2), ("smile3", 4)]
)
def test_the_shared_shapes_are_counted(shared_data, name, k):
    result = cluster(shared_data / f"points/{name}.csv.gz", truth="label")
    assert result.k == k and result.agreement.ari > 0.9
