"""AnnData objects, read by their attributes, so that neither anndata nor scanpy is imported."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphcut.errors import GraphcutError

_GRAPH = "connectivities"


def is_annotated(value: object) -> bool:
    return hasattr(value, "obsp") and hasattr(value, "obs")


def neighbour_matrix(data: Any, network: str | int | None) -> Any:
    key = _GRAPH if network is None else network
    if key not in data.obsp:
        found = ", ".join(map(repr, data.obsp)) or "nothing"
        raise GraphcutError(
            f"this AnnData has no obsp[{key!r}], and its obsp holds {found}; run "
            "scanpy.pp.neighbors, name another matrix with network=, or give its points to cluster"
        )
    return data.obsp[key]


def features(data: Any) -> tuple[Any, str]:
    """The principal components, or else `X`, and which of the two."""
    if "X_pca" in data.obsm:
        return data.obsm["X_pca"], "obsm['X_pca']"
    if data.X is None:
        raise GraphcutError("this AnnData has neither obsm['X_pca'] nor X; pass an array of points")
    return data.X[:] if getattr(data, "isbacked", False) else data.X, "X"


def observations(data: Any) -> tuple[NDArray[Any], dict[str, NDArray[Any]], list[str]]:
    """The names of the rows, their attributes, and any note on those."""
    obs = data.obs
    attributes = {
        str(name): np.where(column.notna(), column.to_numpy(object), np.array(None))
        for name, column in obs.items()
    }
    if obs.index.is_unique:
        return obs.index.to_numpy(object, copy=True), attributes, []
    attributes["obs_names"] = obs.index.to_numpy(object, copy=True)
    return np.arange(len(obs)), attributes, ["obs_names repeat, so the nodes are the rows from 0"]
