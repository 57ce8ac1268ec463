"""Projections, against NetworkX and dense products."""

import networkx as nx
import numpy as np
import polars as pl
import pytest
from click.testing import CliRunner

from graphcut import GraphcutError, as_graph, project, read_graph
from graphcut._runtime import limits
from graphcut.cli import cli
from graphcut.graph import projection
from tests.reading import edges_of


@pytest.mark.parametrize("side", [0, 1])
def test_it_equals_networkx(side):
    women = nx.davis_southern_women_graph()
    women.add_node("nobody", bipartite=side, note="absent")
    nodes = [node for node, at in women.nodes(data="bipartite") if at == side]
    expected, found = nx.bipartite.weighted_projected_graph(women, nodes), project(women, side)
    assert (found.nodes, found.bipartite, [*found.attributes]) == (nodes, False, ["note"])
    assert edges_of(found) == edges_of(as_graph(expected))
    assert not project(women, 1 - side).attributes


@pytest.mark.parametrize("density", [0, 0.05, 0.6])
@pytest.mark.parametrize("side", [0, 1])
def test_weights_multiply(monkeypatch, density, side):
    monkeypatch.setattr(projection, "_BLOCK_ENTRIES", 50)
    rng = np.random.default_rng(0)
    cells = rng.choice([-1, 1, 2.5], (30, 20)) * (rng.random((30, 20)) < density)
    expected = cells.T @ cells if side else cells @ cells.T
    np.fill_diagonal(expected, 0)
    found = project(as_graph(cells, bipartite=True, format="matrix"), side)
    assert found.nodes == list(range(len(expected)))
    assert found.n_half_edges == np.count_nonzero(expected)
    assert found.to_scipy().has_sorted_indices
    np.testing.assert_allclose(found.to_scipy().toarray(), expected)


def test_sides_have_names():
    ratings = pl.DataFrame({"userId": [1, 2, 2], "movieId": [1, 1, 2], "rating": [5, 3, 4]})
    assert edges_of(project(ratings, "user")) == {(1, 2): 15}
    assert edges_of(project(ratings, "movieId")) == {(1, 2): 12}
    assert not project(ratings, 0, weight=None).is_weighted
    with pytest.raises(GraphcutError, match="choose from 0, 1, 'userId', 'movieId'"):
        project(ratings, 2)


@pytest.mark.parametrize(
    ("graph", "keywords", "message"),
    [
        (nx.star_graph(3), {}, "needs two kinds"),
        (as_graph([("a", "x")]), {}, "needs two kinds"),
        ([("a", "x")], {"bipartite": False}, "needs two kinds"),
        ([("a", "x", 1e100), ("b", "x", 1e100)], {}, "scale them down"),
    ],
)
def test_bad_input(graph, keywords, message):
    with pytest.raises(GraphcutError, match=message):
        project(graph, 0, **keywords)


def test_only_the_size_of_the_result_is_limited(monkeypatch):
    with pytest.raises(GraphcutError, match=r"'all', has 20,000 neighbours.*`communities`"):
        project([(node, "all") for node in range(20_000)], 0)
    monkeypatch.setattr(limits, "MAX_PROJECTED_EDGES", 45)
    assert (
        project([(node, f"hub {hub}") for node in range(10) for hub in range(50)], 0).n_edges == 45
    )
    for count in 12, 500:  # too close for a sample, and not
        with pytest.raises(GraphcutError, match="past the limit of 45 edges"):
            project([(node, f"hub {node // 10}") for node in range(count)], 0)


def test_the_command(save):
    path = save("person,place\nann,gym\nbo,gym\nann,zoo\nbo,zoo\n", "visits.csv")
    command = ["project", str(path), "--header", "--side"]
    assert "ann,bo,2" in CliRunner().invoke(cli, [*command, "person"]).stdout
    CliRunner().invoke(cli, [*command, "1", "-o", str(out := path.with_suffix(".graphml"))])
    assert edges_of(read_graph(out)) == {("gym", "zoo"): 2}
    assert "needs two kinds" in CliRunner().invoke(cli, [*command, "0", "--no-bipartite"]).stderr
