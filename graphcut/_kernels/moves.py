"""Move nodes to known targets, and find the boundary afterwards."""

import numpy as np

from graphcut._kernels.csr import CSR, Flags, Floats, Indices
from graphcut._kernels.jit import inlined, lean_kernel
from graphcut._kernels.parts import BoundedParts
from graphcut._kernels.rules import GainRule, Move, Sums


@inlined
def move_to(graph: CSR, labels: Indices, node: int, target: int) -> Move:
    source = labels[node]
    to_source = to_target = 0.0
    for edge in range(graph.indptr[node], graph.indptr[node + 1]):
        label = labels[graph.indices[edge]]
        to_source += graph.weights[edge] * (label == source)
        to_target += graph.weights[edge] * (label == target)
    return Move(node, source, target, to_source, to_target)


@inlined
def make_move(
    graph: CSR, parts: BoundedParts, rule: GainRule, sums: Sums, node: int, target: int
) -> float:
    """Move `node` to `target`, and return the gain."""
    move = move_to(graph, parts.labels, node, target)
    parts.assign(node, target)
    return rule.update(sums, move)


@lean_kernel
def adopt_better_patches(
    graph: CSR,
    parts: BoundedParts,
    rule: GainRule,
    sums: Sums,
    other: Indices,
    patch: Indices,
    former: Indices,
) -> None:
    """Take over the labels of `other` on each connected patch of differences where that pays.

    Patches share no edge, so this combines the best of both partitions. It uses up `other`.
    `patch` is a scratch queue. `former` holds a queued node's target, and its source once it moved.
    """
    labels = parts.labels
    for first in range(np.uint64(len(labels))):
        if labels[first] == other[first]:
            continue
        patch[0], former[0], other[first] = first, other[first], labels[first]
        head, tail = 0, 1
        gain = rise = 0.0
        emptied = False
        while head < tail:
            node, target = patch[head], former[head]
            former[head] = source = labels[node]
            head += 1
            for edge in range(graph.indptr[node], graph.indptr[node + 1]):
                neighbour = graph.indices[edge]
                if labels[neighbour] != other[neighbour]:
                    patch[tail], former[tail] = neighbour, other[neighbour]
                    other[neighbour] = labels[neighbour]
                    tail += 1
            rise += parts.overload_rise(source, node, -1) + parts.overload_rise(target, node, 1)
            emptied |= not parts.may_leave(node)
            gain += make_move(graph, parts, rule, sums, node, target)
            other[node] = target
        if emptied or rise > 0 or gain <= 0:
            for position in range(np.uint64(tail)):
                node = patch[position]
                make_move(graph, parts, rule, sums, node, former[position])
                other[node] = former[position]


@lean_kernel
def flag_changes(
    graph: CSR, labels: Indices, earlier: Indices, near: Flags, start: int, stop: int
) -> None:
    """Flag the nodes of a range that have left their `earlier` part, and their neighbours."""
    for node in range(np.uint64(start), np.uint64(stop)):
        if labels[node] != earlier[node]:
            earlier[node], near[node] = labels[node], True
            for edge in range(graph.indptr[node], graph.indptr[node + 1]):
                near[graph.indices[edge]] = True


@lean_kernel
def find_boundary(
    graph: CSR, labels: Indices, near: Flags, cut: Floats, boundary: Indices, start: int, stop: int
) -> int:
    """Narrow `near` down to the boundary in a range, list that, and return its length.

    The weight that leaves each part is added to `cut`.
    """
    count = 0
    for node in range(np.uint64(start), np.uint64(stop)):
        if near[node]:
            own, leaving = labels[node], 0.0
            for edge in range(graph.indptr[node], graph.indptr[node + 1]):
                leaving += graph.weights[edge] * (labels[graph.indices[edge]] != own)
            cut[own] += leaving
            near[node], boundary[count] = leaving != 0, node
            count += leaving != 0
    return count
