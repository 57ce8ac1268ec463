"""Find the shards of an edge list, agree on their columns, and read each on a worker."""

import glob
from dataclasses import replace
from pathlib import Path
from typing import Any, NamedTuple

import polars as pl

from graphcut.distributed.tasks import fetch, fold, task
from graphcut.errors import GraphcutError
from graphcut.io.read.edge_tables.cells import unpacked
from graphcut.io.read.edge_tables.frames import (
    direction_column,
    refuse_second_header,
    with_both_arcs,
)
from graphcut.io.read.edge_tables.margins import without_margins, without_size_line
from graphcut.io.read.edge_tables.readings import Reading, choose_reading
from graphcut.io.read.edge_tables.shapes import shape_of
from graphcut.io.read.files import shard_table
from graphcut.io.read.options import ReadOptions
from graphcut.io.read.tables import Table, open_sources
from graphcut.io.read.tables.reading import (
    concatenated,
    conformed,
    frame_table,
    parquet_rows,
    refuse_for_parquet,
)
from graphcut.io.read.tables.samples import sampled
from graphcut.io.read.tables.sources import data_names, files_in, reading, shard_notes

# A larger Parquet file is read in pieces.
PIECE_ROWS = 2_000_000


class Shard(NamedTuple):
    """A file, some `rows` of a Parquet file, or the partition `frame` of a Dask data frame."""

    name: str
    rows: range | None = None
    frame: Any = None
    alone: bool = False  # only a whole edge list can begin with its size

    def table(self, options: ReadOptions) -> Table:
        if self.frame is not None:
            return without_margins(frame_table(self.frame, self.name))
        if self.rows is None:
            table = shard_table(open_sources(self.name, options.encoding), options)
            return without_size_line(table) if self.alone else table
        refuse_for_parquet(self.name, options)
        start, stop = self.rows.start, self.rows.stop
        with reading(self.name, pl.exceptions.PolarsError, pl.exceptions.PanicException):
            piece = pl.scan_parquet(self.name, glob=False)[start:stop].collect()
        places = [(f"{self.name}, row", range(start + 1, stop + 1))]
        table = replace(frame_table(piece, self.name), places=list(places), is_file=True)
        return without_margins(replace(table, decimal=options.decimal))


class Columns(NamedTuple):
    """Every shard has the columns of the `first`. The `reading` was chosen on a sample.

    Both tables are kept without their rows.
    """

    options: ReadOptions
    first: Table
    reading: Reading
    marks: str | None  # the column that says which rows are arcs

    def read(self, shard: Shard) -> Table:
        """The shard's rows, under the agreed names."""
        sample, ends, weight, _ = self.reading
        table = unpacked(conformed(shard.table(self.options), self.first), self.options)
        if sample.has_header and not self.first.has_header:  # only the sample has shown it
            table = table.with_header() if table.name == self.first.name else table
            table.frame.columns = sample.frame.columns
        if weight and weight not in table.frame:  # no dict in this shard had a weight
            table.frame = table.frame.with_columns(pl.lit(1).alias(weight))
        refuse_second_header(table, ends)
        keeps_arcs = self.marks and self.options.directed is not False
        return with_both_arcs(table, ends, str(self.marks)) if keeps_arcs else table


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
    """Choose the reading on the very sample that one file of all these rows would give."""
    (sample,) = fetch([task(_sample, shards[0], options)])
    first = replace(sample, frame=sample.frame.clear(), places=[])
    if shards[1:] and not _speaks_for_all(sample):
        sample = fold(_merged, [task(_sample, shard, options) for shard in shards])
    if options.leaves_shape_open and shape_of(sample, options) != "edgelist":
        raise sample.error("this is a matrix or an adjacency list, but Dask reads only edge lists")
    reading = choose_reading(unpacked(sample, options), options)
    bare = replace(reading.table, frame=reading.table.frame.clear())
    return Columns(options, first, reading._replace(table=bare), direction_column(reading.table))


def _speaks_for_all(table: Table) -> bool:
    """Whether these columns have one reading whatever they hold, which saves a pass."""
    names = [name.lower() for name in table.frame.columns if name != "weight"]
    is_numbered = not table.has_header and len(names) == 2 and table.frame.dtypes[0].is_integer()
    return len(table.frame) > 0 and (is_numbered or names in (["source", "target"], ["src", "dst"]))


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


def _sample(shard: Shard, options: ReadOptions) -> Table:
    return _merged([shard.table(options)])


def _merged(samples: list[Table]) -> Table:
    """The sampled rows; the first, for a question to show; and some that share their cells."""
    table = concatenated(samples)
    kept = sampled(table.frame)
    if not kept.all():
        kept[:6] = True
        texts = table.frame.select(pl.col(pl.String))
        for column in texts if table.separator and not table.has_header else ():
            kept[column.is_in(texts.row(0)).arg_true()[:6].to_numpy()] = True
    return replace(table, frame=table.frame.filter(kept))
