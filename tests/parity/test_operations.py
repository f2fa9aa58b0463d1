"""Keel's values, gradients and second derivatives against PyTorch's, in float64 and float32."""

import numpy as np
import pytest
import torch
from numpy.testing import assert_allclose
from torch.nn import functional

import keel

MATRICES = [(5, 7), (5, 7), (7,)]
IMAGES = [(3, 4, 9, 8), (6, 2, 3, 2), (6,)]
HEADS = [(2, 3, 5, 4)] * 3
SAME = (
    *("nn.relu(a)", "nn.leaky_relu(a, negative_slope=0.2)", "nn.elu(a, alpha=2)", "nn.gelu(a)"),
    *("nn.gelu(a, approximate='tanh')", "nn.silu(a)", "nn.softplus(a)", "nn.linear(a, b, c[:5])"),
    *(f"xp.{name}(a / 4)" for name in ("exp", "exp2", "expm1", "log1p", "erf", "erfc", "sigmoid")),
    *(f"xp.{name}(a / 4)" for name in ("sin", "cos", "tan", "asin", "acos", "atan", "abs")),
    *(f"xp.{name}(a / 4)" for name in ("sinh", "cosh", "tanh", "asinh", "atanh")),
    *(f"xp.{name}(a * a + 1.5)" for name in ("sqrt", "rsqrt", "log", "log2", "log10", "acosh")),
    *(f"xp.{name}(a, c)" for name in ("atan2", "hypot", "logaddexp", "maximum", "copysign")),
    *("(a * a + 1) ** c", "a / (b * b + 1)", "xp.where(a > 0, a, c)", "a[1:, ::2].T * b[0, 0]"),
    *("a[rows]", "a[a > 0]", "a.sum(axis=0) * b.mean()", "a.prod(axis=1)", "a.max()", "a @ b.T"),
    *("xp.concat([a, b])", "xp.einsum('ij,kj,j->ik', a, b, c)"),
    *("xp.linalg.solve(a @ a.T + b @ b.T, b)", "xp.linalg.inv(a @ a.T + b @ b.T)"),
)
# Keel's spelling, PyTorch's if that differs, and the shapes of a, b and c.
CASES = [
    *((formula, None, MATRICES) for formula in SAME),
    ("nn.softmax(a, axis=0)", "a.softmax(0)", MATRICES),
    ("nn.log_softmax(a)", "a.log_softmax(1)", MATRICES),
    ("nn.cross_entropy(a, rows, label_smoothing=0.1, ignore_index=3)", None, MATRICES),
    ("nn.cross_entropy(a, xp.sigmoid(b), reduction='none')", None, MATRICES),
    ("nn.layer_norm(a, weight=c, bias=b[0])", "nn.layer_norm(a, [7], c, b[0])", MATRICES),
    ("nn.rms_norm(a, weight=c)", "nn.rms_norm(a, [7], c, 1e-5)", MATRICES),
    (
        "nn.batch_norm(a, weight=c[:4], bias=c[2:])",
        "nn.batch_norm(a, None, None, c[:4], c[2:], True)",
        IMAGES,
    ),
    ("xp.sort(a).sum(axis=0)", "a.sort().values.sum(0)", MATRICES),
    ("xp.cumulative_sum(a, axis=1)", "a.cumsum(1)", MATRICES),
    ("(a.scatter[rows].add(b), a)[1]", "a.index_add(0, rows, b)", MATRICES),
    ("nn.conv2d(a, b, c, stride=(2, 1), padding=(1, 2), dilation=(1, 2), groups=2)", None, IMAGES),
    ("nn.conv2d(a, b, c, padding=1)", None, [(9, 8, 64, 64), (2, 8, 3, 3), (2,)]),
    ("nn.conv1d(a[:, :, 0], b[..., 0], c, stride=2, padding=2, groups=2)", None, IMAGES),
    ("nn.max_pool2d(a, 3, stride=2, padding=1)", None, IMAGES),
    ("nn.max_pool1d(a[0], 2)", None, IMAGES),
    ("nn.avg_pool2d(a, (3, 2), padding=1, count_include_pad=False)", None, IMAGES),
    ("nn.avg_pool1d(a[0], 3, stride=1, padding=1)", None, IMAGES),
    (
        "nn.scaled_dot_product_attention(a, b, c, causal=True)",
        "nn.scaled_dot_product_attention(a, b, c, is_causal=True)",
        HEADS,
    ),
    (
        "nn.scaled_dot_product_attention(a, b, c, mask=a @ b.mT > 1, scale=0.3)",
        "nn.scaled_dot_product_attention(a, b, c, a @ b.mT > 1, scale=0.3)",
        HEADS,
    ),
]


def derivatives(xp, nn, grad, formula, inputs):
    """The value, the gradient of a loss of it, and that of a loss of that gradient."""

    def value(arrays):
        a, b, c = (x * 1 for x in arrays)
        rows = xp.asarray([3, 0, 3, 4, 1])
        return eval(formula, {"xp": xp, "nn": nn, "a": a, "b": b, "c": c, "rows": rows})

    # Without the shift, the sine would undo asin and leave no second derivative to compare.
    first = grad(lambda arrays: xp.sin(value(arrays) + 0.5).mean())
    second = grad(lambda arrays: sum((slope * slope).sum() for slope in first(arrays)))
    arrays = [xp.asarray(x) for x in inputs]
    orders = ([value(arrays)], first(arrays), second(arrays))
    return [[np.asarray(x) for x in order] for order in orders]


@pytest.mark.parametrize(("dtype", "tolerance"), [("float64", 1e-10), ("float32", 1e-4)])
@pytest.mark.parametrize(("ours", "theirs", "shapes"), CASES, ids=[case[0] for case in CASES])
def test_keel_gives_pytorchs_results(ours, theirs, shapes, dtype, tolerance):
    generator = np.random.default_rng(0)
    inputs = [generator.standard_normal(shape).astype(dtype) for shape in shapes]
    # PyTorch's fused attention has no second derivative.
    with torch.nn.attention.sdpa_kernel(torch.nn.attention.SDPBackend.MATH):
        expected = derivatives(torch, functional, torch.func.grad, theirs or ours, inputs)
    actual = derivatives(keel, keel.nn, keel.grad, ours, inputs)
    for results, rights in zip(actual, expected, strict=True):
        # One scale for each order, since a gradient that is exactly zero has none of its own.
        scale = max(np.abs(right).max() for right in rights)
        for result, right in zip(results, rights, strict=True):
            assert_allclose(result, right, rtol=0, atol=tolerance * scale, strict=True)
