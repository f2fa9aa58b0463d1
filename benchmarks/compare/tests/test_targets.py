from xml.etree import ElementTree

import pytest

from ..chart import chart
from ..results import Family, Results, Row, Timing
from ..tables import tables
from ..targets import TARGETS

MIB = 1 << 20


def row(name, family, keel, **others):
    times = {"keel-cpp": keel, **others}
    # The median is the time itself, and neither the mean nor the least.
    return Row(name, family, {who: Timing([t / 2, 9 * t, t]) for who, t in times.items()})


ROWS = [
    row("kmeans", Family.PROGRAM, 1, numpy=16, jax=8),
    row("heat", Family.PROGRAM, 2, numpy=8, eigen=1),
    row("gelu", Family.CHAIN, 5, numpy=40, torch=10, loop=4),
    row("gather", Family.INDEXING, 4, numpy=1),
    row("matmul", Family.MATMUL, 6, numpy=12, jax=3, openblas=2),
    row("batched", Family.BATCHED_MATMUL, 4, numpy=1),
    row("fft", Family.FFT, 3, numpy=3, torch=1),
    row("svd", Family.FACTORISATION, 8, numpy=5),
    row("gpt2", Family.MODEL, 3, torch=4),
    row("train_epoch", Family.MODEL, 1, torch=1),
    row("resnet", Family.MODEL, 5, torch=4),
    row("add", Family.OVERHEAD, 1, numpy=2, eigen=0.01),
    row("start", Family.START, 1, numpy=20),
    Row("threads", Family.THREADS, {"keel-cpp": Timing([3], base_samples=[5])}),
    Row(
        "growth",
        Family.GROWTH,
        {"keel-cpp": Timing([22], base_samples=[2], peak_bytes=150 * MIB)},
        data_bytes=84 * MIB,
    ),
]
# For each target in turn: the value, whether it is met, and the worst workload.
EXPECTED = [
    ((1 / 8 * 2) ** (1 / 2), True, "heat"),
    ((1 / 2 * 4 * 2 * 4) ** (1 / 4), False, "gather"),
    ((1 / 16 * 1 / 4 * 1 / 8 * 4 * 1 / 2) ** (1 / 5), False, "gather"),
    (2, False, "heat"),
    (1.25, True, "gelu"),
    (3, False, "matmul"),
    (1.6, False, "svd"),
    (0.5, True, "add"),
    (0.05, True, "start"),
    (0.6, False, "threads"),
    (11, True, "growth"),
    (1.5, False, "growth"),
    (0.75, True, "gpt2"),
    (1, True, "train_epoch"),
    (1.25, True, "resnet"),
]
RESULTS = Results({"processor": "A & B"}, 2, 3, True, False, {"numpy": "2"}, ROWS)


@pytest.mark.parametrize(("target", "expected"), list(zip(TARGETS, EXPECTED, strict=True)))
def test_each_target_takes_its_own_workloads_and_rivals(target, expected):
    standing = target.standing(ROWS, "keel-cpp")
    value, met, worst = expected
    assert standing.value == pytest.approx(value)
    assert (standing.met, next(iter(standing.ratios))) == (met, worst)


def test_a_target_without_its_contestants_is_neither_met_nor_missed():
    assert [target.standing(ROWS, "keel-python") for target in TARGETS] == [None] * len(TARGETS)
    alone = [row("gelu", Family.CHAIN, 1)]
    assert [target.standing(alone, "keel-cpp") for target in TARGETS] == [None] * len(TARGETS)


def test_the_tables_name_what_was_missed():
    text = tables(RESULTS)
    assert text.count("MISSED") == 7
    assert "1 of 2 over 1.5: svd 1.60" in text
    assert "This run is partial" in text


def test_the_chart_counts_losses_as_well_as_wins():
    words = set(ElementTree.fromstring(chart(RESULTS)).itertext())
    assert {"faster: 4", "within 15%: 1", "slower: 8"} <= words


def test_a_run_is_redrawn_from_its_json():
    again = Results.from_json(RESULTS.to_json())
    assert (again, tables(again), chart(again)) == (RESULTS, tables(RESULTS), chart(RESULTS))
