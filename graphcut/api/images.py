"""Segment an image by normalised cuts."""

import os
from time import perf_counter
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphcut._runtime.parallel import limit_threads
from graphcut._runtime.progress import notebook_progress
from graphcut._runtime.randomness import DEFAULT_SEED, Seed, resolve_seed
from graphcut.errors import require_integer
from graphcut.graph import Graph
from graphcut.io.read.pixels import as_pixels
from graphcut.points.pixels import join_pixels
from graphcut.points.segments import cut_segments
from graphcut.results.partition import Partition


@notebook_progress()
def segment(
    image: str | os.PathLike[str] | Any,
    k: int,
    *,
    sigma: float | None = None,
    radius: float = 1,
    seed: Seed = DEFAULT_SEED,
    threads: int | None = None,
) -> NDArray[np.int64]:
    """Cut an image into k segments of low Ncut (Shi and Malik 2000), and label each pixel.

    `image` is a path, a Pillow image, or an array of height × width, with or without channels.
    Pixels within `radius` are joined with the weight exp(−‖Δcolour‖² / 2σ²) / ‖Δposition‖², plus
    a little. `sigma` is in the image's own units; by default it follows the local contrast.

    >>> segment(np.repeat([[0, 0, 0, 9, 9]], 2, axis=0), 2)
    array([[0, 0, 0, 1, 1],
           [0, 0, 0, 1, 1]])
    """
    pixels = as_pixels(image)
    result = cut_pixels(pixels, k, sigma=sigma, radius=radius, seed=seed, threads=threads)
    return result.labels.reshape(pixels.shape[:2]).copy()


def cut_pixels(
    pixels: NDArray[Any],
    k: int,
    *,
    sigma: float | None = None,
    radius: float = 1,
    seed: Seed = DEFAULT_SEED,
    threads: int | None = None,
) -> Partition:
    """The partition of the pixel graph, whose nodes run row by row."""
    require_integer("k", k, 1)
    began, seed = perf_counter(), resolve_seed(seed)
    csr = join_pixels(pixels, sigma, radius)
    graph = Graph(csr, np.arange(csr.n_nodes))
    with limit_threads(threads):
        labels = cut_segments(csr, graph.require_parts(k), np.random.default_rng(seed))
    provenance: dict[str, Any] = {"method": "multilevel", "objective": "ncut", "seed": seed}
    return Partition.from_labels(graph, labels, **provenance, seconds=perf_counter() - began)
