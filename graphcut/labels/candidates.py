"""A number of groups that was considered."""

from typing import NamedTuple

RUNNERS_UP = 3  # how many are listed after the chosen one


class Candidate(NamedTuple):
    """A number of groups, and how much speaks for it. More is better."""

    k: int
    evidence: float

    def __repr__(self) -> str:
        return f"Candidate(k={self.k}, evidence={self.evidence:.3g})"


class Probe(NamedTuple):
    """The communities at one resolution. One community has the `planted_length` 0."""

    resolution: float
    k: int
    planted_length: float
