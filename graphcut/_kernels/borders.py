"""Sums over the neighbours of clustered points."""

from graphcut._kernels.csr import Floats, Indices
from graphcut._kernels.jit import kernel

# The columns of the sums.
INNER_LINKS, INNER_OVERLAP, INNER_CLOSENESS, BORDER_LINKS, BORDER_CLOSENESS, BORDER_SHORT = range(6)
SHORT_LINKS = 4  # those to this many nearest


@kernel
def sum_links(
    nearest: Indices,
    sizes: Indices,
    overlaps: Floats,
    closeness: Floats,
    labels: Indices,
    sums: Floats,
) -> None:
    """Add up, in a row for each cluster, the links within it and those across its border."""
    for point in range(len(labels)):
        own, links, overlap, close = labels[point], 0, 0.0, 0.0
        for slot in range(sizes[point]):
            other = labels[nearest[point, slot]]
            if other == own:
                links += 1
                overlap += overlaps[point, slot]
                close += closeness[point, slot]
            else:
                for side in own, other:
                    sums[side, BORDER_LINKS] += 1
                    sums[side, BORDER_CLOSENESS] += closeness[point, slot]
                    sums[side, BORDER_SHORT] += slot < SHORT_LINKS
        sums[own, INNER_LINKS] += links
        sums[own, INNER_OVERLAP] += overlap
        sums[own, INNER_CLOSENESS] += close
