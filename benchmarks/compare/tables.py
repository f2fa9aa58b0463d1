"""A run as Markdown, aligned so that it also reads well in a terminal."""

from collections.abc import Iterable, Sequence

from .contestants import CONTESTANTS, KEELS, PEERS
from .results import Family, Results, Row
from .targets import TARGETS, Standing, Target, against_itself

MOST_OFFENDERS = 5


def figure(value: float) -> str:
    """To about three digits, and never with an exponent."""
    return f"{value:.{0 if value >= 99.95 else 1 if value >= 9.995 else 2}f}"


def duration(seconds: float) -> str:
    for unit, size in (("s", 1), ("ms", 1e-3), ("µs", 1e-6)):
        if seconds >= size:
            return f"{figure(seconds / size)} {unit}"
    return f"{figure(seconds / 1e-9)} ns"


def title(name: str) -> str:
    return CONTESTANTS[name].title


def markdown(header: Sequence[str], rows: Iterable[Sequence[str]]) -> str:
    """Nothing, if there are no rows."""
    lines = [header, *rows]
    if len(lines) == 1:
        return ""
    widths = [max(map(len, column)) for column in zip(*lines, strict=True)]
    lines.insert(1, ["-" * width for width in widths])
    return "\n".join(f"| {' | '.join(map(str.ljust, line, widths))} |" for line in lines)


def conditions(results: Results) -> str:
    malloc = "keeps its pages" if results.peers_keep_pages else "is as it comes"
    lines = [
        f"{', '.join(results.machine.values())}.",
        f"Threads: {results.threads}. Rounds: {results.rounds}. The peers' malloc {malloc}.",
        "",
        *(f"- {title(name)}: {version}" for name, version in results.versions.items()),
    ]
    return "\n".join(lines)


def times(rows: Sequence[Row], keels: Sequence[str]) -> str:
    names = [name for name in CONTESTANTS if any(name in {*r.timings, *r.left_out} for r in rows)]

    def time(row: Row, name: str) -> str:
        if name in row.timings:
            return duration(row.timings[name].seconds)
        return "left out" if name in row.left_out else ""

    def cells(row: Row) -> list[str]:
        fastest = row.fastest(PEERS)
        ratios = (row.ratio(keel, PEERS) for keel in keels)
        return [
            row.name,
            *(time(row, name) for name in names),
            title(fastest) if fastest else "",
            *("" if ratio is None else figure(ratio) for ratio in ratios),
        ]

    over = (f"{title(keel).removeprefix('Keel ')} / it" for keel in keels)
    return markdown(["Workload", *map(title, names), "Fastest peer", *over], map(cells, rows))


def against_base(row: Row, keel: str) -> list[str]:
    timing = row.timings[keel]
    ratio = figure(against_itself(row, keel) or 0)
    return [row.name, title(keel), duration(timing.base_seconds), duration(timing.seconds), ratio]


def threads(rows: Sequence[Row]) -> str:
    header = ["Workload", "Through", "One thread", "Two", "Ratio"]
    return markdown(header, (against_base(row, keel) for row in rows for keel in row.timings))


def growth(rows: Sequence[Row]) -> str:
    def cells(row: Row, keel: str) -> list[str]:
        timing = row.timings[keel]
        sizes = (timing.base_peak_bytes, timing.peak_bytes, row.data_bytes)
        return [*against_base(row, keel), *(f"{figure(size / 2**20)} MiB" for size in sizes)]

    header = ["Workload", "Through", "A tenth", "The whole", "Ratio"]
    header += ["Peak memory, a tenth", "The whole", "Its data"]
    return markdown(header, (cells(row, keel) for row in rows for keel in row.timings))


def verdict(target: Target, keel: str, standing: Standing | None) -> str:
    if standing is None:
        return "not run"
    if keel not in target.binds:
        return figure(standing.value)
    return f"{figure(standing.value)} {'met' if standing.met else 'MISSED'}"


def offenders(target: Target, keel: str, standing: Standing) -> str:
    over = [f"{name} {figure(r)}" for name, r in standing.ratios.items() if r > target.limit]
    count = f"{len(over)} of {len(standing.ratios)} over {target.limit:g}"
    return f"- {target.work}; {title(keel)}, {count}: {', '.join(over[:MOST_OFFENDERS])}"


def targets(results: Results, keels: Sequence[str]) -> list[str]:
    lines, misses = [], []
    for target in TARGETS:
        standings = {keel: target.standing(results.rows, keel) for keel in keels}
        if any(standings.values()):
            verdicts = (verdict(target, keel, standing) for keel, standing in standings.items())
            lines.append([target.work, f"{target.limit:g}", *verdicts])
        for keel, standing in standings.items():
            if standing and not standing.met and keel in target.binds:
                misses.append(offenders(target, keel, standing))
    return [
        "" if results.complete else "This run is partial, so these cover only what it had.",
        markdown(["Keel's time over the other's", "At most", *map(title, keels)], lines),
        "\n".join(["The worst of what was missed:", "", *misses]) if misses else "",
    ]


def left_out(rows: Sequence[Row]) -> str:
    return "\n".join(
        f"- {'A form of ' * (name in row.timings)}{title(name)} is left out of {row.name}: {reason}"
        for row in rows
        for name, reason in row.left_out.items()
    )


def tables(results: Results) -> str:
    rows = results.rows
    keels = [keel for keel in KEELS if any(keel in row.timings for row in rows)]
    parts = [
        conditions(results),
        times([row for row in rows if row.family not in (Family.THREADS, Family.GROWTH)], keels),
        left_out(rows),
        threads([row for row in rows if row.family is Family.THREADS]),
        growth([row for row in rows if row.family is Family.GROWTH]),
        *targets(results, keels),
    ]
    return "\n\n".join(filter(None, parts)) + "\n"
