"""keel.Profiler, and KEEL_PROFILE."""

import json
import os
import subprocess
import sys
import textwrap

import pytest

import keel


def kernels_in(trace):
    return [event for event in json.loads(trace)["traceEvents"] if event.get("cat") == "kernel"]


def test_a_block_records_what_runs_in_it(cpu):
    x = keel.asarray([1.0, 2.0, 3.0])
    profiler = keel.Profiler()
    keel.eval(x + 1)
    with profiler:
        keel.eval(keel.exp(x))
        assert len(profiler.profile().events) == 1
        x.sum().item()
    keel.eval(x - 1)

    profile = profiler.profile()
    assert [
        (e.name, e.kernel, e.extents, e.bytes_read, e.bytes_written) for e in profile.events
    ] == [
        ("map: exp", 1, (3,), 24, 24),
        ("reduce (sum)", 2, (3,), 24, 8),
        ("download", 0, (), 8, 0),
    ]
    assert "exp(v0)" in profile.listings[0]
    assert 0 < profile.events[-1].start < profile.seconds == profiler.profile().seconds
    assert len(str(profile).splitlines()) == 5
    assert [event["name"] for event in kernels_in(keel.chrome_trace(profile))] == [
        "map: exp",
        "reduce (sum)",
    ]


def test_it_watches_one_session_and_survives_an_error(cpu):
    other = keel.Session("cpu")
    with pytest.raises(ZeroDivisionError), keel.Profiler(other) as profiler:  # noqa: PT012
        keel.eval(keel.arange(4, device=other) * 2, keel.arange(5) * 2)
        raise ZeroDivisionError
    assert [event.extents for event in profiler.profile().events] == [(4,)]


def test_misuse_is_named(cpu):
    with keel.Profiler() as profiler, pytest.raises(ValueError, match="open already"):
        profiler.__enter__()
    with pytest.raises(TypeError, match=r"Profiler\.profile\(\)"):
        keel.chrome_trace(profiler)
    with pytest.raises(TypeError, match="a device is a Session"):
        keel.Profiler(3)


def run_profiled(folder, name, program):
    paths = os.pathsep.join(map(os.path.abspath, sys.path))
    return subprocess.run(
        [sys.executable, "-c", "import keel, os\n" + textwrap.dedent(program)],
        cwd=folder,
        env={**os.environ, "PYTHONPATH": paths, "KEEL_DEVICE": "cpu", "KEEL_PROFILE": name},
        capture_output=True,
        text=True,
        timeout=300,
    )


def test_an_unchanged_program_is_profiled_session_by_session(tmp_path):
    program = """
        keel.eval(keel.exp(keel.arange(3.0, device=keel.Session())))
        for _ in range(700):
            keel.eval(keel.sin(keel.arange(5.0)))
    """
    result = run_profiled(tmp_path, "trace.json", program)
    assert result.returncode == 0
    _, first, second = result.stderr.split("keel: profile of session ")
    assert first.startswith("1 on cpu:0")
    assert "map: exp" in first
    assert " 700 " in second
    assert second.endswith("the trace is in trace.json\n")
    events = kernels_in((tmp_path / "trace.json").read_text())
    assert [event["tid"] for event in events] == [1] + [2] * 700
    assert ["listing" in event["args"] for event in events] == [True] * 2 + [False] * 699


def test_a_program_that_dies_leaves_a_valid_trace(tmp_path):
    program = """
        for _ in range(2000):
            keel.eval(keel.arange(5) + 1)
        os._exit(3)
    """
    assert run_profiled(tmp_path, "trace.json", program).returncode == 3
    assert 1000 < len(kernels_in((tmp_path / "trace.json").read_text())) <= 2000


@pytest.mark.parametrize(("name", "counts"), [("t.json", [1]), ("t%p.json", [1, 2])])
def test_a_forked_child_leaves_its_parents_trace_alone(tmp_path, name, counts):
    program = """
        keel.eval(keel.arange(5) + 1)
        if os.fork() == 0:
            keel.eval(keel.arange(5) + 1)
            with keel.Session():
                keel.eval(keel.arange(5) + 1, keel.arange(6) + 1)
        else:
            os.wait()
    """
    assert run_profiled(tmp_path, name, program).stderr.count("profile of") == len(counts)
    assert sorted(len(kernels_in(path.read_text())) for path in tmp_path.iterdir()) == counts


def test_a_file_that_cannot_be_written_is_an_error(tmp_path):
    result = run_profiled(tmp_path, "missing/trace.json", "keel.zeros(1)")
    assert result.returncode == 1
    assert "KEEL_PROFILE: cannot write missing/trace.json: No such file" in result.stderr
