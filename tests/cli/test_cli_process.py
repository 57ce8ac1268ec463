"""What only a real process shows: start-up, terminals, signals and pipes."""

import json
import os
import pty
import select
import shlex
import signal
import subprocess
import sys
from pathlib import Path

import pytest

import graphcut

KARATE = Path(__file__).parents[2] / "data" / "karate.csv"
NOVEL = KARATE.with_name("les-miserables.csv")
GRAPHCUT = [sys.executable, "-m", "graphcut"]

needs_dev_full = pytest.mark.skipif(sys.platform != "linux", reason="needs /dev/full")

# A command whose reading is stuck in C for many seconds, where no KeyboardInterrupt reaches it.
STUCK = """
import hashlib, graphcut, graphcut.cli

def read_graph(*_):
    graphcut._runtime.progress.announce("hashing")
    hashlib.pbkdf2_hmac("sha256", b"", b"", 2 * 10**9)

graphcut.read_graph = read_graph
graphcut.cli.main()
"""


def imported_by(*arguments):
    command = [sys.executable, "-X", "importtime", "-m", "graphcut", *arguments]
    log = subprocess.run(command, capture_output=True, text=True, check=True).stderr
    return {line.rpartition("|")[2].strip() for line in log.splitlines()}


def test_help_imports_nothing_heavy():
    assert not imported_by("--help") & {"numpy", "numba", "polars", "rich"}


def test_a_warm_command_imports_no_library_that_it_can_do_without():
    imported_by("partition", KARATE, "-k", "2")
    heavy = {"networkx", "matplotlib", "pandas", "rich", "scipy.sparse"}
    assert not imported_by("partition", KARATE, "-k", "2") & heavy


def test_version():
    printed = subprocess.check_output([*GRAPHCUT, "--version"], text=True)
    assert printed == f"graphcut {graphcut.__version__}\n"


def test_a_terminal_shows_progress_and_ctrl_c_ends_compiled_code():
    screen, terminal = pty.openpty()
    command = [sys.executable, "-c", STUCK, "info", KARATE]
    environment = os.environ | {"TERM": "xterm"}
    process = subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=terminal, env=environment)
    os.close(terminal)
    try:
        shown = b""
        while b"hashing (" not in shown:
            assert select.select([screen], [], [], 120)[0], "no progress was shown"
            shown += os.read(screen, 4096)
        process.send_signal(signal.SIGINT)
        assert process.wait(60) == 130
        shown += os.read(screen, 65536)
    finally:
        process.kill()
        os.close(screen)
    assert b"Traceback" not in shown
    assert b"\x1b[?25h" in shown, "the cursor stayed hidden"


def run(*arguments, shell="exec {}", **streams):
    """The command as `shell` starts it, with Python's own buffering."""
    command = shell.format(shlex.join(map(str, [*GRAPHCUT, *arguments])))
    streams = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams
    environment = os.environ | {"PYTHONUNBUFFERED": ""}
    return subprocess.run(command, shell=True, env=environment, encoding="utf-8", **streams)


@pytest.mark.parametrize("arguments", [["info", KARATE], ["convert", KARATE, "-"]])
def test_a_closed_pipe_is_no_traceback(arguments):
    reader, writer = os.pipe()
    os.close(reader)
    ended = run(*arguments, stdout=writer)
    os.close(writer)
    assert ended.returncode == 1
    assert len(ended.stderr.splitlines()) == 1, "only the line that says what was read"


@needs_dev_full
@pytest.mark.parametrize("arguments", [["info", KARATE], ["--help"]])
def test_a_full_disk_is_one_message(arguments):
    ended = run(*arguments, shell="{} >/dev/full")
    assert ended.returncode == 2
    assert ended.stderr.endswith("Error: [Errno 28] No space left on device\n")
    assert ended.stderr.count("Errno") == 1


@pytest.mark.parametrize("name", ["edges.csv", "edges.parquet"])
def test_a_disk_that_fills_leaves_the_old_file(tmp_path, name):
    (target := tmp_path / name).write_text("old")
    ended = run("convert", NOVEL, target, shell="ulimit -f 1; {}")
    assert ended.returncode == 2
    assert f"cannot write {target}: File too large" in ended.stderr
    assert [path.read_text() for path in tmp_path.iterdir()] == ["old"]


def test_output_that_is_cut_short_is_an_error_without_buffering_too(tmp_path):
    ended = run("convert", NOVEL, "-", shell="ulimit -f 1; PYTHONUNBUFFERED=1 {} >a", cwd=tmp_path)
    assert ended.returncode == 2
    assert "File too large" in ended.stderr


@pytest.mark.parametrize("lost", ["<&- 2>&-", pytest.param("2>/dev/full", marks=needs_dev_full)])
def test_the_result_comes_though_the_notes_have_nowhere_to_go(lost):
    ended = run("info", KARATE, "--json", shell="{} " + lost)
    assert (ended.returncode, json.loads(ended.stdout)["edges"]) == (0, 78)


def test_a_closed_standard_input_is_an_empty_file():
    ended = run("info", "-", shell="{} <&- >&-")
    assert (ended.returncode, len(ended.stderr.splitlines())) == (2, 1)


def test_redirected_output_is_utf_8_in_any_locale():
    ended = run("embed", "-", "-k", "1", shell="PYTHONIOENCODING=cp1252 {}", input="é,ü\nü,中\n")
    assert [row[0] for row in ended.stdout.splitlines()[1:]] == ["é", "ü", "中"]


def test_a_file_on_standard_input_is_not_overwritten(tmp_path):
    edges = tmp_path / "edges.csv"
    edges.write_text("a,b\n")
    with edges.open() as stdin:
        command = [*GRAPHCUT, "partition", "-", "-k", "2", "-o", edges]
        assert subprocess.run(command, stdin=stdin, capture_output=True).returncode == 2
    assert edges.read_text() == "a,b\n"
