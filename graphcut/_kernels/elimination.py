"""Gaussian elimination on a graph, which replaces each clique of fill by a few random edges.

Kyng and Sachdeva (2016), with sampling after Gao, Kyng and Spielman (2023). It only ever adds
positive numbers, so weights of any range keep their digits.
"""

from typing import NamedTuple

import numpy as np

from graphcut._kernels.csr import Floats, Indices, Offsets
from graphcut._kernels.jit import inlined, kernel
from graphcut._kernels.lanes import load, store
from graphcut._kernels.products import ONE, Matrix

NONE = 2**32 - 1
GOLDEN_STEP = (5**0.5 - 1) / 2  # spreads one random draw evenly over the spokes of a star
_SMALL_STAR = 16  # in larger stars a second sample would mostly add work

Node = np.uint32


class Multigraph(NamedTuple):
    """Linked lists of half-edges. Halves 2e and 2e + 1 form edge e, which weight 0 deletes."""

    head: Indices
    degree: Indices  # NONE once the node is eliminated
    ground: Floats  # the diagonal's excess over the weighted degree
    following: Indices
    target: Indices
    weight: Floats


class Star(NamedTuple):
    """Scratch for the node that is being eliminated. A spoke is its edge to one neighbour."""

    slot_of: Indices  # by neighbour; NONE between uses
    ends: Indices
    weights: Floats
    tails: Floats  # the sums of the weights from each spoke upwards
    samples: int  # the most edges that replace each spoke


class Factor(NamedTuple):
    """Columns of a unit triangular factor, in the order of elimination."""

    nodes: Indices
    pivots: Floats
    indptr: Offsets
    indices: Indices
    shares: Floats  # each spoke's weight over the pivot


@inlined
def add_edge(graph: Multigraph, edge: int, first: Node, second: Node, weight: float) -> int:
    """Put an edge in the free place `edge`, and return the next free place."""
    graph.weight[edge] = weight
    for half, node, other in (2 * edge, first, second), (2 * edge + 1, second, first):
        graph.following[half], graph.target[half] = graph.head[node], other
        graph.head[node] = half
        graph.degree[node] += 1
    return edge + 1


@kernel
def link_edges(matrix: Matrix, root: Floats, graph: Multigraph) -> int:
    """Fill `graph` with the edges of diag(root)·matrix·diag(root), and return their number."""
    edges = 0
    for row in range(len(root)):
        for slot in range(matrix.indptr[row], matrix.indptr[row + 1]):
            neighbour = matrix.indices[slot]
            if neighbour > row:
                weight = root[row] * matrix.entries[slot] * root[neighbour]
                edges = add_edge(graph, edges, np.uint32(row), neighbour, weight)
    return edges


@kernel
def compact_edges(graph: Multigraph, edges: int) -> int:
    """Link the edges that remain anew, from the front of their arrays. Returns their number."""
    for node in range(len(graph.head)):
        if graph.degree[node] != NONE:
            graph.head[node], graph.degree[node] = NONE, 0
    kept = 0
    for edge in range(edges):
        if graph.weight[edge] > 0:
            first, second = graph.target[2 * edge], graph.target[2 * edge + 1]
            kept = add_edge(graph, kept, first, second, graph.weight[edge])
    return kept


@inlined
def take_star(graph: Multigraph, node: Node, star: Star) -> int:
    """Move the node's edges into `star`, parallel ones merged. Returns the number of spokes."""
    count = 0
    half = graph.head[node]
    while half != NONE:
        weight = graph.weight[half >> 1]
        if weight > 0:
            neighbour = graph.target[half]
            if star.slot_of[neighbour] == NONE:
                star.slot_of[neighbour] = count
                star.ends[count], star.weights[count] = neighbour, 0
                count += 1
            star.weights[star.slot_of[neighbour]] += weight
            graph.weight[half >> 1] = 0
            graph.degree[neighbour] -= 1
        half = graph.following[half]
    for spoke in range(count):
        star.slot_of[star.ends[spoke]] = NONE
    return count


@inlined
def sort_star(star: Star, count: int) -> None:
    """Shell sort, lightest spoke first. Nearly all stars are small."""
    ends, weights, gap = star.ends, star.weights, count
    while gap > 1:
        gap = gap // 5 | 1
        for listed in range(gap, count):
            end, weight, slot = ends[listed], weights[listed], listed
            while slot >= gap and weights[slot - gap] > weight:
                ends[slot], weights[slot] = ends[slot - gap], weights[slot - gap]
                slot -= gap
            ends[slot], weights[slot] = end, weight


@inlined
def add_fill(
    graph: Multigraph, edges: int, star: Star, count: int, pivot: float, draw: float
) -> int:
    """Join each spoke to a few heavier ones, such that the mean result is the exact clique."""
    ends, weights, tails = star.ends, star.weights, star.tails
    samples = star.samples if count <= _SMALL_STAR else 1
    tails[count] = 0
    for spoke in range(count - 1, -1, -1):
        tails[spoke] = tails[spoke + 1] + weights[spoke]
        heavier, share = count - 1 - spoke, weights[spoke] / pivot
        draw = (draw + GOLDEN_STEP) % 1
        for sample in range(min(samples, heavier)):
            if heavier <= samples:
                other = spoke + 1 + sample
                weight = weights[other]
            else:
                other, beyond, weight = spoke + 1, count, tails[spoke + 1] / samples
                while beyond - other > 1:
                    middle = (other + beyond) // 2
                    reaches = tails[middle] >= (sample + draw) * weight
                    other, beyond = (middle, beyond) if reaches else (other, middle)
            edges = add_edge(graph, edges, ends[spoke], ends[other], share * weight)
    return edges


@kernel
def eliminate(
    graph: Multigraph,
    edges: int,
    nodes: Indices,
    max_degree: int,
    draws: Floats,
    star: Star,
    factor: Factor,
) -> tuple[int, int]:
    """Eliminate those `nodes` that still have at most `max_degree` edges.

    Returns how many they were, and the new number of `edges` ever added.
    """
    done = 0
    for node in nodes:
        if graph.degree[node] > max_degree:
            continue
        count = take_star(graph, node, star)
        sort_star(star, count)
        pivot = graph.ground[node]
        for spoke in range(count):
            pivot += star.weights[spoke]
        front = np.int64(factor.indptr[done])
        for spoke in range(count):
            neighbour, share = star.ends[spoke], star.weights[spoke] / pivot
            factor.indices[front + spoke], factor.shares[front + spoke] = neighbour, share
            graph.ground[neighbour] += share * graph.ground[node]
        edges = add_fill(graph, edges, star, count, pivot, draws[done])
        graph.degree[node] = NONE
        factor.nodes[done], factor.pivots[done] = node, pivot
        done += 1
        factor.indptr[done] = front + count
    return done, edges


@kernel
def solve_factored(
    factor: Factor, root: Floats, centring: float, source: Floats, panel: Floats, energies: Floats
) -> None:
    """Write B⁻¹r to `panel` for each vector r in `source`, and add rᵀB⁻¹r to the line `energies`.

    A `centring` of 1 / ‖root‖² takes the null vector `root` out of the result.
    """
    nodes, pivots, indptr, indices, shares = factor
    for row in range(len(root)):
        store(panel, row, root[row] * load(source, row))
    for step in range(len(root)):
        own = load(panel, nodes[step])
        for slot in range(indptr[step], indptr[step + 1]):
            later = indices[slot]
            store(panel, later, load(panel, later) + shares[slot] * own)
    energy = load(energies, 0)
    mean = 0.0 * energy
    for step in range(len(root) - 1, -1, -1):
        node = nodes[step]
        own = load(panel, node)
        total = 1 / pivots[step] * own
        energy = energy + total * own
        # Entries go in pairs, last first: the first is the one that was computed most recently.
        first, slot = indptr[step], indptr[step + 1]
        while slot > first + ONE:
            slot -= ONE + ONE
            second = shares[slot + ONE] * load(panel, indices[slot + ONE])
            total = total + (second + shares[slot] * load(panel, indices[slot]))
        if slot > first:
            total = total + shares[first] * load(panel, indices[first])
        store(panel, node, total)
        mean = mean + centring * root[node] ** 2 * total
    store(energies, 0, energy)
    for row in range(len(root)):
        store(panel, row, root[row] * (load(panel, row) - mean))
