"""The structured formats, archives and workbooks, the limits, and damaged bytes."""

import bz2
import csv
import gzip
import io
import json
import lzma
import tarfile
import zipfile
from contextlib import suppress

import networkx as nx
import numpy as np
import polars as pl
import pytest
import pyzstd
import scipy.io
import xlsxwriter
from hypothesis import given, settings
from hypothesis import strategies as st

from graphcut import GraphcutError, as_graph, read_graph
from graphcut._runtime import limits
from tests.reading import edges_of

NUMBERED = {(1, 2): 2, (2, 3): 1}
NAMED = {("a", "b"): 2, ("b", "c"): 1}
CSV = b"from,to,weight\na,b,2\nb,c,1\n"
SAMPLES = {
    "edges.csv": (CSV.decode(), NAMED),
    "matrix.csv": (",a,b,c\na,0,2,0\nb,2,0,1\nc,0,1,0\n", NAMED),
    "lists.adjlist": ("1 2 3\n2 1\n3\n", {(1, 2): 1, (1, 3): 1}),
    "lower.mtx": (
        "%%MatrixMarket matrix coordinate real symmetric\n% note\n3 3 2\n2 1 2.0\n 3  2 1\n",
        NUMBERED,
    ),
    "dense.mtx": ("%%MatrixMarket matrix array real symmetric\n3 3\n0\n2\n0\n0\n1\n0\n", NUMBERED),
    "mesh.graph": ("% note\n3 2 11\n5 2 2\n6 1 2 3 1\n7 2 1\n", NUMBERED),
    "mesh.txt": ("3 2 001\n2 2\n1 2 3 1\n2 1\n", NUMBERED),
    "flows.gr": ("c note\np max 3 4\na 1 2 2\na 2 1 2\na 2 3 1\na 3 2 1\n", NUMBERED),
    "pace.gr": ("p tw 3 2\n1 2\n2 3\n", {(1, 2): 1, (2, 3): 1}),
    "arcs.net": (
        '*Network x\n*Vertices 3\n1 "c" 0.1 0.2\n2 b\n3 "a"\n*Arcs\n3 2 2\n*Edges\n1 2 c Blue\n',
        {("a", "b"): 2, ("b", "c"): 2},  # an edge among arcs is two arcs
    ),
    "matrix.net": ("*vertices 3\n*matrix\n0 2 0\n2 0 1\n0 1 0\n", NUMBERED),
    "graph.gml": (
        'Creator "x" graph [ # note\n node [ id 0 label "a" graphics [ x 1.5 ] ]\n'
        'node [ id 1 label "&#98;" ] node [ id 2 label "c" ]\n'
        "edge [ source 0 target 1 value 2 ] edge [ source 1 target 2 ] ]",
        NAMED,
    ),
    "igraph.xml": (
        '<graphml><key id="v" for="node" attr.name="name"/><key id="w" for="edge" '
        'attr.name="Weight" attr.type="double"><default>2</default></key><graph>'
        '<node id="n0"><data key="v">a</data></node><node id="n1"><data key="v">b</data></node>'
        '<node id="n2"><data key="v">c</data></node><edge source="n0" target="n1"/>'
        '<edge source="n1" target="n2"><data key="w">1</data></edge></graph></graphml>',
        NAMED,
    ),
    "gephi.gexf": (
        '<gexf xmlns="http://gexf.net/1.3"><graph><nodes><node id="0" label="a"/>'
        '<node id="1" label="b"/><node id="2" label="c"/></nodes><edges>'
        '<edge source="0" target="1" weight="2.0"/><edge source="1" target="2"/></edges>'
        "</graph></gexf>",
        NAMED,
    ),
    "d3.json": (
        '{"nodes": [{"name": "a"}, {"name": "b"}, {"name": "c"}], "links": '
        '[{"source": 0, "target": 1, "value": 2}, {"source": 1, "target": 2, "value": 1}]}',
        NAMED,
    ),
    "cytoscape.cyjs": (
        '{"data": {"name": "x"}, "elements": {"nodes": [{"data": {"id": "a"}}], "edges": [{"data": '
        '{"source": "a", "target": "b", "weight": 2}}, {"data": {"source": "b", "target": "c"}}]}}',
        NAMED,
    ),
    "rows.jsonl": ('{"from": 1, "to": 2, "weight": 2}\n{"from": 2, "to": 3}\n', NUMBERED),
    "pairs.json": ("[[1, 2, 2], [2, 3, 1]]", NUMBERED),
}


@pytest.mark.parametrize("name", SAMPLES)
@pytest.mark.parametrize("saved", [str, lambda text: "\ufeff" + text.replace("\n", "\r\n")])
def test_samples(read, name, saved):
    text, edges = SAMPLES[name]
    assert edges_of(read(saved(text), name).folded()) == edges


@pytest.mark.parametrize("name", SAMPLES)
@settings(max_examples=15)
@given(
    damage=st.lists(
        st.tuples(
            st.floats(0, 1),
            st.integers(0, 6),
            st.sampled_from(
                [b"", b"\n", b"99999999999999999999", *(bytes([b]) for b in b'"0-.[]#* ,x\xff')]
            ),
        ),
        min_size=1,
        max_size=3,
    )
)
def test_damaged_bytes_give_a_graph_or_our_error(read, name, damage):
    data = SAMPLES[name][0].encode()
    for share, cut, filling in damage:
        at = int(share * len(data))
        data = data[:at] + filling + data[at + cut :]
    with suppress(GraphcutError):
        graph = read(data, name)
        assert len(set(graph.nodes)) == graph.n_nodes
        assert np.isfinite(graph.degrees).all()


def test_wild_files_give_their_publishers_counts(shared_data):
    listing = (shared_data / "wild" / "expected.tsv").read_text().splitlines()
    for row in csv.DictReader(listing, delimiter="\t", quoting=csv.QUOTE_NONE):
        graph = read_graph(shared_data / "wild" / row["file"])
        found = graph.n_nodes, graph.n_edges, np.count_nonzero(graph.csr.loops)
        assert found == (int(row["nodes"]), int(row["edges"]), int(row["self_loops"])), row["file"]
        weights = [note.replace("'", "") for note in graph.notes if note.startswith("weights")]
        expected = (
            [] if row["weight_column"] == "none" else [f"weights from {row['weight_column']}"]
        )
        assert weights == expected, row["file"]


@pytest.mark.parametrize(
    ("name", "write"),
    [
        ("g.edgelist", nx.write_edgelist),
        ("g.txt", nx.write_weighted_edgelist),
        ("g.gml", nx.write_gml),
        ("g.graphml", nx.write_graphml),
        ("g.gexf", nx.write_gexf),
        ("g.net", nx.write_pajek),
        ("g.json", lambda graph, path: path.write_text(json.dumps(nx.node_link_data(graph)))),
        ("g.json", lambda graph, path: path.write_text(json.dumps(nx.cytoscape_data(graph)))),
        ("g.json", lambda graph, path: path.write_text(json.dumps(nx.adjacency_data(graph)))),
        ("g.json", lambda graph, path: path.write_text(json.dumps(nx.to_dict_of_dicts(graph)))),
        ("g.csv", lambda graph, path: nx.to_pandas_edgelist(graph).to_csv(path)),
        ("g.csv", lambda graph, path: nx.to_pandas_adjacency(graph).to_csv(path)),
        ("g.parquet", lambda graph, path: nx.to_pandas_edgelist(graph).to_parquet(path)),
    ],
)
@pytest.mark.parametrize("network", [nx.karate_club_graph(), nx.les_miserables_graph()])
def test_files_that_other_libraries_write(tmp_path, name, write, network):
    write(network, tmp_path / name)
    found = {frozenset(map(str, e)): w for e, w in edges_of(read_graph(tmp_path / name)).items()}
    assert found == {frozenset(map(str, (u, v))): w for u, v, w in network.edges(data="weight")}


@pytest.mark.parametrize(
    ("name", "write"),
    [("m.mtx", scipy.io.mmwrite), ("m.txt", np.savetxt)],
)
def test_matrices_that_other_libraries_write(tmp_path, name, write):
    matrix = np.random.default_rng(0).integers(0, 3, (7, 7))
    write(tmp_path / name, matrix)
    assert (read_graph(tmp_path / name).to_scipy() != as_graph(matrix).to_scipy()).nnz == 0


def zipped(files):
    with zipfile.ZipFile(buffer := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return buffer.getvalue()


def tarred(files):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode="w:bz2") as archive:
        for name, data in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(data)
            archive.addfile(member, io.BytesIO(data))
    return buffer.getvalue()


@pytest.mark.parametrize(
    "pack",
    [
        gzip.compress,
        bz2.compress,
        lzma.compress,
        pyzstd.compress,
        lambda data: zipped({"x/edges.csv": data, "x/nodes.csv": "id\na", "readme.html": "<p>"}),
        lambda data: tarred({"x/out.x": data, "x/README.x": b"words", "x/meta.x": b"a: b"}),
    ],
)
def test_archives_whole_and_cut_short(read, pack):
    assert edges_of(read(pack(CSV), "packed")) == NAMED
    with pytest.raises(GraphcutError, match="cut short"):
        read(pack(CSV)[:-9], "packed")


def test_a_folder_of_shards(tmp_path):
    (tmp_path / "part-0.csv").write_text("from,to,weight\na,b,2\n")
    (tmp_path / "part-1.csv.gz").write_bytes(gzip.compress(b"b,c,1\n"))
    (tmp_path / "_SUCCESS").write_text("")
    assert edges_of(read_graph(tmp_path)) == NAMED
    (tmp_path / "part-2.csv").write_text("weight,to,from\n1,d,c\nx,e,d\n")
    with pytest.raises(GraphcutError, match=r"part-2\.csv, line 3"):
        read_graph(tmp_path)


def test_a_workbook_with_a_title_and_several_sheets(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "book.xlsx") as book:
        for name, weight in (("May", 2), ("June", "?")):
            sheet = book.add_worksheet(name)
            sheet.write("B2", "Calls")
            for row, cells in enumerate([("From", "To", "Weight"), (1, 2, weight), (2, 3, 1)], 3):
                sheet.write_row(row, 1, cells)
    assert edges_of(read_graph(tmp_path / "book.xlsx", sheet="May")) == NUMBERED
    with pytest.raises(GraphcutError, match="--sheet"):
        read_graph(tmp_path / "book.xlsx")
    with pytest.raises(GraphcutError, match="line 5"):
        read_graph(tmp_path / "book.xlsx", sheet="June")


def test_node_attributes_stay(read):
    assert read(SAMPLES["mesh.graph"][0], "m.graph").attribute("weight").tolist() == [5, 6, 7]
    assert read(SAMPLES["graph.gml"][0]).attribute("x").tolist() == [1.5, None, None]


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.mtx", "%%MatrixMarket matrix coordinate pattern general\n3 3 2\n1 2\n", "cut short"),
        ("a.mtx", "%%MatrixMarket matrix coordinate pattern general\n3 3 1\n1 4\n", "line 3"),
        ("a.mtx", "%%MatrixMarket matrix coordinate\n2000000000 2000000000 1\n1 2\n", "limit"),
        ("a.graph", "3 2\n2\n1 3\n", "cut short"),
        ("a.graph", "2000000000 0\n", "limit"),
        ("a.col", "p edge 3 3\ne 1 2\n", "cut short"),
        ("a.col", "p edge 2000000000 0\n", "limit"),
        ("a.net", "*Vertices 2000000000\n", "limit"),
        ("a.net", "*Vertices 2\n*Edges\n1 3\n", "line 3"),
        ("a.gml", "graph [ node [ id 1 ]", "cut short"),
        ("a.gml", "graph [" + " a [" * 500, "limit"),
        ("a.json", '{"a":' * 100_000, "limit"),
        ("a.json", '{"links": [\n', "line 2"),
        ("a.graphml", "<graphml>" + "<a>" * 500, "limit"),
        ("a.graphml", "<graphml>\n<graph>", "line 2"),
        ("a.graphml", '<!DOCTYPE graphml [<!ENTITY a "b">]><graphml>&a;</graphml>', "entities"),
        ("a.gpickle", "anything", "does not read"),
        ("a.parquet", "PAR1", "damaged"),
    ],
    ids=lambda value: value[:20],
)
def test_refusals(read, name, text, message):
    with pytest.raises(GraphcutError, match=message):
        read(text, name)


def test_unpacking_stops_at_its_limit(read, monkeypatch):
    monkeypatch.setattr(limits, "ALWAYS_UNPACKED", 1000)
    for packed in (gzip.compress(b"1 2\n" * 10**5), zipped({"a.txt": b"1 2\n" * 10**5})):
        with pytest.raises(GraphcutError, match="limit"):
            read(packed)


def test_one_far_cell_does_not_fill_the_memory(tmp_path):
    with xlsxwriter.Workbook(tmp_path / "far.xlsx") as book:
        sheet = book.add_worksheet()
        sheet.write("A1", 1)
        sheet.write("ZZ1000000", 1)
    with pytest.raises(GraphcutError, match="limit"):
        read_graph(tmp_path / "far.xlsx")


def test_parquet_keeps_the_type_of_its_names(tmp_path):
    pl.DataFrame({"src": ["1"], "dst": ["2"]}).write_parquet(tmp_path / "edges")
    assert read_graph(tmp_path / "edges").nodes == ["1", "2"]


def test_a_missing_file(tmp_path):
    with pytest.raises(GraphcutError, match="No such file"):
        read_graph(tmp_path / "absent.csv")
