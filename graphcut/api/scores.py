"""Score any partition of a graph, and build its Laplacians."""

from typing import TYPE_CHECKING

from graphcut import objectives
from graphcut._kernels.csr import Floats, Indices
from graphcut._text.summary import Caveat
from graphcut.api.constraints import NodeWeight, as_node_weights
from graphcut.errors import require_number
from graphcut.graph import Graph
from graphcut.graph.laplacians import laplacian_matrix
from graphcut.io.read import GraphLike, as_graph, load_labels
from graphcut.io.read.graphs import bare_graph
from graphcut.labels.parts import Labels, PartsLike, as_labels
from graphcut.results.partition import Partition

if TYPE_CHECKING:
    from scipy.sparse import csr_array


def score(
    graph: GraphLike,
    parts: PartsLike,
    *,
    truth: PartsLike | None = None,
    node_weight: NodeWeight | None = None,
    weight: str | None = "weight",
) -> Partition:
    """Any partition as a `Partition`, which has every score. The parts keep their order.

    `parts` is a `Partition`, node sets, a dict from node to label, one label per node, a labels
    file or the name of a node attribute.
    With known labels as `truth`, the result has their `agreement`. Its imbalance counts
    `node_weight`, as in `partition`.

    >>> import networkx as nx
    >>> score(nx.barbell_graph(3, 0), [{0, 1, 2}, {3, 4, 5}])
    Partition(k=2, sizes=[3, 3], modularity=0.3571, method='given')
    """
    graph = as_graph(graph, weight=weight)
    parts = load_labels(graph, parts, "parts")
    notes = [*parts.notes] if isinstance(parts, Labels) else []
    labels = as_labels(graph, parts)
    # Only the imbalance depends on a choice among several node weights, so that needs no question.
    undecided = node_weight is None and len(graph.node_weight_names) > 1
    loads = None if undecided else as_node_weights(graph, node_weight)
    if undecided:
        notes += [Caveat("the imbalance counts nodes; node_weight (--node-weight) names a weight")]
    result = Partition.from_labels(
        graph, labels, method="given", keep_order=True, node_weights=loads, notes=notes
    )
    return result.against(truth)


def cut(graph: GraphLike, parts: PartsLike, *, weight: str | None = "weight") -> float:
    """The weight of the edges between parts: ½ Σ W(A, Ā) over the parts A.

    >>> import networkx as nx
    >>> cut(nx.barbell_graph(3, 0), [{0, 1, 2}, {3, 4, 5}])
    1.0
    """
    return _sums(graph, parts, weight, "the cut").cut


def ratio_cut(graph: GraphLike, parts: PartsLike, *, weight: str | None = "weight") -> float:
    """Σ W(A, Ā) / |A| over the parts A (Hagen and Kahng 1992), with no factor ½.

    >>> import networkx as nx
    >>> round(ratio_cut(nx.barbell_graph(3, 0), [0, 0, 0, 1, 1, 1]), 4)
    0.6667
    """
    return _sums(graph, parts, weight, "RatioCut").ratio_cut


def ncut(graph: GraphLike, parts: PartsLike, *, weight: str | None = "weight") -> float:
    """Σ W(A, Ā) / vol(A) over the parts A (Shi and Malik 2000). A part of volume 0 adds 0.

    There is no factor ½, so for two parts this equals `nx.normalized_cut_size`.

    >>> import networkx as nx
    >>> round(ncut(nx.barbell_graph(3, 0), [0, 0, 0, 1, 1, 1]), 4)
    0.2857
    """
    return _sums(graph, parts, weight, "Ncut").ncut


def conductance(graph: GraphLike, parts: PartsLike, *, weight: str | None = "weight") -> Floats:
    """W(A, Ā) / min(vol(A), vol(Ā)) for each part A, in the order of the labels or sets.

    >>> import networkx as nx
    >>> conductance(nx.path_graph(5), [{0}, {1, 2, 3, 4}])
    array([1., 1.])
    """
    return _sums(graph, parts, weight, "conductance").conductances


def volume(graph: GraphLike, parts: PartsLike, *, weight: str | None = "weight") -> Floats:
    """The sum of the weighted degrees in each part, in the order of the labels or sets.

    >>> import networkx as nx
    >>> volume(nx.path_graph(5), [{0}, {1, 2, 3, 4}])
    array([1., 7.])
    """
    return objectives.part_sums(*_labelled(graph, parts, weight)).volumes


def modularity(
    graph: GraphLike, parts: PartsLike, *, weight: str | None = "weight", resolution: float = 1.0
) -> float:
    """Σ W(A, A) / vol(V) − resolution · (vol(A) / vol(V))² over the parts A (Newman 2004).

    With negative weights it is (w⁺Q⁺ − w⁻Q⁻) / (w⁺ + w⁻), from the positive and the negative
    edges apart (Gómez, Jensen and Arenas 2009). A graph without edges scores 0.

    >>> import networkx as nx
    >>> round(modularity(nx.barbell_graph(3, 0), [0, 0, 0, 1, 1, 1]), 4)
    0.3571
    """
    resolution = require_number("resolution", resolution, 0)
    graph, labels = _labelled(graph, parts, weight)
    if graph.is_signed:
        return objectives.signed_modularity(graph, labels, resolution)
    return objectives.part_sums(graph, labels).modularity(resolution)


def laplacian(
    graph: GraphLike, kind: str = "unnormalized", *, weight: str | None = "weight"
) -> "csr_array":
    """A Laplacian as a SciPy sparse array, with rows in the order of the graph's nodes.

    `kind` is "unnormalized" (L = D − W), "symmetric" (D^-½ L D^-½) or "random_walk" (D⁻¹L), as
    in von Luxburg 2007. An isolated node has a zero row.

    >>> import networkx as nx
    >>> laplacian(nx.path_graph(3)).toarray()
    array([[ 1., -1.,  0.],
           [-1.,  2., -1.],
           [ 0., -1.,  1.]])
    """
    graph = bare_graph(graph, weight)
    graph.require_unsigned("a Laplacian")
    return laplacian_matrix(graph.csr, kind)


def _sums(graph: GraphLike, parts: PartsLike, weight: str | None, aim: str) -> objectives.PartSums:
    graph, labels = _labelled(graph, parts, weight)
    graph.require_unsigned(aim)
    return objectives.part_sums(graph, labels)


def _labelled(graph: GraphLike, parts: PartsLike, weight: str | None) -> tuple[Graph, Indices]:
    graph = as_graph(graph, weight=weight) if isinstance(parts, str) else bare_graph(graph, weight)
    return graph, as_labels(graph, load_labels(graph, parts))
