"""The GIL, and arrays that threads share."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import keel


def run_together(*tasks):
    start = threading.Barrier(len(tasks))

    def run(task):
        start.wait()
        task()

    with ThreadPoolExecutor(len(tasks)) as pool:
        list(pool.map(run, tasks))


@pytest.mark.parametrize("work", [keel.eval, keel.Array.tolist, memoryview, str, keel.nonzero])
def test_other_threads_run_while_keel_works(cpu, work):
    # With so long an interval, a thread gets the GIL only when another gives it up.
    interval = sys.getswitchinterval()
    go, ran = threading.Event(), []
    thread = threading.Thread(target=lambda: ran.append(go.wait()))
    thread.start()
    pending = [keel.sin(keel.arange(1e6)).sum(keepdims=True) for _ in range(1000)]
    sys.setswitchinterval(1000)
    try:
        go.set()
        while pending and not ran:
            work(pending.pop())
        assert ran
    finally:
        sys.setswitchinterval(interval)
        thread.join()


def test_no_write_to_a_shared_array_is_lost(cpu):
    x = keel.zeros((4, 300), dtype=keel.int64)

    def fill(row):
        for column in range(300):
            x[row, column] = column

    def add():
        for _ in range(300):
            x.scatter[[2]].add(1)
            x.__iadd__([[0], [0], [0], [1]])

    run_together(lambda: fill(0), lambda: fill(1), add, add)
    assert x.tolist() == [list(range(300))] * 2 + [[600] * 300] * 2


def test_a_reader_sees_each_write_whole_or_not_at_all(cpu):
    x = keel.zeros(5000)

    def write():
        for step in range(300):
            x[:] = step
            keel.eval(x.__iadd__(0.5))

    def read():
        for _ in range(300):
            assert np.ptp(np.asarray(x)) == np.ptp(np.asarray(x * 2)) == 0

    run_together(write, read, read)


def test_tensors_are_let_go_while_other_threads_wait_for_the_session(cpu):
    def work():
        for step in range(200):
            x = keel.from_dlpack(np.full(1000, step), device=cpu, copy=False).sum()
            assert x.item() == 1000 * step

    run_together(work, work, work)
