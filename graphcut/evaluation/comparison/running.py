"""The verb `compare`."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import product
from math import inf
from typing import Any, TypeVar

import numpy as np

import graphcut
from graphcut._runtime.parallel import limit_threads
from graphcut._runtime.progress import announce, notebook_progress, prefixed
from graphcut._runtime.randomness import DEFAULT_SEED, Seed, resolve_seed
from graphcut._text.summary import counted
from graphcut.api.constraints import NodeWeight, as_node_weights
from graphcut.api.partitioning import estimate_parts
from graphcut.errors import GraphcutError, require_integer, require_number
from graphcut.evaluation.comparison.contenders import (
    Builtin,
    Contender,
    Entries,
    Given,
    Overlapping,
    Trial,
    add_contenders,
    builtins,
)
from graphcut.evaluation.comparison.outcome import Comparison
from graphcut.evaluation.comparison.rows import Row, with_planted_lengths
from graphcut.evaluation.comparison.timing import TimedOut, default_timeout, timed
from graphcut.graph import Graph
from graphcut.io.read import GraphLike, as_graph, known_truth
from graphcut.io.read.points import truth_column
from graphcut.labels.groups import Groups, Truth
from graphcut.labels.parts import PartsLike
from graphcut.results.cover import Cover
from graphcut.results.partition import Partition
from graphcut.spectral.bounds import IS_NORMALIZED, cut_lower_bounds

Value = TypeVar("Value")

MAX_RUNS = 1_000
# Beyond the k that was asked for, bounds are computed while k × edges stays below this.
_CHEAP_BOUND = 200_000


@notebook_progress()
def compare(
    graph: GraphLike,
    k: int | Iterable[int] | None = None,
    truth: PartsLike | None = None,
    *,
    methods: Entries | None = None,
    also: Entries = (),
    points: bool = False,
    references: bool = True,
    resolution: float | Iterable[float] | None = None,
    seeds: int | Iterable[int] = 1,
    timeout: float | None = None,
    node_weight: NodeWeight | None = None,
    weight: str | None = "weight",
    directed: bool | None = None,
    bipartite: bool | None = None,
    seed: Seed = DEFAULT_SEED,
    threads: int | None = None,
) -> Comparison:
    """Run every fitting method, one after another, and score them all by the same code.

    A method that fails, runs out of time or is too slow for this size has a row that says so.

    Args:
        graph: A `Graph`, or anything that `as_graph` takes.
        k: The number of parts, for the methods that need one. By default it is the number of true
            labels, or else `estimate_k`'s. Several values give a profile.
        truth: Known labels, in any form that `score` takes. The methods are then ranked by their
            AMI with these. Groups that overlap add the row "overlapping", and rank by ONMI.
        methods: Only these. Each is a method's name, a partition, or a function of the graph and
            perhaps `k`. In a dict, the keys name them.
        also: More of the same, beside the methods.
        points: Whether `graph` is a table of points, as for `cluster`. This adds its methods and
            the silhouette, as does a graph that `from_points` made.
        references: Whether other libraries' methods are among the defaults.
        resolution: For the methods that take one. Several values give a profile, whose best is
            the one that `resolution="auto"` would take.
        seeds: How many seeds, from `seed` on, or which. Several give a mean and a spread.
        timeout: The seconds allowed to one run: 10, or 10 per million edges.
        node_weight: What the balanced methods balance and `imbalance` counts, as in `partition`.
        weight: The edge attribute or column with the weights, or `None` to ignore them.
        directed: As in `as_graph`: `False` folds arcs into edges. By default the input decides.
        bipartite: As in `as_graph`: `True` says that edges join two kinds of node.
        seed: The seed of all random choices. `None` draws a fresh one.
        threads: A cap on the threads, which never changes the result.

    Returns:
        The comparison, with a row for each method and setting.

    Examples:
        >>> import graphcut, networkx as nx
        >>> stripes = {"stripes": [0, 1, 2, 3] * 5}
        >>> result = graphcut.compare(nx.ring_of_cliques(4, 5), 4, also=stripes)
        >>> result["spectral"].cut, result["stripes"].cut
        (4.0, 36.0)
    """
    source, seed = graph, resolve_seed(seed)
    if points and not (isinstance(graph, Graph) and graph.has_points):
        graph = graphcut.from_points(graph, truth=truth_column(truth))
    graph = as_graph(graph, weight=weight, directed=directed, bipartite=bipartite)
    if not graph.n_nodes:
        raise GraphcutError("the graph has no nodes, so there is nothing to compare")
    ks = _values("k", k, graph.require_parts)
    resolutions = _values("resolution", resolution, _require_resolution)
    if not np.iterable(seeds):
        seeds = range(seed, seed + require_integer("seeds", seeds, 1))
    chosen_seeds = _values("seeds", seeds, resolve_seed)
    timeout = default_timeout(graph) if timeout is None else require_number("timeout", timeout, 0)
    known = None if truth is None else known_truth(graph, truth)
    node_weights = as_node_weights(graph, node_weight)
    contenders: dict[str, Contender] = {
        name: builtin
        for name, builtin in builtins(points=graph.has_points).items()
        if methods is None
        and (references or not builtin.method.reference)
        and (ks or not resolutions or builtin.takes_resolution)
        and not (resolutions and name == "infomap")  # a Markov time is no such resolution
    }
    if isinstance(known, Groups) and methods is None:
        contenders[Overlapping.name] = Overlapping()
    add_contenders(() if methods is None else methods, graph, source, contenders)
    add_contenders(also, graph, source, contenders)
    for name, at in contenders.items():
        is_cover = isinstance(at.result if isinstance(at, Given) else at, Cover | Overlapping)
        if is_cover and not isinstance(known, Groups):
            raise GraphcutError(f"only a truth that overlaps can judge {name!r}; pass such groups")
    if not contenders:
        raise GraphcutError("methods is empty; name some, or leave it out to run them all")
    if resolutions and not any(contender.takes_resolution for contender in contenders.values()):
        raise GraphcutError("none of these methods takes a resolution; leave it out, or add leiden")
    notes: list[str] = []
    rows: list[Row] = []
    with limit_threads(threads):
        if not ks and any(contender.takes_k for contender in contenders.values()):
            count, reason = _choose_k(graph, known, seed, timeout)
            ks.append(count)
            notes.append(f"methods that need k got {count}, {reason}; k (-k) sets it")
        for name, contender in contenders.items():
            settings = product(
                ks if contender.takes_k else [None],
                resolutions if resolutions and contender.takes_resolution else [None],
            )
            trials = [
                [Trial(*pair, seed, timeout, node_weights) for seed in chosen_seeds]
                for pair in settings
            ]
            rows += _rows(name, contender, graph, trials, known, run_slow=methods is not None)
        if len(resolutions) > 1 and -1 not in graph.signs:
            rows = with_planted_lengths(rows, graph)
        bounds = _bounds(graph, rows, seed, timeout, notes)
    notes += _folding_notes(graph, contenders, rows)
    if (isolated := np.count_nonzero(graph.row_lengths == 0)) and any(row.own_k for row in rows):
        nodes = counted(int(isolated), "isolated node")
        notes.append(f"a method's own k counts the graph's {nodes}, each as a part")
    arguments: dict[str, Any] = {"k": None if k is None else ks, "resolution": resolutions or None}
    arguments |= {
        "methods": list(contenders),
        "seeds": chosen_seeds,
        "timeout": timeout,
        "threads": threads,
    }
    return Comparison(graph, tuple(rows), bounds, tuple(notes), arguments)


def _require_resolution(value: object) -> float:
    if isinstance(value, str) and value == "auto":
        raise GraphcutError('here "auto" is the method leiden-auto; name that, or give numbers')
    return require_number("resolution", value, 0)


def _values(name: str, given: Any, check: Callable[[Any], Value]) -> list[Value]:
    """None, one value or several, as a list without repeats."""
    if given is None:
        return []
    several = given if np.iterable(given) and not isinstance(given, str) else [given]
    values = [check(value) for value, _ in zip(several, range(MAX_RUNS + 1), strict=False)]
    if not 0 < len(values) <= MAX_RUNS:
        raise GraphcutError(f"{name} must hold between 1 and {MAX_RUNS:,} values")
    return list(dict.fromkeys(values))


def _choose_k(graph: Graph, known: Truth | None, seed: int, timeout: float) -> tuple[int, str]:
    """A number of parts, and the reason for it."""
    if isinstance(known, Groups):
        return min(known.members.shape), "the number of true groups"
    if known is not None:
        return len(known.values), "the number of true labels"
    if graph.has_points:
        return graphcut.cluster(graph, seed=seed).k, "as `cluster` chose"
    with suppress(TimedOut, GraphcutError), prefixed("estimating k"):
        estimate = timed(partial(estimate_parts, graph, seed), timeout)[0]
        if estimate.k > 1:
            return estimate.k, f"since {estimate.reason}"
    return min(2, graph.n_nodes), "for want of a better estimate"


def _rows(
    name: str,
    contender: Contender,
    graph: Graph,
    trials: list[list[Trial]],
    known: Truth | None,
    run_slow: bool,
) -> Iterator[Row]:
    """A row per setting, with a run per seed. After one timeout the rest are not tried."""
    given, skip_reason = isinstance(contender, Given), None
    limit = contender.method.slow_above if isinstance(contender, Builtin) else inf
    if graph.n_edges > limit and not run_slow:
        skip_reason = f"left out as too slow above {limit:,} edges; name it to run it"
    for repeats in trials:
        results: list[Partition | Cover] = []
        failure = skip_reason
        try:
            for trial in () if skip_reason else repeats[:1] if given else repeats:
                with prefixed(name if trial.k is None else f"{name}, k = {trial.k}"):
                    results.append(contender.run(graph, trial))
        except TimedOut as error:
            failure = skip_reason = f"{error}; timeout (--timeout) allows more"
        except GraphcutError as error:
            failure = str(error)
        except Exception as error:  # other people's code may raise anything
            failure = f"failed with {type(error).__name__}: {error}"
        results = [run.judged_by(known) if known else run for run in results if not failure]
        fields: dict[str, Any] = {"method": name, "node_weights": repeats[0].node_weight}
        runs = tuple(replace(run, **fields) for run in results if isinstance(run, Partition))
        covers = tuple(run for run in results if isinstance(run, Cover))
        setting = repeats[0].k, repeats[0].resolution
        yield Row(name, *setting, runs, failure, given, covers)


def _folding_notes(graph: Graph, contenders: dict[str, Contender], rows: list[Row]) -> list[str]:
    """Which methods made no use of the direction or the two modes by which they are scored."""
    blind = [
        name
        for name, entry in contenders.items()
        if isinstance(entry, Builtin) and not entry.method.oriented
        if any(row.runs for row in rows if row.method == name)
    ]
    if not (graph.is_oriented and blind):
        return []
    score = "Barber's modularity" if graph.bipartite else "the directed modularity"
    seen = "the folded graph" if graph.directed else "one kind of node"
    return [f"every row has {score}, but these methods saw {seen}: {', '.join(blind)}"]


def _bounds(
    graph: Graph, rows: list[Row], seed: int, timeout: float, notes: list[str]
) -> dict[str, list[float]]:
    """For Ncut and RatioCut, the lower bounds at k = 1, 2 and so on."""
    counts = [row.runs[0].k for row in rows if row.runs and row.asked_k]
    cheap = _CHEAP_BOUND // max(graph.n_edges, graph.n_nodes)
    counts += [row.runs[0].k for row in rows if row.runs and row.runs[0].k <= cheap]
    bounds: dict[str, list[float]] = {}

    def compute() -> None:
        for objective in IS_NORMALIZED:
            rng = np.random.default_rng(seed)
            bounds[objective] = cut_lower_bounds(graph.csr, max(counts), objective, rng).tolist()

    if counts and not graph.is_signed:
        try:
            with prefixed("lower bounds"):
                timed(compute, timeout)
        except (TimedOut, GraphcutError) as error:
            notes.append(f"lower bounds are missing: {error}")
    announce("scoring")
    return bounds
