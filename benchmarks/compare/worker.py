"""The driver's end of a worker: a process that runs one contestant's programs on request.

A worker is started with its number of threads and two file descriptors, for inputs and results.
It reads a line of JSON for each request, and writes one when it has started and for each answer.

    (started)                                   {"version": text}
    {"do": "prepare", "program", "parameters",  {"forms": [name]}, with none if it sits this out
     "inputs": [{"dtype", "shape", "offset"}]}
    {"do": "time", "form", "warm_up", "runs"}   {"seconds": of the runs after those that warm up}
    {"do": "report", "form"}                    {"results": [{"dtype", "size"}]}, end to end
    {"do": "release"}                           {}

Any answer may be {"error": text} instead.
"""

import ctypes
import json
import os
import signal
import subprocess
import time
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from .formulas import Array

PR_SET_PDEATHSIG = 1


class WorkerError(Exception):
    pass


class Exchange:
    """Two files in memory, through which arrays go to the workers and come back."""

    def __init__(self) -> None:
        self.descriptors = (os.memfd_create("inputs"), os.memfd_create("results"))

    def put_inputs(self, arrays: Sequence[Array]) -> list[dict[str, Any]]:
        places = []
        with open(self.descriptors[0], "wb", closefd=False) as file:
            file.seek(0)
            for array in arrays:
                places.append(
                    {"dtype": array.dtype.name, "shape": array.shape, "offset": file.tell()}
                )
                file.write(array.data)
                file.write(bytes(-array.nbytes % 64))
        return places

    def take_results(self, descriptions: Sequence[dict[str, Any]]) -> list[Array]:
        results, offset = [], 0
        for description in descriptions:
            results.append(np.empty(description["size"], description["dtype"]))
            offset += os.preadv(self.descriptors[1], [results[-1].data], offset)
        return results


def spawn(
    command: Sequence[str], environment: dict[str, str], cores: int, descriptors: Sequence[int] = ()
) -> "subprocess.Popen[str]":
    """Starts a process on that many cores, with pipes. It dies when the driver does."""
    prctl = ctypes.CDLL(None).prctl

    def confine() -> None:
        prctl(PR_SET_PDEATHSIG, signal.SIGKILL)
        os.setpgid(0, 0)  # Ctrl-C is for the driver alone.
        # XLA has no setting for its threads, but counts the cores that it may use.
        os.sched_setaffinity(0, sorted(os.sched_getaffinity(0))[:cores])

    try:
        return subprocess.Popen(
            command,
            env=environment,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            text=True,
            pass_fds=descriptors,
            preexec_fn=confine,
        )
    except OSError as error:
        raise WorkerError(f"cannot start {command[0]}: {error.strerror}") from error


def time_first_line(command: Sequence[str], environment: dict[str, str]) -> tuple[float, str]:
    """The seconds from starting a program to its first line of output, and that line."""
    start = time.perf_counter()
    # Not by spawn(), which must copy this process's page tables, and would be timed doing it.
    try:
        process = subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, text=True)
    except OSError as error:
        raise WorkerError(f"cannot start {command[0]}: {error.strerror}") from error
    with process:
        assert process.stdout
        line = process.stdout.readline()
        return time.perf_counter() - start, line.strip()


class Worker:
    """Stopped except while it answers, since idle thread pools spin on the others' cores."""

    def __init__(
        self, command: Sequence[str], environment: dict[str, str], threads: int, exchange: Exchange
    ) -> None:
        arguments = map(str, (threads, *exchange.descriptors))
        self._process = spawn([*command, *arguments], environment, threads, exchange.descriptors)
        self.version: str = self._answer()["version"]
        self._idle_bytes = self._memory()["RssAnon"]

    @property
    def alive(self) -> bool:
        return self._process.poll() is None

    def ask(self, do: str, **arguments: Any) -> dict[str, Any]:
        assert self._process.stdin
        self._process.send_signal(signal.SIGCONT)
        # If it has died, reading the answer says how.
        with suppress(BrokenPipeError):
            request = json.dumps({"do": do, **arguments}) + "\n"
            os.write(self._process.stdin.fileno(), request.encode())
        return self._answer()

    def reset_peak_bytes(self) -> None:
        Path(f"/proc/{self._process.pid}/clear_refs").write_text("5")

    def peak_bytes(self) -> int:
        """The most memory that it has had, besides its code and what it had when it started."""
        memory = self._memory()
        return max(0, memory["VmHWM"] - memory["RssFile"] - self._idle_bytes)

    def close(self) -> None:
        self._process.kill()
        self._process.communicate()

    def _answer(self) -> dict[str, Any]:
        assert self._process.stdout
        line = self._process.stdout.readline()
        if not line:
            raise WorkerError(f"its process ended with status {self._process.wait()}")
        self._process.send_signal(signal.SIGSTOP)
        if self._process.returncode is None:
            os.waitid(os.P_PID, self._process.pid, os.WSTOPPED | os.WEXITED | os.WNOWAIT)
        answer: dict[str, Any] = json.loads(line)
        if "error" in answer:
            raise WorkerError(answer["error"])
        return answer

    def _memory(self) -> dict[str, int]:
        lines = Path(f"/proc/{self._process.pid}/status").read_text().splitlines()
        fields = (line.split() for line in lines if line.endswith(" kB"))
        return {name.rstrip(":"): int(kilobytes) << 10 for name, kilobytes, _ in fields}
