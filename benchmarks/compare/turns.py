"""Times entrants in turns, so that whatever else the machine does falls on all of them alike."""

import math
from collections.abc import Callable, Mapping
from typing import TypeVar

from .worker import Worker

Key = TypeVar("Key")
Turn = Callable[[], float]
"""Takes one turn, and returns the seconds that a run took in it."""

WARM_UP_SECONDS = 0.01
TURN_SECONDS = 0.02
# A run that is longer than this gains nothing from warm caches and woken threads.
LONG_RUN_SECONDS = 0.1
# An entrant that is this many times slower than the best stops once it has had its seconds.
FAR_BEHIND = 4
SECONDS_WHEN_FAR_BEHIND = 1.0


class WorkerTurn:
    """A turn of a prepared program: runs that warm up, and then timed runs, back to back."""

    def __init__(self, worker: Worker, form: str) -> None:
        self._worker = worker
        self._form = form
        self._estimate = math.inf

    def __call__(self) -> float:
        while True:
            runs = max(1, round(TURN_SECONDS / self._estimate))
            warm = self._estimate < LONG_RUN_SECONDS
            warm_up = math.ceil(WARM_UP_SECONDS / self._estimate) if warm else 0
            seconds = self._worker.ask("time", form=self._form, warm_up=warm_up, runs=runs)[
                "seconds"
            ]
            self._estimate = float(seconds) / runs
            if seconds >= (TURN_SECONDS / 2 if warm else LONG_RUN_SECONDS):
                return self._estimate


def take_turns(
    turns: Mapping[Key, Turn], rounds: int, spare_the_slow: bool = True
) -> dict[Key, list[float]]:
    """Each entrant's samples. Every round starts with another entrant."""
    samples: dict[Key, list[float]] = {key: [] for key in turns}
    order = list(turns)
    for _ in range(rounds):
        best = min((min(taken) for taken in samples.values() if taken), default=math.inf)
        for key in order:
            taken = samples[key]
            settled = len(taken) >= 3 and sum(taken) > SECONDS_WHEN_FAR_BEHIND
            if not (spare_the_slow and settled and min(taken) > FAR_BEHIND * best):
                taken.append(turns[key]())
        order = order[1:] + order[:1]
    return samples
