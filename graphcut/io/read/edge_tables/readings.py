"""The plausible readings of a table of edges. One is taken; several are a question."""

from itertools import combinations
from typing import Any, NamedTuple

from graphcut.io.read.edge_tables import conventions
from graphcut.io.read.edge_tables.conventions import Pair, plain_words
from graphcut.io.read.edge_tables.evidence import ENOUGH_ROWS, Evidence
from graphcut.io.read.edge_tables.margins import plausible_headers
from graphcut.io.read.options import AUTOMATIC, ReadOptions
from graphcut.io.read.questions import AS_NEIGHBOURS, question
from graphcut.io.read.sides import UNNAMED, Kinds
from graphcut.io.read.tables import Table

# Where no heading names the ends, they are sought among this many columns.
_MOST_COLUMNS = 12
# The most pairs of end columns, and of weight columns, that a question offers.
_MOST_PAIRS, _MOST_WEIGHTS = 4, 6
# One pair of columns is clearly likelier if it shares this many times as many values.
_CLEAR_FACTOR = 2


class Reading(NamedTuple):
    table: Table
    ends: Pair
    weight: str | None
    # The two kinds of node, if the ends are different things.
    kinds: Kinds | None


def choose_reading(table: Table, options: ReadOptions) -> Reading:
    readings = [
        Reading(evidence.table, ends, weight, kinds)
        for evidence in map(Evidence, plausible_headers(table, options))
        for rank, ends in enumerate(_ends(evidence, options)[:_MOST_PAIRS])
        for kinds in _kinds(evidence, ends, options)
        for weight in _weights(evidence, ends, options, 1 if rank else _MOST_WEIGHTS)
    ]
    if len(readings) == 1:
        return readings[0]
    if options.weight == AUTOMATIC:
        readings += [reading._replace(weight=None) for reading in readings]
    lines = dict(_line(reading, readings) for reading in readings)
    if len({reading.ends for reading in readings}) > 2 and table.frame[:, 0].is_unique().all():
        lines[AS_NEIGHBOURS] = {"format": "adjlist"}
    doubt = "cannot tell how to read this table; choose a line below, or name other columns"
    raise question(table.name, doubt, lines, table.first_rows(), is_file=table.is_file)


def _ends(evidence: Evidence, options: ReadOptions) -> list[Pair]:
    table = evidence.table
    source, target, weight = (table.given(options, flag) for flag in ("source", "target", "weight"))
    if source and source == target:
        raise table.error("--source and --target name the same column")
    if source and target:
        return [(source, target)]
    names = [name for name in evidence.names if name != weight and name.lower() != AUTOMATIC]
    if len(names) < 2:
        remedy = "--source and --target" if table.frame.width > 2 else "--separator or --format"
        raise table.error(f"an edge list needs two columns of nodes; pass {remedy}")
    pairs = _ends_by_names(evidence, names) or _ends_by_values(evidence, names)
    if not (given := source or target):
        return pairs
    others = [pair[pair[0] == given] for pair in pairs if given in pair] or names
    return [(source or other, target or other) for other in others if other != given]


def _ends_by_names(evidence: Evidence, names: list[str]) -> list[Pair]:
    if not evidence.table.has_header:
        return []
    if list(map(plain_words, names[:2])) == ["source", "target"]:
        return [(names[0], names[1])]
    ids = list(filter(evidence.may_hold_ids, names)) if names[2:] else names
    if len(named := conventions.named_ends(ids)) != 1:
        return named
    (ends,) = named
    front = ids[: min(map(ids.index, ends))]
    front = [name for name in front if 1 < evidence.count(name) < len(evidence.frame)]
    if not front:
        return named
    if not evidence.is_numeric(ends[0]):
        is_database = not evidence.overlap(ends)  # as in `drug,target,source`
        return [ends, (front[0], ends[1])] if is_database else named
    are_years = len(front) >= 2  # as in `who,whom,from,to`
    return [ends, (front[0], front[1])] if are_years else named


def _ends_by_values(evidence: Evidence, names: list[str]) -> list[Pair]:
    """The first two columns of ids, unless another two have clearly more in common."""
    if len(names) == 2 or conventions.konect_kind(evidence.table.preamble)[0]:
        return [(names[0], names[1])]
    ids = list(filter(evidence.may_hold_ids, names[:_MOST_COLUMNS]))
    if len(ids) < 2:
        return list(combinations(names, 2))
    first, *others = combinations(ids, 2)
    rivals = [pair for pair in others if _is_rival(evidence, pair, first)]
    if not rivals:
        is_plain = evidence.overlap(first) or _are_two_things(evidence, names, ids)
        return [first] if is_plain else list(combinations(ids if others else names, 2))
    sure = list(filter(evidence.is_one_set, [first, *rivals]))
    # One column may stand before or between the ends, as in `time i j` and `who verb whom`.
    if sure and sure[0][1] in ids[:3] and all(set(sure[0]).isdisjoint(pair) for pair in sure[1:]):
        return sure[:1]
    return list(dict.fromkeys([*sure[:2], rivals[0], first, *rivals]))


def _is_rival(evidence: Evidence, pair: Pair, first: Pair) -> bool:
    if not (overlap := evidence.overlap(pair)) or evidence.loops(pair).all():
        return False
    if not evidence.is_numeric(pair[1]):  # names, unlike numbers, do not overlap by accident
        return evidence.is_one_set(pair) or not evidence.overlap(first)
    has_loops = evidence.loops(pair).any()
    # A rating or a count takes few values, which now and then equal the id beside them.
    if min(map(evidence.count, pair)) < ENOUGH_ROWS and (pair[0] == first[0] or has_loops):
        return False
    is_likelier = evidence.loops(first).any() and not has_loops
    return overlap > evidence.overlap(first) * (1 / _CLEAR_FACTOR if is_likelier else _CLEAR_FACTOR)


def _are_two_things(evidence: Evidence, names: list[str], ids: list[str]) -> bool:
    """Whether the first two `ids` are the ends, though they share no value."""
    first, second, *others = ids
    if texts := [evidence.count(name) for name in others if not evidence.are_whole(name)]:
        # In `person,role,firm` the second has too few values; `id,name,club` lists nodes.
        return max(texts) <= evidence.count(second) and not evidence.is_unique(first)
    if not evidence.table.has_header and evidence.are_whole(first, second):
        return ids == names[:2]  # three columns of integers may be `time i j`
    return ids[:2] == names[:2] or evidence.are_whole(first) == evidence.are_whole(second)


def _kinds(evidence: Evidence, ends: Pair, options: ReadOptions) -> list[Kinds | None]:
    """Whether equal ids at the two ends are one node (`None`), or nodes of two kinds."""
    table = evidence.table
    spaces = conventions.id_spaces(ends) if table.has_header else ("", "")
    declared = spaces if spaces and spaces[0] != spaces[1] else None
    kinds = declared or (ends if table.has_header else UNNAMED)
    if options.bipartite is not None:
        return [kinds if options.bipartite else None]
    if declared or conventions.konect_kind(table.preamble)[0] == "bip":
        return [kinds]
    if spaces or not evidence.are_whole(*ends):
        return [None]
    if conventions.user_and_item(ends):
        return [kinds]
    return [None, kinds] if evidence.overlap(ends) and not evidence.is_one_set(ends) else [None]


def _weights(evidence: Evidence, ends: Pair, options: ReadOptions, most: int) -> list[str | None]:
    """Numbers under an unknown name may be anything, so they are a question."""
    table = evidence.table
    if options.weight != AUTOMATIC:
        return [table.given(options, "weight")]
    others = [name for name in evidence.names if name not in ends]
    structure, kind = conventions.konect_kind(table.preamble)
    if structure:
        return [others[0] if others and kind != "unweighted" else None]
    if AUTOMATIC in others:
        return [AUTOMATIC]
    numbers = [name for name in others if name.lower() == AUTOMATIC or evidence.is_numeric(name)]
    if named := conventions.weight_names(numbers):
        return [*named[:most], None] if named[1:] else [named[0]]
    of_ends = conventions.end_attributes(numbers)
    found = [name for name in numbers if name not in of_ends and _is_measure(evidence, name, ends)]
    if len(found) == 1 and conventions.may_weigh(found[0]):
        return [*found, None] if evidence.may_be_codes(found[0], ends) else [*found]
    return [*found[:most], None]


def _is_measure(evidence: Evidence, name: str, ends: Pair) -> bool:
    if conventions.is_no_weight(name) or evidence.holds_times(name):
        return False
    place = evidence.table.frame.get_column_index
    if place(name) > min(map(place, ends)):
        return True
    # In front of the ends stand times and the numbers of the rows.
    return evidence.table.has_header and not evidence.is_unique(name)


def _line(reading: Reading, readings: list[Reading]) -> tuple[str, dict[str, Any]]:
    """The reading in words, and the keywords that tell it from the others."""
    table, (source, target), weight, kinds = reading
    words = f"Edges between {table.shown(source)} and {table.shown(target)}"
    flags: dict[str, Any] = {"source": table.choice(source), "target": table.choice(target)}
    words += f", weighted by {table.shown(weight)}" if weight else ", unweighted"
    flags["weight"] = weight and table.choice(weight)
    if any(other.ends == reading.ends and other.kinds != kinds for other in readings):
        words += ", as two kinds of node" if kinds else ", where equal ids are one node"
        flags["bipartite"] = bool(kinds)
    if any(other.table.has_header != table.has_header for other in readings):
        words += ", below a header" if table.has_header else ", from the first row on"
        flags["header"] = table.has_header
    return words, flags
