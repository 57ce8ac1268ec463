"""Refuse a similarity graph that is past the limit, before the time and memory are spent."""

import numpy as np
from scipy.special import kl_div

from graphcut.errors import GraphcutError
from graphcut.points.neighbours import Space

MAX_PAIRS = 100_000_000

# Chernoff's bound puts the chance of a wrong verdict below exp(−these). A wrong refusal must never
# happen, whereas a wrong pass only leaves the refusal to the exact count.
_EVIDENCE_TO_REFUSE, _EVIDENCE_TO_PASS = 100, 5
_SAMPLES_PER_POINT = 40
_BATCH_ENTRIES = 2**17


def require_few_pairs(count: float, remedy: str) -> None:
    """`count` is the number of neighbours, over all points."""
    if count > MAX_PAIRS:
        raise GraphcutError(f"the graph is past the limit of {MAX_PAIRS:,} neighbours; {remedy}")


def refuse_wide_radius(space: Space, radius: float) -> None:
    """Draw random pairs, for a while, until it is plain whether too many lie within `radius`."""
    n, rng = len(space), np.random.default_rng(0)
    if (pairs := n * (n - 1)) <= MAX_PAIRS:
        return
    batch, hits = _BATCH_ENTRIES * n // max(space.rows.size, n) + 100, 0
    for drawn in range(batch, _SAMPLES_PER_POINT * n + batch, batch):
        first = rng.integers(n, size=batch)
        second = (first + rng.integers(1, n, batch)) % n
        # A pair that only rounding may bring within the radius does not count.
        hits += int(np.count_nonzero(space.between(first, second) < radius * (1 - 1e-6)))
        allowed = drawn * MAX_PAIRS / pairs
        if kl_div(hits, allowed) > (_EVIDENCE_TO_REFUSE if hits > allowed else _EVIDENCE_TO_PASS):
            each = hits / drawn * (n - 1)
            require_few_pairs(each * n, f"lower epsilon, which gives each point about {each:,.0f}")
            return
