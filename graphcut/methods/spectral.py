"""Spectral partitioning: embed the nodes by eigenvectors, and round the embedding to parts."""

import numpy as np

from graphcut._kernels.csr import Flags, Indices
from graphcut.errors import GraphcutError, require_choice, require_integer, require_number
from graphcut.graph import Graph, adjacency, traversal
from graphcut.graph.laplacians import KINDS
from graphcut.methods import Solution
from graphcut.methods.fiedler import Piece, bisect
from graphcut.multilevel.cuts import search
from graphcut.multilevel.small_components import divide_large_components
from graphcut.spectral import ROUGH, choose_accuracy, node_masses, smallest_eigenpairs
from graphcut.spectral.counting import count_groups
from graphcut.spectral.rounding import Rounding, check_rounding, round_embedding, unit_rows

# Dividing by the root of a smaller degree than this, relative to the median, would magnify noise.
_LIGHTEST_MASS = 1e-6


def spectral(
    graph: Graph,
    k: int,
    *,
    rng: np.random.Generator,
    objective: str,
    kind: str | None = None,
    dimensions: int | None = None,
    rounding: Rounding = "kmeans",
    polish: bool = True,
    tol: float | None = None,
) -> Solution:
    """The three forms of von Luxburg's tutorial (2007), by the `kind` of Laplacian.

    "unnormalized" relaxes RatioCut, and "random_walk" Ncut (Shi and Malik 2000). "symmetric"
    scales each row to length 1 (Ng, Jordan and Weiss 2002).
    """
    if kind is None:
        kind = "random_walk" if objective == "ncut" else "unnormalized"
    require_choice("kind", kind, KINDS)
    count, accuracy = _count_vectors(graph, k, dimensions, rounding), choose_accuracy(tol, ROUGH)
    if (labels := traversal.evident_parts(graph.csr, k)) is not None:
        return Solution(labels)
    mass = node_masses(graph.csr, kind != "unnormalized")
    points = smallest_eigenpairs(graph.csr, count, mass, rng, accuracy).vectors.T
    if kind != "unnormalized":
        points = points / np.sqrt(np.maximum(mass / np.median(mass), _LIGHTEST_MASS))[:, None]
    if polish and k == count == 2 and rounding == "kmeans":
        # Here k-means can only choose a threshold, so polishing starts from the best one.
        side = bisect(Piece.whole(graph.csr, objective), points[:, 1], "sweep")[1]
        labels = side.astype(np.uint32)
    else:
        points = unit_rows(points) if kind == "symmetric" else points
        labels = round_embedding(points, k, rounding, rng)
    if not polish:
        return Solution(labels, (f"this is the plain {kind} spectral partition, not polished",))
    note = f"the {kind} spectral partition was polished; polish=False (--no-polish) leaves it plain"
    return Solution(search.polish(graph.csr, labels, k, objective, rng), (note,))


def regularized_spectral(
    graph: Graph,
    k: int | None,
    *,
    rng: np.random.Generator,
    tau: float | None = None,
    dimensions: int | None = None,
    rounding: Rounding = "kmeans",
    tol: float | None = None,
) -> Solution:
    """Unit rows of the leading eigenvectors of (D + τI)^-½ W (D + τI)^-½ (Qin and Rohe 2013).

    Raising each degree by τ, by default the mean degree, makes dangling trees costly to cut off.
    """
    notes: tuple[str, ...] = ()
    if k is None:
        estimate = count_groups(graph.csr, None, rng)
        k, notes = estimate.k, (estimate.note,)
    count, accuracy = _count_vectors(graph, k, dimensions, rounding), choose_accuracy(tol, ROUGH)
    if tau is not None:
        require_number("tau", tau, 0)

    def divide(main: Flags) -> Indices:
        large = graph.csr if main.all() else adjacency.induced_subgraph(graph.csr, main)
        if k in (1, large.n_nodes):
            return np.arange(large.n_nodes, dtype=np.uint32) % np.uint32(k)
        raised = float(adjacency.degrees(large).mean() if tau is None else tau)
        mass, wanted = node_masses(large, True, raised), min(count, large.n_nodes)
        points = smallest_eigenpairs(large, wanted, mass, rng, accuracy, raised).vectors.T
        return round_embedding(unit_rows(points), k, rounding, rng)

    labels, remarks = divide_large_components(graph.csr, k, divide)
    return Solution(labels, notes + remarks)


def _count_vectors(graph: Graph, k: int, dimensions: int | None, rounding: Rounding) -> int:
    """The number of eigenvectors to round, the first included."""
    count = k if dimensions is None else require_integer("dimensions", dimensions, min(k, 2))
    if count > graph.n_nodes:
        raise GraphcutError(f"{graph.n_nodes} nodes have no {count} eigenvectors; lower dimensions")
    check_rounding(rounding, k, count)
    return count
