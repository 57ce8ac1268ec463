"""The result of `local_community`."""

from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from graphcut._kernels.csr import CSR, Floats, Indices, unit_weights
from graphcut._runtime.frozen import Frozen
from graphcut._text.summary import aligned, first_names, with_caveats
from graphcut.graph import Graph, naming

if TYPE_CHECKING:
    import polars as pl


@dataclass(frozen=True, eq=False, repr=False)
class LocalCommunity(Frozen):
    """A connected group around a few nodes. It iterates over its members, the closest first.

    Attributes:
        seeds: The nodes that were asked about.
        closeness: For each of `ranking`, the chance that a random walk from it meets a seed before
            it leaves the group or ends, as it does at 15% of its steps. It is 1 for a seed.
        inside_shares: For each of `ranking`, the share of its weight that stays in the group.
        cut: The weight of the edges that leave the group.
        volume: The sum of its members' degrees.
        conductance: `cut` over `volume`, or over the rest's volume if that is smaller.
        notes: What was done to the input, and what to know before trusting the result.
        graph: The whole graph.

    Examples:
        >>> import graphcut, networkx as nx
        >>> group = graphcut.local_community(nx.barbell_graph(4, 0), 1)
        >>> group.ranking, group.cut, 5 in group
        ([1, 2, 0, 3], 1.0, False)
    """

    graph: Graph
    seeds: list[Hashable]
    _positions: Indices
    closeness: Floats
    inside_shares: Floats
    cut: float
    volume: float
    conductance: float
    notes: tuple[str, ...] = ()

    @property
    def members(self) -> set[Hashable]:
        """The nodes of the group, with the seeds."""
        return set(self.ranking)

    @property
    def ranking(self) -> list[Hashable]:
        """The members by falling `closeness`, and so the seeds first."""
        return list(self.graph.names[self._positions].tolist())

    @property
    def size(self) -> int:
        """The number of members."""
        return len(self._positions)

    def columns(self) -> naming.Columns:
        """`to_frame` as arrays."""
        figures = {
            "closeness": self.closeness.round(4),
            "inside_share": self.inside_shares.round(12),
        }
        return naming.node_rows(self._members_alone, figures)

    def to_frame(self) -> "pl.DataFrame":
        """List the members as a table, the closest first.

        Returns:
            A polars frame with the columns `node`, `closeness` and `inside_share`. A two-mode graph
            adds `kind`, and a node table adds `label` and its other columns.

        Examples:
            >>> import graphcut, networkx as nx
            >>> graphcut.local_community(nx.barbell_graph(4, 0), 3).to_frame().row(0, named=True)
            {'node': 3, 'closeness': 1.0, 'inside_share': 0.75}
        """
        return naming.as_frame(self.columns())

    def figures(self) -> dict[str, Any]:
        """Collect the members, the scores and the notes.

        Returns:
            Plain values fit for JSON, by name. A node that is neither a number nor text is given
            as text.

        Examples:
            >>> import graphcut, networkx as nx
            >>> graphcut.local_community(nx.barbell_graph(4, 0), 1).figures()["members"]
            [1, 2, 0, 3]
        """
        ids = naming.shown_ids(self._members_alone).tolist()
        members = [name if isinstance(name, str | int | float) else str(name) for name in ids]
        return {
            "nodes": self.graph.n_nodes,
            "edges": self.graph.n_edges,
            "seeds": members[: len(self.seeds)],
            "members": members,
            "closeness": self.closeness.round(4).tolist(),
            **{name: getattr(self, name) for name in ("size", "cut", "volume", "conductance")},
            "notes": list(self.notes),
        }

    def facts(self) -> dict[str, object]:
        """The figures that matter to a reader, under their titles."""
        names, n_seeds = naming.shown_names(self._members_alone).tolist(), len(self.seeds)
        return {
            "around": first_names(names[: min(n_seeds, 10)], n_seeds),
            "size": self.size,
            "closest": first_names(names[n_seeds:][:10], self.size - n_seeds) or "none",
            "cut": self.cut,
            "conductance": self.conductance,
        }

    def summary(self) -> str:
        """Describe the group for a reader.

        Returns:
            Its size, closest members, scores and notes, in a few lines.

        Examples:
            >>> import graphcut, networkx as nx
            >>> print(graphcut.local_community(nx.barbell_graph(4, 0), 1).summary())
            around       1
            size         4
            closest      2, 0, 3
            cut          1
            conductance  0.07692
        """
        return "\n".join([aligned(self.facts()), *(f"note: {note}" for note in self.notes)])

    def __iter__(self) -> Iterator[Hashable]:
        return iter(self.ranking)

    def __len__(self) -> int:
        return self.size

    def __repr__(self) -> str:
        figures = f"size={self.size}, conductance={self.conductance:.4g}"
        return with_caveats(
            f"LocalCommunity(around=[{self.facts()['around']}], {figures})", self.notes
        )

    def _repr_html_(self) -> str:
        from graphcut._text.html import render

        return render(
            "notebook.html", title="Local community", facts=self.facts(), lines=self.notes
        )

    @cached_property
    def _members_alone(self) -> Graph:
        """With their attributes but no edges, so that naming them takes no pass over the graph."""
        graph, size = self.graph, self.size
        indptr, indices = np.zeros(size + 1, np.uint64), np.empty(0, np.uint32)
        return Graph(
            CSR(indptr, indices, unit_weights(0), np.zeros(size)),
            graph.names[self._positions],
            attributes={name: at[self._positions] for name, at in graph.attributes.items()},
            kinds=graph.kinds,
            joined_names=graph.joined_names,
            label_name=graph.label_name,
        )
