"""A segmented image as a PNG file."""

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from graphcut.io.write.files import PathLike, written_whole


def write_segments(pixels: NDArray[np.float32], labels: NDArray[np.int64], path: PathLike) -> None:
    """Paint each segment in its mean colour, changed a little where two would share one."""
    height, width, channels = pixels.shape
    sums = np.column_stack([np.bincount(labels, at) for at in pixels.reshape(-1, channels).T])
    means = sums / np.bincount(labels)[:, None]
    if pixels.min() < 0 or not 1 < pixels.max() <= 255:  # more than eight bits deep
        means = 255 * (means - pixels.min()) / (np.ptp(pixels) or 1)
    codes: dict[int, None] = {}
    for colour in np.broadcast_to(np.rint(means), (len(means), 3)).astype(np.uint8):
        code, change = int.from_bytes(colour.tobytes()), 0
        while code ^ change in codes:
            change += 1
        codes[code ^ change] = None
    palette = (np.array(list(codes))[:, None] >> [16, 8, 0]).astype(np.uint8)
    with written_whole(path) as stream:
        Image.fromarray(palette[labels].reshape(height, width, 3)).save(stream, "PNG")
