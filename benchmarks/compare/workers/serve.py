"""The loop of a worker in Python. compare/worker.py describes the requests."""

import ctypes
import gc
import json
import os
import sys
import time
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from itertools import repeat
from typing import Any

import numpy as np

from ..formulas import Array

Run = Callable[[], Any]
"""What is timed. It returns a finished array or a tuple of them, and leaves its inputs alone."""
Forms = dict[str, Run]
"""Ways of writing one program, of which the fastest counts."""
Program = Callable[..., Run | Forms]
"""Takes the inputs, and the parameters by name. What it does before it returns is not timed."""


@dataclass(frozen=True)
class Library:
    version: str
    programs: Mapping[str, Program]
    adopt: Callable[[Array], Array] = lambda array: array
    """Turns a NumPy array into the library's own."""
    release: Callable[[], object] = lambda: None
    """Drops what the library has kept from a workload."""


class Server:
    def __init__(self, library: Library, inputs: int, results: int) -> None:
        self._library = library
        self._inputs = inputs
        self._results = results
        self._forms: Forms = {}

    def prepare(self, program: str, parameters: dict[str, int], inputs: list[Any]) -> object:
        if program not in self._library.programs:
            return {"forms": []}
        arrays = [self._library.adopt(self._read(**place)) for place in inputs]
        prepared = self._library.programs[program](*arrays, **parameters)
        self._forms = prepared if isinstance(prepared, dict) else {"": prepared}
        return {"forms": list(self._forms)}

    def time(self, form: str, warm_up: int, runs: int) -> object:
        run = self._forms[form]
        for _ in repeat(None, warm_up):
            run()
        start = time.perf_counter()
        for _ in repeat(None, runs):
            run()
        return {"seconds": time.perf_counter() - start}

    def report(self, form: str) -> object:
        returned = self._forms[form]()
        results = [
            np.ravel(np.asarray(x))
            for x in (returned if isinstance(returned, tuple | list) else [returned])
        ]
        offset = 0
        for result in results:
            offset += os.pwrite(self._results, result.data, offset)
        return {"results": [{"dtype": x.dtype.name, "size": x.size} for x in results]}

    def release(self) -> object:
        self._forms = {}
        self._library.release()
        gc.collect()
        ctypes.CDLL(None).malloc_trim(0)
        return {}

    def _read(self, dtype: str, shape: list[int], offset: int) -> Array:
        array = np.empty(shape, dtype)
        os.preadv(self._inputs, [array.data], offset)
        return array


def serve(open_library: Callable[[int], Library]) -> None:
    """Answers requests until there are no more. `open_library` takes the number of threads."""
    threads, inputs, results = map(int, sys.argv[1:])
    # Whatever a library prints must not be taken for an answer.
    with os.fdopen(os.dup(1), "w", buffering=1) as answers:
        os.dup2(2, 1)
        library = open_library(threads)
        server = Server(library, inputs, results)
        # As timeit does, keep collections of the libraries' many objects out of the timings.
        gc.freeze()
        gc.disable()
        print(json.dumps({"version": library.version}), file=answers)
        for line in sys.stdin:
            request = json.loads(line)
            try:
                answer = getattr(server, request.pop("do"))(**request)
            except Exception as error:
                answer = {"error": f"{type(error).__name__}: {error}".splitlines()[0]}
            print(json.dumps(answer), file=answers)
