"""How well groups that may overlap agree with known ones."""

from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphcut._kernels.overlaps import MAX_DEPTH, count_pairs
from graphcut._runtime.randomness import DEFAULT_SEED

if TYPE_CHECKING:
    from scipy.sparse import csr_array

_SMALLEST_GROUP = 3


class CoverAgreement(NamedTuple):
    """How well groups match known ones, where either may overlap. A perfect match scores 1.

    Only the nodes in a known group are judged. The found groups are cut down to those, and then
    need three nodes, or as many as the smallest known group has.

    Attributes:
        onmi: McDaid's overlapping NMI: the mutual information of each group with its best match,
            over the larger of the two sides' entropies.
        omega: The omega index: the share of the pairs of nodes that share equally many groups on
            both sides, adjusted so that chance scores about 0. Between partitions it is the ARI.
        f1: The mean F1 of each group with its best match, averaged over the two sides.
        labeled: The number of nodes in a known group.
        unlabeled: The number of the others.

    Examples:
        >>> import graphcut, networkx as nx
        >>> truth = [{0, 1, 2, 3}, {3, 4, 5}]
        >>> p = graphcut.score(nx.path_graph(6), [0, 0, 0, 1, 1, 1], truth=truth)
        >>> round(p.agreement.onmi, 3), round(p.agreement.f1, 3)
        (0.73, 0.929)

    References:
        - McDaid, Greene and Hurley (2011). Normalized mutual information to evaluate overlapping
          community finding algorithms.
        - Collins and Dent (1988). Omega: a general formulation of the Rand index of cluster
          recovery suitable for non-disjoint solutions.
    """

    onmi: float
    omega: float
    f1: float
    labeled: int
    unlabeled: int


def cover_agreement(found: "csr_array", truth: "csr_array") -> CoverAgreement:
    """Each has a row per node, with a 1 in the column of each of its groups."""
    covered, n_nodes = np.flatnonzero(np.diff(truth.indptr)), truth.shape[0]
    found, truth = found[covered], truth[covered]
    smallest = min(_SMALLEST_GROUP, truth.sum(axis=0).min())
    found = found[:, np.flatnonzero(found.sum(axis=0) >= smallest)]
    onmi = f1 = 0.0
    if found.shape[1]:
        sizes, shared = (found.sum(axis=0), truth.sum(axis=0)), (found.T @ truth).tocsr()
        onmi, f1 = _overlapping_nmi(shared, *sizes, len(covered)), _best_match_f1(shared, *sizes)
    return CoverAgreement(onmi, _omega(found, truth), f1, len(covered), n_nodes - len(covered))


def _best_scores(scores: NDArray[Any], groups: NDArray[Any], count: int) -> NDArray[Any]:
    best = np.zeros(count)
    np.maximum.at(best, groups, scores)
    return best


def _best_match_f1(shared: "csr_array", first: NDArray[Any], second: NDArray[Any]) -> float:
    cells = shared.tocoo()
    f1 = 2 * cells.data / (first[cells.row] + second[cells.col])
    sides = (cells.row, len(first)), (cells.col, len(second))
    return float(np.mean([_best_scores(f1, *side).mean() for side in sides]))


def _overlapping_nmi(
    shared: "csr_array", first: NDArray[Any], second: NDArray[Any], n: int
) -> float:
    from scipy.special import entr

    def entropy(*counts: NDArray[Any]) -> Any:
        return sum(entr(count / n) for count in counts)

    # Groups without a common node can match too, but only if they hold half of the nodes.
    cells = shared.tocoo()
    rows, columns, both = [cells.row], [cells.col], [cells.data]
    for chosen_rows, chosen_columns in (4 * first >= n, second > 0), (first > 0, 4 * second >= n):
        block = np.flatnonzero(chosen_rows), np.flatnonzero(chosen_columns)
        rows.append(block[0].repeat(len(block[1])))
        columns.append(np.tile(block[1], len(block[0])))
        both.append(shared[block[0]][:, block[1]].toarray().ravel())
    row, column, inside = map(np.concatenate, (rows, columns, both))
    alike = entropy(inside, n - first[row] - second[column] + inside)
    unlike = entropy(first[row] - inside, second[column] - inside)
    own, other = entropy(first, n - first), entropy(second, n - second)
    information = np.where(alike >= unlike, own[row] + other[column] - alike - unlike, 0)
    sides = (row, len(first)), (column, len(second))
    mutual = sum(_best_scores(information, *side).sum() for side in sides) / 2
    return min(float(mutual / larger), 1.0) if (larger := max(own.sum(), other.sum())) else 1.0


def _omega(found: "csr_array", truth: "csr_array") -> float:
    from scipy.sparse import hstack

    n_found, n_true = found.shape[1], truth.shape[1]
    first, second = (_pairs_by_shared(at, np.ones(at.shape[1], np.intp)) for at in (found, truth))
    steps = np.repeat([1, -1], [n_found, n_true])
    agreeing = _pairs_by_shared(hstack([found, truth], format="csr"), steps).get(0, 0)
    pairs = sum(first.values())
    chance = sum(count * second.get(shared, 0) for shared, count in first.items())
    return (agreeing * pairs - chance) / (pairs**2 - chance) if chance < pairs**2 else 1.0


def _pairs_by_shared(members: "csr_array", steps: NDArray[np.intp]) -> dict[int, int]:
    """How many pairs of nodes have each sum of the `steps` of the groups that they share."""
    keys = np.random.default_rng(DEFAULT_SEED).integers(2**63, size=len(steps))
    _, distinct, copies = np.unique(members @ keys, return_index=True, return_counts=True)
    order = members.sum(axis=0).argsort()  # small groups first, since they divide the nodes best
    rows = members[distinct][:, order].sorted_indices()
    lengths, offsets = np.diff(rows.indptr) + 1, rows.indptr.astype(np.intp)
    groups = np.insert(rows.indices.astype(np.intp), offsets[:-1], 0)
    offsets += np.arange(len(offsets))
    reach = int(lengths.max())
    terms = np.zeros((MAX_DEPTH, 2 * reach + 1), np.int64)
    ends, copies = offsets[1:].repeat(lengths), copies.repeat(lengths)
    count_pairs(offsets[:-1], groups, ends, copies, steps[order], terms)
    counts = np.zeros(terms.shape[1], np.int64)
    for term in terms[::-1]:  # Horner's rule in x − 1. Overflows cancel.
        counts = np.roll(counts, 1) - counts + term
    return {power - reach: count for power, count in enumerate(counts.tolist()) if count}
