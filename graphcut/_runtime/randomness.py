"""Seeds: one number fixes a whole run, however its work is spread over threads."""

import numpy as np

from graphcut.errors import require_integer

DEFAULT_SEED = 0

Seed = int | np.random.Generator | np.random.RandomState | None


def resolve_seed(seed: Seed) -> int:
    """The number that repeats this run. As in NetworkX, `None` asks for a fresh one."""
    if isinstance(seed, np.random.RandomState):
        return int(seed.randint(2**31 - 1))
    if seed is None or isinstance(seed, np.random.Generator):
        return draw_seed(np.random.default_rng(seed))
    return require_integer("seed", seed, 0)


def draw_seed(rng: np.random.Generator) -> int:
    """A seed for a kernel, or for a task that must not share `rng` with other threads."""
    return int(rng.random() * 2**53)
