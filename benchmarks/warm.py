"""Loads graphcut's kernels into the fork server, which spares each measured process that time."""

import graphcut
from benchmarks import graphs
from benchmarks.measuring import WARM_UP_GRAPH

_graph = graphs.load(WARM_UP_GRAPH, whole=True)
graphcut.modularity(_graph, graphcut.communities(_graph).labels)
graphcut.ncut(_graph, graphcut.partition(_graph.to_scipy(), 8, min_size=1).labels)
graphcut.cut(_graph, graphcut.partition(_graph, 8, objective="cut").labels)
graphcut.spectrum(_graph, 8)
