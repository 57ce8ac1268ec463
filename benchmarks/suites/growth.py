"""How the time grows when a graph has ten times the edges."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial

import numpy as np

import graphcut
from benchmarks import graphs
from benchmarks.graphs import HELD_OUT_FAMILIES
from benchmarks.harness import Settings
from benchmarks.measuring import Case, Contender, measure
from benchmarks.tables import duration, table

FAMILIES = (*HELD_OUT_FAMILIES, "blocks")
LARGE, MEDIUM = ("1m", "10m"), ("100k", "1m")

# A call, the families that it runs on, and their two sizes.
Job = tuple[Contender, Sequence[str], tuple[str, str]]


def _call(verb: Callable, *arguments: object, **options: object) -> Contender:
    return lambda case: partial(verb, case.graph, *arguments, **options)


def _many_parts(case: Case) -> Callable[[], object]:
    return partial(graphcut.partition, case.graph, case.graph.n_nodes // 40)


def _many_classes(case: Case, mixing: float) -> Callable[[], object]:
    """Parts and classes of ten nodes. A share of the nodes is in a random class."""
    rng, n = np.random.default_rng(0), case.graph.n_nodes
    parts = np.arange(n) // 10
    truth = np.where(rng.random(n) < mixing, rng.permutation(parts), parts)
    return lambda: graphcut.score(case.graph, parts, truth=truth).agreement


JOBS: dict[str, Job] = {
    "`communities`": (_call(graphcut.communities), FAMILIES, LARGE),
    "Ncut, k = 8": (_call(graphcut.partition, 8), FAMILIES, LARGE),
    "Balanced cut, k = 8": (_call(graphcut.partition, 8, objective="cut"), FAMILIES, LARGE),
    "Ncut, k = n/40": (_many_parts, ["hubs"], MEDIUM),
    "`truth=`, n/10 classes near the parts": (partial(_many_classes, mixing=0.3), ["grid"], MEDIUM),
    "`truth=`, n/10 random classes": (partial(_many_classes, mixing=1), ["grid"], MEDIUM),
}


def growth(settings: Settings, jobs: Mapping[str, Job] = JOBS) -> Iterator[str]:
    """`-g` names a family. Memory includes the graph's own arrays."""
    rows = (
        [title, family, *_figures(contender, family, sizes, settings.repeats)]
        for title, (contender, families, sizes) in jobs.items()
        for family in settings.names(families, is_absent=lambda _: False)
    )
    titles = ["Call", "Family", "Edges, smaller", "Time, smaller", "Edges, larger", "Time, larger"]
    return table("", [*titles, "Factor", "Bytes per edge, larger"], rows)


def spectrum(settings: Settings) -> Iterator[str]:
    job = _call(graphcut.spectrum, 16), ("grid", "geometric", "blocks"), LARGE
    return growth(settings, {"`spectrum`, k = 16": job})


def _figures(contender: Contender, family: str, sizes: Sequence[str], repeats: int) -> list[object]:
    cells, results = [], []
    for size in sizes:
        results.append(result := measure(contender, Case(f"{family}-{size}"), None, repeats))
        graph = graphs.load(f"{family}-{size}")
        cells += [f"{graph.n_edges:,}", result.failure or duration(result.seconds)]
    smaller, larger = results
    if smaller.failure or larger.failure:
        return [*cells, "", ""]
    stored = sum(array.nbytes for array in (*graph.csr, graph.names) if array.strides != (0,))
    per_edge = round((larger.peak_bytes + stored) / graph.n_edges)
    return [*cells, f"{larger.seconds / smaller.seconds:.1f}", per_edge]
