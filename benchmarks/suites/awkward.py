"""The two engines on families that they were not made for."""

from collections.abc import Iterator

from benchmarks.families import SHAPES
from benchmarks.graphs import generated
from benchmarks.harness import MODULARITY, Settings, side_by_side
from benchmarks.peers.communities import PLM
from benchmarks.peers.partitioners import metis
from benchmarks.suites import community
from benchmarks.suites.balanced import BALANCED_CUT, EFFORTS, METIS

GRAPHS = generated("10k", "1m", families=SHAPES)


def communities(settings: Settings) -> Iterator[str]:
    cases, own = settings.cases(GRAPHS, whole=True), {"graphcut": community.ours}
    return side_by_side(settings, cases, own, PLM, MODULARITY)


def balanced_cuts(settings: Settings) -> Iterator[str]:
    cases = settings.cases(GRAPHS, [8], whole=True)
    return side_by_side(settings, cases, EFFORTS, metis(), BALANCED_CUT, METIS)
