"""What some methods find besides the labels."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphcut._kernels.csr import Flags, Floats, Indices
from graphcut._runtime.frozen import Frozen, frozen
from graphcut._runtime.limits import MAX_MATRIX_BLOCKS
from graphcut.errors import GraphcutError
from graphcut.labels.candidates import Candidate, Probe
from graphcut.labels.matching import best_match

_PER_NODE = ("_embedding", "memberships", "rho", "delta", "outliers")


@dataclass(frozen=True, eq=False, kw_only=True)
class Details(Frozen):
    """What some methods find besides the labels.

    A field is `None` unless the method fills it. Rows are in the order of the nodes.

    Attributes:
        candidates: Where `cluster` chose k, that and its runners-up, each with its `evidence`.
        resolution: The resolution that the method used.
        profile: For `resolution="auto"`, each `resolution` that it tried, with its `k` and its
            `planted_length`.
        parents: For `subcluster`, the community that each part came from, in the order of `sizes`.
        memberships: How strongly each node belongs to each part. Each row sums to 1.
        history: The objective at the start and after each step.
        rho: Each node's density.
        delta: Each node's distance from the nearest denser node.
        centers: The position of each part's density peak.
        outliers: The nodes that are both sparse and remote.

    Examples:
        >>> import graphcut, networkx as nx
        >>> details = graphcut.partition(nx.barbell_graph(3, 0), 2, method="nmfsc").details
        >>> details.memberships.shape, details.rho
        ((6, 2), None)
    """

    candidates: tuple[Candidate, ...] | None = None
    resolution: float | None = None
    profile: tuple[Probe, ...] | None = None
    parents: NDArray[Any] | None = None
    memberships: Floats | None = None
    history: Floats | None = None
    rho: Floats | None = None
    delta: Floats | None = None
    centers: Indices | None = None
    outliers: Flags | None = None
    _embedding: Floats | Callable[[], Floats] | None = field(default=None, repr=False)
    _block_matrix: Callable[..., Any] | None = field(default=None, repr=False)  # of the labels

    @cached_property
    def embedding(self) -> Floats | None:
        """Each node's entries in the graph's first eigenvectors. It is computed on first use."""
        return frozen(self._embedding()) if callable(self._embedding) else self._embedding

    @cached_property
    def block_matrix(self) -> Floats | None:
        """The block model's edges from each part to each, with those within it on the diagonal."""
        if self._block_matrix is None:
            return None
        matrix = self._block_matrix()
        if matrix.shape[0] > MAX_MATRIX_BLOCKS:
            raise GraphcutError(
                f"a full matrix has at most {MAX_MATRIX_BLOCKS:,} blocks, not {matrix.shape[0]:,}; "
                "give a lower k, or write the graph of the blocks with --community-graph"
            )
        return frozen(np.asarray(matrix.toarray()))

    def for_rows(self, point_of: Indices, first_row: Indices) -> "Details":
        """The details of distinct points, for the rows that they stand for."""
        spread = {name: _for_rows(getattr(self, name), point_of) for name in _PER_NODE}
        centers = None if self.centers is None else first_row[self.centers]
        return replace(self, **spread, centers=centers)

    def columns(self) -> dict[str, NDArray[Any]]:
        """What there is per node, as the columns of a table."""
        columns = {name: getattr(self, name) for name in ("rho", "delta", "outliers")}
        if self.centers is not None and self.rho is not None:
            columns["centers"] = np.isin(np.arange(len(self.rho)), self.centers)
        for prefix, matrix in ("membership", self.memberships), ("embedding", self.embedding):
            if matrix is not None:
                columns |= {f"{prefix}_{at}": column for at, column in enumerate(matrix.T)}
        return {name.removesuffix("s"): at for name, at in columns.items() if at is not None}

    def in_order_of(self, labels: NDArray[np.int64]) -> "Details":
        """With the centres, blocks and columns of memberships numbered as these parts are."""
        if self._block_matrix is not None:
            return replace(self, _block_matrix=partial(self._block_matrix, labels=labels))
        if self.centers is not None:
            return replace(self, centers=self.centers[np.argsort(labels[self.centers])])
        if self.memberships is None:
            return self
        from scipy.sparse import csr_array

        shares = np.zeros((self.memberships.shape[1],) * 2)
        np.add.at(shares, labels, self.memberships)
        parts, columns = best_match(csr_array(shares + 1))
        return replace(self, memberships=self.memberships[:, columns[np.argsort(parts)]])


def _for_rows(values: Any, point_of: Indices) -> Any:
    if callable(values):
        return partial(_computed_for_rows, values, point_of)
    return None if values is None else values.take(point_of, 0)


def _computed_for_rows(compute: Callable[[], Floats], point_of: Indices) -> Floats:
    return compute().take(point_of, 0)


NO_DETAILS = Details()
