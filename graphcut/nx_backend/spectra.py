"""NetworkX's Laplacians and Fiedler vectors. Every `method` that it names gets our eigensolver."""

from collections.abc import Hashable, Sequence
from itertools import compress
from typing import Any

import networkx as nx
import numpy as np
from scipy.sparse import csr_array

import graphcut
from graphcut._kernels.csr import Floats
from graphcut._runtime.randomness import resolve_seed
from graphcut.errors import GraphcutError, require_choice
from graphcut.graph import Graph, adjacency, laplacians, traversal
from graphcut.nx_backend.conversion import Weight, merged, read_edges
from graphcut.spectral import THREE_DIGITS

_METHODS = "tracemin", "tracemin_pcg", "tracemin_lu", "lanczos", "lobpcg"
_FINEST_RESIDUAL = 1e-14  # as a share of the Laplacian's norm


def laplacian_matrix(G: nx.Graph, nodelist: Sequence[Hashable] | None, weight: Weight) -> csr_array:
    matrix, dtype = _laplacian(G, nodelist, weight, "unnormalized")
    return matrix.astype(dtype, copy=False)


def normalized_laplacian_matrix(
    G: nx.Graph, nodelist: Sequence[Hashable] | None, weight: Weight
) -> csr_array:
    return _laplacian(G, nodelist, weight, "symmetric")[0]


def algebraic_connectivity(
    G: nx.Graph, weight: Weight, normalized: bool, tol: float, method: str, seed: Any
) -> float:
    graph = _if_connected(G, weight)
    return 0.0 if graph is None else _fiedler_pair(graph, normalized, tol, method, seed)[0]


def fiedler_vector(
    G: nx.Graph, weight: Weight, normalized: bool, tol: float, method: str, seed: Any
) -> Floats:
    if (graph := _if_connected(G, weight)) is None:
        raise nx.NetworkXError("graph is not connected.")
    return _fiedler_pair(graph, normalized, tol, method, seed)[1]


def spectral_bisection(
    G: nx.Graph, weight: Weight, normalized: bool, tol: float, method: str, seed: Any
) -> tuple[set[Hashable], set[Hashable]]:
    seed = nx.utils.create_random_state(seed)
    positive = fiedler_vector(G, weight, normalized, tol, method, seed) >= 0
    return set(compress(G, ~positive)), set(compress(G, positive))


def _laplacian(
    G: nx.Graph, nodelist: Sequence[Hashable] | None, weight: Weight, kind: str
) -> tuple[csr_array, np.dtype[Any]]:
    """The matrix, and the type of the weights. For NetworkX a loop counts once in a degree."""
    _require_undirected(G)
    edges, weights = read_edges(G, weight)
    graph = merged(edges, weights)
    graph.require_unsigned("our Laplacian")
    csr, order = graph.csr._replace(loops=graph.csr.loops / 2), None
    if nodelist is not None:
        rows = [graph.positions.get(node, graph.n_nodes) for node in nodelist]
        named = np.bincount(rows, minlength=graph.n_nodes + 1)
        if named[-1] or named.max() > 1:
            raise GraphcutError("nodelist names a stranger, or a node twice")
        csr, order = adjacency.induced_subgraph(csr, named[:-1] > 0), np.argsort(np.argsort(rows))
    if not len(csr.indices):
        raise GraphcutError("without edges, the weights have no type")
    matrix = laplacians.laplacian_matrix(csr, kind)
    return matrix if order is None else matrix[order][:, order], weights.dtype


def _if_connected(G: nx.Graph, weight: Weight) -> Graph | None:
    """The graph without its loops and the signs of its weights, as NetworkX takes it here."""
    _require_undirected(G)
    if len(G) < 3:
        raise GraphcutError("NetworkX has its own answers for two nodes or fewer")
    edges, weights = read_edges(G, weight)
    graph = merged(edges, np.where(edges.sources == edges.targets, 0, np.abs(weights)))
    return graph if traversal.components(graph.csr)[1] == 1 else None


def _require_undirected(G: nx.Graph) -> None:
    if G.is_directed():
        raise GraphcutError("NetworkX's Laplacian keeps the arcs' direction, and ours does not")


def _fiedler_pair(
    graph: Graph, normalized: bool, tol: float, method: str, seed: Any
) -> tuple[float, Floats]:
    """NetworkX's `tol` bounds ‖Lx − λx‖₁ / ‖L‖₁. We meet that, and keep three digits of λ too."""
    require_choice("method", method, _METHODS)
    kind, seed = "symmetric" if normalized else "unnormalized", resolve_seed(seed)
    norm = 1.0 if normalized else float(graph.degrees.max())
    residual = norm * max(tol / graph.n_nodes**0.5, _FINEST_RESIDUAL)
    values, vectors = graphcut.spectrum(graph, 2, kind, tol=residual, seed=seed)
    if residual > THREE_DIGITS.relative * values[1]:
        values, vectors = graphcut.spectrum(graph, 2, kind, seed=seed)
    return float(values[1]), vectors[:, 1] * (-1 if vectors[0, 1] > 0 else 1)
