"""XML and GML to a tree in flat arrays. The text ends with a line break."""

from typing import NamedTuple

import numpy as np

from graphcut._kernels.csr import Indices, Integers
from graphcut._kernels.jit import inlined, kernel, record
from graphcut._kernels.numerals import NEWLINE, SPACE, Text, byte
from graphcut._kernels.spans import Lexicon, extended, look_up

# How a scan ends.
DONE, FULL, CUT_SHORT, OUT_OF_PLACE, WRONG_END_TAG, ENTITY, TOO_DEEP, TOO_MANY_NAMES = range(8)

_LESS, _GREATER, _SLASH, _EQUALS, _COLON, _BANG, _QUERY, _DASH = b"<>/=:!?-"
_OPEN, _CLOSE, _QUOTE, _APOSTROPHE, _BACKSLASH, _HASH, _NINE, _E, _N = b"[]\"'\\#9EN"
_IN_NAME = np.array(
    [code > 127 or chr(code).isalnum() or chr(code) in "_.-:" for code in range(256)]
)


@record
class Tape(NamedTuple):
    """The elements and attributes in the order of the text, after the document as entry 0.

    In GML, a list is an element and any other value an attribute. An attribute's span is its value.
    An element's is its text up to its first child, and empty if that is blank.
    """

    parents: Indices
    names: Indices  # twice the name's number in the lexicon, plus one for an attribute
    starts: Integers
    ends: Integers


@inlined
def _enter(tape: Tape, entry: int, parent: int, name: int, start: int, end: int) -> None:
    at = np.uint64(entry)
    tape.parents[at], tape.names[at], tape.starts[at], tape.ends[at] = parent, name, start, end


@inlined
def _past_blanks(text: Text, at: int) -> int:
    """The next place that is not blank, or else the last."""
    while byte(text, at) <= SPACE and at < len(text) - 1:
        at += 1
    return at


@inlined
def _name(lexicon: Lexicon, text: Text, at: int, drops_prefix: bool) -> tuple[int, int]:
    """Twice the number of the name that starts here, and the place after it."""
    start, key = at, np.uint64(0)
    while _IN_NAME[np.uint64(byte(text, at))]:
        letter = byte(text, at)
        key, at = extended(key, letter), at + 1
        if letter == _COLON and drops_prefix:
            start, key = at, np.uint64(0)
    return 2 * look_up(lexicon, text, start, at, key), at


@inlined
def _past_aside(text: Text, at: int) -> int:
    """The end of the comment, CDATA section or instruction that starts here, or of the text."""
    mark, marks = (_QUERY, 1) if byte(text, at + 1) == _QUERY else (_DASH, 2)
    mark = _CLOSE if byte(text, at + 2) == _OPEN else mark
    for end in range(at + 2 + 2 * marks, len(text)):
        if byte(text, end) == _GREATER and byte(text, end - 1) == byte(text, end - marks) == mark:
            return end
    return len(text) - 1


@kernel
def scan_xml(text: Text, tape: Tape, lexicon: Lexicon, max_depth: int) -> tuple[int, int, int]:
    """Returns how the scan ended, where, and the number of entries. Tags lose their prefixes."""
    last, count = len(text) - 1, 1
    at = parent = depth = 0
    in_first_text = False
    while at < last:
        at = _past_blanks(text, at)
        has_text = byte(text, at) != _LESS
        while byte(text, at) != _LESS and at < last:
            at += 1
        if at == last:
            break
        mark = byte(text, at + 1)
        if in_first_text and (has_text or mark in (_BANG, _QUERY)):
            tape.ends[parent] = -1  # not blank, so it ends at the next tag
        if mark in (_BANG, _QUERY):
            if mark == _QUERY or byte(text, at + 2) in (_DASH, _OPEN):
                at = min(_past_aside(text, at) + 1, last)
            elif byte(text, at + 2) == _E and byte(text, at + 3) == _N:
                return ENTITY, at, count
            elif count > 1:
                return OUT_OF_PLACE, at, count
            else:  # the document type, or a declaration inside it
                at += 2
            continue
        if in_first_text and tape.ends[parent] < 0:
            tape.ends[parent] = at
        in_first_text, is_end_tag = False, mark == _SLASH
        element = 0
        start = at + 1 + is_end_tag
        while True:  # the tag's name, then each attribute's
            name, at = _name(lexicon, text, start, element == 0)
            if at == start or (depth == 0 and count > 1 and element == 0):
                return OUT_OF_PLACE, at, count
            if not name or count == len(tape.names):
                return FULL if name else TOO_MANY_NAMES, at, count
            at = _past_blanks(text, at)
            if is_end_tag:
                break
            if element:
                if byte(text, at) != _EQUALS:
                    return OUT_OF_PLACE, at, count
                start = at = _past_blanks(text, at + 1)
                quote = byte(text, at)
                if quote not in (_QUOTE, _APOSTROPHE):
                    return OUT_OF_PLACE, at, count
                at += 1
                while byte(text, at) != quote:
                    if byte(text, at) == _LESS or at == last:
                        return OUT_OF_PLACE, start if at < last else at, count
                    at += 1
                _enter(tape, count, element, name + 1, start + 1, at)
                at = _past_blanks(text, at + 1)
            else:
                _enter(tape, count, parent, name, at, at)
                element = count
            count, start = count + 1, at
            if byte(text, at) in (_GREATER, _SLASH):
                break
        is_empty = byte(text, at) == _SLASH and not is_end_tag
        at += is_empty
        if byte(text, at) != _GREATER:
            return OUT_OF_PLACE, at, count
        at += 1
        if is_end_tag:
            if name != tape.names[parent]:
                return WRONG_END_TAG, at - 1, count
            parent, depth = np.int64(tape.parents[parent]), depth - 1  # type: ignore[assignment]
        elif not is_empty:
            parent, depth, in_first_text = element, depth + 1, True
            tape.starts[element] = tape.ends[element] = at
            if depth > max_depth:
                return TOO_DEEP, at, count
    return CUT_SHORT if depth or count == 1 else DONE, last, count


@kernel
def scan_gml(text: Text, tape: Tape, lexicon: Lexicon, max_depth: int) -> tuple[int, int, int]:
    """Returns how the scan ended, where, and the number of entries. Strings keep their quotes."""
    last, count = len(text) - 1, 1
    at = parent = depth = 0
    while at < last:
        at = _past_blanks(text, at)
        if at == last:
            break
        letter = byte(text, at)
        if letter == _HASH:
            while byte(text, at) != NEWLINE:
                at += 1
            continue
        if letter == _CLOSE and depth:
            parent, depth, at = np.int64(tape.parents[parent]), depth - 1, at + 1  # type: ignore[assignment]
            continue
        if letter <= _NINE or not _IN_NAME[letter]:
            return OUT_OF_PLACE, at, count
        key = at
        name, at = _name(lexicon, text, at, False)
        if not name or count == len(tape.names):
            return FULL if name else TOO_MANY_NAMES, at, count
        start = at = _past_blanks(text, at)
        if byte(text, at) == _OPEN:
            _enter(tape, count, parent, name, key, key)
            parent, depth, count, at = count, depth + 1, count + 1, at + 1
            if depth > max_depth:
                return TOO_DEEP, at, count
            continue
        if byte(text, at) == _QUOTE:
            at += 1
            # Some programs write a quote as \", and others end a string with a backslash.
            while at < last and (
                byte(text, at) != _QUOTE
                or (byte(text, at - 1) == _BACKSLASH and byte(text, at + 1) > SPACE)
            ):
                at += 1
            if at == last:
                return OUT_OF_PLACE, start, count
            at += 1
        else:
            while byte(text, at) > SPACE and byte(text, at) not in (_OPEN, _CLOSE, _QUOTE):
                at += 1
            if at == start:
                return OUT_OF_PLACE, at, count
        _enter(tape, count, parent, name + 1, start, at)
        count += 1
    return CUT_SHORT if depth else DONE, last, count


@kernel
def group_children(
    tape: Tape, owners: Indices, cursors: Integers, rows: Indices, children: Indices
) -> None:
    """List the children of the `owners`, and whose each is, at the cursor of their name.

    If `children` is empty, the cursors only count.
    """
    for row in range(len(owners)):
        owner = owners[row]
        for entry in range(np.uint64(owner) + np.uint64(1), np.uint64(len(tape.parents))):
            if tape.parents[entry] < owner:
                break
            if tape.parents[entry] == owner:
                place = np.uint64(cursors[tape.names[entry]])
                cursors[tape.names[entry]] += 1
                if len(children):
                    rows[place], children[place] = row, entry
