import subprocess
import sys
import threading
import time
from functools import partial
from operator import getitem
from unittest.mock import patch

import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from orangecontrib.rules.analysis.processes import running_ahead


def wait_for(condition):
    deadline = time.monotonic() + 300
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


@pytest.mark.slow
def test_results_come_back_with_the_callers_own_shared_objects():
    items = [["a"], ["b"], ["c"]]
    with running_ahead(partial(getitem, items), 3, 2, items[:1]) as done:
        wait_for(lambda: len(done) == 3)
    assert [done[index] for index in range(3)] == items
    assert done[0] is items[0] and done[1] is not items[1]


def test_an_error_in_the_caller_leaves_no_process_and_no_thread():
    started, popen, threads = [], subprocess.Popen, threading.active_count()

    def start(*args, **kwargs):
        started.append(popen(*args, **kwargs))
        return started[-1]

    with (
        patch("subprocess.Popen", start),
        pytest.raises(KeyboardInterrupt),
        running_ahead(time.sleep, 1000, 2, []),
    ):
        raise KeyboardInterrupt
    assert [process.poll() is None for process in started] == [False, False]
    assert threading.active_count() == threads


@pytest.mark.parametrize("n_processes", [(1, 1), (1, 0), (0, 1)])
def test_runs_that_overlap_leave_blas_as_it_was(n_processes):
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    if not threads():
        pytest.skip("This BLAS has no threads that can be limited.")
    first, second = (running_ahead(str, 1, count, []) for count in n_processes)
    with threadpool_limits(2, "blas"):
        first.__enter__()
        with second:
            assert threads() == {1}
            first.__exit__(None, None, None)
            assert threads() == {1 if n_processes[1] else 2}
        assert threads() == {2}


def test_where_no_process_can_help_the_caller_is_left_to_itself(monkeypatch, tmp_path):
    with patch("subprocess.Popen") as popen:
        with running_ahead(lambda index: index, 3, 1, []):  # cannot be pickled
            pass
        monkeypatch.setattr(sys, "executable", str(tmp_path / "application"))
        with running_ahead(str, 3, 1, []):
            pass
    assert not popen.called
    monkeypatch.setattr(sys, "executable", str(tmp_path / "python"))
    with running_ahead(str, 3, 1, []) as done:
        assert done == {}
