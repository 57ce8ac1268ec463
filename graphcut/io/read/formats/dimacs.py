"""DIMACS: a line for the problem, then one for each edge (`e`) or arc (`a`)."""

import re

import numpy as np

from graphcut._text.summary import Caveat
from graphcut.io.read.edges import Edges
from graphcut.io.read.formats.mixed import mixed_graph
from graphcut.io.read.formats.numbered import declared_nodes, number_rows, require_count
from graphcut.io.read.options import AUTOMATIC, ReadOptions
from graphcut.io.read.tables import Source

_COMMENT, _EDGE, _ARC, _NODE = b"cean"
_OF_NO_EDGE = list(b"nvdx")


def read_dimacs(source: Source, options: ReadOptions) -> Edges:
    rows = number_rows(source, source.text()).filled()
    rows = rows[rows.initials() != _COMMENT]
    problem = re.fullmatch(r"p\s+(\S+)\s+(\d{1,18})\s+(\d{1,18})", "".join(rows[:1].lines()))
    if not problem or problem[1] == "cnf":
        raise source.error(
            "a DIMACS graph starts with a line such as 'p edge 34 78'; pass --format"
        )
    count, declared, rows = int(problem[2]), int(problem[3]), rows[1:]
    names, links = declared_nodes(source, count), rows[~np.isin(rows.initials(), _OF_NO_EDGE)]
    tags = links.initials()
    links = links.without_first((tags == _EDGE) | (tags == _ARC))  # PACE's files have no tags
    lengths = links.lengths()
    links.refuse(lengths < 2, "lacks an end; fix that line")
    sources, targets = (links.positions(links.firsts + end, count) for end in (0, 1))
    edges = Edges(names, sources, targets, notes=source.notes)
    if 2 * len(links) != declared and len(links) != 2 * declared:  # some count both directions
        require_count(source, len(links), declared, "edges")
    # In a shortest-path problem a greater number is a weaker tie.
    name = "length" if problem[1] == "sp" else AUTOMATIC
    if options.weight not in (name, AUTOMATIC, None):
        raise source.error(f"its edges have no {options.weight!r}; --weight takes {name} or none")
    if options.weight == AUTOMATIC != name:
        edges.notes.append(Caveat("no weights taken from the lengths; --weight length takes them"))
    elif options.weight is not None and (lengths > 2).any():
        links.refuse(lengths > 3, "has several numbers; pass --weight none")
        links.refuse(lengths < 3, "has no weight, unlike others; fix it, or pass --weight none")
        edges.weights, edges.weight_name = links.numbers(links.firsts + 2), name
        edges.notes.append("weights from after each edge")
    if problem[1] in ("edge", "col") and len(nodes := rows[rows.initials() == _NODE]):
        nodes.refuse(nodes.lengths() < 3, "lacks its node's weight; fix that line")
        weights = np.ones(count)
        weights[nodes.positions(nodes.firsts + 1, count)] = nodes.numbers(nodes.firsts + 2)
        edges.attributes = {"weight": weights}
    return mixed_graph(edges, ~is_arc, options) if (is_arc := tags == _ARC).any() else edges
