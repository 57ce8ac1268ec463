"""Set a score against what the same method reaches on random graphs."""

from dataclasses import dataclass
from math import copysign, inf, isclose, sqrt
from typing import Any

import numpy as np

from graphcut._frozen import Frozen
from graphcut._kernels.csr import Floats
from graphcut._parallel import limit_threads, parallel_map
from graphcut._progress import announce, notebook_progress
from graphcut._random import DEFAULT_SEED, Seed, draw_seed, resolve_seed
from graphcut._summary import SCORE_NAMES
from graphcut.inputs import largest_component
from graphcut.registry import CUTS
from graphcut.result import Partition
from graphcut.trust.subjects import Parts, Recipe, Source, count_runs, subject
from graphcut.trust.variations import Variations

_LEVEL = 0.005
# On a large graph the random scores hardly vary, and a lead that means nothing would pass.
_MIN_LEAD = 0.02


@dataclass(frozen=True, eq=False, repr=False)
class Significance(Frozen):
    """The `score` called `name`, and in `null` what the method reached on each random graph."""

    name: str
    score: float
    null: Floats

    @property
    def expected(self) -> float:
        """The mean score on the random graphs."""
        return float(self.null.mean())

    @property
    def lead(self) -> float:
        """How much better than `expected` the score is."""
        if isclose(self.score, self.expected, abs_tol=1e-12 * (self.name not in CUTS)):
            return 0.0
        return (self.score - self.expected) * (-1 if self.name in CUTS else 1)

    @property
    def z(self) -> float:
        """The lead, in standard deviations of the random scores."""
        spread = float(self.null.std(ddof=1))
        return self.lead / spread if spread else self.lead and copysign(inf, self.lead)

    @property
    def p_value(self) -> float:
        """The chance that one more random graph scores as well, if their scores are normal."""
        from scipy.special import stdtr

        return float(stdtr(len(self.null) - 1, -self.z / sqrt(1 + 1 / len(self.null))))

    @property
    def significant(self) -> bool:
        """Whether p is below 0.005 and the lead is over 2%."""
        return self.p_value < _LEVEL and self.lead > _MIN_LEAD * abs(self.expected)

    def figures(self) -> dict[str, Any]:
        """Plain values fit for JSON."""
        names = "name", "score", "expected", "p_value", "significant"
        return {name: getattr(self, name) for name in names} | {"samples": len(self.null)}

    def __repr__(self) -> str:
        return (
            f"{'better' if self.significant else 'no better'} than chance: "
            f"{SCORE_NAMES[self.name]} {self.score:.3g}, against {self.expected:.3g} ± "
            f"{self.null.std(ddof=1):.2g} on {len(self.null)} random graphs with the same degrees"
        )


@notebook_progress()
def significance(
    graph: Source,
    parts: Parts = None,
    *,
    samples: int | None = None,
    seed: Seed = DEFAULT_SEED,
    threads: int | None = None,
    **options: Any,
) -> Significance:
    """Is the score better than on random graphs with the same degrees?

    A sparse random graph has a modularity near 0.5 too (Guimerà, Sales-Pardo and Amaral 2004).
    So the method runs again on each of `samples` rewired graphs: by default 3 to 20, by size.

    Pass a `Partition`, a graph with its `parts`, or a graph with options for `communities` or
    `partition`. The score is the cut that the method minimised, or else modularity.

    >>> import networkx as nx
    >>> significance(nx.ring_of_cliques(6, 6)).significant
    True
    >>> significance(nx.gnm_random_graph(300, 600, seed=1))
    no better than chance: modularity 0.5...
    """
    seed = resolve_seed(seed)
    result = subject(graph, parts, seed=seed, threads=threads, **options)
    samples = count_runs("samples", samples, result.graph, 3, 20)
    recipe, variations = Recipe.of(result), Variations(result.graph)
    name = recipe.objective if recipe.objective in CUTS else "modularity"
    # Rewiring sheds tiny components, which an unconstrained ratio cut would take for free.
    unconstrained = recipe.controls.keys() <= {"effort", "kind", "polish", "rounding", "split"}
    trim = name in ("ncut", "ratio_cut") and unconstrained
    trim = trim and result.graph.components()[1] < result.k

    def sample(rng: np.random.Generator) -> float:
        announce("scoring random graphs")
        random = variations.rewired(rng)
        if trim and (giant := largest_component(random)).n_nodes >= result.k:
            random = giant
        found = Partition.from_labels(random, recipe.run(random, draw_seed(rng)), method="")
        return float(getattr(found, name))

    with limit_threads(threads):
        null = parallel_map(sample, np.random.default_rng(seed).spawn(samples))
    return Significance(name, getattr(result, name), np.array(null))
