"""Compares the values of every function with NumPy's, on the device that KEEL_DEVICE names.

KEEL_TEST_EXAMPLES is the number of examples for each function, KEEL_TEST_SEED picks other ones,
and KEEL_TEST_SAMPLE=1 keeps the arrays small.
"""

import pytest

pytest.register_assert_rewrite(f"{__name__}.comparing", f"{__name__}.elementwise")
