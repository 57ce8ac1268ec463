"""What two sweeps of one graph tell each other between their turns."""

from graphcut._kernels.csr import CSR, Floats, Indices
from graphcut._kernels.jit import lean_kernel
from graphcut._kernels.moves import move_to
from graphcut._kernels.rules import GainRule, Sums


@lean_kernel
def copy_moves(
    graph: CSR, nodes: Indices, theirs: Indices, ours: Indices, rule: GainRule, sums: Sums
) -> None:
    """Move `nodes` to where the other sweep has put them."""
    for node in nodes:
        if ours[node] != theirs[node]:
            rule.update(sums, move_to(graph, ours, node, theirs[node]))
            ours[node] = theirs[node]


@lean_kernel
def take_margins(nodes: Indices, theirs: Floats, ours: Floats) -> None:
    """Take over what the other sweep has added to the margins of `nodes`."""
    for node in nodes:
        ours[node] += theirs[node]
        theirs[node] = 0
