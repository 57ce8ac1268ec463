"""Made-up two-mode graphs. Run this file with 0.1.0 installed to keep the labels that it writes."""

import random
import shutil
import tempfile
from itertools import product
from pathlib import Path

# Each side has two groups. The ids have gaps or none, and start from 0 or from 1.
SIDES = {
    "ratings.csv": (range(1, 13), range(1, 9)),
    "gaps.csv": (range(2, 38, 3), range(0, 16, 2)),
    "out.konect": (range(1, 13), range(1, 9)),
    "rectangle.mtx": (range(1, 13), range(1, 9)),
    "rectangle.csv": (range(20), range(8)),
    "apart.csv": (range(2, 50, 2), range(1, 33, 2)),
}
ENDINGS = "csv", "tsv", "txt", "parquet", "json", "part", "part.2", "graphml", "gexf", "csv.gz"


def groups(name):
    """The group of each (side, id)."""
    rng, found = random.Random(0), {}
    for side, ids in enumerate(SIDES[name]):
        found |= {(side, id): at % 2 for at, id in enumerate(rng.sample(ids, len(ids)))}
    return found


def text(name):
    (first, second), group = SIDES[name], groups(name)
    pairs = [(u, v) for u, v in product(first, second) if group[0, u] == group[1, v]]
    if name == "rectangle.csv":
        rows = [[u, *(int((u, v) in pairs) for v in second)] for u in first]
        return "".join(",".join(map(str, row)) + "\n" for row in [["", *second], *rows])
    sizes = f"{len(first)} {len(second)} {len(pairs)}"
    head, mark = {
        "out.konect": ("% bip unweighted", " "),
        "rectangle.mtx": (f"%%MatrixMarket matrix coordinate pattern general\n{sizes}", " "),
    }.get(name, ("user_id,movie_id", ","))
    return "".join([f"{head}\n", *(f"{u}{mark}{v}\n" for u, v in pairs)])


if __name__ == "__main__":
    from click.testing import CliRunner

    import graphcut
    from graphcut.cli import cli

    with tempfile.TemporaryDirectory() as graphs, tempfile.TemporaryDirectory() as labels:
        for name, ending in product(SIDES, ENDINGS):
            Path(graphs, name).write_text(text(name))
            command = ["communities", f"{graphs}/{name}", "-o", f"{labels}/{name}.{ending}"]
            assert CliRunner().invoke(cli, command).exit_code == 0, command
        archive = Path(__file__).with_name(f"two-mode-{graphcut.__version__}")
        shutil.make_archive(str(archive), "xztar", labels)
