"""The NetworkX backend "graphcut": what it serves, and when.

Every `import networkx` loads this file, so it imports nothing heavy.
"""

from collections.abc import Callable
from functools import partial
from importlib import import_module
from inspect import signature
from itertools import accumulate
from math import inf
from typing import Any

from graphcut.errors import GraphcutError

# Each function's module here, and the number of edges from which it beats NetworkX's own.
SERVED = {
    "louvain_communities": ("groups", 150),
    "louvain_partitions": ("groups", 150),
    "leiden_communities": ("groups", 150),
    "leiden_partitions": ("groups", 150),
    "asyn_lpa_communities": ("groups", 200),
    "fast_label_propagation_communities": ("groups", 200),
    "label_propagation_communities": ("groups", 200),
    "kernighan_lin_bisection": ("groups", 300),
    "modularity": ("scores", 1000),
    # NetworkX reads only the edges at the given nodes, which may be few. We read them all.
    "cut_size": ("scores", inf),
    "volume": ("scores", inf),
    "normalized_cut_size": ("scores", inf),
    "conductance": ("scores", inf),
    "laplacian_matrix": ("spectra", 1000),
    "normalized_laplacian_matrix": ("spectra", 1000),
    "algebraic_connectivity": ("spectra", 30),
    "fiedler_vector": ("spectra", 30),
    "spectral_bisection": ("spectra", 30),
}


def get_info() -> dict[str, Any]:
    """What NetworkX tells of this backend in its docstrings."""
    return {
        "backend_name": "graphcut",
        "project": "graphcut",
        "package": "graphcut",
        "short_summary": "Compiled communities, cuts and spectra.",
        "functions": {name: {} for name in SERVED},
    }


def can_run(name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool | str:
    """`True`, or the reason why the call is left to NetworkX."""
    # Views such as `G.nodes()` are callable too, so a positional argument must be named first.
    if any(map(callable, args[1:])):
        kwargs = dict(zip(signature(_original(name)).parameters, args, strict=False)) | kwargs
    if callable(kwargs.get("weight")):
        return "graphcut reads weights from an attribute, not from a function"
    return True


def should_run(name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool | str:
    """`True`, or the reason why NetworkX would be done sooner."""
    graph, least = _graph(args, kwargs), SERVED[name][1]
    if name.endswith("laplacian_matrix"):
        nodelist = args[1] if len(args) > 1 else kwargs.get("nodelist")
        if nodelist is not None and 4 * len(nodelist) < len(graph):
            return "NetworkX reads only the edges at the few nodes in nodelist"
    arcs = accumulate(map(len, graph._adj.values()))
    if least < inf and any(count >= 2 * least for count in arcs):
        return True
    return "NetworkX is faster than the conversion"


def convert_from_nx(graph: Any, **wishes: Any) -> Any:
    """The graph itself, which each function reads afresh.

    A cached copy would miss a change such as `G[u][v]["weight"] = 2`, and give a wrong result.
    Detaching our shelf of the cache spares users NetworkX's warning about such copies.
    """
    cache = getattr(graph, "__networkx_cache__", None) or {}
    cache.get("backends", {}).pop("graphcut", None)
    return graph


def convert_to_nx(result: Any, *, name: str | None = None) -> Any:
    """Results have NetworkX's types already."""
    return result


def on_start_tests(items: list[Any]) -> None:
    """Mark those of NetworkX's own tests that only its random sequence can pass."""
    from graphcut.nx_backend.expected_failures import mark

    mark(items)


def __getattr__(name: str) -> Callable[..., Any]:
    if name not in SERVED:
        raise AttributeError(f"the graphcut backend does not serve {name!r}")
    return partial(_serve, name)


def _serve(name: str, /, *args: Any, **kwargs: Any) -> Any:
    """What graphcut refuses goes to NetworkX, which gives its own answer or its own exception."""
    try:
        return getattr(import_module(f"{__name__}.{SERVED[name][0]}"), name)(*args, **kwargs)
    except GraphcutError:
        original = _original(name)
        if "networkx" not in original.backends:
            raise
    return original(*args, **kwargs, backend="networkx")


def _original(name: str) -> Any:
    import networkx as nx

    return getattr(nx.community, name, None) or getattr(nx, name)


def _graph(args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
    return args[0] if args else kwargs["G"]
