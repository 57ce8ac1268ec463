"""Local moving: each active node goes to the neighbouring part where it gains most."""

import numpy as np

from graphcut._kernels.active import ActiveSet
from graphcut._kernels.chance import advance, exponential
from graphcut._kernels.csr import CSR, Flags, Floats, Indices, Links, gather_arcs, gather_links
from graphcut._kernels.jit import inlined, lean_kernel
from graphcut._kernels.parts import AnyParts
from graphcut._kernels.prefetch import LOOKAHEAD, prefetch_row
from graphcut._kernels.rules import GainRule, Move, Sums

# A gain below this share of the links at stake may be rounding error.
_ROUNDING = 1e-10
# Added to a margin, so that a node whose best move gains exactly 0 rests until a neighbour moves.
_TIE_BREAK = 1e-300
# When a neighbour moves between other parts, into a node's part, or out of it, the node's margin
# changes by −w, +w or −2w. For weights w of either sign that is w × `_PULL` − |w| × `_DOUBT`.
_PULL, _DOUBT = np.array([0, 1.5, -1.5]), np.array([1, 0.5, 0.5])
# Added to the gain of a move that is allowed, and of one that is not.
_BARRIER = np.array([0, -np.inf])
# Among so few parts most of a node's arcs share their part with another.
_FEW_PARTS = 64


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
    # For most rules this is infinite, and the compiler drops all that depends on it.
    headroom = rule.headroom(sums, node, source)  # type: ignore[attr-defined]
    is_pruned = headroom < np.inf and not penalty
    if len(sums[0]) <= _FEW_PARTS or penalty or is_pruned:
        count = gather_links(graph, node, parts.labels, links.weight, links.parts, 0)
    else:
        count = gather_arcs(graph, node, parts.labels, links.weight, links.parts)
    to_source = links.weight[source]
    links.weight[source] = 0
    leaving = penalty * parts.overload_rise(source, node, -1) if penalty else 0.0
    departure = rule.departure(sums, node, source, to_source)  # type: ignore[attr-defined]
    target, best, best_unpenalised = extra_target, -np.inf, -np.inf
    if target != source:
        move = Move(node, source, target, to_source, links.weight[target])
        best_unpenalised = rule.arrival(sums, move, departure)  # type: ignore[attr-defined]
        best = best_unpenalised - leaving - penalty * parts.overload_rise(target, node, 1)
    # Which part wins cannot be predicted, so this loop has no branch that depends on it.
    for slot in range(np.uint64(count)):
        part = links.parts[slot]
        weight = links.weight[part]
        is_barred = weight == 0
        if constraint is not None:
            is_barred |= constraint[part] != constraint[node]
        if is_pruned and (is_barred or weight - to_source + headroom <= best):
            continue
        option = Move(node, source, part, to_source, weight)
        gain = rule.arrival(sums, option, departure)  # type: ignore[attr-defined]
        gain += _BARRIER[np.uint64(is_barred)]
        best_unpenalised = max(best_unpenalised, gain)
        if penalty:
            gain -= leaving + penalty * parts.overload_rise(part, node, 1)
        target = part if gain > best else target
        best = max(best, gain)
    to_target = links.weight[target]
    for slot in range(np.uint64(count)):
        links.weight[links.parts[slot]] = 0
    return Move(node, source, target, to_source, to_target), best, -best_unpenalised


@inlined
def is_due(parts: AnyParts, margin: float, node: int, accepted_loss: float, penalty: float) -> bool:
    """Whether a node with this margin has a chance to move."""
    saved = -penalty * parts.overload_rise(parts.labels[node], node, -1) if penalty else 0.0
    return margin <= accepted_loss + saved and parts.may_leave(node)


@inlined
def pays(move: Move, gain: float) -> bool:
    return gain > _ROUNDING * (abs(move.to_source) + abs(move.to_target))


@inlined
def choose_move(
    graph: CSR,
    parts: AnyParts,
    rule: GainRule,
    sums: Sums,
    links: Links,
    active: ActiveSet,
    node: int,
    accepted_loss: float,
    penalty: float,
) -> tuple[Move, bool, bool]:
    """The node's best move, whether to make it, and whether any other part is in reach.

    It also sets the margin that the node will then have.
    """
    extra = active.extra_target(node, parts.labels[node])
    move, gain, margin = best_move(graph, parts, rule, sums, links, node, extra, penalty)
    moves, has_choice = pays(move, gain + accepted_loss), margin < np.inf
    if moves:
        margin = min(0.0, -margin) if accepted_loss else 0.0
    active.margin[node] = (margin if has_choice else move.to_source) + _TIE_BREAK
    return move, moves, has_choice


@inlined
def margin_change(move: Move, label: int, weight: float) -> float:
    """What the move adds to the margin of a neighbour with this label and weight of its edge."""
    case = np.uint64((label == move.target) + 2 * (label == move.source))
    return float(weight * _PULL[case] - abs(weight) * _DOUBT[case])


@inlined
def activate_around(graph: CSR, labels: Indices, active: ActiveSet, move: Move, work: int) -> int:
    """Update the margins of a moved node's neighbours, and activate those whose margin falls."""
    for edge in range(graph.indptr[move.node], graph.indptr[move.node + 1]):
        neighbour = graph.indices[edge]
        change = margin_change(move, labels[neighbour], graph.weights[edge])
        active.margin[neighbour] += change
        work = active.add(neighbour, change < 0, work)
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
    state = np.uint64(seed)
    for step in range(len(temperatures)):
        temperature, penalty = temperatures[step], penalties[step]
        count, work = np.uint64(active.start_pass(work)), 0
        for position in range(count):
            node, loss, has_choice = active.nodes[position], 0.0, True
            if temperature:
                state = advance(state)
                loss = temperature * loss_scale[node] * exponential(state)
            if is_due(parts, active.margin[node], node, loss, penalty):
                if position + LOOKAHEAD < count:
                    prefetch_row(graph, active.nodes[position + LOOKAHEAD])
                move, moves, has_choice = choose_move(
                    graph, parts, rule, sums, links, active, node, loss, penalty
                )
                if moves:
                    parts.assign(node, move.target)
                    rule.update(sums, move)
                    work = activate_around(graph, parts.labels, active, move, work)
            work = active.keep(node, (temperature > 0) & has_choice, work)
    return work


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
