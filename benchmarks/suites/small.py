"""Graphs of 2,000 to 13,000 edges, where the fixed cost of a call counts."""

from collections.abc import Iterator

from benchmarks.graphs import HELD_OUT_SMALL, generated
from benchmarks.harness import MODULARITY, Settings, side_by_side
from benchmarks.peers.communities import PLM
from benchmarks.peers.partitioners import metis
from benchmarks.suites import balanced, community

GRAPHS = (*HELD_OUT_SMALL, *generated("5k"))


def small_graphs(settings: Settings) -> Iterator[str]:
    cases, own = settings.cases(GRAPHS, whole=True), {"communities": community.ours}
    yield from side_by_side(
        settings, cases, own, PLM, MODULARITY, {"NetworKit": PLM}, "Communities."
    )
    cases, quality = settings.cases(GRAPHS, balanced.KS, whole=True), balanced.BALANCED_CUT
    yield from side_by_side(
        settings, cases, balanced.EFFORTS, metis(), quality, balanced.METIS, "Balanced cuts."
    )
