"""What a run measured, as it is kept in JSON. The tables and the chart need nothing else."""

import json
import statistics
from collections.abc import Collection
from dataclasses import asdict, dataclass, field
from enum import Enum


class Family(str, Enum):
    CHAIN = "chain"
    STENCIL = "stencil"
    NORMALISATION = "normalisation"
    REDUCTION = "reduction"
    TRANSPOSE = "transpose"
    INDEXING = "indexing"
    SORT = "sort"
    MATMUL = "matmul"
    BATCHED_MATMUL = "batched matmul"
    FFT = "fft"
    FACTORISATION = "factorisation"
    PROGRAM = "program"
    MODEL = "model"
    OVERHEAD = "overhead"
    START = "start"
    # In these two, Keel is set against itself.
    THREADS = "threads"
    GROWTH = "growth"


@dataclass
class Timing:
    samples: list[float]
    """The seconds that a run took, in each round."""
    form: str = ""
    """Which way of writing the program was the fastest, if the contestant has several."""
    base_samples: list[float] = field(default_factory=list)
    """With one thread for Family.THREADS, and with a tenth of the work for Family.GROWTH."""
    peak_bytes: int = 0
    """For Family.GROWTH, the most memory that the process had beyond what it had when idle."""
    base_peak_bytes: int = 0
    """Likewise with a tenth of the work."""

    @property
    def seconds(self) -> float:
        return statistics.median(self.samples)

    @property
    def base_seconds(self) -> float:
        return statistics.median(self.base_samples)


@dataclass
class Row:
    name: str
    family: Family
    timings: dict[str, Timing] = field(default_factory=dict)
    left_out: dict[str, str] = field(default_factory=dict)
    """Why, for each peer that failed or was wrong in one of its forms."""
    data_bytes: int = 0
    """For Family.GROWTH, the size of the inputs, the results and the program's state."""

    def fastest(self, contestants: Collection[str]) -> str | None:
        present = [name for name in self.timings if name in contestants]
        return min(present, key=lambda name: self.timings[name].seconds, default=None)

    def ratio(self, contestant: str, others: Collection[str]) -> float | None:
        """The contestant's time over that of the fastest of the others, if there are both."""
        other = self.fastest(others)
        if other is None or contestant not in self.timings:
            return None
        return self.timings[contestant].seconds / self.timings[other].seconds


@dataclass
class Results:
    machine: dict[str, str]
    threads: int
    rounds: int
    peers_keep_pages: bool
    complete: bool
    """Whether every contestant was asked for every workload, at its full size."""
    versions: dict[str, str]
    rows: list[Row]

    def to_json(self) -> str:
        return json.dumps(asdict(self), indent=1) + "\n"

    @staticmethod
    def from_json(text: str) -> "Results":
        fields = json.loads(text)
        for row in fields["rows"]:
            row["family"] = Family(row["family"])
            row["timings"] = {name: Timing(**timing) for name, timing in row["timings"].items()}
        return Results(**{**fields, "rows": [Row(**row) for row in fields["rows"]]})
