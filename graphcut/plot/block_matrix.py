"""The matrix of edges between blocks."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LogNorm
from matplotlib.ticker import NullFormatter

from graphcut._text.summary import length_text, readable
from graphcut.evaluation.validation.subjects import Parts, Source, partition_of
from graphcut.labels.parts import PartsLike
from graphcut.objectives.block_model import block_matrix
from graphcut.plot import style

_MOST_BLOCKS, _MOST_NUMBERED, _MOST_WRITTEN = 400, 30, 12
_RANGE = 100  # the shades span at least this factor, so that a slight difference looks slight


def blocks(
    source: Source, parts: Parts = None, *, ax: Axes | None = None, like: PartsLike | None = None
) -> Axes:
    """Draw the matrix between blocks, with a cell for each two, shaded by the edges per node pair.

    Communities darken the diagonal, a core its row and column, and two sides the cells between
    them. With up to 12 blocks each cell states its edges. Of over 400, the largest are shown.

    Args:
        source: A `Partition`, a graph with its `parts`, or a graph alone for its block model.
        parts: The graph's parts, in any form that `score` takes, or the number of blocks to find.
        ax: The matplotlib axes to draw on. By default they are those of a new figure.
        like: A partition whose colours the matching parts take.

    Returns:
        The axes.

    Examples:
        >>> import graphcut, networkx as nx
        >>> from matplotlib.figure import Figure
        >>> ax = graphcut.plot.blocks(nx.barbell_graph(10, 0), ax=Figure().subplots())
        >>> ax.get_title("left")
        'Edges between blocks'
    """
    result = partition_of(source, parts, default_method="block-model")
    graph = result.graph
    graph.require_unsigned("the matrix between blocks", in_arcs=True)
    shown = np.sort(np.argsort(-result.sizes, kind="stable")[:_MOST_BLOCKS])
    edges, sizes = (
        block_matrix(graph, result.labels)[shown][:, shown].toarray(),
        result.sizes[shown],
    )
    pairs = np.outer(sizes, sizes).astype(float)
    np.fill_diagonal(pairs, np.maximum(sizes * (sizes - 1) / (1 if graph.directed else 2), 1))
    density = np.ma.masked_equal(edges / pairs, 0)
    highest, lowest = (density.max(), density.min()) if edges.any() else (1, 1)
    norm = LogNorm(min(lowest / 2, highest / _RANGE), highest)

    ax = style.axes(ax, "Edges between blocks")
    image = ax.imshow(density, "Greys", norm, interpolation="nearest")
    bar = ax.figure.colorbar(image, ax=ax, shrink=0.7, label="edges per pair of nodes")
    bar.ax.yaxis.set(major_formatter="{x:g}", minor_formatter=NullFormatter())
    places = np.arange(len(shown))
    margin = np.full(len(shown), -0.5 - 0.015 * len(shown))
    colours = style.part_colours(result, like)[shown].tolist()
    ax.vlines(margin, places - 0.5, places + 0.5, colours, linewidths=5, clip_on=False)
    ticks = places if len(shown) <= _MOST_NUMBERED else places[:0]
    numbers, edge = result.numbers[shown][ticks], len(shown) - 0.5
    ax.set_xticks(ticks, map(str, numbers))
    ax.set_yticks(ticks, [f"{n} ({size:,})" for n, size in zip(numbers, sizes, strict=False)])
    ax.tick_params(length=0, labelsize=7, labeltop=True, labelbottom=False)
    ax.tick_params("y", pad=12)
    ax.set(xlim=(-0.5, edge), ylim=(edge, -0.5), ylabel="block (nodes)")
    ax.set_title(ax.get_title("left"), loc="left", fontsize=11, y=1, pad=16)
    ax.spines[:].set(visible=True, color=style.MUTED, linewidth=0.6)
    for row, column in np.argwhere(edges) if len(shown) <= _MOST_WRITTEN else ():
        ink = "white" if norm(density[row, column]) > 0.6 else style.INK
        text = readable(float(edges[row, column]))
        ax.text(column, row, text, ha="center", va="center", fontsize=7, color=ink)
    style.caption(
        ax,
        f"Description length: {length_text(result.length_figures())}.",
        "An arc runs from its row to its column." * graph.directed,
        f"These are the {len(shown)} largest of {result.k:,} blocks." * (len(shown) < result.k),
    )
    return ax
