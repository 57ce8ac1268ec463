"""NetworkX's functions with the graphcut backend and without, conversion included."""

from collections.abc import Iterator
from functools import partial

import networkx as nx

from benchmarks.harness import CUT, MODULARITY, Settings, side_by_side
from benchmarks.measuring import Case

GRAPHS = "astro-ph", "wing", "delaunay_n15", "ego-facebook", "lfr-100k"
FUNCTIONS = {
    "louvain_communities": MODULARITY,
    "kernighan_lin_bisection": CUT,
    "asyn_lpa_communities": MODULARITY,
    "fast_label_propagation_communities": MODULARITY,
    "label_propagation_communities": MODULARITY,
}


def call(name: str, backend: str, case: Case):
    function, network = getattr(nx.community, name), case.graph.to_networkx()
    seed = {} if name == "label_propagation_communities" else {"seed": 0}
    return lambda: list(function(network, backend=backend, **seed))


def backend(settings: Settings) -> Iterator[str]:
    for name, quality in FUNCTIONS.items():
        ours, peers = ({side: partial(call, name, side)} for side in ("graphcut", "networkx"))
        cases = settings.cases(GRAPHS)
        yield from side_by_side(settings, cases, ours, peers, quality, title=f"`{name}`.")
