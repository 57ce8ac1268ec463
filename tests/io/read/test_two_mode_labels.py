"""Labels of a two-mode graph reach the right nodes, be they today's or those of 0.1.0."""

import tarfile
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest
from click.testing import CliRunner

import graphcut
from graphcut import GraphcutError
from graphcut.cli import cli
from graphcut.graph.naming import own_ids
from graphcut.io.read import read_labels
from graphcut.io.write import write_labels
from tests.stored.two_mode import ENDINGS, SIDES, groups, text

with tarfile.open(Path(__file__).parents[2] / "stored" / "two-mode-0.1.0.tar.xz") as archive:
    OLD = {Path(at.name).name: archive.extractfile(at).read() for at in archive if at.isfile()}


@pytest.fixture
def ratings(read):
    return read(text("ratings.csv"), "ratings.csv", bipartite=True)


def planted(graph, name="ratings.csv"):
    nodes = zip(graph.attribute("bipartite").tolist(), own_ids(graph).tolist(), strict=True)
    return list(map(groups(name).get, nodes))


def run(*words):
    result = CliRunner().invoke(cli, list(map(str, words)))
    assert result.exit_code == 0, result.output
    return result


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize("name", SIDES)
def test_older_labels_reach_their_nodes(read, save, name, ending):
    graph = read(text(name), name, bipartite=True)
    path = save(OLD[f"{name}.{ending}"], f"old.{ending}")
    result = graphcut.score(graph, path, truth=planted(graph, name))
    assert result.agreement.ari == 1
    is_unchanged = ending.startswith("part.") or ending == "part"
    assert ("0.1.0" in repr(result)) == (is_unchanged == (name == "apart.csv"))


def test_older_labels_in_every_role(ratings, save):
    path, truth = save(OLD["ratings.csv.csv"], "old.csv"), planted(ratings)
    assert graphcut.score(ratings, truth, truth=path).agreement.ari == 1
    assert graphcut.communities(ratings, initial=path, truth=truth).agreement.ari == 1
    assert graphcut.partition(ratings, 2, fixed=path, truth=truth).agreement.ari == 1
    assert graphcut.score(ratings, pd.read_csv(path), truth=truth).agreement.ari == 1
    joined = graphcut.as_graph(ratings, nodes=path)
    assert graphcut.score(joined, "part", truth=truth).agreement.ari == 1


def test_nodes_without_edges_that_older_labels_lack_are_parts_of_their_own(ratings, save):
    graph = graphcut.as_graph(ratings, nodes=pl.DataFrame({"user_id": [1, 20, 21]}))
    result = graphcut.score(graph, save(OLD["ratings.csv.csv"], "old.csv"))
    assert (result.sizes.tolist(), result.cut) == ([10, 10, 1, 1], 0)


def test_score_rewrites_older_labels(ratings, save, tmp_path):
    old, new = save(OLD["ratings.csv.csv"], "old.csv"), tmp_path / "new.csv"
    assert "by 12" in run("score", ratings.path, old, "--bipartite", "-o", new).stderr
    assert new.read_text().startswith("node,kind,part\n1,user_id,")
    result = graphcut.score(ratings, new, truth=planted(ratings))
    assert result.agreement.ari == 1
    assert "0.1.0" not in repr(result)


@pytest.mark.parametrize("rows", [slice(1, 4), slice(1, -1), slice(14, None), slice(None, 0, -1)])
def test_ids_without_kinds_are_never_guessed_at(ratings, save, rows):
    lines = OLD["ratings.csv.csv"].decode().splitlines()
    path = save("\n".join(["node,part", *lines[rows]]), "some.csv")
    for role in "truth", "initial", "fixed", "node_weight":
        with pytest.raises(GraphcutError, match="add a column 'kind' with user_id or movie_id"):
            graphcut.partition(ratings, 2, objective="cut", **{role: path})


def test_older_labels_beside_swapped_sides_are_refused(read, save):
    swapped = read(text("ratings.csv"), bipartite=True, source="movie_id", target="user_id")
    with pytest.raises(GraphcutError, match="swapped"):
        graphcut.score(swapped, save(OLD["ratings.csv.csv"], "old.csv"))


def test_lines_in_a_doubtful_order_are_refused_with_a_way_out(read, save, tmp_path):
    rows = "".join(f"{u},{v}\n" for u in "aceg" for v in "bdfh" if (u < "e") == (v < "e"))
    graph = read(f"person,event\n{rows}", "went.csv", bipartite=True)
    old, new = save("0\n0\n0\n0\n1\n1\n1\n1\n", "old.part"), tmp_path / "new.csv"
    with pytest.raises(GraphcutError, match="--no-bipartite"):
        graphcut.score(graph, old)
    run("score", graph.path, old, "-o", new, "--no-bipartite")
    assert graphcut.cut(graph, new) == 0


@pytest.mark.parametrize("ending", ENDINGS)
@pytest.mark.parametrize("name", ["ratings.csv", "rectangle.mtx", "apart.csv"])
def test_labels_come_back(read, tmp_path, name, ending):
    graph = read(text(name), name, bipartite=True)
    labels = np.array(planted(graph, name))
    write_labels(graph, labels, path := tmp_path / f"parts.{ending}")
    assert read_labels(path, graph) == dict(zip(graph.nodes, labels, strict=True))


def test_frames_come_back_in_every_role(ratings):
    found = graphcut.communities(ratings)
    frame = found.to_frame()
    assert frame.columns == ["node", "kind", "part"]
    assert frame.select("kind", "node").rows() == ratings.nodes
    in_pandas = pd.DataFrame(frame.reverse().to_dict(as_series=False))
    for parts in (
        frame,
        graphcut.node_table(found),
        in_pandas,
        in_pandas.set_index(["node", "kind"]),
    ):
        assert graphcut.score(ratings, parts, truth=parts).to_dict() == found.to_dict()
        assert graphcut.partition(ratings, 2, fixed=parts).to_dict() == found.to_dict()
    loads = frame.with_columns(weight=(pl.col("kind") == "user_id") + 1)
    assert graphcut.score(ratings, found, node_weight=loads).part_weights.tolist() == [16, 16]


def test_a_heading_may_name_the_side(ratings, save):
    assert read_labels(save("movieId,class\n1,a\n2,b\n", "genres.csv"), ratings) == {
        ("movie_id", 1): "a",
        ("movie_id", 2): "b",
    }


def test_readers_see_ids_and_no_pairs(ratings):
    found = graphcut.communities(ratings)
    members = graphcut.community_table(found, top=1)["top_members"][0][0]
    assert members.endswith(" (movie_id)")
    assert members in found._repr_html_()


@pytest.mark.parametrize(
    "words", ["embed -o", "spectrum -o", "stability --runs 2 -o", "communities --hierarchy"]
)
def test_each_table_of_nodes_has_the_kinds(ratings, tmp_path, words):
    command, *flags = words.split()
    run(command, ratings.path, "--bipartite", *flags, out := tmp_path / "out.csv")
    assert pl.read_csv(out)[:, :2].rows() == [node[::-1] for node in ratings.nodes]


def test_sides_with_ids_of_their_own_need_no_kinds():
    graph = graphcut.as_graph(nx.davis_southern_women_graph(), bipartite=True)
    found = graphcut.communities(graph)
    for frame in found.to_frame(), found.to_frame().drop("kind"):
        assert graphcut.score(graph, frame).to_dict() == found.to_dict()
