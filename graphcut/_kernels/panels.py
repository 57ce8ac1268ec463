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
def prefetch_next_strip(panel: Floats, row: np.uint64) -> None:
    """The processor does not follow so many short streams by itself."""
    prefetch(panel, (row + np.uint64(STRIP)) * np.uint64(DOUBLE_LANES))


@inlined
def load_block(block: Floats) -> tuple[Any, ...]:
    return (
        load(block, 0),
        load(block, 1),
        load(block, 2),
        load(block, 3),
        load(block, 4),
        load(block, 5),
        load(block, 6),
        load(block, 7),
    )


@lean_kernel
def add_overlaps(left: Floats, right: Floats, sums: Floats, rows: tuple[int, int]) -> None:
    """Add left[i]ᵀ·right[j] over these `rows` to the block `sums[i, j]`."""
    for start in range(rows[0], rows[1], STRIP):
        for i in range(len(left)):
            for j in range(len(right)):
                block, panel, other = sums[i, j], left[i], right[j]
                a, b, c, d, e, f, g, h = load_block(block)
                for row in range(np.uint64(start), np.uint64(min(start + STRIP, rows[1]))):
                    line = load(other, row)
                    prefetch_next_strip(panel, row)
                    a, b = a + panel[row, 0] * line, b + panel[row, 1] * line
                    c, d = c + panel[row, 2] * line, d + panel[row, 3] * line
                    e, f = e + panel[row, 4] * line, f + panel[row, 5] * line
                    g, h = g + panel[row, 6] * line, h + panel[row, 7] * line
                for lane, line in enumerate((a, b, c, d, e, f, g, h)):
                    store(block, lane, line)


@lean_kernel
def combine_panels(
    panels: Floats, blocks: Floats, out: Floats, strips: Floats, rows: tuple[int, int]
) -> None:
    """Write these `rows` of Σᵢ panels[i]·blocks[i, j] to `out[j]`, which may be among `panels`.

    `strips` are zeros between uses, `STRIP` lines for each panel of `out`.
    """
    for start in range(rows[0], rows[1], STRIP):
        first, count = np.uint64(start), np.uint64(min(STRIP, rows[1] - start))
        for i in range(len(panels)):
            for j in range(len(out)):
                panel, strip = panels[i], strips[j]
                a, b, c, d, e, f, g, h = load_block(blocks[i, j])
                for line in range(count):
                    x = panel[first + line]
                    prefetch_next_strip(panel, first + line)
                    total = load(strip, line) + x[0] * a + x[1] * b + x[2] * c + x[3] * d
                    store(strip, line, total + x[4] * e + x[5] * f + x[6] * g + x[7] * h)
        for j in range(len(out)):
            for line in range(count):
                total = load(strips[j], line)
                store(out[j], first + line, total)
                store(strips[j], line, total - total)
