"""The driver, with workers that are NumPy's but for their add."""

import sys
from contextlib import closing

import pytest

from ..contest import Contest, KeelError
from ..contestants import Launcher
from ..turns import take_turns
from ..workloads import Catalogue

ADD = next(workload for workload in Catalogue() if workload.program == "add")
WORKER = """
import os, numpy
from compare.workers.serve import Library, serve
serve(lambda threads: Library("1", {"add": lambda a, b: %s}))
"""


def run_add(folder, expressions):
    class StandIns(Launcher):
        def worker_command(self, name):
            forms = (f"{each!r}: lambda: {each}" for each in expressions[name].split(" or "))
            return [sys.executable, "-c", WORKER % f"{{{', '.join(forms)}}}"]

    launcher = StandIns(folder, folder.parent, peers_keep_pages=True)
    with closing(Contest(list(expressions), launcher, threads=1, rounds=2)) as contest:
        return contest.run(ADD)


def test_a_wrong_result_of_keel_ends_the_run(tmp_path):
    with pytest.raises(KeelError, match=r"add/16: Keel C\+\+: result 0 is off by"):
        run_add(tmp_path, {"keel-cpp": "a - b"})


def test_peers_that_are_wrong_spoil_their_inputs_or_die_are_left_out(tmp_path):
    peers = {"numpy": "a - b", "torch": "numpy.add(a, b, out=a)", "jax": "os._exit(3)"}
    row = run_add(tmp_path, {"keel-cpp": "a + b", **peers})
    assert {name: len(timing.samples) for name, timing in row.timings.items()} == {"keel-cpp": 2}
    assert list(row.left_out) == list(peers)
    assert "status 3" in row.left_out["jax"]


def test_a_peer_keeps_its_right_forms_beside_a_wrong_one(tmp_path):
    row = run_add(tmp_path, {"keel-cpp": "a + b", "numpy": "a - b or b + a"})
    assert row.timings["numpy"].form == "b + a"
    assert "is off by" in row.left_out["numpy"]


def test_rounds_rotate_and_only_an_entrant_far_behind_stops_early():
    order = []
    seconds = {"a": 1, "b": 3, "c": 5}
    turns = {name: lambda name=name: order.append(name) or seconds[name] for name in seconds}
    assert take_turns(turns, rounds=5) == {"a": [1] * 5, "b": [3] * 5, "c": [5] * 3}
    assert "".join(order) == "abcbcacababba"
