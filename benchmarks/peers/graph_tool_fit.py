"""A script for graph-tool's own Python: `graph_tool_fit.py GRAPH.npz` prints its fit as JSON."""

import json
import sys
import time

import graph_tool.all as gt
import numpy as np

gt.openmp_set_num_threads(1)
gt.seed_rng(1)
np.random.seed(1)
# Its table of restricted partitions takes seconds to fill, once in a process.
gt.BlockState(gt.complete_graph(200)).entropy()

arrays = np.load(sys.argv[1])
graph = gt.Graph(int(arrays["n_nodes"]), directed=bool(arrays["directed"]))
graph.add_edge_list(arrays["edges"])
start = time.perf_counter()
state = gt.minimize_blockmodel_dl(graph)
seconds = time.perf_counter() - start
print(json.dumps({"seconds": seconds, "length": state.entropy(), "labels": state.b.a.tolist()}))
