"""Run contenders side by side, and lay their figures out as tables with one number to a cell."""

import math
import sys
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from itertools import product
from typing import NamedTuple

import numpy as np

import graphcut
from benchmarks.graphs import is_absent
from benchmarks.measuring import Case, Contender, Judge, Measurement, measure
from benchmarks.tables import duration, ratio, table

# Below this, the peak resident size is mostly noise.
_LEAST_BYTES = 10**6

Results = Mapping[str, Measurement]


@dataclass(frozen=True)
class Settings:
    """What the command line asked for, and a record of the graphs that the suite then took."""

    graphs: Sequence[str] = ()
    ks: Sequence[int] = ()
    cap: float = 40.0
    repeats: int = 3
    taken: dict[str, bool] = field(default_factory=dict)  # False for one of its own left out

    def names(self, own: Sequence[str], is_absent: Callable[[str], bool] = is_absent) -> list[str]:
        """Those of a suite's graphs that are at hand, unless the command line named others."""
        names = list(self.graphs) or [name for name in own if not is_absent(name)]
        self.taken.update({name: name in names for name in (*names, *own)})
        return names

    def cases(
        self, graphs: Sequence[str], ks: Sequence[int] = (), *, whole: bool = False
    ) -> list[Case]:
        """Each of a suite's graphs with each of its k, unless the command line named others."""
        chosen_ks = (self.ks or ks) if ks else [None]
        return [Case(name, k, whole) for name, k in product(self.names(graphs), chosen_ks)]


@dataclass(frozen=True)
class Quality:
    """A score of the contenders' answers. With `is_ranked` off, it only shows that they pass."""

    name: str
    judge: Judge
    higher_is_better: bool = False
    is_ranked: bool = True
    balance_bound: float | None = None  # for a judge that also gives the balance


CUT = Quality("cut", lambda case, parts: graphcut.cut(case.graph, parts))
MODULARITY = Quality(
    "modularity", lambda case, parts: graphcut.modularity(case.graph, parts), higher_is_better=True
)


class Ratios(NamedTuple):
    """One of our measurements against some peers'. `None` is unknown."""

    score: float | None = None
    speed_up: float | None = None
    memory: float | None = None
    is_answered: bool = False  # by both sides; a speed-up without it is a lower bound


def side_by_side(
    settings: Settings,
    cases: Sequence[Case],
    ours: Mapping[str, Contender],
    peers: Mapping[str, Contender],
    quality: Quality | None = None,
    groups: Mapping[str, Collection[str]] | None = None,
    title: str = "",
    each_peer: bool = True,
    slower_with_k: Collection[str] = (),
) -> Iterator[str]:
    """The means of our ratios, and as details each row's ratios and all measurements.

    Each of `ours` is set against each group of peers, and against `each_peer` alone. A group has
    the best score and the shortest time of its members. By default all peers are one group.
    A peer that is `slower_with_k` is not run again on a graph once it has been stopped.
    """
    rows = list(_measure_all(settings, cases, ours, peers, quality, slower_with_k))
    alone = {name: [name] for name in peers}
    groups = groups or ({"all peers": peers} if len(peers) > 1 else alone)
    ratios = {
        (own, group): [_ratios(at[own], [at[name] for name in members], quality) for at in rows]
        for own, (group, members) in product(
            ours, {**groups, **(alone if each_peer else {})}.items()
        )
    }
    ranked = quality if quality and quality.is_ranked else None
    yield from _means(title, ratios, ranked)
    lead = f"{title} " if title else ""
    if quality and quality.balance_bound:
        yield from _balance(lead, rows, quality.balance_bound)
    has_k = any(case.k for case in cases)
    key_titles, keys = ["Graph", "k"][: 1 + has_k], [[at.name, at.k][: 1 + has_k] for at in cases]
    for own, group in product(ours, groups):
        titles = [*key_titles, *_ratio_titles(ranked), "Speed-up"]
        cells = [
            [*key, *[ratio(at.score)] * bool(ranked), speed_up(at)]
            for key, at in zip(keys, ratios[own, group], strict=True)
        ]
        yield from table(f"{lead}Ratios of {own} against {group}:", titles, cells, is_detail=True)
    by_key = dict(zip(map(tuple, keys), rows, strict=True))
    yield from measurements(key_titles, by_key, quality and quality.name, lead, is_detail=True)


def measurements(
    key_titles: Sequence[str],
    rows: Mapping[tuple, Results],
    score: str | None,
    lead: str = "",
    is_detail: bool = False,
    timed_against: Collection[str] = (),
) -> Iterator[str]:
    """A table for each figure that was measured, with a column for each contender.

    With `timed_against`, the times are followed by graphcut's speed-up over those peers.
    """
    figures = {
        "quality": (f"Score ({score})", lambda at: f"{at:,.0f}" if at >= 1e4 else f"{at:.5g}"),
        "balance": ("Largest part over an equal share", "{:.4f}".format),
        "seconds": ("Time", duration),
        "peak_bytes": ("Memory", lambda at: f"{at / 1e6:,.1f} MB"),
    }
    finished = [at for results in rows.values() for at in results.values() if not at.failure]
    for figure, (caption, text) in figures.items():
        if figure == "seconds" or any(getattr(at, figure) is not None for at in finished):
            cells = [
                [*key, *(at.failure or text(getattr(at, figure)) for at in results.values())]
                for key, results in rows.items()
            ]
            titles = [*key_titles, *next(iter(rows.values()), ())]
            if figure == "seconds" and timed_against:
                titles.append("Speed-up")
                for line, at in zip(cells, rows.values(), strict=True):
                    line.append(speed_up(against(at["graphcut"], [*map(at.get, timed_against)])))
            yield from table(
                f"{lead}{caption}:", titles, cells, is_detail or figure == "peak_bytes"
            )


def against(ours: Measurement, peers: Collection[Measurement]) -> Ratios:
    """Time and memory against the fastest peer's. One that was stopped counts with the cap."""
    timed = [peer for peer in peers if peer.seconds]
    if ours.failure or not timed:
        return Ratios()
    fastest = min(timed, key=lambda peer: peer.seconds)
    sizes = ours.peak_bytes, fastest.peak_bytes or 0
    memory = sizes[0] / sizes[1] if min(sizes) >= _LEAST_BYTES else None
    return Ratios(None, fastest.seconds / ours.seconds, memory, not fastest.failure)


def speed_up(ratios: Ratios) -> str:
    """As a cell, which says so if it is a lower bound."""
    return "over " * bool(ratios.speed_up and not ratios.is_answered) + ratio(ratios.speed_up)


def _measure_all(
    settings: Settings,
    cases: Sequence[Case],
    ours: Mapping[str, Contender],
    peers: Mapping[str, Contender],
    quality: Quality | None,
    slower_with_k: Collection[str],
) -> Iterator[Results]:
    judge, stopped_at = quality.judge if quality else None, {}
    for case in cases:
        print(f"measuring {case.name} {case.k or ''}", file=sys.stderr)
        results = {name: measure(run, case, judge, settings.repeats) for name, run in ours.items()}
        for name, run in peers.items():
            if (k := stopped_at.get((name, case.name))) and k < case.k:
                results[name] = Measurement(seconds=settings.cap, failure=f"stopped at k = {k}")
                continue
            results[name] = result = measure(run, case, judge, settings.repeats, settings.cap)
            if result.failure and result.seconds and name in slower_with_k:
                stopped_at[name, case.name] = case.k
        yield results


def _ratios(ours: Measurement, peers: Sequence[Measurement], quality: Quality | None) -> Ratios:
    ratios = against(ours, peers)
    if not (quality and ratios.is_answered):
        return ratios
    scores = [peer.quality for peer in peers if not peer.failure]
    best = (max if quality.higher_is_better else min)(scores)
    score = ours.quality / best if best > 0 else 1 if ours.quality == best else math.inf
    return ratios._replace(score=score)


def _means(
    caption: str, ratios: Mapping[tuple[str, str], list[Ratios]], quality: Quality | None
) -> Iterator[str]:
    scores = _ratio_titles(quality)
    titles = ["Ours", "Against", "Rows run", "Rows that both answered", *scores]
    titles += [*["Worst ratio"] * len(scores), "Speed-up", "Lowest speed-up", "Memory ratio"]
    rows = []
    for names, column in ratios.items():
        score, speed, memory = (
            [value for at in column if (value := getattr(at, figure)) is not None]
            for figure in ("score", "speed_up", "memory")
        )
        figures = [_geometric_mean(speed), min(speed, default=None), _geometric_mean(memory)]
        if quality:
            worst = (min if quality.higher_is_better else max)(score, default=None)
            figures[:0] = _geometric_mean(score), worst
        answered = sum(at.is_answered for at in column)
        rows.append([*names, len(column), answered, *map(ratio, figures)])
    return table(caption, titles, rows)


def _balance(lead: str, rows: Sequence[Results], bound: float) -> Iterator[str]:
    titles = ["Contender", "Rows within the bound", "Rows just over it", "Highest balance kept"]
    cells = []
    for name in rows[0] if rows else ():
        kept = [results[name].balance for results in rows if not results[name].failure]
        over = sum(balance > bound * (1 + 1e-12) for balance in kept)
        highest = ratio(max(kept, default=None))
        cells.append([name, len(kept) - over, over, highest, len(rows) - len(kept)])
    return table(f"{lead}Balance:", [*titles, "Rows refused, stopped or failed"], cells)


def _ratio_titles(quality: Quality | None) -> list[str]:
    return [f"{quality.name[0].upper()}{quality.name[1:]} ratio"] if quality else []


def _geometric_mean(values: Sequence[float]) -> float | None:
    with np.errstate(all="ignore"):  # a score can be 0
        return float(np.exp(np.log(values).mean())) if values else None
