"""The three example models: seeded weights of the published shapes, and their results in NumPy.

A model's arrays are inputs, and its parameters give each one's number by its name.
"""

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from . import formulas
from .formulas import Array

Shapes = dict[str, tuple[int, ...]]
Weights = Mapping[str, Array]

HEAD_FEATURES = 64
BATCH_SIZE = 128
LEARNING_RATE = 1e-3
RESNET_BLOCKS = [(f"layer{1 + i // 2}.{i % 2}", 2 if i and i % 2 == 0 else 1) for i in range(8)]
"""Each one's name and stride."""


def named(arrays: Sequence[Array], numbers: Mapping[str, int]) -> dict[str, Array]:
    return {name: arrays[number] for name, number in numbers.items()}


def seeded(generator: np.random.Generator, name: str, shape: tuple[int, ...]) -> Array:
    """Of a size that keeps each layer's results near 1."""
    noise = generator.random(shape, np.float32) - np.float32(0.5)
    if len(shape) > 1:
        inputs = shape[0] if name.startswith("h.") else math.prod(shape[1:])
        return noise * np.float32(math.sqrt(12 / inputs))
    return noise / 2 + np.float32(name.endswith(("weight", "running_var")))


def gpt2_shapes(layers: int, width: int, vocabulary: int, places: int) -> Shapes:
    shapes: Shapes = {"wte.weight": (vocabulary, width), "wpe.weight": (places, width)}
    each: Shapes = {
        "ln_1": (width,),
        "attn.c_attn": (width, 3 * width),
        "attn.c_proj": (width, width),
        "ln_2": (width,),
        "mlp.c_fc": (width, 4 * width),
        "mlp.c_proj": (4 * width, width),
    }
    affine = {f"h.{layer}.{name}": each[name] for layer in range(layers) for name in each}
    for name, shape in {**affine, "ln_f": (width,)}.items():
        shapes |= {f"{name}.weight": shape, f"{name}.bias": shape[-1:]}
    return shapes


def gpt2_layers(weights: Weights) -> int:
    return sum(name.endswith("ln_1.weight") for name in weights)


def gpt2(weights: Weights, tokens: Array) -> Array:
    """The logits after each of the tokens, all at once and without a cache."""

    def dense(x: Array, name: str) -> Array:
        return x @ weights[f"{name}.weight"] + weights[f"{name}.bias"]

    def normalised(x: Array, name: str) -> Array:
        scale, shift = weights[f"{name}.weight"], weights[f"{name}.bias"]
        return formulas.layer_norm(np, lambda v: v**-0.5, x, scale, shift)

    count = len(tokens)
    x = weights["wte.weight"][tokens] + weights["wpe.weight"][:count]
    for layer in range(gpt2_layers(weights)):
        parts = dense(normalised(x, f"h.{layer}.ln_1"), f"h.{layer}.attn.c_attn")
        query, key, value = parts.reshape(count, 3, -1, HEAD_FEATURES).transpose(1, 2, 0, 3)
        powers = np.tril(np.exp(query @ key.mT / math.sqrt(HEAD_FEATURES)))
        heads = powers / powers.sum(-1, keepdims=True) @ value
        x = x + dense(heads.swapaxes(0, 1).reshape(x.shape), f"h.{layer}.attn.c_proj")
        wide = dense(normalised(x, f"h.{layer}.ln_2"), f"h.{layer}.mlp.c_fc")
        x = x + dense(formulas.gelu(np, wide), f"h.{layer}.mlp.c_proj")
    return normalised(x, "ln_f") @ weights["wte.weight"].T


def resnet_shapes(width: int, classes: int) -> Shapes:
    shapes: Shapes = {"fc.weight": (classes, 8 * width), "fc.bias": (classes,)}

    def add(filters: str, norm: str, outputs: int, inputs: int, side: int) -> None:
        shapes[f"{filters}.weight"] = (outputs, inputs, side, side)
        for part in ("weight", "bias", "running_mean", "running_var"):
            shapes[f"{norm}.{part}"] = (outputs,)

    add("conv1", "bn1", width, 3, 7)
    for name, stride in RESNET_BLOCKS:
        inputs, width = width, width * stride
        add(f"{name}.conv1", f"{name}.bn1", width, inputs, 3)
        add(f"{name}.conv2", f"{name}.bn2", width, width, 3)
        if stride > 1:
            add(f"{name}.downsample.0", f"{name}.downsample.1", width, inputs, 1)
    return shapes


def resnet(weights: Weights, images: Array) -> Array:
    def windows(x: Array, side: int, stride: int) -> Array:
        padded = np.pad(x, [(0, 0)] * 2 + [(side // 2,) * 2] * 2)
        return sliding_window_view(padded, (side, side), (2, 3))[:, :, ::stride, ::stride]

    def layer(x: Array, filters: str, norm: str, stride: int) -> Array:
        kernel = weights[f"{filters}.weight"]
        y = np.tensordot(windows(x, kernel.shape[-1], stride), kernel, ((1, 4, 5), (1, 2, 3)))
        y = (y - weights[f"{norm}.running_mean"]) / np.sqrt(weights[f"{norm}.running_var"] + 1e-5)
        return np.moveaxis(y * weights[f"{norm}.weight"] + weights[f"{norm}.bias"], 3, 1)

    x = windows(np.maximum(layer(images, "conv1", "bn1", 2), 0), 3, 2).max((4, 5))
    for name, stride in RESNET_BLOCKS:
        y = np.maximum(layer(x, f"{name}.conv1", f"{name}.bn1", stride), 0)
        if stride > 1:
            x = layer(x, f"{name}.downsample.0", f"{name}.downsample.1", stride)
        x = np.maximum(x + layer(y, f"{name}.conv2", f"{name}.bn2", 1), 0)
    return x.mean((2, 3)) @ weights["fc.weight"].T + weights["fc.bias"]


def perceptron_shapes(*widths: int) -> Shapes:
    shapes: Shapes = {}
    for layer, (inputs, outputs) in enumerate(pairwise(widths)):
        shapes |= {f"{layer}.weight": (outputs, inputs), f"{layer}.bias": (outputs,)}
    return shapes


def loss_and_gradients(
    parameters: list[Array], x: Array, labels: Array
) -> tuple[float, list[Array]]:
    results = [x]
    for weight, bias in zip(parameters[::2], parameters[1::2], strict=True):
        x = results[-1] @ weight.T + bias
        results.append(np.maximum(x, 0))
    odds, right = formulas.softmax(np, x), (np.arange(len(x)), labels)
    loss = -np.log(odds[right]).mean()
    odds[right] -= 1
    cotangent = odds / len(x)
    gradients: list[Array] = []
    for weight, before in zip(parameters[-2::-2], results[-2::-1], strict=True):
        gradients[:0] = cotangent.T @ before, cotangent.sum(0)
        cotangent = cotangent @ weight * (before > 0)
    return loss, gradients


def train_epoch(images: Array, labels: Array, order: Array, *start: Array) -> Array:
    """The mean loss of one pass of Adam."""
    parameters = list(start)
    means, squares = ([np.zeros_like(each) for each in start] for _ in range(2))
    total = 0.0
    for step, done in enumerate(range(0, len(order), BATCH_SIZE), 1):
        batch = order[done : done + BATCH_SIZE]
        loss, gradients = loss_and_gradients(parameters, images[batch] / 255, labels[batch])
        total += loss * len(batch)
        for i, gradient in enumerate(gradients):
            means[i] = 0.9 * means[i] + 0.1 * gradient
            squares[i] = 0.999 * squares[i] + 0.001 * gradient**2
            spread = np.sqrt(squares[i] / (1 - 0.999**step)) + 1e-8
            parameters[i] = parameters[i] - LEARNING_RATE * means[i] / (1 - 0.9**step) / spread
    return np.asarray(total / len(order))
