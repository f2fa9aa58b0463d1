"""The example models in eager PyTorch, with a preallocated cache and the fused optimiser."""

from collections.abc import Callable
from functools import partial

import torch
from torch.nn import functional

from .. import models
from ..formulas import Array
from .serve import Forms, Program, Run


def gpt2(*arrays: Array, **numbers: int) -> Forms:
    weights, tokens = models.named(arrays, numbers), arrays[-1].tolist()
    layers, width = models.gpt2_layers(weights), weights["wte.weight"].shape[1]
    cache = torch.zeros(
        layers, 2, 1, width // models.HEAD_FEATURES, len(tokens), models.HEAD_FEATURES
    )

    def dense(x: Array, name: str) -> Array:
        return torch.addmm(weights[f"{name}.bias"], x, weights[f"{name}.weight"])

    # PyTorch's own layers hold their weights the other way round, which may suit its BLAS better.
    turned = {
        name: x.T.contiguous() for name, x in weights.items() if name[:2] == "h." and x.ndim == 2
    }

    def linear(x: Array, name: str) -> Array:
        return functional.linear(x, turned[f"{name}.weight"], weights[f"{name}.bias"])

    def normalised(x: Array, name: str) -> Array:
        return functional.layer_norm(
            x, (width,), weights[f"{name}.weight"], weights[f"{name}.bias"]
        )

    def decode(layer_of: Callable[[Array, str], Array]) -> Array:
        for place, token in enumerate(tokens):
            x = weights["wte.weight"][token : token + 1] + weights["wpe.weight"][place]
            for layer in range(layers):
                parts = layer_of(normalised(x, f"h.{layer}.ln_1"), f"h.{layer}.attn.c_attn")
                parts = parts.view(3, 1, -1, 1, models.HEAD_FEATURES)
                cache[layer, ..., place : place + 1, :] = parts[1:]
                heads = functional.scaled_dot_product_attention(
                    parts[0], *cache[layer, ..., : place + 1, :]
                )
                x += layer_of(heads.reshape(1, width), f"h.{layer}.attn.c_proj")
                wide = layer_of(normalised(x, f"h.{layer}.ln_2"), f"h.{layer}.mlp.c_fc")
                x += layer_of(functional.gelu(wide, approximate="tanh"), f"h.{layer}.mlp.c_proj")
            logits = functional.linear(normalised(x, "ln_f"), weights["wte.weight"])
            int(logits.argmax())
        return logits

    return {"addmm": partial(decode, dense), "linear": partial(decode, linear)}


def resnet(*arrays: Array, **numbers: int) -> Forms:
    def classify(weights: models.Weights, images: Array) -> Array:
        def layer(x: Array, filters: str, norm: str, stride: int) -> Array:
            kernel = weights[f"{filters}.weight"]
            y = functional.conv2d(x, kernel, stride=stride, padding=kernel.shape[-1] // 2)
            parts = ("running_mean", "running_var", "weight", "bias")
            return functional.batch_norm(y, *(weights[f"{norm}.{part}"] for part in parts))

        x = functional.max_pool2d(layer(images, "conv1", "bn1", 2).relu_(), 3, 2, 1)
        for name, stride in models.RESNET_BLOCKS:
            y = layer(x, f"{name}.conv1", f"{name}.bn1", stride).relu_()
            if stride > 1:
                x = layer(x, f"{name}.downsample.0", f"{name}.downsample.1", stride)
            x = layer(y, f"{name}.conv2", f"{name}.bn2", 1).add_(x).relu_()
        return functional.linear(x.mean((2, 3)), weights["fc.weight"], weights["fc.bias"])

    last = [x.contiguous(memory_format=torch.channels_last) if x.ndim == 4 else x for x in arrays]
    return {
        "channels_first": partial(classify, models.named(arrays, numbers), arrays[-1]),
        "channels_last": partial(classify, models.named(last, numbers), last[-1]),
    }


def train_epoch(*arrays: Array) -> Run:
    with torch.inference_mode(False):
        images, labels, order, *start = (x.clone() for x in arrays)

    def train() -> Array:
        with torch.inference_mode(False), torch.enable_grad():
            parameters = [x.clone().requires_grad_() for x in start]
            adam = torch.optim.Adam(parameters, models.LEARNING_RATE, fused=True)
            total = torch.zeros(())
            for batch in order.split(models.BATCH_SIZE):
                x = images.index_select(0, batch).float().div_(255)
                for i in range(0, len(parameters), 2):
                    x = functional.linear(x.relu_() if i else x, *parameters[i : i + 2])
                loss = functional.cross_entropy(x, labels[batch])
                adam.zero_grad()
                loss.backward()
                adam.step()
                total.add_(loss.detach(), alpha=len(batch))
            return total / len(order)

    return train


PROGRAMS: dict[str, Program] = {"gpt2": gpt2, "resnet": resnet, "train_epoch": train_epoch}
