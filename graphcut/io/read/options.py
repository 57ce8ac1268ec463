"""What a user can say about how to read a table or a graph."""

import re
from dataclasses import dataclass
from typing import Any

import numpy as np

from graphcut.errors import GraphcutError, require_choice

AUTOMATIC = "weight"
REPEATS = ("count", "merge", "sum")
LOOPS = ("keep", "drop")
# The formats of an array, each with its title in a question.
ARRAY_FORMATS = {
    "matrix": "A matrix",
    "edgelist": "An edge in each row",
    "edge_index": "An edge in each column",
}
SEPARATOR_NAMES = {"tab": "\t", "\\t": "\t", "space": " "}


@dataclass(frozen=True, kw_only=True)
class TableOptions:
    """What the user says about a table. `None` leaves it to be worked out."""

    encoding: str | None = None
    separator: str | None = None
    decimal: str | None = None
    header: bool | None = None
    sheet: str | None = None

    def __post_init__(self) -> None:
        if self.decimal is not None:
            require_choice("decimal mark", self.decimal, (".", ","))
        mark = self.separator
        if mark not in (None, *SEPARATOR_NAMES) and not re.fullmatch(r"[\t !#-~]", str(mark)):
            raise GraphcutError(f"--separator takes one character, tab or space, not {mark!r}")

    @property
    def names_columns(self) -> bool:
        """Whether the user has named every column that matters."""
        return False

    def refuse(self, name: str, kind: str, *options: str) -> None:
        """Raise if any of these `options` was given, since a file of this `kind` has none."""
        for option in options:
            if getattr(self, option) is not None:
                raise GraphcutError(f"{name}: --{option} does not apply to {kind}; leave it out")


@dataclass(frozen=True, kw_only=True)
class ReadOptions(TableOptions):
    """The keywords of `read_graph` and `as_graph`. `None` lets the input decide."""

    weight: str | int | None = AUTOMATIC
    source: str | int | None = None
    target: str | int | None = None
    format: str | None = None
    network: str | int | None = None
    directed: bool | None = None
    bipartite: bool | None = None
    loops: str | None = None
    repeats: str = "count"
    nodes: Any = None

    def __post_init__(self) -> None:
        super().__post_init__()
        require_choice("repeats", self.repeats, REPEATS)
        if self.loops is not None:
            require_choice("loops", self.loops, LOOPS)
        for name in "directed", "bipartite":
            if not isinstance(value := getattr(self, name), bool | np.bool_ | None):
                raise GraphcutError(f"{name} must be True, False or None, not {value!r}")

    @property
    def names_columns(self) -> bool:
        return None not in (self.source, self.target) and self.weight != AUTOMATIC

    @property
    def leaves_shape_open(self) -> bool:
        """Whether a table may yet be edges, a matrix or an adjacency list."""
        return self.format is None and self.source is None and self.target is None

    def keeps_arcs(self, declared: bool) -> bool:
        """Whether the graph is directed, given whether the input `declared` that."""
        return declared if self.directed is None else bool(self.directed)

    def refuse_layout(self, name: str, kind: str, but: tuple[str, ...] = ()) -> None:
        """Raise for any option that says where the edges stand in a file or table, `but` these."""
        layout = "format", "network", "source", "target", "separator", "decimal", "header", "sheet"
        self.refuse(name, kind, *(option for option in layout if option not in but))


DEFAULTS = ReadOptions()
