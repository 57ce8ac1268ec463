"""`graphcut segment`."""

from pathlib import Path
from typing import Any

import click

import graphcut
from graphcut.cli import options
from graphcut.cli.paths import INPUT_PATH, OUTPUT_PATH, check_paths
from graphcut.cli.printing import show_partition


def _check_png(context: click.Context, _: click.Parameter, path: str | None) -> str | None:
    if path is not None and Path(path).suffix.lower() != ".png":
        raise graphcut.GraphcutError(f"cannot draw to {path}; end its name with .png")
    return path


@click.command(
    "segment", epilog=options.examples("graphcut segment photo.png -k 6 -o segments.png")
)
@click.argument("file", type=INPUT_PATH)
@click.option("-k", type=int, help="The number of segments; chosen if left out.")
@click.option(
    "-o",
    "--output",
    type=OUTPUT_PATH,
    callback=_check_png,
    help="Write a .png file with each segment in its mean colour.",
)
@click.option(
    "--labels",
    type=OUTPUT_PATH,
    callback=options.format_check("labels"),
    help="Write the segment of each pixel, numbered row by row.",
)
@click.option("--sigma", type=float, help="The colour difference that makes an edge weak.")
@click.option("--radius", type=float, help="How far apart joined pixels may be.  [default: 1]")
@options.as_json
@options.seed
@options.threads
def command(
    file: str, k: int | None, output: str | None, labels: str | None, as_json: bool, **controls: Any
) -> None:
    """Cut the image in FILE into segments, by colour and position."""
    from graphcut.api.images import cut_pixels
    from graphcut.io.read.pixels import as_pixels
    from graphcut.io.write.segments import write_segments

    check_paths(click.get_current_context())
    pixels = as_pixels(file)
    result = cut_pixels(pixels, k, **options.given(controls))
    if output is not None:
        write_segments(pixels, result.labels, output)
    show_partition(result, as_json=as_json, output=labels)
