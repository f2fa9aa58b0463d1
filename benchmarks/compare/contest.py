"""Runs a workload: prepares the contestants, checks them, and times those that are right."""

from collections.abc import Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from functools import partial

from .check import WrongResultError, check
from .contestants import CONTESTANTS, KEELS, Launcher
from .references import reference
from .results import Family, Row, Timing
from .turns import Turn, WorkerTurn, take_turns
from .worker import Exchange, Worker, WorkerError, time_first_line
from .workloads import Workload


class KeelError(Exception):
    """Keel failed or was wrong, which ends the run."""


class Task:
    """A workload's expected results. Its inputs are in the exchange until the next task is made."""

    def __init__(self, workload: Workload, exchange: Exchange) -> None:
        inputs = workload.make_inputs()
        self._workload = workload
        self._exchange = exchange
        self._places = exchange.put_inputs(inputs)
        self._expected = reference(workload.program, inputs, workload.parameters)
        result_bytes = sum(x.size for x in self._expected) * (inputs[0].itemsize if inputs else 0)
        self.data_bytes: int = sum(x.nbytes for x in inputs) + result_bytes + workload.state_bytes

    def prepare(self, worker: Worker) -> list[str]:
        """The names of the contestant's ways of writing the program."""
        program, parameters = self._workload.program, self._workload.parameters
        answer = worker.ask("prepare", program=program, parameters=parameters, inputs=self._places)
        return list(answer["forms"])

    def check(self, worker: Worker, form: str) -> None:
        # The second run is the one to check, since it shows if the first has spoilt its inputs.
        worker.ask("time", form=form, warm_up=0, runs=1)
        results = self._exchange.take_results(worker.ask("report", form=form)["results"])
        check(self._workload.program, results, self._expected, self._workload.tolerance)


@contextmanager
def blaming(name: str, row: Row) -> Iterator[None]:
    """Leaves a peer that fails out of the row, and turns Keel's failure into KeelError."""
    try:
        yield
    except (WorkerError, WrongResultError) as error:
        if name in KEELS:
            raise KeelError(f"{row.name}: {CONTESTANTS[name].title}: {error}") from error
        row.left_out[name] = str(error)


class Contest:
    """Keeps a worker for each contestant. With no rounds it only checks results."""

    def __init__(self, names: Sequence[str], launcher: Launcher, threads: int, rounds: int) -> None:
        self._names = names
        self._launcher = launcher
        self._threads = threads
        self._rounds = rounds
        self._exchange = Exchange()
        self._workers: dict[str, Worker] = {}
        self.versions: dict[str, str] = {}

    def run(self, workload: Workload) -> Row:
        row = Row(workload.name, workload.family)
        if workload.family is Family.START:
            self._time_starts(row)
        elif workload.family in (Family.THREADS, Family.GROWTH):
            self._time_keel_against_itself(workload, row)
        else:
            self._time_all(workload, row)
        return row

    def close(self) -> None:
        for worker in self._workers.values():
            worker.close()

    def _start(self, name: str, threads: int) -> Worker:
        command = self._launcher.worker_command(name)
        worker = Worker(command, self._launcher.environment(name, threads), threads, self._exchange)
        self.versions[name] = worker.version
        return worker

    def _worker(self, name: str) -> Worker:
        if name not in self._workers or not self._workers[name].alive:
            self._workers[name] = self._start(name, self._threads)
        return self._workers[name]

    def _time_all(self, workload: Workload, row: Row) -> None:
        task = Task(workload, self._exchange)
        forms: dict[str, str] = {}
        for name in self._names:
            # A contestant that cannot even start is not left out quietly.
            try:
                worker = self._worker(name)
            except WorkerError as error:
                raise WorkerError(f"{CONTESTANTS[name].title}: {error}") from error
            right = []
            with blaming(name, row):
                for form in task.prepare(worker):
                    # One wrong form does not cost a peer its right ones.
                    with blaming(name, row):
                        task.check(worker, form)
                        right.append(form)
                if right:
                    forms[name] = self._fastest_form(worker, right)
        turns = {name: WorkerTurn(self._workers[name], form) for name, form in forms.items()}
        for name, samples in take_turns(turns, self._rounds).items():
            row.timings[name] = Timing(samples, forms[name])
        for worker in self._workers.values():
            if worker.alive:
                worker.ask("release")

    def _fastest_form(self, worker: Worker, forms: Sequence[str]) -> str:
        if len(forms) == 1 or self._rounds == 0:
            return forms[0]
        samples = take_turns({form: WorkerTurn(worker, form) for form in forms}, rounds=2)
        return min(forms, key=lambda form: min(samples[form]))

    def _time_starts(self, row: Row) -> None:
        def start(name: str) -> float:
            command = self._launcher.first_result_command(name)
            seconds, line = time_first_line(
                command, self._launcher.environment(name, self._threads)
            )
            if line not in ("32", "32.0"):
                raise WrongResultError(f'it printed "{line}", not 32')
            return seconds

        turns: dict[str, Turn] = {}
        for name in self._names:
            if CONTESTANTS[name].first_result:
                with blaming(name, row):
                    start(name)
                    turns[name] = partial(start, name)
        for name, samples in take_turns(turns, self._rounds).items():
            row.timings[name] = Timing(samples)

    def _time_keel_against_itself(self, workload: Workload, row: Row) -> None:
        names = [name for name in self._names if name in KEELS]
        if workload.tenth:
            sides = {"base": (workload.tenth, self._threads), "whole": (workload, self._threads)}
        elif self._threads >= 2:
            sides = {"base": (workload, 1), "whole": (workload, 2)}
        else:
            return
        turns: dict[tuple[str, str], Turn] = {}
        peaks: dict[tuple[str, str], int] = {}
        with ExitStack() as stack:
            for side, (work, threads) in sides.items():
                task = Task(work, self._exchange)
                row.data_bytes = task.data_bytes
                for name in names:
                    with blaming(name, row):
                        # A new process, whose memory is this workload's alone.
                        worker = stack.enter_context(closing(self._start(name, threads)))
                        form = task.prepare(worker)[0]
                        worker.reset_peak_bytes()
                        worker.ask("time", form=form, warm_up=1, runs=1)
                        peaks[name, side] = worker.peak_bytes()
                        task.check(worker, form)
                        turns[name, side] = WorkerTurn(worker, form)
            samples = take_turns(turns, self._rounds, spare_the_slow=False)
        for name in names:
            base, whole = samples[name, "base"], samples[name, "whole"]
            row.timings[name] = Timing(
                whole,
                base_samples=base,
                peak_bytes=peaks[name, "whole"],
                base_peak_bytes=peaks[name, "base"],
            )
