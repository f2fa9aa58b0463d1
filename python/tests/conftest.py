import os
import subprocess
import sys
import textwrap

import pytest

import keel

# SciPy reads this once, when it is imported.
os.environ["SCIPY_ARRAY_API"] = "1"


@pytest.fixture
def cpu():
    """A new session on the CPU, which is the default for the test."""
    with keel.Session("cpu") as session:
        yield session


@pytest.fixture(scope="session")
def opencl():
    try:
        return keel.Session("opencl")
    except keel.DeviceError as error:
        pytest.skip(f"skipped: no OpenCL device: {error}")


@pytest.fixture
def run_python(tmp_path):
    """Runs a program in a new interpreter, and returns its output. It must end well and quietly."""

    def run(program, **environment):
        paths = os.pathsep.join(map(os.path.abspath, sys.path))
        result = subprocess.run(
            [sys.executable, "-c", textwrap.dedent(program)],
            cwd=tmp_path,
            env={**os.environ, "PYTHONPATH": paths, **environment},
            capture_output=True,
            text=True,
            timeout=300,
        )
        assert (result.returncode, result.stderr) == (0, "")
        return result.stdout

    return run
