"""The operations of neural networks, as functions of real floats. All have gradients.

Layouts are PyTorch's: a batch of images is (batch, channels, height, width). A stride, padding,
dilation or window is one number for each spatial axis, or one for all.
"""

from typing import Literal

from . import _core
from ._core import Array
from ._typing import ArrayLike, Ints

__all__ = [
    "avg_pool1d",
    "avg_pool2d",
    "batch_norm",
    "conv1d",
    "conv2d",
    "cross_entropy",
    "elu",
    "gelu",
    "layer_norm",
    "leaky_relu",
    "linear",
    "log_softmax",
    "max_pool1d",
    "max_pool2d",
    "relu",
    "rms_norm",
    "scaled_dot_product_attention",
    "silu",
    "softmax",
    "softplus",
]


def relu(x: ArrayLike, /) -> Array:
    """0 below zero, and else `x`."""
    return _core.relu(x)


def leaky_relu(x: ArrayLike, /, *, negative_slope: float = 0.01) -> Array:
    """`negative_slope * x` below zero, and else `x`."""
    return _core.leaky_relu(x, negative_slope)


def elu(x: ArrayLike, /, *, alpha: float = 1.0) -> Array:
    """`alpha * (exp(x) - 1)` below zero, and else `x`."""
    return _core.elu(x, alpha)


def gelu(x: ArrayLike, /, *, approximate: Literal["none", "tanh"] = "none") -> Array:
    """`x`, times the standard normal distribution function at `x`."""
    return _core.gelu(x, approximate)


def silu(x: ArrayLike, /) -> Array:
    """`x * sigmoid(x)`."""
    return _core.silu(x)


def softplus(x: ArrayLike, /) -> Array:
    """`log(1 + exp(x))`, without overflow."""
    return _core.softplus(x)


def softmax(x: ArrayLike, /, *, axis: Ints | None = -1) -> Array:
    """Probabilities from logits of any size."""
    return _core.softmax(x, axis)


def log_softmax(x: ArrayLike, /, *, axis: Ints | None = -1) -> Array:
    """The logarithm of `softmax`, without underflow."""
    return _core.log_softmax(x, axis)


def cross_entropy(
    logits: ArrayLike,
    targets: ArrayLike,
    /,
    *,
    axis: int = -1,
    reduction: Literal["mean", "sum", "none"] = "mean",
    label_smoothing: float = 0.0,
    ignore_index: int | None = None,
) -> Array:
    """The classes lie along `axis`. `targets` are integer labels in the shape of the other axes,
    or probabilities in the shape of `logits`."""
    return _core.cross_entropy(logits, targets, axis, reduction, label_smoothing, ignore_index)


def layer_norm(
    x: ArrayLike,
    /,
    *,
    axis: Ints | None = -1,
    weight: ArrayLike | None = None,
    bias: ArrayLike | None = None,
    eps: float = 1e-5,
) -> Array:
    """`(x - mean) / sqrt(variance + eps) * weight + bias`."""
    return _core.layer_norm(x, axis, weight, bias, eps)


def rms_norm(
    x: ArrayLike, /, *, axis: Ints | None = -1, weight: ArrayLike | None = None, eps: float = 1e-5
) -> Array:
    """`x / sqrt(mean(x * x) + eps) * weight`."""
    return _core.rms_norm(x, axis, weight, eps)


def batch_norm(
    x: ArrayLike,
    /,
    *,
    channel_axis: int = 1,
    weight: ArrayLike | None = None,
    bias: ArrayLike | None = None,
    mean: ArrayLike | None = None,
    variance: ArrayLike | None = None,
    eps: float = 1e-5,
) -> Array:
    """As `layer_norm`, over every axis but the channels'. Each array has an element for each
    channel. Without `mean` and `variance`, those of `x` are used."""
    return _core.batch_norm(x, channel_axis, weight, bias, mean, variance, eps)


def linear(x: ArrayLike, weight: ArrayLike, /, bias: ArrayLike | None = None) -> Array:
    """`x @ weight.T + bias`."""
    return _core.linear(x, weight, bias)


def conv1d(
    x: ArrayLike,
    weight: ArrayLike,
    /,
    bias: ArrayLike | None = None,
    *,
    stride: Ints = 1,
    padding: Ints = 0,
    dilation: Ints = 1,
    groups: int = 1,
) -> Array:
    """Cross-correlation of (batch, channels, length) with (outputs, channels / groups, taps)."""
    return _core.conv1d(x, weight, bias, stride, padding, dilation, groups)


def conv2d(
    x: ArrayLike,
    weight: ArrayLike,
    /,
    bias: ArrayLike | None = None,
    *,
    stride: Ints = 1,
    padding: Ints = 0,
    dilation: Ints = 1,
    groups: int = 1,
) -> Array:
    """As `conv1d`, over height and width."""
    return _core.conv2d(x, weight, bias, stride, padding, dilation, groups)


def max_pool1d(
    x: ArrayLike, /, window: Ints, *, stride: Ints | None = None, padding: Ints = 0
) -> Array:
    """The greatest of each window along the last axis. By default, windows do not overlap."""
    return _core.max_pool1d(x, window, stride, padding)


def max_pool2d(
    x: ArrayLike, /, window: Ints, *, stride: Ints | None = None, padding: Ints = 0
) -> Array:
    """As `max_pool1d`, over the last two axes."""
    return _core.max_pool2d(x, window, stride, padding)


def avg_pool1d(
    x: ArrayLike,
    /,
    window: Ints,
    *,
    stride: Ints | None = None,
    padding: Ints = 0,
    count_include_pad: bool = True,
) -> Array:
    """The mean of each window along the last axis. By default, windows do not overlap."""
    return _core.avg_pool1d(x, window, stride, padding, count_include_pad)


def avg_pool2d(
    x: ArrayLike,
    /,
    window: Ints,
    *,
    stride: Ints | None = None,
    padding: Ints = 0,
    count_include_pad: bool = True,
) -> Array:
    """As `avg_pool1d`, over the last two axes."""
    return _core.avg_pool2d(x, window, stride, padding, count_include_pad)


def scaled_dot_product_attention(
    query: ArrayLike,
    key: ArrayLike,
    value: ArrayLike,
    /,
    *,
    mask: ArrayLike | None = None,
    causal: bool = False,
    scale: float | None = None,
) -> Array:
    """`softmax(query @ key.mT * scale) @ value`. A query that may see no key gives zeros.

    A `mask` of bools says which keys take part, and one of floats is added. With `causal`, the
    last query goes with the last key, so that the earlier keys may come from a cache.
    """
    return _core.scaled_dot_product_attention(query, key, value, mask, causal, scale)
