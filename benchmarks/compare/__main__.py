"""Times Keel beside other array libraries, and writes tables, JSON and a chart."""

import os

# Before NumPy loads: threads that had computed a reference would spin during the first turns.
os.environ["OPENBLAS_NUM_THREADS"] = "1"

import argparse
import platform
import re
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from pathlib import Path

from .chart import chart
from .check import WrongResultError
from .contest import Contest, KeelError
from .contestants import BASELINES, CONTESTANTS, PEERS, Launcher
from .results import Results, Row
from .tables import figure, left_out, tables
from .worker import WorkerError
from .workloads import Catalogue, Workload

BUILD = Path(__file__).parents[2] / "build"


def some_of(choices: Sequence[str]) -> Callable[[str], list[str]]:
    def parse(text: str) -> list[str]:
        names = [name for name in text.split(",") if name]
        if unknown := [name for name in names if name not in choices]:
            raise argparse.ArgumentTypeError(f'"{unknown[0]}" is none of {",".join(choices)}')
        return [name for name in choices if name in names]

    return parse


def pattern(text: str) -> re.Pattern[str]:
    try:
        return re.compile(text)
    except re.error as error:
        raise argparse.ArgumentTypeError(f'"{text}" is no regular expression: {error}') from error


def parse_arguments() -> argparse.Namespace:
    cores, others, sides = len(os.sched_getaffinity(0)), PEERS + BASELINES, ("cpp", "python")
    parser = argparse.ArgumentParser(prog="./dev compare", description=__doc__, allow_abbrev=False)
    add = parser.add_argument
    add("--filter", type=pattern, default="", metavar="REGEX", help="of the workloads' names")
    add("--peers", type=some_of(others), default=others, help=f"some of {','.join(others)}")
    add("--keel", type=some_of(sides), default=sides, help="cpp, python or both")
    add("--threads", type=int, default=cores, help="for every contestant; by default all cores")
    add("--rounds", type=int, default=9, help="how many turns each contestant gets (9)")
    add("--default-malloc", action="store_true", help="do not tell the peers' to keep its pages")
    add("--tiny", action="store_true", help="use sizes that only show that everything runs")
    add("--check", action="store_true", help="check the results, and time nothing")
    add("--list", action="store_true", help="name the workloads, and run nothing")
    add("--redraw", type=Path, metavar="JSON", help="write the tables and chart of an earlier run")
    folders = {
        "--output": (BUILD / "compare", "for results.md, .json and .svg (build/compare)"),
        "--build": (BUILD / "release", "with Keel and the C++ contestants (build/release)"),
        "--cache": (BUILD / "cache", "for bytecode and torch.compile's kernels (build/cache)"),
    }
    for flag, (default, meaning) in folders.items():
        add(flag, type=Path, default=default, metavar="FOLDER", help=meaning)
    arguments = parser.parse_args()
    if not 1 <= arguments.threads <= cores:
        parser.error(f"--threads is {arguments.threads}, but must be from 1 to the {cores} cores")
    if arguments.rounds < 1:
        parser.error(f"--rounds is {arguments.rounds}, but must be at least 1")
    if not arguments.keel:
        parser.error("--keel is empty, but must name cpp, python or both")
    return arguments


def describe_machine() -> dict[str, str]:
    model = re.search(r"model name\s*: (.*)", Path("/proc/cpuinfo").read_text())
    memory = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE")
    return {
        "processor": re.sub(r"\((R|TM)\)", "", model[1]) if model else platform.machine(),
        "cores": f"{os.cpu_count()} cores",
        "memory": f"{memory / 2**30:.0f} GiB",
        "system": platform.freedesktop_os_release()["PRETTY_NAME"],
        "python": f"Python {platform.python_version()}",
    }


def summary(row: Row, keel: str, timed: bool) -> str:
    if timed and (ratio := row.ratio(keel, PEERS)):
        return f"{figure(ratio)} of {row.fastest(PEERS)}'s time"
    return f"right: {' '.join(row.timings)}" if row.timings else "needs two threads"


def measure(workloads: Sequence[Workload], arguments: argparse.Namespace) -> Results:
    names = [*(f"keel-{side}" for side in arguments.keel), *arguments.peers]
    keep_pages = not arguments.default_malloc
    launcher = Launcher(arguments.build.resolve(), arguments.cache.resolve(), keep_pages)
    rounds = 0 if arguments.check else arguments.rounds
    rows = []
    start = time.monotonic()
    with closing(Contest(names, launcher, arguments.threads, rounds)) as contest:
        for number, workload in enumerate(workloads, 1):
            progress = f"[{number:2}/{len(workloads)}, {time.monotonic() - start:3.0f} s]"
            print(f"{progress} {workload.name:<40}", end=" ", file=sys.stderr, flush=True)
            try:
                rows.append(contest.run(workload))
                print(summary(rows[-1], names[0], rounds > 0), end="", file=sys.stderr)
            finally:
                print(file=sys.stderr)
            if rows[-1].left_out:
                print(left_out(rows[-1:]), file=sys.stderr)
    all_workloads = not arguments.tiny and len(workloads) == len(list(Catalogue()))
    complete = all_workloads and len(names) == len(CONTESTANTS)
    return Results(
        describe_machine(), arguments.threads, rounds, keep_pages, complete, contest.versions, rows
    )


def read(path: Path) -> Results:
    try:
        return Results.from_json(path.read_text())
    except (ValueError, KeyError, TypeError) as error:
        sys.exit(f"compare: {path} is not the results.json of a run: {error!r}")


def write(results: Results, folder: Path) -> None:
    (folder / "results.json").write_text(results.to_json())
    (folder / "results.md").write_text(tables(results))
    (folder / "results.svg").write_text(chart(results))
    print(tables(results), end="")
    print(f"compare: wrote results.md, .json and .svg in {folder}", file=sys.stderr)


def main() -> None:
    arguments = parse_arguments()
    workloads = [each for each in Catalogue(arguments.tiny) if arguments.filter.search(each.name)]
    if not workloads:
        sys.exit(f'compare: no workload matches "{arguments.filter.pattern}"; --list names them')
    if arguments.list:
        print("\n".join(workload.name for workload in workloads))
    elif arguments.check:
        if any(row.left_out for row in measure(workloads, arguments).rows):
            sys.exit("compare: some peers failed or were wrong")
    else:
        arguments.output.mkdir(parents=True, exist_ok=True)
        results = read(arguments.redraw) if arguments.redraw else measure(workloads, arguments)
        write(results, arguments.output)


if __name__ == "__main__":
    try:
        main()
    except (KeelError, WorkerError, WrongResultError, OSError) as error:
        sys.exit(f"compare: {error}")
    except KeyboardInterrupt:
        sys.exit(130)
