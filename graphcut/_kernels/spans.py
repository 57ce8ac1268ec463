"""Stretches of a text: number the distinct ones, and copy some out."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphcut._kernels.csr import Indices, Integers
from graphcut._kernels.jit import inlined, kernel, record
from graphcut._kernels.numerals import Text, byte

_EXACT_BYTES = 7  # no two words up to this long have the same key
_LONG = np.uint64(2**63)
_GOLDEN = np.uint64(0x9E3779B97F4A7C15)


@record
class Lexicon(NamedTuple):
    """A hash table of words. They are numbered from 1, and `ends[0]` counts them."""

    keys: NDArray[np.uint64]
    numbers: Indices  # 0 in an empty slot
    starts: Integers
    ends: Integers


def new_lexicon(words: int) -> Lexicon:
    slots = 2 << words.bit_length()
    places = np.zeros((2, words + 1), np.intp)
    return Lexicon(np.empty(slots, np.uint64), np.zeros(slots, np.uint32), *places)


@inlined
def extended(key: np.uint64, letter: int) -> np.uint64:
    """The key of a word with one more letter. That of no letters is 0."""
    return key * np.uint64(257) + np.uint64(letter + 1)


@inlined
def look_up(lexicon: Lexicon, text: Text, start: int, end: int, key: np.uint64) -> int:
    """The number of a word, which is entered if it is new; 0 if there is no room for it."""
    is_long, mask = end - start > _EXACT_BYTES, np.uint64(len(lexicon.keys) - 1)
    key = key | _LONG if is_long else key
    slot = (key ^ key >> np.uint64(29)) * _GOLDEN >> np.uint64(32) & mask
    while lexicon.numbers[slot]:
        if lexicon.keys[slot] == key:
            number = np.int64(lexicon.numbers[slot])
            at, other = start, lexicon.starts[number] if is_long else 0
            if is_long and lexicon.ends[number] - other == end - start:
                while at < end and byte(text, at) == byte(text, other + at - start):
                    at += 1
            if not is_long or at == end:
                return number  # type: ignore[return-value]
        slot = slot + np.uint64(1) & mask
    number = lexicon.ends[0] + 1
    if number == len(lexicon.ends):
        return 0
    lexicon.keys[slot], lexicon.numbers[slot] = key, number
    lexicon.starts[number], lexicon.ends[number], lexicon.ends[0] = start, end, number
    return number  # type: ignore[no-any-return]


@kernel
def number_spans(
    text: Text, starts: Integers, ends: Integers, chosen: Indices, lexicon: Lexicon, codes: Indices
) -> bool:
    """Give equal spans among the `chosen` equal codes from 0. False if the lexicon is too small."""
    for row in range(len(chosen)):
        start, end, key = starts[chosen[row]], ends[chosen[row]], np.uint64(0)
        for at in range(start, end):
            key = extended(key, byte(text, at))
        number = look_up(lexicon, text, start, end, key)
        if not number:
            return False
        codes[row] = number - 1
    return True


@kernel
def copy_spans(text: Text, starts: Integers, ends: Integers, chosen: Indices, raw: Text) -> int:
    """Copy the `chosen` spans, each with a NUL after it. If `raw` is empty, only measure."""
    length = 0
    for span in chosen:
        start, size = starts[span], ends[span] - starts[span]
        if len(raw):
            for offset in range(size):
                raw[np.uint64(length + offset)] = byte(text, start + offset)
            raw[length + size] = 0
        length += size + 1
    return length
