"""What the spectrum proves about every partition."""

import numpy as np

from graphcut._kernels.csr import CSR, Floats
from graphcut.spectral.accuracy import EPSILON, ROUNDING_FLOOR, THREE_DIGITS
from graphcut.spectral.solver import node_masses, smallest_eigenpairs

# For each objective that a Laplacian relaxes: whether that Laplacian is normalised.
IS_NORMALIZED = {"ncut": True, "ratio_cut": False}


def cut_lower_bounds(graph: CSR, k: int, objective: str, rng: np.random.Generator) -> Floats:
    """The sums of the 1 to k smallest eigenvalues, each lowered by the bound on its error."""
    mass = node_masses(graph, IS_NORMALIZED[objective])
    pairs = smallest_eigenpairs(graph, k, mass, rng, THREE_DIGITS._replace(guarded=True))
    # Each value, and each score that is held against the bound, is a rounded sum over the edges.
    rounding = ROUNDING_FLOOR + EPSILON * (graph.n_nodes + len(graph.indices))
    return np.cumsum(np.maximum(pairs.values * (1 - rounding) - pairs.errors, 0))
