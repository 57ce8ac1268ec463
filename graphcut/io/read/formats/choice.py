"""Which of the graphs or relations in a file to read."""

from collections.abc import Sequence

from graphcut.io.read.options import ReadOptions
from graphcut.io.read.questions import question
from graphcut.io.read.tables import Source
from graphcut.io.read.tables.table import listed

ALL = "all"
_MOST_OFFERED = 20


def chosen_network(
    source: Source, options: ReadOptions, titles: Sequence[str], *, may_add_up: bool = True
) -> int | None:
    """The place of the one that `network` names by its title or its number; `None` for all."""
    numbers = [str(number) for number in range(1, len(titles) + 1)]
    tells_apart = all(titles) and len({ALL, *map(str.casefold, titles)}) > len(titles)
    keys = list(titles) if tells_apart else numbers
    if options.network is None and len(titles) == 1:
        return 0
    wanted = str(options.network).casefold()
    if may_add_up and wanted == ALL:
        return None
    if options.network is not None:
        for names in keys, numbers, titles:
            if (folded := [name.casefold() for name in names]).count(wanted) == 1:
                if len(titles) > 1:
                    source.notes.append(f"read the network {keys[folded.index(wanted)]!r}")
                return folded.index(wanted)
    readings = {
        f"Network {number}{f', {title!r}' * bool(title)}": {"network": key}
        for number, title, key in zip(numbers[:_MOST_OFFERED], titles, keys, strict=False)
    }
    if may_add_up and len(titles) > 1:
        readings["All of them, added up"] = {"network": ALL}
    doubt = f"it holds {len(titles):,} networks; choose one"
    if may_add_up:
        doubt += " (`communities --layer relation` takes them all, as layers)"
    if options.network is not None:
        doubt = f"it holds no network {options.network!r}, but {listed(keys)}"
    asked = question(source.name, doubt, readings)
    asked.networks = keys
    raise asked
