"""The two ways in which the nodes of one level change community."""

import numpy as np

from graphcut._kernels.csr import Floats, Indices
from graphcut._kernels.frontiers import Roster
from graphcut._kernels.parts import OpenParts
from graphcut._kernels.sweep import join_singles, sweep
from graphcut._runtime.parallel import ARCS_PER_CALL
from graphcut.multilevel.community.network import Network, Split
from graphcut.multilevel.community.tandem import Sweeper, sweep_in_tandem

# No gain outweighs one node too many at this price, so size bounds are hard.
RIGID = 1e200
_MAX_PASSES = 32
_BLOCK_BITS = 15
_FEW_NODES = 100


def visiting_order(network: Network, rng: np.random.Generator) -> Indices:
    """Nodes of few neighbours first, so that hubs choose last, among groups that have formed.

    Sorting blurred degrees into octaves, block by block, keeps the visits close to memory order.
    """
    n, indptr = network.n_nodes, network.graph.indptr
    if n <= _FEW_NODES:  # variety is worth more here
        return rng.permutation(n).astype(np.uint32)
    blurred = rng.random(n, np.float32)
    blurred += 1
    blurred *= (indptr[1:] - indptr[:-1]).astype(np.float32) + 0.5
    keys = (blurred.view(np.uint32) >> 23).astype(np.uint8)
    if n <= 1 << _BLOCK_BITS:
        return keys.argsort(kind="stable").astype(np.uint32)
    order = np.empty(n, np.uint32)
    for start in range(0, n, 1 << _BLOCK_BITS):
        block = slice(start, start + (1 << _BLOCK_BITS))
        order[block] = keys[block].argsort(kind="stable") + start
    return order


def settle(
    network: Network,
    start: Split,
    order: Indices,
    calm: float,
    rng: np.random.Generator,
    stiffness: float = RIGID,
    *,
    slack: Floats | None = None,
) -> Split:
    """Move nodes to their best communities, until a pass disturbs no more than `calm` of the arcs.

    Squared overload of the size bounds, if there are any, costs `stiffness`. A node with `slack`
    rests until its neighbours' moves have used that up.
    """
    n, labels, restless = network.n_nodes, start.labels.copy(), network.n_arcs + 1
    refuges, capacity = _refuges(network, labels, start.count, rng)
    few = int(calm * network.n_arcs)

    def sweeper(labels: Indices, slack: Floats) -> Sweeper:
        roster = Roster(order, refuges, few, slack, np.zeros(capacity), np.empty(n + 1, np.uint32))
        parts, rule = network.parts(labels, capacity), network.rule(labels, capacity)
        return Sweeper(network.graph, parts, rule, roster)

    state = sweeper(labels, np.zeros(n) if slack is None else slack)
    # Two sweeps could overfill a community between them.
    if network.tandem and network.is_vast and network.bounds is None:
        restless = sweep_in_tandem(state, sweeper(labels.copy(), np.zeros(n)))
    passes = min(_MAX_PASSES, 1 + ARCS_PER_CALL // (network.n_arcs + 1))
    schedule = np.zeros(passes), np.full(passes, stiffness if network.bounds else 0.0)
    for _ in range(0, _MAX_PASSES, passes):
        if restless > few:
            restless = sweep(*state, len(order), network.masses[0], *schedule, 0)
    return Split.of(labels, capacity)


def _refuges(
    network: Network, labels: Indices, count: int, rng: np.random.Generator
) -> tuple[Indices, int]:
    """For each node a community to enter without a neighbour there, and the number of labels."""
    n = network.n_nodes
    if network.bounds and network.bounds.held:
        if network.signed and count > 1:  # away from enemies, any company may do
            return (labels + rng.integers(1, count, n, np.uint32)) % np.uint32(count), count
        return labels, count
    first = 0 if count == n else count  # each node may found a community of its own
    return np.arange(first, first + n, dtype=np.uint32), first + n


def join(network: Network, order: Indices, zones: Indices, *, forced: bool = False) -> Split:
    """Connected pieces: each single node in `order` joins its best neighbour within its zone.

    It does so only if that pays, unless it is `forced`; then it prefers a neighbour with room.
    """
    n, labels = network.n_nodes, Split.singles(network.n_nodes).labels
    scratch = np.empty(0), np.zeros(n), np.empty(n + 1, np.uint32)
    parts = network.parts(labels, n) if forced else OpenParts(labels)
    state = network.graph, parts, network.rule(labels, n), Roster(order, labels, 0, *scratch)
    stiffness, allowed = (RIGID, np.inf) if forced else (0.0, 0.0)
    join_singles(*state, zones, np.zeros(n, np.bool_), stiffness, allowed)
    return Split.of(labels, n)
