"""The balanced cut that keeps a dense core in one part, and leaves the periphery to the others.

Where few nodes hold most of the edges, that can halve the cut. Coarsening hides it, since it merges
each node of the periphery with its hub.
"""

import numpy as np

from graphcut.graph.adjacency import quotients
from graphcut.multilevel.balancing import fill_empty_parts
from graphcut.multilevel.context import Context
from graphcut.multilevel.level import Parts, best_of

# Refinement can take about this factor off the cut of a crude start.
_PROMISING = 1.2
_SAMPLE = 1000  # nodes


def or_core_apart(found: Parts, context: Context) -> Parts:
    """The better of a plain cut that was `found`, and of one that keeps the core together."""
    level, bounds = found.level, found.level.bounds
    weights, core = level.edges.node_cut, int(bounds.upper.argmax())
    hope, total = _PROMISING * found.cut.sum() / 2, level.load.sum()
    core_load = min(bounds.upper[core], total - bounds.lower.sum() + bounds.lower[core])
    # Where this cut pays, most edges of the periphery are cut. A sample estimates them.
    sample = slice(None, None, level.n_nodes // _SAMPLE + 1)
    lowest = np.sort(quotients(weights[sample], level.load[sample]))
    periphery = lowest[: int(len(lowest) * (1 - core_load / total)) + 1].mean() * (
        total - core_load
    )
    if level.pins is not None or periphery / 2 >= hope:
        return found
    order = np.argsort(-quotients(weights, level.load), kind="stable")
    parts = np.argsort(np.arange(bounds.k) != core, kind="stable")
    shares = bounds.upper[parts[1:]] / bounds.upper[parts[1:]].sum()
    ends = core_load + (total - core_load) * np.append(0, shares[:-1]).cumsum()
    labels = np.empty(level.n_nodes, np.uint32)
    labels[order] = parts[ends.searchsorted(level.load[order].cumsum())]
    fill_empty_parts(level, labels, bounds.k)
    start = Parts(level, labels, bounds.k)
    if start.cut.sum() / 2 >= hope:
        return found
    return best_of([found, context.preset.refine(start, context)])
