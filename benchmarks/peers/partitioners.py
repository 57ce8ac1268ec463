"""METIS, KaMinPar and Mt-KaHyPar."""

from collections.abc import Callable
from functools import cache, partial

import pymetis

from benchmarks.graphs import metis_file
from benchmarks.measuring import Case, Contender
from graphcut._runtime.parallel import thread_count
from graphcut.graph.adjacency import is_unweighted
from graphcut.methods.metis import whole_weights

IMBALANCE = 0.03


def metis(by_degree: bool = False) -> dict[str, Contender]:
    """Both of its methods, since neither is always better. It balances nodes, or their degrees."""
    return {
        "METIS k-way": partial(_metis, recursive=False, by_degree=by_degree),
        "METIS recursive": partial(_metis, recursive=True, by_degree=by_degree),
    }


def _metis(case: Case, recursive: bool, by_degree: bool) -> Callable[[], object]:
    csr, integer = case.graph.csr, pymetis.zero_copy_dtype()
    arrays = pymetis.CSRAdjacency(csr.indptr.astype(integer), csr.indices.astype(integer))
    # The recursive method allows the imbalance to each bisection, so they have to share it.
    depth = (case.k - 1).bit_length() if recursive else 1
    run = partial(
        pymetis.part_graph,
        vweights=whole_weights(case.graph.degrees) if by_degree else None,
        eweights=None if is_unweighted(csr) else whole_weights(csr.weights),
        options=pymetis.Options(ufactor=round(1000 * IMBALANCE) // depth),
        recursive=recursive,
    )
    return lambda: run(case.k, arrays).vertex_part


def kaminpar(case: Case, preset: str) -> Callable[[], object]:
    import kaminpar

    path = str(metis_file(case.name, whole=case.whole))
    graph = kaminpar.load_graph(path, kaminpar.GraphFileFormat.METIS)
    engine = kaminpar.KaMinPar(thread_count(), kaminpar.context_by_name(preset))
    return partial(engine.compute_partition, graph, case.k, IMBALANCE)


def mt_kahypar(case: Case, preset: str) -> Callable[[], object]:
    import mtkahypar

    library = _mt_kahypar_library()
    context = library.context_from_preset(getattr(mtkahypar.PresetType, preset.upper()))
    context.set_partitioning_parameters(case.k, IMBALANCE, mtkahypar.Objective.CUT)
    context.logging = False
    path = str(metis_file(case.name, whole=case.whole))
    graph = library.graph_from_file(path, context, mtkahypar.FileFormat.METIS)
    return lambda: graph.partition(context).get_partition


@cache
def _mt_kahypar_library() -> object:
    import mtkahypar

    mtkahypar.set_seed(0)
    return mtkahypar.initialize(thread_count(), print_warnings=False)
