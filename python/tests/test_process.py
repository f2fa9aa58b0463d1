"""Importing the package, and leaving the interpreter."""

import pytest

import keel


def test_importing_loads_no_driver_no_thread_and_no_numpy(run_python):
    program = """
        import os, sys
        import keel
        keel.finfo(keel.result_type(keel.float32, 1j))
        maps = open("/proc/self/maps").read()
        print([word for word in ("/keel-", "libOpenCL", "libcuda") if word in maps])
        print(len(os.listdir("/proc/self/task")), "numpy" in sys.modules)
        try:
            keel.zeros(1)
        except ValueError as error:
            print("KEEL_THREADS" in str(error))
    """
    # Opening a session would fail on this.
    assert run_python(program, KEEL_THREADS="many") == "[]\n1 False\nTrue\n"


def test_numpy_is_not_needed(run_python):
    program = """
        import pickle, sys
        sys.modules["numpy"] = None
        import keel
        x = pickle.loads(pickle.dumps(keel.asarray([[1, 2], [3, 4]])))
        print(memoryview(x @ x).tolist(), sum(x))
    """
    assert run_python(program) == "[[7, 10], [15, 22]] [4 6]\n"


@pytest.fixture(params=["cpu", "opencl"])
def device(request):
    return request.getfixturevalue(request.param).info.id


def test_exit_is_quiet_with_everything_alive(run_python, device):
    program = """
        import keel, numpy as np
        session = keel.Session().__enter__()
        keel.set_log_sink(print)
        x = keel.arange(1000)
        cycle = [x * 2, np.asarray(x), x.__dlpack__(max_version=(1, 0)), session.report()]
        cycle.append(cycle)
        shared = keel.from_dlpack(np.ones(3), copy=False)
        loan = keel.borrow(np.ones(3))
        borrowed = loan.__enter__() + 1
        keel.eval(cycle[0])
    """
    assert run_python(program, KEEL_DEVICE=device) == ""


def test_exit_is_quiet_while_daemon_threads_work(run_python, device):
    program = """
        import threading, keel
        x, started = keel.zeros(100_000, dtype=keel.int32), threading.Barrier(3)
        def work():
            x.__iadd__(1).sum().item()
            started.wait()
            while True:
                x.__iadd__(1).sum().item()
        for _ in range(2):
            threading.Thread(target=work, daemon=True).start()
        started.wait()
    """
    assert run_python(program, KEEL_DEVICE=device) == ""


def test_the_version_is_the_librarys():
    assert [part.isdigit() for part in keel.__version__.split(".")] == [True] * 3
