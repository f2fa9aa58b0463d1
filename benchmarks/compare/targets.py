"""Keel's targets, each a ratio that should not pass a limit, and how a run stands against them."""

import statistics
from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

from .contestants import BLAS, KEELS, PEERS
from .results import Family, Row

Ratio = Callable[[Row, str], float | None]
"""Of a row, for one of Keel's two contestants. None if the row lacks what it takes."""

# For threads' stacks and scratch, and for buffers that are rounded up to huge pages.
MEMORY_ALLOWANCE = 16 << 20

PRODUCTS = {Family.MATMUL, Family.BATCHED_MATMUL}
LOOPS = {Family.CHAIN, Family.STENCIL}
TO_WIN = LOOPS | {Family.REDUCTION, Family.NORMALISATION, Family.TRANSPOSE, Family.SORT}
PLAIN_KERNELS = TO_WIN | {Family.INDEXING}


def against(others: Collection[str]) -> Ratio:
    return lambda row, keel: row.ratio(keel, others)


def model_against_torch(program: str) -> Ratio:
    return lambda row, keel: row.ratio(keel, {"torch"}) if row.name.startswith(program) else None


def against_itself(row: Row, keel: str) -> float | None:
    timing = row.timings.get(keel)
    return timing.seconds / timing.base_seconds if timing else None


def memory_against_data(row: Row, keel: str) -> float | None:
    timing = row.timings.get(keel)
    return timing.peak_bytes / (row.data_bytes + MEMORY_ALLOWANCE) if timing else None


@dataclass(frozen=True)
class Standing:
    value: float
    met: bool
    ratios: dict[str, float]
    """By workload, the worst first."""


@dataclass(frozen=True)
class Target:
    work: str
    limit: float
    families: Collection[Family]
    ratio: Ratio
    combine: Callable[[Collection[float]], float] = max
    binds: Collection[str] = KEELS

    def standing(self, rows: Sequence[Row], keel: str) -> Standing | None:
        """None if the run has no workload of this target."""
        found = ((row.name, self.ratio(row, keel)) for row in rows if row.family in self.families)
        ratios = {name: ratio for name, ratio in found if ratio is not None}
        if not ratios:
            return None
        value = self.combine(ratios.values())
        worst_first = sorted(ratios.items(), key=lambda item: -item[1])
        return Standing(value, value <= self.limit, dict(worst_first))


TARGETS = (
    Target(
        "whole programs against the fastest peer of each, geometric mean",
        0.67,
        {Family.PROGRAM},
        against(PEERS),
        statistics.geometric_mean,
    ),
    Target(
        "single kernels but FFT and factorisations, likewise",
        0.85,
        PLAIN_KERNELS | PRODUCTS,
        against(PEERS),
        statistics.geometric_mean,
    ),
    Target(
        "all but matmul, FFT and factorisations against NumPy, geometric mean",
        0.2,
        PLAIN_KERNELS | {Family.PROGRAM, Family.OVERHEAD},
        against({"numpy"}),
        statistics.geometric_mean,
    ),
    Target(
        "any chain, stencil, reduction, softmax, layer norm, transpose, sort or program"
        " against its fastest peer",
        1.15,
        TO_WIN | {Family.PROGRAM},
        against(PEERS),
    ),
    Target("any chain or stencil against a hand-written loop", 1.25, LOOPS, against({"loop"})),
    Target("any unbatched matmul against the fastest BLAS", 1.05, {Family.MATMUL}, against(BLAS)),
    Target(
        "any FFT or factorisation against NumPy",
        1.5,
        {Family.FFT, Family.FACTORISATION},
        against({"numpy"}),
    ),
    Target(
        "a 16-element add in C++ against NumPy's",
        1.0,
        {Family.OVERHEAD},
        against({"numpy"}),
        binds={"keel-cpp"},
    ),
    Target(
        "process start to first result against NumPy's", 0.1, {Family.START}, against({"numpy"})
    ),
    Target(
        "two threads against one, on compute-bound work", 0.56, {Family.THREADS}, against_itself
    ),
    Target("ten times the elements or steps: time", 12, {Family.GROWTH}, against_itself),
    Target(
        f"the same: peak memory against the data and {MEMORY_ALLOWANCE >> 20} MiB",
        1.0,
        {Family.GROWTH},
        memory_against_data,
    ),
    Target("GPT-2's decoding against PyTorch's", 0.8, {Family.MODEL}, model_against_torch("gpt2")),
    Target("a training epoch, likewise", 1.0, {Family.MODEL}, model_against_torch("train")),
    Target("ResNet-18, likewise", 1.3, {Family.MODEL}, model_against_torch("resnet")),
)
