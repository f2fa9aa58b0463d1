"""Times loading files against NumPy and safetensors: ./dev python benchmarks/files.py

The files are in the page cache. Keel and its peer take turns, and their medians are compared.
"""

import argparse
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import numpy as np
import safetensors.numpy

import keel

Loader = Callable[[], Any]


def seconds_for(load: Loader) -> float:
    # A new session has no cached buffer, so it gets its memory from the system, as NumPy does.
    with keel.Session(device="cpu"):
        start = time.perf_counter()
        loaded = load()
        seconds = time.perf_counter() - start
    del loaded
    return seconds


def compare(name: str, ours: Loader, theirs: Loader, rounds: int) -> None:
    with keel.Session(device="cpu"):
        if not np.array_equal(ours(), theirs()):
            raise SystemExit(f"{name}: the results differ")
    times = [(seconds_for(ours), seconds_for(theirs)) for _ in range(rounds)]
    keel_time, peer_time = map(statistics.median, zip(*times, strict=True))
    print(f"{name:<40}{keel_time:>9.3f} s{peer_time:>9.3f} s{keel_time / peer_time:>8.2f}")


def compare_binary(folder: Path, megabytes: int, rounds: int) -> None:
    values = np.random.default_rng(0).random(megabytes * 250_000, dtype=np.float32)
    path = folder / "x.npy"
    np.save(path, values)
    compare(f".npy, {megabytes} MB", lambda: keel.load(path), lambda: np.load(path), rounds)
    path.unlink()

    path = folder / "x.npz"
    np.savez(path, x=values)
    compare(
        f".npz, {megabytes} MB", lambda: keel.load(path)["x"], lambda: np.load(path)["x"], rounds
    )
    path.unlink()

    # Mapping reads nothing, so both sides also look at every element.
    path = folder / "x.safetensors"
    safetensors.numpy.save_file({"x": values}, path)
    compare(
        f"safetensors and its maximum, {megabytes} MB",
        lambda: float(keel.load(path)["x"].max()),
        lambda: float(safetensors.numpy.load_file(path)["x"].max()),
        rounds,
    )
    path.unlink()


def compare_text(folder: Path, megabytes: int, rounds: int) -> None:
    values = np.random.default_rng(0).normal(0, 100, (megabytes * 400, 10))
    path = folder / "x.csv"
    for form in ("%.18e", "%.3f", "%d"):
        np.savetxt(path, values, fmt=form, delimiter=",")
        compare(
            f"CSV in {form}, {path.stat().st_size / 1e6:.0f} MB",
            lambda: keel.load(path),
            lambda: np.loadtxt(path, delimiter=","),
            rounds,
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, default=1000, help="the size of a binary file")
    parser.add_argument("--rounds", type=int, default=7)
    arguments = parser.parse_args()
    print(f"{'':<40}{'Keel':>11}{'Peer':>11}{'Ratio':>8}")
    with tempfile.TemporaryDirectory() as folder:
        compare_binary(Path(folder), arguments.megabytes, arguments.rounds)
        compare_text(Path(folder), arguments.megabytes, arguments.rounds)


if __name__ == "__main__":
    main()
