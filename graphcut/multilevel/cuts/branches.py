"""The branches of a tree-like graph, which make its best ratio cuts.

Coarsening merges the few nodes at which large branches fork, and so hides the edges between them.
A branch here is a connected piece of what a breadth-first search has yet to reach at some moment.
In a tree, every subtree is one.
"""

from typing import NamedTuple

import numpy as np

from graphcut._kernels.csr import Indices, Integers
from graphcut._kernels.detached import flood, inherit, mark_valleys
from graphcut.multilevel.coarsening import lowest
from graphcut.multilevel.level import Level

# A tree has a mean degree of 2. Roads and power lines stay below this, and a honeycomb does not.
_TREE_LIKE_DEGREE = 2.8
# Twice k branches are sought, and this many more.
_EXTRA_BRANCHES = 10


class Branches(NamedTuple):
    pieces: Indices  # for each node the smallest of the chosen branches around it, or 0
    best: Indices  # 1 within the branch of least ratio, and 0 elsewhere


def is_tree_like(level: Level) -> bool:
    return level.n_arcs < _TREE_LIKE_DEGREE * level.n_nodes


def find_branches(level: Level, order: Indices) -> Branches:
    """The branches of least cut per mass, for the `order` of a breadth-first search."""
    n, inwards = level.n_nodes, order[::-1].copy()
    roots, above = np.full((2, n), n, np.uint32)
    mass, cut = level.mass.copy(), level.edges.node_cut.copy()
    flood(level.graph, inwards, roots, above, mass, cut)
    sides = mass * (1 - mass / (level.mass.sum() or 1))
    is_branch = (sides > 0) & (above < n)  # and no whole component
    ratios = np.divide(cut, sides, out=np.full(n, np.inf), where=is_branch)
    mark_valleys(inwards, above, mass, ratios, best=np.arange(n, dtype=np.uint32))
    chosen = lowest(ratios, 2 * level.bounds.k + _EXTRA_BRANCHES)
    chosen = chosen[ratios[chosen] < np.inf]

    def labelled(branches: Integers) -> Indices:
        labels = np.zeros(n + 1, np.uint32)
        labels[branches] = np.arange(1, len(branches) + 1)
        inherit(inwards, above, labels)
        return labels[:n]

    return Branches(labelled(chosen), labelled(chosen[:1]))
