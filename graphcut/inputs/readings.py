"""The plausible readings of a table of edges. One is taken; several are a question."""

from contextlib import suppress
from dataclasses import replace
from itertools import combinations
from typing import Any, NamedTuple

import numpy as np

from graphcut.errors import GraphcutError
from graphcut.inputs import conventions
from graphcut.inputs.conventions import Pair, spoken
from graphcut.inputs.evidence import ENOUGH_ROWS, Evidence
from graphcut.inputs.margins import plausible_headers
from graphcut.inputs.options import AUTOMATIC, ReadOptions
from graphcut.inputs.questions import question
from graphcut.inputs.sides import UNNAMED, Kinds
from graphcut.inputs.tables import Table

_MOST_COLUMNS = 12  # among which ends without names are looked for
_MOST_PAIRS, _MOST_WEIGHTS = 4, 6  # in one question


class Reading(NamedTuple):
    table: Table
    ends: Pair
    weight: str | None
    kinds: Kinds | None  # of node, if the ends are of two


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
    whole = [r for r in readings if not any(r.table.frame[end].has_nulls() for end in r.ends)]
    lines = {key: line for r in whole or readings for key, line in _lines(r, readings).items()}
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
        raise table.error("an edge list needs two columns of nodes; pass --separator or --format")
    pairs = _ends_by_names(evidence, names) or _ends_by_values(evidence, names)
    if not (given := source or target):
        return pairs
    others = [pair[pair[0] == given] for pair in pairs if given in pair] or names
    return [(source or other, target or other) for other in others if other != given]


def _ends_by_names(evidence: Evidence, names: list[str]) -> list[Pair]:
    """Behind other ids, "source" may be a database, and "from" and "to" may be years."""
    if not evidence.table.has_header or list(map(spoken, names[:2])) == ["source", "target"]:
        return [(names[0], names[1])] * evidence.table.has_header
    names = list(filter(evidence.may_hold_ids, names)) if names[2:] else names
    if len(named := conventions.named_ends(names)) != 1:
        return named
    ends, front = named[0], names[: min(map(names.index, named[0]))]
    ids = [name for name in front if evidence.count(name) > 1 and not evidence.is_unique(name)][:2]
    rivals = conventions.named_ends([name for name in names if name not in ends])
    is_number = rivals and evidence.is_numeric(ends[0])
    if is_number and evidence.count(rivals[0][0]) > 1.2 * evidence.count(ends[0]):
        return [ends, rivals[0]]  # as in score1, score2, team1, team2
    if not ids or (evidence.kinship(ends) and not evidence.is_numeric(ends[0])):
        return named
    if evidence.are_whole(*ends) and (len(ids) < 2 or "source" in spoken(ends[0])):
        return named
    return [ends, *list(combinations([*ids, *sorted(ends, key=names.index)], 2))[:-1]]


def _ends_by_values(evidence: Evidence, names: list[str]) -> list[Pair]:
    """The first two columns of ids, unless another two have twice their kinship."""
    if len(names) == 2 or conventions.konect_kind(evidence.table.preamble)[0]:
        return [(names[0], names[1])]
    ids = list(filter(evidence.may_hold_ids, names[:_MOST_COLUMNS]))
    if len(ids) < 2:
        return list(combinations(names, 2))
    first, *others = combinations(ids, 2)
    bar = 2 * evidence.kinship(first)
    rivals = [p for p in others if evidence.kinship(p) > bar and not _has_tally(evidence, p, first)]
    if not rivals:
        is_plain = bar > (0 if ids[0] == names[0] else 0.4) or _are_two_things(evidence, names, ids)
        return [first] if is_plain else list(combinations(ids if others else names, 2))
    sure = list(filter(evidence.is_one_set, [first, *rivals]))
    is_alone = sure and all(set(sure[0]).isdisjoint(pair) for pair in sure[1:])
    if is_alone and sure[0][1] in ids[:3]:
        return sure[:1]
    return list(dict.fromkeys([*sure[:2], rivals[0], first, *rivals]))


def _has_tally(evidence: Evidence, pair: Pair, first: Pair) -> bool:
    """A rating or a count takes few values, which now and then equal the id beside them."""
    are_few = evidence.is_numeric(pair[1]) and min(map(evidence.count, pair)) < ENOUGH_ROWS
    return are_few and (pair[0] == first[0] or evidence.loops(pair).any())


def _are_two_things(evidence: Evidence, names: list[str], ids: list[str]) -> bool:
    """Whether the first two `ids` are the ends, though they share no value."""
    first, second, *others = ids
    if texts := [evidence.count(name) for name in others if not evidence.are_whole(name)]:
        # In `person,role,firm` the second has too few values; `id,name,club` lists nodes.
        return (
            len(ids) < 6 and max(texts) <= evidence.count(second) and not evidence.is_unique(first)
        )
    if (
        (others or first != names[0])
        and not evidence.table.has_header
        and evidence.are_whole(first, second)
    ):
        return False  # as in `t i j`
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
    table, names = evidence.table, evidence.table.frame.columns
    if options.weight != AUTOMATIC:
        return [table.given(options, "weight")]
    others = [name for name in evidence.names if name not in ends]
    structure, kind = conventions.konect_kind(table.preamble)
    if structure:
        return [others[0] if others and kind != "unweighted" else None]
    named = [AUTOMATIC] if AUTOMATIC in others else conventions.weight_names(others)
    if len(named) != 1 or AUTOMATIC not in named[0].lower():
        named = conventions.weight_names(others := list(filter(evidence.is_numeric, others)))
    if len(named) == 1:
        return [named[0]]
    front = names[: min(map(names.index, ends))]  # where times and the numbers of rows stand
    found = named or [
        name
        for name in others
        if not (conventions.is_no_weight(name) or evidence.holds_times(name))
        and not (name in front and (not table.has_header or evidence.is_unique(name)))
    ]
    is_sure = len(found) == 1 and found[0] not in front and not evidence.may_label(found[0], ends)
    return [found[0]] if is_sure else [*found[:most], None]


def _lines(reading: Reading, readings: list[Reading]) -> dict[str, dict[str, Any]]:
    """The reading in words, and keywords that leave nothing open. Bad weights are left out."""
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
    if not weight or _is_readable(table, weight):
        return {words: flags}
    marks = [mark for mark in ".," if _is_readable(replace(table, decimal=mark), weight)]
    lines = {f"{words}, with decimal {mark!r}": {**flags, "decimal": mark} for mark in marks}
    return lines or _lines(reading._replace(weight=None), readings)


def _is_readable(table: Table, weight: str) -> bool:
    with suppress(GraphcutError):
        return bool(np.isfinite(table.numbers(weight)).all())
    return False
