"""A keyword or a flag is honoured, or else an error: none is ignored."""

import inspect

import networkx as nx
import numpy as np
import polars as pl
import pytest
from click.testing import CliRunner

import graphcut
from graphcut import GraphcutError, as_graph, cut, read_graph
from graphcut.cli import cli

EDGES = pl.DataFrame({"source": [0, 1, 2], "target": [1, 2, 3], "weight": 2, "cap": [5, 7, 9]})
NETWORK = nx.from_pandas_edgelist(EDGES.to_pandas(), edge_attr=True)
PARTS = [0, 0, 1, 1]
WEIGHTED = [
    function
    for function in (getattr(graphcut, name) for name in graphcut.__all__)
    if inspect.isfunction(function)
    and {"graph", "weight"} <= {*inspect.signature(function).parameters}
]


@pytest.fixture
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    EDGES.write_csv("g.csv")
    EDGES.write_parquet("g.parquet")
    EDGES.write_excel("g.xlsx", worksheet="May")
    for suffix in "graphml", "gexf", "json", "graph", "mtx":
        graphcut.write_graph(as_graph(NETWORK), f"g.{suffix}")
    nx.write_gml(NETWORK, "g.gml")
    nx.write_pajek(nx.path_graph(4), "g.net")
    nx.write_adjlist(NETWORK, "g.adjlist")
    np.savetxt("matrix.txt", nx.to_numpy_array(nx.path_graph(6)), "%d")
    return tmp_path


@pytest.mark.parametrize("suffix", ["csv", "parquet", "xlsx", "graphml", "gexf", "json", "gml"])
def test_a_graph_knows_the_name_of_its_weights(folder, suffix):
    path = f"g.{suffix}"
    assert cut(path, PARTS, weight="cap") == 7
    assert cut(read_graph(path, weight="cap"), PARTS, weight="cap") == 7
    assert cut(read_graph(path, weight="CAP"), PARTS, weight="CAP") == 7
    assert cut(read_graph(path, weight="cap"), PARTS) == 7
    with pytest.raises(GraphcutError, match=r"from 'weight'.*read_graph\(path, weight='cap'\)"):
        cut(read_graph(path), PARTS, weight="cap")


def test_the_name_of_the_weights_goes_where_they_go():
    graph = as_graph(nx.union(NETWORK, nx.empty_graph([9])), weight="cap")
    assert cut(graphcut.largest_component(graph), PARTS, weight="cap") == 7
    with pytest.raises(GraphcutError, match="weight='cap'"):
        as_graph(as_graph(graph, weight=None), weight="cap")


@pytest.mark.parametrize("function", WEIGHTED, ids=lambda function: function.__name__)
def test_no_function_ignores_an_unknown_weight(function):
    parameters = inspect.signature(function).parameters
    needed = {"parts": PARTS, "k": 2, "side": 0, "path": "unwritten.csv"}
    needed |= {"nodes": [0]} if function is graphcut.local_community else {}
    arguments = {name: value for name, value in needed.items() if name in parameters}
    matrix = nx.to_scipy_sparse_array(NETWORK)
    square = nx.to_pandas_adjacency(NETWORK)
    for graph in as_graph(NETWORK), NETWORK, EDGES, matrix, matrix.toarray(), square:
        with pytest.raises(GraphcutError, match="no such column"):
            function(graph, **arguments, weight="no such column")


def test_repeats_are_counted_when_a_graph_is_made_or_never():
    rows = pl.DataFrame({"source": [0, 0], "target": [1, 1]})
    assert cut(as_graph(as_graph(rows, repeats="sum"), repeats="sum"), [0, 1]) == 2
    with pytest.raises(GraphcutError, match="repeats='sum'"):
        as_graph(as_graph(rows), repeats="sum")


OPTIONS = {"weight": "cap", "source": "source", "target": "target", "separator": "space"}
OPTIONS |= {"decimal": ".", "header": False, "sheet": "May"}
UNUSED = {
    "g.csv": "sheet",
    "g.xlsx": "separator",
    "g.parquet": "separator header sheet",
    "g.json": "separator header sheet decimal",
    "g.adjlist": "weight source target decimal sheet",
    "matrix.txt": "weight sheet",
    "g.mtx": "weight source target separator header sheet",
    **dict.fromkeys(["g.graph", "g.net"], " ".join(OPTIONS)),
    **dict.fromkeys(["g.gml", "g.graphml", "g.gexf"], " ".join(OPTIONS.keys() - {"weight"})),
}


@pytest.mark.parametrize("path", UNUSED)
def test_a_format_refuses_the_options_that_it_has_no_use_for(folder, path):
    assert read_graph(path).n_edges
    for option in UNUSED[path].split():
        with pytest.raises(GraphcutError, match=f"--{option}"):
            read_graph(path, **{option: OPTIONS[option]})


@pytest.mark.parametrize(
    ("options", "word"),
    [
        ({"epsilon": 9, "neighbors": 2}, "neighbors"),
        ({"graph": "full", "sigma": 1, "neighbors": 2}, "neighbors"),
        ({"metric": "precomputed", "scale": "standard"}, "scale"),
    ],
)
def test_points_refuse_what_neither_graph_nor_kernel_uses(options, word):
    with pytest.raises(GraphcutError, match=word):
        graphcut.from_points(1 - np.eye(4), **options)


@pytest.mark.parametrize(
    ("command", "error"),
    [
        ("score g.csv parts.xlsx --sheet May", None),
        ("score g.xlsx parts.csv --sheet May --label-column side", None),
        ("score g.csv parts.csv --sheet May", "--sheet"),
        ("score g.csv parts.csv --truth-column side", "--truth-column"),
        ("info g.csv --weight weight", None),
        ("info parts.csv --weight weight", "--weight"),
        ("compare g.csv -k 2 --method spectral --resolution 2", "resolution"),
        ("communities g.csv --label-column side", "--label-column"),
    ],
)
def test_a_flag_needs_something_to_apply_to(folder, command, error):
    parts = pl.DataFrame({"node": range(4), "side": PARTS})
    parts.write_csv("parts.csv")
    parts.write_excel("parts.xlsx", worksheet="May")
    result = CliRunner().invoke(cli, command.split())
    assert (result.exit_code == 0) == (error is None)
    assert (error or "") in result.output
