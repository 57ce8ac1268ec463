"""METIS (Karypis and Kumar 1998), as a reference."""

import numpy as np
import pymetis
from numpy.typing import NDArray

from graphcut._kernels.csr import Floats
from graphcut._text.summary import Caveat
from graphcut.graph import Graph, adjacency
from graphcut.methods import Solution
from graphcut.multilevel.balancing import fill_empty_parts
from graphcut.multilevel.cuts.sizes import DEFAULT_IMBALANCE, one_sided_bounds
from graphcut.multilevel.level import Level
from graphcut.objectives import is_whole
from graphcut.objectives.quadratic import Quadratic

# Sums of weights must fit METIS's integers, which may have 32 bits.
_MAX_TOTAL = 2**30


def metis(
    graph: Graph,
    k: int,
    *,
    rng: np.random.Generator,
    imbalance: float = DEFAULT_IMBALANCE,
    shares: Floats | None = None,
    node_weight: Floats | None = None,
) -> Solution:
    """Run its k-way method. A `Graph` is symmetric and free of loops and zeros, as METIS needs."""
    csr, notes = graph.csr, []
    load = np.ones(graph.n_nodes) if node_weight is None else node_weight
    shares = np.ones(k) if shares is None else shares
    edge_weights, node_weights = whole_weights(csr.weights), whole_weights(load)
    if not (np.array_equal(edge_weights, csr.weights) and np.array_equal(node_weights, load)):
        notes.append("METIS takes only whole weights, so it saw them scaled and rounded")
    found = pymetis.part_graph(
        k,
        pymetis.CSRAdjacency(csr.indptr.astype(np.int64), csr.indices.astype(np.int64)),
        vweights=node_weights,
        eweights=edge_weights if len(edge_weights) else None,
        tpwgts=(shares / shares.sum()).tolist(),
        # Its k-way method prints complaints when parts would have only a few nodes.
        recursive=graph.n_nodes < 20 * k,
        options=pymetis.Options(
            ufactor=max(1, round(1000 * min(imbalance, k))), seed=int(rng.integers(2**31))
        ),
    )
    labels = np.array(found.vertex_part, np.uint32)
    if len(np.unique(labels)) < k:
        notes.append(Caveat("METIS left parts empty; each of them got one node"))
        fill_empty_parts(Level.of(csr, Quadratic.plain_cut(load)), labels, k)
    if (adjacency.totals(labels, load, k) > one_sided_bounds(load, shares, imbalance)).any():
        notes.append(Caveat("METIS exceeded the balance bound; the method 'multilevel' never does"))
    return Solution(labels, tuple(notes))


def whole_weights(weights: Floats) -> NDArray[np.int64]:
    """The weights as integers whose sum METIS can hold. Only 0 becomes 0."""
    total = weights.sum()
    if total > _MAX_TOTAL or not is_whole(weights):
        weights = weights * (_MAX_TOTAL / 2 / total)
    return np.maximum(np.rint(weights), weights > 0).astype(np.int64)
