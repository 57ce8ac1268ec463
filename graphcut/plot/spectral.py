"""What the Laplacian's first eigenvectors show. All three pictures are of the largest component."""

from typing import NamedTuple

import numpy as np
from matplotlib.axes import Axes

from graphcut._kernels.csr import Flags, Floats
from graphcut._runtime.randomness import DEFAULT_SEED
from graphcut.api.spectra import Spectrum
from graphcut.errors import GraphcutError, require_integer
from graphcut.evaluation.validation.subjects import Parts, Source, partition_of
from graphcut.graph import Graph
from graphcut.graph.traversal import components
from graphcut.io.read import as_graph
from graphcut.labels.parts import PartsLike
from graphcut.methods.fiedler import Piece, sweep_costs
from graphcut.plot import style
from graphcut.results.partition import Partition
from graphcut.spectral import ROUGH, node_masses, smallest_eigenpairs

_MAX_POINTS = 20_000


class LowEigenpairs(NamedTuple):
    """The lowest eigenpairs of L_rw on the largest component, whose nodes `keep` marks."""

    core: Graph
    keep: Flags
    values: Floats
    vectors: Floats

    @classmethod
    def of(cls, source: Source, count: int) -> "LowEigenpairs":
        graph = source.graph if isinstance(source, Partition) else as_graph(source)
        graph.require_unsigned("a Laplacian")
        component = components(graph.csr)[0]
        keep = component == np.bincount(component, minlength=1).argmax()
        if (size := int(keep.sum())) < 3:
            raise GraphcutError("this picture needs a graph with 3 or more connected nodes")
        core, rng = (
            graph if keep.all() else graph.subgraph(keep),
            np.random.default_rng(DEFAULT_SEED),
        )
        mass = node_masses(core.csr, True)
        pairs = smallest_eigenpairs(
            core.csr, min(count, size), mass, rng, ROUGH._replace(span=False)
        )
        return cls(core, keep, pairs.values, pairs.vectors / np.sqrt(mass))

    def title(self, text: str) -> str:
        return text if self.keep.all() else f"{text} (largest component)"


def spectrum(source: "Source | Spectrum", k: int | None = None, *, ax: Axes | None = None) -> Axes:
    """Draw the smallest eigenvalues of the normalised Laplacian, and their widest gap.

    A wide gap after the n-th speaks for n well-separated parts.

    Args:
        source: A graph or a `Partition`, of which the largest component is taken, or a result of
            `graphcut.spectrum`.
        k: How many eigenvalues. The default is 16, or all in a result of `graphcut.spectrum`.
        ax: The matplotlib axes to draw on. By default they are those of a new figure.

    Returns:
        The axes.

    Examples:
        >>> import graphcut, networkx as nx
        >>> from matplotlib.figure import Figure
        >>> ax = graphcut.plot.spectrum(nx.karate_club_graph(), ax=Figure().subplots())
        >>> ax.get_title("left")
        'Spectrum'

    References:
        - von Luxburg (2007). A tutorial on spectral clustering.
    """
    count = None if k is None else require_integer("k", k, 2)
    if isinstance(source, Spectrum):
        if count and count > (held := len(source.values)):
            raise GraphcutError(f"this spectrum has only {held} values; lower k, or pass the graph")
        return draw_spectrum(source.values[:count], "Spectrum", ax)
    eigenpairs = LowEigenpairs.of(source, count or 16)
    return draw_spectrum(eigenpairs.values, eigenpairs.title("Spectrum"), ax)


def embedding(
    source: Source, parts: Parts = None, *, ax: Axes | None = None, like: PartsLike | None = None
) -> Axes:
    """Draw the nodes at their entries in the second and third eigenvectors, coloured by part.

    The eigenvectors are those of the random walk's Laplacian on the largest component.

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
        >>> ax = graphcut.plot.embedding(nx.karate_club_graph(), ax=Figure().subplots())
        >>> ax.get_title("left")
        'Embedding'

    References:
        - Belkin and Niyogi (2003). Laplacian eigenmaps for dimensionality reduction and data
          representation.
    """
    result = partition_of(source, parts)
    return draw_embedding(LowEigenpairs.of(result, 3), result, ax, like)


def sweep(source: Source, *, ax: Axes | None = None) -> Axes:
    """Draw the Ncut of each split along the Fiedler vector. A valley near 0 is a good cut.

    Args:
        source: A graph or a `Partition`, of which the largest component is taken.
        ax: The matplotlib axes to draw on. By default they are those of a new figure.

    Returns:
        The axes.

    Examples:
        >>> import graphcut, networkx as nx
        >>> from matplotlib.figure import Figure
        >>> ax = graphcut.plot.sweep(nx.karate_club_graph(), ax=Figure().subplots())
        >>> ax.get_title("left")
        'Fiedler sweep'

    References:
        - Shi and Malik (2000). Normalized cuts and image segmentation.
    """
    return draw_sweep(LowEigenpairs.of(source, 2), ax)


def draw_spectrum(values: Floats, title: str, ax: Axes | None) -> Axes:
    ax = style.axes(ax, title, "number", "eigenvalue")
    ax.plot(np.arange(1, len(values) + 1), values, "o", color=style.ACCENT)
    ax.locator_params("x", integer=True)
    if len(values) > 1:
        k = 1 + int(np.diff(values).argmax())
        ax.axhspan(values[k - 1], values[k], color=style.ACCENT, alpha=0.12, linewidth=0)
        ax.legend(ax.patches[-1:], [f"widest gap: after {k}"], loc="lower right", frameon=False)
    return ax


def draw_embedding(
    eigenpairs: LowEigenpairs, result: Partition, ax: Axes | None, like: PartsLike | None = None
) -> Axes:
    shown = style.shuffled(eigenpairs.core.n_nodes, _MAX_POINTS)
    points, labels = eigenpairs.vectors[1:3, shown], result.labels[eigenpairs.keep][shown]
    # In social graphs a few loosely attached nodes lie so far out that the rest would be a dot.
    bulk = np.quantile(np.abs(points), 0.75, axis=1, keepdims=True)
    squeeze = bool(bulk.all() and (np.abs(points) > 8 * bulk).any())
    names = [f"eigenvector {number}{', asinh scale' * squeeze}" for number in (2, 3)]
    ax = style.axes(ax, eigenpairs.title("Embedding"), *names)
    size, colours = np.clip(6000 / len(shown), 3, 40), style.part_colours(result, like)[labels]
    x, y = np.arcsinh(points / bulk) if squeeze else points
    ax.scatter(x, y, size, colours, linewidths=0, rasterized=len(shown) > style.VECTOR_ITEMS)
    ax.set(xticks=[], yticks=[])
    return ax


def draw_sweep(eigenpairs: LowEigenpairs, ax: Axes | None) -> Axes:
    ax = style.axes(ax, eigenpairs.title("Fiedler sweep"), "nodes on one side", "Ncut")
    n, order = eigenpairs.core.n_nodes, np.argsort(eigenpairs.vectors[1], kind="stable")
    whole = Piece.whole(eigenpairs.core.csr, "ncut")
    costs = sweep_costs(whole, order, np.argsort(order).astype(np.uint32))
    best = int(costs.argmin())
    ax.plot(np.arange(1, n), costs, color=style.ACCENT)
    text = f"lowest: {costs[best]:.3g}, at {best + 1:,} and {n - best - 1:,} nodes"
    ax.plot(best + 1, costs[best], "o", color=style.INK, label=text, clip_on=False)
    ax.set_ylim(0, 1.2 * min(costs.max(), 4 * np.median(costs)) or 1)
    ax.locator_params("x", nbins=5, integer=True)
    ax.legend(loc="upper center", edgecolor="none")
    return ax
