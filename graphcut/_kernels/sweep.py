"""Local moving: each active node goes to the neighbouring part where it gains most."""

import numpy as np

from graphcut._kernels.active import ActiveSet
from graphcut._kernels.chance import advance, exponential
from graphcut._kernels.csr import CSR, Flags, Floats, Indices, Links, gather_links
from graphcut._kernels.jit import inlined, lean_kernel
from graphcut._kernels.parts import AnyParts
from graphcut._kernels.prefetch import LOOKAHEAD, prefetch_neighbours, prefetch_parts, prefetch_row
from graphcut._kernels.rules import GainRule, Move, Sums

# A gain below this share of the links at stake may be rounding error.
_ROUNDING = 1e-10
# Added to a margin, so that a node whose best move gains exactly 0 rests until a neighbour moves.
_TIE_BREAK = 1e-300
# When a neighbour moves between other parts, into a node's part, or out of it, the node's margin
# changes by −w, +w or −2w. For weights w of either sign that is w × `_PULL` − |w| × `_DOUBT`.
_PULL, _DOUBT = np.array([0, 1.5, -1.5]), np.array([1, 0.5, 0.5])
# With more parts than this, their sums no longer fit in the processor's cache.
_PARTS_IN_CACHE = 1 << 18


@inlined
def best_move(
    graph: CSR,
    parts: AnyParts,
    rule: GainRule,
    sums: Sums,
    links: Links,
    node: int,
    extra_target: int,
    penalty: float,
    constraint: Indices | None = None,
) -> tuple[Move, float, float]:
    """The best move to another part, its gain less the balance penalty, and the node's margin.

    With a `constraint`, each part bears the number of a member, and must agree with the node in it.
    """
    source = parts.labels[node]
    count = gather_links(graph, node, parts.labels, links.weight, links.parts, 0)
    to_source = links.weight[source]
    links.weight[source] = 0
    leaving = penalty * parts.overload_rise(source, node, -1) if penalty else 0.0
    target, to_target, best, best_unpenalised = extra_target, 0.0, -np.inf, -np.inf
    if target != source:
        to_target = links.weight[target]
        best_unpenalised = rule.gain(sums, Move(node, source, target, to_source, to_target))
        best = best_unpenalised - leaving - penalty * parts.overload_rise(target, node, 1)
    for slot in range(np.uint64(count)):
        part = links.parts[slot]
        weight = links.weight[part]
        links.weight[part] = 0
        gain = rule.gain(sums, Move(node, source, part, to_source, weight)) if weight else -np.inf
        if constraint is not None:
            gain = gain if constraint[part] == constraint[node] else -np.inf
        best_unpenalised = gain if gain > best_unpenalised else best_unpenalised
        if penalty:
            gain -= leaving + penalty * parts.overload_rise(part, node, 1)
        if gain > best:
            target, to_target, best = part, weight, gain
    return Move(node, source, target, to_source, to_target), best, -best_unpenalised


@inlined
def _activate_around(graph: CSR, labels: Indices, active: ActiveSet, move: Move, work: int) -> int:
    """Update the margins of a moved node's neighbours, and activate those that it did not join."""
    for edge in range(graph.indptr[move.node], graph.indptr[move.node + 1]):
        neighbour, weight = graph.indices[edge], graph.weights[edge]
        left, joined = labels[neighbour] == move.source, labels[neighbour] == move.target
        case = np.uint64(joined + 2 * left)
        active.margin[neighbour] += weight * _PULL[case] - abs(weight) * _DOUBT[case]
        work = active.add(neighbour, (not joined) | (weight < 0), work)
    return work


@lean_kernel
def sweep(
    graph: CSR,
    parts: AnyParts,
    rule: GainRule,
    sums: Sums,
    links: Links,
    active: ActiveSet,
    work: int,
    temperatures: Floats,
    penalties: Floats,
    loss_scale: Floats,
    seed: int,
) -> int:
    """Pass over the active nodes once for each temperature. Louvain's and Leiden's are all 0.

    A node accepts a loss of about `temperature × loss_scale[node]`, and is skipped while its
    `margin`, the least that a move would cost it, is higher. Squared overload costs the pass's
    penalty. `work` counts what the previous pass activated; that of the last pass is returned.
    """
    state, labels = np.uint64(seed), parts.labels
    for step in range(len(temperatures)):
        temperature, penalty = temperatures[step], penalties[step]
        count, work = np.uint64(active.start_pass(work)), 0
        for position in range(count):
            node = active.nodes[position]
            margin, accepted_loss = active.margin[node], 0.0
            if temperature:
                state = advance(state)
                accepted_loss = temperature * loss_scale[node] * exponential(state)
            saved = -penalty * parts.overload_rise(labels[node], node, -1) if penalty else 0.0
            if margin <= accepted_loss + saved and parts.may_leave(node):
                if position + LOOKAHEAD < count:
                    prefetch_row(graph, active.nodes[position + LOOKAHEAD])
                    if len(sums[0]) > _PARTS_IN_CACHE:
                        _prefetch_visits(graph, labels, sums, links, active, position)
                extra = active.extra_target(node, labels[node])
                move, gain, margin = best_move(
                    graph, parts, rule, sums, links, node, extra, penalty
                )
                if gain + accepted_loss > _ROUNDING * (abs(move.to_source) + abs(move.to_target)):
                    margin = min(0.0, -margin) if temperature else 0.0
                    parts.assign(node, move.target)
                    rule.update(sums, move)
                    work = _activate_around(graph, labels, active, move, work)
                # An infinite margin says that no other part is in reach, until a neighbour moves.
                active.margin[node] = (margin if margin < np.inf else move.to_source) + _TIE_BREAK
            work = active.keep(node, (temperature > 0) & (margin < np.inf), work)
    return work


@inlined
def _prefetch_visits(
    graph: CSR, labels: Indices, sums: Sums, links: Links, active: ActiveSet, position: int
) -> None:
    """Start loading what the next two visits will read, if they look likely to happen."""
    after = np.uint64(position + 1)
    following, later = active.nodes[after], active.nodes[after + np.uint64(1)]
    if active.margin[later] <= 0:
        prefetch_neighbours(graph, later, labels, active.margin)
    if active.margin[following] <= 0:
        prefetch_parts(graph, following, labels, links.weight, sums[0])


@lean_kernel
def merge_singletons(
    graph: CSR,
    parts: AnyParts,
    rule: GainRule,
    sums: Sums,
    links: Links,
    order: Indices,
    constraint: Indices,
    joined: Flags,
    penalty: float,
    least_gain: float,
) -> None:
    """Let each node in `order` that none has `joined` take its best move within the `constraint`.

    Every node starts as a part of its own number, so the parts grow connected.
    """
    count = np.uint64(len(order))
    for position in range(count):
        if position + LOOKAHEAD < count:
            prefetch_row(graph, order[position + LOOKAHEAD])
        node = order[position]
        if not joined[node]:
            move, gain, _ = best_move(
                graph, parts, rule, sums, links, node, node, penalty, constraint
            )
            if gain > least_gain:
                parts.assign(node, move.target)
                rule.update(sums, move)
                joined[move.target] = True
