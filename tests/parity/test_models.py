"""The example programs on the published weights, against Transformers and timm."""

import os
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
import timm
import torch
import transformers
from PIL import Image
from safetensors.torch import load_file
from scipy import ndimage

BUILD = Path(__file__).parents[2] / "build"


def record(name, folder, *arguments):
    """What the program recorded."""
    program, model = BUILD / "release/bin/examples" / name, BUILD / "models" / name
    command = [program, "--model", model, "--record", folder / "r.npz", *arguments]
    subprocess.run(command, check=True, capture_output=True)
    return np.load(folder / "r.npz").values()


@pytest.mark.parametrize("prompt", ["The keel of a ship is", "In 1492,  they'd sailed —\n\n"])
def test_gpt2_has_the_same_logits_and_fifty_greedy_tokens(prompt, tmp_path):
    tokens, logits = record("gpt2", tmp_path, prompt)
    model = transformers.GPT2LMHeadModel.from_pretrained(BUILD / "models/gpt2")
    start = torch.asarray(tokens[None, :-50])
    with torch.inference_mode():
        expected = model.generate(
            start,
            max_new_tokens=50,
            do_sample=False,
            output_logits=True,
            return_dict_in_generate=True,
        )
    error = np.abs(logits - torch.cat(expected.logits).numpy()).max()
    print(f"GPT-2's logits differ by at most {error:.2g}")
    assert tokens.tolist() == expected.sequences[0].tolist()
    assert error < 1e-3


def test_gpt2_has_the_same_tokenizer(tmp_path):
    text = "It's  3.14159 o'clock, I'LL say\t\tnaïve 東京 🚢!!\r\n"
    text += "  x²=Ⅷ\u00a0\u2003 <|endoftext|> aaaaaaa  "
    tokens, _ = record("gpt2", tmp_path, text, "--tokens=1")
    tokenizer = transformers.AutoTokenizer.from_pretrained(BUILD / "models/gpt2")
    assert tokens[:-1].tolist() == tokenizer.encode(text)


@pytest.mark.parametrize("given", [5, 1000])
def test_gpt2_needs_little_more_memory_than_its_file(given):
    model = BUILD / "models/gpt2"
    # A child's peak starts at its parent's size, so a small process has to come in between.
    script = "import os, subprocess, sys\n"
    script += "print(os.wait4(subprocess.Popen(sys.argv[1:], stdout=-3).pid, 0)[2].ru_maxrss)"
    program = [BUILD / "release/bin/examples/gpt2", " word" * given, "--model", model]
    command = [sys.executable, "-c", script, *program, f"--tokens={1024 - given}"]
    share = (
        1024 * int(subprocess.check_output(command)) / os.path.getsize(model / "model.safetensors")
    )
    print(f"from {given} tokens to 1,024, GPT-2's peak memory is {share:.2f} of its file")
    assert 0.9 < share < 1.3


def test_resnet_has_the_same_logits_and_prepares_an_image_alike(tmp_path):
    noise = ndimage.gaussian_filter(
        np.random.default_rng(0).standard_normal((470, 700, 3)), (9, 9, 0)
    )
    image = Image.fromarray(np.clip(128 + 2000 * noise, 0, 255).astype(np.uint8))
    image.save(tmp_path / "a.png")
    prepared, logits = record("resnet", tmp_path, tmp_path / "a.png")

    model = timm.create_model("resnet18.a1_in1k").eval()
    model.load_state_dict(load_file(BUILD / "models/resnet/model.safetensors"))
    with torch.inference_mode():
        error = np.abs(logits - model(torch.asarray(prepared))[0].numpy()).max()
    print(f"ResNet-18's logits differ by at most {error:.2g}")
    assert error < 1e-3
    # timm rounds the size and the corner to whole pixels, and the colours to bytes.
    transform = timm.data.create_transform(**timm.data.resolve_model_data_config(model))
    assert np.corrcoef(prepared.ravel(), transform(image).ravel())[0, 1] > 0.99
