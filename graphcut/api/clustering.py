"""Similarity graphs of points, and clusters of them."""

import inspect
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace
from time import perf_counter
from typing import Any

import numpy as np

import graphcut
from graphcut._kernels.csr import Indices
from graphcut._runtime.parallel import limit_threads
from graphcut._runtime.progress import notebook_progress
from graphcut._runtime.randomness import DEFAULT_SEED, Seed, resolve_seed
from graphcut._text.summary import Caveat, counted
from graphcut.errors import GraphcutError, require_choice
from graphcut.io.read import known_labels
from graphcut.io.read.point_sources import as_points
from graphcut.io.read.points import Choice, Column, Columns, PointsLike, truth_column
from graphcut.labels.parts import PartsLike
from graphcut.methods import Solution
from graphcut.methods.registry import Method, named_method
from graphcut.points.cloud import Cloud, PointGraph
from graphcut.points.features import SCALES
from graphcut.points.neighbours import METRICS
from graphcut.points.recipe import neighbours_needed, survey
from graphcut.points.similarity import Similarity, join_points, with_copies
from graphcut.results.partition import Partition

# Controls that count rows or name them, so that duplicates cannot be set aside.
_ROW_CONTROLS = {"imbalance", "min_size", "max_size", "node_weight", "shares", "fixed", "initial"}


@notebook_progress()
def from_points(
    points: PointsLike,
    *,
    graph: str | None = None,
    kernel: str | None = None,
    metric: str = "euclidean",
    neighbors: int | None = None,
    epsilon: float | None = None,
    sigma: float | None = None,
    gamma: float | None = None,
    coef0: float | None = None,
    degree: int | None = None,
    scale: str | None = None,
    columns: Columns = None,
    ignore: Columns = None,
    categorical: Columns = None,
    id: Column | None = None,
    truth: Column | None = None,
    encoding: str | None = None,
    separator: str | None = None,
    decimal: str | None = None,
    header: bool | None = None,
    sheet: str | None = None,
) -> PointGraph:
    """The similarity graph of the rows of an array, a sparse matrix, a data frame or a table file.

    Its nodes are the rows, in their order, and its `notes` say how each column was treated.

    - `graph`: "knn" (the default) joins two points if either is among the other's 10 `neighbors`,
      "mutual-knn" if both are, "epsilon" if they lie within `epsilon`, and "full" always.
    - `kernel`: the weight at the distance d. With sᵢ the mean distance from i to its neighbours:
        - "shared": exp(−2d² / sᵢsⱼ) × the overlap of the two neighbourhoods;
        - "density", the default for knn: the same, but lighter where the points are sparse;
        - "local": exp(−d² / sᵢsⱼ) (Zelnik-Manor and Perona 2004);
        - "gaussian": exp(−d² / 2 `sigma`²);
        - "polynomial": (`gamma` x·y + `coef0`)^`degree`; "sigmoid": tanh(`gamma` x·y + `coef0`);
        - "cosine", or "binary", which is 1.
    - `metric`: "euclidean", "manhattan", "cosine", or "precomputed" for a matrix of distances.
    - `scale`: "auto", "range", "standard" or "none". The default is "auto", or "none" where
      `epsilon`, `sigma`, a cosine or a dot product speaks of your own units.
    - `columns`, `ignore`: the features, or what is none. Columns go by name, or by number from 1.
    - `categorical`: columns whose numbers are codes.
    - `id`, `truth`: the column that names the rows, and one of known labels. Neither is a feature.

    The rest say how to read a file, as in `read_graph`.

    >>> from_points([[0, 0], [0, 1], [5, 5], [5, 6]], epsilon=2)
    Graph(4 nodes, 2 edges)
    """
    how = Similarity(graph, kernel, neighbors, epsilon, sigma, gamma, coef0, degree)
    require_choice("metric", metric, METRICS)
    if metric == "precomputed" and scale not in (None, "none"):
        raise GraphcutError("precomputed distances have no columns to scale; leave scale out")
    if scale is not None:
        require_choice("scale", scale, SCALES)
    choice = Choice(columns=columns, ignore=ignore, categorical=categorical, id=id, truth=truth)
    reading = {"encoding": encoding, "separator": separator, "decimal": decimal}
    given = reading | {"header": header, "sheet": sheet}
    table = as_points(points, choice, {name: at for name, at in given.items() if at is not None})

    if scale is None:
        is_raw = how.needs_raw_units or metric == "cosine" or table.has_one_unit
        scale = "none" if is_raw else "auto"
    cloud = Cloud.of(table, metric, scale)
    if is_default := how == Similarity():
        cloud.neighbours(neighbours_needed(len(cloud)))
    core, description = join_points(cloud, how)
    notes = [*table.notes, *(cloud.treatment.notes if cloud.treatment else ()), description]
    if repeats := len(table.names) - len(cloud):
        notes.append(f"{counted(repeats, 'repeated row')} joined to the first of each kind")
    if len(cloud) > 1 and (alone := int((np.diff(core.indptr) == 0).sum())):
        if alone == len(cloud):
            raise GraphcutError("no two points are joined; widen the graph or the kernel")
        note = f"no edge reaches {counted(alone, 'point')}; widen the graph or the kernel"
        notes.append(Caveat(note))
    return PointGraph(
        with_copies(core, cloud),
        table.names,
        tuple(notes),
        table.attributes,
        path=table.path,
        cloud=cloud,
        core=core,
        is_default=is_default,
        frame_index=table.frame_index,
    )


_SHAPING = frozenset(inspect.signature(from_points).parameters)


@notebook_progress()
def cluster(
    points: PointsLike,
    k: int | None = None,
    *,
    method: str = "self-tuning",
    centers: Iterable[Hashable] | None = None,
    truth: PartsLike | None = None,
    seed: Seed = DEFAULT_SEED,
    threads: int | None = None,
    **options: Any,
) -> Partition:
    """Split the rows of an array, a sparse matrix, a data frame or a table file into k clusters.

    Without `k` it chooses one, and a note says so. Equal rows share a cluster.

    - `method`: "self-tuning", "density-peaks", "nmfsc", "bspc", "k-means", or any method of
      `partition` or `communities`. See `Partition.details` for what they find besides labels.
    - `centers`: for "density-peaks", the rows that are to be the centres.
    - `truth`: known labels, as an array, a dict, a file or a column's name; that is no feature.
    - `options`: those of `from_points`, and the method's own. `points` may be its result, too.

    >>> cluster([0, 100, 200, 5000, 5100, 5200], 2).labels.tolist()
    [0, 0, 0, 1, 1, 1]
    """
    chosen, seed = named_method(method), resolve_seed(seed)
    began = perf_counter()
    with limit_threads(threads):
        truth = list(truth) if isinstance(truth, Iterator) else truth  # it is read twice
        graph, controls = _graph_and_controls(points, truth, options)
        if centers is not None:
            controls["centers"] = _as_centers(graph, centers, k)
            k = len(controls["centers"])
        asked = None if k is None else _require_clusters(graph, k)
        solution, aims = _solve(graph, asked, chosen, seed, controls)
    result = Partition.from_labels(
        graph,
        solution.labels,
        method=method,
        seed=seed,
        seconds=perf_counter() - began,
        notes=solution.notes,
        keep_order=any(controls.get(name) is not None for name in ("shares", "fixed", "initial")),
        settings={"method": method, "k": asked} | controls,
        details=solution.details,
    )
    remark = (f"k was not given, and was chosen as {result.k}",) * (k is None)
    return replace(result, **aims, notes=tuple(dict.fromkeys(result.notes + remark))).against(truth)


def _graph_and_controls(
    points: PointsLike, truth: Any, options: dict[str, Any]
) -> tuple[PointGraph, dict[str, Any]]:
    """The graph, and the options that `from_points` does not take."""
    shaping = {name: at for name, at in options.items() if name in _SHAPING}
    if not isinstance(points, PointGraph):
        points = from_points(points, **shaping, truth=truth_column(truth))
    elif shaping:
        raise GraphcutError(f"this graph is built already; give {min(shaping)} to from_points")
    if truth is not None:
        known_labels(points, truth)  # a mistake in them should show before the work
    return points, {name: at for name, at in options.items() if name not in shaping}


def _solve(
    graph: PointGraph, k: int | None, method: Method, seed: int, controls: dict[str, Any]
) -> tuple[Solution, dict[str, Any]]:
    """The solution for all rows, and what the method aimed at, as fields of a `Partition`."""
    cloud, distinct = graph.cloud, graph.distinct()
    if k is None and not method.finds_k and not controls.keys() & {"shares", "initial"}:
        k = survey(distinct, None, np.random.default_rng(seed))[1]
    if "cluster" in method.verbs:
        objective = method.objectives[0]
        labels, notes, details = method.run(distinct, k, objective, seed, None, controls)
        details = details.for_rows(cloud.point_of, cloud.first_row)
        return Solution(labels[cloud.point_of], notes, details), {"objective": objective}
    by_row = bool(controls.keys() & _ROW_CONTROLS) or "cut" in (
        controls.get("objective") or method.objectives[0],
    )
    if method.verbs[0] == "partition" and "min_size" in method.controls and not by_row:
        controls["min_size"] = 1  # among points, a small group that lies apart is a true cluster
    verb = getattr(graphcut, method.verbs[0])
    found = verb(graph if by_row else distinct, k, method=method.name, seed=seed, **controls)
    labels = found.labels if by_row else found.labels[cloud.point_of]
    aims = {name: getattr(found, name) for name in ("objective", "node_weights", "shares")}
    return Solution(labels, found.notes), aims


def _require_clusters(graph: PointGraph, k: object) -> int:
    if (count := graph.require_parts(k)) > len(graph.cloud):
        distinct = counted(len(graph.cloud), "distinct row")
        raise GraphcutError(f"cannot make {count} clusters of {distinct}; lower k")
    return count


def _as_centers(graph: PointGraph, centers: Iterable[Hashable], k: int | None) -> Indices:
    named = list(centers) if isinstance(centers, Iterable) else [centers]
    for centre in named:
        if not isinstance(centre, Hashable) or centre not in graph.positions:
            raise GraphcutError(f"the centre {centre!r} names no row; use ids, or numbers from 0")
    points = graph.cloud.point_of[[graph.positions[centre] for centre in named]]
    if not named or len(set(points)) < len(points) or k not in (None, len(points)):
        raise GraphcutError("centers must be different points, one for each of the k clusters")
    return points
