"""Edge lists, matrices and adjacency lists as publishers and spreadsheets save them."""

import random

import pytest

from graphcut import GraphcutError
from graphcut.io.read.tables import delimited
from tests.reading import edges_of

PLAIN = {("a", "b"): 1, ("b", "c"): 1}
WEIGHTED = {("a", "b"): 2.5, ("b", "c"): 1}
NUMBERED = {(1, 2): 1, (2, 3): 1}
NUMBERED_WEIGHTED = {(1, 2): 2.5, (2, 3): 1}


@pytest.mark.parametrize(
    "text",
    [
        "a b\nb c",
        "a,b\r\nb,c\r\n",
        "a;b\rb;c\r",
        "a|b\nb|c\n",
        "\ufeffsource,target\na,b\nb,c\n",
        "  a \t b \n\n\nb   c\n",
        "a\t\tb\nb\tc\n",
        '"a", "b"\n b ,"c" \n,\n',
        "a,b,\nb,c,\n",
        ",a,b\n,b,c\n",
        "# made today\n% by me\na b\n# a pause\nb c\n",
        "My friends\n\nFrom,To\na,b\nb,c\n",
        "My friends,,\nas of May,,\n,,\nFrom,To,Note\na,b,x\nb,c\n",
        "My friends\nsource target\na b\nb c\n",
        "sep=;\nSource;Target\na;b\nb;c\n",
        "person,friend\na,b\nb,c\n",
        "Vertex 1,Vertex 2\na,b\nb,c\n",
        "id,TARGET,year,Source\n7,b,2020,a\n9,c,2021,b\n",
        ",char_a,char_b\n0,a,b\n1,b,c\n",
        '"V1" "V2"\n"1" "a" "b"\n"2" "b" "c"\n',
        '"","V1","V2"\n"1","a","b"\n"2","b","c"\n',
        'from,to,text\na,b,"one,\n""two"""\nb,c,5" disk\n',
        "a likes b\nb likes c\n",
        "a b 1407470400\nb c 1407470500\n",
        "2024-01-31,a,b\n2024-02-01,b,c\n",
        "a b {}\nb c {}\n",
        "Source,Target,Weight\na,b,\nb,c,\n",
        "a: b\nb: a c\n",
        "a -> b\nb -> a, c\nc ->\n",
        ",a,b,c\na,0,1,0\nb,1,0,1\nc,,1,NA\n",
        ",c,a,b\na,0,0,1\nb,1,1,0\nc,0,0,1\n",
        "a,b,c\n0,1,0\n1,0,1\n0,1,0\n",
        '"a" "b" "c"\n"a" 0 1 0\n"b" 1 0 1\n"c" 0 1 0\n',
        "name,X1,X2,X3\na,0,1,0\nb,1,0,1\nc,0,1,0\n",
        ",a,b,c,\na,0,1,0,\nb,1,0,1,\nc,0,1,0,\n",
        "alter,ego\nb,a\nc,b\n",
        "^from$,from,to\nx,a,b\ny,b,c\n",
        "id,friend1,friend2\na,b,\nb,a,c\nc,NA,NA\n",
    ],
)
def test_unweighted_names(read, text):
    assert edges_of(read(text)) == PLAIN


@pytest.mark.parametrize(
    "text",
    [
        "a b 2.5\nb c 1\n",
        "a b 2,5\nb c 1\n",
        "a;b;2,5\nb;c;1\n",
        'a,b,"2,5"\nb,c,1\n',
        "a\tb\t25e-1\nb\tc\t+1\n",
        "WEIGHT,from,to\n2.5,a,b\n1,b,c\n",
        "who,whom,\na,b,2.5\nb,c,1\n",
        "who,whom,calls\na,b,2.5\nb,c,1\n",
        "#protein1 protein2 textmining combined_score\na b 7 2.5\nb c 8 1\n",
        "source,target,year,edge_id,Edge Weight\na,b,2020,5,2.5\nb,c,2021,6,1\n",
        "a b {'weight': 2.5, 'colour': 'red'}\nb c {}\n",
        "a,b,2.5,1407470400\nb,c,1,1407470500\n",
        "a b 2.5\nb a 2.5\nb c 1\nc b 1\n",
        "a b 2\nb a 0.5\nb c 1\n",
        ";a;b;c\na;0;2,5;0\nb;2,5;0;1\nc;0;1;0\n",
    ],
)
def test_weighted_names(read, text):
    assert edges_of(read(text)) == WEIGHTED


@pytest.mark.parametrize(
    "text",
    [
        "1 2 \n2 3 \n",
        "1\t2\n2 3\n",
        "1, 2\n2, 3\n",
        '"1","2"\n"2","3"\n',
        "paper_1,paper_2\n1,2\n2,3\n",
        "A list of edges\n1 2\n2 3\n",
        "#no space\n1 2\n#1 3\n2 3\n",
        "3\n1 2\n2 3\n",
        "3\n2\n1 2\n2 3\n",
        "3 3 2\n1 2\n2 3\n",
        "3 6\n1 2\n2 3\n2 1\n3 2\n1 2\n2 3\n",
        "# u v timestamp\n1 2 5\n2 3 7\n",
        "% sym unweighted\n1 2\t1 15\n2 3\t1 17\n1 2\t1 19\n",
        "1,2.0\n2,3.0\n",
        ",0,1\n0,1,2\n1,2,3\n2,3,2\n",
        "id,1,2,3\n1,0,1,0\n2,1,0,1\n3,0,1,0\n",
    ],
)
def test_unweighted_numbers(read, text):
    assert edges_of(read(text, repeats="merge")) == NUMBERED


@pytest.mark.parametrize(
    "text",
    ["1 2 2,5\n2 3 1\n", "3 2\n1 2 2.5\n2 3 1\n", "% asym posweighted\n1 2 2.5 9\n2 3 1 8\n"],
)
def test_weighted_numbers(read, text):
    assert edges_of(read(text)) == NUMBERED_WEIGHTED


@pytest.mark.parametrize(
    ("text", "nodes"),
    [
        ("c# go\ngo f#\n", ["c#", "f#", "go"]),
        ("a,b\n#cats,#dogs\nb,c\n", ["#cats", "#dogs", "a", "b", "c"]),
        ("#cats,#dogs\na,b\n", ["#cats", "#dogs", "a", "b"]),
        ('"Smith, Ann","Lee, Bo"\n', ["Lee, Bo", "Smith, Ann"]),
        ('"Ann ""A"" Lee" Bo\n', ['Ann "A" Lee', "Bo"]),
        ("New York,Los Angeles\nNew York,Boston\n", ["Boston", "Los Angeles", "New York"]),
        ("1 2\n2 1000\n", [1, 2, 1000]),
        ("-1 5\n5 9007199254740993\n", [-1, 5, 9007199254740993]),
        ("1 7\n007 7\n", ["007", "1", "7"]),
        ("1 7\n+7 1\n", ["+7", "1", "7"]),
        ("NA null\nnull nan\n", ["NA", "nan", "null"]),
        ("1 2\n2 12345678901234567890\n", [1, 2, 12345678901234567890]),
        ("node1,node2\nnode3,node4\n", ["node1", "node2", "node3", "node4"]),
        ("u v\nx y\n", ["u", "v", "x", "y"]),
        ("<script>,=1+1\n", ["<script>", "=1+1"]),
        ("a b\nb 1\n1 2\n2 3\n", ["1", "2", "3", "a", "b"]),
        ("0 1 0\n1 0 1\n0 1 0\n", [0, 1, 2]),
        ("1 2 5\n2 3 1\n1 3 2\n", [1, 2, 3]),
        ("user_id,movie_id\n1,1\n2,1\n", [("user_id", 1), ("user_id", 2), ("movie_id", 1)]),
        (",e1,e2,e3,e4\nann,1,0,1,0\nbo,0,1,1,1\n", ["ann", "bo", "e1", "e2", "e3", "e4"]),
        (
            ",7,9,12,5,30\n" + "".join(f"{n},1,0,0,0,1\n" for n in (7, 9, 12, 5, 30)),
            [5, 7, 9, 12, 30],
        ),
        ("1,1e+05\n100000,2\n", [1, 2, 100000]),
        ("sp|P1|A sp|P2|B\nsp|P2|B sp|P3|C\n", ["sp|P1|A", "sp|P2|B", "sp|P3|C"]),
        ("a,b,c,d\nb,c,,\nc,d,a,\nd,,,\n", ["a", "b", "c", "d"]),
        ("source,target\n", []),
    ],
)
def test_names_are_kept_as_typed(read, text, nodes):
    assert read(text).nodes == nodes


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no data"),
        ("a\nb\n", "two columns"),
        ("1 2\n2 3\n3\n3 4\n", "line 3"),
        ("1 2\n\n# pause\n2 3 4\n3 4\n", "line 4"),
        ("a\nb c\nc d\n", "line 1"),
        ("My friends\n\na,b\nb,c\n", "line 1"),
        ("from,to\na,b\nSmith, Ann,c\nc,d\n", "line 3"),
        ("from,to\na,b\n,c\n", "line 3"),
        ("from,to\na,b\nfrom,to\nb,c\n", "line 3"),
        ('from,to,note\na,b,"x\ny"\nc,,z\n', "line 4"),
        ('a,b\n"c,d\ne,f\n', "line 2.*quote"),
        ("a b 1\nb c x\nc d 2\n", "line 2.*--weight"),
        ("a b 1\nb c nan\nc d 2\n", "line 2"),
        ("a b 1\nb c inf\nc d 2\n", "line 2"),
        ("from,to,weight\na,b,1\nb,c,\n", "line 3"),
        ("from,to,calls,texts\na,b,1,2\n", "--weight"),
        ("a;b;1,250\nb;c;3\n", "--decimal"),
        (",a,b,c,d\na,0,1,0,1\nb,1,0,1,0\nc,0,1,0,1\n", "'d' heads"),
        ("1,2\n#REF!,3\n2,3\n", "line 2"),
        ("7 9 9\n1 2\n2 3\n", "size"),
        ("café,b\n".encode("cp1252"), "line 1.*--encoding"),
        ("a,b\n".encode("utf-16"), "--encoding"),
        ("nodedef>name VARCHAR\na\n", "does not read"),
    ],
)
def test_damage_and_ambiguity_are_named(read, text, message):
    with pytest.raises(GraphcutError, match=message):
        read(text)


@pytest.mark.parametrize(
    ("text", "options", "edges"),
    [
        ("from,to,calls,texts\na,b,2.5,7\nb,c,1,7\n", {"weight": "CALLS"}, WEIGHTED),
        ("a b 7 2.5\nb c 7 1\n", {"weight": 4}, WEIGHTED),
        ("a b 2.5\nb c 1\n", {"weight": None}, PLAIN),
        ("x a b\ny b c\n", {"source": 2, "target": "3"}, PLAIN),
        ("a:b\nb:c\n", {"separator": ":"}, PLAIN),
        ("foo,bar\na,b\nb,c\n", {"header": True}, PLAIN),
        ("from,to\n", {"header": False}, {("from", "to"): 1}),
        ("a;b;1,250\n", {"decimal": ","}, {("a", "b"): 1.25}),
        ("a;b;1,250\n", {"decimal": "."}, {("a", "b"): 1250}),
        ("é,b\n".encode("utf-16"), {"encoding": "utf-16"}, {("b", "é"): 1}),
        ("2 1 3\n", {"format": "adjlist"}, NUMBERED),
        ("b pp a c\n", {"format": "sif"}, PLAIN),
        ("a b\nb a\na b\n", {"repeats": "sum"}, {("a", "b"): 3}),
    ],
)
def test_options_settle_it(read, text, options, edges):
    assert edges_of(read(text, **options)) == edges


def random_pairs(count=400, nodes=20):
    rng = random.Random(0)
    return [rng.sample(range(100, 100 + nodes), 2) for _ in range(count)]


@pytest.mark.parametrize("row", ["{t} {u} {v}", "{i},{u},{v}", "{t}\t{u}\t{v}\t1A\t2B"])
def test_times_and_row_numbers_are_neither_ends_nor_weights(read, row):
    pairs = random_pairs()
    text = "\n".join(row.format(i=i, t=20 * (i // 3), u=u, v=v) for i, (u, v) in enumerate(pairs))
    assert edges_of(read(text, repeats="merge")) == {tuple(sorted(pair)): 1 for pair in pairs}


def test_notes_count_the_comments(read):
    assert read("# one\na b\n# two\nb c\n").notes == ("skipped 2 comment or title lines",)


def test_blocks_change_neither_names_nor_line_numbers(read, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 1)
    rows = [f"{i},{i + 1}\n" for i in range(9000)]
    graph = read("".join([*rows, '"x\ny",007\n']))
    assert (graph.n_nodes, graph.nodes[:3]) == (9003, ["0", "007", "1"])
    with pytest.raises(GraphcutError, match="line 9001:"):
        read("".join([*rows, "5\n", *rows]))


def test_a_damaged_first_row_of_a_long_file_is_no_title(read):
    with pytest.raises(GraphcutError, match="line 1:"):
        read("1 2 x y\n" + "".join(f"{u} {v}\n" for u, v in random_pairs()))
