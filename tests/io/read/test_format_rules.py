"""What each structured format says about weights, direction, two modes and several networks."""

import json
import pickle

import networkx as nx
import numpy as np
import pytest
import scipy.io
import scipy.sparse

import graphcut
from graphcut import GraphcutError, as_graph, read_graph
from graphcut.io.read.formats import matrix_market
from graphcut.io.read.questions import Question
from tests.reading import edges_of


def graphml(body, default="undirected", keys=""):
    return f'<graphml>{keys}\n<graph edgedefault="{default}">\n{body}</graph></graphml>'


def gexf(edges, default="undirected", keys=""):
    return f'<gexf><graph defaultedgetype="{default}">{keys}<edges>{edges}</edges></graph></gexf>'


def edge(source, target, more="", inner=""):
    return f'<edge source="{source}" target="{target}" {more}>{inner}</edge>\n'


def links(*rows, **more):
    found = [{"source": u, "target": v, **dict(rest)} for u, v, *rest in rows]
    return json.dumps({**more, "links": found})


def mtx(kind, body):
    return f"%%MatrixMarket matrix {kind}\n{body}"


def dumping(convert):
    return lambda network, path: path.write_text(json.dumps(convert(network)))


WRITERS = [
    ("g.graphml", nx.write_graphml),
    ("g.gexf", nx.write_gexf),
    ("g.gml", nx.write_gml),
    ("g.json", dumping(nx.node_link_data)),
    ("g.json", dumping(nx.cytoscape_data)),
    ("g.json", dumping(nx.adjacency_data)),
]


@pytest.mark.parametrize(("name", "write"), [*WRITERS, ("g.net", nx.write_pajek)])
@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
@pytest.mark.parametrize("weighted", [False, True])
def test_a_file_is_the_graph_that_networkx_wrote(tmp_path, name, write, kind, weighted):
    rng, network = np.random.default_rng(0), kind()
    network.add_nodes_from(f"é {node}" for node in range(10))
    for u, v in rng.integers(0, 9, (60, 2)).tolist():
        network.add_edge(f"é {u}", f"é {v}", **{"weight": (u + 1) / 4} if weighted else {})
    write(network, tmp_path / name)
    found, expected = read_graph(tmp_path / name), as_graph(network)
    assert (found.nodes, found.directed) == (expected.nodes, expected.directed)
    assert edges_of(found) == edges_of(expected)


@pytest.mark.parametrize(("name", "write"), WRITERS[:4])
def test_attributes_stay_with_their_types(tmp_path, name, write):
    network = nx.Graph([("a", "b", {"note": '<"x" & é>', "year": 1999}), ("b", "c", {})])
    network.add_nodes_from([("a", {"age": 7, "height": 1.5}), ("c", {"town": "Å & Ø"})])
    write(network, tmp_path / name)
    found = pickle.loads(pickle.dumps(read_graph(tmp_path / name))).to_networkx()
    for node, record in network.nodes.items():
        assert record.items() <= found.nodes[node].items()
    assert network.edges["a", "b"].items() <= found.edges["a", "b"].items()
    assert "note" not in found.edges["b", "c"]


@pytest.mark.parametrize(("name", "write"), WRITERS[:5])
@pytest.mark.parametrize("key", ["distance", "cost", "p_value", "fdr"])
def test_a_cost_is_no_weight_unless_named(tmp_path, name, write, key):
    write(nx.Graph([("a", "b", {key: 0.5}), ("b", "c", {key: 0.25})]), tmp_path / name)
    assert not read_graph(tmp_path / name).is_weighted
    assert edges_of(read_graph(tmp_path / name, weight=key)) == {("a", "b"): 0.5, ("b", "c"): 0.25}


@pytest.mark.parametrize("order", [1, -1])
def test_a_null_weight_is_a_missing_one(read, order):
    rows = [(1, 2, ("value", None)), (2, 3, ("value", 5))][::order]
    assert edges_of(read(links(*rows), "d3.json")) == {(1, 2): 1, (2, 3): 5}


def test_parallel_edges_are_counted(read):
    rows = [("a", "b"), ("a", "b"), ("b", "a"), ("b", "c")]
    markup = "".join(edge(*row) for row in rows)
    elements = [{"data": {"source": u, "target": v}} for u, v in rows]
    for text in graphml(markup), gexf(markup), json.dumps({"elements": {"edges": elements}}):
        assert edges_of(read(text)) == {("a", "b"): 3, ("b", "c"): 1}


MIXED = {(1, 2): 1, (2, 3): 1, (3, 2): 1}


@pytest.mark.parametrize(
    "text",
    [
        graphml(edge(1, 2) + edge(2, 3, 'directed="false"'), "directed"),
        graphml(edge(1, 2, 'directed="true"') + edge(2, 3)),
        graphml(
            f'<node id="1"><graph edgedefault="directed">{edge(1, 2)}</graph></node>{edge(2, 3)}'
        ),
        gexf(edge(1, 2) + edge(2, 3, 'type="mutual"'), "directed"),
        gexf(edge(1, 2, 'type="directed"') + edge(2, 3)),
        gexf(edge(1, 2, 'type="directed"') + edge(2, 3), "mutual"),
        links((1, 2), (2, 3, ("directed", False)), directed=True),
        links((1, 2), (2, 3, ("undirected", True)), options={"type": "mixed", "multi": False}),
        "*Vertices 3\n*Arcs\n1 2\n*Edges\n2 3\n",
        "*Vertices 3\n*Arcslist\n1 2\n*Edgeslist\n2 3\n",
        "p edge 3 2\na 1 2\ne 2 3\n",
        mtx("coordinate pattern general", "% kind: directed graph\n3 3 3\n1 2\n2 3\n3 2\n"),
    ],
)
def test_an_edge_among_arcs_is_two_arcs(read, text):
    graph = read(text)
    assert graph.directed
    assert edges_of(graph) == MIXED
    assert edges_of(read(text, directed=False)) == {(1, 2): 1, (2, 3): 1}
    assert graph.to_networkx().number_of_edges() == 3


@pytest.mark.parametrize(
    "text",
    [
        graphml(edge(1, 2, 'directed="false"'), "directed"),
        f"<gexf><graph><edges>{edge(1, 2)}</edges></graph></gexf>",
        "graph [ edge [ source 1 target 2 ] ]",
        links((1, 2, ("directed", True)), directed=False, multigraph=False),
        "*Vertices 2\n*Arcs\n*Edges\n1 2\n",
        mtx("coordinate pattern general", "% kind: undirected graph\n2 2 1\n1 2\n"),
    ],
)
def test_no_arc_no_direction(read, text):
    assert not read(text).directed


@pytest.mark.parametrize("dense", [False, True])
@pytest.mark.parametrize("symmetric", [False, True])
def test_matrix_market_is_the_matrix_that_scipy_wrote(tmp_path, monkeypatch, dense, symmetric):
    monkeypatch.setattr(matrix_market, "_BLOCK_BYTES", 40)
    rng, path = np.random.default_rng(0), tmp_path / "m.mtx"
    matrix = rng.integers(0, 9, (8, 8)) * rng.integers(0, 2, (8, 8)) / 4
    matrix += symmetric * matrix.T
    scipy.io.mmwrite(path, matrix if dense else scipy.sparse.coo_array(matrix))
    assert not read_graph(path).directed
    assert np.array_equal(read_graph(path, directed=True).to_scipy().toarray(), matrix)
    two_mode = read_graph(path, bipartite=True)
    assert two_mode.nodes == [(side, node) for side in (0, 1) for node in range(1, 9)]
    assert np.array_equal(two_mode.to_scipy().toarray()[:8, 8:], matrix)


def test_a_symmetric_file_with_both_triangles(read):
    text = mtx("coordinate real symmetric", "2 2 2\n1 2 3\n2 1 3\n")
    assert edges_of(read(text)) == {(1, 2): 3}
    assert edges_of(read(text, directed=True)) == {(1, 2): 3, (2, 1): 3}


def test_a_rectangular_matrix_keeps_its_ids(read):
    graph = read(mtx("coordinate real general", "2 3 2\n1 1 2,5\n2 3 1\n"))
    assert edges_of(graph) == {((0, 1), (1, 1)): 2.5, ((0, 2), (1, 3)): 1}
    assert (graph.n_nodes, graph.bipartite) == (5, True)


def test_a_dense_diagonal_is_self_similarity(read):
    text = mtx("array real symmetric", "2 2\n1\n0.5\n1\n")
    assert edges_of(read(text)) == {(1, 2): 0.5}
    assert read(text, loops="keep").loops.tolist() == [1, 1]


def test_a_poisson_matrix_gets_advice_that_works(tmp_path):
    scipy.io.mmwrite(path := tmp_path / "poisson.mtx", nx.laplacian_matrix(nx.grid_2d_graph(4, 8)))
    assert "--weight none" in repr(read_graph(path))
    with pytest.raises(GraphcutError, match="--weight none"):
        graphcut.partition(path, 2)
    assert graphcut.partition(path, 2, weight=None).cut == 4


def test_a_dynamic_weight_is_the_sum_over_time(read):
    keys = (
        '<attributes class="edge" mode="dynamic">'
        '<attribute id="weight" title="Weight" type="double"/></attributes>'
    )
    values = "".join(f'<attvalue for="weight" value="{w}" timestamp="{w}"/>' for w in (5, 2, 0))
    dynamic = edge("a", "b", 'weight="9"', f"<attvalues>{values}</attvalues>")
    graph = read(gexf(dynamic + edge("b", "c", 'weight="3"'), keys=keys))
    assert edges_of(graph) == {("a", "b"): 7, ("b", "c"): 3}


LIKES, DISLIKES = {(1, 2): 1}, {(2, 3): 1}
JOINED = [LIKES, DISLIKES, LIKES | DISLIKES]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        (f"<graphml><graph>{edge(1, 2)}</graph><graph>{edge(2, 3)}</graph></graphml>", JOINED),
        ('*Vertices 3\n*Arcs :1 "likes"\n1 2\n*Arcs :2 "dislikes"\n2 3\n', JOINED),
        ('*Vertices 3\n*Arcs :1 "all"\n*Arcs :2 "b"\n*Arcs\n1: 1 2\n2: 2 3\n', JOINED),
        ("*Network 2\n*Vertices 2\n*Edges\n1 2\n*Network 1\n*Vertices 3\n*Edges\n2 3", JOINED[:2]),
        ("graph [ edge [ source 1 target 2 ] ] graph [ edge [ source 2 target 3 ] ]", JOINED[:2]),
        (f'{{"graphs": [{links((1, 2))}, {links((2, 3))}]}}', JOINED[:2]),
    ],
)
def test_several_networks_ask_which(read, text, expected):
    with pytest.raises(Question, match="--network") as asked:
        read(text)
    assert [edges_of(read(text, **reading)) for reading in asked.value.readings] == expected
    with pytest.raises(Question, match="no network 'other'"):
        read(text, network="other")


def test_a_network_by_its_name_or_number(read):
    text = '*Vertices 3\n*Arcs :1 "likes"\n1 2\n*Edges :2 "dislikes"\n2 3\n'
    assert edges_of(read(text, network="Likes")) == LIKES
    assert edges_of(read(text, network=2)) == DISLIKES


def test_json_ends_are_ids_where_most_are(read):
    nodes, rows = [{"id": node} for node in (1, 2, 3, 4)], [(1, 2), (2, 3), (3, 0)]
    graph = read(links(*rows, nodes=nodes))
    assert (graph.nodes, set(edges_of(graph))) == ([0, 1, 2, 3, 4], {(1, 2), (2, 3), (0, 3)})
    by_networkx_1 = read(links(*rows, nodes=nodes, directed=False, multigraph=False))
    assert set(edges_of(by_networkx_1)) == {(2, 3), (3, 4), (1, 4)}


def test_a_node_may_be_called_network(read):
    graph = read('{"network": ["graph", "items"], "graph": ["items"], "items": []}')
    assert (graph.nodes, graph.n_edges) == (["graph", "items", "network"], 3)


def test_vosviewer(read):
    items = [{"id": at, "label": label} for at, label in enumerate(["oak", "elm", "ash"], 1)]
    rows = [{"source_id": 1, "target_id": 2, "strength": 3}]
    graph = read(json.dumps({"network": {"items": items, "links": rows}, "config": {}}))
    assert (graph.n_nodes, edges_of(graph)) == (3, {("elm", "oak"): 3})


@pytest.mark.parametrize("ids", [("1e+03", "1000"), ("1.0", "1"), ("007", "7"), (1, 10**30)])
def test_ids_are_as_written(read, ids):
    for text in graphml(edge(*ids)), gexf(edge(*ids)):
        assert set(read(text).nodes) == set(ids)


def test_the_root_tells_the_format(read):
    assert read(gexf(edge("graphml", "gml"))).nodes == ["gml", "graphml"]


def test_one_id_in_two_spellings(read):
    assert read(graphml(edge("a&amp;b", "c") + edge("a&#38;b", "d"))).nodes == ["a&b", "c", "d"]


def test_many_nodes_that_only_edges_name(read):
    rows = {(f"a long name {at:04}", f"b{at}") for at in range(2000)}
    assert set(edges_of(read(graphml("".join(edge(*row) for row in rows))))) == rows


def test_yed_labels_name_the_nodes(read):
    def node(name, label, inner=""):
        drawn = f"<y:Shape><y:NodeLabel/><y:NodeLabel>{label}<y:Model/></y:NodeLabel></y:Shape>"
        return f'<node id="{name}"><data key="d">\n{drawn}</data>{inner}</node>'

    body = node("n0", "group", f"<graph>{node('n0::n0', 'ann')}</graph>") + node("n1", "bob")
    graph = read(graphml(body + edge("n0::n0", "n1")))
    assert (graph.nodes, edges_of(graph)) == (["ann", "bob", "group"], {("ann", "bob"): 1})
    assert list(graph.attributes) == ["id"]


@pytest.mark.parametrize(
    "before", ["*Partition side\n*Vertices 3\n5\n6\n7\n\n*Network x\n", "My survey, 2001\n"]
)
@pytest.mark.parametrize("name", ["a.paj", "a.net"])
def test_what_may_precede_a_pajek_network(read, before, name):
    graph = read(f'{before}*Vertices 3\n1 "30"\n2 "10"\n3 "20"\n*Edges\n1 2\n', name)
    assert edges_of(graph) == {(10, 30): 1}
    assert graph.attribute("id").tolist() == [2, 3, 1]
    assert "Partition" not in before or graph.attribute("side").tolist() == [6, 7, 5]


@pytest.mark.parametrize("section", ["*Edges\n1 3\n2 3\n", "*Matrix\n1\n1\n"])
def test_pajek_declares_two_modes(read, section):
    graph = read(f"*Vertices 3 2\n{section}")
    assert (graph.bipartite, graph.directed) == (True, False)
    assert graph.attribute("bipartite").tolist() == [0, 0, 1]
    assert edges_of(graph) == {(1, 3): 1, (2, 3): 1}


@pytest.mark.filterwarnings("ignore:The boolean vertex attribute")
@pytest.mark.parametrize("suffix", ["graphml", "gml"])
def test_igraphs_type_gives_the_sides_on_request(tmp_path, suffix):
    igraph = pytest.importorskip("igraph")
    network = igraph.Graph.Bipartite([True, False, True], [(0, 1), (1, 2)])
    network.write(str(path := tmp_path / f"g.{suffix}"))
    assert not read_graph(path).bipartite
    graph = read_graph(path, bipartite=True)
    assert (graph.kinds, graph.attribute("bipartite").tolist()) == ((0, 1), [1, 0, 1])


@pytest.mark.parametrize("suffix", ["graphml", "gexf", "json"])
@pytest.mark.parametrize("rows", ["2,2\n10,2\n10,1", "ann,ann\nbob,ann", "1,5\n2,5", "1,x\n2,x"])
@pytest.mark.parametrize("header", ["user,movie\n", ""])
def test_two_modes_that_we_write_read_back(read, tmp_path, suffix, rows, header):
    graph = read(header + rows, "e.csv", bipartite=True, header=bool(header))
    graphcut.write_graph(graph, path := tmp_path / f"g.{suffix}")
    found = read_graph(path)
    assert (found.kinds, found.nodes, edges_of(found)) == (
        graph.kinds,
        graph.nodes,
        edges_of(graph),
    )
    assert not read_graph(path, bipartite=False).bipartite


WEIGHT = '<key id="w" attr.name="weight" attr.type="double"/>'


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("a.graph", "3 2\n2\n1 3\n1\n", "line 4: node 3 lists node 1,"),
        ("a.graph", "3 2\n2\n1 3\n\n", "line 3: node 2 lists node 3,"),
        ("a.graph", "3 2 1\n2 5\n1 5 3 1\n2 2\n", "line 4: .* the same weight"),
        ("a.graph", "2 1\n2\nx\n", "line 3: 'x' is no node"),
        ("a.mtx", mtx("coordinate real general", "2 2 2\n1 2 1\n% c\n2 1\n"), "line 5"),
        ("a.mtx", mtx("coordinate real general", "2 2 2\n1 2 1\n2 1 x\n"), "line 4: 'x'"),
        ("a.mtx", mtx("coordinate real general", "2 2 1\n1.5 2 1\n"), "line 3: '1.5'"),
        ("a.mtx", mtx("coordinate real general", "2 2 1\n1 2 1e999\n"), "line 3"),
        ("a.mtx", mtx("coordinate real general", "2 2 1\n1 2 1,250\n"), "line 3.*--decimal"),
        ("a.col", "p edge 2 1\ne 1\n", "line 2"),
        ("a.net", "*Vertices 3 2\n*Edges\n1 3\n1 2\n", "line 4.*one mode"),
        ("a.net", '*Vertices 2\n1 "a b\n', "line 2.*quote"),
        ("a.net", "*Vertices 2\n*Edges\n1 2 heavy\n", "line 3"),
        ("a.net", "*Vertices 2\n*Matrix\n0 1\n1\n", "line 2"),
        ("a.gml", "graph [\nedge [ source 1 ]\n]", "line 2: this edge has no 'target'"),
        ("a.gml", "graph [\nedge [ source 1 target 2\nsource 2 target 3 ] ]", "line 2.*several"),
        ("a.gml", 'graph [\nnode [ id 1 label "a ]\n]', "line 2"),
        ("a.gml", 'graph [\n\nedge [ source 1 target 2 weight "x" ] ]', "line 3.*weight='x'"),
        ("a.graphml", graphml('<edge source="a"/>'), "line 3: this edge has no 'target'"),
        ("a.graphml", graphml('<node id="a>\n<node id="b"/>'), "line 3"),
        ("a.graphml", graphml('<node id="a">\n</edge>'), "line 4: an end tag"),
        ("a.graphml", graphml(edge(1, 2, "", '<data key="w">NaN</data>'), keys=WEIGHT), "line 3"),
        ("a.graphml", graphml(edge(1, 2)) * 2, "line 4"),
        ("a.graphml", graphml("<hyperedge/>"), "line 3.*hyperedges"),
    ],
    ids=lambda value: value[-20:],
)
def test_damage_names_its_line(read, name, text, message):
    with pytest.raises(GraphcutError, match=message):
        read(text, name)


def test_many_rare_attributes_do_not_fill_the_memory(read):
    nodes = "".join(f"node [ id {at} a{at} 1 ]" for at in range(10_000))
    with pytest.raises(GraphcutError, match="limit"):
        read(f"graph [ {nodes} ]")


def test_the_lengths_of_roads_are_no_weights_unless_named(read):
    text = "p sp 3 2\na 1 2 70\na 2 3 5\n"
    assert not read(text, "roads.gr").is_weighted
    assert edges_of(read(text, "roads.gr", weight="length")) == {(1, 2): 70, (2, 3): 5}


def test_without_direction_an_edge_among_arcs_keeps_its_weight(read):
    text = "*Vertices 3\n*Arcs\n1 2 3\n*Edges\n2 3 5\n"
    assert edges_of(read(text, "mixed.net", directed=False)) == {(1, 2): 3, (2, 3): 5}
