"""What happens to the groups of a timeline (after Palla, Barabási and Vicsek 2007)."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphcut._kernels.csr import Flags, Integers
from graphcut.graph.layers import Layers

# A group has grown or shrunk once its size has changed by this share and this many nodes.
_NOTABLE_SHARE, _NOTABLE_NODES = 0.2, 3
_NONE = -1


class Event(NamedTuple):
    slice: int
    event: str
    part: int
    other: int | None
    before: int
    after: int


class Census(NamedTuple):
    """The groups that are in a slice. Their `members` include silent ones who will return."""

    groups: list[int]
    members: list[int]
    newcomers: list[int]


def find_events(layers: Layers, parts: NDArray[np.int64]) -> list[Event]:
    """The events after the first slice, given the part of each copy."""
    slice_of, (earlier, later) = layers.layer_of, layers.successions
    former, following = np.full((2, len(parts)), _NONE)
    former[later], following[earlier] = parts[earlier], parts[later]
    first, last = np.full(parts.max() + 1, len(layers)), np.zeros(parts.max() + 1, np.intp)
    np.minimum.at(first, parts, slice_of)
    np.maximum.at(last, parts, slice_of)
    parent = _majority(parts, former, slice_of == first[parts])
    heir = _majority(parts, following, is_last := slice_of == last[parts])
    # A merge shows when the first of the members turns up in the heir.
    joins = is_last[earlier] & (parts[later] == heir[parts[earlier]])
    end = np.where(heir == _NONE, last + 1, len(layers))
    np.minimum.at(end, parts[earlier[joins]], slice_of[later[joins]])
    explained = {*zip(first.tolist(), parent.tolist(), strict=True)}
    explained |= {*zip(end.tolist(), heir.tolist(), strict=True)}

    events: list[Event] = []
    size: dict[int, int] = {}  # each group's latest
    noted: dict[int, int] = {}  # and that at its last event
    for at, census in enumerate(_censuses(layers, parts, former, following)):
        for part, members, newcomers in zip(*census, strict=True):
            if part not in size:
                name, other = (
                    ("birth", None) if parent[part] == _NONE else ("split", int(parent[part]))
                )
                events += [Event(at, name, part, other, 0, members)] * (at > 0)
                noted[part] = members
            elif (at, part) in explained:
                noted[part] = members
            elif change := _change(noted[part], size[part], members, newcomers):
                events.append(Event(at, change, part, None, noted[part], members))
                noted[part] = members
            size[part] = members
    for part in np.flatnonzero(end < len(layers)).tolist():
        name, other = ("death", None) if heir[part] == _NONE else ("merge", int(heir[part]))
        events.append(Event(int(end[part]), name, part, other, size[part], 0))
    return sorted(events, key=lambda event: (event.slice, event.part))


def _change(noted: int, latest: int, members: int, newcomers: int) -> str | None:
    stayers = members - newcomers
    if 2 * stayers <= min(latest, members) and newcomers >= _NOTABLE_NODES:
        return "turnover"
    if abs(members - noted) >= max(_NOTABLE_SHARE * noted, _NOTABLE_NODES):
        return "growth" if members > noted else "shrink"
    return None


def _majority(parts: Integers, others: Integers, voting: Flags) -> Integers:
    """For each part, the one of the `others` that more than half of its `voting` copies have."""
    part, other, votes = _pair_counts(parts[voting], others[voting] - _NONE).T
    wins = 2 * votes > np.bincount(parts[voting])[part]
    winners = np.full(parts.max() + 1, _NONE)
    winners[part[wins]] = other[wins] + _NONE
    return winners


def _censuses(
    layers: Layers, parts: Integers, former: Integers, following: Integers
) -> Iterator[Census]:
    away = np.zeros(parts.max() + 2, np.int64)  # the last entry is that of `_NONE`
    for rows in map(layers.rows, range(len(layers))):
        groups, places, present = np.unique(parts[rows], return_inverse=True, return_counts=True)
        newcomers = np.bincount(places[former[rows] != parts[rows]], minlength=len(groups))
        np.subtract.at(away, former[rows], 1)
        yield Census(groups.tolist(), (present + away[groups]).tolist(), newcomers.tolist())
        np.add.at(away, parts[rows][following[rows] != _NONE], 1)


def flows_between(layers: Layers, parts: Integers, first: int, second: int) -> Integers:
    """Rows of a part in the `first` slice, one in the `second`, and how many nodes they share."""
    one, other = layers.rows(first), layers.rows(second)
    _, here, there = np.intersect1d(layers.node_of[one], layers.node_of[other], True, True)
    return _pair_counts(parts[one][here], parts[other][there])


def group_sizes(layers: Layers, parts: Integers, at: int) -> tuple[Integers, Integers]:
    """The groups that are in a slice, and their sizes there."""
    return np.unique(parts[layers.rows(at)], return_counts=True)


def _pair_counts(first: Integers, second: Integers) -> Integers:
    pairs, counts = np.unique(first << 32 | second, return_counts=True)
    return np.column_stack([*np.divmod(pairs, 1 << 32), counts])
