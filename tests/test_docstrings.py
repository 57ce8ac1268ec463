"""Every name on the API page documents its parameters and its result, and has an example."""

import inspect
import re
from pathlib import Path
from pkgutil import resolve_name

import pytest

API_PAGE = (Path(__file__).parents[1] / "docs" / "api.md").read_text(encoding="utf-8")


def public_callables():
    for name, options in re.findall(r"^::: (\S+)((?:\n .*)*)", API_PAGE, re.MULTILINE):
        yield name
        for members in re.findall(r"members: \[(.*?)\]", options, re.DOTALL):
            paths = (f"{name}.{member}" for member in re.findall(r"\w+", members))
            yield from (path for path in paths if inspect.isfunction(resolve_name(path)))


def section(docstring, title):
    found = re.search(rf"^{title}:\n((?:    .*\n?)+)", docstring, re.MULTILINE)
    return found[1] if found else ""


@pytest.mark.parametrize("name", list(public_callables()))
def test_a_public_docstring_is_complete(name):
    public = resolve_name(name)
    docstring = inspect.cleandoc(public.__doc__)
    assert ">>> " in section(docstring, "Examples")
    if inspect.isclass(public) and not name.startswith("graphcut.estimators."):
        return  # users receive these, and never construct one
    signature = inspect.signature(public)
    documented = re.findall(r"^    \**(\w+): ", section(docstring, "Args"), re.MULTILINE)
    assert documented == [parameter for parameter in signature.parameters if parameter != "self"]
    if inspect.isfunction(public):
        assert bool(section(docstring, "Returns")) == (signature.return_annotation is not None)
