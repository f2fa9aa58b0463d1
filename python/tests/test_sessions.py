"""Sessions, devices, the default, and the log."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import keel

CREATORS = [
    *("asarray([1], device=d)", "zeros(1, device=d)", "ones(1, device=d)", "empty(1, device=d)"),
    *("full(1, 2, device=d)", "arange(2, device=d)", "linspace(0, 1, 2, device=d)"),
    *("eye(1, device=d)", "fft.fftfreq(2, device=d)", "fft.rfftfreq(2, device=d)"),
    *("zeros_like([1], device=d)", "full_like([1], 2, device=d)", "from_dlpack(a, device=d)"),
    *("astype(a, int8, device=d)", "random.uniform(0, device=d)", "random.normal(0, device=d)"),
    *("random.integers(0, 1, 7, device=d)", "random.bernoulli(0, 0.5, device=d)"),
    *("random.bernoulli(0, a, device=d)", "random.permutation(0, 3, device=d)"),
]


@pytest.fixture
def other():
    return keel.Session("cpu", threads=1)


@pytest.mark.parametrize("call", CREATORS)
def test_new_arrays_go_to_the_device_given_or_else_the_default(cpu, other, call):
    names = {**vars(keel), "a": np.ones(1)}
    assert eval(call, {**names, "d": other}).device == other
    assert eval(call, {**names, "d": None}).device == cpu


def test_other_operands_follow_the_array(cpu, other):
    x = keel.ones(2, device=other)
    results = [
        np.ones(2) + x,
        keel.add([1, 2], x),
        keel.concat([[1.0], x]),
        keel.where(np.array([True, False]), 0, x),
        keel.asarray([x, x]),
        keel.full_like(x, 3),
    ]
    assert {result.device for result in results} == {other}
    assert keel.add(1, 2).device == keel.sin(0.5).device == cpu


def test_blocks_nest_and_end_on_an_error(cpu, other):
    def fail_inside():
        with other as entered, other:
            assert entered is other
            with cpu:
                assert keel.default_device() == cpu
            assert keel.default_device() == other
            raise KeyError

    with pytest.raises(KeyError):
        fail_inside()
    assert keel.default_device() == cpu


def test_blocks_may_end_out_of_order(cpu, other):
    def inside(session):
        with session:
            yield

    third = keel.Session("cpu")
    first, second = inside(other), inside(third)
    next(first)
    next(second)
    first.close()
    assert keel.default_device() == third
    second.close()
    assert keel.default_device() == cpu


def test_a_block_belongs_to_its_task(cpu, other):
    async def work(session):
        with session:
            await asyncio.sleep(0)
            return keel.zeros(1).device

    async def both():
        return await asyncio.gather(work(other), work(cpu), work(other))

    assert asyncio.run(both()) == [other, cpu, other]


def test_the_default_can_change_at_any_time_and_for_all_threads(other):
    first = keel.default_device()
    x = keel.ones(1)
    with ThreadPoolExecutor(1) as pool:
        with other:
            assert pool.submit(keel.default_device).result() == first
        keel.set_default_device(other)
        try:
            assert keel.zeros(1).device == pool.submit(keel.default_device).result() == other
            assert x.device == first
        finally:
            keel.set_default_device(None)
    assert keel.default_device() == first


def test_all_names_of_a_device_give_one_session():
    assert len({keel.zeros(1, device=name).device for name in ("cpu", "CPU", "cpu:0")}) == 1
    default = keel.default_device()
    assert keel.zeros(1, device=str(default)).device == default
    assert keel.Session("cpu") != keel.Session("cpu")


def test_moving_between_devices(cpu, opencl):
    here, there = keel.arange(3), keel.arange(3).to_device(opencl)
    assert repr(there) == f"Array([0, 1, 2], dtype=int64, device='{opencl.info.id}')"
    with pytest.raises(ValueError, match="two devices"):
        here + there
    assert (here + keel.asarray(there * 2, device=cpu)).tolist() == [0, 3, 6]


def test_strict_refuses_a_fallback(opencl):
    with keel.Session(opencl.info.id, strict=True), pytest.raises(NotImplementedError):
        keel.linalg.inv(keel.eye(2))


def test_options_reach_the_session():
    session = keel.Session(
        device="cpu",
        threads=1,
        memory_limit=1 << 20,
        require_float64=True,
        allow_tf32=True,
        probe_timeout=5,
        probe_in_process=True,
    )
    assert (session.info.id, session.info.kind, session.info.threads) == ("cpu:0", "cpu", 1)
    with pytest.raises(MemoryError, match="limit"):
        keel.eval(keel.arange(1 << 20, device=session))
    with pytest.raises(ValueError, match="probe_timeout"):
        keel.Session("cpu", probe_timeout=-1)


def test_stats_explain_and_eval(cpu):
    x = keel.linspace(0, 1, 100_000)
    y, z = keel.tanh(x) * x, x + 1
    before = cpu.stats()
    assert "tanh" in keel.explain(y)
    assert cpu.stats().launches == before.launches
    keel.eval(y, z)
    cpu.synchronize()
    assert cpu.stats().launches == before.launches + 1
    assert f"launches={before.launches}," in repr(before)
    del y, z
    assert cpu.stats().bytes_cached >= 2 * x.nbytes
    cpu.release_cached_memory()
    cpu.reset_peak_bytes()
    assert (cpu.stats().bytes_cached, cpu.stats().peak_bytes) == (0, cpu.stats().bytes_in_use)


def test_eval_takes_lists_and_arrays_of_several_sessions(cpu, other):
    arrays = [keel.arange(size, device=device) * 2 for size in (2, 3) for device in (cpu, other)]
    keel.eval()
    keel.eval(arrays[0], arrays[1:])
    launches = [session.stats().launches for session in (cpu, other)]
    assert [x.tolist() for x in arrays] == [[0, 2], [0, 2], [0, 2, 4], [0, 2, 4]]
    assert [session.stats().launches for session in (cpu, other)] == launches
    with pytest.raises(TypeError, match="not ndarray"):
        keel.eval(np.ones(2))


def test_reports(cpu):
    for report in (cpu.report(), keel.list_devices("cpu")):
        (chosen,) = (candidate for candidate in report if candidate.state == "selected")
        assert (report.selected, report.error, chosen.id) == ("cpu:0", None, "cpu:0")
        assert chosen.info.name == cpu.info.name
        assert len(str(report).splitlines()) >= len(report) == len(list(report))
        assert report[-1].id == list(report)[-1].id


def test_a_device_that_is_not_there():
    report = keel.list_devices("cuda:99")
    assert report.selected is None
    assert "cuda:99" in report.error
    with pytest.raises(keel.DeviceError, match="cuda:99"):
        keel.Session("cuda:99")
    with pytest.raises(keel.DeviceError, match="cuda:99"):
        keel.zeros(1, device="cuda:99")
    with pytest.raises(TypeError, match="a device is a Session"):
        keel.zeros(1, device=0)


def test_the_log_can_go_to_a_function_that_calls_keel(cpu):
    lines = []

    def sink(level, line):
        lines.append((level, line, keel.arange(4).sum().item()))

    assert keel.set_log_sink(sink) is None
    keel.set_log_level("info")
    try:
        keel.Session("cpu")
    finally:
        keel.set_log_level("warning")
        assert keel.set_log_sink(None) is sink
    assert ("info", "opened a session on cpu:0", 6) in lines
