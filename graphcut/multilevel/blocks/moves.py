"""The two steps of the search for blocks: moving nodes, and merging blocks."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from graphcut._kernels.block_moves import (
    IMPROVE,
    MERGE,
    SURVEY,
    Blocks,
    Choices,
    Totals,
    count_blocks,
    visit_nodes,
)
from graphcut._kernels.combinatorics import logarithms
from graphcut._kernels.csr import CSR, Floats, Indices, Links, unit_weights
from graphcut._kernels.sparse_counts import empty_counts
from graphcut._runtime.parallel import ARCS_PER_CALL, runs
from graphcut.graph import adjacency
from graphcut.multilevel.level import restricted
from graphcut.objectives.block_model import BlockModel

TRIES = 10  # the other blocks that a node considers in one visit, at most


@dataclass(eq=False)
class BlockLevel:
    """The nodes that move: those of the input, or groups of them."""

    model: BlockModel
    kinds: Indices  # no block may mix these

    @property
    def n_nodes(self) -> int:
        return len(self.kinds)

    @cached_property
    def incoming(self) -> CSR:
        if self.model.directed:
            return adjacency.reversed_arcs(self.model.edges)
        no_rows = np.zeros(self.n_nodes + 1, np.uint64)
        return CSR(no_rows, np.empty(0, np.uint32), unit_weights(0), self.model.edges.loops)

    @cached_property
    def running_weights(self) -> Floats:
        """By these the kernel draws a neighbour."""
        if adjacency.is_unweighted(self.model.edges):
            return np.empty(0)
        return np.concatenate([[0], self.model.edges.weights, self.incoming.weights]).cumsum()

    @property
    def size(self) -> int:
        """The entries that a visit of all nodes reads."""
        arcs = len(self.model.edges.indices) * (1 + self.model.directed)
        return arcs + len(self.model.degree_counts.indices)


@dataclass(eq=False)
class BlockState:
    """A level's nodes in `count` blocks, none of them empty."""

    level: BlockLevel
    labels: Indices
    count: int

    @classmethod
    def of(cls, level: BlockLevel, labels: Indices) -> "BlockState":
        """The gaps in `labels` are closed in place."""
        return cls(level, *adjacency.renumbered(labels, int(labels.max()) + 1))

    @classmethod
    def singletons(cls, level: BlockLevel) -> "BlockState":
        return cls(level, np.arange(level.n_nodes, dtype=np.uint32), level.n_nodes)

    @cached_property
    def coarse(self) -> BlockLevel:
        """The level that has a node for each block."""
        model = self.level.model.contract(self.labels, self.count)
        return BlockLevel(model, self.restrict(self.level.kinds))

    @property
    def length(self) -> float:
        return self.coarse.model.own_length

    def means(self, values: Floats) -> Floats:
        """For each node, the mean value in its block."""
        return (adjacency.totals(self.labels, values, self.count) / self._sizes).take(self.labels)

    @cached_property
    def _sizes(self) -> Floats:
        return adjacency.totals(self.labels, np.ones(len(self.labels)), self.count)

    def restrict(self, labels: Indices) -> Indices:
        """For each block, the label of one of its members."""
        return restricted(labels, self.labels, self.count)

    def project(self, finer: "BlockState") -> "BlockState":
        """This partition of the blocks of `finer`, as one of their members."""
        return BlockState(finer.level, self.labels[finer.labels], self.count)


class Mover:
    """Changes a copy of a fit, and keeps its counts true."""

    def __init__(self, fit: BlockState, rng: np.random.Generator) -> None:
        self._level, self._rng = fit.level, rng
        model, labels, count = fit.level.model, fit.labels.copy(), fit.count
        nodes = Totals(model.sizes, model.out_degrees, model.in_degrees)
        n_columns = 2 * count + model.n_degrees
        self._state = Blocks(
            outgoing=model.edges,
            incoming=fit.level.incoming,
            degree_counts=model.degree_counts,
            directed=model.directed,
            nodes=nodes,
            blocks=Totals(*(adjacency.totals(labels, values, count) for values in nodes)),
            labels=labels,
            in_columns=labels + np.uint32(count),
            degree_columns=np.arange(2 * count, n_columns, dtype=np.uint32),
            counts=empty_counts(count * n_columns, fit.level.size),
            within=np.zeros(count),
            block_costs=np.empty(count),
            links=Links(np.zeros(n_columns), np.empty(n_columns + 1, np.uint32)),
        )
        count_blocks(self._state, logarithms())
        self._choices = Choices(
            kinds=fit.level.kinds,
            running=fit.level.running_weights,
            partners=np.arange(len(labels), dtype=np.uint32),
            losses=np.empty(len(labels)),
            seen=np.empty(count, np.uint32),
        )

    def fit(self) -> BlockState:
        """The blocks keep their numbers, so `merge` leaves gaps."""
        return BlockState(self._level, self._state.labels, len(self._state.within))

    def anneal(self, sweeps: int, temperature: float) -> None:
        """So many sweeps from this temperature down, and then greedy ones. No block is emptied."""
        for step in range(sweeps, 0, -1):
            self._visit(self._everyone(), IMPROVE, TRIES, temperature * step / sweeps)
        for _ in range(1 + sweeps // 4):
            self._visit(self._everyone(), IMPROVE, TRIES)

    def survey(self, tries: int, partners: Indices | None = None) -> Floats:
        """For each node, the least that a move adds: to its partner's block, or to one it tries."""
        if partners is not None:
            self._choices.partners[:] = partners
        self._visit(self._everyone(), SURVEY, tries)
        return self._choices.losses

    def merge(self, count: int) -> None:
        """After a `survey`, let up to `count` nodes join others, those that lose least first."""
        order = self._choices.losses.argsort(kind="stable").astype(np.uint32)
        self._visit(order, MERGE, TRIES // 2, most_moves=count)

    def _everyone(self) -> Indices:
        return np.arange(self._level.n_nodes, dtype=np.uint32)

    def _visit(
        self, order: Indices, mode: int, tries: int, temperature: float = 0.0, most_moves: int = -1
    ) -> None:
        level = self._level
        for at in runs(len(order), 1 + ARCS_PER_CALL * len(order) // (level.size * (tries + 1))):
            most_moves -= visit_nodes(
                state=self._state,
                logs=logarithms(),
                choices=self._choices,
                order=order[at],
                mode=mode,
                tries=tries,
                temperature=temperature,
                most_moves=most_moves,
                seed=int(self._rng.integers(2**62)),
            )
            if not most_moves:
                break
