"""Dense products of tall panels, where they lie. BLAS would need them copied side by side.

Each 8 × 8 block of small factors or of sums stays in registers while the rows stream past.
"""

from typing import Any

import numpy as np

from graphcut._kernels.csr import Floats
from graphcut._kernels.jit import inlined, lean_kernel
from graphcut._kernels.lanes import DOUBLE_LANES, load, store
from graphcut._kernels.prefetch import prefetch

STRIP = 128  # rows, so few that the lines that are used again stay in the nearest cache


@inlined
def prefetch_next_strip(panel: Floats, row: Any) -> None:
    """The processor does not follow so many short streams by itself."""
    prefetch(panel, (row + np.uint64(STRIP)) * np.uint64(DOUBLE_LANES))


@inlined
def load_block(blocks: Floats, first: int) -> tuple[Any, ...]:
    return (
        load(blocks, first),
        load(blocks, first + 1),
        load(blocks, first + 2),
        load(blocks, first + 3),
        load(blocks, first + 4),
        load(blocks, first + 5),
        load(blocks, first + 6),
        load(blocks, first + 7),
    )


@lean_kernel
def add_overlaps(left: Floats, right: Floats, sums: Floats, rows: tuple[int, int]) -> None:
    """Add left[i]ᵀ·right[j] over these `rows` to `sums`, which has a block for each (i, j)."""
    for start in range(rows[0], rows[1], STRIP):
        for pair in range(len(left) * len(right)):
            panel, other, first = left[pair // len(right)], right[pair % len(right)], 8 * pair
            a, b, c, d, e, f, g, h = load_block(sums, first)
            for row in range(np.uint64(start), np.uint64(min(start + STRIP, rows[1]))):
                line = load(other, row)
                prefetch_next_strip(panel, row)
                a, b = a + panel[row, 0] * line, b + panel[row, 1] * line
                c, d = c + panel[row, 2] * line, d + panel[row, 3] * line
                e, f = e + panel[row, 4] * line, f + panel[row, 5] * line
                g, h = g + panel[row, 6] * line, h + panel[row, 7] * line
            for lane in range(8):
                store(sums, first + lane, (a, b, c, d, e, f, g, h)[lane])


@lean_kernel
def combine_panels(
    panels: Floats, blocks: Floats, out: Floats, strips: Floats, rows: tuple[int, int]
) -> None:
    """Write these `rows` of Σᵢ panels[i]·(block (i, j)) to `out[j]`, which may be among `panels`.

    `strips` is scratch: `STRIP` lines for each panel of `out`.
    """
    for start in range(rows[0], rows[1], STRIP):
        first, count = np.uint64(start), np.uint64(min(STRIP, rows[1] - start))
        for pair in range(len(panels) * len(out)):
            panel, strip = panels[pair // len(out)], strips[pair % len(out)]
            a, b, c, d, e, f, g, h = load_block(blocks, 8 * pair)
            for line in range(count):
                row = first + line
                prefetch_next_strip(panel, row)
                total = panel[row, 0] * a + panel[row, 1] * b + panel[row, 2] * c
                total = total + panel[row, 3] * d + panel[row, 4] * e + panel[row, 5] * f
                total = total + panel[row, 6] * g + panel[row, 7] * h
                store(strip, line, total if pair < len(out) else total + load(strip, line))
        for index in range(len(out)):
            for line in range(count):
                store(out[index], first + line, load(strips[index], line))
