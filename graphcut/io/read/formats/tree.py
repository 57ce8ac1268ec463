"""An XML or GML file as a tree in flat arrays, read a level at a time."""

import re
from collections import defaultdict
from collections.abc import Callable
from html.entities import html5
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphcut._kernels import trees
from graphcut._kernels.csr import Indices
from graphcut._kernels.spans import copy_spans, new_lexicon, number_spans
from graphcut._runtime import limits
from graphcut.errors import GraphcutError
from graphcut.io.read.formats.records import Description, number_ids
from graphcut.io.read.tables import Source

# Turns texts, each followed by a NUL, into values.
Decoder = Callable[[bytes], list[Any]]

DOCUMENT = np.zeros(1, np.uint32)
_NOTHING = np.empty(0, np.uint32)
_REFERENCE = re.compile(r"&(?:#x0*([0-9a-fA-F]{1,6})|#0*([0-9]{1,7})|(\w{1,32}));")
_PROBLEMS = {
    trees.CUT_SHORT: "it ends before all that it opens is closed; it is cut short, or no {}",
    trees.OUT_OF_PLACE: "{1!r} is out of place in {0}; fix that line",
    trees.WRONG_END_TAG: "an end tag does not match the tag that is open; fix the {}",
    trees.ENTITY: "it declares {} entities, which are never expanded; remove them",
    trees.TOO_DEEP: f"it is past the limit of {limits.MAX_NESTING} levels; check the file",
    trees.TOO_MANY_NAMES: f"it is past the limit of {limits.MAX_NAMES:,} names; check the file",
}


class Children(NamedTuple):
    """Some entries, and the row of each one's owner."""

    rows: Indices = _NOTHING
    entries: Indices = _NOTHING


Fields = defaultdict[str, Children]


class Tree:
    """Elements are known by their tag, and attributes by their name after an @."""

    def __init__(self, source: Source, language: str, decode: Decoder) -> None:
        self.source, self.decode, self.text = source, decode, source.text()
        self._letters = np.frombuffer(self.text, np.uint8)
        scan = trees.scan_xml if language == "XML" else trees.scan_gml
        size = len(self.text)
        for room in size // 8 + 1000, size:  # memory that is never touched is free
            tape = trees.Tape(*np.zeros((2, room), np.uint32), *np.empty((2, room), np.intp))
            lexicon = new_lexicon(min(room, limits.MAX_NAMES))
            ending, at, count = scan(self._letters, tape, lexicon, limits.MAX_NESTING)
            if ending != trees.FULL:
                break
        if ending != trees.DONE:
            problem = _PROBLEMS[trees.CUT_SHORT if at == size - 1 else ending]
            shown = self.text[at : at + 20].decode(errors="ignore").partition("\n")[0]
            raise source.error(problem.format(language, shown), self.text.count(b"\n", 0, at) + 1)
        self.tape = trees.Tape._make(array[:count] for array in tape)
        spans = (ends[1 : lexicon.ends[0] + 1].tolist() for ends in (lexicon.starts, lexicon.ends))
        words = ["", *(self.text[start:end].decode() for start, end in zip(*spans, strict=True))]
        self._names = [name for word in words for name in (word, f"@{word}")]

    def named(self, tag: str, start: int = 0, stop: int | None = None) -> Indices:
        """The elements with this tag, at any depth, among the entries from `start` to `stop`."""
        if tag not in self._names:
            return _NOTHING
        found = np.flatnonzero(self.tape.names[start:stop] == self._names.index(tag))
        return (found + start).astype(np.uint32)

    def fields(self, owners: Indices) -> Fields:
        """The children of these elements, by name."""
        fields: Fields = defaultdict(Children)
        counts = np.zeros(len(self._names), np.intp)
        trees.group_children(self.tape, owners, counts, _NOTHING, _NOTHING)
        stops = counts.cumsum()
        rows, entries = np.empty((2, stops[-1]), np.uint32)
        trees.group_children(self.tape, owners, stops - counts, rows, entries)
        for name in np.flatnonzero(counts).tolist():
            span = slice(stops[name] - counts[name], stops[name])
            fields[self._names[name]] = Children(rows[span], entries[span])
        return fields

    def raw_texts(self, entries: Indices) -> bytes:
        """The entries' texts as they are written, with a NUL after each."""
        spans = self._letters, self.tape.starts, self.tape.ends, entries
        raw = np.empty(copy_spans(*spans, np.empty(0, np.uint8)), np.uint8)
        copy_spans(*spans, raw)
        return raw.tobytes()

    def filled(self, children: Children) -> Children:
        is_filled = self.tape.ends[children.entries] > self.tape.starts[children.entries]
        return children if is_filled.all() else Children(*(part[is_filled] for part in children))

    def spread(self, children: Children, count: int) -> list[Any]:
        """The value of each of a few owners, or "" where it has none."""
        values = [""] * count
        if len(children.rows):
            found = self.decode(self.raw_texts(children.entries))
            for row, value in zip(children.rows.tolist(), found, strict=True):
                values[row] = value
        return values

    def distinct(self, entries: Indices, expected: int = 0) -> tuple[list[Any], Indices]:
        """The value of each distinct spelling, and each entry's place among them."""
        codes, words = np.empty(len(entries), np.uint32), expected + 100
        spans = self._letters, self.tape.starts, self.tape.ends, entries
        while not number_spans(*spans, lexicon := new_lexicon(words), codes):
            words *= 8
        examples = np.empty(lexicon.ends[0], np.uint32)
        examples[codes] = entries
        return self.decode(self.raw_texts(examples)), codes

    def description(self, nodes: Indices, edges: Indices) -> tuple[Description, Fields, Fields]:
        """The graph of these elements, as yet without attributes, and their other children."""
        of_nodes, of_edges = self.fields(nodes), self.fields(edges)
        columns = [self._one_each(nodes, of_nodes, "id")]
        columns += [self._one_each(edges, of_edges, end) for end in ("source", "target")]
        values, codes = self.distinct(np.concatenate(columns), len(nodes))
        names, positions = number_ids(list(map(str, values)))
        places, middle = positions[codes], len(nodes) + len(edges)
        ends = places[len(nodes) : middle], places[middle:]
        described = Description(self.source, names, places[: len(nodes)], *ends)
        described.edge_error = lambda row, problem: self.error(edges[row], problem)
        return described, of_nodes, of_edges

    def error(self, entry: int, problem: str) -> GraphcutError:
        return self.source.error(problem, self.text.count(b"\n", 0, self.tape.starts[entry]) + 1)

    def _one_each(self, owners: Indices, fields: Fields, name: str) -> Indices:
        rows, entries = fields.pop(f"@{name}", Children())
        if len(rows) != len(owners) or (rows[1:] == rows[:-1]).any():
            counts = np.bincount(rows, minlength=len(owners))
            owner = owners[row := (counts != 1).argmax()]
            how_many = "several" if counts[row] else "no"
            tag = self._names[self.tape.names[owner]]
            raise self.error(owner, f"this {tag} has {how_many} {name!r}; give it one")
        return entries


def groups(codes: NDArray[Any], count: int) -> list[NDArray[Any]]:
    """For each of `count` codes, the places that hold it."""
    order = codes.astype(np.min_scalar_type(count)).argsort(kind="stable")  # a radix sort
    stops = np.bincount(codes, minlength=count).cumsum().tolist()
    return [order[start:stop] for start, stop in zip([0, *stops], stops, strict=False)]


def unescaped(text: str) -> str:
    """The text with its references to characters resolved. An unknown one stays as it is."""
    return _REFERENCE.sub(_character, text) if "&" in text else text


def _character(reference: re.Match[str]) -> str:
    in_hex, in_decimal, name = reference.groups()
    if name:
        return html5.get(f"{name};", reference[0])
    code = int(in_hex, 16) if in_hex else int(in_decimal)
    return chr(code) if 0 < code < 0xD800 or 0xDFFF < code < 0x110000 else reference[0]
