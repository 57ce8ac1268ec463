"""scikit-learn estimators. They need the extra `sklearn`."""

from graphcut.errors import needs_extra

with needs_extra("sklearn", "graphcut.estimators"):
    from graphcut.estimators.clustering import DensityPeaks, Leiden, SpectralClustering
    from graphcut.estimators.eigenmaps import LaplacianEigenmaps

__all__ = ["DensityPeaks", "LaplacianEigenmaps", "Leiden", "SpectralClustering"]
