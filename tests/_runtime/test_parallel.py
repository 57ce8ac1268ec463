import multiprocessing
import threading
import time

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphcut import GraphcutError
from graphcut._runtime.parallel import even_ranges, limit_threads, parallel_map, thread_count
from graphcut._runtime.progress import announce, listening

needs_two_cores = pytest.mark.skipif(thread_count() < 2, reason="one core")


def test_results_keep_their_order_in_nested_maps():
    table = parallel_map(lambda i: parallel_map(lambda j: i * j, range(9)), range(20))
    assert table == [[i * j for j in range(9)] for i in range(20)]


def test_a_cap_holds_inside_its_block_only():
    cores = thread_count()
    with limit_threads(1), limit_threads(None):
        assert set(parallel_map(lambda _: threading.get_ident(), range(8))) == {
            threading.get_ident()
        }
    with limit_threads(10**6):
        assert thread_count() == cores


@pytest.mark.parametrize("threads", [0, -1, 1.5, True, "2"])
def test_a_bad_cap_is_refused(threads):
    with pytest.raises(GraphcutError, match="threads"), limit_threads(threads):
        pass


@needs_two_cores
def test_items_run_at_once_and_reach_the_listener():
    meeting, heard = threading.Barrier(2, timeout=20), []
    with listening(heard.append):
        parallel_map(lambda word: (meeting.wait(), announce(word)), "ab")
    assert sorted(heard) == ["a", "b"]


def test_an_error_reaches_the_caller_and_stops_the_rest():
    started = []

    def work(item):
        started.append(item)
        time.sleep(0.001)
        return 1 / (item - 1)

    with pytest.raises(ZeroDivisionError):
        parallel_map(work, range(10_000))
    assert len(started) < 10_000


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_forked_child_gets_threads_of_its_own():
    parallel_map(abs, range(8))
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(parallel_map, (abs, [-1, -2, 3])).get(30) == [1, 2, 3]


@given(st.lists(st.integers(0, 200_000), max_size=12))
def test_ranges_cover_each_row_once(work):
    ranges = even_ranges(np.cumsum([0, *work]).astype(np.uint64))
    assert [row for start, stop in ranges for row in range(start, stop)] == list(range(len(work)))
    assert len(ranges) <= thread_count()
