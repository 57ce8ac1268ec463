"""One pass of local moving over all blocks, in waves.

The blocks of a wave move side by side, and see the moves of all earlier waves. Were all to move at
once, neighbours would keep trading places.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphcut._kernels.csr import CSR, Floats, Indices
from graphcut._kernels.frontiers import Roster
from graphcut._runtime.randomness import draw_seed
from graphcut.distributed.blocks import Blocks
from graphcut.distributed.rows import Block
from graphcut.distributed.tasks import Remote, fetch, shared, task
from graphcut.multilevel.community.moving import visiting_order
from graphcut.multilevel.community.network import Network

_WAVES = 4

_Moves = list[tuple[slice, NDArray[Any]]]


class Turn(NamedTuple):
    """A block's `rows` as `Block.facing` gives them, and the sums per label. Both may change."""

    graph: CSR
    labels: Indices
    rows: slice
    totals: list[Floats]
    seed: int

    def roster(self, refuges: Indices) -> Roster:
        order = visiting_order(Network(self.graph, (), ()), np.random.default_rng(self.seed))
        slack, link = np.zeros(len(self.labels)), np.zeros(len(self.totals[0]))
        return Roster(
            order, refuges, 0, slack, link, np.empty(len(self.graph.indices) + 1, np.uint32)
        )


@dataclass
class _Standing:
    """Dask weighs a tuple but not this class, and so sends it to the blocks, not them to it."""

    labels: NDArray[Any]
    totals: list[Floats]


def wave_width(blocks: Blocks) -> int:
    """How many blocks move at once."""
    return -(-len(blocks.handles) // _WAVES)


def share_moved(blocks: Blocks, before: Indices, after: Indices) -> float:
    """The share of the arcs that start at a node whose label changed."""
    return float(blocks.row_lengths.sum(where=before != after) / blocks.n_arcs)


def sweep_blocks(
    blocks: Blocks,
    labels: Indices,
    capacity: int,
    nodes: Remote,
    move: Callable[..., None],
    rng: np.random.Generator,
) -> Indices:
    """New labels below `capacity`, after `move(turn, nodes)` on each block.

    `nodes.totals(labels, capacity)` gives the sums per label, once for each wave.
    """
    moves: list[Remote] = []
    sent = shared(_Standing(labels.astype(np.min_scalar_type(capacity - 1)), []))
    for wave in _waves(blocks, rng):
        sent = task(_standing, sent, moves, nodes, capacity)
        moves = [task(_turn, move, block, sent, nodes, draw_seed(rng)) for block in wave]
    swept: Indices = fetch([task(_moved, sent, moves)])[0].astype(np.uint32)
    return swept


def _waves(blocks: Blocks, rng: np.random.Generator) -> list[list[Remote]]:
    """Dask gives a worker consecutive blocks, so each wave takes one of every few in a row."""
    numbers = np.arange(wave_width(blocks) * _WAVES).reshape(-1, _WAVES)
    count = len(blocks.handles)
    return [
        [blocks.handles[b] for b in wave if b < count] for wave in rng.permuted(numbers, axis=1).T
    ]


def _moved(standing: _Standing, moves: _Moves) -> NDArray[Any]:
    labels = standing.labels.copy()  # other tasks read the same array
    for rows, moved in moves:
        labels[rows] = moved
    return labels


def _standing(before: _Standing, moves: _Moves, nodes: Any, capacity: int) -> _Standing:
    labels = _moved(before, moves)
    return _Standing(labels, nodes.totals(labels.astype(np.uint32, copy=False), capacity))


def _turn(
    move: Callable[..., None], block: Block, standing: _Standing, nodes: Any, seed: int
) -> tuple[slice, NDArray[Any]]:
    graph, labels = block.facing(standing.labels, len(standing.totals[0]))
    move(Turn(graph, labels, block.rows, [sums.copy() for sums in standing.totals], seed), nodes)
    return block.rows, labels[: graph.n_nodes].astype(standing.labels.dtype)
