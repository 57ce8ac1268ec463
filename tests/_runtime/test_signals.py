"""A signal during a write leaves the folder as it was."""

import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import graphcut

KARATE = Path(__file__).parents[2] / "data" / "karate.csv"
SIGNALS = [signal.SIGINT, signal.SIGTERM, signal.SIGHUP]

# A write that says when it is under way, and then waits: in Python, or in C, where no handler runs.
SCRIPT = """
import hashlib, signal, sys, time, click, graphcut.cli
from graphcut.io.write.files import written_whole

signal.signal(signal.SIGINT, signal.default_int_handler)
signal.signal(signal.SIGHUP, signal.SIG_DFL)

def stuck():
    print(flush=True)
    hashlib.pbkdf2_hmac("sha256", b"", b"", 2 * 10**9)

def idle():
    print(flush=True)
    sys.stdin.read()

def write(wait=idle):
    with written_whole(sys.argv[1]) as stream:
        stream.write(b"new")
        wait()

def command(wait=idle):
    graphcut.cli.cli.get_command = lambda *_: click.Command("any", callback=lambda: write(wait))
    graphcut.cli.cli(["any"])
"""


def signalled(code, number, folder, *, survives=False):
    """The exit status, and what the folder then holds."""
    (target := folder / "parts.csv").write_text("old")
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", SCRIPT + code, target], **pipes) as process:
        try:
            assert process.stdout.readline(), process.stderr.read()
            time.sleep(0.05)  # from the print into the wait
            process.send_signal(number)
            if survives:
                process.stdin.close()
            return process.wait(60), [path.read_text() for path in folder.iterdir()]
        finally:
            process.kill()


@pytest.mark.parametrize("number", SIGNALS)
@pytest.mark.parametrize("code", ["write()", "command()", "command(stuck)"])
def test_nothing_stays(tmp_path, code, number):
    status, files = signalled(code, number, tmp_path)
    assert status in (-number, 128 + number)  # a shell shows both as the latter
    assert files == ["old"]


def test_an_interrupt_that_a_library_turns_into_an_error_is_still_one(tmp_path):
    code = """
def wait():
    try:
        idle()
    except KeyboardInterrupt:
        raise OSError("failed") from None

command(wait)
"""
    assert signalled(code, signal.SIGINT, tmp_path) == (130, ["old"])


def test_a_daemon_threads_draft_goes_too(tmp_path):
    code = "import threading; threading.Thread(target=write, args=[stuck], daemon=True).start()"
    assert signalled(code + "; time.sleep(60)", signal.SIGINT, tmp_path)[1] == ["old"]


@pytest.mark.parametrize("code", ["write()", "command()"])
def test_an_ignored_signal_stays_ignored(tmp_path, code):
    code = f"signal.signal(signal.SIGHUP, signal.SIG_IGN); {code}"
    assert signalled(code, signal.SIGHUP, tmp_path, survives=True) == (0, ["new"])


def test_a_programs_own_handler_stays(tmp_path):
    code = "signal.signal(signal.SIGTERM, lambda *_: sys.exit(7)); write()"
    assert signalled(code, signal.SIGTERM, tmp_path) == (7, ["old"])


def test_a_write_puts_the_default_handlers_back(tmp_path):
    before = list(map(signal.getsignal, SIGNALS))
    graphcut.write_graph(graphcut.read_graph(KARATE), tmp_path / "edges.csv")
    assert list(map(signal.getsignal, SIGNALS)) == before
