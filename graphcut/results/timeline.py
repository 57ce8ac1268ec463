"""Communities that change over time."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, overload

import numpy as np
from numpy.typing import NDArray

from graphcut._runtime.frozen import Frozen
from graphcut._text.summary import aligned, timeline_facts, with_caveats
from graphcut.errors import GraphcutError
from graphcut.graph import Graph, naming
from graphcut.graph.layers import Layers
from graphcut.labels.agreement import agreement
from graphcut.labels.parts import UNLABELLED
from graphcut.objectives.modularity import modularity
from graphcut.results.events import Event, find_events, group_sizes
from graphcut.results.partition import Partition

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True, eq=False, repr=False)
class Timeline(Frozen):
    """Groups that are followed through slices of time. Each keeps one number for life.

    `t[i]` is the `Partition` of slice i, whose tables and dicts have those numbers. No number is
    used for a second group.

    Attributes:
        coupling: The weight that tied each node to itself in its next slice.
        doubts: Why the groups or their continuity may not be real, if there is cause.
        seed: The seed that repeats the run.
        seconds: The time that it took, without reading the input.

    Examples:
        >>> import graphcut, networkx as nx
        >>> together, apart = nx.complete_graph(8), nx.barbell_graph(4, 0)
        >>> t = graphcut.temporal_communities([together] * 3 + [apart] * 3)
        >>> len(t), t[2].k, t[3].k
        (6, 1, 2)
        >>> t.events.rows()
        [(3, 'split', 1, 0, 0, 4)]
    """

    layers: Layers
    parts: NDArray[np.int64]  # of each node in each slice, in the order of `to_frame`
    _truth: NDArray[np.int64] | None  # of each node
    coupling: float
    seed: int
    seconds: float
    doubts: tuple[str, ...]

    @property
    def notes(self) -> tuple[str, ...]:
        """How the input was understood, and then the `doubts`."""
        return self.graph.notes + self.doubts

    @property
    def k(self) -> int:
        """The number of groups that ever exist."""
        return int(self.parts.max()) + 1

    @property
    def times(self) -> list[Any]:
        """When each slice begins. For a list of graphs its position, and for a dict its key."""
        return self.layers.titles.tolist()  # type: ignore[no-any-return]

    @property
    def graph(self) -> Graph:
        """All nodes that are in any slice, with their attributes and without edges."""
        return self.layers.nodes

    @cached_property
    def modularity(self) -> float:
        """The multislice modularity at resolution 1 and this `coupling`."""
        return modularity(self.layers.coupled(self.coupling), self.parts.astype(np.uint32))

    @property
    def events(self) -> "pl.DataFrame":
        """A row for each thing that happens to a group, with its size `before` and `after`.

        The `event` takes effect in `slice`, and so none is in the first. A size includes members
        who are silent there but return later.

        - "split": `part` begins, and most of its members come from `other`. Otherwise "birth".
        - "merge": `part` has ended, and most of its members go to `other`. Otherwise "death".
        - "growth", "shrink": its size has changed by a fifth, and by three nodes, since its last
          event.
        - "turnover": at most half of its members stay, and the rest are new.
        """
        import polars as pl

        schema = {name: pl.String if name == "event" else pl.Int64 for name in Event._fields}
        return pl.DataFrame(self._events, schema, orient="row")

    @property
    def slices(self) -> "pl.DataFrame":
        """A row for each slice: its time, counts and own modularity, and with `truth` its AMI."""
        rows = [(at.graph.n_nodes, at.graph.n_directed_edges, at.k, at.modularity) for at in self]
        names = "nodes", "edges", "k", "modularity"
        columns = {"slice": np.arange(len(self)), "time": _for_table(self.layers.titles)}
        columns |= dict(zip(names, map(np.array, zip(*rows, strict=True)), strict=True))
        if self._truth is not None:
            columns["ami"] = np.array([getattr(at.agreement, "ami", None) for at in self], object)
        return naming.as_frame(columns)

    def to_frame(self) -> "pl.DataFrame":
        """List the groups as a table.

        Returns:
            A polars frame with the columns `slice`, `node` and `part`, and a row for each node in
            each slice that it is in. The nodes have further columns as in `Partition.to_frame`.

        Examples:
            >>> import graphcut, networkx as nx
            >>> t = graphcut.temporal_communities([nx.path_graph("ab"), nx.path_graph("bc")])
            >>> t.to_frame().rows()
            [(0, 'a', 0), (0, 'b', 0), (1, 'b', 0), (1, 'c', 0)]
        """
        import polars as pl

        layers, blank = self.layers, np.zeros(self.graph.n_nodes, np.int64)
        by_node = naming.as_frame(naming.node_rows(self.graph, {"slice": blank, "part": blank}))
        columns = {column.name: column.gather(layers.node_of) for column in by_node.drop("slice")}
        return pl.DataFrame({"slice": layers.layer_of} | columns | {"part": self.parts})

    def figures(self) -> dict[str, Any]:
        """Collect the counts, the score, the notes and how the groups were found.

        Returns:
            Plain values fit for JSON, by name. With `truth`, `ami` is the mean over the slices.

        Examples:
            >>> import graphcut, networkx as nx
            >>> together, apart = nx.complete_graph(8), nx.barbell_graph(4, 0)
            >>> t = graphcut.temporal_communities([together] * 3 + [apart] * 3)
            >>> t.figures()["slices"], t.figures()["events"]
            (6, {'split': 1})
        """
        judged = {} if self._truth is None else {"ami": self.slices["ami"].mean()}
        return {
            "slices": len(self),
            "nodes": self.graph.n_nodes,
            "k": self.k,
            "k_by_slice": [
                len(group_sizes(self.layers, self.parts, at)[0]) for at in range(len(self))
            ],
            "events": dict(Counter(event.event for event in self._events).most_common()),
            "modularity": self.modularity,
            **judged,
            **{name: getattr(self, name) for name in ("coupling", "seed", "seconds")},
            "notes": list(self.notes),
        }

    def summary(self) -> str:
        """Describe the timeline for a reader.

        Returns:
            Its figures and notes, in a few lines.

        Examples:
            >>> import graphcut, networkx as nx
            >>> graphs = [nx.complete_graph(8), nx.barbell_graph(4, 0)]
            >>> print(graphcut.temporal_communities(graphs, coupling=0.25).summary())
            slices      2
            groups      2 in all; 1 to 2 in a slice
            events      1 split
            modularity  0.1512
            coupling    0.25
        """
        return "\n".join([aligned(self._facts), *(f"note: {note}" for note in self.notes)])

    def __len__(self) -> int:
        return len(self.layers)

    def __iter__(self) -> Iterator[Partition]:
        return map(self._partition, range(len(self)))

    @overload
    def __getitem__(self, index: int) -> Partition: ...
    @overload
    def __getitem__(self, index: slice) -> list[Partition]: ...
    def __getitem__(self, index: int | slice) -> Partition | list[Partition]:
        try:
            chosen = range(len(self))[index]
        except (IndexError, TypeError):
            raise NoSuchSlice(
                f"there is no slice {index!r}; they are numbered from 0 to {len(self) - 1}"
            ) from None
        is_one = isinstance(chosen, int)
        return self._partition(chosen) if is_one else list(map(self._partition, chosen))  # type: ignore[arg-type]

    def __repr__(self) -> str:
        scores = f"modularity={self.modularity:.4g}, coupling={self.coupling:.4g}"
        return with_caveats(f"Timeline(slices={len(self)}, k={self.k}, {scores})", self.notes)

    def _repr_html_(self) -> str:
        from graphcut._text.html import render

        return render("notebook.html", title="Timeline", facts=self._facts, lines=self.notes)

    @property
    def _facts(self) -> dict[str, object]:
        return timeline_facts(self.figures())

    @cached_property
    def _events(self) -> list[Event]:
        return find_events(self.layers, self.parts)

    def _partition(self, at: int) -> Partition:
        rows = self.layers.rows(at)
        identities, labels = np.unique(self.parts[rows], return_inverse=True)
        known = None if self._truth is None else self._truth[self.layers.node_of[rows]]
        is_judged = known is not None and (known != UNLABELLED).any()
        return Partition.from_labels(
            self.layers.graph(at),
            labels,
            method="multislice",
            seed=self.seed,
            keep_order=True,
            _identities=identities,
            agreement=agreement(labels, known) if is_judged else None,  # type: ignore[arg-type]
        )


class NoSuchSlice(GraphcutError, IndexError):
    """An index past the last slice."""


def by_first_slice(labels: NDArray[np.int64], layers: Layers) -> NDArray[np.int64]:
    """The groups of the copies, numbered in the order of their births, and then by size there."""
    layer_of = layers.layer_of
    first_copy = np.unique(labels, return_index=True)[1]
    born = layer_of[first_copy]
    sizes = np.bincount(labels[layer_of == born[labels]])
    return np.argsort(np.lexsort((first_copy, -sizes, born))).take(labels)


def _for_table(titles: NDArray[Any]) -> NDArray[Any]:
    """polars has no times in whole seconds or hours."""
    return np.fromiter(titles.tolist(), object, len(titles))
