"""Similarity graphs: which points are joined, and how heavily (von Luxburg 2007, section 2)."""

from dataclasses import dataclass

import numpy as np
from scipy.sparse import csr_array

from graphcut._kernels.csr import CSR
from graphcut._text.summary import counted
from graphcut.errors import GraphcutError, require_choice, require_integer, require_number
from graphcut.graph import adjacency, traversal
from graphcut.points.cloud import Cloud
from graphcut.points.neighbourhoods import mean_distances
from graphcut.points.size import refuse_wide_radius, require_few_pairs
from graphcut.points.weights import (
    FLOOR,
    Pairs,
    distance_weights,
    overlap_weights,
    product_weights,
    rank_weights,
)

GRAPHS = ("knn", "mutual-knn", "epsilon", "full")
# Each kernel, with the settings that it takes.
KERNELS = {
    "density": (),
    "shared": (),
    "rank": (),
    "binary": (),
    "gaussian": ("sigma",),
    "local": (),
    "cosine": (),
    "polynomial": ("gamma", "coef0", "degree"),
    "sigmoid": ("gamma", "coef0"),
}
DEFAULT_NEIGHBORS = 10
MAX_FULL = 10_000

_PRODUCTS = ("cosine", "polynomial", "sigmoid")
_OF_NEIGHBOURHOODS = ("density", "shared", "rank")


@dataclass(frozen=True)
class Similarity:
    """The arguments of `from_points` that shape the graph."""

    graph: str | None = None
    kernel: str | None = None
    neighbors: int | None = None
    epsilon: float | None = None
    sigma: float | None = None
    gamma: float | None = None
    coef0: float | None = None
    degree: int | None = None

    def __post_init__(self) -> None:
        require_choice("graph", self.construction, GRAPHS)
        require_choice("kernel", self.weighting, KERNELS)
        for name in ("sigma", "gamma", "coef0", "degree"):
            if getattr(self, name) is not None and name not in KERNELS[self.weighting]:
                raise GraphcutError(f"the kernel {self.weighting!r} takes no {name}; leave it out")
        if self.epsilon is not None and self.construction != "epsilon":
            raise GraphcutError(f"the graph {self.graph!r} takes no epsilon; leave one of them out")
        if self.weighting in _OF_NEIGHBOURHOODS and "knn" not in self.construction:
            raise GraphcutError(
                f"the kernel {self.kernel!r} needs a knn graph; choose 'local' instead"
            )
        if self.neighbors is not None and not self._uses_neighbors:
            raise GraphcutError(
                f"neither the graph {self.construction!r} nor the kernel {self.weighting!r} takes "
                "neighbors here; leave it out, or choose a knn graph"
            )
        for name in ("neighbors", "degree"):
            if (value := getattr(self, name)) is not None:
                require_integer(name, value, 1)
        for name, least in {"epsilon": 0, "sigma": 1e-150, "gamma": 0, "coef0": -1e150}.items():
            if (value := getattr(self, name)) is not None:
                require_number(name, value, least)

    @property
    def construction(self) -> str:
        return self.graph or ("knn" if self.epsilon is None else "epsilon")

    @property
    def weighting(self) -> str:
        usual = {"epsilon": "binary", "full": "local"}.get(self.construction, "density")
        return self.kernel or (usual if self.sigma is None else "gaussian")

    @property
    def _uses_neighbors(self) -> bool:
        """They also set a radius or a width that is not given."""
        has_edges = self.construction == "full" or self.epsilon is not None
        has_widths = self.weighting not in ("local", "gaussian") or self.sigma is not None
        return not (has_edges and has_widths)

    @property
    def needs_raw_units(self) -> bool:
        """Whether it speaks of lengths or angles in the user's own coordinates."""
        return self.epsilon is not None or self.sigma is not None or self.weighting in _PRODUCTS

    @property
    def is_adaptive(self) -> bool:
        """Whether its weights follow each point's own neighbourhood, and no textbook formula."""
        return self.weighting in _OF_NEIGHBOURHOODS


def similarity_graph(cloud: Cloud, how: Similarity) -> tuple[CSR, str]:
    """The graph of the distinct points, and its description."""
    n = len(cloud)
    count = min(how.neighbors or DEFAULT_NEIGHBORS, n - 1)
    if not count:
        return adjacency.from_scipy(csr_array((1, 1))), "all rows are equal"
    require_few_pairs(n * count, "lower neighbors")
    if how.epsilon is not None:
        refuse_wide_radius(cloud.space, how.epsilon)
    if how.construction == "full" and n > MAX_FULL:
        raise GraphcutError(
            f"a full graph of {n:,} points is past the limit of {MAX_FULL:,}; "
            "leave graph out, which joins only the nearest neighbours"
        )
    if how.is_adaptive:
        graph = neighbourhood_graph(cloud, count, how.weighting, mutual=how.graph == "mutual-knn")
        if how.construction == "knn":
            graph = bridged(graph, cloud)
        return graph, f"{_knn_name(how, count)} with {how.weighting} weights"
    distances = cloud.neighbours(count).distances[:, :count]
    sigma = how.sigma or float(distances[:, -1].mean()) or 1.0
    pairs, name = _choose_pairs(cloud, how, count)
    if how.weighting in _PRODUCTS:
        weights = product_weights(cloud, pairs, how.weighting, how.gamma, how.coef0, how.degree)
    else:
        weights = distance_weights(pairs, how.weighting, sigma, mean_distances(distances))
    starts = np.searchsorted(pairs.sources, np.arange(n + 1, dtype=np.uint32))
    arcs = csr_array((weights, pairs.targets.astype(np.int32), starts.astype(np.int32)), (n, n))
    matrix = arcs.minimum(arcs.T) if how.construction == "mutual-knn" else arcs.maximum(arcs.T)
    width = f" of sigma {sigma:.4g}" * (how.weighting == "gaussian")
    return adjacency.from_scipy(matrix), f"{name} with {how.weighting} weights{width}"


def neighbourhood_graph(cloud: Cloud, count: int, kernel: str, *, mutual: bool = False) -> CSR:
    """The graph of `count` neighbours with the kernel "density", "shared" or "rank"."""
    near = cloud.neighbourhoods(count)
    if kernel == "rank":
        return near.graph(rank_weights(near), np.add, mutual=mutual)
    by_density = kernel == "density"
    return near.graph(overlap_weights(near, by_density=by_density), np.maximum, mutual=mutual)


def bridged(graph: CSR, cloud: Cloud, most: int = 1) -> CSR:
    """With faint edges between the components, if there are more than `most`.

    So the nearest are the first to share a cluster.
    """
    component, n_components = traversal.components(graph)
    if n_components <= most:
        return graph
    sources, targets, distances = cloud.bridges(component)
    usual = np.median(cloud.neighbourhoods(DEFAULT_NEIGHBORS).widths)
    weights = FLOOR * usual / np.clip(cloud.space.as_lengths(distances), usual, 1e6 * usual)
    ends = sources.astype(np.int32), targets.astype(np.int32)
    arcs = csr_array((weights, ends), (len(cloud),) * 2)
    return adjacency.from_scipy(adjacency.to_scipy(graph) + arcs.maximum(arcs.T))


def with_copies(core: CSR, cloud: Cloud) -> CSR:
    """The graph of all rows, in their order. A repeated row hangs on the first of its kind."""
    n = len(cloud.point_of)
    graph = adjacency.contract(core, cloud.first_row, n)
    if n == len(cloud):
        return graph
    firsts = cloud.first_row[cloud.point_of]
    repeats = np.flatnonzero(firsts != np.arange(n))
    weights = np.full(len(repeats), core.weights.max() if len(core.weights) else 1.0)
    arcs = csr_array((weights, (repeats, firsts[repeats])), (n, n))
    return adjacency.from_scipy(adjacency.to_scipy(graph) + arcs + arcs.T)


def _choose_pairs(cloud: Cloud, how: Similarity, count: int) -> tuple[Pairs, str]:
    found = cloud.neighbours(count)
    targets, lengths = found.indices[:, :count], found.distances[:, :count]
    if how.construction == "full":
        return _pairs_within(cloud, np.inf), "full graph"
    if how.construction == "epsilon":
        if (radius := how.epsilon) is None:
            radius = float(np.quantile(lengths[:, -1], 0.95))
            refuse_wide_radius(cloud.space, radius)
        return _pairs_within(cloud, radius), f"epsilon graph of radius {radius:.4g}"
    sources = np.repeat(np.arange(len(cloud), dtype=np.uint32), count)
    return Pairs(sources, targets.ravel(), lengths.ravel()), _knn_name(how, count)


def _knn_name(how: Similarity, count: int) -> str:
    return f"{how.construction} graph of {counted(count, 'neighbour')}"


def _pairs_within(cloud: Cloud, radius: float) -> Pairs:
    """Each pair of points no farther apart than `radius`, once."""
    found, total = [], 0
    for sources, targets, lengths in cloud.space.within(radius):
        once = sources < targets
        found.append(
            (sources[once].astype(np.uint32), targets[once].astype(np.uint32), lengths[once])
        )
        require_few_pairs(total := total + 2 * int(once.sum()), "lower epsilon")
    return Pairs(*map(np.concatenate, zip(*found, strict=True)))
