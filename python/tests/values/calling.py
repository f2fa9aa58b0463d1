"""Runs a test on examples, and makes one call in both libraries."""

import operator
import os
import warnings
from operator import attrgetter

import hypothesis
import numpy as np
import pytest
from hypothesis import strategies as st

import keel

from .comparing import assert_same
from .drawing import Draw, Twin
from .dtypes import bfloat16, cast

SEED = os.environ.get("KEEL_TEST_SEED", "0")
EXAMPLES = int(os.environ.get("KEEL_TEST_EXAMPLES", "32"))
# In a longer run, most of Hypothesis's examples are slight variations on earlier ones.
RUN_LENGTH = 8
SETTINGS = hypothesis.settings(
    derandomize=True,
    database=None,
    deadline=None,
    report_multiple_bugs=False,
    phases=[hypothesis.Phase.generate, hypothesis.Phase.shrink],
    suppress_health_check=list(hypothesis.HealthCheck),
)

tested = set()


def mapped(change, value):
    if isinstance(value, dict):
        return {name: mapped(change, item) for name, item in value.items()}
    if isinstance(value, list | tuple):
        items = [mapped(change, item) for item in value]
        return items if isinstance(value, list) else tuple(items)
    return change(value)


def for_keel(value):
    def change(item):
        if isinstance(item, np.dtype):
            return getattr(keel, item.name)
        return item.keel if isinstance(item, Twin) else item

    return mapped(change, value)


def for_numpy(value):
    return mapped(lambda item: item.numpy if isinstance(item, Twin) else item, value)


def dtype_of(value):
    return value if isinstance(value, np.dtype) else getattr(value, "dtype", np.dtype(object))


def on_numpy(function, *args, **options):
    """NumPy's result. It lacks bfloat16, which is computed in float32 and promotes as float16."""
    arguments = for_numpy((args, options))
    dtypes = []
    mapped(lambda item: dtypes.append(dtype_of(item)), arguments)

    def run(stand_in):
        def change(item):
            if dtype_of(item) != bfloat16:
                return item
            return np.dtype(stand_in) if isinstance(item, np.dtype) else cast(item, stand_in)

        args, options = mapped(change, arguments)
        return mapped(np.asarray, function(*args, **options))

    def narrowed(result, model):
        if isinstance(result, list | tuple):
            return [narrowed(*pair) for pair in zip(result, model, strict=True)]
        return cast(result, bfloat16 if model.dtype == np.float16 else model.dtype)

    if bfloat16 not in dtypes or np.float16 in dtypes:
        return run(np.float32)
    return narrowed(run(np.float32), run(np.float16))


class Function:
    """A function of Keel's, such as "linalg.solve", or "operator.__add__".

    It takes twins for arrays, and NumPy's dtypes.
    """

    def __init__(self, path):
        self.path = path
        self.name = path.rpartition(".")[2]
        self.results = 0

    def __call__(self, *args, **options):
        hypothesis.note(f"{self.path} of {args} with {options}")
        is_operator = self.path.startswith("operator.")
        function = getattr(operator, self.name) if is_operator else attrgetter(self.path)(keel)
        result = function(*for_keel(args), **for_keel(options))
        self.results += 1
        return result

    @property
    def namesake(self):
        return attrgetter(self.path)(np)

    def numpy(self, *args, **options):
        return on_numpy(self.namesake, *args, **options)

    def agrees(self, *args, **options):
        """Asserts that it gives the bits that its namesake gives."""
        assert_same(self(*args, **options), self.numpy(*args, **options))


def or_refused(expected, actual):
    """Calls `expected`. What NumPy refuses Keel must refuse too, and is not counted."""
    try:
        return expected()
    except (TypeError, OverflowError, IndexError, ValueError) as error:
        kind = next(k for k in type(error).__mro__ if k.__module__ == "builtins")
    with pytest.raises(kind):
        actual()
    return hypothesis.reject()


def examples_of(*paths):
    """Turns `test(draw, f)` into a test of each function. Paths may be separated by spaces."""
    paths = " ".join(paths).split()
    tested.update(paths)

    def decorate(check):
        @pytest.mark.parametrize("path", paths)
        def test(path):
            function = Function(path)

            def example(data):
                with np.errstate(all="ignore"), warnings.catch_warnings():
                    warnings.simplefilter("ignore", RuntimeWarning)
                    check(Draw(data), function)

            for done in range(0, EXAMPLES, RUN_LENGTH):
                settings = hypothesis.settings(
                    SETTINGS, max_examples=min(RUN_LENGTH, EXAMPLES - done)
                )
                seed = hypothesis.seed(f"{SEED} {check.__name__} {path} {done}")
                seed(settings(hypothesis.given(st.data())(example)))()
            assert function.results > 0, f"no example called {path}"

        return test

    return decorate
