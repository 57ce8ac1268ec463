"""What a call costs apart from its algorithm: conversion, tiny inputs and start-up."""

import os
import subprocess
import sys
import tempfile
import timeit
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

import networkx as nx

import graphcut
from benchmarks.harness import Settings, side_by_side
from benchmarks.tables import duration, header, row

SMALL_FILE = Path(__file__).parents[2] / "data" / "les-miserables.csv"


def conversion(settings: Settings) -> Iterator[str]:
    return side_by_side(
        settings,
        settings.cases(["4elt", "road-luxembourg", "astro-ph", "github-musae", "lfr-1m"]),
        {"as_graph": lambda case: partial(graphcut.as_graph, case.graph.to_networkx())},
        {"NetworkX": lambda case: partial(nx.to_scipy_sparse_array, case.graph.to_networkx())},
    )


def small_call(settings: Settings) -> Iterator[str]:
    yield "Warm calls on NetworkX's karate club graph, conversion included.\n"
    yield from header("job", "graphcut", "NetworkX", "speed-up")
    graph = nx.karate_club_graph()
    halves = graphcut.partition(graph, 2).communities()
    jobs = {
        "bisection (NetworkX: `spectral_bisection`)": (
            lambda: graphcut.partition(graph, 2).communities(),
            lambda: nx.spectral_bisection(graph, seed=0),
        ),
        "Kernighan-Lin": (
            lambda: graphcut.partition(graph, 2, method="kernighan-lin").communities(),
            lambda: nx.community.kernighan_lin_bisection(graph, seed=0),
        ),
        "communities (NetworkX: `louvain_communities`)": (
            lambda: graphcut.communities(graph).communities(),
            lambda: nx.community.louvain_communities(graph, seed=0),
        ),
        "label propagation": (
            lambda: graphcut.communities(graph, method="label-propagation").communities(),
            lambda: list(nx.community.fast_label_propagation_communities(graph, weight="weight")),
        ),
        "Fiedler vector": (
            lambda: graphcut.fiedler_vector(graph),
            lambda: nx.fiedler_vector(graph, method="lanczos", seed=0),
        ),
        "cut": (
            lambda: graphcut.cut(graph, halves),
            lambda: nx.cut_size(graph, *halves, weight="weight"),
        ),
        "Ncut": (
            lambda: graphcut.ncut(graph, halves),
            lambda: nx.normalized_cut_size(graph, *halves, weight="weight"),
        ),
        "modularity": (
            lambda: graphcut.modularity(graph, halves),
            lambda: nx.community.modularity(graph, halves),
        ),
        "Laplacian": (lambda: graphcut.laplacian(graph), lambda: nx.laplacian_matrix(graph)),
    }
    for job, calls in jobs.items():
        ours, theirs = (_best_time(call, 20 * settings.repeats) for call in calls)
        yield row(job, duration(ours), duration(theirs), f"{theirs / ours:.2f}")


def first_run(settings: Settings) -> Iterator[str]:
    """Each command starts with an empty cache of kernels."""
    yield from header("Command", "First run", "Later runs")
    for verb, *options in ["communities"], ["partition", "-k", "4"], ["compare", "-k", "4"]:
        with tempfile.TemporaryDirectory() as cache:
            arguments = "-m", "graphcut", verb, SMALL_FILE, *options
            run = partial(_python, *arguments, NUMBA_CACHE_DIR=cache)
            times = _best_time(run, 1), _best_time(run, settings.repeats)
        yield row(f"`graphcut {verb}`", *map(duration, times))
    peer = _best_time(partial(_python, "-c", "import sklearn.cluster"), 1 + settings.repeats)
    yield row("`python -c 'import sklearn.cluster'`", "", duration(peer))


def _best_time(call: Callable[[], object], repeats: int) -> float:
    return min(timeit.repeat(call, number=1, repeat=repeats))


def _python(*arguments: str | Path, **variables: str) -> None:
    command, environment = [sys.executable, *arguments], os.environ | variables
    subprocess.run(command, env=environment, check=True, capture_output=True)
