import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import graphcut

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
import os
replace = os.replace

def paused(*paths):
    print("writing", flush=True)
    input()
    os.replace = replace
    replace(*paths)

os.replace = paused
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
    assert probe(kernels) == "1 compiled"
    assert probe(kernels) == "1 cached"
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
