"""The adjacency matrix, ordered by part."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba

from graphcut.evaluation.validation.subjects import Parts, Source, partition_of
from graphcut.graph import SIDE
from graphcut.graph.adjacency import edge_sources
from graphcut.labels.parts import PartsLike
from graphcut.plot import style

_PIXELS = 400
_CAVEAT = "Parts that a method found make blocks in a random graph too."
_ARCS = "An arc runs from its row to its column."
_KINDS = "In each part, the first kind of node comes before the second."


def adjacency(
    source: Source, parts: Parts = None, *, ax: Axes | None = None, like: PartsLike | None = None
) -> Axes:
    """Draw the adjacency matrix, ordered by part and then by degree, with a bar for each part.

    Edges within and between parts have the same ink. Negative weights are red.

    Args:
        source: A `Partition`, a graph with its `parts`, or a graph alone for its communities.
        parts: The graph's parts, in any form that `score` takes, or the number of parts to find.
        ax: The matplotlib axes to draw on. By default they are those of a new figure.
        like: A partition whose colours the matching parts take.

    Returns:
        The axes.

    Examples:
        >>> import graphcut, networkx as nx
        >>> from matplotlib.figure import Figure
        >>> ax = graphcut.plot.adjacency(nx.karate_club_graph(), ax=Figure().subplots())
        >>> ax.get_title("left")
        'Adjacency matrix, ordered by part'
    """
    result = partition_of(source, parts)
    ax = style.axes(ax, "Adjacency matrix, ordered by part")
    graph, n = result.graph, result.graph.n_nodes
    csr, sides = graph.arcs or graph.csr, graph.attributes[SIDE] if graph.bipartite else np.zeros(n)
    pixels, pixel = min(n, _PIXELS), np.empty(n, np.intp)
    pixel[np.lexsort((-graph.degrees, sides, result.labels))] = np.arange(n) * pixels // n
    cells = pixel[edge_sources(csr)] * pixels + pixel[csr.indices]
    weight = np.bincount(cells, csr.weights, pixels**2).reshape(pixels, pixels)
    # Some pixels hold one node more than others, which would show as a lattice.
    ink = abs(weight) / np.outer(*[np.bincount(pixel)] * 2)
    # In a sparse picture every edge must show; in a full one only the differences can.
    faintest = 0.6 * (ink == 0).mean() ** 4
    full = np.quantile(ink[ink > 0], 0.95) if ink.any() else 1
    image = np.where(weight[..., None] < 0, to_rgba(style.NEGATIVE), to_rgba(style.INK))
    image[..., 3] = np.where(ink > 0, np.clip(ink / full, faintest, 1), 0)
    ax.imshow(image, extent=(0, n, n, 0), interpolation="nearest")

    shown = np.flatnonzero(result.sizes * _PIXELS >= n)
    colours, stops = style.part_colours(result, like)[shown], np.cumsum(result.sizes)[shown]
    spans = np.column_stack([stops - result.sizes[shown], stops])
    boxes = np.dstack([spans[:, [0, 1, 1, 0, 0]], spans[:, [0, 0, 1, 1, 0]]])
    bars = np.dstack([np.full(spans.shape, -0.02 * n), spans])
    for lines, width in (boxes, 0.6), (bars, 5):
        marks = LineCollection(list(lines), colors=colours, linewidths=width, clip_on=False)
        ax.add_collection(marks, autolim=False)
    ax.set(xlim=(0, n), ylim=(n, 0), xticks=[], yticks=[])
    ax.spines[:].set(visible=True, color=style.MUTED, linewidth=0.6, zorder=0)
    style.caption(ax, _CAVEAT, _ARCS * graph.directed, _KINDS * graph.bipartite)
    return ax
