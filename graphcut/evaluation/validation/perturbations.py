"""Random perturbations of a graph: rewired, or with some edges removed."""

from functools import cached_property

import numpy as np

from graphcut._kernels.csr import CSR
from graphcut._kernels.swaps import Arcs, swap_ends
from graphcut._runtime.randomness import DEFAULT_SEED
from graphcut.evaluation.validation.activity import Activity
from graphcut.graph import Graph, adjacency, traversal

_BATCH = 1 << 20
_MAX_ROUNDS = 12


class Perturbations:
    """Makes any number of perturbations of one graph."""

    def __init__(self, graph: Graph) -> None:
        self._csr, self._names = graph.csr, graph.names

    @cached_property
    def _reverse(self) -> Arcs:
        """The position of each arc's reverse."""
        sources, targets = adjacency.edge_sources(self._csr).astype(np.int64), self._csr.indices
        reverse = np.empty_like(sources)
        reverse[np.argsort(sources << 32 | targets)] = np.argsort(
            targets.astype(np.int64) << 32 | sources
        )
        return reverse

    @cached_property
    def _activity(self) -> Activity:
        # One burn-in serves all perturbations, each of which continues the chain by its own `rng`.
        return Activity(self._csr, self._reverse, np.random.default_rng(DEFAULT_SEED))

    @cached_property
    def _is_connected(self) -> bool:
        return not len(_stray_arcs(self._csr))

    def rewired(self, rng: np.random.Generator) -> Graph:
        """Random edges with each node's count kept (Maslov and Sneppen 2002), and its activity.

        A connected graph stays so, as far as a few more swaps can see to it.
        """
        indptr, indices, weights, loops = self._csr
        indices, reverse, arcs = indices.copy(), self._reverse.copy(), len(indices)
        degrees = np.diff(indptr)
        is_hub = degrees > arcs**0.5 / 2
        hubs = is_hub.cumsum(dtype=np.uint32) * is_hub
        linked = np.zeros((np.count_nonzero(is_hub) + 1,) * 2, np.bool_)
        linked[hubs[indices], hubs[indices[reverse]]] = True

        def swap(offered: Arcs) -> int:
            partners = rng.integers(arcs, size=len(offered))
            return swap_ends(indptr, indices, reverse, hubs, linked, offered, partners)

        # The number of swaps that must succeed. A dense graph needs only enough to move its gaps.
        n = int(np.count_nonzero(degrees))
        wanted = min(arcs, n * (n - 1) - arcs) * (2.5 if arcs < _BATCH // 4 else 0.7)
        for _ in range(_MAX_ROUNDS):
            if wanted > 0:
                starts = range(0, arcs, _BATCH)
                wanted -= sum(swap(np.arange(at, min(at + _BATCH, arcs))) for at in starts)
        random = CSR(indptr, indices, weights, loops)
        for _ in range(_MAX_ROUNDS * self._is_connected):
            if not len(strays := _stray_arcs(random)):
                break
            swap(strays)
        if not adjacency.is_unweighted(self._csr):
            forward, weights = np.flatnonzero(np.arange(arcs) < reverse), np.empty(arcs)
            ends = indices[reverse[forward]], indices[forward]
            weights[forward] = weights[reverse[forward]] = self._activity.deal(ends, rng)
        return Graph(random._replace(weights=weights), self._names)

    def thinned(self, share: float, rng: np.random.Generator) -> Graph:
        """Without a random `share` of the edges, bar those whose loss would cut nodes off."""
        csr, draws = self._csr, rng.random(len(self._reverse), np.float32)
        keep = draws[np.minimum(self._reverse, np.arange(len(draws)))] >= share
        component = traversal.components(adjacency.edge_subgraph(csr, keep))[0]
        keep |= component[adjacency.edge_sources(csr)] != component[csr.indices]
        return Graph(adjacency.edge_subgraph(csr, keep), self._names)


def _stray_arcs(graph: CSR) -> Arcs:
    """One arc of each component that has any, but for the component with the most."""
    component, count = traversal.components(graph)
    degrees = np.diff(graph.indptr).astype(float)
    volumes = adjacency.totals(component, degrees, count)
    strays = np.flatnonzero((component != volumes.argmax()) & (degrees > 0))
    firsts = np.unique(component[strays], return_index=True)[1]
    return graph.indptr[strays[firsts]].astype(np.int64)
