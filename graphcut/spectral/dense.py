"""The eigenpairs of a small operator, by LAPACK."""

import numpy as np

from graphcut.spectral.accuracy import Accuracy, Eigenpairs, walk_ratios
from graphcut.spectral.operator import Operator


def solve_dense(operator: Operator, count: int, accuracy: Accuracy) -> Eigenpairs:
    """The `count` smallest pairs above the null vector."""
    dense = np.diag(operator.matrix.diagonal)
    dense[operator.entry_rows(), operator.matrix.indices] = -operator.matrix.entries
    # Moving the null vector's eigenvalue to −1 keeps it from mixing with those close to 0.
    null = operator.nullity * operator.root_mass / np.linalg.norm(operator.root_mass)
    values, vectors = np.linalg.eigh(dense - np.outer(null, null))
    wanted = slice(operator.nullity, operator.nullity + count)
    values, vectors = values[wanted], vectors[:, wanted]
    residuals = dense @ vectors - vectors * values
    norms = np.linalg.norm(residuals, axis=0)
    if accuracy.walk:
        norms = np.maximum(norms, walk_ratios(operator, residuals[None], vectors[None]))
    return Eigenpairs(values, vectors.T, norms, norms)
