"""Files that look like a plain edge list but mean something else: read rightly, or refused."""

import json

import networkx as nx
import pandas as pd
import pytest

from graphcut import GraphcutError, as_graph
from graphcut.io.read import read_labels
from tests.reading import edges_of

CLUB = nx.Graph(nx.karate_club_graph().edges)
NAMES = [f"{first}{second}" for first in "BDFGHJK" for second in "aeiou"][:34]
MATRIX = nx.to_pandas_adjacency(CLUB, range(34), dtype=int)
LINKS = [{"source": u, "target": v} for u, v in CLUB.edges]
NAMED_LINKS = [{"source": NAMES[u], "target": NAMES[v]} for u, v in CLUB.edges]


def table(header, row):
    """The club's edges: {u} and {v} as numbers, {a} and {b} as names."""
    lines = (
        row.format(
            u=u,
            v=v,
            a=NAMES[u],
            b=NAMES[v],
            n=n,
            step=n // 3,
            code=n % 3,
            side=1 + n % 2,
            year=1990 + n % 9,
            month=1 + n % 7,
        )
        for n, (u, v) in enumerate(CLUB.edges)
    )
    return "\n".join([header, *lines]).lstrip("\n")


def lists(row, separator):
    return "\n".join(
        row.format(u, separator.join(map(str, CLUB[u])), degree=len(CLUB[u])) for u in CLUB
    )


@pytest.mark.parametrize(
    "text",
    [
        table("SUID,interaction,name", "{n},pp,{a} (pp) {b}"),
        table("", "{u} {v} {year}0{month}"),
        table("source,target,billed", "{a},{b},{year}0{month}"),
        table("", "{n}.25 {u} {v}"),
        table("source,target", "{u},{v}") + "\nTotal,78",
        table("source,target,weight", "{a},{b},1") + "\nTotal,,78",
        lists("{} {}", " ") + "\nTotal 156",
        lists("{}: {}", " ") + "\nTotal: 156",
        table("source_label,source,target,target_label", "x,{u},{v},y"),
        table("source_label,target_label,source_id,target_id", "x{code},y,{u},{v}"),
        table("lat1,lat2,city1,city2", "{u}.5,{v}.5,{a},{b}"),
        table("name1,id1,name2,id2", "{a},{u},{b},{v}"),
        table("#Paper number\tGene A\tGene B\tPubmed ID", "{n}\t{u}\t{v}\t{code}7"),
        table("", "2004-04-15 10:56:01 {u} {v}"),
        table("| from | to |\n|---|---|", "| {a} | {b} |"),
        table("0,1", "{a},{b}"),
        table(",0,1", "{n},{a},{b}"),
        table(",0,1,2", "{n},{u},{v},1"),
        table("34 78", "{a} {b}"),
        table("34 34 78", "{u} {v} 1.0"),
        table("", "('{a}', '{b}')"),
        table("%MatrixMarket matrix coordinate pattern symmetric", "{u} {v}"),
        MATRIX.to_csv(index=False),
        MATRIX.set_axis(NAMES).to_csv(header=False),
        lists("{}\t{}", ","),
        lists("{}\t{}", " "),
        lists("{}: {}", ", "),
        lists("{} -> {}", " "),
        lists("{} {degree} {}", " "),
        "id,friends\n" + lists('{},"[{}]"', ", "),
        json.dumps({"nodes": [{"name": name[0]} for name in NAMES], "links": LINKS}),
        json.dumps(
            {"nodes": [{"id": i, "n": n} for i, n in enumerate(NAMES)], "links": NAMED_LINKS}
        ),
        json.dumps(pd.DataFrame(LINKS).to_dict("list")),
        "\n".join(nx.generate_gml(CLUB)).replace("node [", "Node [").replace("edge [", "Edge ["),
    ],
    ids=lambda text: text[:24],
)
def test_the_club_in_disguise(read, text):
    graph = read(text)
    assert set(edges_of(graph).values()) == {1}
    assert sorted(dict(graph.to_networkx().degree).values()) == sorted(dict(CLUB.degree).values())


@pytest.mark.parametrize(
    ("text", "way_out"),
    [
        (table("source,target,stops", "{a},{b},{code}"), "--weight"),
        (table("person1,person2,from,to", "{a},{b},{year},{year}"), "--source person1"),
        (table("who,whom,from,to", "{a},{b},{year},{year}"), "--source who --target whom"),
        (table("goals1,goals2,team1,team2", "{code},{month},{a},{b}"), "--source team1"),
        (table("order,buyer,article", "{n},{a},p{month}"), "--source buyer"),
        (table("from,to,relation", "{a},{b},{side}"), "--weight none"),
        (table("TF,Target,Source", "{a},{b},db{code}"), "--source"),
        (table("id,sex,friend1,friend2,friend3", "{n},f,{u},{v},{u}"), "--source"),
        (table("source,target,is_reply", "{a},{b},{code}"), "--weight none"),
        (table("", "{u} {v} {n}"), "--weight none"),
        (table("", "{u} {v} 0"), "--weight"),
        (table("", "{step} {u} {v}"), "--source"),
        (
            "\n".join(f"{u} {(u + 4 * r) % 30} {r}" for u in range(30) for r in (1, 2, 3)),
            "--weight none",
        ),
        (
            "\n".join(f"{t // 3} {t * 37 % 499 + 99} {t * 91 % 499 + 99}" for t in range(40)),
            "--source",
        ),
        (table("A,B", "{a},{b}"), "--header"),
        (json.dumps({"nodes": [{"id": "x"}], "links": NAMED_LINKS}), "none of its nodes"),
    ],
    ids=lambda text: text[:24],
)
def test_doubt_is_an_error(read, text, way_out):
    with pytest.raises(GraphcutError, match=way_out):
        read(text)


@pytest.mark.parametrize("name", ["quarter", "onset", "seq", "rank", "tweetid", "minutes", "temps"])
def test_numbers_under_an_unknown_name_are_a_question(read, name):
    with pytest.raises(GraphcutError, match=f"--weight {name}(.|\n)*--weight none"):
        read(table(f"source,target,{name}", "{a},{b},{month}"))


@pytest.mark.parametrize("name", ["n_papers", "retweet_count", "quantity", "peso", "V3"])
def test_a_lone_tally_is_the_weight(read, name):
    assert edges_of(read(f"from,to,{name}\na,b,2")) == {("a", "b"): 2}


def test_a_fixed_number_of_neighbours(read):
    rows = (" ".join(NAMES[(node + step) % 34] for step in (0, 1, 3, 7)) for node in range(34))
    with pytest.raises(GraphcutError, match="--format adjlist"):
        read(text := "\n".join(rows))
    assert read(text, format="adjlist").n_edges == 3 * 34


def test_counts_between_two_kinds_of_node(read):
    visits = (3 * MATRIX).set_axis(NAMES).iloc[:, :6].set_axis(list("pqrstu"), axis=1)
    graph = read(visits.add_prefix("site ").to_csv())
    assert (graph.n_nodes, sum(edges_of(graph).values())) == (40, visits.to_numpy().sum())


def test_a_frame_of_tuples_with_a_column_of_codes():
    rows = [(n % 2, "x", (u, 0), (v, 0)) for n, (u, v) in enumerate(CLUB.edges)]
    frame = pd.DataFrame(rows, columns=["stops", "by", "from", "to"])
    with pytest.raises(GraphcutError, match="weight=None"):
        as_graph(frame)


def test_a_node_called_total_stays(read):
    assert read("net total\ngross total\ntotal 5").n_edges == 3


@pytest.mark.parametrize("write", [nx.generate_graphml, nx.generate_gexf, nx.generate_gml])
def test_a_number_on_the_edges_that_is_not_taken_is_named(read, write):
    graph = read("\n".join(write(nx.Graph([(0, 1, {"calls": 3, "year": 1999})]))))
    assert graph.notes == ("no weights taken from 'calls'; name one with --weight",)


@pytest.mark.parametrize(
    ("text", "labels"),
    [
        ("0\t1\t2\n3\t4\n5", [0, 0, 0, 1, 1, 2]),
        ("0 2 4\n1 3 5", [0, 1, 0, 1, 0, 1]),
        ("red\t0\t1\t2\t3\nblue\t4\t5", ["red"] * 4 + ["blue"] * 2),
    ],
)
def test_one_community_per_line(save, text, labels):
    assert read_labels(save(text, "truth.txt"), as_graph(CLUB)) == dict(enumerate(labels))


def test_communities_that_overlap_are_refused_as_such(save):
    with pytest.raises(GraphcutError, match=r"line 2: .*'2' is in several"):
        read_labels(save("0 1 2\n2 3 4 5", "truth.txt"), as_graph(CLUB))
