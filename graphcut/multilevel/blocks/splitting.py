"""Divide blocks along what the model has not yet explained."""

import numpy as np

from graphcut._kernels.csr import Flags, Floats
from graphcut.graph import adjacency
from graphcut.multilevel.blocks.moves import BlockState, Mover

_ITERATIONS = 10


def by_neighbours(fit: BlockState, rng: np.random.Generator) -> Flags:
    """Half of each block, by the signs of a vector from power iteration.

    An iteration takes two steps, so nodes with common neighbours end up together whether or not
    they are joined. Taking out each block's mean removes what the blocks explain already.
    """
    model = fit.level.model
    matrix, degrees = adjacency.to_scipy(model.edges), model.out_degrees + model.in_degrees
    ways = [(matrix, matrix.T), (matrix.T, matrix)] if model.directed else [(matrix, matrix)]
    # Raised degrees keep the vector from gathering on a few dangling nodes.
    scale = 1 / (degrees + max(degrees.mean(), 1))

    def centred(values: Floats) -> Floats:
        return values - fit.means(values)

    vector = rng.standard_normal(len(degrees))
    for _ in range(_ITERATIONS):
        steps = (back @ centred(scale * (forth @ vector)) for forth, back in ways)
        vector = centred(scale * sum(steps))
        vector = adjacency.quotients(vector, fit.means(np.abs(vector)))
    return vector > 0


def by_degree(fit: BlockState, rng: np.random.Generator) -> Flags:
    """The core of each block, as against its periphery."""
    model = fit.level.model
    logs = np.log1p(model.out_degrees + model.in_degrees)
    return rng.normal(logs, 0.1) > fit.means(logs)


def split(fit: BlockState, upper: Flags, rng: np.random.Generator) -> tuple[BlockState, float]:
    """Halve each block, let nodes move, and keep the splits that pay for a block more.

    Also returns about how many nats those save.
    """
    names, labels = np.unique(2 * fit.labels + upper, return_inverse=True)
    mover = Mover(BlockState(fit.level, labels.astype(np.uint32), len(names)), rng)
    mover.anneal(2, 1.0)
    halves, own = mover.fit(), np.arange(len(names), dtype=np.uint32)
    first_half = names.searchsorted(names - names % 2).astype(np.uint32)
    gains = Mover(BlockState.singletons(halves.coarse), rng).survey(0, first_half)
    gains -= fit.level.model.prior(fit.count + 1) - fit.level.model.prior(fit.count)
    pays = (gains > 0) & (first_half != own)
    kept = BlockState.of(halves.coarse, np.where(pays, own, first_half))
    return kept.project(halves), float(gains[pays].sum())
