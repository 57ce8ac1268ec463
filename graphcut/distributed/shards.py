"""Find the shards of an edge list, agree on their columns, and read each on a worker."""

import glob
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from graphcut.distributed.tasks import fetch, task
from graphcut.errors import GraphcutError
from graphcut.inputs import quirks
from graphcut.inputs.end_columns import choose_ends
from graphcut.inputs.files import shard_table
from graphcut.inputs.formats.adjacency import is_matrix
from graphcut.inputs.options import ReadOptions
from graphcut.inputs.tables import Table, open_sources
from graphcut.inputs.tables.reading import (
    conformed,
    frame_table,
    joined,
    parquet_rows,
    refuse_for_parquet,
)
from graphcut.inputs.tables.sources import data_names, files_in, reading, shard_notes
from graphcut.inputs.weight_column import choose_weight

# A larger Parquet file is read in pieces.
PIECE_ROWS = 2_000_000
_SAMPLED_SHARDS, _SAMPLE_ROWS = 16, 200_000


class Shard(NamedTuple):
    """A file, some `rows` of a Parquet file, or the partition `frame` of a Dask data frame."""

    name: str
    rows: range | None = None
    frame: Any = None
    alone: bool = False  # only a whole edge list can begin with its size

    def table(self, options: ReadOptions) -> Table:
        if self.frame is not None:
            return frame_table(self.frame, self.name)
        if self.rows is None:
            table = shard_table(open_sources(self.name, options.encoding), options)
            return quirks.without_size_line(table) if self.alone else table
        refuse_for_parquet(self.name, options)
        start, stop = self.rows.start, self.rows.stop
        with reading(self.name, pl.exceptions.PolarsError, pl.exceptions.PanicException):
            piece = pl.scan_parquet(self.name, glob=False)[start:stop].collect()
        places = [(f"{self.name}, row", range(start + 1, stop + 1))]
        return replace(frame_table(piece, self.name), places=list(places), decimal=options.decimal)


class Columns(NamedTuple):
    """Every shard has the columns of the `first`. The ends and weight were chosen on a `sample`.

    Both tables are kept without their rows.
    """

    options: ReadOptions
    first: Table
    sample: Table
    ends: tuple[str, str]
    weight: str | None

    def read(self, shard: Shard) -> Table:
        """The shard's rows, under the agreed names."""
        table = _tidied(conformed(shard.table(self.options), self.first), self.options)
        if self.weight and self.weight not in table.frame:  # no dict in this shard had a weight
            table.frame = table.frame.with_columns(pl.lit(1).alias(self.weight))
        if table.separator is not None and table.has_header:
            quirks.refuse_second_header(table, self.ends)
        return table


def find_shards(path: str) -> tuple[list[Shard], list[str]]:
    """The shards at a file, a folder or a glob pattern, and notes on what was chosen."""
    if path == "-":
        raise GraphcutError("workers cannot read standard input; save the edges to files first")
    place = Path(path).expanduser().absolute()
    with reading(path):
        if place.is_file():
            return [piece._replace(alone=True) for piece in _pieces(place)], []
        files = files_in(place) if place.is_dir() else _matches(place)
        chosen, passed = data_names(files)
        chosen = [name for name in chosen if files[name].stat().st_size]
    if not chosen:
        raise GraphcutError(f"found no data files at {path}; name a file, a folder or a pattern")
    return [piece for name in chosen for piece in _pieces(files[name])], shard_notes(chosen, passed)


def agree_on_columns(shards: list[Shard], options: ReadOptions) -> Columns:
    """Choose the ends and the weight as for one file, from the first rows of some shards."""
    spread = shards[:: len(shards) // _SAMPLED_SHARDS + 1]
    heads = fetch([task(_head, shard, options, _SAMPLE_ROWS // len(spread)) for shard in spread])
    first = replace(heads[0], frame=heads[0].frame.clear(), places=[])
    sample = _tidied(joined(heads), options)
    if not (options.format or options.source or options.target) and is_matrix(sample):
        raise sample.error("this is a matrix, but Dask reads only edge lists")
    ends = choose_ends(sample, options)
    weight = choose_weight(sample, ends, options)
    return Columns(options, first, replace(sample, frame=sample.frame.clear()), ends, weight)


def _matches(pattern: Path) -> dict[str, Path]:
    """The files that match, and those in folders that do, by their paths below a common folder."""
    found = [Path(match) for match in glob.glob(str(pattern), recursive=True)]  # noqa: PTH207
    files = [
        f for match in found for f in (files_in(match).values() if match.is_dir() else [match])
    ]
    root = next(folder for folder in pattern.parents if folder.is_dir())
    return {str(file.relative_to(root)): file for file in files}


def _pieces(file: Path) -> list[Shard]:
    if file.suffix.lower() != ".parquet":
        return [Shard(str(file))]
    rows = range(parquet_rows(file, str(file)))
    return [Shard(str(file), rows[at : at + PIECE_ROWS]) for at in rows[::PIECE_ROWS] or [0]]


def _head(shard: Shard, options: ReadOptions, rows: int) -> Table:
    table = shard.table(options)
    return replace(table, frame=table.frame[:rows].clone())


def _tidied(table: Table, options: ReadOptions) -> Table:
    return table if table.separator is None else quirks.tidied(table, options)
