"""What GraphML and GEXF share: XML's text, and attributes that are declared with a type."""

import codecs
import re
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from graphcut._kernels.csr import Flags, Indices
from graphcut.graph.naming import CREATOR
from graphcut.io.read.formats.columns import Column, DefaultColumn, TextColumn
from graphcut.io.read.formats.tree import DOCUMENT, Children, Fields, Tree, groups, unescaped
from graphcut.io.read.tables import Source

_DECLARED_ENCODING = re.compile(rb"""\s*<\?xml[^>]*\sencoding\s*=\s*["']([\w.-]+)""")
_ASIDE = re.compile(r"<!\[CDATA\[(.*?)\]\]>|<!--.*?-->|<\?.*?\?>", re.DOTALL)


class Key(NamedTuple):
    """A declared attribute."""

    name: str
    kind: str = "string"
    default: bytes = b""  # as it is written, with a NUL after it
    is_dynamic: bool = False


def xml_tree(source: Source, root: str) -> tuple[Tree, Fields]:
    """The tree, and the children of its root."""
    declared = _DECLARED_ENCODING.match(source.data)
    encoding = declared[1].decode() if declared else None
    if source.data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE)):
        encoding = "utf-16"
    tree = Tree(replace(source, encoding=source.encoding or encoding), "XML", _texts)
    ((tag, top),) = tree.fields(DOCUMENT).items()
    if tag != root:
        raise source.error(f"it holds <{tag}>, not <{root}>; check --format")
    return tree, tree.fields(top.entries)


def is_ours(tree: Tree, creator: Children) -> bool:
    """Whether graphcut has signed the file in this element."""
    return len(creator.rows) == 1 and tree.decode(tree.raw_texts(creator.entries)) == [CREATOR]


def attribute_rows(tree: Tree, elements: Indices, *names: str) -> list[tuple[Any, ...]]:
    """These attributes of each of a few elements, and then its <default> as it is written."""
    fields, defaults = tree.fields(elements), [b""] * len(elements)
    for row, entry in zip(*tree.filled(fields["default"]), strict=True):
        defaults[row] = tree.raw_texts(entry[None])
    columns = (tree.spread(fields[f"@{name}"], len(elements)) for name in names)
    return list(zip(*columns, defaults, strict=True))


def text_column(tree: Tree, key: Key, children: Children) -> list[Column]:
    """A column of these values, unless all are empty."""
    if len(children.rows):
        rows, entries = tree.filled(children)
        if len(rows):
            raw, convert = tree.raw_texts(entries), partial(_typed, key.kind)
            return [TextColumn(key.name, rows, raw, convert, adds_up=key.is_dynamic)]
    return []


def default_columns(keys: dict[str, Key], count: int) -> list[Column]:
    rows = np.arange(count if any(key.default for key in keys.values()) else 0)
    values = ((key.name, _typed(key.kind, key.default)) for key in keys.values() if key.default)
    return [DefaultColumn(name, rows, value) for name, (value,) in values if count]


def keyed_columns(tree: Tree, keys: dict[str, Key], ids: Indices, values: Children) -> list[Column]:
    """The `values`, each under the key that its entry among the `ids` names."""
    columns: list[Column] = []
    if len(ids):
        names, codes = tree.distinct(ids)
        for name, places in zip(names, groups(codes, len(names)), strict=True):
            children = Children(values.rows[places], values.entries[places])
            columns += text_column(tree, keys.get(name) or Key(name), children)
    return columns


def with_flags(tree: Tree, flags: Flags, children: Children, meanings: dict[str, bool]) -> Flags:
    """The flags, with those of the `children`'s owners set by what their values mean."""
    if len(children.rows):
        values, codes = tree.distinct(children.entries)
        said = np.array([meanings.get(value.strip().lower(), -1) for value in values])[codes]
        flags[children.rows[said >= 0]] = said[said >= 0]
    return flags


def _texts(raw: bytes) -> list[str]:
    texts = raw.decode().split("\0")[:-1]
    if b"<" in raw:
        return [_with_asides(text) for text in texts]
    return list(map(unescaped, texts)) if b"&" in raw else texts


def _with_asides(text: str) -> str:
    """Comments go, and a CDATA section stays as it is written."""
    parts = _ASIDE.split(text)
    parts[::2] = map(unescaped, parts[::2])
    return "".join(filter(None, parts))


def _boolean(text: str) -> bool | None:
    return text.strip().lower() in ("true", "1") if text.strip() else None


_TYPES: dict[str, Callable[[str], Any]] = {
    **dict.fromkeys(("int", "integer", "long", "short", "byte", "biginteger"), int),
    **dict.fromkeys(("float", "double", "bigdecimal"), float),
    "boolean": _boolean,
}


def _typed(kind: str, raw: bytes) -> list[Any]:
    """A value that is not of its declared type stays text."""
    texts = _texts(raw)
    if convert := _TYPES.get(kind):
        with suppress(ValueError):
            return list(map(convert, texts))
        return [_converted(convert, text) for text in texts]
    return [text if text.strip() else None for text in texts]


def _converted(convert: Callable[[str], Any], text: str) -> Any:
    try:
        return convert(text)
    except ValueError:
        return text if text.strip() else None
