"""One short file per method, composed from the layers below and listed in the registry.

A method is a function `f(graph, k, *, rng, <controls>) -> Solution`. Its signature says which
controls it honours; the verbs refuse any other. That holds for `k` too: `int` needs one,
`int | None` can do without, and a method that always finds the number itself has no `k`.
"""

from typing import NamedTuple

from graphcut._kernels.csr import Indices
from graphcut.results.details import NO_DETAILS, Details


class Solution(NamedTuple):
    """A method's answer: a part for each node, and what the user should know about it."""

    labels: Indices
    notes: tuple[str, ...] = ()
    details: Details = NO_DETAILS
