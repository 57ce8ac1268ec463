"""Check what callers say about nodes and parts, and turn it into arrays for the methods."""

from collections.abc import Mapping, Sequence
from numbers import Real
from os import PathLike
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from graphcut._kernels.csr import Floats, Indices
from graphcut._runtime.instances import is_a
from graphcut.errors import GraphcutError, require_number
from graphcut.graph import Graph
from graphcut.io.read import load_labels
from graphcut.labels.parts import match_labels
from graphcut.labels.series import series_by_node
from graphcut.multilevel.level import FREE

NodeWeight: TypeAlias = str | PathLike[str] | Mapping[Any, float] | ArrayLike

NO_NODE_WEIGHT = "none"


def as_node_weights(graph: Graph, node_weight: NodeWeight | None) -> Floats | None:
    """One weight per node, from an attribute's name, a file, a frame, a dict or an array.

    By default they are those that the graph's file declares, if any. "none" ignores those.
    """
    values: Any = _declared_name(graph) if node_weight is None else node_weight
    if isinstance(values, str) and values.lower() == NO_NODE_WEIGHT:
        return None
    values = load_labels(graph, values, "node_weight")
    if is_a(values, "pandas", "Series"):
        values = series_by_node(graph, values)
    if isinstance(values, str):
        values = graph.attribute(values)
    elif hasattr(values, "keys"):
        values = [values.get(node) for node in graph.nodes]
    if not hasattr(values, "__len__") or len(values) != graph.n_nodes:
        raise GraphcutError(
            "node_weight must be an attribute's name, a dict, or one weight for each of the "
            f"{graph.n_nodes:,} nodes"
        )
    try:
        weights = np.array(values, np.float64).reshape(graph.n_nodes)
    except (TypeError, ValueError) as error:
        raise GraphcutError(f"each node_weight must be one number: {error}") from None
    for position in np.flatnonzero(~np.isfinite(weights) | (weights < 0))[:1]:
        found = "none" if np.isnan(weights[position]) else weights[position]
        raise GraphcutError(
            f"every node needs a finite node_weight of at least 0, but {graph.nodes[position]!r} "
            f"has {found}"
        )
    if not weights.any():
        raise GraphcutError("every node_weight is 0; --node-weight none balances the nodes instead")
    return weights


def _declared_name(graph: Graph) -> str:
    first, *others = graph.node_weight_names or [NO_NODE_WEIGHT]
    if others:
        flags = ", ".join(f"--node-weight {name}" for name in graph.node_weight_names[:6])
        raise GraphcutError(
            f"the file gives each node {len(others) + 1} weights, and only one can be balanced; "
            f"choose by node_weight: {flags}, or --node-weight none to count the nodes"
        )
    return first


def as_size_bounds(
    imbalance: float | None, min_size: float | None, max_size: float | None
) -> dict[str, float]:
    """Those of the three that are given, by name."""
    given = {"imbalance": imbalance, "min_size": min_size, "max_size": max_size}
    bounds = {name: require_number(name, at, 0) for name, at in given.items() if at is not None}
    if bounds.get("imbalance", 0) >= 1:  # other tools count it in percent or per mille
        raise GraphcutError(
            f"imbalance is a fraction below 1, not {imbalance:g}: for 3%, pass 0.03. "
            "To allow parts of over twice their share, pass max_size (--max-size) instead"
        )
    return bounds


def as_shares(shares: Sequence[float], k: int) -> Floats:
    """A positive target share for each part, on any scale."""
    if not np.iterable(shares) or len(shares := list(shares)) != k:
        raise GraphcutError(f"shares must list one number for each of the {k} parts")
    values = np.array([require_number("each share", share, 0) for share in shares])
    if not values.all():
        raise GraphcutError("a share of 0 would leave a part empty; drop it and lower k")
    return values


def as_fixed_parts(graph: Graph, fixed: Any, k: int) -> Indices:
    """Each node's fixed part or `FREE`, from a dict of some nodes or one set of nodes per part."""
    codes, parts, unknown_nodes = match_labels(graph, load_labels(graph, fixed))
    for node in unknown_nodes:
        raise GraphcutError(f"fixed names the node {node!r}, which the graph lacks")
    for part in parts:
        if not isinstance(part, Real) or part not in range(-1, k):
            raise GraphcutError(f"fixed names the part {part!r}; the parts are 0 to {k - 1}")
    fixed_parts = np.array([*parts, -1], np.int64)[codes].astype(
        np.uint32
    )  # -1 wraps round to FREE
    free, vacant = np.count_nonzero(fixed_parts == FREE), k - sum(part >= 0 for part in parts)
    if free < vacant:
        raise GraphcutError(
            f"{vacant} of the parts have no fixed node, but only {free} nodes are free; "
            "fix fewer nodes, or lower k"
        )
    return fixed_parts
