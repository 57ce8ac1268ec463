"""The similarity graph of an image's pixels."""

from itertools import product

import numpy as np
from numpy.typing import NDArray

from graphcut._kernels.csr import CSR
from graphcut._kernels.lattice import fill_lattice, measure_contrasts
from graphcut._runtime import limits
from graphcut.errors import require_number

# Across the sharpest edge pixels keep this weight, so that long borders count and specks do not.
_FLOOR = 1e-3
_CONTRAST = 1.5


def pixel_graph(pixels: NDArray[np.float32], sigma: float | None, radius: float) -> CSR:
    height, width, _ = pixels.shape
    reach = int(min(require_number("radius", radius, 1), max(height, width)))
    limits.require_within(
        4 * reach**2 * height * width, 4 * limits.MAX_PIXELS, "pairs", "the radius"
    )
    span = range(-reach, reach + 1)
    steps = np.array([step for step in product(span, span) if 0 < np.hypot(*step) <= radius])
    arcs = int(np.maximum([height, width] - np.abs(steps), 0).prod(axis=1).sum())

    planes = np.zeros((len(steps) // 2, height, width))
    total = measure_contrasts(np.require(pixels, requirements=["C", "W"]), steps, planes)
    if sigma is None:
        sigma = _CONTRAST * total / max(arcs // 2, 1) or 1.0
    planes /= -2 * require_number("sigma", sigma, 1e-100) ** 2
    np.exp(planes, out=planes)
    planes += _FLOOR
    planes /= (steps[: len(planes)] ** 2).sum(axis=1)[:, None, None]
    arrays = np.zeros(height * width + 1, np.uint64), np.empty(arcs, np.uint32), np.empty(arcs)
    fill_lattice(planes, steps, *arrays)
    return CSR(*arrays, np.zeros(height * width))
