"""What is timed: each workload's program, inputs and tolerance."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np

from . import models
from .formulas import Array
from .references import monte_carlo_tolerance
from .results import Family

Input = Callable[[np.random.Generator], Array]

K = 1 << 10
M = 1 << 20
# As shares of the greatest magnitude in a result. They leave room for any order of summation and
# any library's maths functions, but not for a narrower dtype.
TOLERANCES = {"float32": 1e-5, "complex64": 1e-5, "float64": 1e-12, "complex128": 1e-12}


@dataclass(frozen=True)
class Workload:
    name: str
    family: Family
    program: str
    """The name under which the references and the workers have it."""
    inputs: tuple[Input, ...] = ()
    parameters: dict[str, int] = field(default_factory=dict)
    tolerance: float = TOLERANCES["float32"]
    state_bytes: int = 0
    """What the program must hold besides its inputs and results."""
    tenth: "Workload | None" = None
    """For Family.GROWTH: the same with a tenth of the elements or steps."""

    def make_inputs(self) -> list[Array]:
        generator = np.random.default_rng(0)
        return [make(generator) for make in self.inputs]


def uniform(*shape: int, dtype: str = "float32", low: float = -1, high: float = 1) -> Input:
    def make(generator: np.random.Generator) -> Array:
        values = np.empty(shape, dtype)
        parts = values.view(values.real.dtype)
        generator.random(dtype=parts.dtype, out=parts)
        parts *= high - low
        parts += low
        return values

    return make


def distinct(*shape: int) -> Input:
    """Normal values without ties, so that a sort need not be stable to be right."""

    def make(generator: np.random.Generator) -> Array:
        count = int(np.prod(shape))
        values = np.unique(generator.standard_normal(count + count // 4, np.float32))
        return generator.permutation(values)[:count].reshape(shape)

    return make


def positions(count: int, limit: int) -> Input:
    return lambda generator: generator.integers(limit, size=count)


def positive_definite(side: int) -> Input:
    def make(generator: np.random.Generator) -> Array:
        factor = generator.standard_normal((side, side))
        return factor @ factor.T / side + np.eye(side)

    return make


def label(*shape: int) -> str:
    if len(shape) > 1:
        return "x".join(map(str, shape))
    (count,) = shape
    return (
        f"{count // M}M" if count % M == 0 else f"{count // K}K" if count % K == 0 else str(count)
    )


def chain(program: str, dtype: str, count: int) -> Workload:
    ranges = {
        "arithmetic": [(-1.0, 1.0)] * 5,
        "gelu": [(-4.0, 4.0)],
        "black_scholes": [(50.0, 150.0), (50.0, 150.0), (0.25, 5.0)],
        "horner": [(-1.0, 1.0)],
    }[program]
    inputs = tuple(uniform(count, dtype=dtype, low=low, high=high) for low, high in ranges)
    name = f"{program}/{dtype}/{label(count)}"
    return Workload(name, Family.CHAIN, program, inputs, tolerance=TOLERANCES[dtype])


def softmax(rows: int, columns: int) -> Workload:
    inputs = (uniform(rows, columns, low=-4, high=4),)
    return Workload(f"softmax/{label(rows, columns)}", Family.NORMALISATION, "softmax", inputs)


def matmul(
    name: str, a: tuple[int, ...], b: tuple[int, ...], dtype: str = "float32", transpose: str = ""
) -> Workload:
    return Workload(
        f"matmul/{name}",
        Family.BATCHED_MATMUL if len(a) > 2 else Family.MATMUL,
        "matmul",
        (uniform(*a, dtype=dtype), uniform(*b, dtype=dtype)),
        {"transpose_a": int(transpose == "a"), "transpose_b": int(transpose == "b")},
        TOLERANCES[dtype],
    )


def square_matmul(dtype: str, side: int) -> Workload:
    return matmul(f"{dtype}/{side}", (side, side), (side, side), dtype)


def kmeans(points: int, features: int, clusters: int, steps: int) -> Workload:
    # The clusters overlap, so that every step moves the centres.
    def make(generator: np.random.Generator) -> Array:
        centres = generator.random((clusters, features), np.float32)
        noise = generator.standard_normal((points, features), np.float32)
        return centres[generator.integers(clusters, size=points)] + noise

    # Rounding may put a few points on the other side of a border.
    parameters = {"clusters": clusters, "steps": steps}
    name = f"kmeans/{label(points, features)}"
    return Workload(name, Family.PROGRAM, "kmeans", (make,), parameters, tolerance=1e-2)


def monte_carlo(paths: int, steps: int) -> Workload:
    return Workload(
        f"monte_carlo/{label(paths, steps)}",
        Family.PROGRAM,
        "monte_carlo",
        parameters={"paths": paths, "steps": steps},
        tolerance=monte_carlo_tolerance(paths),
        state_bytes=4 * paths,
    )


def heat(side: int, steps: int) -> Workload:
    def plate(generator: np.random.Generator) -> Array:
        return np.pad(generator.random((side - 2, side - 2)), 1)

    return Workload(
        f"heat/{label(side, side, steps)}",
        Family.PROGRAM,
        "heat",
        (plate,),
        {"steps": steps},
        TOLERANCES["float64"],
        state_bytes=8 * side * side,
    )


def nbody(bodies: int) -> Workload:
    inputs = (uniform(3, bodies), uniform(3, bodies), uniform(bodies, low=0))
    return Workload(f"nbody/{bodies}", Family.PROGRAM, "nbody", inputs)


def slice_updates(steps: int) -> Workload:
    inputs = (uniform(1000, 32),)
    name = f"slice_updates/{steps}"
    return Workload(name, Family.PROGRAM, "slice_updates", inputs, {"steps": steps})


def weights_of(shapes: models.Shapes) -> tuple[Input, ...]:
    return tuple(partial(models.seeded, name=name, shape=shape) for name, shape in shapes.items())


def inference(program: str, size: str, shapes: models.Shapes, given: Input) -> Workload:
    numbers = {name: number for number, name in enumerate(shapes)}
    inputs = (*weights_of(shapes), given)
    return Workload(f"{program}/{size}", Family.MODEL, program, inputs, numbers, tolerance=1e-4)


def train_epoch(count: int) -> Workload:
    # Each class has its own brighter pixels, and one label in ten is wrong.
    def images(generator: np.random.Generator) -> Array:
        is_own = np.arange(784) % 10 == np.arange(count)[:, None] % 10
        return generator.integers(200, size=(count, 784), dtype=np.uint8) + np.uint8(20) * is_own

    def labels(generator: np.random.Generator) -> Array:
        return (np.arange(count) + (generator.random(count) < 0.1)) % 10

    start = weights_of(models.perceptron_shapes(784, 256, 128, 10))
    inputs = (images, labels, lambda generator: generator.permutation(count), *start)
    # Hundreds of steps magnify each difference in rounding.
    return Workload(f"train_epoch/{count}", Family.MODEL, "train_epoch", inputs, tolerance=2e-2)


@dataclass(frozen=True)
class Catalogue:
    """All workloads. Tiny ones show that everything runs, and their times mean nothing."""

    tiny: bool = False

    def count(self, elements: int) -> int:
        return elements // 64 if self.tiny else elements

    def side(self, length: int) -> int:
        return length // 16 if self.tiny else length

    def __iter__(self) -> Iterator[Workload]:
        yield from self.chains()
        yield from self.grids()
        yield from self.orders()
        yield from self.products()
        yield from self.transforms()
        yield from self.factorisations()
        yield from self.programs()
        yield from self.models()
        yield Workload("add/16", Family.OVERHEAD, "add", (uniform(16), uniform(16)))
        yield Workload("start", Family.START, "start")
        yield from self.threads()
        yield from self.growth()

    def chains(self) -> Iterator[Workload]:
        for dtype in ("float32", "float64"):
            for program in ("arithmetic", "gelu", "black_scholes", "horner"):
                for count in (64 * K, M, 16 * M) if program == "arithmetic" else (64 * K, M):
                    yield chain(program, dtype, self.count(count))

    def grids(self) -> Iterator[Workload]:
        side = self.side(2048)
        grid = (uniform(side + 2, side + 2),)
        yield Workload(f"stencil/{label(side, side)}", Family.STENCIL, "stencil", grid)

        rows, columns = self.side(4096), self.side(1024)
        size, table, row = label(rows, columns), (uniform(rows, columns),), uniform(columns)
        yield softmax(rows, columns)
        yield Workload(f"layer_norm/{size}", Family.NORMALISATION, "layer_norm", (*table, row, row))
        for axis in (0, 1):
            yield Workload(f"sum/axis{axis}/{size}", Family.REDUCTION, "sum", table, {"axis": axis})
        yield Workload(f"argmax/axis1/{size}", Family.REDUCTION, "argmax", table)
        yield Workload(f"variance/axis1/{size}", Family.REDUCTION, "variance", table)
        square = (uniform(rows, rows),)
        yield Workload(f"transpose/{label(rows, rows)}", Family.TRANSPOSE, "transpose", square)

    def orders(self) -> Iterator[Workload]:
        many, count, bins = self.count(4 * M), self.count(M), self.count(64 * K)
        yield Workload(
            f"cumulative_sum/{label(many)}",
            Family.INDEXING,
            "cumulative_sum",
            (uniform(many),),
            tolerance=1e-3,  # Adding one by one in float32 loses this much.
        )
        size, values = label(count), uniform(count)
        yield Workload(
            f"gather/{size}", Family.INDEXING, "gather", (values, positions(count, count))
        )
        inputs = (values, positions(count, bins))
        yield Workload(
            f"scatter_add/{size}", Family.INDEXING, "scatter_add", inputs, {"bins": bins}
        )
        yield Workload(f"sort/{label(many)}", Family.SORT, "sort", (distinct(many),), tolerance=0)
        yield Workload(f"argsort/{size}", Family.SORT, "argsort", (distinct(count),))
        side = self.side(1024)
        for k, shape in ((100, (count,)), (10, (side, side))):
            name = f"top{k}/{label(*shape)}"
            yield Workload(name, Family.SORT, "topk", (distinct(*shape),), {"k": k}, tolerance=0)

    def products(self) -> Iterator[Workload]:
        for side in (64, 256, 1024, 2048):
            yield square_matmul("float32", self.side(side))
        for side in (256, 1024):
            yield square_matmul("float64", self.side(side))
        for ragged in ((127, 255, 513), (1000, 999, 1001)):
            m, k, n = map(self.side, ragged)
            yield matmul(f"ragged/{label(m, k, n)}", (m, k), (k, n))
        side = self.side(512)
        for operand in "ab":
            shape = (side, side)
            yield matmul(f"transposed_{operand}/{side}", shape, shape, transpose=operand)
        for batch, side in ((self.side(4096), 8), (self.side(512), 32)):
            stack = (batch, side, side)
            yield matmul(f"batched/{label(*stack)}", stack, stack)
        k, n = self.side(768), self.side(3072)
        yield matmul(f"vector_matrix/{label(k, n)}", (k,), (k, n))
        yield matmul(f"matrix_vector/{label(n, k)}", (n, k), (k,))

    def transforms(self) -> Iterator[Workload]:
        side = self.side(1024)
        for program, dtype, shape in (
            ("fft", "complex64", (self.count(M),)),
            ("fft", "complex128", (side, side)),
            ("fft", "complex128", (1009 if self.tiny else 100_003,)),  # Primes.
            ("rfft", "float32", (self.count(M),)),
        ):
            name, inputs = f"{program}/{dtype}/{label(*shape)}", (uniform(*shape, dtype=dtype),)
            # Some libraries' tables of sines are less exact than their arithmetic.
            yield Workload(name, Family.FFT, program, inputs, tolerance=100 * TOLERANCES[dtype])

    def factorisations(self) -> Iterator[Workload]:
        large, small = self.side(1024), self.side(512)
        system = (uniform(large, large, dtype="float64"), uniform(large, dtype="float64"))
        for program, side, inputs in (
            ("solve", large, system),
            ("cholesky", large, (positive_definite(large),)),
            ("eigh", small, (positive_definite(small),)),
            ("svd", small, (uniform(small, small, dtype="float64"),)),
        ):
            name = f"{program}/{side}"
            yield Workload(name, Family.FACTORISATION, program, inputs, tolerance=1e-9)

    def programs(self) -> Iterator[Workload]:
        side, steps = self.side(256), self.side(200)
        yield kmeans(self.count(100_000), features=32, clusters=10, steps=10)
        yield monte_carlo(self.count(500_000), steps=24)
        yield heat(side, self.side(1000))
        yield Workload(
            f"conjugate_gradients/{label(side, side, steps)}",
            Family.PROGRAM,
            "conjugate_gradients",
            (uniform(side, side, dtype="float64"),),
            {"steps": steps},
            tolerance=1e-8,
        )
        yield nbody(self.side(2048))
        yield slice_updates(self.count(10_000))

    def models(self) -> Iterator[Workload]:
        layers, width, words, tokens = (2, 128, 99, 6) if self.tiny else (12, 768, 50257, 32)
        shapes = models.gpt2_shapes(layers, width, words, places=1024)
        yield inference("gpt2", f"{tokens}_tokens", shapes, positions(tokens, words))
        side = 40 if self.tiny else 224
        shapes = models.resnet_shapes(self.side(64), classes=1000)
        yield inference("resnet", label(side, side), shapes, uniform(1, 3, side, side))
        yield train_epoch(self.count(60_000))

    def threads(self) -> Iterator[Workload]:
        for workload in (
            chain("black_scholes", "float32", self.count(M)),
            chain("gelu", "float64", self.count(M)),
            square_matmul("float32", self.side(1024)),
            monte_carlo(self.count(500_000), steps=24),
        ):
            yield replace(workload, name=f"threads/{workload.name}", family=Family.THREADS)

    def growth(self) -> Iterator[Workload]:
        # Work that is bound by memory starts beyond the caches, or leaving them would be measured.
        sized: list[Callable[[int], Workload]] = [
            lambda times: chain("arithmetic", "float32", times * self.count(4 * M)),
            lambda times: chain("black_scholes", "float32", times * self.count(M)),
            lambda times: softmax(times * self.side(6144), self.side(1024)),
            lambda times: heat(self.side(256), times * self.side(100)),
            lambda times: monte_carlo(self.count(500_000), times * 24),
            lambda times: slice_updates(times * self.count(10_000)),
        ]
        for make in sized:
            whole = make(10)
            yield replace(whole, name=f"growth/{whole.name}", family=Family.GROWTH, tenth=make(1))
