"""A container's quotas count, and not the host's cores and memory."""

import joblib
import pytest

import graphcut
from graphcut._runtime import memory, parallel

V1, V2 = "5:cpu,cpuacct:/other\n4:memory:/jobs/7\n0::/\n", "0::/jobs/7\n"
NO_QUOTA = str(2**63 - 4096)


@pytest.fixture
def cgroups(tmp_path, monkeypatch):
    def make(membership, files):
        for name, content in {"membership": membership, **files}.items():
            (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
            (tmp_path / name).write_text(content)
        monkeypatch.setattr(memory, "_MEMBERSHIP", tmp_path / "membership")
        monkeypatch.setattr(memory, "_CGROUPS", tmp_path)
        memory.total_memory.cache_clear()

    yield make
    memory.total_memory.cache_clear()


@pytest.mark.parametrize(
    ("membership", "files"),
    [
        ("0::/\n", {"memory.max": "4000\n"}),
        (V2, {"jobs/7/memory.max": "4000\n", "jobs/memory.max": "9000\n"}),
        (V2, {"jobs/7/memory.max": "max\n", "jobs/memory.max": "4000\n"}),
        (V1, {"memory/memory.limit_in_bytes": "4000\n"}),  # Docker shows the host's path
        (V1, {"memory/jobs/7/memory.limit_in_bytes": "4000\n"}),
    ],
)
def test_a_file_must_fit_the_quota(cgroups, read, membership, files):
    cgroups(membership, files)
    with pytest.raises(graphcut.GraphcutError, match="limit of 1,000 bytes"):
        read("a b\n" * 300)


def test_without_a_quota_the_machines_memory_counts(cgroups):
    psutil = pytest.importorskip("psutil")
    cgroups(V1, {"memory/memory.limit_in_bytes": NO_QUOTA})
    assert memory.total_memory() == pytest.approx(psutil.virtual_memory().total, rel=0.01)


def test_the_threads_follow_the_quota_of_cores(monkeypatch):
    monkeypatch.setattr(joblib, "cpu_count", lambda: 3)
    monkeypatch.setattr(parallel, "_cores", parallel._cores.__wrapped__)
    with parallel.limit_threads(64):
        assert parallel.thread_count() == 3
