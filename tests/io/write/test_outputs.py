"""What we write we read back, and other tools open. Labels files as people save them."""

import csv
import json

import networkx as nx
import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given, settings
from hypothesis import strategies as st

from graphcut import GraphcutError, as_graph, read_graph, write_graph
from graphcut.cli import cli
from graphcut.io.read import read_labels
from graphcut.io.write import write_labels, written_whole
from tests.reading import edges_of

AWKWARD = ["=1+1", "'=1+1", "-1", "# note", "NA", "007", "node", "<script>", "@ann", "a\nb", "1.0"]
TEXTS = st.text(" ,;|\t\"'#%=&<{aé1", min_size=1, max_size=4) | st.sampled_from(AWKWARD)


@st.composite
def graphs(draw):
    texts = st.lists(TEXTS, unique=True, max_size=6).map(lambda names: [*names, "zed"])
    names = draw(texts | st.lists(st.integers(-9, 2**40), unique=True, min_size=1, max_size=6))
    network = nx.empty_graph(sorted(names))
    weights = st.sampled_from([1, 1, 2020, 0.1, -3, 1e-12, 1.234])
    ends = st.sampled_from(names)
    network.add_weighted_edges_from(draw(st.lists(st.tuples(ends, ends, weights), max_size=8)))
    return as_graph(network)


@pytest.mark.parametrize("kind", ["csv", "tsv.gz", "parquet", "json", "graphml", "gexf"])
@settings(max_examples=20)
@given(graph=graphs())
def test_graphs_come_back_unchanged(save, kind, graph):
    write_graph(graph, path := save("", f"out.{kind}"))
    back = read_graph(path)
    assert (back.nodes, edges_of(back)) == (graph.nodes, edges_of(graph))


@pytest.mark.parametrize("kind", ["csv", "tsv", "json", "parquet", "part.3", "graphml", "gexf"])
@settings(max_examples=15)
@given(graph=graphs(), raw=st.booleans())
def test_labels_come_back_unchanged(save, kind, graph, raw):
    labels = np.arange(graph.n_nodes) % 3
    write_labels(graph, labels, path := save("", f"out.{kind}"), raw_names=raw)
    assert read_labels(path, graph) == dict(zip(graph.nodes, labels, strict=True))


@pytest.mark.parametrize("kind", ["graph", "mtx"])
@pytest.mark.parametrize("weight", ["weight", None])
def test_numbered_formats_keep_the_matrix(tmp_path, kind, weight):
    graph = as_graph(nx.disjoint_union(nx.karate_club_graph(), nx.empty_graph(2)), weight=weight)
    write_graph(graph, tmp_path / f"out.{kind}")
    assert (read_graph(tmp_path / f"out.{kind}").to_scipy() != graph.to_scipy()).nnz == 0


def test_formulas_stay_text_unless_names_are_wanted_raw(tmp_path):
    names = ["=1+1", "+x", "@a", "-1", 'Smith, "Ann"']
    graph, path = as_graph(nx.path_graph(names)), tmp_path / "parts.csv"
    for raw, expected in ((False, ["'=1+1", "'+x", "'@a", *names[3:]]), (True, names)):
        write_labels(graph, np.zeros(5, int), path, raw_names=raw)
        assert [row["node"] for row in csv.DictReader(path.read_text().splitlines())] == expected


def test_tuples_and_mixed_names(tmp_path):
    graph, labels = as_graph(nx.path_graph([(0, 1), 1, "1"])), np.arange(3)
    write_labels(graph, labels, tmp_path / "parts.json")
    assert read_labels(tmp_path / "parts.json", graph) == {(0, 1): 0, 1: 1, "1": 2}
    with pytest.raises(GraphcutError, match="json"):
        write_labels(graph, labels, tmp_path / "parts.csv")


@pytest.mark.parametrize("kind", ["graphml", "gexf"])
def test_networkx_opens_the_graph_with_its_parts_and_attributes(read, tmp_path, kind):
    links = [{"source": "a", "target": "<b>", "weight": 2, "since": 1999}]
    graph = read(json.dumps({"nodes": [{"id": "a", "part": "x"}, {"id": "<b>"}], "links": links}))
    write_labels(graph, np.array([0, 1]), tmp_path / f"out.{kind}")
    network = getattr(nx, f"read_{kind}")(tmp_path / f"out.{kind}")
    assert network.nodes["a"].items() >= {"part": 1, "previous_part": "x"}.items()
    assert network["a"]["<b>"].items() >= {"weight": 2, "since": 1999}.items()


@pytest.mark.parametrize(
    "text",
    [
        "1 0\n2 1\n",
        "\ufeffNode;Part\r\n 1 ;0\r\n\r\n2;1\r\n",
        "Classes, 2024\nid,name,Community\n2,Bo,1\n1,Ann,0\n",
        ",node,cluster\n0,1,0.0\n1,2,1.0\n2,3,\n",
        "part\tnode\n0\t1\n1\t2\n",
        "part,who\n0,1\n1,2\n",
        "# classes\n0\n1\n",
        "*Vertices 2\n0\n1\n",
    ],
)
def test_labels_as_people_save_them(read, save, text):
    assert read_labels(save(text, "labels.txt"), read("1 2\n")) == {1: 0, 2: 1}


def test_labels_match_names_as_text(read, save):
    graph = read("007,7\n7,NA\n")
    assert read_labels(save("7,x\nNA,y\n007,x\n"), graph) == {"7": "x", "NA": "y", "007": "x"}
    assert read_labels(save("7,0\n8,1\n"), graph) == {"7": 0, 8: 1}
    assert read_labels(save('{"1": "x"}', "labels.json"), read("1 2")) == {1: "x"}


def test_labels_that_are_numbers(read, save):
    graph = read("1 2")
    assert read_labels(save("id;load\n1;2,5\n2;1\n", "l.csv"), graph) == {1: 2.5, 2: 1}
    assert read_labels(save("1 1.1\n2 1.10\n", "l.txt"), graph) == {1: "1.1", 2: "1.10"}


def test_a_column_of_display_names_holds_no_labels(read, save):
    text = "Id,Label,gender\n" + "".join(f"{i},Name {i},{'fm'[i % 2]}\n" for i in range(12))
    assert set(read_labels(save(text, "nodes.csv"), read("1 2")).values()) == {"f", "m"}


def test_a_stranger_leaves_the_other_names_matched(read, save):
    assert read_labels(save("1,a\n2,a\nx,b\n", "l.csv"), read("1 2")) == {1: "a", 2: "a", "x": "b"}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1 0\n2 1\n1 0\n", "line 3: node 1"),
        ("0\n1\n1\n", "3 labels for 2 nodes"),
        ("id,age,town\n1,30,x\n2,31,y\n", "--label-column"),
    ],
)
def test_unusable_labels(read, save, text, message):
    with pytest.raises(GraphcutError, match=message):
        read_labels(save(text, "labels.txt"), read("1 2\n"))


def test_a_failed_write_leaves_the_old_file_and_no_other(tmp_path):
    (path := tmp_path / "parts.csv").write_text("old")
    with pytest.raises(KeyboardInterrupt), written_whole(path) as stream:
        stream.write(b"new")
        raise KeyboardInterrupt
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_an_input_is_never_overwritten(tmp_path):
    (path := tmp_path / "edges.csv").write_text("a,b\n")
    (tmp_path / "link.csv").symlink_to(path)
    for source, target in ((path, path), (path, tmp_path / "link.csv"), (tmp_path, path)):
        with pytest.raises(GraphcutError, match="input"):
            write_labels(read_graph(source), np.arange(2), target)
    assert path.read_text() == "a,b\n"


def test_convert_says_what_it_read(save, tmp_path):
    source = str(save("x,y,calls,texts\né,b,1,2\n".encode("cp1252"), "calls.csv"))
    flags = ["--encoding", "cp1252", "--weight", "texts"]
    done = CliRunner().invoke(cli, ["convert", source, str(tmp_path / "g.gexf"), *flags])
    assert "read 2 nodes and 1 edge; weights from 'texts'" in done.stderr
    assert edges_of(read_graph(tmp_path / "g.gexf")) == {("b", "é"): 2}
    assert CliRunner().invoke(cli, ["convert", source, str(tmp_path / "g.doc")]).exit_code == 2


def test_a_table_written_in_batches_is_the_same_file(tmp_path, monkeypatch):
    graph = as_graph(nx.les_miserables_graph())
    write_graph(graph, tmp_path / "whole.csv")
    monkeypatch.setattr("graphcut.io.write.tables._CELLS_PER_WRITE", 100)
    write_graph(graph, tmp_path / "batches.csv")
    assert (tmp_path / "batches.csv").read_bytes() == (tmp_path / "whole.csv").read_bytes()
