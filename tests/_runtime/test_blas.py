"""BLAS runs on one thread inside a call, and on the user's own number before and after."""

import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import networkx as nx
import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

import graphcut
from graphcut._runtime import blas, parallel
from graphcut._runtime.blas import serial_blas

GRAPH = graphcut.as_graph(nx.gnm_random_graph(600, 3000, seed=0))


def blas_threads():
    return {at["num_threads"] for at in threadpool_info() if at["user_api"] == "blas"}


@pytest.fixture
def pool():
    """Another thread, while this one holds a limit of 3."""
    with threadpool_limits(3, "blas"), ThreadPoolExecutor(1) as pool:
        if blas_threads() != {3}:
            pytest.skip("this BLAS takes no limit")
        yield pool


def test_the_users_limit_works_after_a_call_from_a_pool():
    with ThreadPoolExecutor(1) as pool:
        pool.submit(graphcut.spectrum, GRAPH, 4).result()
        for count in 1, 2:
            with threadpool_limits(count, "blas"):
                assert blas_threads() <= {count}


def test_overlapping_calls_restore_the_limit(pool):
    with serial_blas:
        pool.submit(serial_blas.__enter__).result()
    assert pool.submit(blas_threads).result() == {1}
    pool.submit(serial_blas.__exit__).result()
    assert blas_threads() == {3}


def test_a_limit_that_is_set_during_a_call_stays(pool):
    pool.submit(serial_blas.__enter__).result()
    threadpool_limits(2, "blas")
    pool.submit(serial_blas.__exit__).result()
    assert blas_threads() == {2}


def test_every_thread_gets_the_same_vectors(pool):
    theirs = pool.submit(graphcut.spectrum, GRAPH, 100).result().vectors
    np.testing.assert_array_equal(theirs, graphcut.spectrum(GRAPH, 100).vectors)


class FakeMkl(threading.local):
    internal_api, num_threads = "mkl", 8

    def set_num_threads(self, count):
        self.num_threads = count


def test_a_limit_that_is_per_thread_reaches_the_helpers(monkeypatch):
    library, meeting = FakeMkl(), threading.Barrier(2, timeout=60)
    monkeypatch.setattr(blas, "_libraries", lambda _: [library])
    monkeypatch.setattr(parallel, "_cores", lambda: 2)

    def limits():
        return parallel.parallel_map(lambda _: (meeting.wait(), library.num_threads)[1], "ab")

    with serial_blas:
        assert limits() == [1, 1]
    assert limits() == [8, 8]


def test_a_blas_that_scipy_loads_later_is_held_to_one_thread_too():
    script = """
import numpy
from graphcut._runtime.blas import serial_blas
from threadpoolctl import threadpool_info

def threads():
    return {library["num_threads"] for library in threadpool_info()}

before = threads()
with serial_blas:
    import scipy.linalg
    with serial_blas:
        assert threads() == {1}
assert threads() == before
"""
    subprocess.run([sys.executable, "-c", script], check=True)
