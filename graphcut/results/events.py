"""What happens to the groups of a timeline (after Palla, Barabási and Vicsek 2007)."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphcut._kernels.csr import Integers
from graphcut.graph.layers import Layers

# A group has grown or shrunk once its size has changed by this share and this many nodes.
_NOTABLE_SHARE, _NOTABLE_NODES = 0.2, 3

Sizes = dict[int, int]  # of each group


class Event(NamedTuple):
    slice: int
    event: str
    part: int
    other: int | None
    before: int
    after: int


def find_events(layers: Layers, parts: NDArray[np.int64]) -> Iterator[Event]:
    """The events of each slice after the first, given the part of each copy."""
    last_slice = np.zeros(parts.max() + 1, np.intp)
    np.maximum.at(last_slice, parts, layers.layer_of)
    censuses = _censuses(layers, parts)
    present, members = next(censuses)
    reference = dict(members)  # each group's members at its last event
    for at, census in enumerate(censuses, 1):
        (were_present, were_members), (present, members) = (present, members), census
        sources: dict[int, Counter[int]] = defaultdict(Counter)
        targets: dict[int, Counter[int]] = defaultdict(Counter)
        for source, target, count in flows_between(layers, parts, at - 1, at).tolist():
            sources[target][source] = targets[source][target] = count
        found = []
        for part in (part for part in were_present if last_slice[part] < at):
            heir = _majority(targets[part], were_present[part])
            name = "death" if heir is None else "merge"
            found.append(Event(at, name, part, heir, were_members[part], 0))
        for part in (part for part in present if part not in reference):
            parent = _majority(sources[part], present[part])
            name = "birth" if parent is None else "split"
            found.append(Event(at, name, part, parent, 0, members[part]))
        explained = {part for event in found for part in (event.part, event.other)}
        for part, size in members.items():
            earlier = size if part in explained else reference[part]
            if abs(size - earlier) >= max(_NOTABLE_SHARE * earlier, _NOTABLE_NODES):
                name = "growth" if size > earlier else "shrink"
                found.append(Event(at, name, part, None, earlier, size))
            elif part not in explained:
                continue
            reference[part] = size
        yield from found


def _censuses(layers: Layers, parts: NDArray[np.int64]) -> Iterator[tuple[Sizes, Sizes]]:
    """For the groups of each slice: who is present, and the members, with those who will return."""
    earlier, later = layers.successions
    former, returns = np.full(len(parts), -1), np.zeros(len(parts), np.bool_)
    former[later], returns[earlier] = parts[earlier], True
    away = np.zeros(parts.max() + 2, np.int64)  # the last entry takes the newcomers
    for at in range(len(layers)):
        rows, (groups, sizes) = layers.rows(at), group_sizes(layers, parts, at)
        np.subtract.at(away, former[rows], 1)
        names, members = groups.tolist(), (sizes + away[groups]).tolist()
        yield dict(zip(names, sizes.tolist(), strict=True)), dict(zip(names, members, strict=True))
        np.add.at(away, parts[rows][returns[rows]], 1)


def flows_between(
    layers: Layers, parts: NDArray[np.int64], first: int, second: int
) -> NDArray[np.int64]:
    """Rows of a part in the `first` slice, one in the `second`, and how many nodes they share."""
    one, other = layers.rows(first), layers.rows(second)
    _, here, there = np.intersect1d(layers.node_of[one], layers.node_of[other], True, True)
    pairs, counts = np.unique(parts[one][here] << 32 | parts[other][there], return_counts=True)
    return np.column_stack([*np.divmod(pairs, 1 << 32), counts])


def group_sizes(layers: Layers, parts: NDArray[np.int64], at: int) -> tuple[Integers, Integers]:
    """The groups that are in a slice, and their sizes there."""
    return np.unique(parts[layers.rows(at)], return_counts=True)


def _majority(members: Counter[int], size: int) -> int | None:
    """The group that has more than half of `size` members, if any does."""
    return next((part for part, count in members.most_common(1) if 2 * count > size), None)
