"""The stored results: a JSON file for each suite, with a line for each row of its tables."""

import json
import platform
import re
import subprocess
from collections.abc import Iterable
from contextlib import suppress
from datetime import date
from importlib import metadata
from pathlib import Path
from typing import NamedTuple

from benchmarks.harness import Settings
from benchmarks.tables import Table, parse
from graphcut._runtime.parallel import thread_count

FOLDER = Path(__file__).parent / "results"
_LIBRARIES = (
    *("numpy", "numba", "scipy", "scikit-learn", "pyamg", "networkx", "igraph", "leidenalg"),
    *("networkit", "pymetis", "kaminpar", "mtkahypar", "python-louvain", "polars", "dask"),
    *("faiss-cpu", "hnswlib", "pynndescent", "usearch", "cdlib", "karateclub"),
)


class Result(NamedTuple):
    """One run of a suite. What is empty was not recorded."""

    commit: str
    date: str
    machine: str
    versions: dict[str, str]
    settings: dict[str, object]
    graphs: list[str]
    left_out: list[str]  # of the suite's own graphs
    note: str
    tables: list[Table]


def record(settings: Settings, lines: Iterable[str]) -> Result:
    """What a suite yielded, with the circumstances of its run."""
    chosen = {"cap": settings.cap, "repeats": settings.repeats}
    chosen |= {"k": list(settings.ks)} if settings.ks else {}
    return Result(
        commit=_commit(),
        date=date.today().isoformat(),
        machine=machine(),
        versions=_versions(),
        settings=chosen,
        graphs=[name for name, was_run in settings.taken.items() if was_run] or [*settings.graphs],
        left_out=[name for name, was_run in settings.taken.items() if not was_run],
        note="",
        tables=parse(lines),
    )


def store(suite: str, result: Result) -> None:
    fields = result._asdict() | {"tables": [table._asdict() for table in result.tables]}
    text = json.dumps(fields, indent=1, ensure_ascii=False)
    # Each list of plain values goes on one line. No string holds a raw line break.
    text = re.sub(r'\[\n\s*((?:["\d].*\n\s*)+?)\]', _one_line, text)
    (FOLDER / f"{suite}.json").write_text(text + "\n", encoding="utf-8")


def stored() -> dict[str, Result]:
    """The results of each suite that has any."""
    results = {}
    for path in sorted(FOLDER.glob("*.json")):
        fields = json.loads(path.read_text(encoding="utf-8"))
        results[path.stem] = Result(**fields | {"tables": [Table(**at) for at in fields["tables"]]})
    return results


def machine() -> str:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    processor = model[1] if model else platform.machine()
    return f"{platform.system()}, {processor}, {thread_count()} core{'s' * (thread_count() > 1)}"


def _one_line(match: re.Match[str]) -> str:
    return f"[{' '.join(map(str.strip, match[1].strip().splitlines()))}]"


def _commit() -> str:
    def git(*arguments: str) -> str:
        folder = Path(__file__).parents[1]
        return subprocess.run(
            ["git", *arguments], cwd=folder, capture_output=True, text=True
        ).stdout

    is_changed = bool(git("status", "--porcelain", "*.py"))
    return git("rev-parse", "--short", "HEAD").strip() + "-dirty" * is_changed


def _versions() -> dict[str, str]:
    versions = {"Python": platform.python_version()}
    for name in _LIBRARIES:
        with suppress(metadata.PackageNotFoundError):
            versions[name] = metadata.version(name)
    return versions
