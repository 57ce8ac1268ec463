"""The folders of the TU and OGB collections, which hold many graphs side by side."""

import re
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphcut._kernels.csr import Integers
from graphcut._runtime import limits
from graphcut._text.summary import counted
from graphcut.errors import GraphcutError
from graphcut.io.read.edges import Edges
from graphcut.io.read.formats.numbered import NumberRows, number_rows, require_count
from graphcut.io.read.formats.numpy_files import load_arrays
from graphcut.io.read.objects.networks import ColumnRecords
from graphcut.io.read.options import ReadOptions
from graphcut.io.read.tables.sources import Bundle, reading, unarchived
from graphcut.objectives import integers_if_whole

Values = dict[str, NDArray[Any]]


@dataclass
class _Folder:
    """The files whose names start alike."""

    bundle: Bundle
    prefix: str

    @classmethod
    def around(cls, bundle: Bundle, member: str) -> "_Folder":
        pattern = re.compile(rf"(.*){member}")
        prefixes = [found[1] for name in bundle.visible() if (found := pattern.fullmatch(name))]
        if len(prefixes) != 1:
            raise GraphcutError(
                f"{bundle.name} holds {counted(len(prefixes), 'data set')} of this format; name "
                "the folder or the archive of one"
            )
        return cls(bundle, prefixes[0])

    def find(self, name: str) -> str | None:
        members = self.prefix + name, f"{self.prefix}{name}.gz"
        return next(filter(self.bundle.members.__contains__, members), None)

    def rows(self, name: str, width: int) -> NumberRows:
        if (member := self.find(name)) is None:
            raise GraphcutError(f"{self.bundle.name} lacks {self.prefix}{name}; fetch it again")
        source = self.bundle.source(member)
        rows = number_rows(source, source.text().replace(b",", b" ")).filled()
        rows.refuse(rows.lengths() != width, f"should have {counted(width, 'number')}; fix it")
        return rows

    def integers(self, name: str, width: int = 1) -> Integers:
        rows = self.rows(name, width)
        values = rows.values[rows.firsts[:, None] + np.arange(width)]
        is_whole = (values == np.floor(values)) & (values >= 0) & (values < 2**53)
        rows.refuse(~is_whole.all(axis=1), "should be whole and not negative; fix that line")
        return np.asarray(values, np.int64)

    def values(self, count: int, **files: str) -> Values:
        """The files among these that have one number in a line, by the name of their attribute."""
        found = {}
        for attribute, name in files.items():
            member = self.find(name)
            if member and b"," not in self.bundle.source(member).data[:1000]:
                rows = self.rows(name, 1)
                require_count(rows.source, len(rows), count, "lines in its other files")
                found[attribute] = _narrowed(rows.values[rows.firsts])
        return found


def read_tu(bundle: Bundle, options: ReadOptions) -> Edges:
    """All graphs share one numbering of the nodes, from 1, and list each edge from both ends."""
    folder = _Folder.around(bundle, r"_graph_indicator\.txt(?:\.gz)?")
    graphs = folder.integers("_graph_indicator.txt")[:, 0]
    rows, count = folder.rows("_A.txt", 2), len(graphs)
    sources, targets = (rows.positions(rows.firsts + at, count) for at in (0, 1))
    edges = Edges(np.arange(1, count + 1), sources, targets, both_ways=True)
    files = {"node_label": "_node_labels.txt", "node_attribute": "_node_attributes.txt"}
    attributes = {"graph": graphs, **folder.values(count, **files)}
    numbers, places = np.unique(graphs, return_inverse=True)
    for name, values in folder.values(len(numbers), graph_label="_graph_labels.txt").items():
        attributes[name] = values[places]
    files = {"edge_label": "_edge_labels.txt", "edge_attribute": "_edge_attributes.txt"}
    edges.attributes = attributes
    return _finished(bundle, edges, folder.values(len(rows), **files), options)


def read_ogb(bundle: Bundle, options: ReadOptions) -> Edges:
    """Each graph numbers its own nodes from 0. Together, they count on from one to the next."""
    if any(re.search(r"triplet-type-list|edge_index_dict", name) for name in bundle.members):
        raise GraphcutError(
            f"{bundle.name} has several kinds of node; read one of its relations, as in "
            "raw/relations/NAME/edge.csv.gz, with --bipartite if that joins two kinds"
        )
    folder = _Folder.around(bundle, r"(?:num-node-list\.csv(?:\.gz)?|(?<![^/])data\.npz)")
    read = _ogb_arrays if folder.find("data.npz") else _ogb_tables
    ends, sizes, lengths, attributes, edge_values, labels = read(folder)
    if len(sizes) != len(lengths) or lengths.sum(dtype=float) != len(ends):
        raise GraphcutError(
            f"{bundle.name} declares {lengths.sum():,} edges in {counted(len(sizes), 'graph')}, "
            f"but has {len(ends):,}; it is cut short or damaged"
        )
    for row in np.flatnonzero(np.maximum(*ends.T) >= sizes.repeat(lengths))[:1]:
        raise GraphcutError(
            f"{bundle.name}, line {row + 1} of its edges: {ends[row].max()} is no node of that "
            "graph; it is damaged"
        )
    starts, count = sizes.cumsum() - sizes, int(sizes.sum())
    sources, targets = ((end + starts.repeat(lengths)).astype(np.uint32) for end in ends.T)
    edges = Edges(np.arange(count), sources, targets)
    attributes["graph"] = np.arange(1, len(sizes) + 1).repeat(sizes)
    attributes |= {name: values.repeat(sizes) for name, values in labels.items()}
    if len(sizes) > 1 and options.network is None:
        attributes["id"] = edges.names - starts.repeat(sizes)
    edges.attributes = attributes
    edges = _finished(bundle, edges, edge_values, options)
    return replace(edges, names=np.arange(len(edges.names)))


_OGB = tuple[Integers, Integers, Integers, Values, Values, Values]


def _ogb_tables(folder: _Folder) -> _OGB:
    ends = folder.integers("edge.csv", 2)
    sizes, lengths = (folder.integers(f"num-{kind}-list.csv")[:, 0] for kind in ("node", "edge"))
    files = {"node_label": "node-label.csv", "year": "node_year.csv", "species": "node_species.csv"}
    nodes = folder.values(_node_count(folder, sizes, ends), **files)
    edges = folder.values(len(ends), weight="edge_weight.csv", year="edge_year.csv")
    labels = folder.values(len(sizes), graph_label="graph-label.csv")
    return ends, sizes, lengths, nodes, edges, labels


def _ogb_arrays(folder: _Folder) -> _OGB:
    arrays: Values = {}
    for name in "data", "node-label", "graph-label":
        if member := folder.find(f"{name}.npz"):
            with reading(folder.bundle.name):
                opened = unarchived(folder.bundle.source(member))
            arrays |= load_arrays(opened, skip="_feat")
    ends, sizes, lengths = counts = [
        arrays.pop(name, np.empty(0)) for name in ("edge_index", "num_nodes_list", "num_edges_list")
    ]
    are_counts = all(at.dtype.kind in "iu" and at.min(initial=0) >= 0 for at in counts)
    if not are_counts or ends.shape[:-1] != (2,) or (sizes.ndim, lengths.ndim) != (1, 1):
        raise GraphcutError(
            f"{folder.bundle.name}: data.npz should hold edge_index, num_nodes_list and "
            "num_edges_list, all of whole numbers from 0; name that file itself to read it anyway"
        )
    ends, sizes, lengths = (at.astype(np.int64, copy=False) for at in (ends.T, sizes, lengths))
    kinds = {"node_": _node_count(folder, sizes, ends), "edge_": len(ends), "graph_": len(sizes)}
    nodes, edges, labels = (
        {
            name if name.endswith("_label") else name.removeprefix(kind): _narrowed(array.ravel())
            for name, array in arrays.items()
            if name.startswith(kind) and array.size == count and array.dtype.kind in "biuf"
        }
        for kind, count in kinds.items()
    )
    return ends, sizes, lengths, nodes, edges, labels


def _node_count(folder: _Folder, sizes: Integers, ends: Integers) -> int:
    count, limit = int(sizes.sum(dtype=float)), limits.max_declared_nodes(ends.size)
    limits.require_within(count, limit, "declared nodes for so few edges", folder.bundle.name)
    return count


def _narrowed(values: NDArray[Any]) -> NDArray[Any]:
    """Whole numbers as integers, and `None` for NaN."""
    is_known = np.isfinite(values)
    values = integers_if_whole(np.where(is_known, values, 0))
    return values if is_known.all() else np.where(is_known, values, np.array(None))


def _finished(bundle: Bundle, edges: Edges, values: Values, options: ReadOptions) -> Edges:
    """All graphs, or the one that `network` numbers, with the `values` of its edges."""
    graphs = edges.attributes["graph"]
    count = len(np.unique(graphs))
    if options.network is not None:
        number = str(options.network)
        keep = graphs == (int(number[:18]) if number.isdecimal() else -1)
        if not keep.any():
            raise GraphcutError(f"{bundle.name} has the networks 1 to {count:,}, and no {number!r}")
        rows, places = keep[edges.sources] & keep[edges.targets], keep.cumsum(dtype=np.uint32) - 1
        edges.sources, edges.targets = places[edges.sources[rows]], places[edges.targets[rows]]
        edges.names = edges.names[keep]
        edges.attributes = {name: at[keep] for name, at in edges.attributes.items()}
        values = {name: at[rows] for name, at in values.items()}
        edges.notes.append(f"read network {number} of {count:,}")
    elif count > 1:
        edges.notes.append(f"read {count:,} graphs as one; network (--network) picks one of them")
    if options.weight in values:
        weights = values[str(options.weight)]
        edges.weights, edges.weight_name = np.array(weights, float), options.weight
        edges.notes.append(f"weights from {options.weight!r}")
    elif options.weight not in ("weight", None):
        found = ", ".join(map(repr, values)) or "none"
        raise GraphcutError(f"{bundle.name}: no edge has {options.weight!r}; they have: {found}")
    if values.keys() - {"weight"}:
        edges.records = ColumnRecords(values)
    return edges
