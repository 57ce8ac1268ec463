"""Balanced cuts against METIS, KaMinPar and NetworkX's Kernighan-Lin."""

from collections.abc import Callable, Iterator
from functools import partial
from tempfile import TemporaryDirectory

import networkx as nx
import numpy as np
import pymetis

import graphcut
from benchmarks.harness import CUT, GROWING, Settings, duration, header, row, side_by_side
from benchmarks.measuring import Case, measure
from benchmarks.suites.cuts import GRAPHS, KS, Call
from graphcut._runtime.parallel import thread_count
from graphcut.graph.adjacency import is_unweighted
from graphcut.methods.metis import whole_weights

IMBALANCE = 0.03

# The best cuts in Walshaw's graph partitioning archive at 3% imbalance, for k = 2, 8 and 32.
RECORDS = {"4elt": (137, 522, 1519), "add20": (560, 1673, 2346), "wing": (773, 2451, 5559)}


def ours(case: Case, effort: str, min_size: int | None = None) -> Call:
    """Balanced both ways, which the peers are not, unless `min_size` is 1."""
    options = {"objective": "cut", "imbalance": IMBALANCE, "effort": effort, "min_size": min_size}
    return lambda: graphcut.partition(case.graph, case.k, **options).labels


def metis(case: Case) -> Callable[[], object]:
    csr = case.graph.csr
    arrays = pymetis.CSRAdjacency(csr.indptr.astype(np.int64), csr.indices.astype(np.int64))
    options = pymetis.Options(ufactor=round(1000 * IMBALANCE))
    weights = None if is_unweighted(csr) else whole_weights(csr.weights)
    run = partial(pymetis.part_graph, eweights=weights, options=options, recursive=False)
    return lambda: run(case.k, arrays).vertex_part


def kaminpar_strong(case: Case) -> Callable[[], object]:
    import kaminpar

    with TemporaryDirectory() as folder:
        graphcut.write_graph(case.graph, path := f"{folder}/input.metis")
        graph = kaminpar.load_graph(path, kaminpar.GraphFileFormat.METIS)
    engine = kaminpar.KaMinPar(thread_count(), kaminpar.strong_context())
    return partial(engine.compute_partition, graph, case.k, IMBALANCE)


def against_metis(settings: Settings) -> Iterator[str]:
    efforts = {effort: partial(ours, effort=effort) for effort in ("default", "fast")}
    return side_by_side(settings, settings.cases(GRAPHS, KS), efforts, {"METIS": metis}, CUT)


def strong(settings: Settings) -> Iterator[str]:
    contenders = (
        {"strong": partial(ours, effort="strong", min_size=1)},
        {"KaMinPar strong": kaminpar_strong},
    )
    return side_by_side(settings, settings.cases(GRAPHS, KS), *contenders, CUT)


def records(settings: Settings) -> Iterator[str]:
    yield from header("graph", "k", "strong", "record", "gap")
    for name, cuts in RECORDS.items():
        for k, record in zip(KS, cuts, strict=True):
            cut = measure(
                partial(ours, effort="strong", min_size=1), Case(name, k), CUT.judge, 1
            ).quality
            yield row(name, k, f"{cut:.0f}", record, f"{cut / record - 1:.1%}")


def kernighan_lin(settings: Settings) -> Iterator[str]:
    """Both start from the NetworkX graph."""

    def own(case: Case) -> Callable[[], object]:
        return partial(graphcut.partition, case.graph.to_networkx(), 2, method="kernighan-lin")

    def peer(case: Case) -> Callable[[], object]:
        return partial(nx.community.kernighan_lin_bisection, case.graph.to_networkx(), seed=0)

    cases = settings.cases([name for name in GRAPHS if name not in ("mdual", "fb100-cornell")])
    return side_by_side(settings, cases, {"graphcut": own}, {"NetworkX": peer}, CUT)


def large_k(settings: Settings) -> Iterator[str]:
    yield from header("graph", "k = 32", "k = 1,024", "factor", "cut over METIS's at k = 1,024")
    for case in settings.cases([f"{family}-1m" for family in GROWING]):
        few, many = (
            measure(
                partial(ours, effort="default"), Case(case.name, k), CUT.judge, settings.repeats
            )
            for k in (32, 1024)
        )
        peer = measure(metis, Case(case.name, 1024), CUT.judge, 1)
        ratios = many.seconds / few.seconds, many.quality / peer.quality
        times = duration(few.seconds), duration(many.seconds)
        yield row(case.name, *times, *(f"{ratio:.2f}" for ratio in ratios))
