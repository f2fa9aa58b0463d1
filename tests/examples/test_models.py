"""The three example programs, on small seeded models and data."""

import gzip
import json
import os
import re
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest
from numpy.testing import assert_allclose
from safetensors.numpy import save_file

sys.path.insert(0, str(Path(__file__).parents[2] / "benchmarks"))
from compare import models


def run(name, *arguments, status=0):
    program = Path(os.environ["KEEL_TEST_PROGRAMS_FOLDER"]) / name
    result = subprocess.run([program, *arguments], capture_output=True, errors="surrogateescape")
    assert result.returncode == status, result.stderr
    return result.stderr if status else result.stdout


def write_weights(folder, shapes):
    generator = np.random.default_rng(0)
    weights = {name: models.seeded(generator, name, shape) for name, shape in shapes.items()}
    save_file(weights, folder / "model.safetensors")
    return weights


@pytest.fixture
def gpt2(tmp_path):
    """Token b is the byte b, and those after 255 are " a", "ab", " ab" and the end of a text."""
    hidden = iter(range(256, 512))
    letters = [chr(b if chr(b).isprintable() and b != 32 else next(hidden)) for b in range(256)]
    symbols = [*letters, "Ġa", "ab", "Ġab", "<|endoftext|>"]
    (tmp_path / "vocab.json").write_text(json.dumps({s: i for i, s in enumerate(symbols)}))
    (tmp_path / "merges.txt").write_text("#version: 0.2\na b\r\nĠ a\nĠ ab\n", encoding="utf-8")
    (tmp_path / "config.json").write_text('{"n_layer": 2, "n_head": 2, "n_positions": 200}')
    return write_weights(tmp_path, models.gpt2_shapes(2, 128, len(symbols), 200))


def test_gpt2_gives_numpys_logits_and_takes_the_likeliest_tokens(gpt2, tmp_path):
    prompt = "ab  ab aé<|endoftext|>" + "xyz" * 50
    text = run("gpt2", prompt, "--model", tmp_path, "--tokens=8", "--record", tmp_path / "r.npz")
    tokens, logits = np.load(tmp_path / "r.npz").values()
    assert tokens[:7].tolist() == [257, 32, 258, 256, 0xC3, 0xA9, 259]
    assert_allclose(logits, models.gpt2(gpt2, tokens)[156:-1], atol=1e-4)
    assert tokens[157:].tolist() == logits.argmax(1).tolist()
    assert text.startswith(prompt)


def test_gpt2_draws_the_same_text_from_the_same_seed(gpt2, tmp_path):
    texts = [run("gpt2", "", "--model", tmp_path, "--temperature=2", f"--seed={s}") for s in "112"]
    assert texts[0] == texts[1] != texts[2]


def test_gpt2_says_what_is_wrong(gpt2, tmp_path):
    assert "the model takes 200" in run("gpt2", "--model", tmp_path, "--tokens=196", status=1)
    assert "not UTF-8" in run("gpt2", b"\xff", "--model", tmp_path, status=1)
    assert "nowhere" in run("gpt2", "--model", tmp_path, "--device=nowhere", status=1)
    assert "--temperature" in run("gpt2", "--model", tmp_path, "--temperature=nan", status=1)
    (tmp_path / "config.json").write_text('{"n_layer": 2, "n_head": 7, "n_positions": 640}')
    assert "n_head" in run("gpt2", "--model", tmp_path, status=1)
    (tmp_path / "merges.txt").write_text("")
    assert "merges.txt" in run("gpt2", "--model", tmp_path, status=1)
    (tmp_path / "config.json").write_text("{}")
    assert re.search("config.json.*n_layer", run("gpt2", "--model", tmp_path, status=1))


def test_resnet_takes_the_middle_of_an_image_and_gives_numpys_logits(tmp_path):
    weights = write_weights(tmp_path, models.resnet_shapes(4, 7))
    names = {str(number): f"thing {number}" for number in range(7)}
    (tmp_path / "labels.json").write_text(json.dumps({"id2label": names}))
    pixels = np.zeros((50, 90, 3), np.uint8)
    pixels[:, 15:75] = 255, 0, 51
    (tmp_path / "a.ppm").write_bytes(b"P6 90 50 255\n" + pixels.tobytes())

    text = run("resnet", tmp_path / "a.ppm", "--model", tmp_path, "--record", tmp_path / "r.npz")
    image, logits = np.load(tmp_path / "r.npz").values()
    colour = (np.array([1, 0, 0.2]) - [0.485, 0.456, 0.406]) / [0.229, 0.224, 0.225]
    assert_allclose(image, np.broadcast_to(colour[:, None, None], (1, 3, 224, 224)), atol=1e-5)
    assert_allclose(logits, models.resnet(weights, image)[0], atol=1e-4)
    assert text.splitlines()[0].endswith(f"thing {logits.argmax()}")
    (tmp_path / "a.ppm").write_bytes(b"P6 0 0 255\n")
    assert "a.ppm" in run("resnet", tmp_path / "a.ppm", "--model", tmp_path, status=1)
    assert "labels.json" in run("resnet", tmp_path / "labels.json", "--model", tmp_path, status=1)


@pytest.fixture
def data(tmp_path):
    """Noise, in which the row of an image's label is brighter."""
    generator = np.random.default_rng(0)
    for part, count in (("train", 2000), ("t10k", 200)):
        labels = generator.integers(10, size=count)
        images = generator.integers(128, size=(count, 10, 6))
        images[np.arange(count), labels] += 100
        for kind, x in (("images-idx3", images), ("labels-idx1", labels)):
            header = bytes([0, 0, 8, x.ndim]) + np.array(x.shape, ">u4").tobytes()
            contents = gzip.compress(header + x.astype(np.uint8).tobytes())
            (tmp_path / f"{part}-{kind}-ubyte.gz").write_bytes(contents)
    return tmp_path


def test_training_learns_and_a_resumed_run_is_the_same_as_one_that_never_stopped(data):
    def train(name, epochs, seed):
        path = data / f"{name}.safetensors"
        text = run(
            "train", "--data", data, "--checkpoint", path, f"--epochs={epochs}", f"--seed={seed}"
        )
        return path.read_bytes(), text

    whole, text = train("whole", 4, seed=1)
    assert float(re.findall(r"accuracy (\S+)%", text)[-1]) > 95
    train("parts", 2, seed=1)
    resumed, text = train("parts", 4, seed=9)
    assert text.startswith("epoch 3:")
    assert resumed == whole != train("other", 4, seed=2)[0]


def test_training_names_a_file_that_is_cut_short(data):
    path = data / "train-images-idx3-ubyte.gz"
    path.write_bytes(path.read_bytes()[:5000])
    assert path.name in run("train", "--data", data, status=1)
