"""Every kind of input to `Layers`."""

import os
from collections.abc import Iterable, Set
from dataclasses import fields
from typing import Any

from graphcut._runtime.instances import is_a, is_frame
from graphcut._runtime.progress import announce
from graphcut.errors import GraphcutError
from graphcut.graph.layers import Layers
from graphcut.io.read.graphs import full_path, library_edges
from graphcut.io.read.layered.building import build_layers
from graphcut.io.read.layered.sequences import sequence_edges
from graphcut.io.read.layered.split import Split
from graphcut.io.read.layered.windows import parse_window
from graphcut.io.read.options import ReadOptions


def read_slices(
    given: Any, /, *, time: str | int | None = None, window: Any = None, **reading: Any
) -> Layers:
    """Slices of time, from several graphs or from the edges of one input with their `time`.

    `window` is a number in the unit of the times, a duration, or `None` for a slice per time.
    `reading` are the keywords of `read_graph`.
    """
    return _read(given, Split("time", time, parse_window(window)), _options(reading, "slices"))


def read_layers(given: Any, /, *, layer: str | int | None = None, **reading: Any) -> Layers:
    """Layers, from several graphs, a file's relations, or edges that name their `layer`."""
    return _read(given, Split("layer", layer), _options(reading, "layers"))


def _options(reading: dict[str, Any], noun: str) -> ReadOptions:
    for name in sorted(reading.keys() - {field.name for field in fields(ReadOptions)}):
        raise GraphcutError(f"communities in {noun} take no keyword {name!r}; leave it out")
    return ReadOptions(**reading)


def _read(given: Any, split: Split, options: ReadOptions) -> Layers:
    """The readers of columns are imported only where needed, since they load polars."""
    if isinstance(given, str | os.PathLike):
        from graphcut.io.read.layered.columns import file_rows

        announce("reading")
        return build_layers(file_rows(os.fspath(given), split, options), options, full_path(given))
    if is_a(given, "dask.dataframe", "DataFrame"):
        raise GraphcutError(
            f"{split.noun}s are not read on Dask; pass frame.compute(), or the path of the file"
        )
    edges = library_edges(given, options)
    if edges is None and not is_frame(given):
        _require_graphs(given, split)
        return build_layers(sequence_edges(given, split, options), options)
    from graphcut.io.read.layered.columns import attribute_rows, frame_rows

    if not isinstance(options.nodes, str | os.PathLike):
        options.refuse("as_graph", "an object in Python", "encoding")
    if edges is None:
        return build_layers(frame_rows(given, split, options), options)
    return build_layers(attribute_rows(edges, "the graph", split, options), options)


def _require_graphs(given: Any, split: Split) -> None:
    is_one = len(getattr(given, "shape", ())) == 2 or type(given).__module__.startswith("networkx.")
    if is_one or not isinstance(given, Iterable) or isinstance(given, bytes | Set):
        raise GraphcutError(f"this {type(given).__name__} has no {split.noun}s; {split.way_out}")
