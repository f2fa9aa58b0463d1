"""That each argument of keel.nn reaches its place. The conformance suite has the corners."""

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import ndimage, signal, special

import keel

X, Y = np.random.default_rng(0).standard_normal((2, 4, 6))
CASES = {
    "relu(x)": np.maximum(X, 0),
    "leaky_relu(x, negative_slope=2)": np.minimum(X, 2 * X),
    "elu(x, alpha=3)": np.where(X > 0, X, 3 * np.expm1(X)),
    "gelu(x)": X * special.ndtr(X),
    "gelu(x, approximate='tanh')": X * special.expit(np.sqrt(8 / np.pi) * (X + 0.044715 * X**3)),
    "silu(x)": X * special.expit(X),
    "softplus(x)": np.logaddexp(X, 0),
    "softmax(x, axis=None)": special.softmax(X),
    "log_softmax(x, axis=0)": special.log_softmax(X, 0),
    "cross_entropy(x, [1, 9, 9, 9], reduction='sum', label_smoothing=0.5, ignore_index=9)": (
        special.logsumexp(X[0]) - (X[0, 1] + X[0].mean()) / 2
    ),
    "layer_norm(x, axis=0, weight=y, bias=x, eps=1)": (X - X.mean(0)) / np.sqrt(X.var(0) + 1) * Y
    + X,
    "rms_norm(x, axis=(0, 1), weight=y, eps=1)": X / np.sqrt((X * X).mean() + 1) * Y,
    "batch_norm(x, weight=y[0], bias=y[1], mean=y[2], variance=y[3] ** 2, eps=1)": (
        (X - Y[2]) / np.hypot(Y[3], 1) * Y[0] + Y[1]
    ),
    "linear(x, y, y[:, 0])": X @ Y.T + Y[:, 0],
    "conv1d(x[None], y[:, None, :2], y[:, 5], dilation=3, groups=4)[0]": (
        X[:, :3] * Y[:, :1] + X[:, 3:] * Y[:, 1:2] + Y[:, 5:]
    ),
    "conv2d(x[None, None], y[None, None], stride=(1, 2), padding=(3, 5))[0, 0]": (
        signal.correlate2d(X, Y)[:, ::2]
    ),
    "max_pool1d(x, 3)": X.reshape(4, 2, 3).max(2),
    "max_pool2d(x, 3, stride=1, padding=1)": ndimage.maximum_filter(X, 3),
    "avg_pool1d(x, 2, stride=6, padding=1, count_include_pad=False)[:, 0]": X[:, 0],
    "avg_pool2d(x, (2, 3))": X.reshape(2, 2, 2, 3).mean((1, 3)),
    "scaled_dot_product_attention(x, y, x, mask=y[:, 0], causal=True, scale=2)": (
        special.softmax(np.where(np.tri(4), 2 * X @ Y.T + Y[:, 0], -np.inf), 1) @ X
    ),
}


@pytest.mark.parametrize("call", CASES)
def test_a_call_gives_its_formulas_values(call):
    result = eval(call, {**vars(keel.nn), "x": keel.asarray(X), "y": Y})
    assert_allclose(np.asarray(result), CASES[call], atol=1e-12, strict=True)


def test_every_function_is_called():
    assert {call.partition("(")[0] for call in CASES} == set(keel.nn.__all__)
