"""Loops over nodes that may each be in several groups."""

import math

import numpy as np
from numpy.typing import NDArray

from graphcut._kernels.connectivity import find_root
from graphcut._kernels.csr import CSR, Flags, Floats, Indices, Integers
from graphcut._kernels.jit import inlined, kernel, lean_kernel

# A row of memberships ends at this mark, which its last entry always holds.
END = np.uint32(2**32 - 1)
MAX_DEPTH = 64


@inlined
def _divergence(share: float, chance: float) -> float:
    """Kullback and Leibler's, but negative where the `share` falls short of `chance`."""
    share, chance = min(share, 1 - 1e-12), min(max(chance, 1e-300), 1 - 1e-12)
    nats = share * math.log(share / chance) + (1 - share) * math.log((1 - share) / (1 - chance))
    return nats if share >= chance else -nats


@inlined
def _is_in_any(groups: NDArray[np.uint32], node: int, flags: Flags) -> bool:
    slot = 0
    while groups[node, slot] != END and not flags[groups[node, slot]]:
        slot += 1
    return bool(groups[node, slot] != END)


@kernel
def choose_groups(
    graph: CSR,
    degrees: Floats,
    groups: NDArray[np.uint32],
    chances: Floats,
    enough: Floats,
    least: Floats,
    least_share: float,
    chosen: NDArray[np.uint32],
    rows: tuple[int, int],
) -> None:
    """Each node in this range of `rows` picks, one by one, the groups that explain its edges.

    An edge is explained once the node has joined one of the neighbour's `groups`. `chances` has
    each group's share of the volume. A further group must save the nats that naming it costs,
    or else hold `enough` of the node's weight, since a node in all groups beats chance in none.
    It must also hold its `least` weight, and the `least_share` of what the first group holds.
    A node that has `chosen` already is left as it is.
    """
    k = len(chances)
    link, count = np.zeros(k), np.zeros(k, np.uint32)
    linked, is_joined = np.empty(k, np.uint32), np.zeros(k, np.bool_)
    for node in range(rows[0], rows[1]):
        if chosen[node, 0] != END:
            continue
        n_joined, first_link = 0, 0.0
        while n_joined < chosen.shape[1] - 1:
            n_linked, total, squares = 0, 0.0, 0.0
            for edge in range(graph.indptr[node], graph.indptr[node + 1]):
                other, weight = graph.indices[edge], graph.weights[edge] / degrees[node]
                if weight == 0 or (n_joined and _is_in_any(groups, other, is_joined)):
                    continue
                total, squares = total + weight, squares + weight * weight
                for slot in range(groups.shape[1]):
                    group = groups[other, slot]
                    if group == END:
                        break
                    if not count[group]:
                        linked[n_linked] = group
                        n_linked += 1
                    link[group] += weight
                    count[group] += 1
            best, best_link, best_evidence = END, 0.0, -np.inf
            for slot in range(n_linked):
                group = linked[slot]
                if n_joined:
                    needed = max(least_share * first_link, least[group] / degrees[node])
                    is_tied = count[group] > 1 and link[group] >= needed
                else:
                    is_own = group == groups[node, 0]
                    is_tied = count[group] > 1 or 2 * link[group] >= total or is_own
                if is_tied:
                    n_edges = total * total / squares  # as many as uneven weights are worth (Kish)
                    evidence = n_edges * _divergence(link[group] / total, chances[group])
                    pays = evidence > math.log(k) or link[group] * degrees[node] >= enough[group]
                    if evidence > best_evidence and (pays or not n_joined):
                        best, best_link, best_evidence = group, link[group], evidence
                link[group], count[group] = 0.0, 0
            if best == END:
                break
            chosen[node, n_joined], is_joined[best] = best, True
            n_joined, first_link = n_joined + 1, max(first_link, best_link)
        for slot in range(n_joined):
            is_joined[chosen[node, slot]] = False


@lean_kernel
def connect_memberships(
    graph: CSR, offsets: Integers, groups: Indices, place: Integers, firsts: Indices
) -> None:
    """Turn `firsts` from each membership's number into the first in its connected piece of a group.

    `place` is scratch with a −1 for each group.
    """
    for node in range(len(offsets) - 1):
        for entry in range(offsets[node], offsets[node + 1]):
            place[groups[entry]] = entry
        for edge in range(graph.indptr[node], graph.indptr[node + 1]):
            other = graph.indices[edge]
            if other < node and graph.weights[edge] > 0:
                for theirs in range(offsets[other], offsets[other + 1]):
                    own = place[groups[theirs]]
                    if own >= offsets[node]:
                        first = find_root(firsts, np.uint32(own))
                        second = find_root(firsts, np.uint32(theirs))
                        firsts[max(first, second)] = min(first, second)
    for entry in range(len(firsts)):
        firsts[entry] = firsts[firsts[entry]]


@lean_kernel
def weigh_memberships(
    graph: CSR, offsets: Integers, groups: Indices, place: Integers, inner: Floats
) -> None:
    """Add to `inner` the weight from each membership's node to the others in its group.

    `place` is scratch with a −1 for each group.
    """
    for node in range(len(offsets) - 1):
        for entry in range(offsets[node], offsets[node + 1]):
            place[groups[entry]] = entry
        for edge in range(graph.indptr[node], graph.indptr[node + 1]):
            other = graph.indices[edge]
            for theirs in range(offsets[other], offsets[other + 1]):
                if place[groups[theirs]] >= offsets[node]:
                    inner[place[groups[theirs]]] += graph.weights[edge]


@inlined
def _shared_steps(groups: Integers, steps: Integers, at: int, end: int, to: int, stop: int) -> int:
    """The sum of the steps of the groups that two sorted runs have in common."""
    total = 0
    while at < end and to < stop:
        first, second = groups[at], groups[to]
        total += steps[first] * (first == second)
        at, to = at + (first <= second), to + (second <= first)
    return total


@kernel
def count_pairs(
    starts: Integers,
    groups: Integers,
    ends: Integers,
    copies: Integers,
    steps: Integers,
    terms: NDArray[np.int64],
) -> None:
    """Expand Σ x^(the sum of the `steps`, ±1, of the groups that two nodes share) over all pairs.

    Rows of sorted `groups` begin at `starts`. For each entry, `ends` has its row's end, and
    `copies` the number of nodes with that row. A pair's product of powers telescopes into
    1 + Σ_g (x^step − 1) · (the product over the groups after g), so a set of rows is counted
    from its subsets in each group. `terms[d, e]` gets the factor of (x − 1)^d · x^(e − middle).
    """
    size_of, place = np.zeros(len(steps), np.intp), np.zeros(len(steps), np.intp)
    met = np.empty(len(steps), np.intp)
    # A row of a set is the entry before its remaining groups. Each row begins with a spare entry.
    stack = [(starts, 0, terms.shape[1] // 2, 1)]
    while stack:
        rows, depth, power, sign = stack.pop()
        n_rows, n_met, n_nodes, subsets = len(rows), 0, 0, 0.0
        for row in rows:
            n_nodes += copies[row]
            subsets += min(2.0 ** min(ends[row] - row - 1, 62), n_rows)
            for group in groups[row + 1 : ends[row]]:
                if not size_of[group]:
                    met[n_met] = group
                    n_met += 1
                size_of[group] += 1
        n_entries, pairs_below = 0, 0
        for group in met[:n_met]:
            place[group] = n_entries
            n_entries += size_of[group]
            pairs_below += size_of[group] ** 2
        # Few rows that share many groups have fewer pairs than subsets.
        if depth + 1 == MAX_DEPTH or min(4 * subsets, 2.0 * pairs_below) >= n_rows**2:
            for at, row in enumerate(rows):
                for other in rows[: at + 1]:
                    shift = _shared_steps(groups, steps, row + 1, ends[row], other + 1, ends[other])
                    pairs = copies[row] * (copies[other] - (row == other))
                    terms[depth, power + shift] += sign * (pairs // 2 if row == other else pairs)
        else:
            terms[depth, power] += sign * (n_nodes * (n_nodes - 1) // 2)
            below = np.empty(n_entries, np.intp)
            for row in rows:
                for entry in range(row + 1, ends[row]):
                    below[place[groups[entry]]] = entry
                    place[groups[entry]] += 1
            for group in met[:n_met]:  # 1/x − 1 = −(x − 1)/x
                members, step = below[place[group] - size_of[group] : place[group]], steps[group]
                stack.append((members, depth + 1, power + min(step, 0), sign * step))
        for group in met[:n_met]:
            size_of[group] = 0
