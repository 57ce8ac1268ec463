"""Segment an image by normalised cuts."""

import os
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphcut._runtime.randomness import DEFAULT_SEED, Seed
from graphcut._text.summary import Caveat
from graphcut.api.run import start_run
from graphcut.errors import require_integer
from graphcut.graph import Graph
from graphcut.io.read.pixels import as_pixels
from graphcut.methods import Solution
from graphcut.points.pixels import pixel_graph
from graphcut.points.segments import count_segments, cut_segments
from graphcut.results.partition import Partition


def segment(
    image: str | os.PathLike[str] | Any,
    k: int | None = None,
    *,
    sigma: float | None = None,
    radius: float = 1,
    channel_axis: int | None = None,
    seed: Seed = DEFAULT_SEED,
    threads: int | None = None,
) -> NDArray[np.int64]:
    """Cut an image into k segments of low Ncut, and label each pixel.

    Pixels within `radius` are joined with the weight exp(−‖Δcolour‖² / 2σ²) / ‖Δposition‖², plus a
    little.

    Args:
        image: A path, a Pillow image, or an array of height × width, with up to four channels.
        k: The number of segments. By default it is chosen, and may be 1.
        sigma: The colour difference that makes an edge weak, in the image's own units. By default
            it follows the local contrast.
        radius: How far apart joined pixels may be.
        channel_axis: The axis of an array that holds its channels, however many. By default it is
            the last, and more than four are an error, since they may be the slices of a volume.
        seed: The seed of all random choices. `None` draws a fresh one.
        threads: A cap on the threads, which never changes the result.

    Returns:
        An array of height × width. The segments are numbered by falling size.

    Examples:
        >>> import graphcut, numpy as np
        >>> graphcut.segment(np.repeat([[0, 0, 0, 9, 9]], 2, axis=0))
        array([[0, 0, 0, 1, 1],
               [0, 0, 0, 1, 1]])

    References:
        - Shi and Malik (2000). Normalized cuts and image segmentation.
    """
    pixels = as_pixels(image, channel_axis)
    result = cut_pixels(pixels, k, sigma=sigma, radius=radius, seed=seed, threads=threads)
    return result.labels.reshape(pixels.shape[:2]).copy()


def cut_pixels(
    pixels: NDArray[Any],
    k: int | None = None,
    *,
    sigma: float | None = None,
    radius: float = 1,
    seed: Seed = DEFAULT_SEED,
    threads: int | None = None,
) -> Partition:
    """The partition of the pixel graph, whose nodes run row by row."""
    if k is not None:
        require_integer("k", k, 1)

    def convert() -> Graph:
        return Graph(csr := pixel_graph(pixels, sigma, radius), np.arange(csr.n_nodes))

    shared: dict[str, Any] = {"objective": "ncut", "truth": None, "seed": seed, "threads": threads}
    with start_run("cluster", convert, method="multilevel", **shared) as run:
        graph, notes = run.graph, []
        if k is None:
            colours = pixels.reshape(graph.n_nodes, -1)
            k = count_segments(graph.csr, colours, np.random.default_rng(run.seed))
            notes.append(Caveat(f"k was not given, and was chosen as {k}"))
        labels = cut_segments(graph.csr, graph.require_parts(k), np.random.default_rng(run.seed))
        return run.result(Solution(labels, tuple(notes)), k, {})
