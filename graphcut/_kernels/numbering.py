"""Number the distinct values of a column by their hashes."""

import numpy as np
from numpy.typing import NDArray

from graphcut._kernels.csr import Indices
from graphcut._kernels.jit import kernel
from graphcut._kernels.prefetch import FAR_AHEAD, prefetch

Hashes = NDArray[np.uint64]


@kernel
def number_hashes(hashes: Hashes, slots: Hashes, codes: Indices, firsts: Indices) -> int:
    """Give each row the code of its hash, and each code its first row. Returns how many there are.

    The zeroed `slots`, a power of two of them, come to hold half a hash and a code each. Codes
    stop at the length of `firsts`, which leaves some slots free; later hashes get the code 0.
    """
    mask, half, one = np.uint64(len(slots) - 1), np.uint64(32), np.uint64(1)
    count = 0
    for row in range(len(hashes)):
        prefetch(slots, hashes[min(row + FAR_AHEAD, len(hashes) - 1)] & mask)
        place, tag = hashes[row] & mask, hashes[row] >> half
        while slots[place] != 0 and slots[place] >> half != tag:
            place = (place + one) & mask
        if slots[place] == 0 and count < len(firsts):
            firsts[count] = row
            count += 1
            slots[place] = tag << half | np.uint64(count)
        codes[row] = np.uint32(slots[place]) - np.uint32(slots[place] != 0)
    return count
