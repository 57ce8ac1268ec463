import importlib
import os
import pkgutil
import shutil
import subprocess
import sys
from pathlib import Path
from typing import NamedTuple

import numba
import numpy as np
import pytest

import graphcut
import graphcut._kernels
import graphcut.objectives
from graphcut import _kernels
from graphcut._kernels.csr import CSR, Floats, Indices
from graphcut._kernels.jit import record

CALLER = """
from graphcut._kernels.callee import constant
from graphcut._kernels.jit import kernel

@kernel
def call(factor):
    return factor * constant()
"""
CALLEE = """
from graphcut._kernels.jit import inlined

@inlined
def constant():
    return {}
"""
PROBE = """
import sys
from graphcut._kernels.caller import call
from graphcut._runtime.progress import listening

heard = []
with listening(heard.append):
    print(call(eval(sys.argv[1])), "compiled" if heard else "cached")
"""
# Holds the process between choosing the file for its code and writing it.
PAUSE_BEFORE_WRITING = """
import importlib
import os
import pkgutil
replace = os.replace

def paused(*paths):
    print("writing", flush=True)
    input()
    os.replace = replace
    replace(*paths)

os.replace = paused
"""
WARNINGS_TO_STDOUT = """
import numba, warnings
warnings.showwarning = lambda message, *_: print(message)
"""
SMALL_DISK = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (3000, 3000))"


@pytest.fixture
def kernels(tmp_path):
    """The kernel folder of a copy of the package, with one kernel that calls into another file."""
    source, ignore = Path(graphcut.__file__).parent, shutil.ignore_patterns("__pycache__")
    folder = shutil.copytree(source, tmp_path / "graphcut", ignore=ignore) / "_kernels"
    (folder / "caller.py").write_text(CALLER)
    (folder / "callee.py").write_text(CALLEE.format(1))
    return folder


def start(kernels, factor=1, before="", **variables):
    environment = {k: v for k, v in os.environ.items() if k != "NUMBA_CACHE_DIR"} | variables
    command = [sys.executable, "-B", "-c", before + PROBE, str(factor)]
    streams = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    return subprocess.Popen(command, cwd=kernels.parents[1], env=environment, **streams)


def probe(*arguments, **variables):
    return start(*arguments, **variables).communicate()[0].strip()


def test_the_cache_holds_until_a_callee_in_another_file_changes(kernels):
    assert probe(kernels, before=WARNINGS_TO_STDOUT) == "1 compiled"
    assert probe(kernels, before=WARNINGS_TO_STDOUT) == "1 cached"
    (kernels / "callee.py").write_text(CALLEE.format(2))
    assert probe(kernels, before=SMALL_DISK) == "2 compiled"
    assert probe(kernels) == "2 compiled", "the full disk left the old code in use"


def test_a_cache_file_that_was_cut_short_is_replaced(kernels):
    probe(kernels)
    (cached,) = kernels.glob("__pycache__/caller*.nbc")
    cached.write_bytes(cached.read_bytes()[:1000])
    assert probe(kernels) == "1 compiled"
    assert cached.stat().st_size > 1000


def test_processes_that_compile_at_once_each_keep_their_own_code(kernels):
    rivals = [start(kernels, factor, PAUSE_BEFORE_WRITING) for factor in (3, 0.5)]
    assert [rival.stdout.readline() for rival in rivals] == ["writing\n"] * 2
    assert [rival.communicate("\n")[0] for rival in rivals] == ["3 compiled\n", "0.5 compiled\n"]
    assert [probe(kernels, factor) for factor in (3, 0.5)] == ["3 cached", "0.5 cached"]


def test_kernels_run_where_no_cache_can_be_written(kernels):
    # A file where the folder should be stops root too, unlike a permission.
    blocker = kernels / "__pycache__"
    blocker.touch()
    assert probe(kernels, HOME=str(blocker), XDG_CACHE_HOME=str(blocker)).split()[0] == "1"


RULE = """
from typing import NamedTuple
from graphcut._kernels.jit import record

@record
class Rule(NamedTuple):
    factor: int

    def apply(self):
        return {} * self.factor
"""


def test_the_cache_notices_a_change_in_a_record_that_the_kernel_does_not_import(kernels):
    (kernels / "caller.py").write_text(CALLER.replace("factor * constant()", "factor.apply()"))
    for constant, outcome in (1, "3 compiled"), (1, "3 cached"), (2, "6 compiled"):
        (kernels / "rule.py").write_text(RULE.format(constant))
        assert probe(kernels, "Rule(3)", "from graphcut._kernels.rule import Rule") == outcome


CHANGES_IN_NUMBA = {
    "del numba.core.caching.CompileResultCacheImpl": "compiled again in every process",
    "numba.core.caching.CompileResultCacheImpl.reduce = None": "compiled again in every process",
    "numba.core.caching.CompileResultCacheImpl.rebuild = None": "compiled again in every process",
    "numba.core.cpu.CPUTargetOptions = object": "more slowly",
    "import sys; sys.modules['numba.core.compiler_lock'] = None": "may hang",
}


@pytest.mark.parametrize("change", CHANGES_IN_NUMBA)
def test_a_change_in_numbas_internals_costs_one_warning_and_no_result(kernels, change):
    if "rebuild" in change:
        probe(kernels)
    # Numba's own modules must have taken what they need before it goes.
    loaded = "numba.njit(lambda: 0)()\n"
    warning, result = probe(kernels, before=WARNINGS_TO_STDOUT + loaded + change).splitlines()
    assert f"Numba {numba.__version__}" in warning
    assert CHANGES_IN_NUMBA[change] in warning
    assert result.split()[0] == "1"


@record
class Labelled(NamedTuple):
    labels: Indices
    weights: Floats


last_of_first_field = numba.njit(lambda fields: fields[0][-1])
LABELS, WEIGHTS = np.arange(4, dtype=np.uint32), np.ones(4)


@pytest.mark.parametrize(
    ("fields", "name"),
    [
        (Labelled(LABELS.astype(np.int32), WEIGHTS), "Labelled.labels"),
        (Labelled(LABELS.astype(np.int64), WEIGHTS), "Labelled.labels"),
        (Labelled(LABELS[::2], WEIGHTS), "Labelled.labels"),
        (Labelled(LABELS.reshape(2, 2), WEIGHTS), "Labelled.labels"),
        (Labelled(LABELS, WEIGHTS.astype(np.int64)), "Labelled.weights"),
        (CSR(np.zeros(5, np.int64), LABELS, WEIGHTS, WEIGHTS), "CSR.indptr"),
    ],
)
def test_an_array_of_another_kind_is_refused_even_after_a_good_one(fields, name):
    assert last_of_first_field(Labelled(LABELS, WEIGHTS)) == 3
    for _ in range(2):
        with pytest.raises(TypeError, match=name):
            last_of_first_field(fields)


def test_no_two_tuples_of_the_kernels_share_their_name_and_fields():
    """Numba's dispatch goes by those alone, and would run one's methods for the other."""
    found = pkgutil.walk_packages(_kernels.__path__, "graphcut._kernels.")
    members = [vars(importlib.import_module(module.name)).values() for module in found]
    classes = {member for values in members for member in values if isinstance(member, type)}
    keys = [(cls.__name__, cls._fields) for cls in classes if hasattr(cls, "_fields")]
    assert len(keys) == len(set(keys)) > 1


def test_no_record_has_a_field_under_the_name_of_anothers_method():
    """Numba would take the field for the method, but only once both modules are imported."""
    records = set()
    for package in graphcut._kernels, graphcut.objectives:
        for found in pkgutil.iter_modules(package.__path__, f"{package.__name__}."):
            members = vars(importlib.import_module(found.name)).values()
            records |= {at for at in members if isinstance(at, type) and hasattr(at, "_fields")}
    methods = {name for at in records for name, member in vars(at).items() if callable(member)}
    assert not methods & {name for at in records for name in at._fields}
