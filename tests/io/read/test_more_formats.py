"""NumPy's files, UCINET's DL, DOT, and the folders of the TU and OGB collections."""

import gzip
import io
import pickle
import shutil
import sys
from importlib.util import find_spec

import networkx as nx
import numpy as np
import pytest
import scipy.sparse

from graphcut import GraphcutError, cluster, from_points, read_graph
from graphcut._runtime import limits
from graphcut.io.read.questions import Question
from tests.reading import edges_of

KARATE = nx.to_numpy_array(nx.karate_club_graph())
PATH = {("a", "b"): 2, ("b", "c"): 1}
needs_graphviz = pytest.mark.skipif(not find_spec("pygraphviz"), reason="needs the extra 'dot'")


@pytest.fixture
def read(tmp_path):
    def read(text, name="graph.txt", **options):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return read_graph(tmp_path / name, **options)

    return read


def packed(save, *arrays, **named):
    save(stream := io.BytesIO(), *arrays, **named)
    return stream.getvalue()


def answers(read, *arguments):
    with pytest.raises(Question) as asked:
        read(*arguments)
    return [edges_of(read(*arguments, **reading)) for reading in asked.value.readings]


@pytest.mark.parametrize(
    "data",
    [
        packed(np.save, KARATE),
        packed(np.save, np.asfortranarray(KARATE, ">f4")),
        gzip.compress(packed(np.save, np.array([*nx.karate_club_graph().edges(data="weight")]))),
        packed(np.savez_compressed, KARATE, np.array([{}])),
        *(
            packed(scipy.sparse.save_npz, scipy.sparse.csr_array(KARATE).asformat(kind))
            for kind in ("csr", "csc", "coo", "bsr", "dia")
        ),
    ],
    ids=range(9),
)
def test_numpy_files(read, data):
    assert np.array_equal(read(data).to_scipy().toarray(), KARATE)


def test_an_archive_of_arrays_asks_which_and_keeps_its_labels(read):
    matrix, pairs = scipy.sparse.csr_array(KARATE), np.array([[0, 1], [1, 2]])
    parts = {
        f"adj_{part}": getattr(matrix, part) for part in ("data", "indices", "indptr", "shape")
    }
    data = packed(np.savez, **parts, club=np.arange(34) // 17, ring=np.roll(np.eye(4), 1, 0))
    assert sorted(map(len, answers(read, data))) == [4, 78]
    assert read(data, network="adj").attribute("club").sum() == 17
    for data in packed(np.save, pairs), packed(np.savez, pairs):
        assert answers(read, data) == [{(0, 1): 1, (1, 1): 2}, {(0, 1): 1, (1, 2): 1}]


def test_points_in_numpy_files(tmp_path):
    truth = np.arange(40) // 20
    points = np.random.default_rng(0).normal(size=(40, 3)) + 20 * truth[:, None]
    np.save(tmp_path / "x.npy", points)
    np.savez(tmp_path / "x.npz", X=points, y=truth)
    assert all(map(np.array_equal, from_points(tmp_path / "x.npy").csr, from_points(points).csr))
    assert cluster(tmp_path / "x.npz", 2, truth="y").figures()["ari"] == 1


def declaring(shape):
    header = {"descr": "<f8", "fortran_order": False, "shape": shape}
    return packed(np.lib.format.write_array_header_1_0, header)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (packed(np.save, np.array([[{}]])), "never unpickles"),
        (pickle.dumps(KARATE), "damaged"),
        (packed(np.save, KARATE)[:-8], "cut short"),
        (packed(np.save, KARATE)[:30], "cut short"),
        (declaring((10**6, 10**6)), "only 0 bytes"),
        (declaring((10**9, 0)), "limit"),
        (packed(np.save, np.arange(5)), "two axes"),
        (packed(np.savez, data=[1], row=[0], col=[0], shape=[10**9, 10**9]), "limit"),
        (packed(np.savez, data=[1], indices=[9], indptr=[0, 1, 1], shape=[2, 2]), "damaged"),
        (packed(np.savez, data=[1], indices=[0], indptr=[0, 9, 0], shape=[2, 2]), "damaged"),
    ],
    ids=range(10),
)
def test_a_bad_numpy_file_is_refused(read, data, message):
    with pytest.raises(GraphcutError, match=message):
        read(data, "x.npy")


@pytest.mark.parametrize(
    "text",
    [
        "DL\nN=3\nFORMAT=FULLMATRIX DIAGONAL PRESENT\nLABELS:\na\nb\nc\nDATA:\n0 2 0\n2 0 1\n0 1 0",
        "dl n = 3 labels: a,b,c data: 0 2 1E38 2\n0 1 NA 1 0",
        "dl n=3\nrow labels:\na b c\ncolumn labels:\nc a b\ndata:\n0 0 2\n1 2 0\n0 0 1",
        "dl n=3 labels embedded\ndata:\nb a c\nb 0 2 1\na 2 0 0\nc 1 0 0",
        "dl n=3 diagonal = absent labels: a b c data: 2 0 2 1 0 1",
        "dl n=3\nlabels:\na,b,c\nformat=lowerhalf\ndata:\n9\n2 9\n0 1 9",
        "dl n=3 format=upperhalf diagonal absent\nlabels: 'a' \"b\" c\ndata:\n2 0\n1",
        "dl n=3 format=edgelist1\nlabels:\na, b, c\ndata:\n1 2 2\n2,3\n",
        "dl n 3 format = el1\nlabels embedded:\ndata:\na b 2\nb a 2\nc b\nb c\n!",
        "dl n=3 format=edgelist\nlabels:\na,b,c\ndata:\na b 2\nb c 1\n",
        "dl\nformat=nodelist1\nlabels embedded\ndata:\na b b\nb c\nc",
    ],
)
def test_the_layouts_of_dl(read, text):
    graph = read(text)
    assert (graph.nodes, edges_of(graph), graph.bipartite) == (["a", "b", "c"], PATH, False)


@pytest.mark.parametrize(
    "text",
    [
        "dl nr=2, nc=2\nrow labels:\nAnn Lee\nBo\ncol labels:\nx y\ndata:\n1 1\n0 1",
        'dl nr=2 nc=2 labels embedded\ndata:\nx y\n"Ann Lee" 1 1\nBo 0 1',
        'dl nr=2 nc=2 format=edgelist2\nrow labels embedded\ncol labels:\nx y\ndata:\n"Ann Lee" 1\n'
        '"Ann Lee" 2\nBo 2',
        'dl nr=2 nc=2 format=nodelist2 labels embedded data:\n"Ann Lee" x y\nBo y',
    ],
)
def test_two_modes_in_dl(read, text):
    graph = read(text)
    assert graph.attribute("bipartite").tolist() == [0, 0, 1, 1]
    assert list(edges_of(graph)) == [("Ann Lee", "x"), ("Ann Lee", "y"), ("Bo", "y")]


@pytest.mark.parametrize(
    "rest", ["data:\n0 1 0 1 0 0 0 0 0\n0 0 0 0 0 3 0 3 0", "format=el1 data:\n1 2\n!\n2 3 3\n!"]
)
def test_several_matrices_in_dl_ask(read, rest):
    text = f"dl n=3 nm=2\nlevel labels:\nlikes\nowes\n{rest}"
    assert answers(read, text) == [{(1, 2): 1}, {(2, 3): 3}, {(1, 2): 1, (2, 3): 3}]
    assert read(text, network="OWES", directed=True).nodes == [1, 2, 3]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("dl n=2\ndata:\n0 1\n1", "line 4.*4 values, but 3"),
        ("dl n=2\ndata:\n0 1\nx 0", "line 4.*'x'"),
        ("dl n=2 format=el1\ndata:\n1 2\n1 3", "line 4.*1 to 2"),
        ("dl n=2 format=el1 labels embedded\ndata:\na b\nb c", "line 4.*'c'"),
        ("dl n=2 nm=2 format=el1\ndata:\n1 2", "nm=2"),
        ("dl n=3 labels: a b data:", "3 row labels"),
        ("dl n=3 format=blockmatrix data:", "blockmatrix"),
        ("dl n=3", "data:"),
        ("dl n=1000000 data: 0", "1,000,000,000,000 values"),
        ("dl n=2000000000 format=el1 data: 1 2", "limit"),
        ("dl format=el1 data: 1 2000000000", "limit"),
    ],
)
def test_bad_dl_is_refused(read, text, message):
    with pytest.raises(GraphcutError, match=message):
        read(text)


@needs_graphviz
def test_the_statements_of_dot(read):
    graph = read(
        """/* graph { */ strict digraph "a {" {
          node [size=2]; edge [weight=3]
          subgraph cluster_x { a:n -> b -> {c "d é"} [color=red] }
          a -> b [weight=0.5]  // replaces the first
          lone [size=7, label=<<b>x</b>>]
        }"""
    )
    assert graph.directed
    assert edges_of(graph) == {("a", "b"): 0.5, ("b", "c"): 3, ("b", "d é"): 3}
    assert graph.attribute("size").tolist() == [2, 2, 2, 2, 7]
    assert graph.attribute("cluster").tolist() == ["cluster_x"] * 4 + [None]
    assert graph.to_networkx()["b"]["c"]["color"] == "red"


@needs_graphviz
def test_several_graphs_in_dot_ask(read):
    text = 'graph one {0 [label=a] 1 [label=b] 0--1 0--1} graph two {\n"7"--8}'
    assert answers(read, text) == [{("a", "b"): 2}, {(7, 8): 1}]


@needs_graphviz
@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("graph {\na -- b\nb -> c }", "line 3"),
        ("graph {\n1a -- b }", "line 2.*'1a'"),
        ("digraph {\na -> b", "syntax error"),
        ('graph { "%a" -- b }', "starts with %"),
        ("graph {" + "{" * 100_000, "Graphviz says"),
    ],
    ids=range(5),
)
def test_bad_dot_is_refused(read, text, message):
    with pytest.raises(GraphcutError, match=message):
        read(text, "x.gv")


@needs_graphviz
def test_dot_that_multiplies_out_is_stopped(read, monkeypatch):
    monkeypatch.setattr(limits, "DOT_SECONDS", 0)
    nodes = " ".join(map(str, range(5000)))
    with pytest.raises(GraphcutError, match="seconds"):
        read(f"digraph {{ {{{nodes}}} -> {{{nodes}}} }}")


def test_dot_names_its_extra(read, monkeypatch):
    monkeypatch.setitem(sys.modules, "pygraphviz", None)
    with pytest.raises(GraphcutError, match=r"graphcut\[dot\]"):
        read("graph { a -- b }")


def filled(folder, files):
    for name, text in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        data = text if isinstance(text, bytes) else text.replace(";", "\n").encode()
        (folder / name).write_bytes(gzip.compress(data) if name.endswith(".gz") else data)
    return folder


TU = {
    "T/T_A.txt": "1, 2;2, 1;2, 3;3, 2;4, 5;5, 4",
    "T/T_graph_indicator.txt": "1;1;1;2;2",
    "T/T_graph_labels.txt": "1;-1",
    "T/T_node_labels.txt": "0;0;3;3;0",
    "T/T_node_attributes.txt": "0.5, 1;" * 5,
    "T/T_edge_attributes.txt": "2;2;1;1;5;5",
    "T/README.txt": "about",
}
OGB_TABLES = {
    "raw/edge.csv.gz": "0,1;1,2;0,1",
    "raw/num-node-list.csv.gz": "3;2",
    "raw/num-edge-list.csv.gz": "2;1",
    "raw/node-label.csv.gz": "0;0;3;3;0",
    "raw/graph-label.csv.gz": "1;-1",
    "split/scaffold/train.csv.gz": "0",
}
OGB_ARRAYS = {
    "raw/data.npz": packed(
        np.savez, edge_index=[[0, 1, 0], [1, 2, 1]], num_nodes_list=[3, 2], num_edges_list=[2, 1]
    ),
    "raw/node-label.npz": packed(np.savez, node_label=[[0.0], [0], [3], [3], [0]]),
    "raw/graph-label.npz": packed(np.savez, graph_label=[[1], [-1]]),
}


@pytest.mark.parametrize("zipped", [False, True])
@pytest.mark.parametrize(
    ("files", "first", "second"),
    [(TU, 1, [4, 5]), (OGB_TABLES, 0, [0, 1]), (OGB_ARRAYS, 0, [0, 1])],
)
def test_collections(tmp_path, files, first, second, zipped):
    path = filled(tmp_path / "data", files)
    path = shutil.make_archive(str(path), "zip", path) if zipped else path
    graph = read_graph(path)
    assert edges_of(graph) == {(first + at, first + at + 1): 1 for at in (0, 1, 3)}
    assert graph.attribute("graph").tolist() == [1, 1, 1, 2, 2]
    assert graph.attribute("graph_label").tolist() == [1, 1, 1, -1, -1]
    one = read_graph(path, network=2)
    assert (edges_of(one), one.attribute("node_label").tolist()) == ({tuple(second): 1}, [3, 0])
    with pytest.raises(GraphcutError, match="1 to 2"):
        read_graph(path, network=3)


def test_an_edge_attribute_of_a_collection_can_be_the_weight(tmp_path):
    graph = read_graph(filled(tmp_path, TU), weight="edge_attribute")
    assert edges_of(graph) == {(1, 2): 2, (2, 3): 1, (4, 5): 5}


@pytest.mark.parametrize(
    ("files", "message"),
    [
        (TU | {"T/T_A.txt": "1, 2;2, 9"}, "T_A.txt, line 2.*1 to 5"),
        (TU | {"T/T_node_labels.txt": "0;0"}, "T_node_labels.txt.*cut short"),
        (TU | {"U/U_graph_indicator.txt": "1"}, "2 data sets"),
        (OGB_TABLES | {"raw/edge.csv.gz": "0,1;1,2"}, "cut short"),
        (OGB_TABLES | {"raw/edge.csv.gz": "0,1;1,2;0,2"}, "line 3"),
        (OGB_TABLES | {"raw/edge.csv.gz": "0,1;1,x;0,1"}, "line 2"),
        (OGB_TABLES | {"raw/num-node-list.csv.gz": "3;2000000000"}, "limit"),
        ({"raw/num-node-dict.csv.gz": "a", "raw/triplet-type-list.csv.gz": "a"}, "several kinds"),
    ],
)
def test_a_damaged_collection_is_refused(tmp_path, files, message):
    with pytest.raises(GraphcutError, match=message):
        read_graph(filled(tmp_path, files))
