"""Greedy local moving (Blondel et al. 2008), and the merging of singletons that Leiden adds."""

import numpy as np

from graphcut._kernels import sweep
from graphcut._kernels.active import ActiveOrder
from graphcut._kernels.csr import CSR, Floats, Indices
from graphcut._kernels.parts import AnyParts, OpenParts
from graphcut._kernels.rules import Sums
from graphcut._runtime.parallel import gathered, in_blocks, parallel_map, runs, thread_count
from graphcut.graph.adjacency import renumbered, tally
from graphcut.multilevel.context import Context
from graphcut.multilevel.level import Level, Parts
from graphcut.multilevel.ranges import RUN_NODES, Range, local_ranges, map_ranges
from graphcut.multilevel.sweeper import PARALLEL_ARCS, Schedule, Sweeper
from graphcut.objectives.quadratic import Quadratic

# No gain outweighs one node too many at this penalty, so size bounds are hard.
_RIGID = 1e200
# Passes end by their tolerance long before this, except round a slowly moving front.
_MAX_PASSES = 32
_UNBOUNDED, _BOUNDED = Schedule.greedy(_MAX_PASSES), Schedule.greedy(_MAX_PASSES, _RIGID)
# Among fewer nodes, variety between the runs is worth more than a good order.
_FEW_NODES = 100
# With fewer arcs, visiting every node takes less time than NumPy needs to rule some out.
_MARGIN_ARCS = 15_000


def move_nodes(
    start: Parts, context: Context, tolerance: float, order: Indices | None = None
) -> Parts:
    """Move nodes to their best parts, until a pass activates at most `tolerance` of the arcs.

    Without a visiting `order`, most nodes are taken to be in place, as after a projection.
    """
    level = start.level
    margin = _margins(start) if order is None else np.zeros(level.n_nodes)
    order = np.arange(level.n_nodes, dtype=np.uint32) if order is None else order
    extra_targets, count = _extra_targets(start, context.rng)
    active = ActiveOrder(order, extra_targets, int(tolerance * level.n_arcs), margin)
    parts = Parts(level, start.labels.copy(), count)
    sums, links = level.objective.part_sums(parts), context.workspace.links(level.n_nodes, count)
    sweeper = Sweeper(level.graph, _for_kernel(parts), level.objective, sums, links, active)
    schedule = _BOUNDED if level.bounds.limits_load else _UNBOUNDED
    # On other levels the threads are busy with runs.
    if level.n_arcs > PARALLEL_ARCS and context.preset.is_shared(level):
        if start.count == level.n_nodes and not level.bounds.keeps_count:
            _move_interiors(sweeper, schedule, context)
        sweeper.run_in_subrounds(schedule, context)
    else:
        sweeper.run(schedule, work=level.n_arcs + 1)
    return Parts(level, *renumbered(parts.labels, count), is_local_optimum=True)


def _move_interiors(whole: Sweeper, schedule: Schedule, context: Context) -> None:
    """From singletons, the interior of a range meets only parts that no other range does."""
    graph, active = whole.graph, whole.active
    assert isinstance(active, ActiveOrder)

    def move(own: Range) -> None:
        order = own.interior(active.nodes[own.rows])  # `visiting_order` keeps them in their runs
        tolerance = active.tolerance * len(order) // graph.n_nodes
        own_active = active._replace(nodes=order, tolerance=tolerance)
        whole._replace(links=own.links(whole.links), active=own_active).run(schedule, tolerance + 1)

    if _are_by_part(whole.sums, graph.n_nodes) and (ranges := local_ranges(graph)):
        map_ranges(move, graph, ranges, context.rng)


def merge_singletons(
    level: Level, context: Context, order: Indices, within: Indices, *, forced: bool = False
) -> Parts:
    """Connected pieces `within` communities: each singleton in `order` joins its best neighbour.

    It does so only if that pays, unless it is `forced`; then it prefers a neighbour with room.
    """
    pieces, joined = level.singletons(), np.zeros(level.n_nodes, np.bool_)
    parts = _for_kernel(pieces) if forced else OpenParts(pieces.labels)
    sums = level.objective.part_sums(pieces)
    is_shared = level.n_arcs > PARALLEL_ARCS and _are_by_part(sums, level.n_nodes)
    threads = thread_count() if is_shared else 1
    owners = gathered(within % np.uint32(threads), order) if threads > 1 else None

    def merge(thread: int) -> None:
        """A thread has whole communities. It may see others change, but joins none of them."""
        sweep.merge_singletons(
            graph=level.graph,
            parts=parts,
            rule=level.objective,
            sums=sums,
            links=context.workspace.of_thread(thread).links(level.n_nodes),
            order=order if owners is None else order[owners == thread],
            constraint=within,
            joined=joined,
            penalty=_RIGID if forced else 0.0,
            least_gain=-np.inf if forced else 0.0,
        )

    parallel_map(merge, range(threads))
    return level.parts(pieces.labels, level.n_nodes)


def _are_by_part(sums: Sums, count: int) -> bool:
    """Whether moves among different parts change different entries."""
    return all(len(entries) == count for entries in sums)


def visiting_order(graph: CSR, rng: np.random.Generator, shuffled: bool = False) -> Indices:
    """Nodes of few neighbours first, so that hubs choose last, among groups that have formed.

    Sorting blurred degrees into octaves, block by block, keeps the visits close to memory order.
    If `shuffled`, each octave has 128 steps, and so nodes seldom follow their predecessors.
    """
    if (n := graph.n_nodes) <= _FEW_NODES:
        return rng.permutation(n).astype(np.uint32)
    order, blur = np.empty(n, np.uint32), rng.random(n, np.float32)

    def sort(block: slice) -> None:
        offsets = graph.indptr[block.start : block.stop + 1]
        blurred = (offsets[1:] - offsets[:-1]).astype(np.float32) + 0.5  # 0 has no octave
        blurred *= blur[block] + 1
        bits = blurred.view(np.uint32)  # all but the last 23 are a float's exponent
        steps = (bits >> 16).astype(np.uint16) if shuffled else (bits >> 23).astype(np.uint8)
        for run in runs(len(steps), RUN_NODES):
            order[block][run] = steps[run].argsort(kind="stable") + (block.start + run.start)

    in_blocks(sort, n)
    return order


def _margins(parts: Parts) -> Floats:
    """For each node, no more than its best move would lose. Most then need no visit."""
    level, objective = parts.level, parts.level.objective
    is_simple = not level.is_signed and level.n_arcs > _MARGIN_ARCS
    if not (is_simple and isinstance(objective, Quadratic)):
        return np.zeros(level.n_nodes)
    (margin, leaving), sums = tally(level.graph, parts.labels), objective.part_sums(parts)

    def subtract(at: slice) -> None:
        at_stake = level.graph.loops[at] + leaving[at]
        for mass, penalty, totals in zip(*objective, sums, strict=True):
            at_stake += penalty * mass[at] * (totals.take(parts.labels[at]) - mass[at])
        margin[at] -= 2 * at_stake

    in_blocks(subtract, level.n_nodes)
    return margin


def _extra_targets(parts: Parts, rng: np.random.Generator) -> tuple[Indices, int]:
    """For each node a part to enter without a neighbour there, and the number of labels."""
    level, labels, count, n = parts.level, parts.labels, parts.count, parts.level.n_nodes
    if not level.bounds.keeps_count:
        first = 0 if count == n else count  # an empty community for each node
        return np.arange(first, first + n, dtype=np.uint32), first + n
    if count > 1 and level.is_signed:  # to escape negative edges
        return (labels + rng.integers(1, count, n, np.uint32)) % np.uint32(count), count
    return labels, count


def _for_kernel(parts: Parts) -> AnyParts:
    bounds = parts.level.bounds
    return parts.bounded_by(bounds) if bounds.limits_load else OpenParts(parts.labels)
