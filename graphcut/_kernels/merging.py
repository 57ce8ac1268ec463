"""Bring a ratio partition down to k parts, by always merging the two that gain most."""

import numpy as np

from graphcut._kernels.chance import advance, uniform
from graphcut._kernels.csr import CSR, Flags, Floats, Indices, Links, gather_links
from graphcut._kernels.heap import Heap
from graphcut._kernels.jit import inlined, lean_kernel

# Stands in for infinity where the order among such cases still matters.
_HUGE = 1e100
# A part that grew by less than this share keeps its place in line, or falls back if it has just had
# its turn. A hub would otherwise get a turn, and read all its edges, for each of its leaves.
_SLIGHT_GROWTH = 1 / 16


@inlined
def _ratio(cut: float, mass: float) -> float:
    return cut / mass if mass > 0 else 0.0


@lean_kernel
def merge_parts(
    graph: CSR,
    cut: Floats,
    mass: Floats,
    pinned: Flags,
    load: Floats,
    lower: float,
    upper: float,
    k: int,
    noise: float,
    seed: int,
    labels: Indices,
    ring: Indices,
    checked: Flags,
    heap: Heap,
    links: Links,
) -> None:
    """Start with every node a part, and merge until `k` remain. A part bears a member's number.

    Parts whose load is under `lower` go first, merges past `upper` come last, and two pinned parts
    never merge. A part waits in the heap under a hopeful guess at its gain, which is `checked` when
    its turn comes. `ring` links each part's members in a circle.
    """
    state, (link, linked) = np.uint64(seed), links
    for node in labels:
        heap.put(node, -2 * _ratio(cut[node], mass[node]) if load[node] >= lower else -_HUGE)
    while heap.size() > k:
        part = member = heap.pop()
        count = 0
        while True:
            count = gather_links(graph, member, labels, link, linked, count)
            member = ring[member]
            if member == part:
                break
        # The next in line is a partner too, so that a part without neighbours finds one.
        linked[count] = partner = heap.nodes[1]
        least, shared, own = np.inf, 0.0, _ratio(cut[part], mass[part])
        for slot in range(np.uint64(count + 1)):
            other = linked[slot]
            state = advance(state)
            merged = _ratio(cut[part] + cut[other] - 2 * link[other], mass[part] + mass[other])
            change, both = merged - own - _ratio(cut[other], mass[other]), load[part] + load[other]
            if not link[other]:
                change = max(change, -own) / 2
            change = change * (1 - noise * uniform(state)) if both <= upper else _HUGE * both
            if other != part and change < least and not (pinned[part] and pinned[other]):
                partner, least, shared = other, change, link[other]
            link[other] = 0
        overtaken = least > heap.lowest() and load[part] >= lower and not checked[part]
        if overtaken or least == np.inf:
            checked[part] = True
            heap.put(part, least)
            continue
        while labels[member] == part:
            labels[member] = partner
            member = ring[member]
        ring[part], ring[partner] = ring[partner], ring[part]
        cut[partner] += cut[part] - 2 * shared
        guess = -2 * _ratio(cut[partner], mass[part] + mass[partner])
        if mass[part] < _SLIGHT_GROWTH * mass[partner]:
            guess = max(guess / 2, heap.keys[heap.slot[partner]])
        elif mass[partner] < _SLIGHT_GROWTH * mass[part]:
            guess = max(guess, least) / 2
        mass[partner] += mass[part]
        load[partner] += load[part]
        pinned[partner] |= pinned[part]
        checked[partner] = False
        short = load[partner] < lower
        heap.put(partner, -_HUGE / (1 + load[partner]) if short else guess)
    heap.clear()
