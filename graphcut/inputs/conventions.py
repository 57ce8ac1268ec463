"""The names that formats and tools give to the columns of a table of edges."""

import re
from collections.abc import Sequence
from functools import lru_cache
from itertools import product

Pair = tuple[str, str]

# The ends' names are equal but for one of these marks. The surest come first.
_MARKS = (
    {"source": "target", "src": "dst"},
    {r"\bfrom": "to", "src": "dest", "^ego": "alter", "^u$": "v", "^i$": "j"},
    {r"start(?= )": "end", "origin": "destination", "orig": "dest", "sender": "receiver"},
    {r"(?<= )0\b": "1", r"(?<= )1\b": "2", r"(?<= )a\b": "b", " x$": " y"},
)
_NEO4J = re.compile(r".*:(START|END)_ID(?:\((.*)\))?")
# In falling order of certainty: NetworkX and igraph; Gephi and Neo4j; STRING and d3; tallies.
_WEIGHTS = (
    r"weights?|w|wt",
    r".*weights?\b.*",
    r"combined score|values?|strength",
    r"counts?|freq|frequency|n|score|rating|amount|similarity|correlation|sign|capacity",
)
_TIME = r"t|ts|time|timestamp|date|year|month|week|day"
_LABEL = r"id|[a-z]{4,}id|key|index|type|class|category|group|code|layer|rank|order|label|color"
_LABEL += r"|start|end|position|choice|line|route|port|pmid|age|lat|lon|latitude|longitude"
_LABEL += r"|period|season|wave|episode|chapter|book"
# The greater these are, the weaker is the tie.
_COST = r"dist|distance|length|cost|[pqe] ?val(ue)?|p ?adj|fdr|^p$"


@lru_cache(1000)
def spoken(name: str) -> str:
    """`FromNodeId`, `from_node_id` and `From node ID` are all "from node id"."""
    spaced = re.sub(r"(?<=[a-z])(?=[A-Z])", " ", name).lower()
    return " ".join(re.findall(r"[^\W\d_]+|\d+", spaced))


def named_ends(names: Sequence[str]) -> list[Pair]:
    """The pair whose names make it the ends of an edge; several if they do so equally."""
    neo4j = {found[1]: name for name in names if (found := _NEO4J.fullmatch(name))}
    if len(neo4j) == 2:
        return [(neo4j["START"], neo4j["END"])]
    name_of = {spoken(name): name for name in reversed(names[:60]) if not is_time(name)}
    ranks: dict[Pair, tuple[int, ...]] = {}
    for tier, marks in enumerate(_MARKS):
        for (mark, partner), (words, name) in product(marks.items(), name_of.items()):
            other = name_of.get(re.sub(mark, partner, words, count=1), name)
            if other != name and not (tier == 3 and len(numbered_like(name, names[:60])) > 2):
                is_first, has_stem = name == names[0], not re.fullmatch(mark, words)
                in_front = tier == 3 and is_first and other == names[1]
                rank = not in_front, tier, has_stem, "id" not in words.split(), not is_first
                ranks.setdefault((name, other), rank)
    best = [pair for pair, rank in reversed(ranks.items()) if rank == min(ranks.values())]
    names = list(name_of.values())[::-1]
    best = best or _paired(names, r"(source|src|from)\b", r"(target|dst|to)\b")
    return best or user_and_item(names)


def user_and_item(names: Sequence[str]) -> list[Pair]:
    """As MovieLens and the recommender libraries name them."""
    return _paired(names, r"user ?(id)?$", r"(item|movie) ?(id)?$")


def _paired(names: Sequence[str], *patterns: str) -> list[Pair]:
    firsts, seconds = ([n for n in names if re.match(start, spoken(n))] for start in patterns)
    return list(product(firsts, seconds))


def id_spaces(ends: Pair) -> tuple[str | int, str | int] | None:
    """What the ids of each end are ids of, if the names say. Equal spaces are one kind of node."""
    source, target = map(_NEO4J.fullmatch, ends)
    if source and target:
        first, second = source[2] or "", target[2] or ""
        return (0, 1) if (first, second) == ("0", "1") else (first, second)
    marks = r"source|target|src|dst|from|to|start|end|ego|alter|sender|receiver|(orig|dest)\w*"
    stems = {re.sub(rf"\b({marks}|id|\d+|\w)\b| ", "", spoken(end)) for end in ends}
    return ("", "") if len(stems) == 1 else None


def numbered_like(name: str, names: Sequence[str]) -> list[str]:
    """The names that differ from this one in their digits at most, as friend1 and friend2 do."""
    stem, *stems = (re.sub(r"\d+|(?<= )[abc]$", "#", spoken(other)) for other in (name, *names))
    return [other for other, its_stem in zip(names, stems, strict=True) if its_stem == stem]


def weight_names(names: Sequence[str]) -> list[str]:
    """Of the names of numbers, those that say "weight" most surely; several if equally so."""
    tiers = ([name for name in names if re.fullmatch(tier, spoken(name))] for tier in _WEIGHTS)
    return next(filter(None, tiers), [])


def is_no_weight(name: str) -> bool:
    """Whether numbers under this name tell when, which or how far, and not how strong."""
    return is_time(name) or bool(
        re.search(rf"\b({_LABEL})( \d)?$|\b({_COST})\b|^(time|index|unnamed) ", spoken(name))
    )


def is_time(name: str) -> bool:
    return bool(re.search(rf"(?<!per )\b({_TIME})( \d)?$", spoken(name)))


def konect_kind(preamble: Sequence[str]) -> Pair:
    """KONECT's first line, such as `% bip unweighted`; empty for other files."""
    found = re.match(r"% *(a?sym|bip)\b *(\w*)", "".join(preamble[:1]))
    return (found[1], found[2]) if found else ("", "")
