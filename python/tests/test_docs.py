"""The manual's Python examples run, and print the text block that follows them, if one does."""

import re
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parents[2]
BLOCK = re.compile(r"^```python\n(.*?)^```\n(?:\n```text\n(.*?)^```\n)?", re.M | re.S)
PAGES = [
    page
    for page in [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]
    if BLOCK.search(page.read_text())
]


def test_the_examples_are_found():
    assert ROOT / "docs/python.md" in PAGES


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_a_pages_examples_run_in_order(page, run_python):
    blocks = BLOCK.findall(page.read_text())
    program = "print('\\f', end='')\n".join(code for code, _ in blocks)
    outputs = run_python(program, KEEL_DEVICE="cpu").split("\f")
    for (code, expected), output in zip(blocks, outputs, strict=True):
        assert not expected or output == expected, code
