"""`cluster` and `segment`: every method, what it exposes, the pictures and the commands."""

import json

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from matplotlib.figure import Figure
from PIL import Image
from scipy.spatial.distance import cdist
from sklearn.datasets import make_blobs, make_circles, make_moons
from sklearn.metrics import silhouette_score

import graphcut
from graphcut import GraphcutError, cluster
from graphcut.cli import cli
from graphcut.methods.bspc import onto_simplex
from graphcut.methods.registry import methods_for

BLOBS, KINDS = make_blobs([80, 50, 30], centers=[[0, 0], [8, 0], [0, 8]], random_state=0)
METHODS = [*methods_for("cluster"), "spectral", "multilevel", "leiden"]


def run(*arguments):
    result = CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == 0, result.stderr
    return result


@pytest.mark.parametrize("method", METHODS)
def test_plain_clusters_need_no_scale(method):
    line = cluster([0, 100, 200, 5000, 5100, 5200], 2, method=method)
    assert line.labels.tolist() == [0, 0, 0, 1, 1, 1]
    for unit in 1e-12, 1, 1e12:
        assert cluster(BLOBS * unit, 3, method=method, truth=KINDS).agreement.ari > 0.9


@pytest.mark.parametrize("method", METHODS)
@settings(max_examples=20)
@given(
    arrays(np.int8, st.tuples(st.integers(1, 25), st.just(2)), elements=st.integers(0, 3)),
    st.data(),
)
def test_exactly_k_clusters_and_equal_rows_together(method, points, data):
    distinct = len(np.unique(points, axis=0))
    result = cluster(points, k := data.draw(st.integers(1, distinct)), method=method)
    assert result.k == k
    assert len(np.unique(np.column_stack([points, result.labels]), axis=0)) == distinct
    assert 1 <= cluster(points, method=method).k <= distinct


@pytest.mark.parametrize(
    ("points", "truth"),
    [
        make_moons(500, noise=0.08, random_state=0),
        make_circles(600, noise=0.05, factor=0.5, random_state=0),
        make_moons(15_000, noise=0.08, random_state=0),
        make_blobs(12_000, 20, centers=5, cluster_std=3, random_state=0),
    ],
)
def test_shapes_and_their_number_are_found_with_any_threads(points, truth):
    result = cluster(points, truth=truth)
    assert result.agreement.ari > 0.98
    assert result.notes[-1] == f"k was not given, and was chosen as {truth.max() + 1}"
    assert (cluster(points, threads=1).labels == result.labels).all()


@pytest.mark.parametrize("options", [{}, {"method": "spectral", "kernel": "gaussian"}])
def test_remote_outliers_give_a_result(options):
    points, truth = make_blobs(3000, centers=[[0, 0], [9, 0]], random_state=0)
    points[:20] *= np.geomspace(2, 1e6, 20)[:, None]
    result = cluster(points, 2, **options)
    assert result.k == 2
    assert options or result.against(truth).agreement.ari > 0.95


def test_the_nearest_islands_share_a_cluster():
    points, islands = make_blobs([40] * 4, centers=[[0], [40], [500], [560]], random_state=0)
    assert cluster(points, 2, truth=islands // 2).agreement.ari == 1


def test_size_bounds_count_repeated_rows():
    points = np.vstack([BLOBS, BLOBS[:20]])
    assert cluster(points, 3, method="multilevel", imbalance=0).sizes.tolist() == [60, 60, 60]


def test_delta_is_the_distance_to_the_nearest_denser_point():
    result = cluster(make_moons(300, noise=0.15, random_state=0)[0], 3, method="density-peaks")
    rho, delta, places = result.details.rho, result.details.delta, result.details.embedding
    distances = np.where(rho > rho[:, None], cdist(places, places), np.inf)
    followers = np.setdiff1d(range(300), result.details.centers)
    assert delta[followers] == pytest.approx(distances.min(axis=1)[followers])
    assert (result.labels[distances.argmin(axis=1)] == result.labels)[followers].mean() > 0.97
    assert result.labels[result.details.centers].tolist() == [0, 1, 2]


def test_density_peaks_finds_k_or_takes_centers():
    assert cluster(BLOBS, method="density-peaks", truth=KINDS).agreement.ari == 1
    centers = [int(np.argmax(kind == KINDS)) for kind in range(3)]
    assert (
        cluster(BLOBS, method="density-peaks", centers=centers).details.centers.tolist() == centers
    )


@pytest.mark.parametrize(
    "options",
    [
        {"method": "nmfsc"},
        {"method": "nmfsc", "form": "article"},
        {"method": "bspc"},
        {"method": "bspc", "start": "random"},
    ],
)
def test_the_objective_never_rises(options):
    for result in (
        cluster(BLOBS, 3, **options),
        graphcut.partition(nx.karate_club_graph(), 2, **options),
    ):
        history, memberships = result.details.history, result.details.memberships
        assert len(history) > 5
        assert (np.diff(history) <= 0).all()
        assert memberships.min() >= 0
        assert memberships.sum(axis=1) == pytest.approx(1)
        assert len(options) > 1 or (memberships.argmax(axis=1) == result.labels).mean() > 0.9


@given(arrays(float, (4, 3), elements=st.floats(-5, 5)))
def test_the_projection_is_the_nearest_point_of_the_simplex(rows):
    nearest = onto_simplex(rows)
    assert nearest.sum(axis=1) == pytest.approx(1)
    # No corner lies at an acute angle.
    assert ((rows - nearest).max(axis=1) <= ((rows - nearest) * nearest).sum(axis=1) + 1e-9).all()


@pytest.mark.parametrize(
    ("points", "options", "message"),
    [
        ([1, 1, 1], {"k": 2}, "1 distinct row"),
        (BLOBS, {"k": 0}, "at least 1"),
        (BLOBS, {"colour": 1}, "cannot honour colour"),
        (BLOBS, {"centers": [0, 1]}, "cannot honour centers"),
        (BLOBS, {"centers": [0, 999], "method": "density-peaks"}, "names no row"),
        (cdist(BLOBS, BLOBS), {"metric": "precomputed", "method": "k-means"}, "coordinates"),
        (nx.path_graph(3), {}, "partition or communities"),
    ],
)
def test_a_mistake_names_its_cause(points, options, message):
    with pytest.raises(GraphcutError, match=message):
        cluster(points, **options)


def test_compare_adds_the_point_methods_and_the_silhouette():
    result = graphcut.compare(BLOBS, truth=KINDS, points=True, references=False)
    assert set(METHODS) <= result.partitions.keys()
    assert result["k-means"].silhouette == pytest.approx(silhouette_score(BLOBS, KINDS))
    assert "silhouette" in result.summary()


def test_the_pictures_show_the_points_and_the_steps():
    ax = graphcut.plot.clusters(cluster(BLOBS, 3), ax=Figure().subplots())
    assert np.sort(ax.collections[0].get_offsets().data, axis=0) == pytest.approx(
        np.sort(BLOBS, axis=0)
    )
    soft = cluster(BLOBS, 3, method="nmfsc")
    curve = graphcut.plot.convergence(soft, ax=Figure().subplots()).lines[0]
    assert (curve.get_ydata() == soft.details.history).all()
    with pytest.raises(GraphcutError, match="density-peaks"):
        graphcut.plot.decision_graph(soft)


@pytest.mark.parametrize("show", ["clusters", "embedding", "graph", "decision"])
def test_the_command_keeps_the_rows_in_order(tmp_path, show):
    rows = [f"p{160 - at},{x},{y},{KINDS[at]}" for at, (x, y) in enumerate(BLOBS)]
    (table := tmp_path / "in.csv").write_text("\n".join(["name,x,y,kind", *rows]))
    files = ["-o", tmp_path / "out.csv", "--details", tmp_path / "more.csv"]
    files += ["--plot", tmp_path / "out.png", "--show", show]
    result = run("cluster", table, "--truth", "kind", "--method", "density-peaks", "--json", *files)
    assert json.loads(result.stdout)["ari"] == 1
    assert "numbers, as they are: 'x', 'y'" in result.stderr
    assert (tmp_path / "out.csv").read_text().split()[1:3] == [
        f"p160,{KINDS[0]}",
        f"p159,{KINDS[1]}",
    ]
    assert (tmp_path / "more.csv").read_text().startswith("node,part,rho,delta,outlier,center")
    assert Image.open(tmp_path / "out.png").width > 100


def test_dermatology_needs_no_setting(shared_data):
    result = run(
        "cluster", shared_data / "points/dermatology.csv.gz", "-k", 6, "--truth", "label", "--json"
    )
    assert json.loads(result.stdout)["ari"] > 0.9


def flag(noise):
    y, x = np.indices((60, 90))
    regions = np.where(np.hypot(y - 30, x - 30) < 17, 2, x > 62)
    colours = np.array([[200, 60, 60], [60, 160, 60], [60, 60, 200]])[regions]
    return np.clip(
        colours + np.random.default_rng(0).normal(0, noise, colours.shape), 0, 255
    ), regions


@pytest.mark.parametrize(("noise", "radius"), [(0, 1), (15, 1), (15, 2.5)])
def test_segments_follow_the_colours(noise, radius):
    image, regions = flag(noise)
    assert (graphcut.segment(image, 3, radius=radius) == regions).mean() > 0.99


def test_the_segment_command_paints_k_colours(tmp_path):
    Image.fromarray(flag(0)[0].astype(np.uint8)).save(tmp_path / "in.png")
    run("segment", tmp_path / "in.png", "-k", 5, "-o", tmp_path / "out.png")
    painted = Image.open(tmp_path / "out.png")
    assert (painted.size, len(painted.getcolors())) == ((90, 60), 5)
    (tmp_path / "text.png").write_text("no picture")
    with pytest.raises(GraphcutError, match="no image"):
        graphcut.segment(tmp_path / "text.png", 2)


@pytest.mark.parametrize("copies", [1, 2])
@pytest.mark.parametrize("stray", [99999, -9999])
def test_a_stray_value_does_not_flatten_its_column(stray, copies):
    points = np.repeat(BLOBS, copies, axis=1)
    points[5, :copies] = stray
    assert cluster(points, 3, truth=KINDS).agreement.ari > 0.95


def test_a_number_means_the_pandas_column_with_that_label():
    frame = pd.DataFrame(np.column_stack([BLOBS, KINDS]))
    for choice in {"ignore": 2}, {"columns": [0, 1]}:
        assert graphcut.from_points(frame, **choice).attributes["2"].tolist() == KINDS.tolist()


def test_a_note_tells_of_points_that_a_narrow_kernel_leaves_alone():
    with pytest.raises(graphcut.GraphcutError, match="no two points are joined"):
        cluster(BLOBS, 3, sigma=1e-6)
    assert any("no edge reaches" in note for note in cluster(BLOBS, 3, sigma=3e-3).notes)
    assert not any("no edge" in note for note in cluster(BLOBS, 3).notes)


def test_one_cluster_prints_no_silhouette(tmp_path):
    (path := tmp_path / "one.csv").write_text("x,y\n1,2\n1,2\n")
    result = CliRunner().invoke(cli, ["cluster", str(path)])
    assert "parts" in result.stdout and "silhouette" not in result.stdout


@pytest.mark.parametrize("kinds", [2, 3, 7])
def test_a_few_rows_that_repeat_are_the_clusters(kinds):
    rows = np.random.default_rng(0).random((kinds, 2)).repeat(20, axis=0)
    assert graphcut.cluster(rows).sizes.tolist() == [20] * kinds


def test_three_clusters_show_in_two_dozen_points():
    points = np.eye(3).repeat(8, axis=0) + np.random.default_rng(0).normal(0, 0.05, (24, 3))
    assert graphcut.cluster(points).sizes.tolist() == [8, 8, 8]


@pytest.mark.parametrize(
    "form", ["{y}-01-{d}", "{y}/1/{d} 9:30", "{d}.01.{y}", "01/{d}/{y}", '"Jan {d}, {y}"']
)
def test_dates_are_numbers_and_serial_numbers_are_ids(save, form):
    dates = (form.format(y=2001 + 20 * (n % 2), d=10 + n // 2) for n in range(30))
    rows = (f"{101 + n},{date},{n % 3}" for n, date in enumerate(dates))
    found = graphcut.cluster(save("\n".join(["No,joined,x", *rows])), 2, ignore="x")
    assert found.communities() == [set(range(101, 131, 2)), set(range(102, 131, 2))]


def test_superpixels_keep_a_small_object_to_the_pixel():
    regions = np.zeros((250, 260), int)
    regions[:, 170:], regions[40:65, 31:58] = 1, 2
    image = 80 * regions + np.random.default_rng(0).normal(0, 2, regions.shape)
    assert np.array_equal(graphcut.segment(image, 3), regions)


def test_a_date_with_two_readings_is_refused(save):
    with pytest.raises(graphcut.GraphcutError, match="line 3: '01/02/2024' may have the day or"):
        graphcut.from_points(save("x,day\n1,01/01/2024\n2,01/02/2024\n3,01/02/2024"))


@pytest.mark.parametrize(
    ("unit", "decimal", "clusters"),
    [("$", None, [{0, 1, 2}, {3}]), ("", ".", [{0, 1, 2}, {3}]), ("$", ",", [{0, 1, 3}, {2}])],
)
def test_a_comma_marks_thousands_in_dollars_or_on_request(unit, decimal, clusters):
    frame = pl.DataFrame({"pay": [unit + pay for pay in ("1,000", "1,010", "990", "50,000")]})
    assert cluster(frame, 2, decimal=decimal, method="k-means").communities() == clusters
