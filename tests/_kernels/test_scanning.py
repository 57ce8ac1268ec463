"""The compiled scanners against Python's own parsers."""

from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphcut import GraphcutError
from graphcut.io.read.formats.markup import xml_tree
from graphcut.io.read.formats.numbered import number_rows, scanned_numbers
from graphcut.io.read.formats.tree import DOCUMENT
from graphcut.io.read.tables import Source


def scanned(words):
    return scanned_numbers(" ".join(words).encode() + b"\n", ord("\n"))[0]


@pytest.mark.parametrize("form", ["{!r}", "{:.18e}", "{:.6f}", "{:+.3E}", "{:.15g}", "{:.0f}"])
def test_numbers_are_the_floats_that_python_reads(form):
    rng = np.random.default_rng(0)
    values = rng.normal(size=20_000) * 10.0 ** rng.integers(-30, 12, 20_000)
    words = list(map(form.format, values.tolist()))
    found, expected = scanned(words), np.array(list(map(float, words)))
    is_read = ~np.isnan(found)
    assert is_read.mean() > 0.99
    assert np.array_equal(found[is_read], expected[is_read])


def test_numbers_too_hard_for_the_kernel_are_still_right():
    words = ["9007199254740993.0", "1e23", "1e-300", "0." + "3" * 30, "1" * 25, "0.5e0", "00012"]
    source = Source("x", " ".join(words).encode())
    found = number_rows(source, source.text()).numbers(slice(None))
    assert found.tolist() == list(map(float, words))


def test_other_words_are_no_numbers():
    assert np.isnan(scanned(["-", ".", "1e", "e5", "1.2.3", "1,5", "0x1", "1e+", "1e99999"])).all()


def test_more_rows_than_the_first_room():
    values, indptr, _ = scanned_numbers(b"1\n\n" * 5000, ord("\n"))
    assert (len(values), len(indptr)) == (5000, 10_001)


TEXTS = st.text(st.sampled_from("ab <>&\"'é\n]-?"), max_size=12)
NAMES = st.sampled_from(["a", "b", "long-name.1", "long-name.2", "é"])


def element(tag, attributes, text, children):
    made = ElementTree.Element(tag, attributes)
    made.text = text
    made.extend(children)
    return made


ELEMENTS = st.recursive(
    st.builds(element, NAMES, st.dictionaries(NAMES, TEXTS), TEXTS, st.just([])),
    lambda inner: st.builds(
        element, NAMES, st.dictionaries(NAMES, TEXTS), TEXTS, st.lists(inner, max_size=3)
    ),
    max_leaves=6,
)


def assert_same(tree, entries, expected):
    text = expected.text or ""
    assert tree.decode(tree.raw_texts(entries)) == [text if text.strip() else ""]
    fields = tree.fields(entries)
    attributes = {name[1:]: tree.spread(fields[name], 1)[0] for name in fields if name[0] == "@"}
    assert attributes == expected.attrib
    assert {name for name in fields if name[0] != "@"} == {child.tag for child in expected}
    for tag in {child.tag for child in expected}:
        for entry, child in zip(fields[tag].entries, expected.findall(tag), strict=True):
            assert_same(tree, entry[None], child)


@given(ELEMENTS, st.sampled_from(["utf-8", "iso-8859-1", "utf-16"]))
def test_xml_is_the_tree_that_python_wrote(root, encoding):
    tree, _ = xml_tree(Source("x", ElementTree.tostring(root, encoding)), root.tag)
    assert_same(tree, tree.fields(DOCUMENT)[root.tag].entries, root)


MARKUP = (
    b"<?xml version='1.0'?><!DOCTYPE a SYSTEM 'a.dtd'><!-- <b> --><a x = '1>\"' y=\"&#x41;\">"
    b"<b>one<!-- > --><![CDATA[<&amp;]]>&lt;<?pi <?></b ><b\n/></a>"
)


def test_comments_cdata_and_instructions():
    tree, _ = xml_tree(Source("x", MARKUP), "a")
    assert_same(tree, tree.fields(DOCUMENT)["a"].entries, ElementTree.fromstring(MARKUP))


def test_xml_that_is_cut_anywhere_is_refused():
    for length in range(len(MARKUP)):
        with pytest.raises(GraphcutError, match=r"line \d"):
            xml_tree(Source("x", MARKUP[:length]), "a")


def test_more_entries_than_the_first_room():
    _, top = xml_tree(Source("x", b"<a>" + b"<b/>" * 5000 + b"</a>"), "a")
    assert len(top["b"].entries) == 5000
