"""Random tables of edges with known readings."""

from typing import NamedTuple

import numpy as np
import polars as pl

from graphcut import as_graph
from graphcut.io.read.questions import Question
from tests.reading import edges_of


class Recipe(NamedTuple):
    cells: str  # the kind of cell under each heading
    nodes: int | None  # `None` stands for a question


TABLES = {
    "source,target": Recipe("u v", 30),
    "source,target,calls": Recipe("u v calls", 30),
    "from,to,year,weight": Recipe("a b year fraction", 30),
    "id,Source,Target,Type,distance": Recipe("row a b word fraction", 30),
    "follower,followee": Recipe("u v", 30),
    "mentor,protege": Recipe("a b", 30),
    "zeit,wer,wen": Recipe("unix u v", 30),
    "subject,verb,object": Recipe("a word b", 30),
    "user_id,movie_id,rating": Recipe("u any stars", 60),
    "customer_id,product,quantity": Recipe("far any stars", 60),
    "buyer,article,quantity": Recipe("u b stars", 60),
    "woman,event": Recipe("u any", None),
    "from,to,calls,texts": Recipe("a b calls stars", None),
    "source,target,stops": Recipe("u v code", None),
}


def random_table(name, seed, first_id=1, rows=400):
    rng = np.random.default_rng(seed)
    u, step, other = rng.integers((0, 1, 0), 30, (rows, 3)).T
    v = (u + step) % 30
    cells = {
        "u": u + first_id,
        "v": v + first_id,
        "any": other + first_id,
        "far": u + first_id + 500,
        "a": [f"Person {node}" for node in u],
        "b": [f"Person {node}" for node in v],
        "row": np.arange(rows),
        "word": rng.choice(["likes", "knows"], rows),
        "year": rng.integers(1990, 2020, rows),
        "unix": rng.integers(1_500_000_000, 1_600_000_000, rows),
        "calls": rng.integers(1, 60, rows),
        "stars": rng.integers(1, 6, rows),
        "code": u % 3,
        "fraction": rng.integers(1, 40, rows) / 4,
    }
    kinds = TABLES[name].cells.split()
    return pl.DataFrame(dict(zip(name.split(","), map(cells.get, kinds), strict=True)))


def outcome(table, first_id=1):
    """The nodes and edges, with ids as text from 1 on; or the readings that are offered."""
    try:
        graph = as_graph(table)
    except Question as question:
        return question.readings

    def spelt(node):
        *kind, text = map(str, node if isinstance(node, tuple) else [node])
        return *kind, str(int(text) - first_id + 1) if text.isdigit() else text

    edges = {frozenset(map(spelt, pair)): weight for pair, weight in edges_of(graph).items()}
    return {"nodes": set(map(spelt, graph.nodes)), "edges": edges, "kinds": graph.kinds}
