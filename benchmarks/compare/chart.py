"""A run as an SVG: for every workload, a bar of Keel's speed over that of the fastest peer."""

import math
from collections.abc import Iterator, Sequence
from html import escape

from .contestants import CONTESTANTS, PEERS
from .results import Family, Results, Row

TIE = 1.15
SECTIONS = {
    "Whole programs": {Family.PROGRAM},
    "Models": {Family.MODEL},
    "Fused chains": {Family.CHAIN},
    "Stencil, reductions, transpose": {
        Family.STENCIL,
        Family.NORMALISATION,
        Family.REDUCTION,
        Family.TRANSPOSE,
    },
    "Indexing and sorting": {Family.INDEXING, Family.SORT},
    "Matrix products": {Family.MATMUL, Family.BATCHED_MATMUL},
    "FFT and factorisations": {Family.FFT, Family.FACTORISATION},
    "Fixed costs": {Family.OVERHEAD, Family.START},
}

COLUMN_WIDTH = 460
LINE_HEIGHT = 15
TOP = 96
# Within a column: where the bars start, the length of a doubling, and how many fit on each side.
AXIS = 272
DOUBLING = 25
DOUBLINGS = 3
STYLE = (
    "text{font:11px Helvetica,Arial,sans-serif;fill:#24292f}"
    ".title{font-size:15px}.title,.section{font-weight:bold}"
    ".note{fill:#57606a}.end{text-anchor:end}.tick{text-anchor:middle;fill:#57606a}"
    ".win{fill:#2f7ed8}.tie{fill:#9aa4af}.loss{fill:#e8710a}"
    ".grid{stroke:#e1e4e8}.axis{stroke:#57606a}circle{fill:#fff;stroke:#24292f}"
)


def text(x: float, y: float, words: str, style: str = "") -> str:
    attribute = f' class="{style}"' if style else ""
    return f'<text x="{x:g}" y="{y:g}"{attribute}>{escape(words, quote=False)}</text>'


def block(x: float, y: float, width: float, outcome: str) -> str:
    return f'<rect x="{x:g}" y="{y:g}" width="{width:.3g}" height="10" class="{outcome}"/>'


def place(speed: float) -> float:
    """Where a bar ends. Those beyond the scale are cut a little past it."""
    reach = DOUBLINGS + 0.2
    return round(AXIS + DOUBLING * max(-reach, min(reach, math.log2(speed))), 1)


def bar(row: Row, y: int, keel: str) -> Iterator[str]:
    ratio, peer = row.ratio(keel, PEERS), row.fastest(PEERS)
    assert ratio
    assert peer
    speed = 1 / ratio
    outcome = "win" if speed > TIE else "loss" if ratio > TIE else "tie"
    left, right = sorted((AXIS, place(speed)))
    yield text(12, y, row.name.replace("/", " ").replace("_", " "))
    yield block(left, y - 9, right - left, outcome)
    if keel != "keel-python" and (python := row.ratio("keel-python", PEERS)):
        yield f'<circle cx="{place(1 / python):g}" cy="{y - 4}" r="2.5"/>'
    digits = 0 if speed >= 9.95 else 2 if speed >= 0.1 else 3
    yield text(384, y, f"{speed:.{digits}f}", "end")
    yield text(390, y, CONTESTANTS[peer].title, "note")


def column(lines: Sequence[Row | str], keel: str) -> Iterator[str]:
    bottom = TOP + LINE_HEIGHT * len(lines) - 8
    for doublings in range(-DOUBLINGS, DOUBLINGS + 1):
        x = AXIS + DOUBLING * doublings
        yield f'<path d="M{x} {TOP - 12}V{bottom}" class="{"grid" if doublings else "axis"}"/>'
        yield text(x, TOP - 17, f"{'1/' if doublings < 0 else ''}{2 ** abs(doublings)}", "tick")
    yield text(390, TOP - 17, "fastest peer", "note")
    for number, line in enumerate(lines):
        y = TOP + LINE_HEIGHT * number
        yield from [text(12, y, line, "section")] if isinstance(line, str) else bar(line, y, keel)


def heading(results: Results, keel: str, rows: Sequence[Row]) -> Iterator[str]:
    ratios = [row.ratio(keel, PEERS) or 1 for row in rows]
    wins, losses = sum(1 / r > TIE for r in ratios), sum(r > TIE for r in ratios)
    peers = ", ".join(CONTESTANTS[name].title for name in PEERS if name in results.versions)
    through = CONTESTANTS[keel].title.removeprefix("Keel ")
    yield text(
        12, 22, f"Keel's speed from {through}, over that of each workload's fastest peer", "title"
    )
    machine = f"{results.machine['processor']}, {results.threads} threads"
    yield text(12, 39, f"{machine}. Peers: {peers}.", "note")
    keys = {"win": f"faster: {wins}", "tie": f"within 15%: {len(rows) - wins - losses}"}
    for number, (outcome, words) in enumerate({**keys, "loss": f"slower: {losses}"}.items()):
        yield block(12 + 110 * number, 47, 10, outcome)
        yield text(26 + 110 * number, 56, words)
    if keel != "keel-python" and "keel-python" in results.versions:
        yield '<circle cx="347" cy="52" r="2.5"/>'
        yield text(356, 56, "from Python")


def chart(results: Results) -> str:
    keel = "keel-cpp" if any("keel-cpp" in row.timings for row in results.rows) else "keel-python"
    rows = [row for row in results.rows if row.ratio(keel, PEERS)]
    columns: tuple[list[Row | str], list[Row | str]] = ([], [])
    for name, families in SECTIONS.items():
        if section := [row for row in rows if row.family in families]:
            fits_left = not columns[1] and len(columns[0]) + len(section) / 2 <= len(rows) * 0.55
            columns[0 if fits_left else 1].extend([name, *section])

    width, height = 2 * COLUMN_WIDTH + 8, TOP + LINE_HEIGHT * max(map(len, columns))
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {width} {height}" width="{width}">',
        f"<style>{STYLE}</style>",
        f'<rect width="{width}" height="{height}" fill="#fff"/>',
        *heading(results, keel, rows),
    ]
    for number, lines in enumerate(filter(None, columns)):
        parts += [
            f'<g transform="translate({COLUMN_WIDTH * number})">',
            *column(lines, keel),
            "</g>",
        ]
    return "\n".join([*parts, "</svg>\n"])
