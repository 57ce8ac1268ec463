"""A table has one reading, or gets a question whose every line works, wherever it comes from."""

import io
import random
import shlex

import networkx as nx
import numpy as np
import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from click.testing import CliRunner

from graphcut import GraphcutError, as_graph, read_graph
from graphcut.cli import cli
from graphcut.io.read.questions import Question, as_flags
from graphcut.io.read.tables import samples
from tests.reading import edges_of
from tests.tables import TABLES, outcome, random_table


def saved(frame, folder):
    """The table as each kind of file and frame."""
    frame.write_csv(csv := folder / "t.csv")
    frame.write_parquet(parquet := folder / "t.parquet")
    with xlsxwriter.Workbook(book := folder / "t.xlsx") as workbook:
        sheet = workbook.add_worksheet()
        for at, row in enumerate([frame.columns, *frame.rows()]):
            sheet.write_row(at, 0, row)
    floats = frame.with_columns(pl.selectors.integer().cast(float))
    return [csv, parquet, book, frame, pd.read_csv(csv), floats, frame.cast(pl.String)]


@pytest.mark.parametrize("name", TABLES)
def test_one_table_gives_one_graph(tmp_path, name):
    frame = random_table(name, seed=0)
    expected = outcome(frame)
    assert isinstance(expected, list) == (TABLES[name].nodes is None)
    if isinstance(expected, dict):
        assert len(expected["nodes"]) == TABLES[name].nodes
    for seed, given in enumerate(saved(frame.sample(fraction=1, shuffle=True, seed=1), tmp_path)):
        assert outcome(given) == expected, given
        assert outcome(frame.sort(frame.columns[seed % frame.width])) == expected


@pytest.mark.parametrize("first_id", [0, 2001, 202401, 20240001, 10**9, 2**60])
@pytest.mark.parametrize("name", TABLES)
def test_the_range_of_the_ids_changes_nothing(name, first_id):
    shifted = random_table(name, seed=2, first_id=first_id)
    assert outcome(shifted, first_id) == outcome(random_table(name, seed=2))


@pytest.mark.parametrize("name", TABLES)
def test_the_sample_is_the_same_in_any_order_and_type(monkeypatch, name):
    monkeypatch.setattr(samples, "SAMPLE_ROWS", 100)
    frame = random_table(name, seed=3)
    taken = [
        table.filter(samples.sampled(table)).cast(pl.String).sort(pl.all())
        for table in (frame, frame.reverse(), frame.cast(pl.String))
    ]
    assert 100 <= len(taken[0]) < len(frame)
    assert taken[0].equals(taken[1])
    assert taken[0].equals(taken[2])


@pytest.mark.parametrize("seed", range(20))
def test_two_kinds_are_never_merged_nor_one_split(seed):
    """Groups, in step or out of it, take away the loops that chance would give."""
    rng = np.random.default_rng(seed)
    people, events, groups = *rng.integers(12, 90, 2), rng.integers(1, 4)
    pairs = rng.integers(0, (people, events), (1500, 2))
    group = pairs % groups if seed % 2 else pairs * groups // (people, events)
    pairs = pairs[(group[:, 0] + seed // 2) % groups == group[:, 1]][: rng.integers(30, 500)] + 1
    if set(pairs[:, 0]) & set(pairs[:, 1]):
        with pytest.raises(Question, match="bipartite=True"):
            as_graph(pl.DataFrame(pairs, ["student", "course"], orient="row"))
    follows = nx.barabasi_albert_graph(int(people), int(groups), seed=seed)
    found = outcome(pl.DataFrame(list(follows.edges), ["follower", "followee"], orient="row"))
    assert isinstance(found, list) or len(found["nodes"]) == people


ASKED = {
    "woman,event\n1,1\n1,2\n2,1\n3,2\n": "--source woman --target event --weight none --bipartite",
    "desde,hasta\nnorte,centro\ncentro,sur\n": "--weight none --header",
    "Zed,Yan\nAnn,Bo\nBo,Cy\n": "--source 1 --target 2 --weight none --no-header",
    "張三,李四\n" + "王五,趙六\n趙六,孫七\n" * 15: "--no-header",
    "BRCA1,BRCA2\nTP53,MDM2\nMDM2,CDK4\n": "--no-header",
    "20 1336 1337\n40 1336 1337\n60 1336 1338\n80 1336 1337\n": "--source 2 --target 3",
    "1000 1 2\n1020 2 3\n1040 1 3\n1060 3 4\n": "--source 2 --target 3 --weight none",
    "who;role;firm\nAnn;chair;Acme\nBo;chair;Beta\nCy;clerk;Gama\n": "--target firm",
    "from;to;calls;mean\na;b;1,250;3\nb;c;2;4\n": "--weight calls --decimal ,",
    "drug,target,source\nx,p,db\nx,q,web\ny,q,db\n": "--source drug --target target",
    "a b met at work\nb c\nc d once\n": "--source 1 --target 2 --weight none",
    'sommet,voisins\na,"b,c"\nb,"a,c"\nc,a\n': "--header",
    "1 2 3\n2 3 1\n3 1 2\n": "--format matrix",
}


@pytest.mark.parametrize("text", ASKED, ids=lambda text: text[:16])
def test_every_line_of_a_question_works(save, text):
    path = save(text)
    with pytest.raises(Question) as caught:
        read_graph(path)
    assert ASKED[text] in str(caught.value)
    assert len(caught.value.readings) > 1
    for reading in caught.value.readings:
        result = CliRunner().invoke(cli, ["info", str(path), *shlex.split(as_flags(reading))])
        assert result.exit_code == 0, result.output


def messy_table(rng):
    """Any cells under any header: blank, numeric, repeated or none."""
    cells = {
        "digit": range(1, 9),
        "id": range(40),
        "fraction": [0.25, 0.5, 1.75],
        "name": ["Ann", "Bo", "Cy", "é(", "x y"],
        "date": ["2020-01-01", "2020-01-02"],
        "gaps": ["", 1, 2],
        "damaged": [1, 2, 3, "x", "inf", "$4"],
        "grouped": ['"1,250"', 3],
    }
    headings = ["source", "target", "from", "to", "weight", "id", "x1", "x2", "none", "", "0", "1"]
    kinds = rng.choices([*cells, "id", "name", "name"], k=rng.randint(2, 5))
    rows = [[rng.choice(cells[kind]) for kind in kinds] for _ in range(rng.choice([2, 4, 8, 30]))]
    top = rng.choice([[], [rng.choices(headings, k=len(kinds))], rows[:1]]) * rng.choice([1, 1, 2])
    return "".join(",".join(map(str, row)) + "\n" for row in top + rows)


@pytest.mark.parametrize("seed", range(4))
def test_every_line_works_whatever_the_table(save, seed):
    rng, lines = random.Random(seed), 0
    for _ in range(30):
        path = save(text := messy_table(rng))
        for given in path, pd.read_csv(io.StringIO(text)):
            try:
                as_graph(given)
            except GraphcutError as error:
                for reading in getattr(error, "readings", []):
                    as_graph(given, **reading)
                    lines += 1
    assert lines > 30


def test_lines_are_tried_on_standard_input():
    result = CliRunner().invoke(cli, ["info", "-"], input="from;to;x;y\na;b;1,250;3\nb;c;2;\n")
    assert "--weight x --decimal ," in result.output
    assert "--weight y" not in result.output


@pytest.mark.parametrize(
    ("name", "flags", "size"),
    [
        ("neo4j-idspace.csv", None, (11, 8)),
        ("neo4j-two-kinds.csv", None, (7, 6)),
        ("spanish-header.csv", None, (4, 3)),
        ("empty-value.csv", None, (6, 6)),
        ("tweet-columns.csv", {"source": "from", "target": "by"}, (6, 5)),
        ("owner-share-owned.csv", {"source": "propriétaire", "target": "propriété"}, (10, 7)),
    ],
)
def test_small_files(shared_data, name, flags, size):
    path, keywords = shared_data / "small" / name, {}
    if flags:
        with pytest.raises(Question) as caught:
            read_graph(path)
        keywords = next(r for r in caught.value.readings if r.items() >= flags.items())
    graph = read_graph(path, **keywords)
    assert (graph.n_nodes, graph.n_edges) == size


def test_contacts_are_counted(shared_data):
    for name, size in {"hospital": (75, 32_424), "highschool-2012": (180, 45_047)}.items():
        graph = read_graph(shared_data / "temporal" / f"{name}.edges.gz")
        assert (graph.n_nodes, sum(edges_of(graph).values())) == size


@pytest.mark.parametrize(
    "text",
    [
        "1 2 x\n2 3\n3 4 y z w\n",
        "1 2 7\n2 3\n3 4\n",
        "1,2\n2,3,x,y\n3,4\n",
        "from,to\n1,2,late\n2,3\n3,4,5,6\n",
        "4 4 3\n1 2\n2 3\n3 4\n",
    ],
)
def test_flags_settle_ragged_rows(read, text):
    graph = read(text, source=1, target=2, weight=None)
    assert list(edges_of(graph)) == [(1, 2), (2, 3), (3, 4)]


def test_naming_the_ends_shows_the_header(read):
    assert read("Von,Nach\nUlm,Bonn\nBonn,Kiel\n", source="von", target="nach").n_nodes == 3


@pytest.mark.parametrize("units", ["id,id,kg", ",,kg", "(id),(id),(kg)", "-,-,t/h"])
def test_a_row_of_units(read, units):
    text = f"source,target,flow\n{units}\n1,2,5\n2,3,7\n"
    for graph in read(text), as_graph(pd.read_csv(io.StringIO(text))):
        assert edges_of(graph) == {(1, 2): 5, (2, 3): 7}


@pytest.mark.parametrize(
    "cells",
    [
        ("$500.50", '"$2,896.43"'),
        ('"500,50"', '"2\u00a0896,43"'),
        ('"500,5 €"', '"2.896,43 €"'),
    ],
)
def test_amounts(read, cells):
    graph = read("source,target,amount\na,b,{}\nb,c,{}\n".format(*cells))
    assert edges_of(graph) == {("a", "b"): 500.5, ("b", "c"): 2896.43}


@pytest.mark.parametrize("name", ["distance", "cost", "p_value", "fdr", "Distance (km)", "padj"])
def test_a_cost_is_no_weight_unless_named(read, name):
    text = f"source,target,{name}\na,b,0.5\nb,c,2\n"
    assert not read(text).is_weighted
    assert edges_of(read(text, weight=name)) == {("a", "b"): 0.5, ("b", "c"): 2}


def test_small_weighted_lists_of_numbers_are_never_misread(read):
    rng, asked = random.Random(0), 0
    for seed in range(100):
        network = nx.gnm_random_graph(rng.randint(5, 12), rng.randint(5, 10), seed=seed)
        weights = {edge: rng.randint(1, 12) for edge in network.edges}
        try:
            assert (
                edges_of(read("\n".join(f"{u} {v} {w}" for (u, v), w in weights.items())))
                == weights
            )
        except Question:
            asked += 1
    assert asked < 15


def test_gephi_declares_direction(read):
    text = "Source,Target,Type,Weight\na,b,Directed,2\nb,c,{},3\n"
    arcs = {("a", "b"): 2, ("b", "c"): 3}
    assert edges_of(read(text.format("Directed"))) == arcs
    assert edges_of(mixed := read(text.format("Undirected"))) == {**arcs, ("c", "b"): 3}
    assert mixed.directed
    assert edges_of(read(text.format("Undirected"), directed=False)) == arcs
    assert not read(text.format("hyperlink")).directed


def test_neo4j_names_the_kinds(read):
    assert read(":START_ID(Reader),:END_ID(Book)\n1,1\n").nodes == [("Reader", 1), ("Book", 1)]
    assert read(":START_ID(Reader),:END_ID(Reader)\n1,1\n1,2\n").nodes == [1, 2]


def test_konect_counts_its_rows_and_nodes(read):
    assert read("% sym unweighted\n% 2 5 5\n1 2\n2 4\n").nodes == [1, 2, 3, 4, 5]
    assert read("% bip unweighted\n% 1 2 3\n1 1\n").n_nodes == 5
    assert edges_of(read("% sym positive\n1 2\n2 1\n1 2\n2 3\n")) == {(1, 2): 3, (2, 3): 1}
    with pytest.raises(GraphcutError, match="cut short"):
        read("% sym unweighted\n% 3 5 5\n1 2\n2 4\n")
    with pytest.raises(GraphcutError, match="limit"):
        read("% sym unweighted\n% 1 2000000000 2000000000\n1 2\n")


def test_a_word_among_numbers_does_not_double_the_nodes():
    frame = pd.read_csv(io.StringIO("source,target\n1,2\n2,x\n"))
    assert as_graph(frame).nodes == ["1", "2", "x"]


def test_integers_beside_names_have_one_type_in_a_file_and_a_frame(save):
    path = save("customer_id,product,quantity\n2001,tea,2\n2002,tea,1\n2002,jam,4\n", "sales.csv")
    nodes = [2001, 2002, "jam", "tea"]
    assert as_graph(path).nodes == as_graph(pl.read_csv(path)).nodes == nodes
