"""An image file, a Pillow image or an array, as height × width × channels."""

import os
from io import BytesIO
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image, ImageOps, UnidentifiedImageError

from graphcut._runtime import limits
from graphcut.errors import GraphcutError, require_integer
from graphcut.io.read.tables.sources import open_sources, reading

_MAX_CHANNELS = 4
_FORMATS = ("PNG", "JPEG", "GIF", "BMP", "TIFF", "WEBP", "PPM")


def as_pixels(image: Any, channel_axis: int | None = None) -> NDArray[np.float32]:
    if isinstance(image, str | os.PathLike):
        image = _read(os.fspath(image))
    if isinstance(image, Image.Image):
        image = _opaque(image)
    pixels = np.asarray(image)
    if pixels.ndim not in (2, 3) or not pixels.size or pixels.dtype.kind not in "biuf":
        raise GraphcutError(
            "an image is a path, or an array of numbers of height × width, with or without "
            f"channels; this one has the shape {pixels.shape} and the type {pixels.dtype}"
        )
    pixels = _with_channels_last(pixels, channel_axis)
    limits.require_within(
        pixels.shape[0] * pixels.shape[1], limits.MAX_PIXELS, "pixels", "the image"
    )
    if not np.abs(pixels).max() < 1e15:
        raise GraphcutError("the image has NaN, infinite or huge values; replace them")
    return pixels.astype(np.float32, copy=False)


def _with_channels_last(pixels: NDArray[Any], axis: int | None) -> NDArray[Any]:
    if axis is None:
        if pixels.ndim == 3 and pixels.shape[2] > _MAX_CHANNELS:
            raise GraphcutError(
                f"an array of the shape {pixels.shape} may be a volume, and segment takes only "
                "flat images; pass one slice, or say which axis holds the channels, as with "
                "channel_axis=-1 or channel_axis=0"
            )
        return np.atleast_3d(pixels)
    if pixels.ndim != 3 or require_integer("channel_axis", axis, -3) > 2:
        raise GraphcutError(f"an array of the shape {pixels.shape} has no channel_axis {axis}")
    return np.moveaxis(pixels, axis, -1)


def _read(path: str) -> Image.Image:
    source, *others = open_sources(path)
    if others:
        raise GraphcutError(f"{path} holds several files; name one image")
    with reading(source.name, Image.DecompressionBombError, SyntaxError):
        try:
            image = Image.open(BytesIO(source.data), formats=_FORMATS)
        except UnidentifiedImageError:
            raise source.error(f"it is no image; save it as one of {', '.join(_FORMATS)}") from None
        limits.require_within(image.width * image.height, limits.MAX_PIXELS, "pixels", source.name)
        return ImageOps.exif_transpose(image)


def _opaque(image: Image.Image) -> Image.Image:
    """Grey or RGB, as it looks on white."""
    if image.has_transparency_data:
        image = Image.alpha_composite(Image.new("RGBA", image.size, "white"), image.convert("RGBA"))
    return image if image.mode in ("L", "F") or image.mode[0] == "I" else image.convert("RGB")
