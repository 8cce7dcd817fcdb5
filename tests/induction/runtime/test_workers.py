import threading
import time

import pytest

from orangecontrib.rules.induction.runtime.workers import Workers

MUCH = 10**9


@pytest.mark.parametrize("n_threads", [1, 2, 5])
def test_tasks_within_tasks_keep_their_order(n_threads):
    with Workers(n_threads) as workers:

        def row(i):
            return workers.map(lambda j: (i, j), range(4), MUCH)

        for _ in range(50):
            assert workers.map(row, range(3), MUCH) == [
                [(i, j) for j in range(4)] for i in range(3)
            ]


@pytest.mark.parametrize("n_items", [1, 7, 100])
@pytest.mark.parametrize("cells", [0, MUCH])
def test_shares_hold_every_item_once(n_items, cells):
    shares = [range(n_items)[share] for share in Workers(3).runs(n_items, cells, 32)]
    assert [item for share in shares for item in share] == list(range(n_items))
    assert all(0 < len(share) <= 32 for share in shares)


def test_a_cancel_on_the_calling_thread_stops_endless_tasks():
    callers = set()

    def cancel(fraction, message):
        callers.add(threading.get_ident())
        raise InterruptedError

    def endless(_):
        while True:
            workers.check()
            time.sleep(0.001)

    with pytest.raises(InterruptedError), Workers(2, cancel) as workers:
        workers.map(endless, range(4), MUCH)
    assert callers == {threading.get_ident()}


def test_an_error_in_another_thread_reaches_the_caller_and_no_thread_is_left():
    caller, both_at_work = threading.get_ident(), threading.Barrier(2)

    def fail_elsewhere(_):
        both_at_work.wait(60)
        if threading.get_ident() != caller:
            raise MemoryError

    with pytest.raises(MemoryError), Workers(2) as workers:
        workers.map(fail_elsewhere, range(2), MUCH)
    assert "rules" not in [thread.name for thread in threading.enumerate()]
