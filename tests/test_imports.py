"""No import runs in a circle.

import-linter holds the layers of packages. This follows single modules, also through the names
that a package loads lazily, which it cannot see.
"""

import ast
from pathlib import Path

import networkx as nx
import pytest

import graphcut

ROOT = Path(graphcut.__file__).parent


def module_name(path):
    return ".".join(path.relative_to(ROOT.parent).with_suffix("").parts).removesuffix(".__init__")


def nodes_of(path):
    return ast.walk(ast.parse(path.read_text(encoding="utf-8")))


def imported_names(path):
    """Wherever they stand: in a function, under `TYPE_CHECKING`, or as `graphcut.name`."""
    for node in nodes_of(path):
        match node:
            case ast.Import(names=names):
                yield from (alias.name for alias in names)
            case ast.ImportFrom(module=module, names=names):
                yield from (f"{module}.{alias.name}" for alias in names)
            case ast.Attribute(value=ast.Name(id="graphcut"), attr=name):
                yield f"graphcut.{name}"


@pytest.fixture(scope="module")
def imports():
    """An arc from each module to each that it imports."""
    files = {module_name(path): path for path in ROOT.rglob("*.py")}
    lazy = {
        f"{module_name(stub)}.{alias.name}": f"{module_name(stub)}.{node.module}.{alias.name}"
        for stub in ROOT.rglob("*.pyi")
        for node in nodes_of(stub)
        if isinstance(node, ast.ImportFrom) and node.module
        for alias in node.names
    }

    def defining_module(name):
        while name in lazy:
            name = lazy[name]
        while name and name not in files:
            name = name.rpartition(".")[0]
        return name

    return nx.DiGraph(
        (module, imported)
        for module, path in files.items()
        for imported in map(defining_module, imported_names(path))
        if imported not in ("", module)
    )


def test_no_import_runs_in_a_circle(imports):
    assert imports.has_edge("graphcut.api.run", "graphcut.io.read.parts")  # through a lazy name
    assert next(nx.simple_cycles(imports), None) is None
